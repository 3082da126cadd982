//! Copies, clears, blits and resolves, in command buffers and on the host.

use super::CommandBuffer;
use crate::{
    abi::{Array, Result, Valid},
    device::Device,
    memory::Buffer,
};
use ash::vk::{self, ImageLayout};
use std::{ffi::c_void, sync::Arc};
use tachylite::{
    queue::{Command, Transfer},
    resource::Image,
};

/// Makes the first version of a region from a later one, which has the same members and a chain.
macro_rules! region {
    ($name:ident { $($member:ident),+ } of $given:expr) => { vk::$name { $($member: $given.$member),+ } };
}

impl CommandBuffer {
    pub(super) fn transfer(&mut self, transfers: impl IntoIterator<Item = Transfer>) {
        self.recording.extend(transfers.into_iter().map(|transfer| Command::Transfer(Box::new(transfer))));
    }
}

fn between_buffers(from: &Buffer, to: &Buffer, region: vk::BufferCopy) -> Transfer {
    let (source, destination) = (from.address(region.src_offset), to.address(region.dst_offset));
    Transfer::CopyBuffer { source, destination, bytes: region.size }
}

fn between_images(from: &Arc<Image>, to: &Arc<Image>, region: vk::ImageCopy) -> Transfer {
    Transfer::CopyImage { source: from.clone(), destination: to.clone(), region }
}

fn upload(buffer: u64, image: &Arc<Image>, region: vk::BufferImageCopy) -> Transfer {
    Transfer::BufferToImage { buffer, image: image.clone(), region }
}

fn download(image: &Arc<Image>, buffer: u64, region: vk::BufferImageCopy) -> Transfer {
    Transfer::ImageToBuffer { image: image.clone(), buffer, region }
}

fn blit_of(from: &Arc<Image>, to: &Arc<Image>, region: vk::ImageBlit, filter: vk::Filter) -> Transfer {
    Transfer::Blit { source: from.clone(), destination: to.clone(), region, filter }
}

fn resolve_of(from: &Arc<Image>, to: &Arc<Image>, region: vk::ImageResolve) -> Transfer {
    Transfer::Resolve { source: from.clone(), destination: to.clone(), region }
}

fn image_copy(given: &vk::ImageCopy2) -> vk::ImageCopy {
    region!(ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent } of given)
}

fn buffer_image_copy(given: &vk::BufferImageCopy2) -> vk::BufferImageCopy {
    region!(BufferImageCopy {
        buffer_offset, buffer_row_length, buffer_image_height, image_subresource, image_offset, image_extent
    } of given)
}

pub fn copy_buffer(buffer: &mut CommandBuffer, from: &Buffer, to: &Buffer, count: u32, regions: Array<vk::BufferCopy>) {
    buffer.transfer(regions.values(count).iter().map(|&region| between_buffers(from, to, region)));
}

pub fn copy_buffer2(buffer: &mut CommandBuffer, info: &Valid<vk::CopyBufferInfo2>) {
    buffer.transfer(array!(info.p_regions, region_count).iter().map(|given| {
        let region = region!(BufferCopy { src_offset, dst_offset, size } of given);
        between_buffers(object!(info.src_buffer), object!(info.dst_buffer), region)
    }));
}

pub fn copy_image(
    buffer: &mut CommandBuffer,
    from: &Arc<Image>,
    _: ImageLayout,
    to: &Arc<Image>,
    _: ImageLayout,
    count: u32,
    regions: Array<vk::ImageCopy>,
) {
    buffer.transfer(regions.values(count).iter().map(|&region| between_images(from, to, region)));
}

pub fn copy_image2(buffer: &mut CommandBuffer, info: &Valid<vk::CopyImageInfo2>) {
    let (from, to) = (object!(info.src_image), object!(info.dst_image));
    buffer
        .transfer(array!(info.p_regions, region_count).iter().map(|given| between_images(from, to, image_copy(given))));
}

pub fn copy_to_image(
    buffer: &mut CommandBuffer,
    from: &Buffer,
    to: &Arc<Image>,
    _: ImageLayout,
    count: u32,
    regions: Array<vk::BufferImageCopy>,
) {
    buffer.transfer(regions.values(count).iter().map(|&region| upload(from.address(0), to, region)));
}

pub fn copy_to_image2(buffer: &mut CommandBuffer, info: &Valid<vk::CopyBufferToImageInfo2>) {
    let (from, to) = (object!(info.src_buffer).address(0), object!(info.dst_image));
    buffer
        .transfer(array!(info.p_regions, region_count).iter().map(|given| upload(from, to, buffer_image_copy(given))));
}

pub fn copy_from_image(
    buffer: &mut CommandBuffer,
    from: &Arc<Image>,
    _: ImageLayout,
    to: &Buffer,
    count: u32,
    regions: Array<vk::BufferImageCopy>,
) {
    buffer.transfer(regions.values(count).iter().map(|&region| download(from, to.address(0), region)));
}

