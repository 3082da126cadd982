//! Blending, logic operations and several targets.

use super::scene::*;
use vk::BlendOp;

cases! { factors_and_operations, srgb, logic_operations, several_targets }

/// A target that starts as noise, and the noise.
fn noisy(t: &Case, format: Format) -> Result<(Image, Target, Vec<Vec4>)> {
    let mut rng = Rng::with_seed(1);
    let bytes = Vec::from_iter((0..PIXELS).map(|_| rng.u32(..).to_le_bytes()));
    let image = t.canvas(format, 1)?.with_texels(&bytes)?;
    Ok((image.clone(), Target::new([image.loaded()]), bytes.into_iter().map(from_bytes).collect()))
}

/// One layer, so that errors do not add up.
fn single() -> [Triangle; 1] {
    [[(2.0, 1.0), (70.0, 30.0), (9.0, 80.0)].map(|(x, y)| Corner::at(vec2(x, y), 0.0, vec4(0.8, 0.2, 0.6, 0.4)))]
}

const CONSTANT: Vec4 = vec4(0.1, 0.9, 0.3, 0.7);

fn weight(factor: Factor, new: Vec4, old: Vec4) -> Vec4 {
    let second = new.yzwx();
    let complementary = [
        (Factor::ZERO, Factor::ONE, Vec4::ZERO),
        (Factor::SRC_COLOR, Factor::ONE_MINUS_SRC_COLOR, new),
        (Factor::DST_COLOR, Factor::ONE_MINUS_DST_COLOR, old),
        (Factor::SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA, new.wwww()),
        (Factor::DST_ALPHA, Factor::ONE_MINUS_DST_ALPHA, old.wwww()),
        (Factor::CONSTANT_COLOR, Factor::ONE_MINUS_CONSTANT_COLOR, CONSTANT),
        (Factor::CONSTANT_ALPHA, Factor::ONE_MINUS_CONSTANT_ALPHA, CONSTANT.wwww()),
        (Factor::SRC1_COLOR, Factor::ONE_MINUS_SRC1_COLOR, second),
        (Factor::SRC1_ALPHA, Factor::ONE_MINUS_SRC1_ALPHA, second.wwww()),
    ];
    match complementary.into_iter().find(|row| row.0 == factor || row.1 == factor) {
        Some((plain, _, value)) if plain == factor => value,
        Some((.., value)) => 1.0 - value,
        None => Vec4::splat(new.w.min(1.0 - old.w)).with_w(1.0),
    }
}

fn combine(op: BlendOp, [source, destination]: [Factor; 2], new: Vec4, old: Vec4) -> Vec4 {
    let (a, b) = (new * weight(source, new, old), old * weight(destination, new, old));
    match op {
        BlendOp::ADD => a + b,
        BlendOp::SUBTRACT => a - b,
        BlendOp::REVERSE_SUBTRACT => b - a,
        BlendOp::MIN => new.min(old),
        _ => new.max(old),
    }
}

/// Every factor weighs colour in some round, and alpha in another. The last two rounds ignore their factors.
fn factors_and_operations(t: &Case) -> Result<()> {
    for round in 0..12 {
        let [color, alpha] = [0, 7].map(|shift| [0, 10].map(|k| Factor::from_raw((round + shift + k) % 19)));
        let ops = if round < 10 { [round % 3, (round + 1) % 3] } else { [round - 7, 14 - round] };
        let [color_op, alpha_op] = ops.map(BlendOp::from_raw);
        let state = blend(color[0], color[1]).src_alpha_blend_factor(alpha[0]).dst_alpha_blend_factor(alpha[1]);
        let pipeline = (t.shaded(shader!("graphics/two_sources.frag")))
            .blend(state.color_blend_op(color_op).alpha_blend_op(alpha_op))
            .with(|b| b.color.blend_constants = CONSTANT.into());
        let (image, target, mut pixels) = noisy(t, RGBA8)?;
        t.draw(&target, &pipeline, &single())?;
        rasterise(&single(), |fragment| {
            let (new, old) = (fragment.flat(), pixels[fragment.index()]);
            pixels[fragment.index()] = combine(color_op, color, new, old).with_w(combine(alpha_op, alpha, new, old).w);
        });
        t.shows(&round.to_string(), &image, &pixels, ROUNDING)?;
    }
    Ok(())
}

fn srgb(t: &Case) -> Result<()> {
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    let encode = |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    let (image, target, mut pixels) = noisy(t, Format::R8G8B8A8_SRGB)?;
    t.draw(&target, &t.flat().blend(blend(Factor::SRC_ALPHA, Factor::ONE_MINUS_SRC_ALPHA)), &single())?;
    rasterise(&single(), |fragment| {
        let (new, old) = (fragment.flat(), pixels[fragment.index()]);
        let mixed = old.map(decode).with_w(old.w).lerp(new, new.w);
        pixels[fragment.index()] = mixed.map(encode).with_w(mixed.w);
    });
    t.shows("", &image, &pixels, ROUNDING)
}

/// An operation's number is its truth table.
fn logic_operations(t: &Case) -> Result<()> {
    for table in 0..16 {
        let (op, (image, target, mut pixels)) = (vk::LogicOp::from_raw(table), noisy(t, RGBA8)?);
        t.draw(&target, &t.flat().with(|b| b.color = b.color.logic_op_enable(true).logic_op(op)), &single())?;
        rasterise(&single(), |fragment| {
            let [new, old] = [fragment.flat(), pixels[fragment.index()]].map(to_bytes).map(u32::from_le_bytes);
            let terms = [new & old, new & !old, !new & old, !new & !old];
            let bits = (0..4).filter(|k| table >> k & 1 == 1).fold(0, |bits, k| bits | terms[k]);
            pixels[fragment.index()] = from_bytes(bits.to_le_bytes());
        });
        t.shows(&format!("{op:?}"), &image, &pixels, Tolerance::EXACT)?;
    }
    Ok(())
}

fn several_targets(t: &Case) -> Result<()> {
    use vk::ColorComponentFlags as Channels;
    let triangles = random_triangles(2, 30, 40);
    let formats = [RGBA8, RGBA32F, Format::R32_UINT, Format::B8G8R8A8_UNORM];
    let images = formats.map(|format| t.canvas(format, 1)).into_iter().collect::<Result<Vec<_>>>()?;
    let write = |mask| vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
    let blends =
        [write(Channels::RGBA), blend(Factor::ONE, Factor::ONE), write(Channels::R), write(Channels::R | Channels::A)];
    let pipeline = t.shaded(shader!("graphics/targets.frag")).with(|b| b.blends = blends.into());
    t.draw(&Target::new(images.iter().map(|image| image.cleared([0.0; 4]))), &pipeline, &triangles)?;

    let last = paint_flat(&triangles);
    t.shows("plain", &images[0], &last, Tolerance::EXACT)?;
    let (sums, expected) = (images[1].read::<Vec4>()?, paint(&triangles, |at, sum| *sum += at.flat() * 100.0));
    ensure!(sums.iter().zip(expected).all(|(sum, expected)| sum.abs_diff_eq(expected, 1e-3)), "the sums differ");
    t.data("added", &sums)?;
    t.exactly("number", &images[2].read()?, &Vec::from_iter(last.iter().map(|color| color.x.to_bits())))?;
    let masked = Vec::from_iter(last.iter().map(|color| color * vec4(1.0, 0.0, 0.0, 1.0)));
    t.shows("masked", &images[3], &masked, Tolerance::EXACT)
}
