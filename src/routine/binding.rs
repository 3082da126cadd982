//! Lowers every way of binding to the computation of an address.

use super::context;
use crate::ir::{Address, Memory, Type, Val};
use crate::resource::{
    BufferDescriptor, DESCRIPTOR_BYTES, HeapIndex, HeapLookup, HeapSource, MAX_SETS, Mapping, PUSH_DATA_BYTES,
    RawBindings, Source, Table,
};
use std::mem::offset_of;

/// Which descriptor of a variable is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// An image, a texel buffer or a buffer.
    Resource,
    Sampler,
    CombinedImage,
    CombinedSampler,
}

/// One element of a variable that has a set and a binding.
#[derive(Clone, Copy, Debug)]
pub struct Element<'m, 'b> {
    pub mapping: &'m Mapping,
    pub binding: u32,
    /// Its place in the variable's array, or zero.
    pub index: Val<'b>,
}

/// Reads the [`RawBindings`] at an address.
#[derive(Clone, Copy, Debug)]
pub struct Binder<'b> {
    tables: Address<'b>,
    push: Address<'b>,
}

/// The memory that a buffer descriptor describes.
pub fn described_buffer(descriptor: Address, memory: Memory) -> Address {
    let address = descriptor.at(offset_of!(BufferDescriptor, address)).load(Type::I64);
    Address::new(address, memory).bounded(descriptor.at(offset_of!(BufferDescriptor, size)).load(Type::I32))
}

impl<'b> Binder<'b> {
    pub fn new(raw: Address<'b>) -> Binder<'b> {
        let field = |offset| context::follow(raw.at(offset), Memory::Table);
        Binder { tables: field(offset_of!(RawBindings, tables)), push: field(offset_of!(RawBindings, push)) }
    }

    pub fn table(self, table: Table) -> Address<'b> {
        Address::new(self.tables.at(table.index() * size_of::<u64>()).load(Type::I64), Memory::Constant)
    }

    pub fn push_data(self) -> Address<'b> {
        Address::new(self.push.base, Memory::Constant).bounded(self.push.base.builder.u32(PUSH_DATA_BYTES as u32))
    }

    fn pushed(self, offset: u32, ty: Type) -> Option<Val<'b>> {
        let end = offset as usize + ty.scalar.bits() as usize / 8;
        (end <= PUSH_DATA_BYTES).then(|| self.push.at(offset as usize).load(ty))
    }

    fn behind_pushed_address(self, push_offset: u32, address_offset: u32) -> Option<Address<'b>> {
        Some(Address::new(self.pushed(push_offset, Type::I64)? + address_offset, Memory::Constant))
    }

    /// The table that a mapping reads, if it belongs to a descriptor set.
    pub fn set_table(self, mapping: &Mapping) -> Option<Address<'b>> {
        let table = match mapping.source {
            Source::Set { .. } | Source::Inline { .. } => Table::Set(mapping.set),
            Source::Dynamic { .. } => Table::Dynamic(mapping.set),
            _ => return None,
        };
        ((mapping.set as usize) < MAX_SETS).then(|| self.table(table))
    }

    /// Gives nothing if the mapping has no such descriptor, or reaches past the push data.
    pub fn descriptor(self, element: Element<'_, 'b>, part: Part) -> Option<Address<'b>> {
        let Element { mapping, binding, index } = element;
        let index = index + (binding - mapping.first_binding);
        let (offset, stride) = match mapping.source {
            Source::Heap(ref source) => return self.heap_descriptor(source, index, part),
            Source::Set { offset, stride, combined } => {
                let after_image = combined && matches!(part, Part::Sampler | Part::CombinedSampler);
                (offset as usize + usize::from(after_image) * DESCRIPTOR_BYTES, stride)
            }
            Source::Dynamic { first } => (first as usize * DESCRIPTOR_BYTES, DESCRIPTOR_BYTES as u32),
            _ => return None,
        };
        Some(self.set_table(mapping)?.at(offset).plus(index * stride))
    }

    fn heap_descriptor(self, source: &HeapSource, element: Val<'b>, part: Part) -> Option<Address<'b>> {
        let is_sampler = matches!(part, Part::Sampler | Part::CombinedSampler);
        if let (true, Some(sampler)) = (is_sampler, source.embedded_sampler) {
            return Some(Address::new(element.builder.table(sampler.to_vec()), Memory::Constant));
        }
        let lookup = if part == Part::CombinedSampler { &source.sampler_lookup } else { &source.lookup };
        let index = match part {
            Part::CombinedImage if source.combined_index => self.heap_index(&source.lookup, element)? & 0xf_ffff,
            Part::CombinedSampler if source.combined_index => self.heap_index(&source.lookup, element)? >> 20,
            _ => self.heap_index(lookup, element)?,
        };
        let heap = self.table(if is_sampler { Table::SamplerHeap } else { Table::ResourceHeap });
        Some(heap.plus(index * lookup.index_stride + element * lookup.array_stride + lookup.offset))
    }

    fn heap_index(self, lookup: &HeapLookup, element: Val<'b>) -> Option<Val<'b>> {
        Some(match lookup.index {
            HeapIndex::Zero => element.like(0),
            HeapIndex::Push { push_offset } => self.pushed(push_offset, Type::I32)?,
            HeapIndex::Indirect { push_offset, address_offset } => {
                self.behind_pushed_address(push_offset, address_offset)?.load(Type::I32)
            }
            HeapIndex::IndirectArray { push_offset, address_offset } => {
                self.behind_pushed_address(push_offset, address_offset)?.plus(element * 4).load(Type::I32)
            }
        })
    }

    /// The contents of a block. Gives nothing if the mapping reaches past the push data.
    pub fn buffer(self, element: Element<'_, 'b>, memory: Memory) -> Option<Address<'b>> {
        let builder = element.index.builder;
        let unbounded = |base| Address::new(base, memory);
        Some(match element.mapping.source {
            Source::Inline { offset, size } => {
                unbounded(self.set_table(element.mapping)?.base + offset).bounded(builder.u32(size))
            }
            Source::HeapData { heap_offset, push_offset } => {
                let offset = self.pushed(push_offset, Type::I32)? + heap_offset;
                unbounded(self.table(Table::ResourceHeap).base + offset.zero_extend())
            }
            Source::PushData { push_offset } => self.push_data().at(push_offset as usize),
            Source::PushAddress { push_offset } => unbounded(self.pushed(push_offset, Type::I64)?),
            Source::IndirectAddress { push_offset, address_offset } => {
                unbounded(self.behind_pushed_address(push_offset, address_offset)?.load(Type::I64))
            }
            _ => described_buffer(self.descriptor(element, Part::Resource)?, memory),
        })
    }
}
