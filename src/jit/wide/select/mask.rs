//! Comparisons, masks and selection. A negation is only noted, and the users of the mask absorb it.

use super::vector::{sign_bit, sized};
use super::{Lowered, Parts, Selector};
use crate::ir::{BinaryOp, CompareOp, PureOp, Value};
use crate::jit::wide::machine::Reg;
use crate::jit::wide::opcode::{ByIsa, Condition};
use crate::jit::wide::table::*;

#[derive(Clone, Copy)]
pub struct Mask {
    parts: Parts,
    inverted: bool,
}

impl Mask {
    fn flipped(self, flip: bool) -> Mask {
        Mask { inverted: self.inverted != flip, ..self }
    }
}

impl From<Parts> for Mask {
    fn from(parts: Parts) -> Mask {
        Mask { parts, inverted: false }
    }
}

impl From<Mask> for Lowered {
    fn from(Mask { parts, inverted }: Mask) -> Lowered {
        Lowered { parts, inverted, splat: None }
    }
}

/// The immediates of `vcmpps`.
#[derive(Clone, Copy)]
pub enum Predicate {
    Equal = 0,
    Less = 1,
    LessOrEqual = 2,
    NotEqual = 4,
    Ordered = 7,
    GreaterOrEqual = 13,
    Greater = 14,
}

