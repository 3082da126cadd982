//! Pure operations on one scalar, or on one part of a vector.

use super::emitter::Emitter;
use crate::{
    ir::{BinaryOp, CompareOp, Conversion, PureOp, UnaryOp},
    jit::Tier,
};
use cranelift_codegen::{
    ir::{
        InstBuilder, Opcode,
        Opcode::{Band, Iadd, Ishl, Sshr, Ushr},
        Type, Value,
        condcodes::{FloatCC, IntCC},
        types::*,
    },
    isa::TargetIsa,
};

/// How an operation is carried out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// On the scalar, or on each part.
    Direct,
    LaneByLane,
    /// By a call, which compiles much faster than a long expansion.
    Helper,
}

pub fn is_shift(op: PureOp) -> bool {
    matches!(op, PureOp::Binary(BinaryOp::Shl | BinaryOp::ShrU | BinaryOp::ShrS))
}

/// `narrow` says that no operand or result has 64 bits, and `uniform` that the last operand is equal in all lanes.
pub fn form(op: PureOp, vector: bool, narrow: bool, uniform: bool, tier: Tier, isa: &dyn TargetIsa) -> Form {
    use {BinaryOp::*, Conversion::*, PureOp::*, UnaryOp::*};
    let slow = if tier == Tier::Quick { Form::Helper } else { Form::LaneByLane };
    match op {
        Fma if !isa.has_native_fma() => Form::Helper,
        Unary(Floor | Ceil | Trunc | RoundEven) | Convert(Nearest) if !isa.has_round() => Form::Helper,
        Convert(FromHalf | ToHalf) if tier == Tier::Quick => Form::Helper,
        _ if !vector => Form::Direct,
        Unary(PopCount | LeadingZeros | TrailingZeros) | Binary(DivU | DivS | RemU | RemS) => slow,
        Convert(Resize | SignedToFloat | UnsignedToFloat | FloatToSigned | FloatToUnsigned) if !narrow => slow,
        _ if is_shift(op) && !uniform => slow,
        _ => Form::Direct,
    }
}

