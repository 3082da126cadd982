//! The fixed work around a fragment shader. It runs on a tile's copy of the attachments.

mod advanced_blend;
mod blend;
mod depth_stencil;
mod fragments;
mod interpolate;
mod resolve;
mod tile;

pub use advanced_blend::{BlendOperands, is_advanced};
pub use blend::{ColorTarget, Combine, write_color};
pub use depth_stencil::{DepthStencilTests, Exports, StencilFace, test_blocks};
pub use fragments::{Fragments, Packing, Sample, for_each_vector};
pub use interpolate::{Position, Triangle, Weights};
pub use resolve::{ResolveContext, resolve};
pub use tile::{BLOCK_BYTES, BLOCK_SIZE, BLOCKS_ACROSS, PLANE_BYTES, Planes, TILE_SIZE, lane_pixel, sample_positions};
