//! The integer operations on vectors that take more than one fixed instruction.

use super::vector::{sign_bit, sized};
use super::{Parts, Selector};
use crate::ir::{BinaryOp, CompareOp, PureOp, Value};
use crate::jit::wide::machine::Reg;
use crate::jit::wide::table::*;
use crate::lanes::LaneOp;

impl Selector<'_> {
    pub(super) fn count_ones(&self, a: Reg) -> Reg {
        let table = self.byte_table(|nibble| nibble.count_ones() as u8);
        let count = |bits: Reg| self.op(&VPSHUFB, (table, self.op(&VPAND, (bits, self.words(0x0f0f_0f0f)))));
        let bytes = self.op(&VPADDD, (count(a), count(self.op(&VPSRLD_IMM, (a, 4)))));
        self.op(&VPMADDWD, (self.op(&VPMADDUBSW, (bytes, self.words(0x0101_0101))), self.words(0x0001_0001)))
    }

    pub(super) fn leading_zeros(&self, a: Reg) -> Reg {
        if self.target.avx512 {
            return self.op(&VPLZCNTD, (a,));
        }
        // A zero eight places below the top bit keeps the conversion from rounding up to the next exponent. A negative
        // number's sign makes its exponent so large that the subtraction saturates.
        let float = self.op(&VCVTDQ2PS, (self.op(&VPANDN, (self.op(&VPSRLD_IMM, (a, 8)), a)),));
        let zeros = self.op(&VPSUBUSW, (self.words(127 + 31), self.op(&VPSRLD_IMM, (float, 23))));
        self.op(&VPMINSD, (zeros, self.words(32)))
    }

    pub(super) fn trailing_zeros(&self, a: Reg) -> Reg {
        let below = self.op(&VPANDN, (a, self.op(&VPADDD, (a, self.words(!0)))));
        self.op(&VPSUBD, (self.words(32), self.leading_zeros(below)))
    }

    pub(super) fn multiply(&self, wide: bool, a: Reg, b: Reg) -> Reg {
        if !wide {
            return self.op(&VPMULLD, (a, b));
        }
        if self.target.avx512 {
            return self.op(&VPMULLQ, (a, b));
        }
        let cross = |a: Reg, b: Reg| self.op(&VPMULUDQ, (self.op(&VPSRLQ_IMM, (a, 32)), b));
        let high = self.op(&VPSLLQ_IMM, (self.op(&VPADDQ, (cross(a, b), cross(b, a))), 32));
        self.op(&VPADDQ, (self.op(&VPMULUDQ, (a, b)), high))
    }

    pub(super) fn multiply_high(&self, signed: bool, a: Reg, b: Reg) -> Reg {
        let product = |a: Reg, b: Reg| self.op(if signed { &VPMULDQ } else { &VPMULUDQ }, (a, b));
        let odd = |a: Reg| match self.pattern(a) {
            Some(words) => self.word_table(|index| words[index | 1]),
            None => self.op(&VPSRLQ_IMM, (a, 32)),
        };
        self.blend_words(0xaaaa, product(odd(a), odd(b)), self.op(&VPSRLQ_IMM, (product(a, b), 32)))
    }

    /// A double holds the quotient of two words exactly enough to truncate it.
    pub(super) fn divide_words(&self, op: BinaryOp, a: Reg, b: Reg) -> Reg {
        let signed = matches!(op, BinaryOp::DivS | BinaryOp::RemS);
        let [low, high] = [0, 1].map(|half| {
            let [a, b] = [a, b].map(|words| self.words_to_doubles(signed, self.half(words, half)));
            self.doubles_to_words(signed, self.op(&VDIVPD, (a, b)))
        });
        let quotient = self.op(&VINSERT_HALF, (low, high, 1));
        if matches!(op, BinaryOp::RemS | BinaryOp::RemU) {
            return self.op(&VPSUBD, (a, self.op(&VPMULLD, (quotient, b))));
        }
        self.blend(false, self.compare_integers(CompareOp::Eq, false, b, self.words(0)), self.words(!0), quotient)
    }

    pub(super) fn extreme(&self, op: BinaryOp, wide: bool, a: Reg, b: Reg) -> Reg {
        let (narrow_opcode, wide_opcode, less, [then, otherwise]) = match op {
            BinaryOp::MinU => (&VPMINUD, &VPMINUQ, CompareOp::LtU, [a, b]),
            BinaryOp::MinS => (&VPMINSD, &VPMINSQ, CompareOp::LtS, [a, b]),
            BinaryOp::MaxU => (&VPMAXUD, &VPMAXUQ, CompareOp::LtU, [b, a]),
            _ => (&VPMAXSD, &VPMAXSQ, CompareOp::LtS, [b, a]),
        };
        match (wide, self.target.avx512) {
            (false, _) => self.op(narrow_opcode, (a, b)),
            (true, true) => self.op(wide_opcode, (a, b)),
            (true, false) => self.blend(true, self.compare_integers(less, true, a, b), then, otherwise),
        }
    }

    pub(super) fn shift(&self, op: BinaryOp, wide: bool, a: Parts, count: Value) -> Parts {
        let largest = (32 << u32::from(wide)) - 1;
        let known = self.known(count).map(|count| (count & largest) as i32);
        let reduced = matches!(self.definition(count), Some((LaneOp::Pure(PureOp::Binary(BinaryOp::And)), args))
            if args.iter().any(|&arg| self.known(arg).is_some_and(|bits| bits <= largest)));
        let mut counts = self.vector(count);
        if !reduced && known.is_none() {
            counts = self.map(wide, [counts], |[count]| self.op(&VPAND, (count, self.elements(wide, largest))));
        }
        let (by_immediate, by_lane) = match (op, wide) {
            (BinaryOp::Shl, _) => (sized(wide, &VPSLLD_IMM, &VPSLLQ_IMM), sized(wide, &VPSLLVD, &VPSLLVQ)),
            (BinaryOp::ShrS, false) => (&VPSRAD_IMM, &VPSRAVD),
            _ => (sized(wide, &VPSRLD_IMM, &VPSRLQ_IMM), sized(wide, &VPSRLVD, &VPSRLVQ)),
        };
        self.map(wide, [a, counts], |[a, count]| {
            let shift =
                |a: Reg| known.map_or_else(|| self.op(by_lane, (a, count)), |count| self.op(by_immediate, (a, count)));
            if op != BinaryOp::ShrS || !wide {
                return shift(a);
            }
            let sign = shift(self.elements(true, sign_bit(true)));
            self.op(&VPSUBQ, (self.op(&VPXOR, (shift(a), sign)), sign))
        })
    }
}
