//! Culls primitives, and turns those that remain into binned triangles.

use super::{
    arena::Arena,
    bins::Binner,
    clip::{Input, Volume},
    pass::{Draw, Pass, Rect},
};
use crate::{
    Result,
    pipeline::{MAX_LINE_WIDTH, MAX_POINT_SIZE, RasterState},
    routine::{
        context::{Primitive, linear},
        geometry::{CELL_BYTES, CLIP_CELL, CLIPPED, GUARD_BAND, SUB_PIXEL_BITS, ScreenVertex, VertexLayout},
        pixel::sample_positions,
    },
};
use ash::vk;
use bytemuck::Pod;

const SUB_PIXELS: f32 = (1 << SUB_PIXEL_BITS) as f32;

/// A place on a primitive, with the shares that its second and third vertex have there.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub vertex: ScreenVertex,
    pub weights: [f32; 2],
}

impl Corner {
    fn moved(self, [x, y]: [i32; 2]) -> Corner {
        Corner { vertex: ScreenVertex { x: self.vertex.x + x, y: self.vertex.y + y, ..self.vertex }, ..self }
    }
}

/// What the triangles that are made of one primitive share.
#[derive(Clone, Copy)]
struct Whole {
    vertices: [u32; 3],
    id: u32,
    is_back: bool,
    depth_bias: f32,
}

/// Twice the area, in square sub-pixels, exactly. Positive if the corners run clockwise.
#[inline(always)]
fn area_of(x: [i32; 3], y: [i32; 3]) -> f64 {
    f64::from(x[1] - x[0]) * f64::from(y[2] - y[0]) - f64::from(x[2] - x[0]) * f64::from(y[1] - y[0])
}

#[inline(always)]
fn area([a, b, c]: &[Corner; 3]) -> f64 {
    area_of([a.vertex.x, b.vertex.x, c.vertex.x], [a.vertex.y, b.vertex.y, c.vertex.y])
}

/// The [`linear`] quantities at the first corner, and their changes for each pixel in x and in y.
#[inline(always)]
fn planes([a, b, c]: &[Corner; 3], area: f64) -> [[f32; 4]; 3] {
    let quantities = |&Corner { vertex: ScreenVertex { z, inverse_w, .. }, weights }: &Corner| {
        [weights[0] * inverse_w, weights[1] * inverse_w, z, inverse_w]
    };
    let scale = SUB_PIXELS / area as f32;
    let side = |to: &Corner| [(to.vertex.x - a.vertex.x) as f32 * scale, (to.vertex.y - a.vertex.y) as f32 * scale];
    let (first, second, third, [x1, y1], [x2, y2]) = (quantities(a), quantities(b), quantities(c), side(b), side(c));
    let [mut per_x, mut per_y] = [[0.0; 4]; 2];
    for at in 0..4 {
        let (second, third) = (second[at] - first[at], third[at] - first[at]);
        (per_x[at], per_y[at]) = (second * y2 - third * y1, third * x1 - second * x2);
    }
    [first, per_x, per_y]
}

/// How many triangles are sifted at a time.
const SIEVE: usize = 32;

pub(super) struct SetUp<'s> {
    arena: &'s Arena,
    pass: &'s Pass,
    draw: &'s Draw,
    work: u32,
    binner: &'s mut Binner,
    raster: RasterState,
    layout: VertexLayout,
    corners: usize,
    provoking: usize,
    /// Whether counter-clockwise and clockwise triangles are culled, and whether they are back faces.
    culled: [bool; 2],
    back: [bool; 2],
    /// How far into its pixel the first and the last sample are, on either axis.
    sample_span: [i32; 2],
}

