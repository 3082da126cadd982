//! Generators of IR for fixed-function work.

pub mod image;
pub mod maths;
pub mod texel;
