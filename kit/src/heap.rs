//! `VK_EXT_descriptor_heap`: the two heaps, push data, and mappings for shaders that use sets and bindings.

use crate::descriptor::Resource;
use crate::{Buffer, Descriptor, Device, Recorder};
use anyhow::{Result, bail, ensure};
use ash::vk;
use bytemuck::Pod;
use tachylite_headers::*;

/// A resource heap and a sampler heap.
pub struct Heaps {
    resources: Heap,
    samplers: Heap,
    pub properties: PhysicalDeviceDescriptorHeapPropertiesEXT<'static>,
}

/// Room for descriptors, followed by the driver's reserved range.
struct Heap {
    room: Buffer,
    reserved: u64,
    used: u64,
}

impl Heap {
    fn new(device: &Device, size: u64, alignment: u64, reserved: u64) -> Result<Self> {
        // No descriptor is larger or more aligned than this, so the reserved range may start here.
        let size = size.max(1).next_multiple_of(128);
        let whole =
            device.buffer_with_usage((alignment + size + reserved) as usize, BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT)?;
        let padding = whole.address().next_multiple_of(alignment) - whole.address();
        Ok(Self { room: whole.slice(padding, size), reserved, used: 0 })
    }

    /// Claims the next free slot of an array with this stride, and gives its offset.
    fn claim(&mut self, stride: u64) -> u64 {
        self.used = self.used.next_multiple_of(stride) + stride;
        self.used - stride
    }

    fn destination(&self, offset: u64, size: u64) -> Result<HostAddressRangeEXT> {
        ensure!(offset + size <= self.room.size(), "offset {offset} is past the heap's {} bytes", self.room.size());
        Ok(HostAddressRangeEXT { address: self.room.slice(offset, size).host_pointer().cast(), size: size as usize })
    }

    fn bind_info(&self) -> BindHeapInfoEXT<'static> {
        BindHeapInfoEXT {
            heap_range: DeviceAddressRangeEXT { address: self.room.address(), size: self.room.size() + self.reserved },
            reserved_range_offset: self.room.size(),
            reserved_range_size: self.reserved,
            ..Default::default()
        }
    }
}

impl Device {
    /// Heaps with room for that many resource and sampler descriptors.
    pub fn heaps(&self, resources: u64, samplers: u64) -> Result<Heaps> {
        self.heap_functions()?;
        let p: PhysicalDeviceDescriptorHeapPropertiesEXT = self.extended_properties();
        let resources = resources * p.image_descriptor_size.max(p.buffer_descriptor_size);
        let samplers = samplers * p.sampler_descriptor_size;
        Ok(Heaps {
            resources: Heap::new(self, resources, p.resource_heap_alignment, p.min_resource_heap_reserved_range)?,
            samplers: Heap::new(
                self,
                samplers,
                p.sampler_heap_alignment,
                p.min_sampler_heap_reserved_range_with_embedded,
            )?,
            properties: p,
        })
    }
}

impl Heaps {
    /// The resource heap's memory, which may also hold plain data.
    pub fn resources(&self) -> &Buffer {
        &self.resources.room
    }

    pub fn samplers(&self) -> &Buffer {
        &self.samplers.room
    }

    /// The size of this descriptor, which is also the stride of glslang's arrays of its type.
    pub fn size_of(&self, descriptor: &Descriptor) -> u64 {
        match descriptor.resource {
            Resource::Buffer(_) => self.properties.buffer_descriptor_size,
            _ => self.properties.image_descriptor_size,
        }
    }

    /// Writes to the next free place, and gives the index by which GLSL finds it. Images and buffers may differ in
    /// size, so indices are consecutive only within a run of one kind.
    pub fn add(&mut self, descriptor: &Descriptor) -> Result<u32> {
        let size = self.size_of(descriptor);
        let offset = self.resources.claim(size);
        self.write(offset, descriptor)?;
        Ok((offset / size) as u32)
    }

    /// Writes to the next free place, and gives its index.
    pub fn add_sampler(&mut self, info: &vk::SamplerCreateInfo) -> Result<u32> {
        let size = self.properties.sampler_descriptor_size;
        let offset = self.samplers.claim(size);
        self.write_sampler(offset, info)?;
        Ok((offset / size) as u32)
    }

