//! Draws, the buffers that they read, and dispatches.

use super::CommandBuffer;
use crate::{
    abi::{Array, Valid},
    memory::{Buffer, reachable},
};
use ash::vk;
use std::{ffi::c_void, sync::Arc};
use tachylite::{
    queue::{Command, Groups, IndirectDraws},
    raster::{DrawRange, IndexBuffer},
};

impl CommandBuffer {
    pub(super) fn set_strides(&mut self, strides: impl Iterator<Item = (u32, u32)>) {
        for (binding, stride) in strides {
            if self.bound.graphics.vertex_buffers[binding as usize].stride != stride {
                Arc::make_mut(&mut self.graphics().vertex_buffers)[binding as usize].stride = stride;
            }
        }
    }

    fn record_draw(&mut self, draw: Command) {
        if !self.bound.graphics_recorded {
            self.bound.graphics_recorded = true;
            self.record(Command::SetDrawState(self.bound.graphics.clone()));
        }
        self.record(draw);
    }

    fn draw(&mut self, range: DrawRange) {
        self.record_draw(Command::Draw(range));
    }

    fn dispatch(&mut self, groups: Groups) {
        let stage = self.bound.compute_stage.clone().expect("a dispatch needs a compute pipeline");
        self.record(Command::Dispatch { stage, bindings: self.bound.compute_bindings.clone(), groups });
    }
}

/// The address and size of a range. A null buffer has neither.
fn range_of(buffer: Option<&Buffer>, offset: u64, size: u64) -> (u64, u64) {
    buffer.map_or((0, 0), |buffer| (buffer.address(offset), buffer.clip(offset, size)))
}

pub fn bind_indices(buffer: &mut CommandBuffer, indices: Option<&Buffer>, offset: u64, kind: vk::IndexType) {
    bind_indices2(buffer, indices, offset, vk::WHOLE_SIZE, kind);
}

pub fn bind_indices2(
    buffer: &mut CommandBuffer,
    indices: Option<&Buffer>,
    offset: u64,
    size: u64,
    kind: vk::IndexType,
) {
    let index_bytes = match kind {
        vk::IndexType::UINT8_KHR => 1,
        vk::IndexType::UINT16 => 2,
        _ => 4,
    };
    let (address, size) = range_of(indices, offset, size);
    buffer.graphics().index_buffer = IndexBuffer { address, size, index_bytes };
}

pub fn bind_vertices(
    buffer: &mut CommandBuffer,
    first: u32,
    count: u32,
    buffers: Array<vk::Buffer>,
    offsets: Array<u64>,
) {
    bind_vertices2(buffer, first, count, buffers, offsets, Valid::NULL, Valid::NULL);
}

pub fn bind_vertices2(
    buffer: &mut CommandBuffer,
    first: u32,
    count: u32,
    buffers: Array<vk::Buffer>,
    offsets: Array<u64>,
    sizes: Array<u64>,
    strides: Array<u64>,
) {
    let bound = &mut Arc::make_mut(&mut buffer.graphics().vertex_buffers)[first as usize..];
    for (index, (given, &offset)) in buffers.take(count).iter().zip(offsets.values(count)).enumerate() {
        let size = sizes.values(count).get(index).copied().unwrap_or(vk::WHOLE_SIZE);
        let (address, size) = range_of(given.optional(), offset, size);
        (bound[index].address, bound[index].size) = (address, reachable(size));
    }
    buffer.set_strides((first..).zip(strides.values(count).iter().map(|&stride| stride as u32)));
}

pub fn draw(buffer: &mut CommandBuffer, count: u32, instances: u32, first: u32, first_instance: u32) {
    buffer.draw(DrawRange { first, count, vertex_offset: None, first_instance, instances, draw_index: 0 });
}

pub fn draw_indexed(
    buffer: &mut CommandBuffer,
    count: u32,
    instances: u32,
    first: u32,
    offset: i32,
    first_instance: u32,
) {
    buffer.draw(DrawRange { first, count, vertex_offset: Some(offset), first_instance, instances, draw_index: 0 });
}

pub fn draw_multi(
    buffer: &mut CommandBuffer,
    draws: u32,
    infos: Array<c_void>,
    instances: u32,
    first_instance: u32,
    stride: u32,
) {
    for draw_index in 0..draws {
        let [first, count] = *infos.read(draw_index as usize * stride as usize);
        buffer.draw(DrawRange { first, count, vertex_offset: None, first_instance, instances, draw_index });
    }
}

pub fn draw_multi_indexed(
    buffer: &mut CommandBuffer,
    draws: u32,
    infos: Array<c_void>,
    instances: u32,
    first_instance: u32,
    stride: u32,
    common_offset: Option<&i32>,
) {
    for draw_index in 0..draws {
        let start = draw_index as usize * stride as usize;
        let [first, count] = *infos.read(start);
        let own_offset = || *infos.read(start + std::mem::offset_of!(vk::MultiDrawIndexedInfoEXT, vertex_offset));
        let vertex_offset = Some(common_offset.copied().unwrap_or_else(own_offset));
        buffer.draw(DrawRange { first, count, vertex_offset, first_instance, instances, draw_index });
    }
}

pub fn draw_indirect<const INDEXED: bool>(
    buffer: &mut CommandBuffer,
    draws: &Buffer,
    offset: u64,
    count: u32,
    stride: u32,
) {
    draw_indirect_count::<INDEXED>(buffer, draws, offset, None, 0, count, stride);
}

pub fn draw_indirect_count<const INDEXED: bool>(
    buffer: &mut CommandBuffer,
    draws: &Buffer,
    offset: u64,
    counter: Option<&Buffer>,
    counter_offset: u64,
    count: u32,
    stride: u32,
) {
    let (address, count_address) = (draws.address(offset), counter.map(|counter| counter.address(counter_offset)));
    buffer.record_draw(Command::DrawIndirect(IndirectDraws {
        indexed: INDEXED,
        address,
        stride,
        count,
        count_address,
    }));
}

pub fn dispatch(buffer: &mut CommandBuffer, x: u32, y: u32, z: u32) {
    dispatch_base(buffer, 0, 0, 0, x, y, z);
}

pub fn dispatch_base(buffer: &mut CommandBuffer, base_x: u32, base_y: u32, base_z: u32, x: u32, y: u32, z: u32) {
    buffer.dispatch(Groups::Direct { base: [base_x, base_y, base_z], count: [x, y, z] });
}

pub fn dispatch_indirect(buffer: &mut CommandBuffer, counts: &Buffer, offset: u64) {
    buffer.dispatch(Groups::Indirect(counts.address(offset)));
}
