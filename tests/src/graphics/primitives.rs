//! Input assembly and coverage.

use super::scene::*;
use vk::{CullModeFlags as Cull, IndexType};

cases! {
    fill_rule,
    watertight_meshes,
    indexed,
    instanced,
    strips = |t| connected(t, Topology::TRIANGLE_STRIP, |i| [i, i + 1 + i % 2, i + 2 - i % 2]),
    fans = |t| connected(t, Topology::TRIANGLE_FAN, |i| [i + 1, i + 2, 0]),
    culling,
    points,
    straight_lines,
    slanted_lines,
    wide_lines_stay_in_the_viewport,
    clipping_adds_no_points,
}

fn fill_rule(t: &Case) -> Result<()> {
    for (count, reach) in [(12, 90), (300, 8), (3000, 1)] {
        let triangles = random_triangles(1, count, reach);
        t.shows(&reach.to_string(), &t.render(&t.flat(), &triangles)?, &paint_flat(&triangles), Tolerance::EXACT)?;
    }
    Ok(())
}

/// A jittered grid that is larger than the viewport covers each pixel once, whether or not it is clipped.
fn watertight_meshes(t: &Case) -> Result<()> {
    let (image, target) = t.blank()?;
    let pipeline = t.flat().blend(blend(Factor::ONE, Factor::ONE)).build(&target)?;
    for (seed, cells, extent) in [(1, 3, 300.0), (2, 20, 170.0), (3, 70, 140.0), (4, 5, 3e5)] {
        let (mut rng, cell) = (Rng::with_seed(seed), extent / cells as f32);
        let corner = |i: u32| {
            let place = uvec2(i % (cells + 1), i / (cells + 1)).as_vec2() + (vec2(rng.f32(), rng.f32()) - 0.5) * 0.4;
            let corner = Corner::at(place * cell + (VIEWPORT - extent) / 2.0, 0.5, Vec4::splat(0.2));
            Corner { position: corner.position * (1.0 + rng.f32()), ..corner }
        };
        let corners = Vec::from_iter((0..(cells + 1).pow(2)).map(corner));
        let starts = (0..cells * cells).map(|i| i + i / cells);
        let indices =
            Vec::from_iter(starts.flat_map(|i| [i, i + 1, i + cells + 1, i + 1, i + cells + 1, i + cells + 2]));
        let buffer = t.buffer_from(&indices)?;
        t.pass(&target, &corners, |cmd| {
            cmd.bind(&pipeline).bind_indices(&buffer, IndexType::UINT32).draw_indexed(0..indices.len() as u32, 0, 0..1);
        })?;
        t.shows(&seed.to_string(), &image, &[Vec4::splat(0.2); PIXELS], Tolerance::EXACT)?;
    }
    Ok(())
}

fn indexed(t: &Case) -> Result<()> {
    let (corners, mut rng) = (random_triangles(2, 200, 12).into_flattened(), Rng::with_seed(2));
    let indices = Vec::from_iter((0..300).map(|i| 50 + i / 3 * 3 + rng.u32(..4)));
    let (image, target) = t.blank()?;
    let pipeline = t.flat().build(&target)?;
    let short = t.buffer_from(&Vec::from_iter(indices.iter().map(|&index| index as u16)))?;
    for (ty, buffer, base) in [(IndexType::UINT16, short, 202), (IndexType::UINT32, t.buffer_from(&indices)?, -47)] {
        // The last two indices make no triangle.
        t.pass(&target, &corners, |cmd| {
            _ = cmd.bind(&pipeline).bind_indices(&buffer, ty).draw_indexed(6..299, base, 0..1)
        })?;
        let fetched = Vec::from_iter(indices[6..299].iter().map(|&index| corners[(index as i32 + base) as usize]));
        t.shows(&format!("{ty:?}"), &image, &paint_flat(fetched.as_chunks().0), Tolerance::EXACT)?;
    }
    Ok(())
}

