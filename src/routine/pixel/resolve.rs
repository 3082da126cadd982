//! Reduces a tile's samples to one.

use super::{BLOCK_BYTES, BLOCKS_ACROSS, Planes};
use crate::{
    format::Format,
    ir::{Builder, Hint, Memory, Type, Val},
    routine::{
        context::{context, field, follow},
        texel::{self, Words},
    },
};
use ash::vk::ResolveModeFlags as Mode;

/// The addresses of an attachment's first plane, and of the planes that receive the result.
#[repr(C)]
pub struct ResolveContext {
    pub source: *const u8,
    pub destination: *mut u8,
}

/// `mode` is the average or, for depth and stencil, the minimum or maximum.
pub fn resolve(builder: &Builder, format: &'static Format, samples: u32, mode: Mode) {
    let planes = Planes { format, first: 0 };
    let source = follow(field!(context(builder), ResolveContext, source), Memory::Constant);
    let destination = follow(field!(context(builder), ResolveContext, destination), Memory::Owned);
    builder.repeat(builder.u32(0), builder.u32(BLOCKS_ACROSS * BLOCKS_ACROSS * BLOCK_BYTES), BLOCK_BYTES, |block| {
        let lane = block + builder.lane_id() * 4;
        let word = |sample, word| source.plus(lane).at(planes.offset(sample, word) as usize).load(Type::I32);
        let texels: Vec<Words> =
            (0..samples).map(|at| (0..format.words()).map(|index| word(at, index)).collect()).collect();
        let pairs = texels.iter().flat_map(|texel| texel.iter().zip(&texels[0]));
        let differences = pairs.fold(builder.u32(0), |bits, (&word, &first)| bits | word ^ first);
        let result =
            builder.branch(differences.eq(0), Hint::None, || texels[0].clone(), || reduce(format, &texels, mode));
        for (index, word) in result.into_iter().enumerate() {
            destination.plus(lane).at(planes.offset(0, index) as usize).store(word);
        }
    });
}

fn reduce<'b>(format: &Format, texels: &[Words<'b>], mode: Mode) -> Words<'b> {
    let extreme = |a: Val<'b>, b: Val<'b>| if mode == Mode::MIN { a.min(b) } else { a.max(b) };
    match texels.iter().map(|texel| texel::decode(format, texel)[0]).reduce(extreme) {
        Some(value) if mode != Mode::AVERAGE => texel::encode(format, [value; 4]),
        _ => texel::average(format, texels),
    }
}
