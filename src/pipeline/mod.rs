//! Links shaders and state into routines, and keeps their variants.

mod blits;
mod runtime;

pub use blits::BlitRoutines;
pub use runtime::Runtime;
