//! Folds constants through each function, and compares with `f64`.

use super::*;
use crate::ir::Builder;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

type Unary = for<'b> fn(Val<'b>) -> Val<'b>;
type Binary = for<'b> fn(Val<'b>, Val<'b>) -> Val<'b>;

const INF: f32 = f32::INFINITY;
const NAN: f32 = f32::NAN;

fn folded(value: Val) -> f32 {
    f32::from_bits(value.as_constant().expect("a function of constants folds") as u32)
}

fn at(function: Unary, x: f32) -> f32 {
    folded(function(Builder::new().f32(x)))
}

fn at_pair(function: Binary, first: f32, second: f32) -> f32 {
    let builder = Builder::new();
    folded(function(builder.f32(first), builder.f32(second)))
}

fn ulp(value: f64) -> f64 {
    (value.abs().log2().floor() - 23.0).max(-149.0).exp2()
}

/// Numbers in a range: half of them spread evenly, and half over its scales.
fn samples(low: f32, high: f32) -> impl Iterator<Item = f32> {
    let mut random = fastrand::Rng::with_seed(u64::from(low.to_bits()));
    (0..1500).map(move |index| {
        let even = low + (high - low) * random.f32();
        if index % 2 == 0 { even } else { (even * (-30.0 * random.f32()).exp2()).clamp(low, high) }
    })
}

/// `tolerance` takes the argument and the exact result.
#[track_caller]
fn check(function: Unary, exact: fn(f64) -> f64, [low, high]: [f32; 2], tolerance: impl Fn(f64, f64) -> f64) {
    for x in samples(low, high) {
        let (found, expected) = (f64::from(at(function, x)), exact(x.into()));
        assert!((found - expected).abs() <= tolerance(x.into(), expected), "at {x:e}: {found:e}, not {expected:e}");
    }
}

#[test]
fn circular_functions_are_far_inside_their_bounds() {
    for range in [[-PI, PI], [-1e4, 1e4]] {
        check(sin, f64::sin, range, |x, y| 2e-6 * y.abs() + 2e-7 * x.abs());
        check(cos, f64::cos, range, |x, _| 5e-7 + 2e-7 * x.abs());
    }
    check(tan, f64::tan, [-1.5, 1.5], |_, y| 5e-6 * y.abs());
    check(asin, f64::asin, [-1.0, 1.0], |_, y| 128.0 * ulp(y));
    check(acos, f64::acos, [-1.0, 1.0], |_, y| 128.0 * ulp(y));
    check(atan, f64::atan, [-4.0, 4.0], |_, y| 800.0 * ulp(y));
    check(atan, f64::atan, [-1e9, 1e9], |_, y| 800.0 * ulp(y));
    for (y, x) in samples(-9.0, 9.0).zip(samples(-8.0, 8.0)) {
        let expected = f64::from(y).atan2(x.into());
        assert!((f64::from(at_pair(atan2, y, x)) - expected).abs() <= 800.0 * ulp(expected), "at {y}, {x}");
    }
}

#[test]
fn sines_and_cosines_stay_within_one() {
    for x in samples(-1e12, 1e12).chain(samples(FRAC_PI_2 - 1e-3, FRAC_PI_2 + 1e-3)) {
        assert!(at(sin, x).abs() <= 1.0 && at(cos, x).abs() <= 1.0, "at {x}");
    }
}

#[test]
fn exponentials_and_logarithms_meet_their_bounds() {
    let exponential = |x: f64, y| (2.5 + 1.5 * x.abs()) * ulp(y);
    let logarithmic = |x, y| if (0.5..=2.0).contains(&x) { 2e-7 } else { 2.5 * ulp(y) };
    for range in [[-1.0, 1.0], [-87.0, 88.0]] {
        check(exp2, f64::exp2, range, exponential);
        check(exp, f64::exp, range, exponential);
    }
    check(exp2, f64::exp2, [127.0, 127.999], exponential);
    for range in [[0.1, 4.0], [1e-45, 1e-36], [1.0, f32::MAX]] {
        check(log2, f64::log2, range, logarithmic);
        check(log, f64::ln, range, logarithmic);
        check(inverse_sqrt, |x| x.sqrt().recip(), range, |_, y| 1.6 * ulp(y));
    }
    for power in -126..128 {
        assert_eq!(at(exp2, power as f32), 2f32.powi(power));
        assert_eq!(at(log2, 2f32.powi(power)), power as f32);
    }
}

