//! Links shaders and state into routines, and keeps their variants.

mod blits;
mod compute;
mod fragment;
mod images;
mod listing;
mod plan;
mod routine;
mod runtime;
mod stage;
mod state;
mod vertex;

pub use blits::BlitRoutines;
pub use compute::dispatch;
pub use images::{ImageRoutines, ImageSites};
pub use listing::listing;
pub use plan::{ATTACHMENTS, DEPTH, Plan, STENCIL, Shading, TileLayout, Usage};
pub use routine::Routine;
pub use runtime::Runtime;
pub use stage::Stage;
pub use state::*;

use crate::{
    ir::{Builder, Type, Val},
    spirv::{BuiltIn, Shader, supplied_builtin},
};

/// The value of a built-in input that has no meaning in a stage.
fn absent_builtin(builder: &Builder, builtin: BuiltIn) -> Val<'_> {
    builder.constant(supplied_builtin(builtin).map_or(Type::I32, |(ty, _)| ty), 0)
}

/// A generous guess at how long one vector of a shader takes, since loops and images are not counted.
fn vector_nanoseconds(shader: &Shader) -> u64 {
    20 + 2 * shader.interface.size as u64
}
