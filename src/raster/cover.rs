//! Finds the samples of a tile that a triangle covers, a block at a time, exactly.

use crate::{
    ir::LANES,
    routine::{
        context::{Block, Coverage, Primitive},
        geometry::SUB_PIXEL_BITS,
        pixel::{BLOCK_BYTES, BLOCK_SIZE, BLOCKS_ACROSS, TILE_SIZE, lane_pixel, sample_positions},
    },
};
use fearless_simd::{i32x16, prelude::*};

const BLOCK: i32 = BLOCK_SIZE as i32;

/// For each axis and each count up to four, the lanes in that many first columns or rows of a block.
const LANES_BEFORE: [[u16; 5]; 2] = [[0, 0x0505, 0x0f0f, 0x5f5f, 0xffff], [0, 0x0033, 0x00ff, 0x33ff, 0xffff]];

/// The lanes of block `index` that are from `start` up to `end` on one axis.
#[inline(always)]
pub(super) fn lanes_between(axis: usize, index: i32, start: i32, end: i32) -> u16 {
    let before = |pixel: i32| LANES_BEFORE[axis][(pixel - index * BLOCK).clamp(0, BLOCK) as usize];
    before(end) & !before(start)
}

/// Each of the samples in `mask`, in the same lanes.
#[inline(always)]
pub(super) fn in_samples(lanes: u16, mask: Coverage) -> Coverage {
    mask.map(|mask| (u64::from(lanes) * 0x0001_0001_0001_0001) & mask)
}

/// Every lane of each sample whose bit is set.
pub(super) fn sample_lanes(sample_mask: u32, samples: u32) -> Coverage {
    let bits = (0..samples)
        .filter(|sample| sample_mask >> sample & 1 != 0)
        .fold(0u128, |bits, sample| bits | 0xffff << (16 * sample));
    [bits as u64, (bits >> 64) as u64]
}

/// An edge function that is not negative inside, in steps of whole pixels.
struct Edge<S: Simd, const SAMPLES: usize> {
    step: [i32; 2],
    /// At each sample of the tile's first pixel.
    at_origin: [i32; SAMPLES],
    /// What each lane of a block adds.
    in_block: i32x16<S>,
}

#[inline(always)]
fn edge<S: Simd, const SAMPLES: usize>(
    simd: S,
    primitive: &Primitive,
    from: usize,
    origin: [i32; 2],
) -> Edge<S, SAMPLES> {
    let (x, y, to) = (primitive.x[from], primitive.y[from], (from + 1) % 3);
    let step = [y - primitive.y[to], primitive.x[to] - x];
    // A sample on the edge belongs to the triangle only if this is a left or a top edge.
    let excluded = i64::from((step[0] < 0) | ((step[0] == 0) & (step[1] <= 0)));
    let along = |axis: usize, distance: i32| i64::from(step[axis]) * i64::from(distance);
    let at_corner =
        along(0, (origin[0] << SUB_PIXEL_BITS) - x) + along(1, (origin[1] << SUB_PIXEL_BITS) - y) - excluded;
    let mut at_origin = [0; SAMPLES];
    for (value, &[x, y]) in at_origin.iter_mut().zip(sample_positions(SAMPLES as u32)) {
        let exact = at_corner + ((along(0, x.into()) + along(1, y.into())) << (SUB_PIXEL_BITS - 4));
        // A tile spans less than this, so the clamp changes no sign.
        *value = (exact >> SUB_PIXEL_BITS).clamp(-1 << 30, 1 << 30) as i32;
    }
    const PIXELS: [[i32; LANES]; 2] = {
        let (mut pixels, mut lane) = ([[0; LANES]; 2], 0);
        while lane < LANES {
            (pixels[0][lane], pixels[1][lane]) = (lane_pixel(lane)[0] as i32, lane_pixel(lane)[1] as i32);
            lane += 1;
        }
        pixels
    };
    let in_block = i32x16::from_slice(simd, &PIXELS[0]) * step[0] + i32x16::from_slice(simd, &PIXELS[1]) * step[1];
    Edge { step, at_origin, in_block }
}

