//! Arithmetic in vector registers: the choice of operation, and floats.

use super::{Parts, Selector, is_wide};
use crate::ir::{BinaryOp, PureOp, Scalar, UnaryOp, Value};
use crate::jit::wide::machine::Reg;
use crate::jit::wide::opcode::ByIsa;
use crate::jit::wide::table::*;
use crate::lanes::LaneOp;

/// The immediates of `vroundps`, which also keep it from signalling.
#[derive(Clone, Copy)]
pub enum Rounding {
    Even = 8,
    Down,
    Up,
    TowardsZero,
}

pub fn sized(wide: bool, narrow_opcode: &'static ByIsa, wide_opcode: &'static ByIsa) -> &'static ByIsa {
    if wide { wide_opcode } else { narrow_opcode }
}

pub fn sign_bit(wide: bool) -> u64 {
    if wide { 1 << 63 } else { 1 << 31 }
}

impl Selector<'_> {
    /// From an integer register.
    pub(super) fn broadcast(&self, wide: bool, scalar: Reg) -> Reg {
        match (self.target.avx512, wide) {
            (true, false) => self.op(&VPBROADCASTD_IN, (scalar,)),
            (true, true) => self.op(&VPBROADCASTQ_IN, (scalar,)),
            (false, false) => self.op(&VPBROADCASTD, (self.op(&VMOVD_IN, (scalar,)),)),
            (false, true) => self.op(&VPBROADCASTQ, (self.op(&VMOVQ_IN, (scalar,)),)),
        }
    }

    pub(super) fn round(&self, wide: bool, rounding: Rounding, a: Reg) -> Reg {
        self.op(sized(wide, &VROUNDPS, &VROUNDPD), (a, rounding as i32))
    }

    pub(super) fn unary(&self, op: UnaryOp, wide: bool, a: Reg) -> Reg {
        match op {
            UnaryOp::Not => self.op(&VPXOR, (a, self.words(!0))),
            UnaryOp::PopCount => self.count_ones(a),
            UnaryOp::LeadingZeros => self.leading_zeros(a),
            UnaryOp::TrailingZeros => self.trailing_zeros(a),
            UnaryOp::Bytes(pattern) => {
                let source =
                    |byte: usize| if pattern[byte % 4] < 4 { byte as u8 & !3 | pattern[byte % 4] } else { 0x80 };
                self.op(&VPSHUFB, (a, self.byte_table(source)))
            }
            UnaryOp::FNeg => self.op(&VXORPS, (a, self.elements(wide, sign_bit(wide)))),
            UnaryOp::FAbs => self.op(&VANDPS, (a, self.elements(wide, !sign_bit(wide)))),
            UnaryOp::Sqrt => self.op(sized(wide, &VSQRTPS, &VSQRTPD), (a,)),
            UnaryOp::Floor => self.round(wide, Rounding::Down, a),
            UnaryOp::Ceil => self.round(wide, Rounding::Up, a),
            UnaryOp::Trunc => self.round(wide, Rounding::TowardsZero, a),
            UnaryOp::RoundEven => self.round(wide, Rounding::Even, a),
        }
    }

    /// The value that `value` negates and `true`, or else itself and `false`.
    fn without_negation(&self, value: Value) -> (Value, bool) {
        match self.local_definition(value) {
            Some((LaneOp::Pure(PureOp::Unary(UnaryOp::FNeg)), &[operand])) => (operand, true),
            _ => (value, false),
        }
    }

    pub(super) fn binary(&self, op: BinaryOp, scalar: Scalar, a: Value, b: Value) -> Parts {
        use BinaryOp::*;
        let (op, a, b) = match (op, self.without_negation(a), self.without_negation(b)) {
            (FAdd, _, (b, true)) => (FSub, a, b),
            (FAdd, (a, true), _) => (FSub, b, a),
            (FSub, _, (b, true)) => (FAdd, a, b),
            _ => (op, a, b),
        };
        let (wide, operands) = (is_wide(scalar), [self.vector(a), self.vector(b)]);
        let [narrow_opcode, wide_opcode] = match op {
            FAdd => [&VADDPS, &VADDPD],
            FSub => [&VSUBPS, &VSUBPD],
            FMul => [&VMULPS, &VMULPD],
            FDiv => [&VDIVPS, &VDIVPD],
            FMin => [&VMINPS, &VMINPD],
            FMax => [&VMAXPS, &VMAXPD],
            Add => [&VPADDD, &VPADDQ],
            Sub => [&VPSUBD, &VPSUBQ],
            And => [&VPAND; 2],
            Or => [&VPOR; 2],
            Xor => [&VPXOR; 2],
            MulLow16 => [&VPMULLW; 2],
            MulHigh16 => [&VPMULHUW; 2],
            Dot16 => [&VPMADDWD; 2],
            Mul => return self.map(wide, operands, |[a, b]| self.multiply(wide, a, b)),
            MulHighU | MulHighS => return self.map(wide, operands, |[a, b]| self.multiply_high(op == MulHighS, a, b)),
            DivU | DivS | RemU | RemS => return self.map(wide, operands, |[a, b]| self.divide_words(op, a, b)),
            MinU | MinS | MaxU | MaxS => return self.map(wide, operands, |[a, b]| self.extreme(op, wide, a, b)),
            Shl | ShrU | ShrS => return self.shift(op, wide, operands[0], b),
        };
        self.map(wide, operands, |[a, b]| self.op(sized(wide, narrow_opcode, wide_opcode), (a, b)))
    }

    pub(super) fn fused(&self, wide: bool, args: &[Value]) -> Parts {
        let [(a, minus_a), (b, minus_b), (c, minus_c)] = [0, 1, 2].map(|index| self.without_negation(args[index]));
        let opcode = match (minus_a != minus_b, minus_c) {
            (false, false) => sized(wide, &VFMADDPS, &VFMADDPD),
            (false, true) => sized(wide, &VFMSUBPS, &VFMSUBPD),
            (true, false) => sized(wide, &VFNMADDPS, &VFNMADDPD),
            (true, true) => sized(wide, &VFNMSUBPS, &VFNMSUBPD),
        };
        self.map(wide, [a, b, c].map(|value| self.vector(value)), |[a, b, c]| self.op(opcode, (a, b, c)))
    }
}
