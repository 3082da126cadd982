//! Depth and stencil tests.

use super::scene::*;
use vk::StencilOp;

cases! {
    d16 = |t| intersecting(t, Format::D16_UNORM),
    x8_d24 = |t| intersecting(t, Format::X8_D24_UNORM_PACK32),
    d32 = |t| intersecting(t, Format::D32_SFLOAT),
    d24_s8 = |t| intersecting(t, Format::D24_UNORM_S8_UINT),
    d32_s8 = |t| intersecting(t, Format::D32_SFLOAT_S8_UINT),
    comparisons,
    written_by_the_shader,
    clamp_and_range,
    bias,
    least_bias,
    stencil_s8 = |t| stencil(t, Format::S8_UINT, 0..2),
    stencil_d24_s8 = |t| stencil(t, Format::D24_UNORM_S8_UINT, 0..4),
    stencil_d32_s8 = |t| stencil(t, Format::D32_SFLOAT_S8_UINT, 4..8),
}

/// The operations are numbered by the set of orderings that pass: less is 1, equal 2 and greater 4.
pub fn passes<T: PartialOrd>(op: CompareOp, new: T, old: T) -> bool {
    new.partial_cmp(&old).is_some_and(|order| op.as_raw() >> (order as i32 + 1) & 1 == 1)
}

fn with_depth(t: &Case, format: Format, clear: f32) -> Result<(Image, Image, Target)> {
    let (depth, (image, target)) = (t.canvas(format, 1)?, t.blank()?);
    Ok((image, depth.clone(), target.depth(depth.cleared_depth(clear, 0x80))))
}

fn check_depths(t: &Case, image: &Image, expected: &[f32]) -> Result<()> {
    let image = image.aspect(Aspect::DEPTH)?;
    let (depths, error): (Vec<f32>, _) = match image.format() {
        Format::D16_UNORM => (image.read::<u16>()?.into_iter().map(|bits| f32::from(bits) / 65535.0).collect(), 3e-5),
        Format::D32_SFLOAT | Format::D32_SFLOAT_S8_UINT => (image.read()?, 1e-5),
        _ => (image.read::<u32>()?.into_iter().map(|bits| (bits & 0xff_ffff) as f32 / 16_777_215.0).collect(), 1e-5),
    };
    for (i, (depth, expected)) in depths.iter().zip(expected).enumerate() {
        ensure!((depth - expected).abs() <= error, "the depth of pixel {i} is {depth}, not {expected}");
    }
    t.data("depths", &depths)
}

/// Flat colours and depths after a test with writes.
pub fn tested(triangles: &[Triangle], op: CompareOp, clear: f32, depth: fn(&Fragment) -> f32) -> (Vec<Vec4>, Vec<f32>) {
    let mut depths = vec![clear; PIXELS];
    let pixels = paint(triangles, |fragment, pixel| {
        let (depth, stored) = (depth(fragment), &mut depths[fragment.index()]);
        if passes(op, depth, *stored) {
            (*pixel, *stored) = (fragment.flat(), depth);
        }
    });
    (pixels, depths)
}

fn intersecting(t: &Case, format: Format) -> Result<()> {
    let (triangles, (image, depth, target)) =
        (in_perspective(random_triangles(1, 30, 60)), with_depth(t, format, 0.9)?);
    t.draw(&target, &t.flat().depth(CompareOp::LESS, true), &triangles)?;
    let (pixels, depths) = tested(&triangles, CompareOp::LESS, 0.9, |fragment| fragment.depth());
    t.shows("", &image, &pixels, EDGES)?;
    check_depths(t, &depth, &depths)
}

