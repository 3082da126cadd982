//! Elementary functions of `F32`, without branches or tables.
//!
//! Each polynomial is a minimax fit, and the shortest that leaves a fair margin under Vulkan's bound.

mod exponential;
#[cfg(test)]
mod tests;
mod trigonometric;

pub use exponential::{acosh, asinh, atanh, cosh, exp, exp2, log, log2, pow, sinh, tanh};
pub use trigonometric::{acos, asin, atan, atan2, cos, sin, tan};

use crate::ir::Val;

const SIGN: u32 = 1 << 31;

pub fn inverse_sqrt(x: Val) -> Val {
    1.0 / x.sqrt()
}

/// The coefficients start with the constant term.
pub(super) fn polynomial<'b>(x: Val<'b>, coefficients: &[f32]) -> Val<'b> {
    let terms = coefficients.iter().rev().map(|&coefficient| x.like(coefficient));
    terms.reduce(|sum, coefficient| sum.mul_add(x, coefficient)).expect("a polynomial has a term")
}

/// `x` times a polynomial in its square.
fn odd_polynomial<'b>(x: Val<'b>, coefficients: &[f32]) -> Val<'b> {
    polynomial(x * x, coefficients) * x
}

/// `value`, negated if the sign bit of `sign` is set.
pub(super) fn times_sign<'b>(value: Val<'b>, sign: Val<'b>) -> Val<'b> {
    (value.to_bits() ^ (sign.to_bits() & SIGN)).as_float()
}
