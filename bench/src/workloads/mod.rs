//! The table of workloads.

mod bindless;
mod bloom;
mod draws;
mod hash_table;
mod histogram;
mod matrix;
mod msaa;
mod nbody;
mod overdraw;
mod pbr;
mod per_pixel;
mod per_triangle;
mod pipelines;
mod prefix_sum;
mod ray_march;
mod saxpy;
mod skinning;
mod startup;
mod textures;
mod triangles;
mod ui;

/// What every workload needs.
mod prelude {
    pub(crate) use crate::job::{Job, nearly_equal};
    pub(crate) use crate::{Size, scene::*};
    pub use bytemuck::{Pod, Zeroable};
    pub use fastrand::Rng;
    pub use glam::*;
    pub use tachylite_kit::vk::{Format, ImageUsageFlags as Usage};
    pub use tachylite_kit::*;
}

use crate::{Group, Group::*, Timing, Workload};
use prelude::{Device, Job, Result, Size, Tolerance};

/// Rounding in interpolation, sRGB and blending, and a few pixels along edges.
const PLAIN: Tolerance = Tolerance::new(3, 0.01);
/// Vulkan also leaves the level of detail, and the precision of filtering, loose.
const FILTERED: Tolerance = Tolerance::new(8, 0.01);

const fn row(
    group: Group,
    name: &'static str,
    description: &'static str,
    prepare: fn(&Device, Size) -> Result<Job>,
    tolerance: Tolerance,
) -> Workload {
    Workload { name, description, group, timing: Timing::Steady, needs_heaps: false, tolerance, prepare }
}

impl Workload {
    const fn timed(self, timing: Timing) -> Self {
        Self { timing, ..self }
    }

    const fn with_heaps(self) -> Self {
        Self { needs_heaps: true, ..self }
    }
}

#[rustfmt::skip]
pub const WORKLOADS: &[Workload] = &[
    row(Graphics, "ui", "Blended UI quads and glyphs", ui::prepare, PLAIN),
    row(Graphics, "textures", "Trilinear sRGB textures", textures::prepare, FILTERED),
    row(Graphics, "triangles", "500,000 small lit triangles", triangles::prepare, PLAIN),
    row(Graphics, "skinning", "Instanced skinning", skinning::prepare, PLAIN),
    row(Graphics, "pbr", "PBR with a shadow map", pbr::prepare, FILTERED),
    row(Graphics, "overdraw", "12 layers of opaque overdraw", overdraw::prepare, FILTERED),
    row(Graphics, "ray-march", "Ray marching", ray_march::prepare, PLAIN),
    row(Graphics, "bloom", "Bloom chain on RGBA16F", bloom::prepare, PLAIN),
    row(Graphics, "msaa", "4x MSAA", msaa::prepare, PLAIN),
    row(Graphics, "draws", "5,000 small draws", draws::prepare, FILTERED),
    row(Compute, "matrix", "Tiled 256x256 matrix product, with barriers", matrix::prepare, Tolerance::EXACT),
    row(Compute, "nbody", "N-body, 5,120 bodies", nbody::prepare, Tolerance::EXACT),
    row(Compute, "saxpy", "Streaming a*x+y, 12 Mi floats", saxpy::prepare, Tolerance::EXACT),
    row(Compute, "prefix-sum", "Prefix sum", prefix_sum::prepare, Tolerance::EXACT),
    row(Compute, "histogram", "Histogram with atomics", histogram::prepare, Tolerance::EXACT),
    row(Compute, "hash-table", "Hash-table look-ups", hash_table::prepare, Tolerance::EXACT),
    row(Latency, "pipelines", "20 new pipelines to their first pixels", pipelines::prepare, FILTERED)
        .timed(Timing::FirstRun),
    row(Latency, "startup", "Instance to first triangle read back", startup::prepare, PLAIN).timed(Timing::Whole),
    row(Bindless, "bindless-set", "A texture per draw, from a descriptor set", bindless::with_sets, FILTERED),
    row(Bindless, "bindless-index", "The same, by a uniform heap index", bindless::with_heaps, FILTERED).with_heaps(),
    row(Bindless, "bindless-triangle", "A material per triangle", per_triangle::prepare, FILTERED).with_heaps(),
    row(Bindless, "bindless-pixel", "A texture per pixel", per_pixel::prepare, FILTERED).with_heaps(),
];
