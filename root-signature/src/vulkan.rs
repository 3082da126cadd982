//! Mappings as the structures of `VK_EXT_descriptor_heap`.

use std::ptr;

use ash::vk;
use tachylite_headers::{
    DescriptorMappingSourceConstantOffsetEXT, DescriptorMappingSourceDataEXT, DescriptorMappingSourceEXT as SourceKind,
    DescriptorMappingSourcePushIndexEXT, DescriptorSetAndBindingMappingEXT,
    ShaderDescriptorSetAndBindingMappingInfoEXT, SpirvResourceTypeFlagsEXT as Mask,
};

use crate::{
    keywords::*,
    layout::{Mapping, Source},
    model::SamplerState,
};

/// Owns the mappings of one shader stage, and all that they point to.
pub struct VulkanMappings {
    mappings: Vec<DescriptorSetAndBindingMappingEXT<'static>>,
    // These vectors never change, so their elements stay where the pointers have them when `self` moves.
    _samplers: Vec<vk::SamplerCreateInfo<'static>>,
    _reductions: Vec<vk::SamplerReductionModeCreateInfo<'static>>,
}

impl VulkanMappings {
    pub fn new<'a>(mappings: impl IntoIterator<Item = &'a Mapping>) -> Self {
        let mappings: Vec<_> = mappings.into_iter().collect();
        let states = mappings.iter().filter_map(|mapping| match &mapping.source {
            Source::StaticSampler(state) => Some(state),
            _ => None,
        });
        let reductions: Vec<_> = states.clone().map(reduction_info).collect();
        let samplers: Vec<_> =
            states.zip(&reductions).map(|(state, reduction)| sampler_info(state, reduction)).collect();
        let mut embedded = samplers.iter();
        let mappings = mappings.iter().map(|mapping| convert(mapping, &mut embedded)).collect();
        Self { mappings, _samplers: samplers, _reductions: reductions }
    }

    pub fn as_slice(&self) -> &[DescriptorSetAndBindingMappingEXT<'_>] {
        &self.mappings
    }

    /// For the `p_next` chain of a pipeline's shader stage, or of a shader object.
    pub fn info(&self) -> ShaderDescriptorSetAndBindingMappingInfoEXT<'_> {
        ShaderDescriptorSetAndBindingMappingInfoEXT {
            mapping_count: self.mappings.len() as u32,
            p_mappings: self.mappings.as_ptr(),
            ..Default::default()
        }
    }
}

fn convert<'a>(
    mapping: &Mapping,
    embedded: &mut impl Iterator<Item = &'a vk::SamplerCreateInfo<'static>>,
) -> DescriptorSetAndBindingMappingEXT<'static> {
    let mut source_data = DescriptorMappingSourceDataEXT::default();
    let source = match mapping.source {
        Source::Table { push_offset, heap_offset, slot_size } => {
            source_data.push_index = DescriptorMappingSourcePushIndexEXT {
                heap_offset,
                push_offset,
                heap_index_stride: slot_size,
                heap_array_stride: slot_size,
                ..Default::default()
            };
            SourceKind::HEAP_WITH_PUSH_INDEX
        }
        Source::Constants { push_offset } => {
            source_data.push_data_offset = push_offset;
            SourceKind::PUSH_DATA
        }
        Source::Address { push_offset } => {
            source_data.push_address_offset = push_offset;
            SourceKind::PUSH_ADDRESS
        }
        Source::StaticSampler(_) => {
            let p_embedded_sampler = embedded.next().map_or(ptr::null(), ptr::from_ref);
            source_data.constant_offset =
                DescriptorMappingSourceConstantOffsetEXT { p_embedded_sampler, ..Default::default() };
            SourceKind::HEAP_WITH_CONSTANT_OFFSET
        }
    };
    // The masks are disjoint, which lets b0, t0, u0 and s0 share binding 0.
    let (buffers, others) = match mapping.first.class {
        Class::Cbv => (Mask::UNIFORM_BUFFER, Mask::empty()),
        Class::Srv => (Mask::READ_ONLY_STORAGE_BUFFER, Mask::SAMPLED_IMAGE),
        Class::Uav => (Mask::READ_WRITE_STORAGE_BUFFER, Mask::READ_ONLY_IMAGE | Mask::READ_WRITE_IMAGE),
        Class::Sampler => (Mask::empty(), Mask::SAMPLER),
    };
    DescriptorSetAndBindingMappingEXT {
        descriptor_set: mapping.first.space,
        first_binding: mapping.first.number,
        binding_count: mapping.count,
        resource_mask: if source == SourceKind::PUSH_ADDRESS { buffers } else { buffers | others },
        source,
        source_data,
        ..Default::default()
    }
}

