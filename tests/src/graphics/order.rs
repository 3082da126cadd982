//! Primitives reach each pixel in order, however they are batched, binned and shared among threads.

use super::scene::*;

cases! {
    large_blended_triangles = |t| blended(t, &random_triangles(1, 40, 80), 40),
    tiny_blended_triangles = |t| blended(t, &random_triangles(2, 20_000, 2), 20_000),
    many_blended_draws = |t| blended(t, &random_triangles(3, 1500, 6), 3),
    one_crowded_spot,
    opaque_draws_over_blended_ones,
    more_than_the_bins_hold,
}

/// Each layer halves what is below it, and with it the earlier errors of rounding.
const HALVING: Tolerance = Tolerance::new(2, 0.0);

fn blended(t: &Case, triangles: &[Triangle], per_draw: usize) -> Result<()> {
    let (image, target) = t.blank()?;
    let pipeline = halving(t.flat()).build(&target)?;
    t.pass(&target, triangles, |cmd| {
        cmd.bind(&pipeline);
        for first in (0..triangles.len()).step_by(per_draw) {
            cmd.draw(3 * first as u32..3 * (first + per_draw) as u32, 0..1);
        }
    })?;
    t.shows("", &image, &paint(triangles, |fragment, pixel| *pixel = pixel.midpoint(fragment.flat())), HALVING)
}

/// Thousands of triangles where four tiles meet. Each adds a bit, so none may be lost or drawn twice.
fn one_crowded_spot(t: &Case) -> Result<()> {
    let mut rng = Rng::with_seed(4);
    let triangles = Vec::from_iter((0..4000).map(|_| [(); 3].map(|()| random_corner(&mut rng, Vec2::splat(64.0), 3))));
    blended(t, &triangles, 1000)?;
    let toggling = t.flat().with(|b| b.color = b.color.logic_op_enable(true).logic_op(vk::LogicOp::XOR));
    let model = paint(&triangles, |fragment, pixel| {
        let [new, old] = [fragment.flat(), *pixel].map(to_bytes).map(u32::from_le_bytes);
        *pixel = from_bytes((new ^ old).to_le_bytes());
    });
    t.shows("toggled", &t.render(&toggling, &triangles)?, &model, Tolerance::EXACT)
}

/// Hidden work may be skipped, but not what shows through, nor what a later draw blends with.
fn opaque_draws_over_blended_ones(t: &Case) -> Result<()> {
    let mut triangles = level(random_triangles(5, 72, 70), 8.0);
    // An opaque draw that covers whole tiles, behind some of what came before.
    triangles[26] = [(0.0, 0.0), (250.0, 0.0), (0.0, 250.0)].map(|at| Corner::at(at.into(), 0.5, Vec4::splat(0.2)));
    let (image, target) = t.blank()?;
    let target = target.depth(t.canvas(Format::D32_SFLOAT, 1)?.cleared_depth(1.0, 0));
    // Whether a draw blends, tests depth, and writes it.
    let kinds =
        [(true, true, false), (false, true, true), (true, false, false), (false, true, false), (true, true, true)];
    let build = |&(blends, tests, writes): &(bool, bool, bool)| {
        let pipeline = if tests { t.flat().depth(CompareOp::LESS_OR_EQUAL, writes) } else { t.flat() };
        if blends { halving(pipeline) } else { pipeline }.build(&target)
    };
    let pipelines = kinds.iter().map(build).collect::<Result<Vec<_>>>()?;
    t.pass(&target, &triangles, |cmd| {
        (0..18)
            .zip(pipelines.iter().cycle())
            .for_each(|(i, pipeline)| _ = cmd.bind(pipeline).draw(12 * i..12 * i + 12, 0..1));
    })?;
    let (mut pixels, mut depths) = (vec![Vec4::ZERO; PIXELS], vec![1.0; PIXELS]);
    for (draw, &(blends, tests, writes)) in triangles.chunks(4).zip(kinds.iter().cycle()) {
        rasterise(draw, |fragment| {
            let (i, depth) = (fragment.index(), fragment.triangle[0].position.z);
            if !tests || depth <= depths[i] {
                pixels[i] = if blends { pixels[i].midpoint(fragment.flat()) } else { fragment.flat() };
                depths[i] = if writes { depth } else { depths[i] };
            }
        });
    }
    t.shows("", &image, &pixels, HALVING)
}

/// The bins hold 24 MiB, and a triangle takes at least 64 bytes. The clear must happen once, and nothing be lost.
fn more_than_the_bins_hold(t: &Case) -> Result<()> {
    const TRIANGLES: u32 = (24 << 20) / 64 * 9 / 8;
    let (image, target) = t.blank()?;
    let pipeline = t.graphics(shader!("graphics/grid.vert"), shader!("graphics/flat.frag"));
    let pipeline =
        pipeline.with(|b| b.color = b.color.logic_op_enable(true).logic_op(vk::LogicOp::XOR)).build(&target)?;
    t.run(|cmd| {
        cmd.begin(&target).viewport(viewport()).bind(&pipeline);
        cmd.push_constants(0, &[WIDTH, HEIGHT, VIEWPORT.to_bits()]).draw(0..3 * TRIANGLES, 0..1).end();
    })?;
    let mut expected = vec![0; PIXELS];
    (0..TRIANGLES).for_each(|n| expected[n as usize % PIXELS] ^= n.wrapping_mul(0x9e37_79b1));
    t.exactly("", &image.read()?, &expected)
}
