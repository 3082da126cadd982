//! Decodes compressed blocks to the texels of [`Format::decoded`].

mod astc;
mod etc;
mod sequence;
#[cfg(test)]
mod tests;

use super::{Compression, Format};
use bytemuck::{cast, cast_slice_mut};

/// The texels of one block, row by row without gaps.
#[derive(Clone)]
pub struct DecodedBlock([u32; 12 * 12]);

impl Default for DecodedBlock {
    fn default() -> DecodedBlock {
        DecodedBlock([0; _])
    }
}

impl DecodedBlock {
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    /// `block` has the size of the format's. Any bits are accepted.
    ///
    /// # Panics
    /// If the format is not compressed.
    pub fn decode(&mut self, format: &Format, block: &[u8]) {
        const RGBA8_PITCH: usize = 16;
        let is_signed = format.numeric.is_signed();
        let texels = &mut self.0;
        match format.compression().expect("the format is compressed") {
            Compression::Bc1 => {
                bcdec_rs::bc1(block, cast_slice_mut(texels), RGBA8_PITCH);
                texels[..16].iter_mut().for_each(|texel| *texel |= OPAQUE);
            }
            Compression::Bc1Alpha => bcdec_rs::bc1(block, cast_slice_mut(texels), RGBA8_PITCH),
            Compression::Bc2 => bcdec_rs::bc2(block, cast_slice_mut(texels), RGBA8_PITCH),
            Compression::Bc3 => bcdec_rs::bc3(block, cast_slice_mut(texels), RGBA8_PITCH),
            Compression::Bc7 => bcdec_rs::bc7(block, cast_slice_mut(texels), RGBA8_PITCH),
            Compression::Bc4 | Compression::Bc5 => interleave(block, texels, |half| bc4(half, is_signed)),
            Compression::EacR | Compression::EacRg => interleave(block, texels, |half| etc::eleven(half, is_signed)),
            Compression::Bc6h => {
                let mut colors = [[0; 3]; 16];
                bcdec_rs::bc6h_half(block, colors.as_flattened_mut(), 4 * 3, is_signed);
                let one = half::f16::ONE.to_bits();
                texels[..32].copy_from_slice(&cast::<_, [u32; 32]>(colors.map(|[r, g, b]| [r, g, b, one])));
            }
            Compression::Etc2 => texels[..16].copy_from_slice(&etc::color(block, false)),
            Compression::Etc2Punchthrough => texels[..16].copy_from_slice(&etc::color(block, true)),
            Compression::Etc2Alpha => {
                for ((texel, color), alpha) in
                    texels.iter_mut().zip(etc::color(&block[8..], false)).zip(etc::alpha(block))
                {
                    *texel = color & !OPAQUE | u32::from(alpha) << 24;
                }
            }
            Compression::Astc => {
                let texels = cast_slice_mut(&mut texels[..(format.block[0] * format.block[1]) as usize]);
                astc::decode(bytemuck::pod_read_unaligned(block), format.block, texels);
            }
        }
    }
}

const OPAQUE: u32 = 0xff00_0000;

/// For formats with eight bytes for each 16-bit channel.
fn interleave(block: &[u8], texels: &mut [u32], decode: impl Fn(&[u8]) -> [u16; 16]) {
    let codes: &mut [u16] = cast_slice_mut(texels);
    let channels = block.len() / 8;
    for (channel, half) in block.chunks(8).enumerate() {
        decode(half).into_iter().enumerate().for_each(|(texel, code)| codes[texel * channels + channel] = code);
    }
}

/// Sixteen bits keep the precision of the values between the end points.
fn bc4(block: &[u8], is_signed: bool) -> [u16; 16] {
    let mut values = [0.0; 16];
    bcdec_rs::bc4_float(block, &mut values, 4, is_signed);
    let scale = if is_signed { 32767.0 } else { 65535.0 };
    values.map(|value| (value * scale + 0.5f32.copysign(value)) as i32 as u16)
}
