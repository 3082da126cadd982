//! Moves texels between an image's rows and a tile's planes.

use super::{cover::lanes_between, pass::Rect};
use crate::{
    ir::Row,
    resource::Surface,
    routine::pixel::{BLOCK_BYTES, BLOCKS_ACROSS, PLANE_BYTES},
};
use std::slice;

const PLANE_WORDS: usize = PLANE_BYTES as usize / 4;

/// Where a pixel is in a plane, in words.
#[inline(always)]
fn word_index(x: usize, y: usize) -> usize {
    ((y / 4 * BLOCKS_ACROSS as usize + x / 4) * BLOCK_BYTES as usize / 4)
        + (y & 2) * 4
        + (x & 2) * 2
        + (y & 1) * 2
        + (x & 1)
}

/// Sets the pixels of `rect`, which is relative to the tile, in one plane.
pub(super) fn fill(plane: &mut [u32], rect: Rect, word: u32) {
    let blocks: &mut [Row] = plane.as_chunks_mut().0;
    for row in rect.start[1] / 4..(rect.end[1] + 3) / 4 {
        let row_lanes = lanes_between(1, row, rect.start[1], rect.end[1]);
        for column in rect.start[0] / 4..(rect.end[0] + 3) / 4 {
            let block = &mut blocks[(row * BLOCKS_ACROSS as i32 + column) as usize];
            match row_lanes & lanes_between(0, column, rect.start[0], rect.end[0]) {
                u16::MAX => block.fill(word),
                lanes => (0..block.len()).filter(|lane| lanes >> lane & 1 != 0).for_each(|lane| block[lane] = word),
            }
        }
    }
}

/// One sample of one attachment, where it meets a tile.
pub(super) struct Window<'w> {
    pub surface: &'w Surface,
    pub origin: [i32; 2],
    pub layer: u32,
    pub sample: u32,
    /// Relative to the tile.
    pub rect: Rect,
}

impl Window<'_> {
    /// Copies the pixels to the image with `STORE`, and otherwise from it. `planes` starts at the sample's first.
    ///
    /// # Safety
    /// The surface is live memory that contains the window, and no other thread writes there.
    pub unsafe fn copy<const STORE: bool>(&self, planes: &mut [u32]) {
        let copy = match self.surface.format.bytes {
            1 => Self::copy_texels::<1, STORE>,
            2 => Self::copy_texels::<2, STORE>,
            3 => Self::copy_texels::<3, STORE>,
            4 => Self::copy_texels::<4, STORE>,
            6 => Self::copy_texels::<6, STORE>,
            8 => Self::copy_texels::<8, STORE>,
            12 => Self::copy_texels::<12, STORE>,
            _ => Self::copy_texels::<16, STORE>,
        };
        // SAFETY: the caller's promise.
        unsafe { copy(self, planes) }
    }

    unsafe fn copy_texels<const BYTES: usize, const STORE: bool>(&self, planes: &mut [u32]) {
        let ([left, top], [right, bottom]) =
            (self.rect.start.map(|at| at as usize), self.rect.end.map(|at| at as usize));
        let row = |y: usize| {
            let pixel = [self.origin[0] as u32 + left as u32, self.origin[1] as u32 + y as u32];
            let first = self.surface.texel_address(pixel, self.layer, self.sample) as *mut [u8; BYTES];
            // SAFETY: the row is inside the window, and each is asked for once.
            unsafe { slice::from_raw_parts_mut(first, right - left) }
        };
        let singly = |planes: &mut [u32], texels: &mut [[u8; BYTES]], first_x: usize, y: usize| {
            for (x, texel) in (first_x..).zip(texels) {
                for word in 0..BYTES.div_ceil(4) {
                    exchange::<BYTES, STORE>(texel, word, &mut planes[word * PLANE_WORDS + word_index(x, y)]);
                }
            }
        };
        let mut y = top;
        while y < bottom {
            if y % 2 == 1 || y + 1 == bottom || left % 4 != 0 {
                singly(planes, row(y), left, y);
                y += 1;
                continue;
            }
            let ((upper, upper_rest), (lower, lower_rest)) =
                (row(y).as_chunks_mut::<4>(), row(y + 1).as_chunks_mut::<4>());
            let first = word_index(left, y);
            for (block, (upper, lower)) in upper.iter_mut().zip(lower).enumerate() {
                exchange_half_block::<BYTES, STORE>([upper, lower], &mut planes[first + block * 16..]);
            }
            singly(planes, upper_rest, right & !3, y);
            singly(planes, lower_rest, right & !3, y + 1);
            y += 2;
        }
    }
}

#[inline(always)]
fn exchange<const BYTES: usize, const STORE: bool>(texel: &mut [u8; BYTES], index: usize, word: &mut u32) {
    let part = &mut texel[4 * index..BYTES.min(4 * index + 4)];
    if STORE {
        part.copy_from_slice(&word.to_le_bytes()[..part.len()]);
    } else {
        let mut bytes = [0; 4];
        bytes[..part.len()].copy_from_slice(part);
        *word = u32::from_le_bytes(bytes);
    }
}

/// Works on copies, so that the compiler can turn the whole exchange into a few shuffles.
#[inline(always)]
fn exchange_half_block<const BYTES: usize, const STORE: bool>(rows: [&mut [[u8; BYTES]; 4]; 2], planes: &mut [u32]) {
    let mut texels = if STORE { [[[0; BYTES]; 4]; 2] } else { [*rows[0], *rows[1]] };
    for word in 0..BYTES.div_ceil(4) {
        let place: &mut [u32; 8] = planes[word * PLANE_WORDS..].first_chunk_mut().expect("the planes are whole");
        let mut words = *place;
        for (lane, value) in words.iter_mut().enumerate() {
            exchange::<BYTES, STORE>(&mut texels[lane >> 1 & 1][lane & 1 | lane >> 1 & 2], word, value);
        }
        if !STORE {
            *place = words;
        }
    }
    if STORE {
        (*rows[0], *rows[1]) = (texels[0], texels[1]);
    }
}
