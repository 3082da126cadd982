//! Decides, from a draw's state and its pass's attachments, which routines run and in what order.

use super::{
    GraphicsState, MAX_COLOR_ATTACHMENTS, Routine, Runtime, Stage,
    fragment::{self, FragmentKey},
    vertex::{self, VertexKey},
};
use crate::{
    format::Numeric,
    routine::{
        geometry::{ClipRules, VertexLayout},
        pixel::{ColorTarget, Combine, DepthStencilTests, Packing, Planes, StencilFace, is_advanced},
    },
    spirv::{BuiltIn, Interface},
};
use ash::vk;
use std::sync::{Arc, OnceLock};

/// Attachments are numbered with the colours first.
pub const DEPTH: usize = MAX_COLOR_ATTACHMENTS;
pub const STENCIL: usize = DEPTH + 1;
pub const ATTACHMENTS: usize = STENCIL + 1;

/// Where a tile keeps each attachment of a pass.
pub type TileLayout = [Option<Planes>; ATTACHMENTS];

/// Sets of attachments, with a bit for each.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub used: u16,
    pub written: u16,
}

impl Usage {
    fn add(&mut self, attachment: usize, used: bool, written: bool) {
        self.used |= u16::from(used) << attachment;
        self.written |= u16::from(written) << attachment;
    }

    fn of_tests(tests: &DepthStencilTests) -> Usage {
        let mut usage = Usage::default();
        usage.add(DEPTH, tests.depth.is_some() || tests.bounds.is_some(), tests.depth_write);
        usage.add(STENCIL, tests.stencil.is_some(), tests.writes_stencil());
        usage
    }
}

pub struct Plan {
    pub state: Arc<GraphicsState>,
    pub layout: VertexLayout,
    pub rules: ClipRules,
    pub samples: u32,
    /// Whether a primitive covers all the samples of a pixel or none, as Bresenham lines do.
    pub whole_pixels: bool,
    /// The tests that run straight after rasterisation.
    pub early: Option<(Arc<Routine>, Usage)>,
    /// None if the fragment shader would have no effect.
    pub shading: Option<Shading>,
    /// The shading routine runs the tests, and finishes before the next draw starts.
    pub tests_late: bool,
    vertex_stage: Arc<Stage>,
    vertex_routines: [OnceLock<Arc<Routine>>; 2],
}

pub struct Shading {
    pub usage: Usage,
    /// Nothing that was drawn earlier shows through.
    pub hides: bool,
    /// It need not run where a later draw hides it.
    pub can_be_hidden: bool,
    /// Its cost for one vector, roughly.
    pub nanoseconds: u64,
    stage: Arc<Stage>,
    key: FragmentKey,
    routines: [OnceLock<Arc<Routine>>; 2],
}

