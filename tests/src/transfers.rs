//! Copies, clears and blits.

use crate::prelude::*;

cases! { buffers, image_regions, clears, nearest_blits, linear_blits }

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

fn offset(x: i32, y: i32) -> vk::Offset3D {
    vk::Offset3D { x, y, z: 0 }
}

fn buffers(t: &Case) -> Result<()> {
    let bytes = Vec::from_iter((0..300_000u32).map(|i| (i % 251) as u8));
    let (from, to) = (t.buffer_from(&bytes)?, t.buffer(300_100)?);
    t.run(|cmd| {
        cmd.fill_buffer(&to.slice(4, 300_092), 0x0403_0201).barrier();
        cmd.copy_buffer(&from.slice(3, 299_990), &to.slice(41, 299_990));
        raw!(cmd.cmd_update_buffer(to.raw(), 8, b"12345678"));
    })?;
    let mut expected = [&[0; 4], &[1, 2, 3, 4].repeat(75_023)[..], &[0; 4]].concat();
    expected[41..][..299_990].copy_from_slice(&bytes[3..][..299_990]);
    expected[8..16].copy_from_slice(b"12345678");
    same(&to.read(), &expected)
}

/// From padded rows of a buffer into part of a level, and from there into a slice of a volume of another format.
fn image_regions(t: &Case) -> Result<()> {
    let source = t.buffer_from(&Vec::from_iter(0..400u32))?;
    let part = t.image(ImageDesc::d2(Format::R32_UINT, 40, 20).levels(2).array(2))?.level(1)?.layer(1)?;
    let volume = t.image(ImageDesc::d3(RGBA8, 9, 6, 2))?.with_texels(&[0u32; 108])?;
    let upload = (vk::BufferImageCopy::default().buffer_offset(40).buffer_row_length(30))
        .image_subresource(part.layers())
        .image_offset(offset(3, 2))
        .image_extent(vk::Extent3D { width: 11, height: 7, depth: 1 });
    let copy = (vk::ImageCopy::default().src_subresource(part.layers()).dst_subresource(volume.layers()))
        .src_offset(offset(5, 3))
        .dst_offset(offset(1, 2).z(1))
        .extent(vk::Extent3D { width: 7, height: 3, depth: 1 });
    t.run(|cmd| {
        raw!(cmd.cmd_copy_buffer_to_image(source.raw(), part.raw(), GENERAL, &[upload]));
        cmd.barrier();
        raw!(cmd.cmd_copy_image(part.raw(), GENERAL, volume.raw(), GENERAL, &[copy]));
    })?;
    let mut expected = [0; 108];
    for (x, y) in (0..7).flat_map(|x| (0..3).map(move |y| (x, y))) {
        expected[54 + (y + 2) * 9 + x + 1] = (10 + (y + 1) * 30 + x + 2) as u32;
    }
    t.exactly("", &volume.read()?, &expected)
}

fn clears(t: &Case) -> Result<()> {
    let color = t.image(ImageDesc::d2(Format::B8G8R8A8_SRGB, 7, 5).levels(2).array(2))?;
    let integer = t.image(ImageDesc::d3(Format::R16G16_SINT, 3, 3, 3))?;
    let both = t.image(ImageDesc::d2(Format::D32_SFLOAT_S8_UINT, 7, 5))?;
    let (part, depth, stencil) =
        (color.level(1)?.layer(1)?, both.aspect(Aspect::DEPTH)?, both.aspect(Aspect::STENCIL)?);
    t.run(|cmd| {
        cmd.clear_color(&color, vk::ClearColorValue { float32: [0.216, -1.0, 2.0, 0.2] });
        cmd.clear_color(&integer, vk::ClearColorValue { int32: [-2, 300, 0, 0] });
        cmd.clear_depth_stencil(&both, 0.25, 9).barrier();
        cmd.clear_color(&part, vk::ClearColorValue::default()).clear_depth_stencil(&stencil, 1.0, 200);
    })?;
    t.exactly("first", &color.read()?, &[[255u8, 0, 128, 51]; 70])?;
    t.exactly("second", &color.level(1)?.read()?, &[[[255u8, 0, 128, 51]; 6], [[0; 4]; 6]])?;
    t.exactly("integer", &integer.read()?, &[[-2i16, 300]; 27])?;
    t.exactly("depth", &depth.read()?, &[0.25f32; 35])?;
    t.exactly("stencil", &stencil.read()?, &[200u8; 35])
}

fn noise_image(t: &Case, levels: u32) -> Result<(Picture, Image)> {
    let mut rng = Rng::with_seed(1);
    let picture = Picture::from_fn(24, 16, |_, _| rng.u32(..).to_le_bytes().into());
    let image = t.image(ImageDesc::d2(RGBA8, 24, 16).levels(levels))?.with_texels(&picture)?;
    Ok((picture, image))
}

/// Mirrored, enlarged and converted, from part of one image to part of another.
fn nearest_blits(t: &Case) -> Result<()> {
    let (picture, from) = noise_image(t, 1)?;
    let to = t.image(ImageDesc::d2(Format::B8G8R8A8_UNORM, 70, 40))?.with_texels(&[0u32; 2800])?;
    let region = (vk::ImageBlit::default().src_subresource(from.layers()).dst_subresource(to.layers()))
        .src_offsets([offset(22, 1), offset(2, 15).z(1)])
        .dst_offsets([offset(5, 4), offset(65, 32).z(1)]);
    t.run(|cmd| raw!(cmd.cmd_blit_image(from.raw(), GENERAL, to.raw(), GENERAL, &[region], Filter::NEAREST)))?;
    let model = Picture::from_fn(70, 40, |x, y| match (x, y) {
        (5..65, 4..32) => picture[(21 - (x - 5) / 3, 1 + (y - 4) / 2)],
        _ => [0; 4].into(),
    });
    t.modelled("", &to, &model, Tolerance::EXACT)
}

fn linear_blits(t: &Case) -> Result<()> {
    let (picture, from) = noise_image(t, 2)?;
    let larger = t.image(ImageDesc::d2(RGBA8, 61, 37))?;
    t.run(|cmd| _ = cmd.blit(&from, &larger, Filter::LINEAR))?;
    for (label, image) in [("halved", from.level(1)?), ("enlarged", larger)] {
        let [width, height, _] = image.extent();
        let model = Picture::from_fn(width, height, |x, y| {
            let at = (uvec2(x, y).as_vec2() + 0.5) / uvec2(width, height).as_vec2();
            image::imageops::sample_bilinear(&picture, at.x, at.y).expect("the point is inside")
        });
        t.modelled(label, &image, &model, Tolerance::new(2, 0.0))?;
    }
    Ok(())
}
