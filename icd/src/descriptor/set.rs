//! Descriptor sets and their pools.

use super::{NULL_DESCRIPTOR, layout::SetLayout, write::Contents};
use crate::{
    abi::{Allocator, Array, Out, OutArray, Result, Valid, create},
    children::Children,
    device::Device,
};
use ash::vk;
use std::{cell::Cell, ffi::c_void, sync::Arc};
use tachylite::resource::{Bindings, BufferDescriptor, DescriptorWords, Table};

/// Threads may update different descriptors of a set at once, while shaders read still others.
pub struct DescriptorSet {
    layout: Arc<SetLayout>,
    slots: Box<[Cell<DescriptorWords>]>,
}

/// Sets take their memory from the process's heap, so a pool is never full.
pub type DescriptorPool = Children<vk::DescriptorSet>;

handles!(DescriptorSet => DescriptorSet, DescriptorPool => DescriptorPool);

impl DescriptorSet {
    fn new(layout: &Arc<SetLayout>, variable_count: u32) -> DescriptorSet {
        let slots = vec![Cell::new(NULL_DESCRIPTOR); layout.slots(variable_count)].into();
        let set = DescriptorSet { layout: layout.clone(), slots };
        set.contents().write_immutable_samplers();
        set
    }

    pub fn contents(&self) -> Contents<'_> {
        Contents { layout: &self.layout, slots: &self.slots }
    }

    /// Takes an offset for each of the set's dynamic buffers.
    pub fn bind(&self, bindings: &mut Bindings, index: u32, offsets: &mut std::slice::Iter<u32>) {
        bindings.bind(Table::Set(index), self.slots.as_ptr() as u64);
        if offsets.len() == 0 {
            return;
        }
        let dynamic = self.layout.bindings.iter().filter(|binding| binding.is_dynamic());
        let slots = dynamic.flat_map(|binding| &self.slots[binding.slot(0)..binding.slot(binding.count)]);
        let moved = slots.zip(offsets).map(|(slot, &offset)| {
            let mut buffer: BufferDescriptor = bytemuck::cast(slot.get());
            if buffer.address != 0 {
                buffer.address += u64::from(offset);
            }
            bytemuck::cast(buffer)
        });
        let moved: smallvec::SmallVec<[DescriptorWords; 8]> = moved.collect();
        if !moved.is_empty() {
            bindings.bind_owned(Table::Dynamic(index), moved[..].into());
        }
    }
}

pub fn create_pool(_: &Device, _info: *const c_void, _: Allocator, out: Out<Box<DescriptorPool>>) -> Result {
    create(out, DescriptorPool::default())
}

pub fn reset_pool(device: &Device, pool: &mut DescriptorPool, _: vk::DescriptorPoolResetFlags) -> Result {
    pool.free_all(device);
    Ok(())
}

pub fn allocate(_: &Device, info: &Valid<vk::DescriptorSetAllocateInfo>, out: OutArray<vk::DescriptorSet>) -> Result {
    let pool = field!(info.descriptor_pool).exclusive();
    let counts = info.next::<vk::DescriptorSetVariableDescriptorCountAllocateInfo>();
    let counts = counts.map(|counts| array!(counts.p_descriptor_counts, descriptor_set_count)).unwrap_or_default();
    out.write(array!(info.p_set_layouts, descriptor_set_count).iter().enumerate().map(|(index, layout)| {
        pool.add(DescriptorSet::new(layout.object(), counts.get(index).map_or(0, |count| **count)))
    }));
    Ok(())
}

pub fn free(device: &Device, pool: &mut DescriptorPool, count: u32, sets: Array<vk::DescriptorSet>) -> Result {
    pool.free(device, sets.take(count));
    Ok(())
}
