//! Procedural textures.

use crate::{Device, Image, ImageDesc};
use anyhow::Result;
use ash::vk;
use glam::{IVec2, Vec2, Vec4, ivec2, vec2};

/// A number from 0 to 1 for each cell of a grid.
pub fn cell_noise(cell: IVec2, seed: u32) -> f32 {
    let mut bits = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca77);
    for _ in 0..2 {
        bits = (bits ^ (bits >> 15)).wrapping_add(seed).wrapping_mul(0x2c1b_3c6d);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Fractal value noise from 0 to 1 that tiles the unit square. Its coarsest octave has `cells` cells a side.
pub fn noise(at: Vec2, cells: i32, octaves: u32, seed: u32) -> f32 {
    let octave = |octave: u32| {
        let scaled = at * (cells << octave) as f32;
        let (cell, t) = (scaled.floor().as_ivec2(), scaled.fract_gl());
        let t = t * t * (3.0 - 2.0 * t);
        let corner = |x, y| cell_noise((cell + ivec2(x, y)).rem_euclid(IVec2::splat(cells << octave)), seed + octave);
        let row = |y| corner(0, y) * (1.0 - t.x) + corner(1, y) * t.x;
        (row(0) * (1.0 - t.y) + row(1) * t.y) / (2 << octave) as f32
    };
    (0..octaves).map(octave).sum::<f32>() / (1.0 - 1.0 / (1 << octaves) as f32)
}

impl Device {
    /// A square, mipmapped sRGB texture. `paint` gives the encoded colour, from 0 to 1, at each texture coordinate.
    pub fn texture(&self, side: u32, paint: impl Fn(Vec2) -> Vec4) -> Result<Image> {
        let texel = |i: u32| {
            let color = paint((vec2((i % side) as f32, (i / side) as f32) + 0.5) / side as f32);
            color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
        };
        let desc = ImageDesc::d2(vk::Format::R8G8B8A8_SRGB, side, side).mipmapped();
        self.image(desc.usage(vk::ImageUsageFlags::SAMPLED))?.with_texels(&Vec::from_iter((0..side * side).map(texel)))
    }
}
