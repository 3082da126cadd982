//! Structures and unions.

use crate::constants::*;
use ash::vk::{self, Bool32, DeviceSize};
use std::{ffi::c_void, marker::PhantomData};

tagged_structures! {
    PhysicalDeviceShaderUntypedPointersFeaturesKHR(
        STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_UNTYPED_POINTERS_FEATURES_KHR, *mut
    ): ExtendsPhysicalDeviceFeatures2, ExtendsDeviceCreateInfo {
        shader_untyped_pointers: Bool32,
    }
    PhysicalDeviceDescriptorHeapFeaturesEXT(STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT, *mut)
        : ExtendsPhysicalDeviceFeatures2, ExtendsDeviceCreateInfo {
        descriptor_heap: Bool32,
        descriptor_heap_capture_replay: Bool32,
    }
    PhysicalDeviceDescriptorHeapPropertiesEXT(STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT, *mut)
        : ExtendsPhysicalDeviceProperties2 {
        sampler_heap_alignment: DeviceSize,
        resource_heap_alignment: DeviceSize,
        max_sampler_heap_size: DeviceSize,
        max_resource_heap_size: DeviceSize,
        min_sampler_heap_reserved_range: DeviceSize,
        min_sampler_heap_reserved_range_with_embedded: DeviceSize,
        min_resource_heap_reserved_range: DeviceSize,
        sampler_descriptor_size: DeviceSize,
        image_descriptor_size: DeviceSize,
        buffer_descriptor_size: DeviceSize,
        sampler_descriptor_alignment: DeviceSize,
        image_descriptor_alignment: DeviceSize,
        buffer_descriptor_alignment: DeviceSize,
        max_push_data_size: DeviceSize,
        image_capture_replay_opaque_data_size: usize,
        max_descriptor_heap_embedded_samplers: u32,
        sampler_ycbcr_conversion_count: u32,
        sparse_descriptor_heaps: Bool32,
        protected_descriptor_heaps: Bool32,
    }
    TexelBufferDescriptorInfoEXT(STRUCTURE_TYPE_TEXEL_BUFFER_DESCRIPTOR_INFO_EXT, *const) {
        format: vk::Format,
        address_range: DeviceAddressRangeEXT,
    }
    ImageDescriptorInfoEXT(STRUCTURE_TYPE_IMAGE_DESCRIPTOR_INFO_EXT, *const) {
        p_view: *const vk::ImageViewCreateInfo<'a>,
        layout: vk::ImageLayout,
    }
    ResourceDescriptorInfoEXT(STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT, *const) {
        ty: vk::DescriptorType,
        data: ResourceDescriptorDataEXT<'a>,
    }
    BindHeapInfoEXT(STRUCTURE_TYPE_BIND_HEAP_INFO_EXT, *const) {
        heap_range: DeviceAddressRangeEXT,
        reserved_range_offset: DeviceSize,
        reserved_range_size: DeviceSize,
    }
    PushDataInfoEXT(STRUCTURE_TYPE_PUSH_DATA_INFO_EXT, *const) {
        offset: u32,
        data: HostAddressRangeConstEXT,
    }
    DescriptorSetAndBindingMappingEXT(STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT, *const) {
        descriptor_set: u32,
        first_binding: u32,
        binding_count: u32,
        resource_mask: SpirvResourceTypeFlagsEXT,
        source: DescriptorMappingSourceEXT,
        source_data: DescriptorMappingSourceDataEXT<'a>,
    }
    ShaderDescriptorSetAndBindingMappingInfoEXT(
        STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, *const
    ): ExtendsPipelineShaderStageCreateInfo, ExtendsShaderCreateInfoEXT {
        mapping_count: u32,
        p_mappings: *const DescriptorSetAndBindingMappingEXT<'a>,
    }
    OpaqueCaptureDataCreateInfoEXT(STRUCTURE_TYPE_OPAQUE_CAPTURE_DATA_CREATE_INFO_EXT, *const): ExtendsImageCreateInfo {
        p_data: *const HostAddressRangeConstEXT,
    }
    CommandBufferInheritanceDescriptorHeapInfoEXT(
        STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_DESCRIPTOR_HEAP_INFO_EXT, *const
    ): ExtendsCommandBufferInheritanceInfo {
        p_sampler_heap_bind_info: *const BindHeapInfoEXT<'a>,
        p_resource_heap_bind_info: *const BindHeapInfoEXT<'a>,
    }
    SamplerCustomBorderColorIndexCreateInfoEXT(STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_INDEX_CREATE_INFO_EXT, *const)
        : ExtendsSamplerCreateInfo {
        index: u32,
    }
}

