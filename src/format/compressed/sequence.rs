//! ASTC's integer sequences, in which a value is some plain bits under a digit in base three or five.

use std::{array, sync::LazyLock};

/// The values below `base << bits`.
#[derive(Clone, Copy)]
pub(super) struct Range {
    base: u32,
    bits: u32,
}

/// In rising order. Weights use the first twelve.
const LEVELS: [u32; 21] = [2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 80, 96, 128, 160, 192, 256];

/// The coarsest range of colours.
pub(super) const FIRST_COLOR_RANGE: usize = 4;
pub(super) const RANGES: usize = LEVELS.len();

/// For a number of levels: where the plain bits go in the specification's `B`, `b` being bit 1, and its `C`.
type Scaling = (u32, &'static str, u32);

const COLOR_SCALINGS: [Scaling; 11] = [
    (6, "", 204),
    (10, "", 113),
    (12, "b000b0bb0", 93),
    (20, "b0000bb00", 54),
    (24, "cb000cbcb", 44),
    (40, "cb0000cbc", 26),
    (48, "dcb000dcb", 22),
    (80, "dcb0000dc", 13),
    (96, "edcb000ed", 11),
    (160, "edcb0000e", 6),
    (192, "fedcb000f", 5),
];
const WEIGHT_SCALINGS: [Scaling; 5] =
    [(6, "", 50), (10, "", 28), (12, "b000b0b", 23), (20, "b0000b0", 13), (24, "cb000cb", 11)];

/// For each range, what its values stand for.
pub(super) type Meanings = [[u8; 256]; RANGES];

/// From 0 to 255.
pub(super) static COLORS: LazyLock<Meanings> = LazyLock::new(|| meanings(8, &COLOR_SCALINGS));

/// From 0 to 64.
pub(super) static WEIGHTS: LazyLock<Meanings> =
    LazyLock::new(|| meanings(6, &WEIGHT_SCALINGS).map(|row| row.map(|weight| weight + u8::from(weight > 32))));

fn meanings(width: u32, scalings: &[Scaling]) -> Meanings {
    let meaning = |index: usize, value: u32| {
        let Range { base, bits } = Range::new(index);
        let ones = (1 << width) - 1;
        match scalings.iter().find(|scaling| scaling.0 == LEVELS[index]) {
            Some(&(_, pattern, step)) => {
                let bit = |letter: u8| if letter == b'0' { 0 } else { value >> (letter - b'a') & 1 };
                let spread = pattern.bytes().fold(0, |spread, letter| spread << 1 | bit(letter));
                (((value >> bits) * step + spread) >> 2) ^ (ones * (value & 1))
            }
            None if base == 1 => {
                (0..width.div_ceil(bits)).fold(0, |copies, at| copies | value << width >> (bits * (at + 1)))
            }
            None => (value * ones + base / 2) / (LEVELS[index] - 1),
        }
    };
    array::from_fn(|index| array::from_fn(|value| meaning(index, value as u32 % LEVELS[index]) as u8))
}

pub(super) fn field(bits: u128, lowest: u32, count: u32) -> u32 {
    (bits >> lowest) as u32 & ((1 << count) - 1)
}

fn trits(packed: u128) -> [u8; 5] {
    let t = |lowest, count| field(packed, lowest, count);
    let (rest, fourth, fifth) = match (t(2, 3), t(5, 2)) {
        (7, _) => (t(5, 3) << 2 | t(0, 2), 2, 2),
        (_, 3) => (t(0, 5), t(7, 1), 2),
        _ => (t(0, 5), t(5, 2), t(7, 1)),
    };
    let (first, second, third) = match (rest & 3, rest >> 2 & 3) {
        (3, middle) => (middle.min(2), rest >> 4, 2),
        (low, 3) => (low, 2, 2),
        (low, middle) => (low, middle, rest >> 4),
    };
    [first, second, third, fourth, fifth].map(|digit| digit as u8)
}

fn quints(packed: u128) -> [u8; 5] {
    let q = |lowest, count| field(packed, lowest, count);
    let split = |rest: u32, third| if rest & 7 == 5 { [rest >> 3, 4, third] } else { [rest & 7, rest >> 3, third] };
    let [first, second, third] = match (q(1, 2), q(5, 2)) {
        (3, 0) => [4, 4, if q(0, 1) == 1 { 4 } else { q(3, 2) }],
        (3, high) => split(q(3, 2) << 3 | (high ^ 3) << 1 | q(0, 1), 4),
        (_, high) => split(q(0, 5), high),
    };
    [first, second, third, 0, 0].map(|digit| digit as u8)
}

impl Range {
    pub fn new(index: usize) -> Range {
        let bits = LEVELS[index].trailing_zeros();
        Range { base: LEVELS[index] >> bits, bits }
    }

    /// The bits in a sequence of `count` values.
    pub fn length(self, count: u32) -> u32 {
        let digits = match self.base {
            3 => (8 * count).div_ceil(5),
            5 => (7 * count).div_ceil(3),
            _ => 0,
        };
        count * self.bits + digits
    }

    /// Fills `values` from a sequence that starts at bit zero and is shorter than a block.
    pub fn read(self, mut stream: u128, meanings: &[u8; 256], values: &mut [u8]) {
        // The digits of a group are packed together, and a piece of the result follows each value's plain bits.
        let pieces: &[u32] = match self.base {
            3 => &[2, 2, 1, 2, 1],
            5 => &[3, 2, 2],
            _ => &[0; 5],
        };
        // A last group that is not full lacks some pieces, which count as zeros.
        stream &= (1 << self.length(values.len() as u32)) - 1;
        for group in values.chunks_mut(pieces.len()) {
            let (mut packed, mut filled) = (0, 0);
            for (value, &piece) in group.iter_mut().zip(pieces) {
                *value = field(stream, 0, self.bits) as u8;
                packed |= field(stream, self.bits, piece) << filled;
                filled += piece;
                stream >>= self.bits + piece;
            }
            let digits = if self.base == 5 { quints(packed.into()) } else { trits(packed.into()) };
            for (value, digit) in group.iter_mut().zip(digits) {
                *value = meanings[(usize::from(digit) << self.bits | usize::from(*value)) % 256];
            }
        }
    }
}
