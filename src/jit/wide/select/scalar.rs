//! Integers and conditions in integer registers.

use super::{Selector, is_wide};
use crate::ir::{BinaryOp, CompareOp, Conversion, MachineOp, PureOp, Scalar, UnaryOp, Value};
use crate::jit::wide::machine::{Address, Reg, reserved};
use crate::jit::wide::opcode::{ByWidth, Condition};
use crate::jit::wide::table::*;
use crate::lanes::LaneOp;

impl Selector<'_> {
    /// `None` for what only vector registers can do.
    pub(super) fn scalar_pure(&self, op: PureOp, args: &[Value], from: Scalar) -> Option<Reg> {
        let (wide, a) = (is_wide(from), self.scalar(args[0]));
        Some(match op {
            PureOp::Unary(UnaryOp::Not) if from == Scalar::Bool => self.op(XOR_IMM.of(false), (a, 1)),
            PureOp::Unary(UnaryOp::Not) => self.op(NOT.of(wide), (a,)),
            PureOp::Unary(UnaryOp::PopCount) => self.op(POPCNT.of(wide), (a,)),
            PureOp::Unary(UnaryOp::LeadingZeros) => self.op(LZCNT.of(wide), (a,)),
            PureOp::Unary(UnaryOp::TrailingZeros) => self.op(TZCNT.of(wide), (a,)),
            PureOp::Binary(op) => return self.scalar_binary(op, wide, a, self.scalar(args[1])),
            PureOp::Compare(op) => self.materialise(self.scalar_compare(op, args)),
            PureOp::Convert(Conversion::ZeroExtend) => a,
            PureOp::Convert(Conversion::SignExtend) => self.op(&MOVSXD, (a,)),
            PureOp::Convert(Conversion::Truncate) => self.op(MOV.of(false), (a,)),
            PureOp::Select => self.pick(self.test(args[0]), wide, self.scalar(args[1]), self.scalar(args[2])),
            _ => return None,
        })
    }

    fn immediate(&self, wide: bool, reg: Reg) -> Option<i32> {
        self.bits(reg).and_then(|bits| if wide { i32::try_from(bits as i64).ok() } else { Some(bits as i32) })
    }

    fn scalar_binary(&self, op: BinaryOp, wide: bool, a: Reg, b: Reg) -> Option<Reg> {
        use BinaryOp::*;
        let swap = matches!(op, Add | Mul | And | Or | Xor | MinU | MinS | MaxU | MaxS) && self.bits(a).is_some();
        let (a, b) = if swap { (b, a) } else { (a, b) };
        let either =
            |opcode: &'static ByWidth, with_immediate: &'static ByWidth, immediate: Option<i32>| match immediate {
                Some(value) => self.op(with_immediate.of(wide), (a, value)),
                None => self.op(opcode.of(wide), (a, b)),
            };
        let immediate = self.immediate(wide, b);
        let count = self.bits(b).map(|bits| (bits % (32 << u32::from(wide))) as i32);
        let high_half = |a: Reg, b: Reg| self.op(SHR_IMM.of(true), (self.op(IMUL.of(true), (a, b)), 32));
        let replaced_if = |condition| {
            self.feed_comparison(wide, a, b);
            self.pick(condition, wide, b, a)
        };
        Some(match op {
            Add => {
                let (index, displacement) = (immediate.is_none().then_some(b), immediate.unwrap_or(0));
                self.op(LEA.of(wide), (Address { base: a, index, displacement, ordered: false },))
            }
            Sub => either(&SUB, &SUB_IMM, immediate),
            Mul => either(&IMUL, &IMUL_IMM, immediate),
            And => either(&AND, &AND_IMM, immediate),
            Or => either(&OR, &OR_IMM, immediate),
            Xor => either(&XOR, &XOR_IMM, immediate),
            Shl => either(&SHLX, &SHL_IMM, count),
            ShrU => either(&SHRX, &SHR_IMM, count),
            ShrS => either(&SARX, &SAR_IMM, count),
            MulHighU => high_half(a, b),
            MulHighS => high_half(self.op(&MOVSXD, (a,)), self.op(&MOVSXD, (b,))),
            MinU => replaced_if(Condition::Above),
            MinS => replaced_if(Condition::Greater),
            MaxU => replaced_if(Condition::Below),
            MaxS => replaced_if(Condition::Less),
            DivU | DivS => self.scalar_quotient(op == DivS, wide, a, b),
            RemU | RemS => {
                let product = self.op(IMUL.of(wide), (self.scalar_quotient(op == RemS, wide, a, b), b));
                self.op(SUB.of(wide), (a, product))
            }
            _ => return None,
        })
    }

    /// The divisors that could trap, 0 and -1, are replaced by 1 and made up for afterwards.
    fn scalar_quotient(&self, signed: bool, wide: bool, a: Reg, b: Reg) -> Reg {
        let ones = if wide { u64::MAX } else { u32::MAX.into() };
        if self.bits(b).is_some_and(|bits| bits != 0 && bits != ones) {
            return self.divide(signed, wide, a, b);
        }
        let replace = |divisor: i32, replacement: Reg, otherwise: Reg| {
            self.feed(CMP_IMM.of(wide), (b, divisor));
            self.pick(Condition::Equal, wide, replacement, otherwise)
        };
        let (one, nonzero) = (self.integer(1), replace(0, self.integer(1), b));
        let mut quotient = self.divide(signed, wide, a, if signed { replace(-1, one, nonzero) } else { nonzero });
        if signed {
            quotient = replace(-1, self.op(NEG.of(wide), (a,)), quotient);
        }
        replace(0, self.integer(ones), quotient)
    }

    /// `rdx` is put back before the allocator can notice.
    fn divide(&self, signed: bool, wide: bool, a: Reg, b: Reg) -> Reg {
        let [divisor, saved] = [reserved::DIVISOR, reserved::SAVED_RDX].map(|offset| Address::frame(offset, false));
        self.feed(MOV_STORE.of(wide), (divisor, b));
        self.feed(MOV.of(wide), (Reg::RAX, a));
        self.feed(MOV_STORE.of(true), (saved, Reg::RDX));
        if signed {
            self.feed(EXTEND_RAX.of(wide), ());
        } else {
            self.feed(&XOR_FIXED, (Reg::RDX, Reg::RDX));
        }
        self.feed(if signed { IDIV.of(wide) } else { DIV.of(wide) }, (divisor,));
        self.feed(MOV.of(true), (Reg::RDX, saved));
        self.op(MOV.of(wide), (Reg::RAX,))
    }

    fn scalar_compare(&self, op: CompareOp, args: &[Value]) -> Condition {
        let condition = match op {
            CompareOp::Eq | CompareOp::FEq => Condition::Equal,
            CompareOp::Ne | CompareOp::FNe => Condition::NotEqual,
            CompareOp::LtU => Condition::Below,
            CompareOp::LeU => Condition::BelowOrEqual,
            CompareOp::LtS | CompareOp::FLt => Condition::Less,
            CompareOp::LeS | CompareOp::FLe => Condition::LessOrEqual,
        };
        let (wide, a, b) = (is_wide(self.ty(args[0]).scalar), self.scalar(args[0]), self.scalar(args[1]));
        let (a, b, condition) = if self.bits(a).is_some() { (b, a, condition.swapped()) } else { (a, b, condition) };
        self.feed_comparison(wide, a, b);
        condition
    }

    fn feed_comparison(&self, wide: bool, a: Reg, b: Reg) {
        match self.immediate(wide, b) {
            Some(value) => self.feed(CMP_IMM.of(wide), (a, value)),
            None => self.feed(CMP.of(wide), (a, b)),
        }
    }

    /// Sets the flags for the next instruction, and gives their state for a true `value`.
    pub(super) fn test(&self, mut value: Value) -> Condition {
        let mut negated = false;
        while let Some((LaneOp::Pure(PureOp::Unary(UnaryOp::Not)), &[operand])) = self.local_definition(value) {
            (value, negated) = (operand, !negated);
        }
        let condition = match (self.local_definition(value), self.values[value.index()].splat) {
            (Some(_), Some(splat)) => self.test_mask([splat; 4].into(), false),
            (Some((LaneOp::Pure(PureOp::Compare(op)), args)), None) => self.scalar_compare(op, args),
            (Some((LaneOp::Machine(op @ (MachineOp::Any | MachineOp::All)), &[mask])), None) => {
                self.test_mask(self.mask(mask), op == MachineOp::All)
            }
            _ => {
                self.feed(CMP_IMM.of(false), (self.scalar(value), 0));
                Condition::NotEqual
            }
        };
        if negated { condition.negated() } else { condition }
    }

    /// The flags as a `Bool`.
    pub(super) fn materialise(&self, condition: Condition) -> Reg {
        self.op(&MOVZX_BYTE, (self.op(&CONDITIONALS[condition as usize].set, ()),))
    }

    fn pick(&self, condition: Condition, wide: bool, then: Reg, otherwise: Reg) -> Reg {
        self.op(CONDITIONALS[condition as usize].select.of(wide), (otherwise, then))
    }
}
