//! The one meaning of each pure operation, for constant folding and for the interpreter.
//!
//! Values are bit patterns, zero-extended to 64 bits. The thread must be in the default floating-point mode.

use super::{BinaryOp, CompareOp, Conversion, PureOp, Scalar, UnaryOp};
use half::f16;

/// `from` is the type of the last operand, and `to` is that of the result.
pub fn eval(op: PureOp, from: Scalar, to: Scalar, args: &[u64]) -> u64 {
    let bits = match op {
        PureOp::Unary(op) => unary(op, from, args[0]),
        PureOp::Binary(op) => binary(op, from, args[0], args[1]),
        PureOp::Compare(op) => compare(op, from, args[0], args[1]).into(),
        PureOp::Convert(conversion) => convert(conversion, from, to, args[0]),
        PureOp::Fma if to == Scalar::F32 => single(args[0]).mul_add(single(args[1]), single(args[2])).to_bits().into(),
        PureOp::Fma => float(to, args[0]).mul_add(float(to, args[1]), float(to, args[2])).to_bits(),
        PureOp::Select => args[if args[0] != 0 { 1 } else { 2 }],
    };
    bits & to.ones()
}

pub fn signed(ty: Scalar, bits: u64) -> i64 {
    if ty.bits() == 32 { i64::from(bits as i32) } else { bits as i64 }
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// A double is wide enough that one basic operation, rounded again to a single, is rounded correctly.
pub fn float(ty: Scalar, bits: u64) -> f64 {
    if ty == Scalar::F32 { single(bits).into() } else { f64::from_bits(bits) }
}

pub fn float_bits(ty: Scalar, value: f64) -> u64 {
    if ty == Scalar::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

fn unary(op: UnaryOp, ty: Scalar, a: u64) -> u64 {
    let sign = 1 << (ty.bits() - 1);
    let apply = |function: fn(f64) -> f64| float_bits(ty, function(float(ty, a)));
    match op {
        UnaryOp::Not => !a,
        UnaryOp::PopCount => a.count_ones().into(),
        UnaryOp::LeadingZeros => (a.leading_zeros() - (64 - ty.bits())).into(),
        UnaryOp::TrailingZeros => a.trailing_zeros().min(ty.bits()).into(),
        UnaryOp::Bytes(pattern) => {
            let bytes = (a as u32).to_le_bytes();
            u32::from_le_bytes(pattern.map(|index| bytes.get(usize::from(index)).copied().unwrap_or(0))).into()
        }
        UnaryOp::FNeg => a ^ sign,
        UnaryOp::FAbs => a & !sign,
        UnaryOp::Sqrt => apply(f64::sqrt),
        UnaryOp::Floor => apply(f64::floor),
        UnaryOp::Ceil => apply(f64::ceil),
        UnaryOp::Trunc => apply(f64::trunc),
        UnaryOp::RoundEven => apply(f64::round_ties_even),
    }
}

fn binary(op: BinaryOp, ty: Scalar, a: u64, b: u64) -> u64 {
    let (sa, sb) = (signed(ty, a), signed(ty, b));
    let (fa, fb) = (float(ty, a), float(ty, b));
    let count = b % u64::from(ty.bits());
    let halves = |shift: u32| {
        let product = |at: u32| (((a >> at & 0xffff) * (b >> at & 0xffff)) >> shift & 0xffff) << at;
        product(0) | product(16)
    };
    let signed_product = |at: u32| i64::from((a >> at) as i16) * i64::from((b >> at) as i16);
    match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::MulHighU => a.wrapping_mul(b) >> 32,
        BinaryOp::MulHighS => (sa.wrapping_mul(sb) >> 32) as u64,
        BinaryOp::DivU | BinaryOp::DivS if b == 0 => u64::MAX,
        BinaryOp::RemU | BinaryOp::RemS if b == 0 => a,
        BinaryOp::DivU => a / b,
        BinaryOp::DivS => sa.wrapping_div(sb) as u64,
        BinaryOp::RemU => a % b,
        BinaryOp::RemS => sa.wrapping_rem(sb) as u64,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count,
        BinaryOp::ShrU => a >> count,
        BinaryOp::ShrS => (sa >> count) as u64,
        BinaryOp::MinU => a.min(b),
        BinaryOp::MinS => sa.min(sb) as u64,
        BinaryOp::MaxU => a.max(b),
        BinaryOp::MaxS => sa.max(sb) as u64,
        BinaryOp::MulLow16 => halves(0),
        BinaryOp::MulHigh16 => halves(16),
        BinaryOp::Dot16 => (signed_product(0) + signed_product(16)) as u64,
        BinaryOp::FAdd => float_bits(ty, fa + fb),
        BinaryOp::FSub => float_bits(ty, fa - fb),
        BinaryOp::FMul => float_bits(ty, fa * fb),
        BinaryOp::FDiv => float_bits(ty, fa / fb),
        BinaryOp::FMin if fa < fb => a,
        BinaryOp::FMax if fa > fb => a,
        BinaryOp::FMin | BinaryOp::FMax => b,
    }
}

fn compare(op: CompareOp, ty: Scalar, a: u64, b: u64) -> bool {
    match op {
        CompareOp::Eq => a == b,
        CompareOp::Ne => a != b,
        CompareOp::LtU => a < b,
        CompareOp::LeU => a <= b,
        CompareOp::LtS => signed(ty, a) < signed(ty, b),
        CompareOp::LeS => signed(ty, a) <= signed(ty, b),
        CompareOp::FEq => float(ty, a) == float(ty, b),
        CompareOp::FNe => float(ty, a) != float(ty, b),
        CompareOp::FLt => float(ty, a) < float(ty, b),
        CompareOp::FLe => float(ty, a) <= float(ty, b),
    }
}

fn convert(conversion: Conversion, from: Scalar, to: Scalar, a: u64) -> u64 {
    let narrow = to.bits() == 32;
    match conversion {
        Conversion::Bitcast | Conversion::ZeroExtend | Conversion::Truncate => a,
        Conversion::SignExtend => signed(from, a) as u64,
        Conversion::Resize => float_bits(to, float(from, a)),
        Conversion::SignedToFloat if narrow => (signed(from, a) as f32).to_bits().into(),
        Conversion::SignedToFloat => (signed(from, a) as f64).to_bits(),
        Conversion::UnsignedToFloat if narrow => (a as f32).to_bits().into(),
        Conversion::UnsignedToFloat => (a as f64).to_bits(),
        Conversion::FloatToSigned if narrow => float(from, a) as i32 as u64,
        Conversion::FloatToSigned => float(from, a) as i64 as u64,
        Conversion::FloatToUnsigned if narrow => (float(from, a) as u32).into(),
        Conversion::FloatToUnsigned => float(from, a) as u64,
        Conversion::Nearest => {
            let rounded = float(from, a).round_ties_even();
            (if rounded < -f64::from(i32::MIN) { rounded as i32 } else { i32::MIN }) as u64
        }
        Conversion::FromHalf => f16::from_bits(a as u16).to_f32().to_bits().into(),
        Conversion::ToHalf => f16::from_f32(single(a)).to_bits().into(),
    }
}
