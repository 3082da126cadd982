//! Reads a graphics pipeline. Pointers that the specification says are ignored may be wild, and are not followed.

use super::{Context, Pipeline, pieces::Pieces, shader};
use crate::{
    abi::{Result, Valid, is_true},
    extensions::Extension,
    image::format_of,
};
use ash::vk::{self, DynamicState, GraphicsPipelineLibraryFlagsEXT as Parts, ShaderStageFlags};
use std::sync::Arc;
use tachylite::{
    Error,
    pipeline::{
        AttachmentBlend, BlendOperands, DepthBias, DepthState, GraphicsState, MultisampleState, RasterState,
        VertexAttribute,
    },
};

const ALL_PARTS: Parts = Parts::from_raw(0b1111);

pub struct GraphicsPipeline {
    pub state: Arc<GraphicsState>,
    /// What it leaves to commands.
    pub dynamic: Pieces,
    /// The stride of each binding, unless those are dynamic.
    pub strides: Vec<(u32, u32)>,
    parts: Parts,
}

struct Reader<'a> {
    context: &'a Context<'a>,
    info: &'a Valid<vk::GraphicsPipelineCreateInfo<'a>>,
    dynamic_states: &'a [DynamicState],
    state: GraphicsState,
    strides: Vec<(u32, u32)>,
}

/// Whether the pipeline renders to attachments of each kind.
struct Targets {
    color: bool,
    depth_stencil: bool,
}

impl GraphicsPipeline {
    pub(super) fn new(context: &Context, info: &Valid<vk::GraphicsPipelineCreateInfo>) -> Result<GraphicsPipeline> {
        let dynamic_states = pointee!(info.p_dynamic_state)
            .map(|dynamic| field!(dynamic.p_dynamic_states).values(dynamic.dynamic_state_count))
            .unwrap_or_default();
        let mut reader = Reader { context, info, dynamic_states, state: GraphicsState::default(), strides: Vec::new() };

        let (mut linked, mut dynamic) = (Parts::empty(), Pieces::default());
        let libraries = info.all::<vk::PipelineLibraryCreateInfoKHR>();
        for library in libraries.flat_map(|libraries| array!(libraries.p_libraries, library_count)) {
            if let Pipeline::Graphics(library) = library.object() {
                Pieces::of(library.parts).copy(&mut reader.state, &library.state);
                reader.strides.extend(&library.strides);
                (linked, dynamic) = (linked | library.parts, dynamic | library.dynamic);
            }
        }

        let is_library = context.flags.contains(vk::PipelineCreateFlags2KHR::LIBRARY);
        let own = match info.next::<vk::GraphicsPipelineLibraryCreateInfoEXT>() {
            Some(library) => library.flags,
            None if is_library || !linked.is_empty() => Parts::empty(),
            None => ALL_PARTS,
        };
        dynamic = dynamic | Pieces::dynamic(if is_library { own } else { ALL_PARTS & !linked }, dynamic_states);
        if own.contains(Parts::VERTEX_INPUT_INTERFACE) {
            reader.vertex_input()?;
        }
        if own.contains(Parts::PRE_RASTERIZATION_SHADERS) {
            reader.pre_rasterization()?;
        }
        if !reader.state.raster.discard {
            reader.fragment_parts(own)?;
        }
        Ok(GraphicsPipeline { state: Arc::new(reader.state), dynamic, strides: reader.strides, parts: own | linked })
    }
}

/// `divisor` gives that of a binding which advances by instance.
pub fn vertex_attribute(
    (location, binding, format, offset): (u32, u32, vk::Format, u32),
    divisor: impl Fn(u32) -> Option<u32>,
) -> Result<VertexAttribute> {
    Ok(VertexAttribute { location, binding, format: format_of(format)?, offset, instance_divisor: divisor(binding) })
}

/// A bit for each attachment that may be written.
pub fn write_enables(enables: &[vk::Bool32]) -> u8 {
    !enables.iter().rev().fold(0, |disabled, &enable| disabled << 1 | u8::from(!is_true(enable)))
}

pub fn blend_operands(premultiplied: [vk::Bool32; 2], overlap: vk::BlendOverlapEXT) -> BlendOperands {
    BlendOperands { premultiplied: premultiplied.map(is_true), overlap }
}