#[inline(always)]
fn not_negative<S: Simd>([a, b, c]: [i32x16<S>; 3]) -> u16 {
    !((a | b | c).simd_lt(0).to_bitmask() as u16)
}

/// The blocks of a row that the triangle may touch, and those that it wholly covers, with a bit for each.
#[inline(always)]
fn classify_row<S: Simd, const SAMPLES: usize>(simd: S, edges: &[Edge<S, SAMPLES>; 3], row: i32) -> (u16, u16) {
    let columns = i32x16::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) * BLOCK;
    let (mut most, mut least) = ([columns; 3], [columns; 3]);
    for (index, Edge { step, at_origin, .. }) in edges.iter().enumerate() {
        let corners = columns * step[0] + row * BLOCK * step[1];
        let extreme = |pick: fn(i32, i32) -> i32| {
            at_origin.iter().fold(at_origin[0], |best, &value| pick(best, value))
                + (pick(step[0], 0) + pick(step[1], 0)) * (BLOCK - 1)
        };
        (most[index], least[index]) = (corners + extreme(i32::max), corners + extreme(i32::min));
    }
    (not_negative(most), not_negative(least))
}

/// Writes the covered blocks to the start of `blocks`, which has room for a whole tile, and gives their number.
/// `offset` names the primitive, and `samples` are those that the sample mask allows.
#[inline(always)]
pub(super) fn cover<S: Simd, const SAMPLES: usize>(
    simd: S,
    primitive: &Primitive,
    offset: u32,
    origin: [i32; 2],
    samples: Coverage,
    blocks: &mut [Block],
) -> usize {
    let within = |corner: usize, axis: usize| i32::from(primitive.bounds[corner][axis]) - origin[axis];
    let start = [within(0, 0).max(0), within(0, 1).max(0)];
    let end = [within(1, 0).min(TILE_SIZE as i32), within(1, 1).min(TILE_SIZE as i32)];
    if start[0] >= end[0] || start[1] >= end[1] {
        return 0;
    }
    let edges: [Edge<S, SAMPLES>; 3] =
        [edge(simd, primitive, 0, origin), edge(simd, primitive, 1, origin), edge(simd, primitive, 2, origin)];
    let (first_column, last_column) = (start[0] >> 2, (end[0] - 1) >> 2);
    let columns = (u16::MAX << first_column) & (u16::MAX >> (15 - last_column));
    let mut count = 0;
    for row in start[1] >> 2..(end[1] + BLOCK - 1) >> 2 {
        let (touched, whole) =
            if last_column - first_column < 3 { (columns, 0) } else { classify_row(simd, &edges, row) };
        let row_lanes = lanes_between(1, row, start[1], end[1]);
        let mut left = touched & columns;
        while left != 0 {
            let column = left.trailing_zeros() as i32;
            left &= left - 1;
            let mut coverage = in_samples(row_lanes & lanes_between(0, column, start[0], end[0]), samples);
            if whole >> column & 1 == 0 {
                let mut inside = [0; 2];
                for sample in 0..SAMPLES {
                    let mut values = [edges[0].in_block; 3];
                    for (value, edge) in values.iter_mut().zip(&edges) {
                        *value = edge.in_block
                            + (edge.at_origin[sample] + (edge.step[0] * column + edge.step[1] * row) * BLOCK);
                    }
                    inside[sample / 4] |= u64::from(not_negative(values)) << (sample % 4 * 16);
                }
                coverage = [coverage[0] & inside[0], coverage[1] & inside[1]];
            }
            blocks[count] = Block {
                coverage,
                primitive: offset,
                place: (row as u32 * BLOCKS_ACROSS + column as u32) * BLOCK_BYTES,
            };
            count += usize::from(coverage[0] | coverage[1] != 0);
        }
    }
    count
}