fn comparisons(t: &Case) -> Result<()> {
    let triangles = level(random_triangles(2, 30, 50), 4.0);
    let (image, _, target) = with_depth(t, Format::D32_SFLOAT, 0.375)?;
    for op in (0..8).map(CompareOp::from_raw) {
        t.draw(&target, &t.flat().depth(op, true), &triangles)?;
        let (pixels, _) = tested(&triangles, op, 0.375, |fragment| fragment.triangle[0].position.z);
        t.shows(&format!("{op:?}"), &image, &pixels, Tolerance::EXACT)?;
    }
    Ok(())
}

fn written_by_the_shader(t: &Case) -> Result<()> {
    let (triangles, (image, depth, target)) = (random_triangles(3, 30, 50), with_depth(t, Format::D32_SFLOAT, 0.25)?);
    t.draw(&target, &t.shaded(shader!("graphics/depth.frag")).depth(CompareOp::GREATER, true), &triangles)?;
    let written = |fragment: &Fragment| fragment.flat()[fragment.pixel.x as usize / 8 % 2];
    let (pixels, depths) = tested(&triangles, CompareOp::GREATER, 0.25, written);
    t.shows("", &image, &pixels, Tolerance::EXACT)?;
    check_depths(t, &depth, &depths)
}

/// With no fragment shader, and a reversed depth range.
fn clamp_and_range(t: &Case) -> Result<()> {
    let mut triangles = random_triangles(4, 20, 50);
    triangles.as_flattened_mut().iter_mut().for_each(|corner| corner.position.z = corner.position.z * 3.0 - 1.0);
    let depth = t.canvas(Format::D32_SFLOAT, 1)?;
    let target = Target::new([]).depth(depth.cleared_depth(1.0, 0));
    let pipeline = t.shaded(None).depth(CompareOp::LESS, true).with(|b| b.raster.depth_clamp_enable = vk::TRUE);
    let pipeline = pipeline.build(&target)?;
    t.pass(&target, &triangles, |cmd| {
        cmd.bind(&pipeline).viewport(viewport().min_depth(0.75).max_depth(0.25)).draw(0..60, 0..1);
    })?;
    let clamped = |fragment: &Fragment| 0.75 - 0.5 * fragment.depth().clamp(0.0, 1.0);
    check_depths(t, &depth, &tested(&triangles, CompareOp::LESS, 1.0, clamped).1)
}

/// Depth rises by 1/512 a pixel, and one unit of bias is 2^-24 for depths from 0.5 to 1.
fn bias(t: &Case) -> Result<()> {
    let corners = [(0.0, 0.0), (120.0, 0.0), (0.0, 96.0)];
    let triangles = [corners.map(|(x, y)| Corner::at(vec2(x, y), 0.625 + x / 512.0, Vec4::ONE))];
    let (_, depth, target) = with_depth(t, Format::D32_SFLOAT, 1.0)?;
    let pipeline = t.flat().depth(CompareOp::LESS, true).depth_bias(0.0, 0.0).dynamic(&[vk::DynamicState::DEPTH_BIAS]);
    let pipeline = pipeline.build(&target)?;
    // The constant factor, the clamp, the slope factor, and the offset that they come to.
    let rows = [[65536.0, 0.0, 0.0, 1.0 / 256.0], [0.0, 0.0, -4.0, -1.0 / 128.0], [65536.0, 0.005, 4.0, 0.005]];
    let mut expected = vec![1.0; PIXELS];
    t.pass(&target, &triangles, |cmd| {
        for (band, [constant, clamp, slope, _]) in (0..).zip(rows) {
            raw!(cmd.cmd_set_depth_bias(constant, clamp, slope));
            let extent = vk::Extent2D { width: WIDTH, height: HEIGHT / 3 };
            cmd.scissor(vk::Rect2D { offset: vk::Offset2D { x: 0, y: band * 33 }, extent });
            cmd.bind(&pipeline).draw(0..3, 0..1);
        }
    })?;
    rasterise(&triangles, |at| expected[at.index()] = at.depth() + rows[at.pixel.y as usize / 33][3]);
    check_depths(t, &depth, &expected)
}