impl Reader<'_> {
    fn is_static(&self, states: &[DynamicState]) -> bool {
        !states.iter().any(|state| self.dynamic_states.contains(state))
    }

    fn vertex_input(&mut self) -> Result {
        let info = self.info;
        if let Some(assembly) = pointee!(info.p_input_assembly_state) {
            self.state.topology = assembly.topology;
            self.state.primitive_restart = is_true(assembly.primitive_restart_enable);
        }
        let is_static = self.is_static(&[DynamicState::VERTEX_INPUT_EXT]);
        let Some(input) = is_static.then(|| pointee!(info.p_vertex_input_state)).flatten() else { return Ok(()) };
        let bindings = array!(input.p_vertex_binding_descriptions, vertex_binding_description_count);
        let divisors = input.next::<vk::PipelineVertexInputDivisorStateCreateInfoKHR>();
        let divisors = divisors
            .map(|list| array!(list.p_vertex_binding_divisors, vertex_binding_divisor_count))
            .unwrap_or_default();
        let divisor = |binding| {
            bindings.iter().find(|one| one.binding == binding && one.input_rate == vk::VertexInputRate::INSTANCE)?;
            Some(divisors.iter().find(|one| one.binding == binding).map_or(1, |one| one.divisor))
        };
        self.state.attributes = array!(input.p_vertex_attribute_descriptions, vertex_attribute_description_count)
            .iter()
            .map(|one| vertex_attribute((one.location, one.binding, one.format, one.offset), divisor))
            .collect::<Result<_>>()?;
        if self.is_static(&[DynamicState::VERTEX_INPUT_BINDING_STRIDE]) {
            self.strides = bindings.iter().map(|binding| (binding.binding, binding.stride)).collect();
        }
        Ok(())
    }

    fn pre_rasterization(&mut self) -> Result {
        let info = self.info;
        for stage in array!(info.p_stages, stage_count) {
            match stage.stage {
                ShaderStageFlags::VERTEX => self.state.vertex_stage = Some(shader::stage(self.context, stage)?),
                ShaderStageFlags::FRAGMENT => {}
                other => return Err(Error::Unsupported(format!("{other:?} shaders in a graphics pipeline")).into()),
            }
        }
        if let Some(raster) = pointee!(info.p_rasterization_state) {
            self.state.raster = raster_state(raster);
            self.state.raster.discard &= self.is_static(&[DynamicState::RASTERIZER_DISCARD_ENABLE]);
        }
        self.state.raster.unrestricted_depth =
            self.context.device.extensions.contains(&Extension::EXT_depth_range_unrestricted);
        let Some(viewports) = (!self.state.raster.discard).then(|| pointee!(info.p_viewport_state)).flatten() else {
            return Ok(());
        };
        if self.is_static(&[DynamicState::VIEWPORT, DynamicState::VIEWPORT_WITH_COUNT]) {
            self.state.viewport = pointee!(viewports.p_viewports).map(|viewport| **viewport).unwrap_or_default();
        }
        if self.is_static(&[DynamicState::SCISSOR, DynamicState::SCISSOR_WITH_COUNT]) {
            self.state.scissor = pointee!(viewports.p_scissors).map(|scissor| **scissor).unwrap_or_default();
        }
        let control = viewports.next::<vk::PipelineViewportDepthClipControlCreateInfoEXT>();
        self.state.raster.negative_one_to_one = control.is_some_and(|control| is_true(control.negative_one_to_one));
        Ok(())
    }

    fn targets(&self, has_output: bool) -> Targets {
        let info = self.info;
        if let Some(pass) = field!(info.render_pass).optional() {
            let subpass = &pass.subpasses[info.subpass as usize];
            let color = subpass.colors.iter().any(Option::is_some);
            return Targets { color, depth_stencil: subpass.depth_stencil.is_some() };
        }
        let formats = info.next::<vk::PipelineRenderingCreateInfo>().map(|formats| **formats).unwrap_or_default();
        let has_format =
            [formats.depth_attachment_format, formats.stencil_attachment_format] != [vk::Format::UNDEFINED; 2];
        // A fragment shader without the output interface cannot know, and must give the state.
        Targets { color: formats.color_attachment_count > 0, depth_stencil: has_format || !has_output }
    }

    fn fragment_parts(&mut self, parts: Parts) -> Result {
        let info = self.info;
        let (has_shader, has_output) =
            (parts.contains(Parts::FRAGMENT_SHADER), parts.contains(Parts::FRAGMENT_OUTPUT_INTERFACE));
        if !has_shader && !has_output {
            return Ok(());
        }
        let (targets, multisample) = (self.targets(has_output), pointee!(info.p_multisample_state));
        if has_shader {
            let stage = array!(info.p_stages, stage_count).iter().find(|one| one.stage == ShaderStageFlags::FRAGMENT);
            self.state.fragment_stage = stage.map(|stage| shader::stage(self.context, stage)).transpose()?;
            let shading = multisample.filter(|multisample| is_true(multisample.sample_shading_enable));
            self.state.multisample.min_sample_shading = shading.map_or(0.0, |shading| shading.min_sample_shading);
            if let Some(tests) = targets.depth_stencil.then(|| pointee!(info.p_depth_stencil_state)).flatten() {
                self.depth_stencil(tests);
            }
        }
        if has_output {
            if let Some(multisample) = multisample {
                self.multisample(multisample);
            }
            if let Some(blend) = targets.color.then(|| pointee!(info.p_color_blend_state)).flatten() {
                self.blend(blend);
            }
            if let Some(map) = info.next::<vk::RenderingAttachmentLocationInfoKHR>() {
                let locations = array!(map.p_color_attachment_locations, color_attachment_count);
                for (ours, location) in self.state.color.locations.iter_mut().zip(locations) {
                    *ours = u8::try_from(**location).ok();
                }
            }
        }
        Ok(())
    }

    fn depth_stencil(&mut self, info: &vk::PipelineDepthStencilStateCreateInfo) {
        self.state.depth = DepthState {
            test: is_true(info.depth_test_enable),
            write: is_true(info.depth_write_enable),
            compare: info.depth_compare_op,
            bounds_test: is_true(info.depth_bounds_test_enable),
            bounds: [info.min_depth_bounds, info.max_depth_bounds],
            ordered_reads: info.flags.intersects(
                vk::PipelineDepthStencilStateCreateFlags::RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_EXT
                    | vk::PipelineDepthStencilStateCreateFlags::RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_EXT,
            ),
        };
        self.state.stencil_test = is_true(info.stencil_test_enable);
        self.state.stencil = [info.front, info.back];
    }

    fn multisample(&mut self, info: &Valid<vk::PipelineMultisampleStateCreateInfo>) {
        let mask = self.is_static(&[DynamicState::SAMPLE_MASK_EXT]).then(|| pointee!(info.p_sample_mask)).flatten();
        self.state.multisample = MultisampleState {
            samples: info.rasterization_samples.as_raw(),
            sample_mask: mask.map_or(!0, |mask| **mask),
            alpha_to_coverage: is_true(info.alpha_to_coverage_enable),
            alpha_to_one: is_true(info.alpha_to_one_enable),
            ..self.state.multisample
        };
    }

    fn blend(&mut self, info: &Valid<vk::PipelineColorBlendStateCreateInfo>) {
        let has_attachments = [
            DynamicState::COLOR_BLEND_ENABLE_EXT,
            DynamicState::COLOR_BLEND_EQUATION_EXT,
            DynamicState::COLOR_WRITE_MASK_EXT,
        ]
        .into_iter()
        .any(|state| self.is_static(&[state]));
        let enables = info.next::<vk::PipelineColorWriteCreateInfoEXT>();
        let enables = enables.filter(|_| self.is_static(&[DynamicState::COLOR_WRITE_ENABLE_EXT]));
        let color = &mut self.state.color;
        color.logic_op_enable = is_true(info.logic_op_enable);
        color.logic_op = info.logic_op;
        color.constants = info.blend_constants;
        color.ordered_reads =
            info.flags.contains(vk::PipelineColorBlendStateCreateFlags::RASTERIZATION_ORDER_ATTACHMENT_ACCESS_EXT);
        if let Some(enables) = enables {
            color.write_enables = write_enables(field!(enables.p_color_write_enables).values(enables.attachment_count));
        }
        if has_attachments {
            let given = array!(info.p_attachments, attachment_count);
            color.attachments.iter_mut().zip(given).for_each(|(ours, given)| *ours = attachment_blend(given));
        }
        if let Some(advanced) = info.next::<vk::PipelineColorBlendAdvancedStateCreateInfoEXT>() {
            let operands =
                blend_operands([advanced.src_premultiplied, advanced.dst_premultiplied], advanced.blend_overlap);
            color.attachments.iter_mut().for_each(|ours| ours.operands = operands);
        }
    }
}

