//! How a tile keeps its attachments: one plane for each 32-bit word of each sample, in the attachment's own encoding.
//!
//! A plane is a row-major grid of blocks, a block is four quads, and a quad is four pixels. A block is thus one vector,
//! and a quad one quarter of it.

use crate::{format::Format, ir::Row};

pub const TILE_SIZE: u32 = 64;
pub const BLOCK_SIZE: u32 = 4;
pub const BLOCKS_ACROSS: u32 = TILE_SIZE / BLOCK_SIZE;
pub const BLOCK_BYTES: u32 = size_of::<Row>() as u32;

/// The padding keeps the same block of different planes out of one cache set.
pub const PLANE_BYTES: u32 = (BLOCKS_ACROSS * BLOCKS_ACROSS + 3) * BLOCK_BYTES;

/// Where a lane's pixel is in its block.
pub const fn lane_pixel(lane: usize) -> [u32; 2] {
    [(lane & 1 | lane >> 1 & 2) as u32, (lane >> 1 & 1 | lane >> 2 & 2) as u32]
}

/// The planes of one attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Planes {
    pub format: &'static Format,
    pub first: u32,
}

impl Planes {
    pub fn offset(&self, sample: u32, word: usize) -> u32 {
        (self.first + word as u32) * PLANE_BYTES + sample * self.sample_bytes()
    }

    pub fn sample_bytes(&self) -> u32 {
        self.format.words() as u32 * PLANE_BYTES
    }
}

/// The standard sample locations, in sixteenths of a pixel.
pub fn sample_positions(samples: u32) -> &'static [[u8; 2]] {
    match samples {
        2 => &[[12, 12], [4, 4]],
        4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        8 => &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
        _ => &[[8, 8]],
    }
}