pub fn copy_from_image2(buffer: &mut CommandBuffer, info: &Valid<vk::CopyImageToBufferInfo2>) {
    let (from, to) = (object!(info.src_image), object!(info.dst_buffer).address(0));
    buffer.transfer(
        array!(info.p_regions, region_count).iter().map(|given| download(from, to, buffer_image_copy(given))),
    );
}

pub fn blit(
    buffer: &mut CommandBuffer,
    from: &Arc<Image>,
    _: ImageLayout,
    to: &Arc<Image>,
    _: ImageLayout,
    count: u32,
    regions: Array<vk::ImageBlit>,
    filter: vk::Filter,
) {
    buffer.transfer(regions.values(count).iter().map(|&region| blit_of(from, to, region, filter)));
}

pub fn blit2(buffer: &mut CommandBuffer, info: &Valid<vk::BlitImageInfo2>) {
    buffer.transfer(array!(info.p_regions, region_count).iter().map(|given| {
        let region = region!(ImageBlit { src_subresource, src_offsets, dst_subresource, dst_offsets } of given);
        blit_of(object!(info.src_image), object!(info.dst_image), region, info.filter)
    }));
}

pub fn resolve(
    buffer: &mut CommandBuffer,
    from: &Arc<Image>,
    _: ImageLayout,
    to: &Arc<Image>,
    _: ImageLayout,
    count: u32,
    regions: Array<vk::ImageResolve>,
) {
    buffer.transfer(regions.values(count).iter().map(|&region| resolve_of(from, to, region)));
}

pub fn resolve2(buffer: &mut CommandBuffer, info: &Valid<vk::ResolveImageInfo2>) {
    buffer.transfer(array!(info.p_regions, region_count).iter().map(|given| {
        let region =
            region!(ImageResolve { src_subresource, src_offset, dst_subresource, dst_offset, extent } of given);
        resolve_of(object!(info.src_image), object!(info.dst_image), region)
    }));
}

pub fn fill_buffer(buffer: &mut CommandBuffer, to: &Buffer, offset: u64, size: u64, word: u32) {
    buffer.transfer([Transfer::FillBuffer { destination: to.address(offset), bytes: to.clip(offset, size), word }]);
}

pub fn update_buffer(buffer: &mut CommandBuffer, to: &Buffer, offset: u64, size: usize, data: Array<c_void>) {
    buffer.transfer([Transfer::UpdateBuffer { destination: to.address(offset), data: data.bytes(size).into() }]);
}

pub fn clear_color(
    buffer: &mut CommandBuffer,
    image: &Arc<Image>,
    _: ImageLayout,
    &color: &[u32; 4],
    count: u32,
    ranges: Array<vk::ImageSubresourceRange>,
) {
    buffer.transfer(ranges.values(count).iter().map(|&range| Transfer::ClearColor {
        image: image.clone(),
        range,
        color,
    }));
}

pub fn clear_depth_stencil(
    buffer: &mut CommandBuffer,
    image: &Arc<Image>,
    _: ImageLayout,
    &value: &vk::ClearDepthStencilValue,
    count: u32,
    ranges: Array<vk::ImageSubresourceRange>,
) {
    let clear = |&range| Transfer::ClearDepthStencil { image: image.clone(), range, value };
    buffer.transfer(ranges.values(count).iter().map(clear));
}

fn run_on_host(device: &Device, mut transfers: impl Iterator<Item = Transfer>) -> Result {
    // SAFETY: the application vouches for the memory on both sides, and that the device is not using it.
    Ok(transfers.try_for_each(|transfer| unsafe { transfer.run(&device.runtime) })?)
}

/// A copy with `VK_HOST_IMAGE_COPY_MEMCPY` may use any layout in memory, so ours is the packed one.
macro_rules! host_region {
    ($given:ident) => {
        vk::BufferImageCopy {
            buffer_offset: 0,
            buffer_row_length: $given.memory_row_length,
            buffer_image_height: $given.memory_image_height,
            image_subresource: $given.image_subresource,
            image_offset: $given.image_offset,
            image_extent: $given.image_extent,
        }
    };
}

pub fn host_copy_to_image(device: &Device, info: &Valid<vk::CopyMemoryToImageInfoEXT>) -> Result {
    let (image, regions) = (object!(info.dst_image), array!(info.p_regions, region_count));
    run_on_host(device, regions.iter().map(|given| upload(given.p_host_pointer as u64, image, host_region!(given))))
}

pub fn host_copy_from_image(device: &Device, info: &Valid<vk::CopyImageToMemoryInfoEXT>) -> Result {
    let (image, regions) = (object!(info.src_image), array!(info.p_regions, region_count));
    run_on_host(device, regions.iter().map(|given| download(image, given.p_host_pointer as u64, host_region!(given))))
}

pub fn host_copy_image(device: &Device, info: &Valid<vk::CopyImageToImageInfoEXT>) -> Result {
    let (from, to, regions) = (object!(info.src_image), object!(info.dst_image), array!(info.p_regions, region_count));
    run_on_host(device, regions.iter().map(|given| between_images(from, to, image_copy(given))))
}

/// An image lies the same way in every layout.
pub fn host_transition(_: &Device, _count: u32, _transitions: *const c_void) -> Result {
    Ok(())
}