impl Emitter<'_> {
    /// A shift's count is a scalar. Vector operands have lanes of the result's width, and so does a comparison's mask.
    pub fn pure(&mut self, op: PureOp, to: Type, args: &[Value]) -> Value {
        match op {
            PureOp::Unary(op) => self.pure_unary(op, to, args[0]),
            PureOp::Binary(op) => self.pure_binary(op, to, args[0], args[1]),
            PureOp::Compare(op) => self.compare(op, args[0], args[1]),
            PureOp::Convert(conversion) => self.convert(conversion, to, args[0]),
            PureOp::Fma => self.ins().fma(args[0], args[1], args[2]),
            PureOp::Select => self.select(args[0], args[1], args[2]),
        }
    }

    fn pure_unary(&mut self, op: UnaryOp, ty: Type, a: Value) -> Value {
        let opcode = match op {
            UnaryOp::Not if ty == I8 => return self.chain(a, &[(Opcode::Bxor, 1)]),
            UnaryOp::Bytes(pattern) => return self.bytes(pattern, ty, a),
            UnaryOp::Not => Opcode::Bnot,
            UnaryOp::PopCount => Opcode::Popcnt,
            UnaryOp::LeadingZeros => Opcode::Clz,
            UnaryOp::TrailingZeros => Opcode::Ctz,
            UnaryOp::FNeg => Opcode::Fneg,
            UnaryOp::FAbs => Opcode::Fabs,
            UnaryOp::Sqrt => Opcode::Sqrt,
            UnaryOp::Floor => Opcode::Floor,
            UnaryOp::Ceil => Opcode::Ceil,
            UnaryOp::Trunc => Opcode::Trunc,
            UnaryOp::RoundEven => Opcode::Nearest,
        };
        self.unary(opcode, ty, a)
    }

    fn bytes(&mut self, pattern: [u8; 4], ty: Type, a: Value) -> Value {
        if ty.is_vector() && (cfg!(target_arch = "aarch64") || self.isa.has_x86_pshufb_lowering()) {
            let index = |lane: usize, byte: u8| if byte < 4 { 4 * lane as u8 + byte } else { 0x80 };
            let indices = self.words(|lane| u32::from_le_bytes(pattern.map(|byte| index(lane, byte))));
            let [a, indices] = [a, indices].map(|value| self.cast(value, I8X16));
            return self.binary(Opcode::Swizzle, a, indices);
        }
        let zero = self.constant(ty, 0);
        (0..).zip(pattern).filter(|&(_, from)| from < 4).fold(zero, |result, (to, from)| {
            let byte = self.chain(a, &[(Ushr, 8 * u64::from(from)), (Band, 0xff), (Ishl, 8 * to)]);
            self.ins().bor(result, byte)
        })
    }

    fn pure_binary(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> Value {
        use BinaryOp::*;
        let opcode = match op {
            DivU | DivS | RemU | RemS => return self.divide(op, a, b),
            MulLow16 | MulHigh16 | Dot16 => return self.multiply_halves(op, a, b),
            MulHighU if ty.is_vector() => return self.multiply_high([Opcode::UwidenLow, Opcode::UwidenHigh], a, b),
            MulHighS if ty.is_vector() => return self.multiply_high([Opcode::SwidenLow, Opcode::SwidenHigh], a, b),
            FMin | FMax => {
                let (less, more) = if op == FMin { (a, b) } else { (b, a) };
                let first = self.ins().fcmp(FloatCC::LessThan, less, more);
                return self.select(first, a, b);
            }
            Add => Iadd,
            Sub => Opcode::Isub,
            Mul => Opcode::Imul,
            MulHighU => Opcode::Umulhi,
            MulHighS => Opcode::Smulhi,
            And => Band,
            Or => Opcode::Bor,
            Xor => Opcode::Bxor,
            Shl => Ishl,
            ShrU => Ushr,
            ShrS => Sshr,
            MinU => Opcode::Umin,
            MinS => Opcode::Smin,
            MaxU => Opcode::Umax,
            MaxS => Opcode::Smax,
            FAdd => Opcode::Fadd,
            FSub => Opcode::Fsub,
            FMul => Opcode::Fmul,
            FDiv => Opcode::Fdiv,
        };
        self.binary(opcode, a, b)
    }

    /// The divisors that could trap, 0 and a signed -1, are replaced with 1.
    fn divide(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let (opcode, signed) = match op {
            BinaryOp::DivU => (Opcode::Udiv, false),
            BinaryOp::DivS => (Opcode::Sdiv, true),
            BinaryOp::RemU => (Opcode::Urem, false),
            _ => (Opcode::Srem, true),
        };
        let (one, next) = (self.like(b, 1), self.chain(b, &[(Iadd, signed.into())]));
        let traps = self.compare_with(IntCC::UnsignedLessThanOrEqual, next, signed.into());
        let divisor = self.select(traps, one, b);
        let mut result = self.binary(opcode, a, divisor);
        if op == BinaryOp::DivS {
            let negated = self.ins().ineg(a);
            result = self.select(traps, negated, result);
        }
        let by_zero = if matches!(op, BinaryOp::DivU | BinaryOp::DivS) { self.like(a, u64::MAX) } else { a };
        self.ins().select(b, result, by_zero)
    }

    /// The products of the lower and of the upper lanes, at twice the width.
    fn multiply_wide(&mut self, widenings: [Opcode; 2], a: Value, b: Value) -> [Value; 2] {
        widenings.map(|widen| {
            let [a, b] = [a, b].map(|value| self.unary(widen, self.type_of(value), value));
            self.ins().imul(a, b)
        })
    }

    fn multiply_high(&mut self, widenings: [Opcode; 2], a: Value, b: Value) -> Value {
        let [low, high] = self.multiply_wide(widenings, a, b);
        self.alternate_words(low, high, 1)
    }

    fn multiply_halves(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        if self.type_of(a).is_vector() {
            let [a, b] = [a, b].map(|value| self.cast(value, I16X8));
            return match op {
                BinaryOp::MulLow16 => self.ins().imul(a, b),
                BinaryOp::MulHigh16 => {
                    let products = self.multiply_wide([Opcode::UwidenLow, Opcode::UwidenHigh], a, b);
                    let [low, high] = products.map(|product| self.chain(product, &[(Sshr, 16)]));
                    self.ins().snarrow(low, high)
                }
                _ => {
                    let [low, high] = self.multiply_wide([Opcode::SwidenLow, Opcode::SwidenHigh], a, b);
                    self.ins().iadd_pairwise(low, high)
                }
            };
        }
        let extend = if op == BinaryOp::Dot16 { Sshr } else { Ushr };
        let [low, high] = [16, 0].map(|gap| {
            let [a, b] = [a, b].map(|value| self.chain(value, &[(Ishl, gap), (extend, 16)]));
            self.ins().imul(a, b)
        });
        let (low, high) = match op {
            BinaryOp::MulLow16 => (self.chain(low, &[(Band, 0xffff)]), self.chain(high, &[(Ishl, 16)])),
            BinaryOp::MulHigh16 => (self.chain(low, &[(Ushr, 16)]), self.chain(high, &[(Band, 0xffff_0000)])),
            _ => (low, high),
        };
        self.ins().iadd(low, high)
    }

    fn compare(&mut self, op: CompareOp, a: Value, b: Value) -> Value {
        match op {
            CompareOp::Eq => self.ins().icmp(IntCC::Equal, a, b),
            CompareOp::Ne => self.ins().icmp(IntCC::NotEqual, a, b),
            CompareOp::LtU => self.ins().icmp(IntCC::UnsignedLessThan, a, b),
            CompareOp::LeU => self.ins().icmp(IntCC::UnsignedLessThanOrEqual, a, b),
            CompareOp::LtS => self.ins().icmp(IntCC::SignedLessThan, a, b),
            CompareOp::LeS => self.ins().icmp(IntCC::SignedLessThanOrEqual, a, b),
            CompareOp::FEq => self.ins().fcmp(FloatCC::Equal, a, b),
            CompareOp::FNe => self.ins().fcmp(FloatCC::NotEqual, a, b),
            CompareOp::FLt => self.ins().fcmp(FloatCC::LessThan, a, b),
            CompareOp::FLe => self.ins().fcmp(FloatCC::LessThanOrEqual, a, b),
        }
    }

    fn convert(&mut self, conversion: Conversion, to: Type, a: Value) -> Value {
        let opcode = match conversion {
            Conversion::Bitcast => return self.cast(a, to),
            Conversion::Nearest => return self.nearest(to, a),
            Conversion::FromHalf => return self.widen_half(to, a),
            Conversion::ToHalf => return self.narrow_to_half(to, a),
            Conversion::ZeroExtend => Opcode::Uextend,
            Conversion::SignExtend => Opcode::Sextend,
            Conversion::Truncate => Opcode::Ireduce,
            Conversion::Resize if to == F64 => Opcode::Fpromote,
            Conversion::Resize => Opcode::Fdemote,
            Conversion::SignedToFloat => Opcode::FcvtFromSint,
            Conversion::UnsignedToFloat => Opcode::FcvtFromUint,
            Conversion::FloatToSigned => Opcode::FcvtToSintSat,
            Conversion::FloatToUnsigned => Opcode::FcvtToUintSat,
        };
        self.unary(opcode, to, a)
    }

    fn nearest(&mut self, to: Type, a: Value) -> Value {
        let rounded = self.ins().nearest(a);
        if cfg!(target_arch = "x86_64") && to.is_vector() {
            return self.ins().x86_cvtt2dq(to, rounded);
        }
        let limit = self.like(a, 2147483648f32.to_bits().into());
        let (number, invalid) = (self.ins().fcvt_to_sint_sat(to, rounded), self.constant(to, 1 << 31));
        let fits = self.ins().fcmp(FloatCC::LessThan, rounded, limit);
        self.select(fits, number, invalid)
    }

    /// A multiplication moves the exponent's bias, and normalises denormals on the way.
    fn widen_half(&mut self, to: Type, a: Value) -> Value {
        let finite = self.chain(a, &[(Band, 0x7fff), (Ishl, 13)]);
        let special = self.chain(finite, &[(Opcode::Bor, 0xff << 23)]);
        let is_finite = self.compare_with(IntCC::SignedLessThan, finite, 0x1f << 23);
        let (magnitude, sign) = (self.select(is_finite, finite, special), self.chain(a, &[(Ushr, 15), (Ishl, 31)]));
        let bits = self.binary(Opcode::Bor, magnitude, sign);
        let unscaled = self.cast(bits, to);
        self.chain(unscaled, &[(Opcode::Fmul, (127 + 112) << 23)])
    }

    fn narrow_to_half(&mut self, to: Type, a: Value) -> Value {
        const ONE_HALF: u64 = 126 << 23;
        let absolute = self.ins().fabs(a);
        // Adding 0.5 rounds a small number to a multiple of the least denormal half.
        let sum = self.chain(absolute, &[(Opcode::Fadd, ONE_HALF)]);
        let [bits, magnitude, sum] = [a, absolute, sum].map(|value| self.cast(value, to));
        let denormal = self.chain(sum, &[(Opcode::Isub, ONE_HALF)]);

        let odd = self.chain(magnitude, &[(Ushr, 13), (Band, 1)]);
        let tie_broken = self.ins().iadd(magnitude, odd);
        let normal = self.chain(tie_broken, &[(Opcode::Isub, (112 << 23) - 0xfff), (Ushr, 13), (Opcode::Smin, 0x7c00)]);
        let nan = self.chain(magnitude, &[(Ushr, 13), (Band, 0x1ff), (Opcode::Bor, 0x7e00)]);

        let is_small = self.compare_with(IntCC::SignedLessThan, magnitude, 113 << 23);
        let number = self.select(is_small, denormal, normal);
        let is_nan = self.compare_with(IntCC::SignedGreaterThan, magnitude, 0xff << 23);
        let (half, sign) = (self.select(is_nan, nan, number), self.chain(bits, &[(Ushr, 31), (Ishl, 15)]));
        self.ins().bor(half, sign)
    }
}