fn instanced(t: &Case) -> Result<()> {
    let mut rng = Rng::with_seed(3);
    let corners = [(); 12].map(|()| random_corner(&mut rng, Vec2::splat(24.0), 20));
    let offsets: [Vec2; 16] = std::array::from_fn(|i| vec2((i % 4) as f32, (i / 4) as f32) * 0.375);
    let (image, target) = t.blank()?;
    let pipeline = t.corners(shader!("graphics/instances.vert"), shader!("graphics/flat.frag"));
    let pipeline = pipeline.instances(8, &[(Format::R32G32_SFLOAT, 0)]).build(&target)?;
    // The vertex count, the instance count, the first vertex and the first instance.
    let draws = [[6, 5, 3, 1], [3, 4, 0, 6], [6, 6, 6, 10]];
    let (instances, indirect) = (t.buffer_from(&offsets)?, t.buffer_from(&draws[1..])?);
    t.pass(&target, &corners, |cmd| {
        cmd.bind(&pipeline).bind_vertices(1, &instances).draw(3..9, 1..6).draw(0..3, 0..0).draw_indirect(&indirect);
    })?;
    let mut expected = Vec::new();
    for ([vertices, instances, vertex, first], draw) in draws.into_iter().zip([0, 0, 1u32]) {
        for instance in first..first + instances {
            expected.extend((vertex..vertex + vertices).map(|vertex| {
                let Corner { position, color } = corners[vertex as usize];
                let color = (uvec4(0, instance, vertex, first + draw).as_vec4() / 15.0).with_x(color.x);
                Corner { position: position + offsets[instance as usize].extend(0.0).extend(0.0), color }
            }));
        }
    }
    t.shows("", &image, &paint_flat(expected.as_chunks().0), Tolerance::EXACT)
}

/// Culling shows the winding of each triangle, and flat shading its provoking vertex.
fn connected(t: &Case, topology: Topology, triangle: fn(usize) -> [usize; 3]) -> Result<()> {
    let corners = random_triangles(4, 12, 30).into_flattened();
    let model = |runs: &[&[u16]]| {
        let triangles = runs.iter().flat_map(|run| (2..run.len()).map(|i| triangle(i - 2).map(|k| run[k] as usize)));
        let triangles = Vec::from_iter(triangles.map(|indices| indices.map(|index| corners[index])));
        paint(&triangles, |fragment, pixel| *pixel = if fragment.front { fragment.flat() } else { *pixel })
    };
    let pipeline = t.flat().topology(topology).cull(Cull::BACK);
    t.shows("whole", &t.render(&pipeline, &corners)?, &model(&[&Vec::from_iter(0..36)]), Tolerance::EXACT)?;

    let runs: [&[u16]; 6] = [&[], &[0, 1, 2, 3, 4], &[5, 6], &[], &[9, 8, 7, 12, 11, 10], &Vec::from_iter(13..36)];
    let (indices, (image, target)) = (runs.join(&u16::MAX), t.blank()?);
    let pipeline = pipeline.with(|b| b.assembly.primitive_restart_enable = vk::TRUE).build(&target)?;
    let buffer = t.buffer_from(&indices)?;
    t.pass(&target, &corners, |cmd| {
        cmd.bind(&pipeline).bind_indices(&buffer, IndexType::UINT16).draw_indexed(0..indices.len() as u32, 0, 0..1);
    })?;
    t.shows("restart", &image, &model(&runs), Tolerance::EXACT)
}

fn culling(t: &Case) -> Result<()> {
    let triangles = random_triangles(5, 40, 20);
    let (image, target) = t.blank()?;
    let pipeline = t.flat().dynamic(&[vk::DynamicState::CULL_MODE, vk::DynamicState::FRONT_FACE]).build(&target)?;
    for face in [vk::FrontFace::COUNTER_CLOCKWISE, vk::FrontFace::CLOCKWISE] {
        for mode in [Cull::FRONT, Cull::BACK, Cull::FRONT_AND_BACK] {
            t.pass(&target, &triangles, |cmd| {
                raw!(cmd.cmd_set_cull_mode(mode));
                raw!(cmd.cmd_set_front_face(face));
                cmd.bind(&pipeline).draw(0..120, 0..1);
            })?;
            let model = paint(&triangles, |fragment, pixel| {
                let front = fragment.front == (face == vk::FrontFace::COUNTER_CLOCKWISE);
                if !mode.contains(if front { Cull::FRONT } else { Cull::BACK }) {
                    *pixel = fragment.flat();
                }
            });
            t.shows(&format!("{face:?}-{}", mode.as_raw()), &image, &model, Tolerance::EXACT)?;
        }
    }
    Ok(())
}

/// Two triangles, from a corner and two sides.
fn parallelogram(start: Vec2, across: Vec2, down: Vec2, color: impl Fn(Vec2) -> Vec4) -> [Triangle; 2] {
    let [a, b, c, d] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE]
        .map(|unit| Corner::at(start + across * unit.x + down * unit.y, 0.5, color(unit)));
    [[a, b, c], [b, c, d]]
}

