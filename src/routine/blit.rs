//! The routine that fills some rows of a surface from another, for blits and resolves.

use super::texel::{self, Words};
use crate::{
    format::Format,
    ir::{Address, Builder, Function, LANES, Memory, Type, Val},
};
use smallvec::{SmallVec, smallvec};
use std::{array, mem::offset_of};

/// Which source texels make one of the destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest, where a step in the destination is one texel to the right in the source.
    Unscaled,
    Nearest,
    Linear,
    /// Also between two slices.
    Trilinear,
    /// `Linear`, where each texel covers exactly two by two, and the formats are equal.
    Halve,
    /// The mean of this many samples, unscaled, where the formats are equal.
    Resolve(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlitKey {
    pub source: &'static Format,
    pub destination: &'static Format,
    pub filter: Filter,
}

/// Maps a column or row of the destination rectangle to the source.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Axis {
    /// Where the centre of the first is, in source texels.
    pub start: f32,
    pub step: f32,
    /// The last texel of the source, to which coordinates are clamped.
    pub last: u32,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlitContext {
    /// The origin of the source slice.
    pub source: u64,
    /// What leads to the next sample, or to the other slice.
    pub source_step: u64,
    /// The corner of the destination rectangle.
    pub destination: u64,
    pub source_pitch: u32,
    pub destination_pitch: u32,
    pub axes: [Axis; 2],
    /// The share of the other slice.
    pub slice_weight: f32,
    pub width: u32,
    /// The rows of the rectangle to fill: at least one.
    pub first_row: u32,
    pub end_row: u32,
}

/// An [`Axis`] at one place.
#[derive(Clone, Copy)]
struct Coordinate<'b> {
    position: Val<'b>,
    last: Val<'b>,
}

impl<'b> Coordinate<'b> {
    fn new(context: Address<'b>, axis: usize, index: Val<'b>) -> Coordinate<'b> {
        let axis = context.at(offset_of!(BlitContext, axes) + axis * size_of::<Axis>());
        let [start, step] = [offset_of!(Axis, start), offset_of!(Axis, step)].map(|at| axis.at(at).load(Type::F32));
        let last = axis.at(offset_of!(Axis, last)).load(Type::I32);
        Coordinate { position: index.to_f32().mul_add(step, start), last }
    }

    fn nearest(self) -> Val<'b> {
        self.position.floor().nearest().clamp(0, self.last)
    }

    /// The texels on either side, and the share of the second.
    fn between(self) -> ([Val<'b>; 2], Val<'b>) {
        let position = self.position - 0.5;
        let first = position.floor();
        ([0, 1].map(|step| (first.nearest() + step).clamp(0, self.last)), position - first)
    }
}

fn mix<'b>([first, second]: [[Val<'b>; 4]; 2], share: Val<'b>) -> [Val<'b>; 4] {
    array::from_fn(|index| (second[index] - first[index]).mul_add(share, first[index]))
}

/// Two adjacent texels, in one load where they fit, so that the lanes read one run of memory.
fn load_pair<'b>(format: &Format, address: Address<'b>) -> [Words<'b>; 2] {
    match format.bytes {
        1 | 2 => {
            let (pair, bits) = (address.load_narrow(2 * format.bytes), 8 * format.bytes);
            [smallvec![pair & ((1 << bits) - 1)], smallvec![pair >> bits]]
        }
        4 | 8 => {
            let words = address.load_words(Type::I32, 2 * format.words());
            <[_; 2]>::from(words.split_at(format.words())).map(Words::from_slice)
        }
        _ => [0, format.bytes].map(|at| texel::load(format, address.at(at as usize))),
    }
}

impl BlitKey {
    pub fn generate(self) -> Function {
        let builder = Builder::new();
        let context = Address::new(builder.context(), Memory::Constant);
        let word = |at| context.at(at).load(Type::I32);
        let width = word(offset_of!(BlitContext, width));
        let corner = context.at(offset_of!(BlitContext, destination)).load(Type::I64);
        let pitch = word(offset_of!(BlitContext, destination_pitch));
        builder.repeat(word(offset_of!(BlitContext, first_row)), word(offset_of!(BlitContext, end_row)), 1, |y| {
            let row = Address::new(corner + (y * pitch).zero_extend(), Memory::Shared);
            builder.repeat(builder.u32(0), width, LANES as u32, |left| {
                let x = left + builder.lane_id();
                builder.when(x.ltu(width), || {
                    let words = self.texel(context, x, y);
                    texel::store(self.destination, row.plus(x * self.destination.bytes), &words);
                });
            });
        });
        builder.finish()
    }

    fn texel<'b>(self, context: Address<'b>, x: Val<'b>, y: Val<'b>) -> Words<'b> {
        let format = self.source;
        let [origin, step] = [offset_of!(BlitContext, source), offset_of!(BlitContext, source_step)]
            .map(|at| context.at(at).load(Type::I64));
        let pitch = context.at(offset_of!(BlitContext, source_pitch)).load(Type::I32);
        // A blit's source and destination never overlap.
        let address = |slice: u32, column: Val<'b>, row: Val<'b>| {
            let row = origin + step * slice + (row * pitch).zero_extend();
            Address::new(row, Memory::Constant).plus(column * format.bytes)
        };
        let load = |slice, column, row| texel::load(format, address(slice, column, row));
        let (u, v) = (Coordinate::new(context, 0, x), Coordinate::new(context, 1, y));
        let first = Coordinate::new(context, 0, x.like(0));
        let convert = |words: Words<'b>| match self.destination {
            same if same == format => words,
            other => texel::encode(other, texel::decode(format, &words)),
        };
        let bilinear = |slice| {
            let ((columns, across), (rows, down)) = (u.between(), v.between());
            let color = |column, row| texel::decode(format, &load(slice, column, row));
            mix(rows.map(|row| mix(columns.map(|column| color(column, row)), across)), down)
        };
        match self.filter {
            Filter::Unscaled => convert(load(0, first.nearest() + x, v.nearest())),
            Filter::Nearest => convert(load(0, u.nearest(), v.nearest())),
            Filter::Linear => texel::encode(self.destination, bilinear(0)),
            Filter::Trilinear => {
                let share = context.at(offset_of!(BlitContext, slice_weight)).load(Type::F32);
                texel::encode(self.destination, mix([0, 1].map(bilinear), share))
            }
            Filter::Halve => {
                let column = first.between().0[0] + x * 2;
                let pairs = v.between().0.map(|row| load_pair(format, address(0, column, row)));
                texel::average(format, pairs.as_flattened())
            }
            Filter::Resolve(samples) => {
                let sample = |sample| load(sample, first.nearest() + x, v.nearest());
                texel::average(format, &(0..samples).map(sample).collect::<SmallVec<[_; 8]>>())
            }
        }
    }
}
