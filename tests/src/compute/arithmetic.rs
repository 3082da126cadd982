//! Core arithmetic and GLSL.std.450. Each model lists its shader's results in order.

use super::probe::{self, probe};
use crate::prelude::*;
use half::f16;

cases! { integers, sized_types, floats, elementary, vectors, matrices }

#[rustfmt::skip]
fn integers(t: &Case) -> Result<()> {
    let inputs = probe::integers();
    probe(t, shader!("compute/integers.comp"), &inputs, 0.0, |i| {
        let [a, b, c, d] = inputs[i];
        let (s, t, shift, offset, count) = (a as i32, b as i32, c & 31, c & 15, d % 17);
        let (divisor, mask) = ((b >> shift).max(1), (1u32 << count) - 1);
        let highest = |bits: u32| 31 - bits.leading_zeros() as i32;
        let modulo = |a: i64, b: i64| ((a % b + b) % b) as i32;
        let field = a >> offset & mask;
        expect![
            a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), s.wrapping_neg(), a / divisor, a % divisor,
            a / 7, s / 7, (s >> 1) / (t | 1), modulo((s >> 1).into(), (t | 1).into()),
            a & b, a | b, a ^ b, !a, a << shift, a >> shift, s >> shift,
            a < b, a >= b, s < t, s >= t, a == b, (a > b) != (s > t),
            a.min(b), a.max(b), s.min(t), s.max(t), s.clamp(-9, 1000), a.clamp(9, 1000),
            s.wrapping_abs(), s.signum(), a.count_ones(), a.reverse_bits(), if a == 0 { !0 } else { a.trailing_zeros() },
            highest(a), highest(if s < 0 { !a } else { a }),
            field, if field > mask / 2 { field | !mask } else { field }, a & !(mask << offset) | (b & mask) << offset,
            u64::from(a) + u64::from(b), a.wrapping_sub(b), a < b,
            u64::from(a) * u64::from(b), (i64::from(s) * i64::from(t)) as u64, a as f32, s as f32,
        ]
    })
}

#[rustfmt::skip]
fn sized_types(t: &Case) -> Result<()> {
    let inputs = probe::integers();
    // Vulkan lets a half-precision product round either way.
    probe(t, shader!("compute/sized_types.comp"), &inputs, 1e-3, |i| {
        let [a, b]: [u64; 2] = bytemuck::cast(inputs[i]);
        let (shift, c, d, e, f) = (b & 63, a as u16, b as u16, a as u8, b as u8);
        let (x, y) = (f64::from(a as i32), f64::from(b as u32));
        expect![
            a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a / (b >> shift).max(1), a << shift,
            (a as i64 >> shift) as u64, a < b, (a as i64) < b as i64,
            u32::from(c.wrapping_mul(d)), i32::from(c as i16 >> 3), u32::from(c.max(d)), (c as i16) < d as i16,
            u32::from(e.wrapping_add(f)), i32::from((e as i8).wrapping_mul(f as i8)), u32::from(e / (f | 1)),
            (x * y).to_bits(), (x / 8.0).floor().to_bits(), (x + y) as f32, f64::from(e) * f64::from(f),
        ]
    })
}

#[rustfmt::skip]
fn floats(t: &Case) -> Result<()> {
    let inputs = probe::floats();
    probe(t, shader!("compute/floats.comp"), &inputs, 2e-6, |i| {
        let [a, b, c, _] = inputs[i];
        let [x, y, z, _] = inputs[i].map(f64::from);
        let (halves, ramp) = ((x * 2.0).trunc() / 2.0, ((x + 2.0) / 5.0).clamp(0.0, 1.0));
        let exponent = x.abs().log2().floor() as i32 + 1;
        expect![
            a + b, a - b, a * b, -a, x / y, x * y + z, x * y + z, x.rem_euclid(0.5), a * b + c,
            a.abs(), a.signum(), x.floor(), x.ceil(), x.trunc(), halves.round_ties_even(), x.round(),
            x - x.floor(), a.min(b), a.max(b), a.clamp(-1.0, 2.0), x * 0.75 + y * 0.25, f32::from(b >= a),
            ramp * ramp * (3.0 - 2.0 * ramp), x.to_radians(), x.to_degrees(),
            a < b, a >= b, halves == 1.0, (a * 1000.0) as i32, (a.abs() * 1e9) as u32,
            x.fract(), x.trunc(), a / 2f32.powi(exponent), exponent, a * 32.0,
            c.to_bits() & 1 == 1, c.to_bits() & 1 == 0, false,
        ]
    })
}