    /// Writes at a byte offset of the resource heap.
    pub fn write(&self, offset: u64, descriptor: &Descriptor) -> Result<()> {
        let heap = &self.resources.room.raw;
        let range_of = |buffer: &Buffer| {
            heap.keep(&buffer.raw);
            DeviceAddressRangeEXT { address: buffer.address(), size: buffer.size() }
        };
        let (image, texels, range);
        let data = match &descriptor.resource {
            Resource::Sampler(_) | Resource::Image(_, Some(_)) => bail!("heaps take samplers through `add_sampler`"),
            Resource::Image(view, None) => {
                heap.keep(&view.raw);
                let layout = vk::ImageLayout::GENERAL;
                image = ImageDescriptorInfoEXT { p_view: &view.info, layout, ..Default::default() };
                ResourceDescriptorDataEXT { p_image: &image }
            }
            Resource::Texels(buffer, format) => {
                let (format, address_range) = (*format, range_of(buffer));
                texels = TexelBufferDescriptorInfoEXT { format, address_range, ..Default::default() };
                ResourceDescriptorDataEXT { p_texel_buffer: &texels }
            }
            Resource::Buffer(buffer) => {
                range = range_of(buffer);
                ResourceDescriptorDataEXT { p_address_range: &range }
            }
        };
        let info = ResourceDescriptorInfoEXT { ty: descriptor.ty, data, ..Default::default() };
        let destination = self.resources.destination(offset, self.size_of(descriptor))?;
        let write = heap.device().heap_functions()?.write_resource_descriptors_ext;
        // SAFETY: the destination is inside the mapping, and `info` points to locals.
        Ok(unsafe { write(heap.device().raw().handle(), 1, &info, &destination) }.result()?)
    }

    /// Writes at a byte offset of the sampler heap.
    pub fn write_sampler(&self, offset: u64, info: &vk::SamplerCreateInfo) -> Result<()> {
        let destination = self.samplers.destination(offset, self.properties.sampler_descriptor_size)?;
        let device = self.samplers.room.raw.device();
        let write = device.heap_functions()?.write_sampler_descriptors_ext;
        // SAFETY: the destination is inside the mapping.
        Ok(unsafe { write(device.raw().handle(), 1, info, &destination) }.result()?)
    }
}

impl Recorder {
    fn heap_functions(&self) -> &DescriptorHeapDeviceFn {
        self.device().heap_functions().expect("heap commands need a device with heaps")
    }

    pub fn bind_heaps(&mut self, heaps: &Heaps) -> &mut Self {
        self.keep(&heaps.resources.room.raw);
        self.keep(&heaps.samplers.room.raw);
        // SAFETY: the command buffer is recording, and keeps both heaps.
        unsafe {
            (self.heap_functions().cmd_bind_resource_heap_ext)(self.raw(), &heaps.resources.bind_info());
            (self.heap_functions().cmd_bind_sampler_heap_ext)(self.raw(), &heaps.samplers.bind_info());
        }
        self
    }

    /// The push constants of heap pipelines.
    pub fn push_data<T: Pod>(&mut self, offset: u32, value: &T) -> &mut Self {
        let data = HostAddressRangeConstEXT { address: std::ptr::from_ref(value).cast(), size: size_of::<T>() };
        let info = PushDataInfoEXT { offset, data, ..Default::default() };
        // SAFETY: the command buffer is recording, and the command copies the bytes.
        unsafe { (self.heap_functions().cmd_push_data_ext)(self.raw(), &info) };
        self
    }
}

/// Where a mapped binding finds its resource.
#[derive(Clone, Copy, Debug)]
pub enum MappingSource<'a> {
    ConstantOffset(DescriptorMappingSourceConstantOffsetEXT<'a>),
    PushIndex(DescriptorMappingSourcePushIndexEXT<'a>),
    IndirectIndex(DescriptorMappingSourceIndirectIndexEXT<'a>),
    IndirectIndexArray(DescriptorMappingSourceIndirectIndexArrayEXT<'a>),
    HeapData(DescriptorMappingSourceHeapDataEXT),
    PushData(u32),
    PushAddress(u32),
    IndirectAddress(DescriptorMappingSourceIndirectAddressEXT),
}

/// Maps one binding, of any resource type.
pub fn mapping(set: u32, binding: u32, source: MappingSource<'_>) -> DescriptorSetAndBindingMappingEXT<'_> {
    use {DescriptorMappingSourceDataEXT as Data, DescriptorMappingSourceEXT as Tag, MappingSource::*};
    let (source, source_data) = match source {
        ConstantOffset(constant_offset) => (Tag::HEAP_WITH_CONSTANT_OFFSET, Data { constant_offset }),
        PushIndex(push_index) => (Tag::HEAP_WITH_PUSH_INDEX, Data { push_index }),
        IndirectIndex(indirect_index) => (Tag::HEAP_WITH_INDIRECT_INDEX, Data { indirect_index }),
        IndirectIndexArray(indirect_index_array) => {
            (Tag::HEAP_WITH_INDIRECT_INDEX_ARRAY, Data { indirect_index_array })
        }
        HeapData(heap_data) => (Tag::RESOURCE_HEAP_DATA, Data { heap_data }),
        PushData(push_data_offset) => (Tag::PUSH_DATA, Data { push_data_offset }),
        PushAddress(push_address_offset) => (Tag::PUSH_ADDRESS, Data { push_address_offset }),
        IndirectAddress(indirect_address) => (Tag::INDIRECT_ADDRESS, Data { indirect_address }),
    };
    DescriptorSetAndBindingMappingEXT {
        descriptor_set: set,
        first_binding: binding,
        binding_count: 1,
        resource_mask: SpirvResourceTypeFlagsEXT::ALL,
        source,
        source_data,
        ..Default::default()
    }
}
