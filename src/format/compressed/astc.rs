//! The LDR profile of ASTC, as the Khronos Data Format Specification defines it.

use super::sequence::{self, Range, field};
use std::array;

/// Magenta.
const ERROR: [u8; 4] = [255, 0, 255, 255];

const MAX_WEIGHTS: usize = 64;
const MAX_COLOR_VALUES: usize = 18;

type Rgba = [i32; 4];

/// `texels` is the whole footprint. The codes are exact for sRGB, and within one of exact for the finer UNORM.
pub(super) fn decode(block: u128, footprint: [u32; 2], texels: &mut [[u8; 4]]) {
    if field(block, 0, 9) == 0x1fc {
        return texels.fill(constant(block).unwrap_or(ERROR));
    }
    let Some(parts) = Grid::new(block, footprint).and_then(|grid| Parts::new(block, grid)) else {
        return texels.fill(ERROR);
    };
    let [width, height] = footprint;
    let partitions = Partitions::new(field(block, 13, 10), parts.partitions, width * height < 31);
    // In sixteenths of a step of the grid.
    let places: [[u32; 12]; 2] = array::from_fn(|axis| {
        let scale = (1024 + footprint[axis] / 2) / (footprint[axis] - 1) * (parts.grid.size[axis] - 1);
        array::from_fn(|texel| (scale * texel as u32 + 32) >> 6)
    });
    // With a channel in each quarter of a number, one product weighs all four.
    let spread = |color: Rgba| color.iter().rfold(0, |high, &level| high << 16 | level as u64);
    let ends = parts.ends.map(|ends| ends.unwrap_or([ERROR.map(i32::from); 2]).map(spread));
    for (y, row) in texels.chunks_mut(width as usize).enumerate() {
        for (x, texel) in row.iter_mut().enumerate() {
            let [low, high] = ends[partitions.of(x as u32, y as u32)];
            let mix = |plane| {
                let weight = parts.weight(plane, [places[0][x], places[1][y]]);
                let bytes = ((low * (64 - weight) + high * weight + 0x0020_0020_0020_0020) >> 6).to_le_bytes();
                [bytes[0], bytes[2], bytes[4], bytes[6]]
            };
            *texel = mix(0);
            if let Some(channel) = parts.second_plane {
                texel[channel] = mix(1)[channel];
            }
        }
    }
}

/// The colour of a void-extent block.
fn constant(block: u128) -> Option<[u8; 4]> {
    let [left, right, top, bottom] = [12, 25, 38, 51].map(|at| field(block, at, 13));
    let has_extent = left & right & top & bottom != 0x1fff;
    let is_hdr = field(block, 9, 1) != 0;
    let is_valid = !is_hdr && (!has_extent || (left < right && top < bottom));
    is_valid.then(|| [72, 88, 104, 120].map(|at| field(block, at, 8) as u8))
}

/// The shape of a block's weights.
struct Grid {
    size: [u32; 2],
    planes: u32,
    range: usize,
}

impl Grid {
    fn new(block: u128, footprint: [u32; 2]) -> Option<Grid> {
        let bits = |lowest, count| field(block, lowest, count);
        let (a, b) = (bits(5, 2), bits(7, 2));
        let (mut is_fine, mut is_dual) = (bits(9, 1), bits(10, 1));
        let (size, range) = match (bits(0, 2), bits(2, 2)) {
            (0, 0) => return None,
            (0, range) => match (b, a) {
                (0, _) => ([12, a + 2], range),
                (1, _) => ([a + 2, 12], range),
                (2, _) => {
                    (is_fine, is_dual) = (0, 0);
                    ([a + 6, bits(9, 2) + 6], range)
                }
                (_, 0) => ([6, 10], range),
                (_, 1) => ([10, 6], range),
                _ => return None,
            },
            (range, 0) => ([b + 4, a + 2], range),
            (range, 1) => ([b + 8, a + 2], range),
            (range, 2) => ([a + 2, b + 8], range),
            (range, _) if b < 2 => ([a + 2, b + 6], range),
            (range, _) => ([b, a + 2], range),
        };
        let grid = Grid { size, planes: 1 + is_dual, range: ((range << 1 | bits(4, 1)) - 2 + 6 * is_fine) as usize };
        let fits = size[0] <= footprint[0] && size[1] <= footprint[1] && grid.count() as usize <= MAX_WEIGHTS;
        (fits && (24..=96).contains(&grid.length())).then_some(grid)
    }

    fn count(&self) -> u32 {
        self.size[0] * self.size[1] * self.planes
    }

    fn length(&self) -> u32 {
        Range::new(self.range).length(self.count())
    }
}

/// What a valid block holds.
struct Parts {
    grid: Grid,
    /// With room for the neighbours of the last, whose share is zero.
    weights: [u8; 2 * MAX_WEIGHTS],
    /// The channel that has weights of its own.
    second_plane: Option<usize>,
    partitions: u32,
    /// None for a partition with HDR end points.
    ends: [Option<[Rgba; 2]>; 4],
}

