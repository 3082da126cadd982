//! The 64-bit integer operations that AVX2 lacks and shaders seldom use. One call evaluates them lane by lane.

use super::{Parts, Selector, is_wide};
use crate::ir::{BinaryOp, Conversion, LANES, PureOp, Scalar, UnaryOp, Value, eval::eval};
use crate::jit::wide::machine::{Address, reserved};
use crate::jit::wide::table::*;

type Signature = (PureOp, Scalar, Scalar);

static RARE: [Signature; 15] = {
    use {BinaryOp::*, Conversion::*, PureOp::*, Scalar::*, UnaryOp::*};
    [
        (Unary(PopCount), I64, I64),
        (Unary(LeadingZeros), I64, I64),
        (Unary(TrailingZeros), I64, I64),
        (Binary(DivU), I64, I64),
        (Binary(DivS), I64, I64),
        (Binary(RemU), I64, I64),
        (Binary(RemS), I64, I64),
        (Convert(SignedToFloat), I64, F32),
        (Convert(SignedToFloat), I64, F64),
        (Convert(UnsignedToFloat), I64, F32),
        (Convert(UnsignedToFloat), I64, F64),
        (Convert(FloatToSigned), F32, I64),
        (Convert(FloatToSigned), F64, I64),
        (Convert(FloatToUnsigned), F32, I64),
        (Convert(FloatToUnsigned), F64, I64),
    ]
};

/// Two vectors, with 32-bit elements packed at the start. The result replaces the first.
type Operands = [[u64; LANES]; 2];

extern "C" fn evaluate_lanes(index: usize, operands: &mut Operands) {
    let ((op, from, to), inputs) = (RARE[index], *operands);
    for lane in 0..LANES {
        let element = |vector: [u64; LANES]| match is_wide(from) {
            true => vector[lane],
            false => bytemuck::cast_slice::<u64, u32>(&vector)[lane].into(),
        };
        let result = eval(op, from, to, &inputs.map(element));
        match is_wide(to) {
            true => operands[0][lane] = result,
            false => bytemuck::cast_slice_mut::<u64, u32>(&mut operands[0])[lane] = result as u32,
        }
    }
}

/// What [`Selector::evaluate`] takes, if the operation is rare.
pub fn find(op: PureOp, from: Scalar, to: Scalar) -> Option<usize> {
    if from != Scalar::I64 && to != Scalar::I64 {
        return None;
    }
    RARE.iter().position(|&signature| signature == (op, from, to))
}

impl Selector<'_> {
    pub(super) fn evaluate(&self, index: usize, args: &[Value]) -> Parts {
        let (_, from, to) = RARE[index];
        let start = Address::frame(reserved::OPERANDS, true);
        let at =
            |arg: usize, part: usize| start.plus(arg * size_of::<Operands>() / 2 + part * self.target.vector_bytes());
        // A single operand is also the second, so that the callee reads nothing undefined.
        for (arg, value) in [args[0], args[args.len() - 1]].into_iter().enumerate() {
            let parts = self.vector(value);
            self.parts(true, |part| {
                self.effect(&VMOVUPS_STORE, (at(arg, part), parts[part % self.part_count(is_wide(from))]))
            });
        }
        let function = self.integer(evaluate_lanes as *const () as u64);
        let operands = self.op(LEA.of(true), (Address { ordered: false, ..start },));
        self.effect(&CALL, (function, self.integer(index as u64), operands));
        self.parts(is_wide(to), |part| self.op(&VMOVUPS, (at(0, part),)))
    }
}