#[rustfmt::skip]
fn elementary(t: &Case) -> Result<()> {
    let inputs = probe::floats();
    // Vulkan allows about 2^-11 for the trigonometric functions. Ours are held to less.
    probe(t, shader!("compute/elementary.comp"), &inputs, if t.is_peer() { 5e-4 } else { 3e-5 }, |i| {
        let [a, b, ..] = inputs[i].map(f64::from);
        let (unit, positive) = (a / 4.0, a.abs() + 0.125);
        expect![
            a.sin(), a.cos(), unit.tan(), unit.asin(), unit.acos(), a.atan(), a.atan2(b),
            a.sinh(), a.cosh(), a.tanh(), a.asinh(), (positive + 1.0).acosh(), (unit / 2.0).atanh(),
            a.exp(), a.exp2(), positive.ln(), positive.log2(), positive.powf(b), positive.sqrt(), positive.powf(-0.5),
        ]
    })
}

#[rustfmt::skip]
fn vectors(t: &Case) -> Result<()> {
    let inputs = probe::floats();
    probe(t, shader!("compute/vectors.comp"), &inputs, 1e-5, |i| {
        let v = Vec4::from(inputs[i]).as_dvec4();
        let (a, b, bits) = (v.xyz(), v.wxy() * dvec3(1.0, -1.0, 0.5), inputs[i][0].to_bits());
        let (normal, unit) = (b.normalize(), inputs[i].map(|value| value / 2.0));
        let pack = |width: u32, least: f32, scale: f32| (0..32 / width).fold(0u32, |word, k| {
            let field = (unit[k as usize].clamp(least, 1.0) * scale).round_ties_even() as i32;
            word | (field as u32 & ((1 << width) - 1)) << (k * width)
        });
        let (bytes, shorts) = (bits.to_le_bytes(), bytemuck::cast::<_, [u16; 2]>(bits));
        let halves = [a.x, a.y].map(|value| f16::from_f64((value * 64.0).floor()).to_bits());
        expect![
            a.dot(b), a.cross(b), a.length(), a.distance(b), normal,
            a.reflect(normal), a.normalize().refract(normal, 0.5), if a.dot(b) < 0.0 { a } else { -a },
            a.cmplt(b).any(), a.cmplt(b).all(), DVec3::select(a.cmpgt(DVec3::ZERO), b, a),
            pack(8, 0.0, 255.0), pack(8, -1.0, 127.0), pack(16, 0.0, 65535.0), pack(16, -1.0, 32767.0),
            bytemuck::cast::<_, u32>(halves),
            bytes.map(|byte| f64::from(byte) / 255.0), bytes.map(|byte| (f64::from(byte as i8) / 127.0).max(-1.0)),
            shorts.map(|short| f64::from(short) / 65535.0),
            shorts.map(|short| (f64::from(short as i16) / 32767.0).max(-1.0)),
            shorts.map(|short| f16::from_bits(short & 0xbfff | 0x400).to_f32()),
        ]
    })
}

#[rustfmt::skip]
fn matrices(t: &Case) -> Result<()> {
    let inputs = probe::floats();
    probe(t, shader!("compute/matrices.comp"), &inputs, 2e-5, |i| {
        let v = Vec4::from(inputs[i]).as_dvec4();
        let m = DMat4::from_cols(v, v.wxyz() * 0.5, v.yxwz(), -v.zwxy()) + DMat4::IDENTITY * 16.0;
        let (n, outer) = (DMat3::from_mat4(m), DMat3::from_cols(v.xyz() * v.y, v.xyz() * v.z, v.xyz() * v.w));
        let [column, row, ..] = inputs[i].map(|value| value.to_bits() as usize & 3);
        expect![
            m * v, m.transpose() * v, m * m.transpose(), m.inverse(), m.determinant(),
            n.inverse(), n.determinant(), n * 2.0 - outer,
            DMat2::from_mat3(n).inverse() * v.xy(), DMat2::from_mat3(n).determinant(),
            n * v.xy().extend(0.0), m.col(column)[row],
        ]
    })
}
