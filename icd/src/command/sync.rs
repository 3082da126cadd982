//! Barriers, events and queries. Commands run in order, so stages and access masks do not matter.

use super::CommandBuffer;
use crate::{
    abi::{Array, Valid},
    memory::Buffer,
    sync::Event,
};
use ash::vk;
use std::{ffi::c_void, sync::Arc};
use tachylite::{
    queue::{Command, QueryPool, Transfer},
    resource::Image,
};

impl CommandBuffer {
    /// Shaders and attachments can write the blocks of a compressed image, which must then be decoded again.
    fn image_barrier(&mut self, image: &Arc<Image>, old_layout: vk::ImageLayout, range: vk::ImageSubresourceRange) {
        let is_writable = image.info.flags.contains(vk::ImageCreateFlags::BLOCK_TEXEL_VIEW_COMPATIBLE);
        if is_writable && old_layout != vk::ImageLayout::UNDEFINED {
            self.transfer([Transfer::Decode { image: image.clone(), range }]);
        }
    }

    fn wait_events(&mut self, events: &[Valid<vk::Event>]) {
        self.recording.extend(events.iter().map(|event| Command::WaitEvent(event.object().0.clone())));
    }
}

pub fn barrier(
    buffer: &mut CommandBuffer,
    _source: vk::PipelineStageFlags,
    _target: vk::PipelineStageFlags,
    _: vk::DependencyFlags,
    _memory_count: u32,
    _memory_barriers: *const c_void,
    _buffer_count: u32,
    _buffer_barriers: *const c_void,
    image_count: u32,
    image_barriers: Array<vk::ImageMemoryBarrier>,
) {
    buffer.record(Command::Barrier);
    for barrier in image_barriers.take(image_count) {
        buffer.image_barrier(object!(barrier.image), barrier.old_layout, barrier.subresource_range);
    }
}

pub fn barrier2(buffer: &mut CommandBuffer, info: &Valid<vk::DependencyInfo>) {
    buffer.record(Command::Barrier);
    for barrier in array!(info.p_image_memory_barriers, image_memory_barrier_count) {
        buffer.image_barrier(object!(barrier.image), barrier.old_layout, barrier.subresource_range);
    }
}

/// Serves both versions, whose last parameter we do not need.
pub fn set_event<const VALUE: bool>(buffer: &mut CommandBuffer, event: &Event) {
    buffer.record(Command::SetEvent(event.0.clone(), VALUE));
}

pub fn wait_events(
    buffer: &mut CommandBuffer,
    count: u32,
    events: Array<vk::Event>,
    source: vk::PipelineStageFlags,
    target: vk::PipelineStageFlags,
    memory_count: u32,
    memory: *const c_void,
    buffer_count: u32,
    buffers: *const c_void,
    image_count: u32,
    images: Array<vk::ImageMemoryBarrier>,
) {
    buffer.wait_events(events.take(count));
    let flags = vk::DependencyFlags::empty();
    barrier(buffer, source, target, flags, memory_count, memory, buffer_count, buffers, image_count, images);
}

pub fn wait_events2(
    buffer: &mut CommandBuffer,
    count: u32,
    events: Array<vk::Event>,
    infos: Array<vk::DependencyInfo>,
) {
    buffer.wait_events(events.take(count));
    infos.take(count).iter().for_each(|info| barrier2(buffer, info));
}

pub fn reset_queries(buffer: &mut CommandBuffer, pool: &QueryPool, first: u32, count: u32) {
    buffer.record(Command::ResetQueries(pool.queries(first, count)));
}

pub fn begin_query(buffer: &mut CommandBuffer, _: &QueryPool, _query: u32, _: vk::QueryControlFlags) {
    buffer.record(Command::BeginOcclusionQuery);
}

pub fn end_query(buffer: &mut CommandBuffer, pool: &QueryPool, query: u32) {
    buffer.record(Command::EndOcclusionQuery(pool.queries(query, 1)));
}

pub fn write_timestamp<StageFlags>(buffer: &mut CommandBuffer, _: StageFlags, pool: &QueryPool, query: u32) {
    buffer.record(Command::WriteTimestamp(pool.queries(query, 1)));
}

pub fn copy_queries(
    buffer: &mut CommandBuffer,
    pool: &QueryPool,
    first: u32,
    count: u32,
    target: &Buffer,
    offset: u64,
    stride: u64,
    flags: vk::QueryResultFlags,
) {
    let (queries, address) = (pool.queries(first, count), target.address(offset));
    buffer.record(Command::CopyQueries { queries, address, stride, flags });
}