impl Plan {
    /// None without a vertex shader. With `counting`, the samples that pass must be known.
    pub fn new(
        runtime: &Runtime,
        state: &Arc<GraphicsState>,
        tile: &TileLayout,
        samples: u32,
        counting: bool,
    ) -> Option<Plan> {
        let vertex_stage = state.vertex_stage.clone()?;
        let fragment_stage = state.fragment_stage.as_ref().filter(|_| !state.raster.discard);
        let no_shader = Interface::default();
        let vertex = &vertex_stage.shader.interface;
        let fragment = fragment_stage.map_or(&no_shader, |stage| &stage.shader.interface);
        let has_points =
            state.topology == vk::PrimitiveTopology::POINT_LIST || state.raster.polygon_mode == vk::PolygonMode::POINT;
        let has_lines = matches!(state.topology, vk::PrimitiveTopology::LINE_LIST | vk::PrimitiveTopology::LINE_STRIP)
            || (!has_points && state.raster.polygon_mode == vk::PolygonMode::LINE);
        let whole_pixels = has_lines && state.raster.line_mode == vk::LineRasterizationModeKHR::BRESENHAM;
        let layout = VertexLayout {
            varyings: fragment.inputs.len(),
            clip_distances: vertex.clip_distances as usize,
            cull_distances: vertex.cull_distances as usize,
            point_size: has_points && vertex.writes(BuiltIn::PointSize),
            layer: vertex.writes(BuiltIn::Layer),
        };
        let clips_depth = state.raster.depth_clip.unwrap_or(!state.raster.depth_clamp);
        let rules = ClipRules { depth: clips_depth, negative_one_to_one: state.raster.negative_one_to_one };

        let tests = depth_stencil_tests(state, tile);
        let kills = fragment.discards || fragment.writes(BuiltIn::SampleMask) || state.multisample.alpha_to_coverage;
        // The sample mask that a shader reads is the coverage before any test.
        let reads_coverage = samples > 1 && fragment.reads(BuiltIn::SampleMask);
        let reads_tile = fragment.uses_input_attachments && (state.color.ordered_reads || state.depth.ordered_reads);
        let must_run = fragment.side_effects || reads_coverage || reads_tile;
        let exports = (fragment.writes(BuiltIn::FragDepth) && tests.depth.is_some())
            || (fragment.writes(BuiltIn::FragStencilRefEXT) && tests.stencil.is_some());
        let tests_leave_traces = tests.depth_write || tests.writes_stencil() || counting;
        let tests_late = fragment_stage.is_some()
            && (reads_tile
                || match fragment.early_fragment_tests {
                    true => reads_coverage && !tests.is_empty(),
                    false => exports || (kills && tests_leave_traces) || (must_run && !tests.is_empty()),
                });
        let early = match tests.depth {
            _ if !tests_late => tests,
            // Depth only moves one way during the draw, so what fails now would also fail later.
            Some((_, op)) if !exports && !must_run && !tests.writes_stencil() && op != vk::CompareOp::NOT_EQUAL => {
                DepthStencilTests { depth: tests.depth, ..DepthStencilTests::default() }
            }
            _ => DepthStencilTests::default(),
        };
        let early = (!early.is_empty()).then(|| (runtime.test_routine(early, samples), Usage::of_tests(&early)));

        let mut usage = if tests_late { Usage::of_tests(&tests) } else { Usage::default() };
        (0..ATTACHMENTS).for_each(|attachment| usage.add(attachment, reads_tile && tile[attachment].is_some(), false));
        let mut hides = !kills && !tests_late;
        let mut targets = smallvec::SmallVec::new();
        for (attachment, planes) in tile[..DEPTH].iter().enumerate().filter_map(|(at, planes)| Some((at, (*planes)?))) {
            let target = color_target(state, fragment, attachment, planes);
            usage.add(attachment, target.is_some(), target.is_some());
            hides &= target.is_some_and(|target| target.overwrites());
            targets.extend(target);
        }
        let shading =
            fragment_stage.filter(|_| usage.written != 0 || tests_late || fragment.side_effects).map(|stage| {
                let key = FragmentKey {
                    packing: Packing::Blocks,
                    layout,
                    samples,
                    sample_shading: samples > 1
                        && (fragment.sample_rate || state.multisample.min_sample_shading * samples as f32 > 1.0),
                    alpha_to_coverage: state.multisample.alpha_to_coverage,
                    alpha_to_one: state.multisample.alpha_to_one,
                    late_tests: tests_late.then_some(tests),
                    readable: reads_tile.then(|| Arc::new(*tile)),
                    targets,
                };
                let (can_be_hidden, nanoseconds) = (!must_run && !tests_late, super::vector_nanoseconds(&stage.shader));
                Shading {
                    usage,
                    hides,
                    can_be_hidden,
                    nanoseconds,
                    stage: stage.clone(),
                    key,
                    routines: Default::default(),
                }
            });
        let (state, vertex_routines) = (state.clone(), Default::default());
        Some(Plan {
            state,
            layout,
            rules,
            samples,
            whole_pixels,
            early,
            shading,
            tests_late,
            vertex_stage,
            vertex_routines,
        })
    }

    pub fn vertex_interface(&self) -> &Interface {
        &self.vertex_stage.shader.interface
    }

    pub fn vertex_nanoseconds(&self) -> u64 {
        super::vector_nanoseconds(&self.vertex_stage.shader)
    }

