//! Lane IR to machine code.
