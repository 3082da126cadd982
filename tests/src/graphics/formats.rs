//! The common formats, as textures, targets and vertex attributes. Each row is one texel, worked out from the
//! specification's bit layouts.

use super::scene::*;

cases! { colors, integers, vertex_attributes }

/// A format, a texel's bytes as a little-endian number, and what it stands for.
#[rustfmt::skip]
const COLORS: &[(Format, u128, [f32; 4])] = &[
    (Format::R8_UNORM, 0x33, [0.2, 0.0, 0.0, 1.0]),
    (Format::R8G8_UNORM, 0xcc33, [0.2, 0.8, 0.0, 1.0]),
    (Format::R8G8B8A8_UNORM, 0x99ff_cc33, [0.2, 0.8, 1.0, 0.6]),
    (Format::B8G8R8A8_UNORM, 0x99ff_cc33, [1.0, 0.8, 0.2, 0.6]),
    (Format::R8G8B8A8_SNORM, 0xff00_817f, [1.0, -1.0, 0.0, -1.0 / 127.0]),
    (Format::R8G8B8A8_SRGB, 0x33ff_0880, [0.215_860_5, 0.002_428_2, 1.0, 0.2]),
    (Format::B8G8R8A8_SRGB, 0x33ff_0880, [1.0, 0.002_428_2, 0.215_860_5, 0.2]),
    (Format::R5G6B5_UNORM_PACK16, 31 << 11 | 21 << 5 | 1, [1.0, 1.0 / 3.0, 1.0 / 31.0, 1.0]),
    (Format::A1R5G5B5_UNORM_PACK16, 31 << 10 | 2 << 5 | 1, [1.0, 2.0 / 31.0, 1.0 / 31.0, 0.0]),
    (Format::A2B10G10R10_UNORM_PACK32, 2 << 30 | 1023 << 20 | 341, [1.0 / 3.0, 0.0, 1.0, 2.0 / 3.0]),
    (Format::B10G11R11_UFLOAT_PACK32, 14 << 27 | (16 << 6 | 32) << 11 | 15 << 6, [1.0, 3.0, 0.5, 1.0]),
    (Format::R16_UNORM, 0x3333, [0.2, 0.0, 0.0, 1.0]),
    (Format::R16G16_SNORM, 0x7fff_8001, [-1.0, 1.0, 0.0, 1.0]),
    (Format::R16G16B16A16_UNORM, 0x9999_ffff_cccc_3333, [0.2, 0.8, 1.0, 0.6]),
    (Format::R16_SFLOAT, 0xc100, [-2.5, 0.0, 0.0, 1.0]),
    (Format::R16G16B16A16_SFLOAT, 0x7bff_3400_c100_3c00, [1.0, -2.5, 0.25, 65504.0]),
    (Format::R32_SFLOAT, 0xc020_0000, [-2.5, 0.0, 0.0, 1.0]),
    (Format::R32G32_SFLOAT, 0x3e80_0000_c020_0000, [-2.5, 0.25, 0.0, 1.0]),
    (RGBA32F, 0x4000_0000_3f80_0000_3e80_0000_c020_0000, [-2.5, 0.25, 1.0, 2.0]),
];

const INTEGERS: &[(Format, u128, [i32; 4])] = &[
    (Format::R8_UINT, 0xfe, [254, 0, 0, 1]),
    (Format::R8G8B8A8_SINT, 0x807f_01fe, [-2, 1, 127, -128]),
    (Format::R16G16_UINT, 0xfffe_0102, [258, 65534, 0, 1]),
    (Format::R16G16B16A16_SINT, 0x8000_7fff_0001_fffe, [-2, 1, 32767, -32768]),
    (Format::A2B10G10R10_UINT_PACK32, 2 << 30 | 1023 << 20 | 5 << 10 | 341, [341, 5, 1023, 2]),
    (Format::R32_UINT, 0xffff_fffe, [-2, 0, 0, 1]),
    (Format::R32G32_SINT, 0x7fff_ffff_ffff_fffe, [-2, i32::MAX, 0, 1]),
];

