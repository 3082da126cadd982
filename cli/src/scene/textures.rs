//! The scene's textures. Colour is in sRGB, so linear data goes in alpha.

use super::island::{HEIGHT, REACH, ground};
use glam::{Vec3, vec3};
use tachylite_kit::{Device, Image, Result, noise};

/// Weathered basalt, with its relief in alpha.
pub fn rock(device: &Device) -> Result<Image> {
    device.texture(512, |uv| {
        let (relief, stain) = (noise(uv, 8, 6, 10), noise(uv, 4, 3, 20));
        let color = vec3(0.24, 0.25, 0.28).lerp(vec3(0.45, 0.39, 0.34), (stain * 2.5 - 0.75).clamp(0.0, 1.0));
        (color * (0.4 + 1.2 * relief)).extend(relief)
    })
}

/// Fractal noise in alpha, for clouds, ripples and moss.
pub fn fractal(device: &Device) -> Result<Image> {
    device.texture(512, |uv| Vec3::ZERO.extend(noise(uv, 6, 6, 30) * 2.0 - 0.5))
}

/// The island from above, with height in alpha. Its blurred levels tell how sheltered a point is.
pub fn heights(device: &Device) -> Result<Image> {
    device.texture(512, |uv| Vec3::ZERO.extend(ground((uv * 2.0 - 1.0) * REACH).y / HEIGHT))
}
