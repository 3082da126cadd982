//! Render passes, dynamic rendering, clears inside them, and occlusion queries.

use super::{depth_stencil::tested, scene::*};

cases! { subpasses, render_areas_and_clears, render_to_a_level_and_layer, occlusion_queries }

fn subpasses(t: &Case) -> Result<()> {
    let triangles = level(random_triangles(1, 30, 50), 8.0);
    let (first, second, depth) = (t.canvas(RGBA8, 1)?, t.canvas(RGBA8, 1)?, t.canvas(Format::D32_SFLOAT, 1)?);
    let subpasses = [
        Subpass { colors: vec![0], inputs: vec![], depth: true },
        Subpass { colors: vec![1], inputs: vec![0, 2], depth: false },
    ];
    let target = Target::new([first.cleared([0.0; 4]).transient(), second.overwritten()]);
    let target = target.depth(depth.cleared_depth(1.0, 0).transient()).subpasses(t, &subpasses)?;
    let set = t.descriptor_set(&[first.input(), depth.input()])?;
    let combine = t.graphics(shader!("graphics/cover.vert"), shader!("graphics/inputs.frag")).sets(&[&set]).subpass(1);
    let (draw, combine) = (t.flat().depth(CompareOp::LESS, true).build(&target)?, combine.build(&target)?);
    t.pass(&target, &triangles, |cmd| {
        cmd.bind(&draw).draw(0..90, 0..1).next_subpass().bind(&combine).bind_set(0, &set).draw(0..3, 0..1);
    })?;
    let (colors, depths) = tested(&triangles, CompareOp::LESS, 1.0, |fragment| fragment.triangle[0].position.z);
    let model = Vec::from_iter(colors.into_iter().zip(depths).map(|(color, depth)| (1.0 - color).with_w(depth)));
    t.shows("", &second, &model, ROUNDING)
}

/// A load operation clears only the render area, and a clear command only its rectangle, in order with the draws.
fn render_areas_and_clears(t: &Case) -> Result<()> {
    let rect =
        |x, y, width, height| vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } };
    let inside = |rect: vk::Rect2D, i: usize| {
        let (x, y) = (i as u32 % WIDTH, i as u32 / WIDTH);
        x.wrapping_sub(rect.offset.x as u32) < rect.extent.width
            && y.wrapping_sub(rect.offset.y as u32) < rect.extent.height
    };
    let (area, patch, triangles) = (rect(5, 9, 110, 77), rect(31, 22, 50, 51), level(random_triangles(2, 20, 50), 1.0));
    let (before, after) = (paint_flat(&triangles[..10]), paint_flat(&triangles[10..]));
    let (outside, cleared, patched) = (Vec4::splat(0.2), vec4(0.0, 0.4, 0.0, 1.0), vec4(1.0, 0.0, 0.6, 1.0));
    let model = Vec::from_iter((0..PIXELS).map(|i| {
        let layers = if inside(patch, i) { [after[i], patched, cleared] } else { [before[i], after[i], cleared] };
        layers.into_iter().find(|&color| color != Vec4::ZERO && inside(area, i)).unwrap_or(outside)
    }));
    for way in ["dynamic", "render-pass"] {
        let image = t.canvas(RGBA8, 1)?.with_texels(&[to_bytes(outside); PIXELS])?;
        let depth = t.canvas(Format::D24_UNORM_S8_UINT, 1)?.cleared_depth(1.0, 0);
        let mut target = Target::new([image.cleared(cleared.into())]).depth(depth.clone());
        target.area = area;
        let target = if way == "dynamic" { target } else { target.render_pass(t)? };
        let clears = [(Aspect::COLOR, image.cleared(patched.into())), (Aspect::DEPTH, depth)]
            .map(|(aspect_mask, to)| vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value: to.clear });
        // All triangles are at one depth, so the second draw shows only where the first one's depth is not.
        let first = t.flat().depth(CompareOp::ALWAYS, true).build(&target)?;
        let second = t.flat().depth(CompareOp::LESS, false).build(&target)?;
        t.pass(&target, &triangles, |cmd| {
            cmd.bind(&first).draw(0..30, 0..1);
            raw!(
                cmd.cmd_clear_attachments(
                    &clears,
                    &[vk::ClearRect { rect: patch, base_array_layer: 0, layer_count: 1 }]
                )
            );
            cmd.bind(&second).draw(30..60, 0..1);
        })?;
        t.shows(way, &image, &model, Tolerance::EXACT)?;
    }
    Ok(())
}

