//! Device memory, buffers and buffer views.

use crate::{
    abi::{Allocator, Array, Out, Result, Valid, create, give},
    device::Device,
    external,
    image::format_of,
    physical::limits::{MAX_ALLOCATION_BYTES, MAX_RANGE_BYTES, MEMORY_ALIGNMENT},
};
use ash::vk::{self, TaggedStructure};
use std::{
    ffi::c_void,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};
use tachylite::resource::{DescriptorWords, ImageDescriptor, Memory};

/// There is one type of memory.
pub const MEMORY_TYPE_BITS: u32 = 1;

pub struct Buffer {
    address: AtomicU64,
    size: u64,
}

pub struct BufferView(pub DescriptorWords);

handles!(DeviceMemory => Memory, Buffer => Buffer, BufferView => BufferView);

pub fn allocate(_: &Device, info: &Valid<vk::MemoryAllocateInfo>, _: Allocator, out: Out<Box<Memory>>) -> Result {
    if info.allocation_size > crate::physical::heap_bytes() {
        return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY.into());
    }
    create(out, external::allocate(info).unwrap_or_else(|| Ok(Memory::new(info.allocation_size)?))?)
}

pub fn map(_: &Device, memory: &Memory, offset: u64, _size: u64, _: vk::MemoryMapFlags, out: Out<u64>) -> Result {
    give(out, memory.address() + offset)
}

pub fn map2(device: &Device, info: &Valid<vk::MemoryMapInfoKHR>, out: Out<u64>) -> Result {
    map(device, object!(info.memory), info.offset, info.size, info.flags, out)
}

/// Memory is always mapped.
pub fn unmap(_: &Device, _memory_or_info: *const c_void) -> Result {
    Ok(())
}

/// Memory is coherent.
pub fn flush(_: &Device, _count: u32, _ranges: *const vk::MappedMemoryRange) -> Result {
    Ok(())
}

pub fn get_commitment(_: &Device, memory: &Memory, out: Out<u64>) {
    out.write(memory.size());
}

/// Zero says that the address cannot be replayed.
pub fn get_opaque_capture_address(_: &Device, _info: *const c_void) -> u64 {
    0
}

pub fn requirements(size: u64) -> vk::MemoryRequirements {
    vk::MemoryRequirements { size, alignment: MEMORY_ALIGNMENT, memory_type_bits: MEMORY_TYPE_BITS }
}

pub fn fill_requirements(out: &mut Valid<vk::MemoryRequirements2>, size: u64) {
    out.memory_requirements = requirements(size);
    out.fill(vk::MemoryDedicatedRequirements::default);
}

/// Tells the application, if it asks, that one of several binds has succeeded, as all do.
pub fn report_bound(info: &Valid<impl TaggedStructure>) {
    if let Some(status) = info.next::<vk::BindMemoryStatusKHR>() {
        field!(status.p_result).write([vk::Result::SUCCESS].into_iter());
    }
}

impl Buffer {
    pub fn address(&self, offset: u64) -> u64 {
        self.address.load(Relaxed) + offset
    }

    /// The size of a range, which may be `VK_WHOLE_SIZE`, as far as it lies in the buffer.
    pub fn clip(&self, offset: u64, size: u64) -> u64 {
        size.min(self.size.saturating_sub(offset))
    }
}

/// As much of a range as a shader can reach.
pub fn reachable(size: u64) -> u32 {
    size.min(MAX_RANGE_BYTES.into()) as u32
}

pub fn create_buffer(_: &Device, info: &vk::BufferCreateInfo, _: Allocator, out: Out<Box<Buffer>>) -> Result {
    if info.size > MAX_ALLOCATION_BYTES {
        return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY.into());
    }
    create(out, Buffer { address: AtomicU64::new(0), size: info.size })
}

pub fn get_buffer_requirements(_: &Device, buffer: &Buffer, out: Out<vk::MemoryRequirements>) {
    out.write(requirements(buffer.size));
}

pub fn get_buffer_requirements2(
    _: &Device,
    info: &Valid<vk::BufferMemoryRequirementsInfo2>,
    out: &mut Valid<vk::MemoryRequirements2>,
) {
    fill_requirements(out, object!(info.buffer).size);
}

pub fn get_device_buffer_requirements(
    _: &Device,
    info: &Valid<vk::DeviceBufferMemoryRequirements>,
    out: &mut Valid<vk::MemoryRequirements2>,
) {
    fill_requirements(out, field!(info.p_create_info).required().size);
}

pub fn bind_buffer(_: &Device, buffer: &Buffer, memory: &Memory, offset: u64) -> Result {
    buffer.address.store(memory.address() + offset, Relaxed);
    Ok(())
}

pub fn bind_buffers(device: &Device, count: u32, infos: Array<vk::BindBufferMemoryInfo>) -> Result {
    infos.take(count).iter().try_for_each(|info| {
        report_bound(info);
        bind_buffer(device, object!(info.buffer), object!(info.memory), info.memory_offset)
    })
}

pub fn get_buffer_address(_: &Device, info: &Valid<vk::BufferDeviceAddressInfo>) -> u64 {
    object!(info.buffer).address(0)
}

pub fn texel_buffer_descriptor(address: u64, size: u64, format: vk::Format) -> Result<DescriptorWords> {
    Ok(bytemuck::cast(ImageDescriptor::texel_buffer(address, size, format_of(format)?)))
}

pub fn create_buffer_view(
    _: &Device,
    info: &Valid<vk::BufferViewCreateInfo>,
    _: Allocator,
    out: Out<Box<BufferView>>,
) -> Result {
    let buffer = object!(info.buffer);
    let size = buffer.clip(info.offset, info.range);
    create(out, BufferView(texel_buffer_descriptor(buffer.address(info.offset), size, info.format)?))
}
