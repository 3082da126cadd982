//! Sampling, fetching, storing and querying images.

mod op;

pub use op::{Action, Dim, ImageArgs, ImageOp, Lod, Offsets, TexelType};
