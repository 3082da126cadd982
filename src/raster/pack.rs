//! Prepares a tile's waiting fragments for shading: drops what later draws hide, and fills vectors with the rest.

use crate::routine::{
    context::{Block, Coverage, Quads},
    pixel::{BLOCK_BYTES, BLOCKS_ACROSS},
};

pub(super) const TILE_BLOCKS: usize = (BLOCKS_ACROSS * BLOCKS_ACROSS) as usize;

/// The lanes of the first quad, in each of four samples.
const FIRST_QUAD: u64 = 0x000f_000f_000f_000f;

/// The samples of a tile that opaque draws have covered, going backwards in time.
pub(super) struct Hidden(pub [Coverage; TILE_BLOCKS]);

impl Hidden {
    /// Moves what is still visible to the end of `blocks`, and gives where that starts.
    pub fn remove_from(&mut self, blocks: &mut [Block], can_be_hidden: bool, hides: bool) -> usize {
        let [removed, added] = [can_be_hidden, hides].map(|on| if on { u64::MAX } else { 0 });
        let mut start = blocks.len();
        for index in (0..blocks.len()).rev() {
            let block = blocks[index];
            let hidden = &mut self.0[(block.place / BLOCK_BYTES) as usize % TILE_BLOCKS];
            let coverage = [0, 1].map(|word| block.coverage[word] & !(hidden[word] & removed));
            *hidden = [0, 1].map(|word| hidden[word] | block.coverage[word] & added);
            blocks[start - 1] = Block { coverage, ..block };
            start -= usize::from(coverage[0] | coverage[1] != 0);
        }
        start
    }
}

/// A bit at the first lane of each quad that has a covered sample.
#[inline]
fn covered_quads(coverage: Coverage) -> u32 {
    let samples = coverage[0] | coverage[1];
    let samples = (samples | samples >> 32) as u32;
    let lanes = samples | samples >> 16;
    let pairs = lanes | lanes >> 2;
    (pairs | pairs >> 1) & 0x1111
}

/// Whether gathering the quads saves enough vectors to pay for itself.
pub(super) fn is_sparse(blocks: &[Block]) -> bool {
    let quads: usize = blocks.iter().map(|block| ((covered_quads(block.coverage) * 0x1111) >> 12 & 15) as usize).sum();
    quads + quads / 3 + 8 < 4 * blocks.len()
}

/// With `may_overlap`, a quad starts a new vector rather than share a sample with another.
pub(super) fn pack_quads(blocks: &[Block], may_overlap: bool, packed: &mut Vec<Quads>) {
    packed.clear();
    let (mut open, mut filled) = (Quads::default(), 0);
    let mut close = |mut quads: Quads, filled: usize| {
        // Spare lanes help with the first quad, and cover nothing.
        for slot in filled..4 {
            (quads.primitives[slot], quads.places[slot]) = (quads.primitives[0], quads.places[0]);
        }
        packed.push(quads);
    };
    for block in blocks {
        let mut left = covered_quads(block.coverage);
        while left != 0 {
            let lane = left.trailing_zeros();
            left &= left - 1;
            let (place, coverage) = (block.place + lane * 4, block.coverage.map(|word| word >> lane & FIRST_QUAD));
            let shares = |slot: usize| {
                (open.coverage[0] >> (4 * slot) & coverage[0]) | (open.coverage[1] >> (4 * slot) & coverage[1]) != 0
            };
            if filled == 4
                || may_overlap && (0..4).fold(false, |any, slot| any | ((open.places[slot] == place) & shares(slot)))
            {
                close(open, filled);
                (open.coverage, filled) = ([0; 2], 0);
            }
            (open.primitives[filled], open.places[filled]) = (block.primitive, place);
            open.coverage = [0, 1].map(|word| open.coverage[word] | coverage[word] << (4 * filled));
            filled += 1;
        }
    }
    close(open, filled);
}