impl Parts {
    fn new(block: u128, grid: Grid) -> Option<Parts> {
        let partitions = field(block, 11, 2) + 1;
        // The weights run down from the top, and more fields are taken from below them.
        let mut top = 128 - grid.length();
        let mut take = |count| {
            top -= count;
            field(block, top, count)
        };
        let (modes, start) = match (partitions, field(block, 23, 2)) {
            (1, _) => ([field(block, 13, 4); 4], 17),
            (_, 0) => ([field(block, 25, 4); 4], 29),
            (_, class) => {
                let bits = take(3 * partitions - 4) << 4 | field(block, 25, 4);
                let mode = |at: u32| (class - 1 + (bits >> at & 1)) << 2 | bits >> (partitions + 2 * at) & 3;
                ([0, 1, 2, 3].map(mode), 29)
            }
        };
        let second_plane = (grid.planes == 2).then(|| take(2) as usize);
        let modes = &modes[..partitions as usize];
        let value_count = |mode: u32| 2 * (mode as usize / 4 + 1);
        let count: usize = modes.iter().copied().map(value_count).sum();
        if count > MAX_COLOR_VALUES || (partitions == 4 && second_plane.is_some()) {
            return None;
        }
        let fits = |&range: &usize| start + Range::new(range).length(count as u32) <= top;
        let range = (sequence::FIRST_COLOR_RANGE..sequence::RANGES).rfind(fits)?;
        let mut values = [0; MAX_COLOR_VALUES + 8];
        Range::new(range).read(block >> start, &sequence::COLORS[range], &mut values[..count]);
        let (mut ends, mut first) = ([None; 4], 0);
        for (ends, &mode) in ends.iter_mut().zip(modes) {
            *ends = end_points(mode, array::from_fn(|index| values[first + index].into()));
            first += value_count(mode);
        }
        let mut weights = [0; 2 * MAX_WEIGHTS];
        let used = &mut weights[..grid.count() as usize];
        Range::new(grid.range).read(block.reverse_bits(), &sequence::WEIGHTS[grid.range], used);
        Some(Parts { grid, weights, second_plane, partitions, ends })
    }

    /// The bilinear mixture of the four weights around a place.
    #[inline(always)]
    fn weight(&self, plane: u32, [x, y]: [u32; 2]) -> u64 {
        let (across, down) = (self.grid.planes, self.grid.planes * self.grid.size[0]);
        let first = plane + x / 16 * across + y / 16 * down;
        let at = |step: u32| u32::from(self.weights[(first + step) as usize % self.weights.len()]);
        let (right, below) = (x % 16, y % 16);
        let both = (right * below + 8) >> 4;
        let near = at(0) * (16 + both - right - below) + at(across) * (right - both);
        ((near + at(down) * (below - both) + at(down + across) * both + 8) >> 4).into()
    }
}

fn end_points(mode: u32, v: [i32; 8]) -> Option<[Rgba; 2]> {
    // In the modes with an offset, its top bit belongs to the base.
    let pairs: [[i32; 2]; 4] = array::from_fn(|index| match [v[2 * index], v[2 * index + 1]] {
        [base, offset] if matches!(mode, 5 | 9 | 13) => {
            let base = base >> 1 | offset & 0x80;
            [base, base + (offset << 25 >> 26)]
        }
        pair => pair,
    });
    let ends = |channels: [[i32; 2]; 4]| [0, 1].map(|end| channels.map(|pair| pair[end]));
    let grey = |level, alpha| ends([level, level, level, alpha]);
    let opaque = [255; 2];
    let ends = match mode {
        0 => grey(pairs[0], opaque),
        1 => grey([0, v[1] & 0x3f].map(|offset| (v[0] >> 2 | v[1] & 0xc0) + offset), opaque),
        4 | 5 => grey(pairs[0], pairs[1]),
        6 | 10 => {
            let scaled = |level: i32| [(level * v[3]) >> 8, level];
            ends([scaled(v[0]), scaled(v[1]), scaled(v[2]), if mode == 10 { pairs[2] } else { opaque }])
        }
        8 | 9 | 12 | 13 => {
            let [low, high] = ends([pairs[0], pairs[1], pairs[2], if mode >= 12 { pairs[3] } else { opaque }]);
            let brightness = |color: Rgba| color[0] + color[1] + color[2];
            let towards_blue = |[red, green, blue, alpha]: Rgba| [(red + blue) >> 1, (green + blue) >> 1, blue, alpha];
            if brightness(high) >= brightness(low) { [low, high] } else { [high, low].map(towards_blue) }
        }
        _ => return None,
    };
    Some(ends.map(|color| color.map(|level| level.clamp(0, 255))))
}

/// A texel belongs to the partition whose sawtooth is highest there.
struct Partitions {
    count: u32,
    /// For each, the slopes in x and y, and the phase.
    waves: [[u32; 3]; 4],
}

impl Partitions {
    fn new(seed: u32, count: u32, is_small: bool) -> Partitions {
        let mut hash = seed + (count - 1) * 1024;
        hash = (hash ^ hash >> 15).wrapping_mul(0xeede_0891);
        hash ^= hash >> 5;
        hash = hash.wrapping_mul(0x1_0001);
        hash ^= hash >> 7;
        hash ^= hash >> 3;
        hash ^= hash << 6;
        hash ^= hash >> 17;
        let mut shifts = [if count == 3 { 6 } else { 5 }, if seed & 2 != 0 { 4 } else { 5 }];
        shifts.rotate_left(seed as usize & 1);
        let slope = |nibble: usize| (hash >> (4 * nibble) & 15).pow(2) >> shifts[nibble % 2] << u32::from(is_small);
        let wave = |at: usize| [slope(2 * at), slope(2 * at + 1), hash >> (14 - 4 * at)];
        Partitions { count, waves: array::from_fn(|at| if at < count as usize { wave(at) } else { [0; 3] }) }
    }

    fn of(&self, x: u32, y: u32) -> usize {
        if self.count == 1 {
            return 0;
        }
        // The first wins a tie.
        let rank =
            |at: usize| (self.waves[at][0] * x + self.waves[at][1] * y + self.waves[at][2]) % 64 * 4 + 3 - at as u32;
        3 - rank(0).max(rank(1)).max(rank(2)).max(rank(3)) as usize % 4
    }
}
