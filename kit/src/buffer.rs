//! Mapped buffers.

use crate::{Device, Owned};
use anyhow::{Context, Result};
use ash::vk::{self, BufferUsageFlags as Usage};
use bytemuck::Pod;

/// A range of a mapped buffer.
#[derive(Clone)]
pub struct Buffer {
    pub(crate) raw: Owned<vk::Buffer>,
    /// The host address of the whole buffer.
    mapping: usize,
    offset: u64,
    size: u64,
}

impl Device {
    /// A buffer of `size` zero bytes.
    pub fn buffer(&self, size: usize) -> Result<Buffer> {
        self.buffer_with_usage(size, Usage::empty())
    }

    /// A buffer that holds `data`.
    pub fn buffer_from<T: Pod>(&self, data: &[T]) -> Result<Buffer> {
        self.buffer(size_of_val(data)).inspect(|buffer| buffer.write(data))
    }

    /// Like [`Self::buffer`], with `extra` beside the usages of Vulkan 1.3.
    pub fn buffer_with_usage(&self, size: usize, extra: Usage) -> Result<Buffer> {
        let mut usage = extra | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        usage |= Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER;
        usage |= Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        usage |= Usage::INDEX_BUFFER | Usage::VERTEX_BUFFER | Usage::INDIRECT_BUFFER;
        if self.has_buffer_addresses() {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        let api = self.raw();
        // SAFETY: the buffer is bound once, to memory that it keeps alive and whose mapping covers `size` bytes.
        unsafe {
            let raw =
                self.own(api.create_buffer(&info, None).context("creating a buffer")?, ash::Device::destroy_buffer);
            let memory =
                raw.keep(&self.allocate(api.get_buffer_memory_requirements(*raw), self.has_buffer_addresses())?);
            api.bind_buffer_memory(*raw, memory, 0)?;
            let mapping = api.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            mapping.write_bytes(0, size);
            Ok(Buffer { raw, mapping: mapping.expose_provenance(), offset: 0, size: size as u64 })
        }
    }
}

impl Buffer {
    pub fn raw(&self) -> vk::Buffer {
        *self.raw
    }

    /// Where this range starts in [`Self::raw`].
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// `size` bytes from `offset`, sharing this buffer's memory.
    pub fn slice(&self, offset: u64, size: u64) -> Self {
        assert!(offset <= self.size && size <= self.size - offset, "the slice leaves the buffer");
        Self { offset: self.offset + offset, size, ..self.clone() }
    }

    pub fn address(&self) -> vk::DeviceAddress {
        let device = self.raw.device();
        assert!(device.has_buffer_addresses(), "the device lacks bufferDeviceAddress");
        let info = vk::BufferDeviceAddressInfo::default().buffer(*self.raw);
        // SAFETY: with that feature, every buffer of the kit has the usage and the memory flag.
        self.offset + unsafe { device.raw().get_buffer_device_address(&info) }
    }

    pub fn host_pointer(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.mapping + self.offset as usize)
    }

    /// Copies `data` to the start of the range.
    pub fn write<T: Pod>(&self, data: &[T]) {
        assert!(size_of_val(data) as u64 <= self.size, "the data is larger than the buffer");
        // SAFETY: the mapping is alive and large enough, and no reference into it is ever handed out.
        unsafe { self.host_pointer().copy_from_nonoverlapping(data.as_ptr().cast(), size_of_val(data)) }
    }

    /// Copies out every whole element of the range.
    pub fn read<T: Pod>(&self) -> Vec<T> {
        let mut data = vec![T::zeroed(); self.size as usize / size_of::<T>()];
        // SAFETY: as in `write`; any bytes are a valid `T`.
        unsafe { self.host_pointer().copy_to_nonoverlapping(data.as_mut_ptr().cast(), size_of_val(&*data)) };
        data
    }
}