/// One unit of bias always changes the stored depth.
fn least_bias(t: &Case) -> Result<()> {
    let corners = [(0.0, 0.0, 0.3), (120.0, 0.0, 0.9), (0.0, 96.0, 0.3)];
    let triangles = [corners.map(|(x, y, depth)| Corner::at(vec2(x, y), depth, Vec4::ONE))];
    for format in [Format::D16_UNORM, Format::X8_D24_UNORM_PACK32] {
        let (image, _, target) = with_depth(t, format, 1.0)?;
        let first = t.flat().depth(CompareOp::LESS, true).blend(Default::default()).build(&target)?;
        let second = t.flat().depth(CompareOp::GREATER, false).depth_bias(1.0, 0.0).build(&target)?;
        t.pass(&target, &triangles, |cmd| _ = cmd.bind(&first).draw(0..3, 0..1).bind(&second).draw(0..3, 0..1))?;
        t.shows(&format!("{format:?}"), &image, &paint_flat(&triangles), Tolerance::EXACT)?;
    }
    Ok(())
}

fn apply(op: StencilOp, value: u8, reference: u8) -> u8 {
    match op {
        StencilOp::KEEP => value,
        StencilOp::ZERO => 0,
        StencilOp::REPLACE => reference,
        StencilOp::INCREMENT_AND_CLAMP => value.saturating_add(1),
        StencilOp::DECREMENT_AND_CLAMP => value.saturating_sub(1),
        StencilOp::INVERT => !value,
        StencilOp::INCREMENT_AND_WRAP => value.wrapping_add(1),
        _ => value.wrapping_sub(1),
    }
}

/// Over eight rounds, each face takes every comparison, and every operation in every role.
fn stencil(t: &Case, format: Format, rounds: std::ops::Range<i32>) -> Result<()> {
    let (triangles, mut rng) = (level(random_triangles(5, 30, 50), 4.0), Rng::with_seed(5));
    let (image, depth, mut target) = with_depth(t, format, 0.5)?;
    let plane = depth.aspect(Aspect::STENCIL)?;
    target.depth = Some(depth.loaded());
    for round in rounds {
        let [front, back] = [0, 3].map(|shift| vk::StencilOpState {
            fail_op: StencilOp::from_raw((round + shift) % 8),
            pass_op: StencilOp::from_raw((round + shift + 2) % 8),
            depth_fail_op: StencilOp::from_raw((round + shift + 5) % 8),
            compare_op: CompareOp::from_raw((round + 2 * shift) % 8),
            compare_mask: [0xff, 0x83][rng.usize(..2)],
            write_mask: [0xff, 0x7d][rng.usize(..2)],
            reference: [1, 0x80, 0xfe][rng.usize(..3)],
        });
        let mut values = Vec::from_iter((0..PIXELS).map(|_| [0u8, 1, 0x7f, 0x80, 0xfe, 0xff][rng.usize(..6)]));
        t.run(|cmd| _ = cmd.clear_depth_stencil(&depth, 0.5, 0))?;
        plane.write(&values)?;
        t.draw(&target, &t.flat().depth(CompareOp::LESS, false).stencil(front, back), &triangles)?;
        let model = paint(&triangles, |fragment, pixel| {
            let (face, value) = (if fragment.front { front } else { back }, &mut values[fragment.index()]);
            let [reference, compared, written] = [face.reference, face.compare_mask, face.write_mask].map(|n| n as u8);
            let op = if !passes(face.compare_op, reference & compared, *value & compared) {
                face.fail_op
            } else if format != Format::S8_UINT && fragment.triangle[0].position.z >= 0.5 {
                face.depth_fail_op
            } else {
                *pixel = fragment.flat();
                face.pass_op
            };
            *value = *value & !written | apply(op, *value, reference) & written;
        });
        t.shows(&round.to_string(), &image, &model, Tolerance::EXACT)?;
        t.exactly(&round.to_string(), &plane.read()?, &values)?;
    }
    Ok(())
}