plain_structures! {
    HostAddressRangeEXT {
        address: *mut c_void,
        size: usize,
    }
    HostAddressRangeConstEXT {
        address: *const c_void,
        size: usize,
    }
    DeviceAddressRangeEXT {
        address: vk::DeviceAddress,
        size: DeviceSize,
    }
    DescriptorMappingSourceConstantOffsetEXT<'a> {
        heap_offset: u32,
        heap_array_stride: u32,
        p_embedded_sampler: *const vk::SamplerCreateInfo<'a>,
        sampler_heap_offset: u32,
        sampler_heap_array_stride: u32,
    }
    DescriptorMappingSourcePushIndexEXT<'a> {
        heap_offset: u32,
        push_offset: u32,
        heap_index_stride: u32,
        heap_array_stride: u32,
        p_embedded_sampler: *const vk::SamplerCreateInfo<'a>,
        use_combined_image_sampler_index: Bool32,
        sampler_heap_offset: u32,
        sampler_push_offset: u32,
        sampler_heap_index_stride: u32,
        sampler_heap_array_stride: u32,
    }
    DescriptorMappingSourceIndirectIndexEXT<'a> {
        heap_offset: u32,
        push_offset: u32,
        address_offset: u32,
        heap_index_stride: u32,
        heap_array_stride: u32,
        p_embedded_sampler: *const vk::SamplerCreateInfo<'a>,
        use_combined_image_sampler_index: Bool32,
        sampler_heap_offset: u32,
        sampler_push_offset: u32,
        sampler_address_offset: u32,
        sampler_heap_index_stride: u32,
        sampler_heap_array_stride: u32,
    }
    DescriptorMappingSourceIndirectIndexArrayEXT<'a> {
        heap_offset: u32,
        push_offset: u32,
        address_offset: u32,
        heap_index_stride: u32,
        p_embedded_sampler: *const vk::SamplerCreateInfo<'a>,
        use_combined_image_sampler_index: Bool32,
        sampler_heap_offset: u32,
        sampler_push_offset: u32,
        sampler_address_offset: u32,
        sampler_heap_index_stride: u32,
    }
    DescriptorMappingSourceHeapDataEXT {
        heap_offset: u32,
        push_offset: u32,
    }
    DescriptorMappingSourceIndirectAddressEXT {
        push_offset: u32,
        address_offset: u32,
    }
    DescriptorMappingSourceShaderRecordIndexEXT<'a> {
        heap_offset: u32,
        shader_record_offset: u32,
        heap_index_stride: u32,
        heap_array_stride: u32,
        p_embedded_sampler: *const vk::SamplerCreateInfo<'a>,
        use_combined_image_sampler_index: Bool32,
        sampler_heap_offset: u32,
        sampler_shader_record_offset: u32,
        sampler_heap_index_stride: u32,
        sampler_heap_array_stride: u32,
    }
}

unions! {
    // The C union also points to a tensor view, which belongs to `VK_ARM_tensors`.
    ResourceDescriptorDataEXT<'a> {
        p_image: *const ImageDescriptorInfoEXT<'a>,
        p_texel_buffer: *const TexelBufferDescriptorInfoEXT<'a>,
        p_address_range: *const DeviceAddressRangeEXT,
    }
    DescriptorMappingSourceDataEXT<'a> {
        constant_offset: DescriptorMappingSourceConstantOffsetEXT<'a>,
        push_index: DescriptorMappingSourcePushIndexEXT<'a>,
        indirect_index: DescriptorMappingSourceIndirectIndexEXT<'a>,
        indirect_index_array: DescriptorMappingSourceIndirectIndexArrayEXT<'a>,
        heap_data: DescriptorMappingSourceHeapDataEXT,
        push_data_offset: u32,
        push_address_offset: u32,
        indirect_address: DescriptorMappingSourceIndirectAddressEXT,
        shader_record_index: DescriptorMappingSourceShaderRecordIndexEXT<'a>,
        shader_record_data_offset: u32,
        shader_record_address_offset: u32,
    }
}
