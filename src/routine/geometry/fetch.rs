//! Vertex attributes.

use crate::{
    format::Format,
    ir::{Address, Memory, Type, Val},
    routine::{
        context::{DrawConstants, VertexBuffer, field, follow},
        texel,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VertexAttribute {
    pub location: u32,
    pub binding: u32,
    pub format: &'static Format,
    pub offset: u32,
    /// The divisor, if the attribute advances by instance.
    pub instance_divisor: Option<u32>,
}

impl VertexAttribute {
    /// A vector of three or four 64-bit numbers takes two.
    pub fn locations(&self) -> u32 {
        self.format.bytes.div_ceil(16)
    }
}

/// The words of an attribute's locations. What lies outside the buffer reads as zero.
pub fn fetch<'b>(attribute: &VertexAttribute, draw: Address<'b>, vertex: Val<'b>, instance: Val<'b>) -> Vec<Val<'b>> {
    let buffers = follow(field!(draw, DrawConstants, vertex_buffers), Memory::Table);
    let buffer = buffers.at(attribute.binding as usize * size_of::<VertexBuffer>());
    let first_instance = field!(draw, DrawConstants, base_instance).load(Type::I32);
    let index = match attribute.instance_divisor {
        None => vertex,
        Some(0) => first_instance,
        Some(1) => instance,
        Some(divisor) => (instance - first_instance) / divisor + first_instance,
    };
    let data = follow(field!(buffer, VertexBuffer, address), Memory::Constant)
        .bounded(field!(buffer, VertexBuffer, size).load(Type::I32))
        .plus(index * field!(buffer, VertexBuffer, stride).load(Type::I32))
        .at(attribute.offset as usize);
    let words = texel::load(attribute.format, data);
    if attribute.format.is_wide() { words.to_vec() } else { texel::decode(attribute.format, &words).to_vec() }
}