fn raster_state(info: &Valid<vk::PipelineRasterizationStateCreateInfo>) -> RasterState {
    let clip = info.next::<vk::PipelineRasterizationDepthClipStateCreateInfoEXT>();
    let line = info.next::<vk::PipelineRasterizationLineStateCreateInfoKHR>();
    let provoking = info.next::<vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT>();
    RasterState {
        discard: is_true(info.rasterizer_discard_enable),
        polygon_mode: info.polygon_mode,
        cull_mode: info.cull_mode,
        front_face: info.front_face,
        depth_clamp: is_true(info.depth_clamp_enable),
        depth_clip: clip.map(|clip| is_true(clip.depth_clip_enable)),
        negative_one_to_one: false,
        unrestricted_depth: false,
        depth_bias_enable: is_true(info.depth_bias_enable),
        depth_bias: DepthBias {
            constant: info.depth_bias_constant_factor,
            clamp: info.depth_bias_clamp,
            slope: info.depth_bias_slope_factor,
        },
        line_width: info.line_width,
        line_mode: line.map(|line| line.line_rasterization_mode).unwrap_or_default(),
        last_vertex_provokes: provoking
            .is_some_and(|provoking| provoking.provoking_vertex_mode == vk::ProvokingVertexModeEXT::LAST_VERTEX),
    }
}

fn attachment_blend(info: &vk::PipelineColorBlendAttachmentState) -> AttachmentBlend {
    let equation = vk::ColorBlendEquationEXT {
        src_color_blend_factor: info.src_color_blend_factor,
        dst_color_blend_factor: info.dst_color_blend_factor,
        color_blend_op: info.color_blend_op,
        src_alpha_blend_factor: info.src_alpha_blend_factor,
        dst_alpha_blend_factor: info.dst_alpha_blend_factor,
        alpha_blend_op: info.alpha_blend_op,
    };
    AttachmentBlend {
        enable: is_true(info.blend_enable),
        equation,
        operands: BlendOperands::default(),
        write_mask: info.color_write_mask,
    }
}
