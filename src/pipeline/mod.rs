//! Links shaders and state into routines, and keeps their variants.