impl Selector<'_> {
    /// A mask, or a scalar `Bool` in every lane.
    pub(super) fn mask(&self, value: Value) -> Mask {
        let Lowered { parts, inverted, splat } = self.values[value.index()];
        match self.known(value) {
            Some(bit) => self.constant_mask(if bit == 0 { 0 } else { !0 }),
            None if self.ty(value).vector => Mask { parts, inverted },
            None => {
                let spread = || {
                    let bits = self.op(NEG.of(false), (parts[0],));
                    if self.target.avx512 { self.op(&KMOVW_IN, (bits,)) } else { self.broadcast(false, bits) }
                };
                [splat.unwrap_or_else(spread); 4].into()
            }
        }
    }

    fn constant_mask(&self, bits: u16) -> Mask {
        if self.target.avx512 {
            return [self.mask_bits(bits); 4].into();
        }
        self.parts(false, |part| self.word_table(|lane| 0u32.wrapping_sub((bits >> (8 * part + lane % 8) & 1).into())))
            .into()
    }

    /// The registers, with any negation carried out.
    pub(super) fn upright(&self, mask: Mask) -> Parts {
        if !mask.inverted {
            return mask.parts;
        }
        self.map(false, [mask.parts], |[part]| match self.target.avx512 {
            true => self.op(&KNOTW, (part,)),
            false => self.op(&VPXOR, (part, self.words(!0))),
        })
    }

    fn combine(&self, opcode: &'static ByIsa, a: Mask, b: Mask) -> Mask {
        self.map(false, [a.parts, b.parts], |[a, b]| self.op(opcode, (a, b))).into()
    }

    fn and(&self, a: Mask, b: Mask) -> Mask {
        match (a.inverted, b.inverted) {
            (false, false) => self.combine(&MASK_AND, a, b),
            (true, false) => self.combine(&MASK_ANDN, a, b),
            (false, true) => self.combine(&MASK_ANDN, b, a),
            (true, true) => self.combine(&MASK_OR, a, b).flipped(true),
        }
    }

    fn or(&self, a: Mask, b: Mask) -> Mask {
        self.and(a.flipped(true), b.flipped(true)).flipped(true)
    }

    pub(super) fn mask_logic(&self, op: PureOp, args: &[Value]) -> Mask {
        let a = self.mask(args[0]);
        let Some(b) = args.get(1).map(|&b| self.mask(b)) else { return a.flipped(true) };
        match op {
            PureOp::Binary(BinaryOp::And) => self.and(a, b),
            PureOp::Binary(BinaryOp::Or) => self.or(a, b),
            PureOp::Select => self.or(self.and(a, b), self.and(a.flipped(true), self.mask(args[2]))),
            _ => self.combine(&MASK_XOR, a, b).flipped(a.inverted != b.inverted),
        }
    }

    pub(super) fn compare_floats(&self, predicate: Predicate, wide: bool, a: Reg, b: Reg) -> Reg {
        // Only the second operand can be in memory.
        let (a, b, predicate) = match (self.pattern(a), predicate) {
            (Some(_), Predicate::Less) => (b, a, Predicate::Greater),
            (Some(_), Predicate::LessOrEqual) => (b, a, Predicate::GreaterOrEqual),
            (Some(_), Predicate::Equal | Predicate::NotEqual) => (b, a, predicate),
            _ => (a, b, predicate),
        };
        self.op(sized(wide, &VCMPPS, &VCMPPD), (a, b, predicate as i32))
    }

    /// Whether [`Self::compare_integers`] gives the opposite of what is asked.
    fn inverts(&self, op: CompareOp, wide: bool) -> bool {
        !self.target.avx512
            && matches!(
                (op, wide),
                (CompareOp::Ne | CompareOp::LeS, _) | (CompareOp::LtU, false) | (CompareOp::LeU, true)
            )
    }

    /// One part, with elements as wide as those of the operands, and whether it is inverted.
    pub(super) fn compare_integers(&self, op: CompareOp, wide: bool, a: Reg, b: Reg) -> (Reg, bool) {
        use CompareOp::*;
        if self.target.avx512 {
            let opcode =
                [[&VPCMPD, &VPCMPQ], [&VPCMPUD, &VPCMPUQ]][usize::from(matches!(op, LtU | LeU))][usize::from(wide)];
            let (predicate, swapped) = match op {
                LtU | LtS => (1, 6),
                LeU | LeS => (2, 5),
                Ne => (4, 4),
                _ => (0, 0),
            };
            return (
                self.op(opcode, if self.pattern(a).is_some() { (b, a, swapped) } else { (a, b, predicate) }),
                false,
            );
        }
        let equal = |a: Reg, b: Reg| self.op(if wide { &VPCMPEQQ } else { &VPCMPEQD }, (a, b));
        let greater = |a: Reg, b: Reg| self.op(if wide { &VPCMPGTQ } else { &VPCMPGTD }, (a, b));
        let biased = |a: Reg| self.op(&VPXOR, (a, self.elements(true, sign_bit(true))));
        let part = match op {
            LtS => greater(b, a),
            LeS => greater(a, b),
            LtU if wide => greater(biased(b), biased(a)),
            LeU if wide => greater(biased(a), biased(b)),
            LtU => equal(self.op(&VPMAXUD, (a, b)), a),
            LeU => equal(self.op(&VPMINUD, (a, b)), a),
            _ => equal(a, b),
        };
        (part, self.inverts(op, wide))
    }

    pub(super) fn compare(&self, op: CompareOp, wide: bool, a: Parts, b: Parts) -> Mask {
        let mut parts = self.map(wide, [a, b], |[a, b]| match op {
            CompareOp::FEq => self.compare_floats(Predicate::Equal, wide, a, b),
            CompareOp::FNe => self.compare_floats(Predicate::NotEqual, wide, a, b),
            CompareOp::FLt => self.compare_floats(Predicate::Less, wide, a, b),
            CompareOp::FLe => self.compare_floats(Predicate::LessOrEqual, wide, a, b),
            _ => self.compare_integers(op, wide, a, b).0,
        });
        if wide {
            parts = self.narrow(parts, |low, high| match self.target.avx512 {
                true => self.op(&KUNPCKBW, (high, low)),
                false => self.low_words(low, high),
            });
        }
        Mask { parts, inverted: self.inverts(op, wide) }
    }

    /// Selects within one part, by a mask with elements of the same width.
    pub(super) fn blend(&self, wide: bool, (mask, inverted): (Reg, bool), then: Reg, otherwise: Reg) -> Reg {
        let (then, otherwise) = if inverted { (otherwise, then) } else { (then, otherwise) };
        if self.target.avx512 {
            let result = self.op(if wide { &VBLENDMPD } else { &VBLENDMPS }, (otherwise, then));
            self.amend(|inst| inst.mask = Some(mask));
            result
        } else if self.is_zero(otherwise) {
            self.op(&VANDPS, (mask, then))
        } else if self.is_zero(then) {
            self.op(&VANDNPS, (mask, otherwise))
        } else {
            self.op(&VBLENDVPS, (otherwise, then, mask))
        }
    }

    /// Takes from `then` the words whose bits are set.
    pub(super) fn blend_words(&self, bits: u16, then: Reg, otherwise: Reg) -> Reg {
        if self.target.avx512 {
            return self.blend(false, (self.mask_bits(bits), false), then, otherwise);
        }
        self.op(&VBLENDPS, (otherwise, then, i32::from(bits & 0xff)))
    }

    pub(super) fn choose(
        &self,
        Mask { mut parts, inverted }: Mask,
        wide: bool,
        then: Parts,
        otherwise: Parts,
    ) -> Parts {
        if wide && self.target.avx512 {
            parts[1] = self.op(&KSHIFTRW, (parts[0], 8));
        } else if wide {
            parts = self.widen(parts, |half| self.op(&VPMOVSXDQ, (half,)));
        }
        self.map(wide, [parts, then, otherwise], |[mask, then, otherwise]| {
            self.blend(wide, (mask, inverted), then, otherwise)
        })
    }

    /// Sets the flags, and gives their state for "any lane is set", or for "every lane is set" if `all`.
    pub(super) fn test_mask(&self, Mask { parts: [low, high, ..], inverted }: Mask, all: bool) -> Condition {
        let all = all != inverted;
        let merged = |opcode: &'static ByIsa| if low == high { low } else { self.op(opcode, (low, high)) };
        if self.target.avx512 {
            self.feed(&KORTESTW, (low, low));
        } else if all {
            self.feed(&VTESTPS, (merged(&MASK_AND), self.words(!0)));
        } else {
            let any = merged(&MASK_OR);
            self.feed(&VTESTPS, (any, any));
        }
        let condition = if all { Condition::Below } else { Condition::NotEqual };
        if inverted { condition.negated() } else { condition }
    }

    pub(super) fn mask_to_bits(&self, Mask { parts: [low, high, ..], inverted }: Mask) -> Reg {
        let bits = if self.target.avx512 {
            self.op(&KMOVW_OUT, (low,))
        } else {
            let high = self.op(SHL_IMM.of(false), (self.op(&VMOVMSKPS, (high,)), 8));
            self.op(OR.of(false), (high, self.op(&VMOVMSKPS, (low,))))
        };
        if inverted { self.op(XOR_IMM.of(false), (bits, 0xffff)) } else { bits }
    }

    pub(super) fn bits_to_mask(&self, bits: Value) -> Mask {
        if let Some(bits) = self.known(bits) {
            return self.constant_mask(bits as u16);
        }
        if self.target.avx512 {
            return [self.op(&KMOVW_IN, (self.scalar(bits),)); 4].into();
        }
        let [bits, ..] = self.vector(bits);
        let parts = self.parts(false, |part| {
            let own = self.word_table(|lane| 1 << (8 * part + lane % 8));
            self.op(&VPCMPEQD, (self.op(&VPAND, (bits, own)), own))
        });
        parts.into()
    }
}