/// A second pass in the same command buffer reads it, turned around.
fn render_to_a_level_and_layer(t: &Case) -> Result<()> {
    let (triangles, (image, last)) = (random_triangles(3, 20, 50), t.blank()?);
    let whole = t.image(ImageDesc::d2(RGBA8, 2 * WIDTH, 2 * HEIGHT).levels(2).array(3))?;
    let part = whole.level(1)?.layer(1)?;
    let (first, set) = (Target::new([part.cleared([0.0; 4])]), t.descriptor_set(&[t.nearest(&part)?])?);
    let turn = t.graphics(shader!("graphics/cover.vert"), shader!("graphics/fetch.frag")).sets(&[&set]).build(&last)?;
    let (draw, vertices) = (t.flat().build(&first)?, t.buffer_from(&triangles)?);
    t.run(|cmd| {
        cmd.clear_color(&whole, vk::ClearColorValue { float32: [1.0; 4] }).barrier();
        cmd.begin(&first)
            .viewport(viewport())
            .bind(&draw)
            .bind_vertices(0, &vertices)
            .draw(0..60, 0..1)
            .end()
            .barrier();
        cmd.begin(&last).bind(&turn).bind_set(0, &set).draw(0..3, 0..1).end();
    })?;
    t.shows("", &image, &Vec::from_iter(paint_flat(&triangles).into_iter().rev()), Tolerance::EXACT)?;
    for other in [whole.layer(1)?, whole.level(1)?.layer(0)?, whole.level(1)?.layer(2)?] {
        ensure!(other.read::<u32>()?.iter().all(|&texel| texel == u32::MAX), "another level or layer changed");
    }
    Ok(())
}

/// Samples count when they pass, even if a later draw hides them.
fn occlusion_queries(t: &Case) -> Result<()> {
    let triangles = level(random_triangles(4, 30, 60), 8.0);
    let target = t.blank()?.1.depth(t.canvas(Format::D16_UNORM, 1)?.cleared_depth(1.0, 0));
    let pipeline = t.flat().depth(CompareOp::LESS, true).build(&target)?;
    let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::OCCLUSION).query_count(4);
    // SAFETY: the new handle is ours.
    let pool = unsafe { t.own(t.raw().create_query_pool(&info, None)?, ash::Device::destroy_query_pool) };
    let (mut depths, mut expected) = (vec![1.0; PIXELS], [0u64; 4]);
    for (draw, count) in triangles.chunks(10).zip(&mut expected) {
        rasterise(draw, |fragment| {
            let (depth, stored) = (fragment.triangle[0].position.z, &mut depths[fragment.index()]);
            *count += u64::from(depth < *stored);
            *stored = depth.min(*stored);
        });
    }
    t.run(|cmd| raw!(cmd.cmd_reset_query_pool(*pool, 0, 4)))?;
    t.pass(&target, &triangles, |cmd| {
        // The last query draws the first triangles again, and they all fail.
        for (query, first) in (0..).zip([0, 30, 60, 0]) {
            raw!(cmd.cmd_begin_query(*pool, query, vk::QueryControlFlags::PRECISE));
            cmd.bind(&pipeline).draw(first..first + 30, 0..1);
            raw!(cmd.cmd_end_query(*pool, query));
        }
    })?;
    let (mut counts, copied) = ([0u64; 4], t.buffer(32)?);
    // SAFETY: the queries have ended, and the array has room for them.
    unsafe { t.raw().get_query_pool_results(*pool, 0, &mut counts, vk::QueryResultFlags::TYPE_64) }?;
    t.exactly("host", &counts, &expected)?;
    let flags = vk::QueryResultFlags::WAIT | vk::QueryResultFlags::WITH_AVAILABILITY;
    t.run(|cmd| raw!(cmd.cmd_copy_query_pool_results(*pool, 0, 4, copied.raw(), 0, 8, flags)))?;
    t.exactly("copied", &copied.read(), &expected.map(|count| [count as u32, 1]))
}
