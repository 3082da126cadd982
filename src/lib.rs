//! The engine of Tachylite: Rust values in, memory written.
