//! The circular functions and their inverses.

use super::{odd_polynomial, polynomial, times_sign};
use crate::ir::Val;
use std::f32::consts::{FRAC_1_PI, FRAC_PI_2, PI};

/// Splits an angle into whole half turns and a rest within ±1/2. The rest is in range however large the angle is, and
/// is off by no more than the angle's own rounding.
fn half_turns(angle: Val) -> (Val, Val) {
    let turns = angle * FRAC_1_PI;
    (turns.nearest(), turns - turns.round_even())
}

fn negated_if_odd<'b>(value: Val<'b>, count: Val<'b>) -> Val<'b> {
    (value.to_bits() ^ (count << 31)).as_float()
}

/// Reaches 1 and never passes it.
fn sin_pi(rest: Val) -> Val {
    odd_polynomial(rest, &[PI, -5.167_431, 2.543_891_7, -0.5586067])
}

/// The roots are factored out, which keeps the relative error small beside them.
fn cos_pi(rest: Val) -> Val {
    let square = rest * rest;
    polynomial(square, &[1.0, -0.934_784_8, 0.319_078_06, -0.054_287_083]) * square.mul_add(-4.0, 1.0)
}

pub fn sin(x: Val) -> Val {
    let (whole, rest) = half_turns(x);
    negated_if_odd(sin_pi(rest), whole)
}

pub fn cos(x: Val) -> Val {
    let (whole, rest) = half_turns(x);
    negated_if_odd(cos_pi(rest), whole)
}

pub fn tan(x: Val) -> Val {
    let (_, rest) = half_turns(x);
    sin_pi(rest) / cos_pi(rest)
}

/// For `x` within ±1/2, `(true, asin |x|)`; otherwise `(false, acos |x| / 2)`.
fn arcsine_kernel(x: Val) -> (Val, Val) {
    let size = x.abs();
    let small = size.le(0.5);
    let sine = small.select(size, size.mul_add(-0.5, 0.5).sqrt());
    (small, odd_polynomial(sine, &[1.0, 0.166_820_63, 0.071_594_96, 0.065_132_82]))
}

pub fn asin(x: Val) -> Val {
    let (small, angle) = arcsine_kernel(x);
    times_sign(small.select(angle, angle.mul_add(-2.0, FRAC_PI_2)), x)
}

pub fn acos(x: Val) -> Val {
    let (small, angle) = arcsine_kernel(x);
    let angle = times_sign(angle, x);
    small.select(x.like(FRAC_PI_2) - angle, angle.mul_add(2.0, x.lt(0.0).select(x.like(PI), 0.0)))
}

/// The angle in the first quadrant whose tangent is `ratio`, which is at most 1, or its reciprocal if `steep`.
fn quadrant_angle<'b>(ratio: Val<'b>, steep: Val<'b>) -> Val<'b> {
    let angle = odd_polynomial(ratio, &[1.0, -0.332_040_07, 0.186_158_14, -0.092_788_7, 0.024_068_905]);
    steep.select(ratio.like(FRAC_PI_2) - angle, angle)
}

pub fn atan(x: Val) -> Val {
    let size = x.abs();
    times_sign(quadrant_angle((1.0 / size).min(size), size.gt(1.0)), x)
}

pub fn atan2<'b>(y: Val<'b>, x: Val<'b>) -> Val<'b> {
    let steep = y.abs().gt(x.abs());
    let (low, high) = (steep.select(x.abs(), y.abs()), steep.select(y.abs(), x.abs()));
    // Two zeros count as flat and two infinities as diagonal.
    let ratio = low.eq(high).select(high.gt(0.0).select(x.like(1.0), 0.0), low / high);
    let angle = quadrant_angle(ratio, steep);
    times_sign(x.to_bits().lt(0).select(x.like(PI) - angle, angle), y)
}