    pub fn vertex_routine(&self, runtime: &Runtime, mixes_instances: bool) -> &Routine {
        self.vertex_routines[usize::from(mixes_instances)].get_or_init(|| {
            let reader = self.state.fragment_stage.as_ref().filter(|_| self.layout.varyings > 0);
            let key = VertexKey {
                attributes: self.state.attributes.clone(),
                varyings: reader.map(|stage| stage.inputs.clone()).unwrap_or_default(),
                layout: self.layout,
                rules: self.rules,
                mixes_instances,
            };
            self.vertex_stage.vertex.get(&key, || {
                let (shader, key) = (self.vertex_stage.shader.clone(), key.clone());
                Routine::around(runtime, "vertex shader", Some(&self.vertex_stage), move |builder, images| {
                    vertex::generate(builder, &shader, &key, images)
                })
            })
        })
    }
}

impl Shading {
    /// Whether small triangles are worth a second routine. A shader that can tell which lanes run together must not
    /// see that change as it gets hot.
    pub fn may_pack(&self, runtime: &Runtime) -> bool {
        const WORTHWHILE_BLOCKS: u64 = 8000;
        self.stage.shader.interface.uses_subgroups
            || self.routine(runtime, Packing::Blocks).expected_vectors() >= WORTHWHILE_BLOCKS
    }

    pub fn routine(&self, runtime: &Runtime, packing: Packing) -> &Routine {
        self.routines[packing as usize].get_or_init(|| {
            let key = FragmentKey { packing, ..self.key.clone() };
            self.stage.fragment.get(&key, || {
                let (shader, key) = (self.stage.shader.clone(), key.clone());
                Routine::around(
                    runtime,
                    &format!("{packing:?} fragment shader"),
                    Some(&self.stage),
                    move |builder, images| fragment::generate(builder, &shader, &key, images),
                )
            })
        })
    }
}

fn depth_stencil_tests(state: &GraphicsState, tile: &TileLayout) -> DepthStencilTests {
    let faces = state.stencil.map(|face| {
        let op = |op| if face.write_mask as u8 == 0 { vk::StencilOp::KEEP } else { op };
        let (on_stencil_fail, on_depth_fail, on_pass) = (op(face.fail_op), op(face.depth_fail_op), op(face.pass_op));
        StencilFace { compare: face.compare_op, on_stencil_fail, on_depth_fail, on_pass }
    });
    let depth = tile[DEPTH].filter(|_| state.depth.test).map(|planes| (planes, state.depth.compare));
    DepthStencilTests {
        bounds: tile[DEPTH].filter(|_| state.depth.bounds_test),
        stencil: tile[STENCIL].filter(|_| state.stencil_test).map(|planes| (planes, faces)),
        depth,
        depth_write: depth.is_some() && state.depth.write,
    }
}

/// None if the attachment is left as it is.
fn color_target(state: &GraphicsState, fragment: &Interface, attachment: usize, planes: Planes) -> Option<ColorTarget> {
    let (color, blend) = (&state.color, &state.color.attachments[attachment]);
    let location = u32::from(color.locations[attachment]?);
    let has_output = fragment.outputs.iter().any(|slot| slot.location == location);
    let numeric = planes.format.numeric;
    let combine = match blend.equation {
        _ if color.logic_op_enable && (numeric.is_float() || numeric == Numeric::Srgb) => Combine::Replace,
        _ if color.logic_op_enable => Combine::Logic(color.logic_op),
        _ if !blend.enable || numeric.is_integer() => Combine::Replace,
        equation if is_advanced(equation.color_blend_op) => Combine::Advanced(equation.color_blend_op, blend.operands),
        equation => Combine::Blend([
            (equation.src_color_blend_factor, equation.dst_color_blend_factor, equation.color_blend_op),
            (equation.src_alpha_blend_factor, equation.dst_alpha_blend_factor, equation.alpha_blend_op),
        ]),
    };
    let is_written = has_output && color.write_enables >> attachment & 1 != 0 && !blend.write_mask.is_empty();
    is_written.then_some(ColorTarget { planes, location, combine, write_mask: blend.write_mask })
}
