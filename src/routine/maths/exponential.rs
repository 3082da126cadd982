//! Exponentials, logarithms and the hyperbolic functions.

use super::{odd_polynomial, polynomial, times_sign};
use crate::ir::Val;
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding a small whole number to this leaves it in the low bits.
const TWO_TO_23: f32 = 8_388_608.0;

/// Exact for whole numbers. Results below the normal range become zero.
pub fn exp2(x: Val) -> Val {
    // In this order the bounds let a NaN through.
    let x = x.like(128.0).min(x.like(-127.0).max(x));
    let whole = x.floor();
    let scale = ((whole + (TWO_TO_23 + 127.0)).to_bits() << 23).as_float();
    polynomial(x - whole, &[1.0, 0.693_152_96, 0.240_147_14, 0.055_855_21, 0.008_947_865, 0.001_896_799]) * scale
}

pub fn exp(x: Val) -> Val {
    exp2(x * LOG2_E)
}

/// Of a positive normal number, infinity or NaN, times two to the power `exponent`.
fn log2_of_normal<'b>(x: Val<'b>, exponent: Val<'b>) -> Val<'b> {
    const SERIES: [f32; 8] = [
        1.442_694_8,
        -0.721_357_1,
        0.480_939_45,
        -0.360_087_75,
        0.286_707_76,
        -0.250_063_96,
        0.236_885_68,
        -0.145_752_16,
    ];
    let split = x.to_bits() - FRAC_1_SQRT_2.to_bits();
    let excess = ((split & 0x7f_ffff) + FRAC_1_SQRT_2.to_bits()).as_float() - 1.0;
    let finite = polynomial(excess, &SERIES).mul_add(excess, (split.sar(23) + exponent).to_f32());
    // The difference is below any finite logarithm, unless it is itself infinite or NaN.
    finite.max(x - f32::MAX)
}

/// Exact for powers of two.
pub fn log2(x: Val) -> Val {
    let tiny = x.lt(f32::MIN_POSITIVE);
    let result = log2_of_normal(tiny.select(x * TWO_TO_23, x), tiny.select(x.builder.i32(-23), 0));
    x.le(0.0).select(x.eq(0.0).select(x.like(f32::NEG_INFINITY), f32::NAN), result)
}

pub fn log(x: Val) -> Val {
    log2(x) * LN_2
}

/// Vulkan leaves a negative base undefined. It counts as zero here, as a denormal one does, unless the exponent is a
/// small constant whole number, which is multiplied out.
pub fn pow<'b>(x: Val<'b>, y: Val<'b>) -> Val<'b> {
    let constant = y.as_constant().map(|bits| f32::from_bits(bits as u32));
    if let Some(count) = constant.filter(|count| count.fract() == 0.0 && (1.0..=256.0).contains(count)) {
        let count = count as u32;
        let step = |power: Val<'b>, bit: u32| if count >> bit & 1 == 1 { power * power * x } else { power * power };
        return (0..count.ilog2()).rev().fold(x, step);
    }
    // A finite logarithm of zero makes its zeroth power 1.
    exp2(y * x.lt(f32::MIN_POSITIVE).select(x.like(f32::MIN), log2_of_normal(x, x.builder.u32(0))))
}

/// An odd function, from its Taylor series near zero, where `large` would cancel.
fn odd_function<'b>(x: Val<'b>, series: [f32; 3], large: impl Fn(Val<'b>) -> Val<'b>) -> Val<'b> {
    x.abs().lt(0.0625).select(odd_polynomial(x, &series), times_sign(large(x.abs()), x))
}

pub fn sinh(x: Val) -> Val {
    odd_function(x, [1.0, 1.0 / 6.0, 1.0 / 120.0], |size| exp(size).mul_add(0.5, -0.5 / exp(size)))
}

pub fn cosh(x: Val) -> Val {
    let growth = exp(x.abs());
    growth.mul_add(0.5, 0.5 / growth)
}

pub fn tanh(x: Val) -> Val {
    odd_function(x, [1.0, -1.0 / 3.0, 2.0 / 15.0], |size| 1.0 - 2.0 / (exp2(size * (2.0 * LOG2_E)) + 1.0))
}

/// `log(x + sqrt(x² + addend))` for an `x` that is not negative, without overflow.
fn inverse_hyperbolic(x: Val, addend: f32) -> Val {
    let huge = x.gt(TWO_TO_23);
    log2_of_normal(huge.select(x, x + x.mul_add(x, addend).sqrt()), huge.select(x.builder.u32(1), 0)) * LN_2
}

pub fn asinh(x: Val) -> Val {
    odd_function(x, [1.0, -1.0 / 6.0, 3.0 / 40.0], |size| inverse_hyperbolic(size, 1.0))
}

pub fn acosh(x: Val) -> Val {
    x.lt(1.0).select(x.like(f32::NAN), inverse_hyperbolic(x, -1.0))
}

pub fn atanh(x: Val) -> Val {
    odd_function(x, [1.0, 1.0 / 3.0, 1.0 / 5.0], |size| log2((size + 1.0) / (1.0 - size)) * (LN_2 / 2.0))
}
