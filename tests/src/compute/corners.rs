//! Values and layouts at the edges of what SPIR-V defines.

use super::dispatch;
use super::probe::{self, probe};
use crate::prelude::*;

cases! { special_floats, float_atomics, wide_texels, workgroup_layouts }

/// Halves keep every bit when they are only moved, and -0 is below +0 where the shader asks for that.
#[rustfmt::skip]
fn special_floats(t: &Case) -> Result<()> {
    let mut inputs = probe::integers();
    (inputs[64][0], inputs[65][0], inputs[66][0]) = (0x7c01_fdff, 0x7e00_7c00, 0x03f0_8001);
    // Vulkan lets a denormal result be flushed, and lavapipe does so.
    if !t.has(!t.is_peer(), "denormal results of ldexp") {
        return Ok(());
    }
    probe(t, shader!("compute/special_floats.comp"), &inputs, 0.0, |i| {
        let [halves, swap, a, b] = inputs[i];
        let sign_of_nan = 0f32;
        let degrees = half::f16::from_f32(f32::from(halves as u8) * 57.28125).to_f32();
        let tiny = f64::from(f32::from_bits(0x7e80_0000 | halves & 0x7f_ffff)) * 2f64.powi(-240 - (swap & 63) as i32);
        expect![
            halves.rotate_left(swap % 2 * 16), (a | b) << 31, (a & b) << 31, (a & b) << 31, sign_of_nan, degrees,
            tiny as f32,
        ]
    })
}

fn float_atomics(t: &Case) -> Result<()> {
    const NAN: f32 = f32::NAN;
    let pairs = [[1.0, 2.0], [NAN, 2.0], [1.0, NAN], [NAN, NAN]];
    let items = t.buffer_from(&pairs.map(|[operand, old]| [operand, old, old, 0.0]))?;
    dispatch(t, shader!("compute/float_atomics.comp"), &[items.storage()], 1)?;
    let expected = pairs.map(|[operand, old]| [operand, old.min(operand), old.max(operand), old].map(f32::to_bits));
    t.exactly("", &items.read(), &expected)
}

/// A missing alpha is 1, inside the image or not, but a null descriptor gives only zeros.
fn wide_texels(t: &Case) -> Result<()> {
    const TEXEL: u64 = 0x1234_5678_9abc_def0;
    let (results, image) = (t.buffer(96)?, t.image(ImageDesc::d2(Format::R64_UINT, 1, 1))?.with_texels(&[TEXEL])?);
    let set = t.descriptor_set(&[results.storage(), image.storage(), image.storage()])?;
    let null = [vk::DescriptorImageInfo::default()];
    let write = vk::WriteDescriptorSet::default().dst_set(set.raw()).dst_binding(2).image_info(&null);
    // SAFETY: the set is not in use, and the device has null descriptors.
    unsafe { t.raw().update_descriptor_sets(&[write.descriptor_type(vk::DescriptorType::STORAGE_IMAGE)], &[]) };
    let pipeline = t.compute(shader!("compute/wide_texels.comp")).sets(&[&set]).build()?;
    t.run(|cmd| _ = cmd.bind(&pipeline).bind_set(0, &set).dispatch(1, 1, 1))?;
    t.exactly("", &results.read(), &[[TEXEL, 0, 0, 1], [0, 0, 0, 1], [0; 4]])
}

fn workgroup_layouts(t: &Case) -> Result<()> {
    let results = t.buffer(8)?;
    dispatch(t, shader!("compute/separate_blocks.spvasm"), &[results.storage()], 1)?;
    t.exactly("blocks", &results.read(), &[1u32, 2])?;
    dispatch(t, shader!("compute/ignored_stride.spvasm"), &[results.storage()], 1)?;
    t.exactly("stride", &results.read::<u32>()[..1], &[2])
}
