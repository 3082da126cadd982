//! Barriers, events and queries. Commands run in order, so stages and access masks do not matter.

use super::CommandBuffer;
use crate::{abi::Array, memory::Buffer, sync::Event};
use ash::vk;
use tachylite::queue::{Command, QueryPool};

/// Serves both versions.
pub fn barrier(buffer: &mut CommandBuffer) {
    buffer.record(Command::Barrier);
}

/// Serves both versions, whose last parameter we do not need.
pub fn set_event<const VALUE: bool>(buffer: &mut CommandBuffer, event: &Event) {
    buffer.record(Command::SetEvent(event.0.clone(), VALUE));
}

/// Serves both versions.
pub fn wait_events(buffer: &mut CommandBuffer, count: u32, events: Array<vk::Event>) {
    buffer.recording.extend(events.take(count).iter().map(|event| Command::WaitEvent(event.object().0.clone())));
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
