//! The sRGB transfer function as minimax polynomials, which cost far less than a gather from a table, or `pow`.

use crate::ir::Val;

/// Linear light from the code, for codes from 11 up. The relative error is 1.1e-4, and 255 gives exactly one.
const DECODING: [f64; 7] =
    [8.6088e-4, 1.37036477e-4, 7.57324104e-6, 4.83079004e-8, -1.43717217e-10, 3.62731566e-13, -4.09878353e-16];

/// The code from the square root of linear light, to within 0.02.
const ENCODING: [f64; 8] = [-11.16471, 414.10189, -618.58303, 1664.7427, -3012.2834, 3275.2088, -1927.2276, 470.22356];

/// Codes for each unit of light, in the straight part near black.
const SLOPE: f64 = 12.92 * 255.0;

/// The constant term comes first.
fn polynomial<'b>(x: Val<'b>, terms: &[f64]) -> Val<'b> {
    terms.iter().rev().map(|&term| x.like(term)).reduce(|sum, term| sum.mul_add(x, term)).unwrap_or(x.like(0))
}

/// From a whole code, as a float.
pub(super) fn decode(code: Val) -> Val {
    code.le(0.04045 * 255.0).select(code * (1.0 / SLOPE), polynomial(code, &DECODING))
}

/// To a code that is not yet rounded.
pub(super) fn encode(light: Val) -> Val {
    let light = light.clamp(0, 1);
    light.le(0.0031308).select(light * SLOPE, polynomial(light.sqrt(), &ENCODING))
}
