//! Depth and inputs at a place in a primitive.

use crate::{
    ir::{Address, Type, Val},
    routine::{
        context::{Plane, Primitive, field},
        geometry::{CELL_BYTES, CLIP_CELL, VertexLayout},
    },
};

pub type Position<'b> = [Val<'b>; 2];

/// The shares of a primitive's second and third vertex.
pub type Weights<'b> = [Val<'b>; 2];

/// A lane's [`Primitive`].
#[derive(Clone, Copy)]
pub struct Triangle<'b> {
    arena: Address<'b>,
    record: Address<'b>,
}

impl<'b> Triangle<'b> {
    pub fn new(arena: Address<'b>, offset: Val<'b>) -> Triangle<'b> {
        Triangle { arena, record: arena.plus(offset) }
    }

    pub fn is_back(self) -> Val<'b> {
        field!(self.record, Primitive, is_back).load(Type::I32).ne(0)
    }

    pub fn id(self) -> Val<'b> {
        field!(self.record, Primitive, id).load(Type::I32)
    }

    fn weight_plane(self, index: usize) -> Address<'b> {
        field!(self.record, Primitive, weights).at(index * size_of::<Plane>())
    }

    fn evaluate(self, plane: Address<'b>, position: Position<'b>) -> Val<'b> {
        let origin = field!(self.record, Primitive, origin).load_words(Type::F32, 2);
        let plane = plane.load_words(Type::F32, 4);
        (position[0] - origin[0]).mul_add(plane[1], (position[1] - origin[1]).mul_add(plane[2], plane[0]))
    }

    pub fn depth(self, position: Position<'b>) -> Val<'b> {
        self.evaluate(field!(self.record, Primitive, depth), position)
    }

    pub fn inverse_w(self, position: Position<'b>) -> Val<'b> {
        self.evaluate(self.weight_plane(0), position)
    }

    pub fn perspective_weights(self, position: Position<'b>) -> Weights<'b> {
        let w = 1.0 / self.inverse_w(position);
        [1, 2].map(|index| self.evaluate(self.weight_plane(index), position) * w)
    }

    pub fn linear_weights(self, position: Position<'b>) -> Weights<'b> {
        [1, 2].map(|index| {
            let plane = self.weight_plane(index);
            let clip_w = self.vertex(plane).at(CLIP_CELL * CELL_BYTES + 12).load(Type::F32);
            self.evaluate(plane, position) * clip_w
        })
    }

    fn vertex(self, plane: Address<'b>) -> Address<'b> {
        self.arena.plus(field!(plane, Plane, vertex).load(Type::I32))
    }

    /// Words are loaded with the rest of their cell, which other inputs then find already there.
    fn word(self, plane: Address<'b>, word: usize, ty: Type) -> Val<'b> {
        self.vertex(plane).at(VertexLayout::word_offset(word & !3)).load_words(ty, 4)[word & 3]
    }

    pub fn flat(self, word: usize, ty: Type) -> Val<'b> {
        self.word(field!(self.record, Primitive, depth), word, ty)
    }

    /// A value that is the same at every vertex comes out exactly.
    pub fn interpolate(self, word: usize, weights: Weights<'b>) -> Val<'b> {
        let [a, b, c] = [0, 1, 2].map(|index| self.word(self.weight_plane(index), word, Type::F32));
        weights[1].mul_add(c - a, weights[0].mul_add(b - a, a))
    }
}