fn reduction_info(state: &SamplerState) -> vk::SamplerReductionModeCreateInfo<'static> {
    vk::SamplerReductionModeCreateInfo::default().reduction_mode(match state.filter.reduction {
        Reduction::Average | Reduction::Comparison => vk::SamplerReductionMode::WEIGHTED_AVERAGE,
        Reduction::Minimum => vk::SamplerReductionMode::MIN,
        Reduction::Maximum => vk::SamplerReductionMode::MAX,
    })
}

fn sampler_info(
    state: &SamplerState,
    reduction: &vk::SamplerReductionModeCreateInfo,
) -> vk::SamplerCreateInfo<'static> {
    let [min_linear, mag_linear, mip_linear] = state.filter.interpolation.linear();
    let filter = |linear| if linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [address_mode_u, address_mode_v, address_mode_w] = state.address.map(address_mode);
    let unnormalized = state.flags.contains(SamplerFlags::NON_NORMALIZED_COORDINATES);
    let (min_lod, max_lod) = if unnormalized { (0.0, 0.0) } else { (state.min_lod, state.max_lod) };
    vk::SamplerCreateInfo {
        p_next: ptr::from_ref(reduction).cast(),
        min_filter: filter(min_linear),
        mag_filter: filter(mag_linear),
        mipmap_mode: if mip_linear { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST },
        address_mode_u,
        address_mode_v,
        address_mode_w,
        mip_lod_bias: state.mip_lod_bias,
        anisotropy_enable: (state.filter.interpolation == Interpolation::Anisotropic).into(),
        max_anisotropy: state.max_anisotropy.max(1) as f32,
        compare_enable: (state.filter.reduction == Reduction::Comparison).into(),
        // Both APIs list the comparisons in one order.
        compare_op: vk::CompareOp::from_raw(state.comparison as i32),
        min_lod,
        max_lod,
        border_color: border_color(state),
        unnormalized_coordinates: unnormalized.into(),
        ..Default::default()
    }
}

fn address_mode(mode: AddressMode) -> vk::SamplerAddressMode {
    match mode {
        AddressMode::Wrap => vk::SamplerAddressMode::REPEAT,
        AddressMode::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        AddressMode::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        AddressMode::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        AddressMode::MirrorOnce => vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE,
    }
}

fn border_color(state: &SamplerState) -> vk::BorderColor {
    match (state.border_color, state.flags.contains(SamplerFlags::UINT_BORDER_COLOR)) {
        (BorderColor::TransparentBlack, false) => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
        (BorderColor::OpaqueBlack, false) => vk::BorderColor::FLOAT_OPAQUE_BLACK,
        (BorderColor::OpaqueWhite, false) => vk::BorderColor::FLOAT_OPAQUE_WHITE,
        (BorderColor::TransparentBlack, true) => vk::BorderColor::INT_TRANSPARENT_BLACK,
        (BorderColor::OpaqueBlack | BorderColor::OpaqueBlackUint, _) => vk::BorderColor::INT_OPAQUE_BLACK,
        (BorderColor::OpaqueWhite | BorderColor::OpaqueWhiteUint, _) => vk::BorderColor::INT_OPAQUE_WHITE,
    }
}
