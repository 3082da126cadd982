//! ETC2 and EAC, as the Khronos Data Format Specification defines them.

use std::array;

/// Eight bytes, read as one big-endian number.
#[derive(Clone, Copy)]
struct Block(u64);

impl Block {
    fn new(bytes: &[u8]) -> Block {
        Block(u64::from_be(bytemuck::pod_read_unaligned(&bytes[..8])))
    }

    fn bits(self, lowest: usize, count: usize) -> i32 {
        (self.0 >> lowest) as i32 & ((1 << count) - 1)
    }

    /// Joins runs of bits, each given as its lowest bit and its length, and repeats them to fill a byte.
    #[inline(always)]
    fn level(self, runs: &[(usize, usize)]) -> i32 {
        let value = runs.iter().fold(0, |value, &(lowest, count)| value << count | self.bits(lowest, count));
        widen(value, runs.iter().map(|run| run.1).sum())
    }
}

fn widen(value: i32, bits: usize) -> i32 {
    value << (8 - bits) | value >> (2 * bits - 8)
}

/// Blocks count their texels down the columns.
fn by_columns(texel: usize) -> usize {
    texel % 4 * 4 + texel / 4
}

type Rgb = [i32; 3];

fn opaque(color: Rgb, offset: i32) -> u32 {
    let [red, green, blue] = color.map(|level| (level + offset).clamp(0, 255) as u8);
    u32::from_le_bytes([red, green, blue, 255])
}

const MODIFIERS: [[i32; 2]; 8] = [[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]];
const DISTANCES: [i32; 8] = [3, 6, 11, 16, 23, 32, 41, 64];

pub(super) fn color(bytes: &[u8], punchthrough: bool) -> [u32; 16] {
    let block = Block::new(bytes);
    let flag = block.bits(33, 1) != 0;
    let has_holes = punchthrough && !flag;
    let bases = [59, 51, 43].map(|at| block.bits(at, 5));
    let sums: Rgb = array::from_fn(|channel| bases[channel] + (block.bits(56 - 8 * channel, 3) << 29 >> 29));
    let modulate = |colors: [Rgb; 2]| {
        array::from_fn(|half| {
            let [small, large] = MODIFIERS[block.bits(37 - 3 * half, 3) as usize];
            [if has_holes { 0 } else { small }, large, -small, -large].map(|offset| opaque(colors[half], offset))
        })
    };
    // A sum that overflows selects another mode.
    let mut palettes: [[u32; 4]; 2] = match sums.iter().position(|sum| !(0..32).contains(sum)) {
        _ if !punchthrough && !flag => modulate([[60, 52, 44], [56, 48, 40]].map(|color| nibbles(block, color))),
        None => modulate([bases, sums].map(|color| color.map(|level| widen(level, 5)))),
        Some(0) => [t_palette(block); 2],
        Some(1) => [h_palette(block); 2],
        Some(_) => return planar(block),
    };
    if has_holes {
        palettes.iter_mut().for_each(|palette| palette[2] = 0);
    }
    // A bit for each texel of the second half, which is the lower one if the block is flipped.
    let second_half = if block.bits(32, 1) != 0 { 0xcccc } else { 0xff00 };
    let mut texels = [0; 16];
    for (texel, at) in texels.iter_mut().zip((0..).map(by_columns)) {
        *texel = palettes[second_half >> at & 1][(block.bits(16 + at, 1) << 1 | block.bits(at, 1)) as usize];
    }
    texels
}

fn nibbles(block: Block, places: [usize; 3]) -> Rgb {
    places.map(|at| block.level(&[(at, 4)]))
}

fn t_palette(block: Block) -> [u32; 4] {
    let first = [block.level(&[(59, 2), (56, 2)]), block.level(&[(52, 4)]), block.level(&[(48, 4)])];
    let second = nibbles(block, [44, 40, 36]);
    let distance = DISTANCES[(block.bits(34, 2) << 1 | block.bits(32, 1)) as usize];
    [opaque(first, 0), opaque(second, distance), opaque(second, 0), opaque(second, -distance)]
}

fn h_palette(block: Block) -> [u32; 4] {
    let first = [block.level(&[(59, 4)]), block.level(&[(56, 3), (52, 1)]), block.level(&[(51, 1), (47, 3)])];
    let second = nibbles(block, [43, 39, 35]);
    let distance = DISTANCES[(block.bits(34, 1) << 2 | block.bits(32, 1) << 1 | i32::from(first >= second)) as usize];
    [opaque(first, distance), opaque(first, -distance), opaque(second, distance), opaque(second, -distance)]
}

fn planar(block: Block) -> [u32; 16] {
    let origin = [block.level(&[(57, 6)]), block.level(&[(56, 1), (49, 6)]), block.level(&[(48, 1), (43, 2), (39, 3)])];
    let right = [block.level(&[(34, 5), (32, 1)]), block.level(&[(25, 7)]), block.level(&[(19, 6)])];
    let below = [block.level(&[(13, 6)]), block.level(&[(6, 7)]), block.level(&[(0, 6)])];
    array::from_fn(|texel| {
        let (x, y) = (texel as i32 % 4, texel as i32 / 4);
        let level = |c: usize| (x * (right[c] - origin[c]) + y * (below[c] - origin[c]) + 4 * origin[c] + 2) >> 2;
        opaque(array::from_fn(level), 0)
    })
}

/// The modifiers of indices 4 to 7. Those of 0 to 3 are their complements.
const EAC_MODIFIERS: [[i32; 4]; 16] = [
    [2, 5, 8, 14],
    [2, 6, 9, 12],
    [1, 4, 7, 12],
    [1, 3, 5, 12],
    [2, 5, 7, 11],
    [2, 6, 8, 10],
    [3, 6, 7, 10],
    [2, 4, 7, 10],
    [1, 5, 7, 9],
    [1, 4, 7, 9],
    [1, 3, 7, 9],
    [1, 4, 6, 9],
    [2, 3, 6, 9],
    [0, 1, 2, 9],
    [3, 5, 7, 8],
    [2, 4, 6, 8],
];

/// `value` is given the multiplier and a modifier.
fn eac<T: Copy>(bytes: &[u8], value: impl Fn(i32, i32) -> T) -> [T; 16] {
    let block = Block::new(bytes);
    let modifiers = EAC_MODIFIERS[block.bits(48, 4) as usize];
    let modifier = |index: usize| if index < 4 { !modifiers[index] } else { modifiers[index - 4] };
    let palette: [T; 8] = array::from_fn(|index| value(block.bits(52, 4), modifier(index)));
    array::from_fn(|texel| palette[block.bits(45 - 3 * by_columns(texel), 3) as usize])
}

pub(super) fn alpha(bytes: &[u8]) -> [u8; 16] {
    eac(bytes, |multiplier, modifier| (i32::from(bytes[0]) + multiplier * modifier).clamp(0, 255) as u8)
}

/// A channel of eleven bits, widened to sixteen.
pub(super) fn eleven(bytes: &[u8], is_signed: bool) -> [u16; 16] {
    eac(bytes, |multiplier, modifier| {
        let offset = (multiplier * 8).max(1) * modifier;
        if is_signed {
            let value = (i32::from(bytes[0] as i8).max(-127) * 8 + offset).clamp(-1023, 1023);
            (value.signum() * (value.abs() << 5 | value.abs() >> 5)) as u16
        } else {
            let value = (i32::from(bytes[0]) * 8 + 4 + offset).clamp(0, 2047);
            (value << 5 | value >> 6) as u16
        }
    })
}