#[test]
fn powers_are_close_whether_or_not_they_are_multiplied_out() {
    for (x, y) in samples(0.01, 10.0).zip(samples(-15.0, 15.0)) {
        for y in [y, y.round()] {
            let expected = f64::from(x).powf(y.into());
            assert!((f64::from(at_pair(pow, x, y)) / expected - 1.0).abs() < 1e-5, "at {x}, {y}");
        }
    }
}

#[test]
fn hyperbolic_functions_keep_their_relative_precision() {
    let tolerance = |_, y: f64| 1e-5 * y.abs();
    for range in [[-1.0, 1.0], [-88.0, 88.0]] {
        check(sinh, f64::sinh, range, tolerance);
        check(cosh, f64::cosh, range, tolerance);
        check(tanh, f64::tanh, range, tolerance);
        check(asinh, f64::asinh, range, tolerance);
    }
    check(asinh, f64::asinh, [0.0, f32::MAX], tolerance);
    check(acosh, f64::acosh, [1.001, 9.0], tolerance);
    check(acosh, f64::acosh, [2.0, f32::MAX], tolerance);
    check(atanh, f64::atanh, [-0.999, 0.999], tolerance);
}

#[test]
fn special_values() {
    let same = |found: f32, expected: f32| found == expected || (found.is_nan() && expected.is_nan());
    let unary: [(Unary, &[(f32, f32)]); 16] = [
        (sin, &[(0.0, 0.0), (FRAC_PI_2, 1.0), (INF, NAN)]),
        (cos, &[(0.0, 1.0), (PI, -1.0), (-INF, NAN)]),
        (tan, &[(0.0, 0.0), (INF, NAN)]),
        (asin, &[(0.0, 0.0), (-1.0, -FRAC_PI_2), (1.5, NAN)]),
        (acos, &[(1.0, 0.0), (0.0, FRAC_PI_2), (-1.0, PI), (-1.5, NAN)]),
        (atan, &[(0.0, 0.0), (-INF, -FRAC_PI_2)]),
        (exp2, &[(-INF, 0.0), (-200.0, 0.0), (128.0, INF), (INF, INF)]),
        (exp, &[(0.0, 1.0), (-INF, 0.0), (89.0, INF)]),
        (log2, &[(0.0, -INF), (-0.0, -INF), (-1.0, NAN), (-INF, NAN), (INF, INF)]),
        (log, &[(1.0, 0.0), (0.0, -INF), (INF, INF)]),
        (sinh, &[(0.0, 0.0), (-INF, -INF)]),
        (cosh, &[(0.0, 1.0), (-INF, INF)]),
        (tanh, &[(0.0, 0.0), (100.0, 1.0), (-INF, -1.0)]),
        (asinh, &[(0.0, 0.0), (-INF, -INF)]),
        (acosh, &[(1.0, 0.0), (-3.0, NAN), (INF, INF)]),
        (atanh, &[(0.0, 0.0), (-1.0, -INF), (2.0, NAN)]),
    ];
    for (row, (function, cases)) in unary.into_iter().enumerate() {
        for &(x, expected) in cases.iter().chain(&[(NAN, NAN)]) {
            assert!(same(at(function, x), expected), "row {row} at {x}: {}", at(function, x));
        }
    }
    for (x, y, expected) in [(0.0, 0.01, 0.0), (0.0, 0.0, 1.0), (0.0, -0.5, INF), (INF, 0.5, INF), (NAN, 0.5, NAN)] {
        assert!(same(at_pair(pow, x, y), expected), "pow at {x}, {y}");
    }
    for (y, x, expected) in [(0.0, 0.0, 0.0), (-0.0, -1.0, -PI), (1.0, 0.0, FRAC_PI_2), (1.0, NAN, NAN)] {
        assert!(same(at_pair(atan2, y, x), expected), "atan2 at {y}, {x}");
    }
    assert!((at_pair(atan2, INF, INF) - FRAC_PI_4).abs() < 1e-6);
}