impl<'s> SetUp<'s> {
    pub fn new(arena: &'s Arena, pass: &'s Pass, draw: &'s Draw, work: u32, binner: &'s mut Binner) -> SetUp<'s> {
        let raster = draw.plan.state.raster;
        let back = [vk::FrontFace::CLOCKWISE, vk::FrontFace::COUNTER_CLOCKWISE].map(|other| raster.front_face == other);
        let culled = back.map(|back| {
            raster.cull_mode.contains(if back { vk::CullModeFlags::BACK } else { vk::CullModeFlags::FRONT })
        });
        let offsets = sample_positions(draw.plan.samples)
            .as_flattened()
            .iter()
            .map(|&offset| i32::from(offset) << (SUB_PIXEL_BITS - 4));
        let sample_span = offsets.fold([i32::MAX, 0], |[low, high], offset| [low.min(offset), high.max(offset)]);
        let (corners, provoking) = (draw.elements.assembly.corners() as usize, draw.elements.assembly.provoking());
        SetUp {
            arena,
            pass,
            draw,
            work,
            binner,
            raster,
            layout: draw.plan.layout,
            corners,
            provoking,
            culled,
            back,
            sample_span,
        }
    }

    #[inline]
    fn read<T: Pod>(&self, vertex: u32, at: usize) -> T {
        // SAFETY: `primitives` was promised whole vertices, and their layout has each word that is asked for.
        unsafe { *self.arena.get(vertex + at as u32) }
    }

    fn word<T: Pod>(&self, vertex: u32, word: usize) -> T {
        self.read(vertex, VertexLayout::word_offset(word))
    }

    /// # Safety
    /// `primitives` hold the offsets of shaded vertices of this draw.
    #[inline(always)]
    pub unsafe fn primitives(&mut self, primitives: &[[u32; 3]], first_id: u32) -> Result<()> {
        let is_filled = self.corners == 3 && self.raster.polygon_mode == vk::PolygonMode::FILL;
        for (first_id, primitives) in (first_id..).step_by(SIEVE).zip(primitives.chunks(SIEVE)) {
            let mut left = u32::MAX >> (SIEVE - primitives.len());
            if is_filled && primitives.len() > SIEVE / 4 {
                left &= self.sift(primitives);
            }
            while left != 0 {
                self.primitive(primitives[left.trailing_zeros() as usize], first_id + left.trailing_zeros())?;
                left &= left - 1;
            }
        }
        Ok(())
    }

    /// A bit for each triangle that may be visible. This compiles to vector code, and spares the rest its branches.
    #[inline(always)]
    fn sift(&self, triangles: &[[u32; 3]]) -> u32 {
        let (mut xs, mut ys) = ([[0; SIEVE]; 3], [[0; SIEVE]; 3]);
        for (index, triangle) in (0..SIEVE).zip(triangles) {
            for corner in 0..3 {
                [xs[corner][index], ys[corner][index]] = self.read(triangle[corner], 0);
            }
        }
        let (mut visible, limits, culled) = (0, self.draw.bounds, self.culled);
        for index in 0..SIEVE {
            let (x, y) = ([xs[0][index], xs[1][index], xs[2][index]], [ys[0][index], ys[1][index], ys[2][index]]);
            let is_clipped = x[0].min(x[1]).min(x[2]) == CLIPPED;
            let x = if is_clipped { [0; 3] } else { x };
            let (area, Rect { start, end }) = (area_of(x, y), self.bounds(x, y, limits));
            let faces = ((area < 0.0) & !culled[0]) | ((area > 0.0) & !culled[1]);
            visible |= u32::from(is_clipped | (faces & (start[0] < end[0]) & (start[1] < end[1]))) << index;
        }
        visible
    }

    /// The pixels that have a sample between a triangle's extremes.
    #[inline(always)]
    fn bounds(&self, x: [i32; 3], y: [i32; 3], limits: Rect) -> Rect {
        let pixel_from = |position: i32, sample: i32| ((position - sample - 1) >> SUB_PIXEL_BITS) + 1;
        let start = |at: [i32; 3], axis: usize| {
            pixel_from(at[0].min(at[1]).min(at[2]), self.sample_span[1]).max(limits.start[axis])
        };
        let end = |at: [i32; 3], axis: usize| {
            pixel_from(at[0].max(at[1]).max(at[2]), self.sample_span[0]).min(limits.end[axis])
        };
        Rect { start: [start(x, 0), start(y, 1)], end: [end(x, 0), end(y, 1)] }
    }

    #[inline(always)]
    fn primitive(&mut self, vertices: [u32; 3], id: u32) -> Result<()> {
        let [a, b, c] = vertices.map(|vertex| self.read::<ScreenVertex>(vertex, 0));
        let whole = Whole { vertices, id, is_back: false, depth_bias: 0.0 };
        let clipped = [a.x == CLIPPED, b.x == CLIPPED, c.x == CLIPPED];
        if clipped == [true; 3] && a.y & b.y & c.y != 0 {
            return Ok(());
        }
        if clipped != [false; 3] || self.corners < 3 || self.raster.polygon_mode != vk::PolygonMode::FILL {
            return self.unusual(whole);
        }
        let corner = |vertex, weights| Corner { vertex, weights };
        self.face(whole, [corner(a, [0.0, 0.0]), corner(b, [1.0, 0.0]), corner(c, [0.0, 1.0])])
    }

    #[inline(always)]
    fn face(&mut self, whole: Whole, corners: [Corner; 3]) -> Result<()> {
        let area = area(&corners);
        match self.facing(whole, &corners, area) {
            Some(whole) => self.fill(whole, corners, area, self.draw.bounds),
            None => Ok(()),
        }
    }

    /// None if the triangle is culled.
    #[inline(always)]
    fn facing(&self, whole: Whole, corners: &[Corner; 3], area: f64) -> Option<Whole> {
        let winding = usize::from(area > 0.0);
        (!self.culled[winding]).then(|| {
            let depth_bias = if self.raster.depth_bias_enable { self.depth_bias(corners, area) } else { 0.0 };
            Whole { is_back: self.back[winding], depth_bias, ..whole }
        })
    }

    fn depth_bias(&self, corners: &[Corner; 3], area: f64) -> f32 {
        let (Some(format), bias) = (self.pass.depth_format(), self.raster.depth_bias) else { return 0.0 };
        let depths = corners.map(|corner| corner.vertex.z);
        let [_, per_x, per_y] = planes(corners, area).map(|plane| plane[linear::DEPTH].abs());
        let slope = if area == 0.0 { 0.0 } else { per_x.max(per_y) };
        let resolution = match format.numeric.is_float() {
            true => f32::from_bits(depths.iter().fold(0, |most, z| most.max(z.to_bits() & 0x7f80_0000))) * f32::EPSILON,
            // Interpolation in floats could round a smaller step away.
            false => (1.0 / format.channels[0].ones() as f32).max(f32::EPSILON),
        };
        let offset = slope * bias.slope + resolution * bias.constant;
        match bias.clamp {
            clamp if clamp > 0.0 => offset.min(clamp),
            clamp if clamp < 0.0 => offset.max(clamp),
            _ => offset,
        }
    }

    #[inline(always)]
    fn fill(&mut self, whole: Whole, corners: [Corner; 3], area: f64, limits: Rect) -> Result<()> {
        let [a, b, c] = corners.map(|corner| corner.vertex);
        let bounds = self.bounds([a.x, b.x, c.x], [a.y, b.y, c.y], limits);
        let provoking = whole.vertices[self.provoking];
        let layer =
            if self.layout.layer { self.word(provoking, self.layout.layer_word()) } else { self.draw.constants.view };
        if area == 0.0 || bounds.is_empty() || layer >= self.pass.layers {
            return Ok(());
        }
        let [mut at_origin, per_x, per_y] = planes(&corners, area);
        at_origin[linear::DEPTH] += whole.depth_bias;
        let (second, third) = if area > 0.0 { (b, c) } else { (c, b) };
        let primitive = Primitive {
            x: [a.x, second.x, third.x],
            y: [a.y, second.y, third.y],
            bounds: [bounds.start, bounds.end].map(|corner| corner.map(|pixel| pixel as u16)),
            origin: [a.x as f32 / SUB_PIXELS, a.y as f32 / SUB_PIXELS],
            is_back: whole.is_back.into(),
            id: whole.id,
            at_origin,
            per_x,
            per_y,
            vertices: [whole.vertices[0], whole.vertices[1], whole.vertices[2], provoking],
        };
        self.binner.add(self.arena, self.pass, self.work, layer, bounds, primitive)
    }

    /// Points, lines, outlines, and triangles that need clipping.
    #[inline(never)]
    fn unusual(&mut self, whole: Whole) -> Result<()> {
        let input = |&vertex: &u32| Input {
            position: self.read(vertex, CLIP_CELL * CELL_BYTES),
            distances: (self.layout.first_clip_distance()..self.layout.first_cull_distance())
                .map(|word| self.word(vertex, word))
                .collect(),
            screen: Some(self.read::<ScreenVertex>(vertex, 0)).filter(|screen| screen.x != CLIPPED),
        };
        let inputs: smallvec::SmallVec<[Input; 3]> = whole.vertices[..self.corners].iter().map(input).collect();
        let is_filled = self.corners == 3 && self.raster.polygon_mode == vk::PolygonMode::FILL;
        let viewport = &self.draw.constants.viewport;
        // What is widened after clipping may reach past the viewport, so it cannot be left to the scissor.
        let edges = if is_filled { GUARD_BAND.map(|edge| [edge; 2]) } else { viewport.edges() };
        let corners = Volume { viewport, rules: self.draw.plan.rules, edges }.clip(&inputs);
        match (self.corners, &corners[..]) {
            (1, &[centre]) => self.point(whole, centre, true),
            (2, &[from, to]) => self.line(whole, from, to),
            (3, [first, rest @ ..]) if rest.len() >= 2 => {
                let mut fan = rest.windows(2).map(|edge| [*first, edge[0], edge[1]]);
                if is_filled {
                    return fan.try_for_each(|triangle| self.face(whole, triangle));
                }
                let largest = fan.max_by_key(|triangle| area(triangle).abs() as u64).expect("there are three corners");
                let Some(whole) = self.facing(whole, &largest, area(&largest)) else { return Ok(()) };
                corners.iter().zip(corners.iter().cycle().skip(1)).try_for_each(|(&from, &to)| {
                    match self.raster.polygon_mode {
                        // A corner that clipping made is no vertex.
                        vk::PolygonMode::POINT if from.weights.iter().any(|weight| weight.fract() != 0.0) => Ok(()),
                        vk::PolygonMode::POINT => self.point(whole, from, false),
                        _ => self.line(whole, from, to),
                    }
                })
            }
            _ => Ok(()),
        }
    }

    fn parallelogram(&mut self, whole: Whole, [a, b, c, d]: [Corner; 4], limits: Rect) -> Result<()> {
        [[a, b, c], [a, c, d]].into_iter().try_for_each(|half| self.fill(whole, half, area(&half), limits))
    }

    /// With `own_coordinates`, the weights are the point's coordinates, which leave its one vertex as it is.
    fn point(&mut self, whole: Whole, centre: Corner, own_coordinates: bool) -> Result<()> {
        let size_at = |vertex: usize| self.word::<f32>(whole.vertices[vertex], self.layout.point_size_word());
        let [second, third] = centre.weights;
        let size = if self.layout.point_size {
            size_at(0) * (1.0 - second - third) + size_at(1) * second + size_at(2) * third
        } else {
            1.0
        };
        let half = (size.clamp(1.0, MAX_POINT_SIZE) * SUB_PIXELS / 2.0).round() as i32;
        let corner = |[s, t]: [i32; 2]| Corner {
            weights: if own_coordinates { [s as f32, t as f32] } else { centre.weights },
            ..centre.moved([(2 * s - 1) * half, (2 * t - 1) * half])
        };
        self.parallelogram(whole, [[0, 0], [1, 0], [1, 1], [0, 1]].map(corner), self.draw.scissor)
    }

    fn line(&mut self, whole: Whole, from: Corner, to: Corner) -> Result<()> {
        let [x, y] = [to.vertex.x - from.vertex.x, to.vertex.y - from.vertex.y].map(|distance| distance as f32);
        let width = self.raster.line_width.clamp(1.0, MAX_LINE_WIDTH);
        let side = match self.raster.line_mode {
            vk::LineRasterizationModeKHR::BRESENHAM => {
                let half = width.round() * SUB_PIXELS / 2.0;
                if x.abs() >= y.abs() { [0.0, half] } else { [half, 0.0] }
            }
            _ => [-y, x].map(|normal| normal * width * SUB_PIXELS / 2.0 / (x * x + y * y).sqrt()),
        };
        let [left, right] = [1.0, -1.0].map(|sign| side.map(|distance| (distance * sign).round() as i32));
        self.parallelogram(
            whole,
            [from.moved(left), to.moved(left), to.moved(right), from.moved(right)],
            self.draw.bounds,
        )
    }
}
