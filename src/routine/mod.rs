//! Generators of IR for fixed-function work.
