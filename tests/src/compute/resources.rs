//! Push constants, block layouts, storage images and accesses out of range.

use crate::prelude::*;

cases! { push_constants, layouts, out_of_range, storage_images }

fn push_constants(t: &Case) -> Result<()> {
    let outputs = t.buffer(32)?;
    let set = t.descriptor_set(&[outputs.storage()])?;
    let pipeline = t.compute(shader!("compute/push_constants.comp")).sets(&[&set]).build()?;
    t.run(|cmd| {
        cmd.bind(&pipeline).bind_set(0, &set).push_constants(0, &[0u32; 32]).push_constants(4, &[1, 2, 3, 4]);
        cmd.push_constants(124, &100).dispatch(1, 1, 1);
        cmd.push_constants(0, &[4, 9]).push_constants(124, &200).dispatch(1, 1, 1);
    })?;
    t.exactly("", &outputs.read(), &[101, 102, 103, 104, 209, 202, 203, 204])
}

/// Each float of the source is its own index, so the results show which offsets were read.
fn layouts(t: &Case) -> Result<()> {
    let (source, outputs) = (t.buffer_from(&Vec::from_iter((0..256u16).map(f32::from)))?, t.buffer(64)?);
    let inputs =
        t.descriptor_set(&[source.slice(0, 96).uniform_dynamic(), source.slice(512, 32 + 5 * 12).storage()])?;
    let set = t.descriptor_set(&[outputs.storage()])?;
    let pipeline = t.compute(shader!("compute/layouts.comp")).sets(&[&inputs, &set]).build()?;
    t.run(|cmd| {
        cmd.bind(&pipeline).bind_set_at(0, &inputs, &[256]).bind_set(1, &set);
        cmd.push_constants(0, &(source.address() + 800)).dispatch(1, 1, 1);
    })?;
    let expected = [[64u8, 76, 73, 81, 131, 137, 5, 200], [68, 77, 77, 85, 135, 140, 5, 203]];
    t.exactly("", &outputs.read(), &expected.map(|row| row.map(f32::from)))
}

/// With `robustness2`, reads give zero and writes are dropped. The resources are the middle of larger ones.
fn out_of_range(t: &Case) -> Result<()> {
    const LENGTH: u32 = 20;
    const UINT: Format = Format::R32_UINT;
    let mut indices = Vec::from_iter((0..58).map(|i| i * 7 % 58));
    indices.extend([0x3fff_0000, 0x1000_0000, 0x2000_0001, 0x10_0000, 1 << 16, LENGTH]);
    let (memory, written) = (t.buffer_from(&Vec::from_iter(0..256u32))?, t.buffer(1024)?);
    let [source, destination] = [&memory, &written].map(|buffer| buffer.slice(256, u64::from(4 * LENGTH)));
    let rows = Vec::from_iter(64..64 + 2 * LENGTH);
    let image = || t.image(ImageDesc::d2(UINT, LENGTH, 2))?.with_texels(&rows);
    let (outputs, canvas) = (t.buffer(64 * 20)?, image()?);
    let buffers = [&t.buffer_from(&indices)?, &outputs, &source, &destination].map(Buffer::storage);
    let images = [image()?.sampled(), source.uniform_texels(UINT), canvas.storage()];
    super::dispatch(t, shader!("compute/out_of_range.comp"), &[&buffers[..], &images].concat(), 1)?;

    let read = |index| if index < LENGTH { 64 + index } else { 0 };
    let expected = Vec::from_iter((0..).zip(indices).map(|(i, index)| [index, i, LENGTH, index, index].map(read)));
    t.exactly("reads", &outputs.read(), &expected)?;
    let expected = Vec::from_iter((0..256).map(|i| if (64..64 + LENGTH).contains(&i) { i - 64 } else { 0 }));
    t.exactly("writes", &written.read(), &expected)?;
    t.exactly("image", &canvas.read()?, &Vec::from_iter((0..LENGTH).chain(64 + LENGTH..64 + 2 * LENGTH)))
}

fn storage_images(t: &Case) -> Result<()> {
    let (width, height, mut rng) = (21, 13, Rng::with_seed(4));
    let colors = Vec::from_iter((0..width * height).map(|_| rng.u32(..)));
    let source = t.image(ImageDesc::d2(RGBA8, width, height))?.with_texels(&colors)?;
    let layers = t.image(ImageDesc::d2(RGBA8, width, height).array(2))?;
    let volume = t.image(ImageDesc::d3(Format::R16G16B16A16_SINT, width, 1, height))?;
    let counts = t.image(ImageDesc::d2(Format::R32_UINT, 2, 2))?.with_texels(&[0u32; 4])?;
    let numbers = |scale| Vec::from_iter((0..width * height).map(|i| (i * scale) as f32));
    let texels = t.buffer_from(&numbers(1))?;
    let images = [&source, &layers, &volume, &counts].map(Image::storage);
    let set = t.descriptor_set(&[&images[..], &[texels.storage_texels(Format::R32_SFLOAT)]].concat())?;
    let pipeline = t.compute(shader!("compute/storage_images.comp")).sets(&[&set]).build()?;
    t.run(|cmd| _ = cmd.bind(&pipeline).bind_set(0, &set).dispatch(3, 2, 1))?;

    let turned = colors.iter().rev().copied();
    t.exactly("layers", &layers.read()?, &Vec::from_iter(turned.clone().chain(turned.map(|color| !color))))?;
    let places = (0..height as i16).flat_map(|y| (0..width as i16).map(move |x| [x, y, -x, 2]));
    t.exactly("volume", &volume.read()?, &Vec::from_iter(places))?;
    t.exactly("counts", &counts.read()?, &[11 * 7, 10 * 7, 11 * 6, 10 * 6])?;
    t.exactly("texels", &texels.read(), &numbers(2))
}