const SIDE: u32 = 5;

fn filled(t: &Case, format: Format, texel: u128) -> Result<(Image, Vec<u8>)> {
    let (image, count) = (t.image(ImageDesc::d2(format, SIDE, SIDE))?, (SIDE * SIDE) as usize);
    let bytes = texel.to_le_bytes()[..image.byte_size()? / count].repeat(count);
    Ok((image.with_texels(&bytes)?, bytes))
}

/// Reads the texel into an image of format `wide`, and draws that back into the first format.
fn round_trip(t: &Case, format: Format, texel: u128, wide: Format, shader: Shader) -> Result<Image> {
    let ((image, bytes), (wide, _), (back, _)) =
        (filled(t, format, texel)?, filled(t, wide, 0)?, filled(t, format, 0)?);
    t.cover(&wide, shader.clone(), t.nearest(&image)?, &0)?;
    t.cover(&back, shader, t.nearest(&wide)?, &0)?;
    t.exactly(&format!("{format:?}-written"), &back.read()?, &bytes).map(|()| wide)
}

fn check_floats(t: &Case, format: Format, image: &Image, expected: [f32; 4]) -> Result<()> {
    let texels = image.read::<Vec4>()?;
    // Vulkan leaves the precision of sRGB decoding open.
    let srgb_error = if t.is_peer() { 2e-3 } else { 5e-5 };
    let error = if format!("{format:?}").ends_with("SRGB") { srgb_error } else { 1e-6 };
    let wrong = texels.iter().find(|texel| !texel.abs_diff_eq(expected.into(), error));
    ensure!(wrong.is_none(), "{format:?} reads as {wrong:?}, not {expected:?}");
    t.data(&format!("{format:?}"), &texels)
}

fn colors(t: &Case) -> Result<()> {
    COLORS.iter().try_for_each(|&(format, texel, expected)| {
        check_floats(t, format, &round_trip(t, format, texel, RGBA32F, shader!("graphics/fetch.frag"))?, expected)
    })
}

fn integers(t: &Case) -> Result<()> {
    INTEGERS.iter().try_for_each(|&(format, texel, expected)| {
        let name = format!("{format:?}");
        let (wide, shader) = match name.contains("SINT") {
            true => (Format::R32G32B32A32_SINT, shader!("graphics/fetch_int.frag")),
            false => (Format::R32G32B32A32_UINT, shader!("graphics/fetch_uint.frag")),
        };
        t.exactly(&name, &round_trip(t, format, texel, wide, shader)?.read()?, &[expected; (SIDE * SIDE) as usize])
    })
}

fn vertex_attributes(t: &Case) -> Result<()> {
    let others = [
        (Format::R32G32B32_SFLOAT, 0x3f80_0000_3e80_0000_c020_0000, [-2.5, 0.25, 1.0, 1.0]),
        (Format::R8G8_SSCALED, 0x05fe, [-2.0, 5.0, 0.0, 1.0]),
    ];
    let required = COLORS.iter().filter(|(format, ..)| {
        let name = format!("{format:?}");
        !["SRGB", "PACK16", "UFLOAT"].iter().any(|part| name.contains(part))
    });
    let (image, _) = filled(t, RGBA32F, 0)?;
    let target = Target::new([image.cleared([9.0; 4])]);
    for &(format, texel, expected) in required.chain(&others) {
        let pipeline = t.graphics(shader!("graphics/attribute.vert"), shader!("graphics/flat.frag"));
        let pipeline = pipeline.vertices(32, &[(format, 16)]).build(&target)?;
        t.pass(&target, &[[u128::MAX, texel]; 3], |cmd| _ = cmd.bind(&pipeline).draw(0..3, 0..1))?;
        check_floats(t, format, &image, expected)?;
    }
    Ok(())
}
