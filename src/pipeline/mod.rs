//! Links shaders and state into routines, and keeps their variants.

mod blits;
mod images;
mod runtime;

pub use blits::BlitRoutines;
pub use images::{ImageEmitter, ImageRoutines, ImageSites};
pub use runtime::Runtime;