fn points(t: &Case) -> Result<()> {
    let mut rng = Rng::with_seed(6);
    // Eighths keep the squares' sides off the pixels' centres.
    let points = [(); 150].map(|()| (uvec2(rng.u32(..500), rng.u32(..400)).as_vec2() / 4.0 + 0.125, rng.u8(1..12)));
    let corners = points.map(|(center, size)| Corner::at(center, 0.5, Vec4::splat(size.into())));
    let squares = points.map(|(center, size)| {
        let size = f32::from(size);
        parallelogram(center - size / 2.0, Vec2::X * size, Vec2::Y * size, |unit| unit.extend(1.0).extend(1.0))
    });
    let pipeline = t.corners(shader!("graphics/points.vert"), shader!("graphics/points.frag"));
    let image = t.render(&pipeline.topology(Topology::POINT_LIST).cull(Cull::FRONT_AND_BACK), &corners)?;
    t.shows("", &image, &paint(squares.as_flattened(), |fragment, pixel| *pixel = fragment.smooth()), ROUNDING)
}

/// Lines as the rectangles of `strictLines`.
fn check_lines(t: &Case, topology: Topology, width: f32, ends: &[Vec2], tolerance: Tolerance) -> Result<()> {
    let mut rng = Rng::with_seed(7);
    let corners = Vec::from_iter(ends.iter().map(|&end| Corner::at(end, 0.5, random_color(&mut rng))));
    let starts = (0..ends.len() - 1).step_by(if topology == Topology::LINE_LIST { 2 } else { 1 });
    let rectangles = Vec::from_iter(starts.flat_map(|i| {
        let (along, [from, to]) = (ends[i + 1] - ends[i], [corners[i].color, corners[i + 1].color]);
        let across = along.normalize().perp() * width;
        parallelogram(ends[i] - across / 2.0, along, across, |unit| from.lerp(to, unit.x))
    }));
    let pipeline = t.shaded(shader!("graphics/smooth.frag")).topology(topology).with(|b| b.raster.line_width = width);
    let model = paint(&rectangles, |fragment, pixel| *pixel = fragment.smooth());
    t.shows(&format!("{topology:?}-{width}"), &t.render(&pipeline, &corners)?, &model, tolerance)
}

fn straight_lines(t: &Case) -> Result<()> {
    let lines = (1..9u8).map(|i| f32::from(i) * 10.0).flat_map(|at| {
        [vec2(3.0, at + 0.5), vec2(at + 40.0, at + 0.5), vec2(at + 5.5, 95.0), vec2(at + 5.5, at - 8.0)]
    });
    let ends = Vec::from_iter(lines);
    [1.0, 3.0].into_iter().try_for_each(|width| check_lines(t, Topology::LINE_LIST, width, &ends, ROUNDING))
}

fn slanted_lines(t: &Case) -> Result<()> {
    let mut rng = Rng::with_seed(8);
    let ends = [(); 12].map(|()| vec2(rng.f32() * 120.0, rng.f32() * 95.0) + 2.0);
    check_lines(t, Topology::LINE_LIST, 1.0, &ends, EDGES)?;
    check_lines(t, Topology::LINE_STRIP, 2.5, &ends, EDGES)
}

fn wide_lines_stay_in_the_viewport(t: &Case) -> Result<()> {
    let (ends, (image, target)) = ([0.0, VIEWPORT].map(|x| Corner::at(vec2(x, 64.0), 0.5, Vec4::ONE)), t.blank()?);
    let pipeline = t.flat().topology(Topology::LINE_LIST).with(|b| b.raster.line_width = 8.0).build(&target)?;
    t.pass(&target, &ends, |cmd| _ = cmd.viewport(viewport().y(10.0).height(4.0)).bind(&pipeline).draw(0..2, 0..1))?;
    let model = (0..PIXELS as u32).map(|index| Vec4::splat((10..14).contains(&(index / WIDTH)).into()));
    t.shows("", &image, &Vec::from_iter(model), Tolerance::EXACT)
}

fn clipping_adds_no_points(t: &Case) -> Result<()> {
    let corners = [(-64.0, -64.0), (448.0, -64.0), (-64.0, 448.0)];
    let corners = corners.map(|(x, y)| Corner::at(vec2(x, y), 0.5, Vec4::splat(4.0)));
    let pipeline = t.corners(shader!("graphics/points.vert"), shader!("graphics/points.frag"));
    let image = t.render(&pipeline.with(|b| b.raster.polygon_mode = vk::PolygonMode::POINT), &corners)?;
    t.shows("", &image, &vec![Vec4::ZERO; PIXELS], Tolerance::EXACT)
}
