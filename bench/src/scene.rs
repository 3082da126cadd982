//! What the graphics workloads share: a frame, instances for `mesh.vert`, and textures.

use crate::Size;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4, vec3};
use tachylite_kit::vk::{Format, ImageUsageFlags as Usage};
use tachylite_kit::*;

pub const SKY: [f32; 4] = [0.10, 0.16, 0.28, 1.0];

/// The picture, as a swapchain would offer it.
pub fn screen(device: &Device, size: Size) -> Result<Image> {
    let (width, height) = size.pick((256, 144), (1280, 720));
    device.image(ImageDesc::d2(Format::B8G8R8A8_SRGB, width, height).usage(Usage::COLOR_ATTACHMENT))
}

/// Clears `color` to the sky, with a depth buffer of its own.
pub fn depth_tested(device: &Device, color: &Image) -> Result<Target> {
    let depth = ImageDesc { format: Format::D32_SFLOAT, ..*color.desc() }.usage(Usage::DEPTH_STENCIL_ATTACHMENT);
    Ok(Target::new([color.cleared(SKY)]).depth(device.image(depth)?.cleared_depth(1.0, 0).transient()))
}

pub fn view(eye: Vec3, center: Vec3) -> Mat4 {
    camera(eye, center, 45.0, 16.0 / 9.0)
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Instance {
    pub position: Vec3,
    pub scale: f32,
    pub color: Vec3,
    pub uv_scale: f32,
}

impl Instance {
    pub fn new(position: Vec3, scale: f32, color: Vec3) -> Self {
        Self { position, scale, color, uv_scale: 1.0 }
    }
}

/// A depth-tested pipeline for a mesh in vertex buffer 0 and [`Instance`]s in 1. Its push constant is the camera.
pub fn instanced(device: &Device, fragment: impl Into<Option<Shader>>) -> GraphicsBuilder<'_> {
    let attributes = [(Format::R32G32B32A32_SFLOAT, 0), (Format::R32G32B32A32_SFLOAT, 16)];
    let builder = device.graphics(shader!("mesh.vert"), fragment).mesh();
    builder.instances(size_of::<Instance>(), &attributes).depth(vk::CompareOp::LESS, true)
}

/// The cells of a grid on the ground, one unit apart, around the origin.
pub fn grid(columns: u32, rows: u32) -> impl Iterator<Item = Vec3> {
    let corner = vec3(columns as f32 - 1.0, 0.0, rows as f32 - 1.0) / 2.0;
    (0..columns * rows).map(move |i| vec3((i % columns) as f32, 0.0, (i / columns) as f32) - corner)
}

/// Colours that differ clearly from one index to the next.
pub fn palette(index: u32) -> Vec3 {
    (vec3(0.0, 2.1, 4.2) + index as f32 * 2.4).map(|phase| 0.6 + 0.35 * phase.cos())
}

/// Mottled tiles in the colour of `seed`.
pub fn tiles(device: &Device, side: u32, seed: u32) -> Result<Image> {
    let color = palette(seed);
    device.texture(side, |uv| {
        let from_joint = 0.5 - ((uv * 4.0).fract() - 0.5).abs().max_element();
        let shade = (0.55 + 0.6 * noise(uv, 16, 2, seed)) * (0.6 + 6.0 * from_joint).min(1.0);
        (color * shade).extend(shade).min(Vec4::ONE)
    })
}

pub fn trilinear() -> vk::SamplerCreateInfo<'static> {
    sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT)
}

pub fn clamped() -> vk::SamplerCreateInfo<'static> {
    sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE)
}
