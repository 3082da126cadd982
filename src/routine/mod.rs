//! Generators of IR for fixed-function work.

pub mod blit;
pub mod image;
pub mod maths;
pub mod texel;
