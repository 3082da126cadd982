//! From one coordinate to a position among texels, by the sampler's address mode.
//!
//! A position is an integer, with zero at the centre of the first texel. It is in range whatever the coordinate was.

use crate::{ir::Val, resource::FRACTION_BITS};
use ash::vk::SamplerAddressMode as Mode;

/// A whole texel or level, in fixed point.
pub(super) const ONE: u32 = 1 << FRACTION_BITS;

/// Beyond the limits on offsets.
const MAX_OFFSET: i32 = 128;

/// A coordinate that has been brought near the image, which serves every level.
#[derive(Clone, Copy)]
pub(super) struct Axis<'b> {
    mode: Mode,
    unnormalized: bool,
    coordinate: Val<'b>,
    offset: Option<Val<'b>>,
}

/// A position before wrapping.
#[derive(Clone, Copy)]
pub(super) struct Position<'b> {
    mode: Mode,
    pub value: Val<'b>,
    /// The length of the level.
    end: Val<'b>,
    /// The length of a texel.
    unit: u32,
    /// Whether it may be further outside one period of a repeating mode than half a texel before its start.
    strays: bool,
}

/// Below one even when rounded, and for a NaN.
fn fraction(value: Val) -> Val {
    (value - value.floor()).min(1f32.next_down())
}

impl<'b> Axis<'b> {
    pub fn new(mode: Mode, unnormalized: bool, coordinate: Val<'b>, offset: Option<Val<'b>>) -> Axis<'b> {
        // Further out than any offset can undo, and still in range in fixed point.
        let limit = if unnormalized { 1 << 20 } else { 2 * MAX_OFFSET };
        let coordinate = match mode {
            Mode::REPEAT => fraction(coordinate),
            Mode::MIRRORED_REPEAT => fraction(coordinate * 0.5) * 2.0,
            _ => coordinate.clamp(-limit, limit),
        };
        Axis { mode, unnormalized, coordinate, offset: offset.map(|offset| offset.clamp(-MAX_OFFSET, MAX_OFFSET)) }
    }

    fn scale(&self, size: Val<'b>, unit: u32) -> Val<'b> {
        if self.unnormalized { self.coordinate.like(unit) } else { (size * unit).to_f32() }
    }

    fn position(&self, value: Val<'b>, size: Val<'b>, unit: u32) -> Position<'b> {
        let value = self.offset.map_or(value, |offset| value + offset * unit);
        Position { mode: self.mode, value, end: size * unit, unit, strays: self.offset.is_some() }
    }

    fn containing_texel(&self, size: Val<'b>) -> Val<'b> {
        (self.coordinate * self.scale(size, 1)).floor().nearest()
    }

    fn fixed_point(&self, size: Val<'b>) -> Val<'b> {
        self.coordinate.mul_add(self.scale(size, ONE), -0.5 * f64::from(ONE)).nearest()
    }

    /// In whole texels.
    pub fn nearest(&self, size: Val<'b>) -> Position<'b> {
        self.position(self.containing_texel(size), size, 1)
    }

    /// In fixed point. Where `blends` is false, it is the centre of the nearest texel.
    pub fn linear(&self, size: Val<'b>, blends: Val<'b>) -> Position<'b> {
        self.position(blends.select(self.fixed_point(size), self.containing_texel(size) * ONE), size, ONE)
    }

    /// In whole texels: the first or second of the two that a linear filter would blend.
    pub fn neighbour(&self, size: Val<'b>, which: u32) -> Position<'b> {
        Position { strays: true, ..self.position(self.fixed_point(size).sar(FRACTION_BITS) + which, size, 1) }
    }
}

impl<'b> Position<'b> {
    fn modulo(self, period: Val<'b>) -> Val<'b> {
        self.value - (self.value.to_f32() / period.to_f32()).floor().nearest() * period
    }

    /// The centre of the last texel.
    pub fn last(self) -> Val<'b> {
        self.end - self.unit
    }

    /// From zero to [`Position::last`], or when repeating, anywhere short of the end. Filtering across a mirror or a
    /// clamped edge blends a texel with itself, so those modes need never reach past its centre.
    pub fn wrapped(self) -> Val<'b> {
        let Position { value, end, unit, .. } = self;
        let folded = match self.mode {
            Mode::REPEAT if self.strays => return self.modulo(end),
            Mode::REPEAT if unit == 1 => return value,
            Mode::REPEAT => return value.minu(value + end),
            Mode::MIRRORED_REPEAT => {
                let value = if self.strays { self.modulo(end * 2) } else { value };
                value.min(end + self.last() - value)
            }
            Mode::MIRROR_CLAMP_TO_EDGE => value.max(-(unit as i32) - value),
            _ => value,
        };
        folded.clamp(0, self.last())
    }

    pub fn repeats(self) -> bool {
        self.mode == Mode::REPEAT
    }

    /// The indices of the texels on either side of a fixed-point position. At a texel's centre both are that texel.
    pub fn texels(self) -> [Val<'b>; 2] {
        let [first, second] = around(self.wrapped());
        [first, if self.repeats() { second.minu(second - (self.end >> FRACTION_BITS)) } else { second }]
    }

    /// The weight of the border colour, from zero to [`ONE`], if there is a border.
    pub fn border_weight(self) -> Option<Val<'b>> {
        let beyond = || (-self.value).max(self.value - self.last()).clamp(0, self.unit) * (ONE / self.unit);
        (self.mode == Mode::CLAMP_TO_BORDER).then(beyond)
    }
}

/// A fixed-point number rounded down, and rounded up.
pub(super) fn around(value: Val) -> [Val; 2] {
    [value.sar(FRACTION_BITS), (value + (ONE - 1)).sar(FRACTION_BITS)]
}
