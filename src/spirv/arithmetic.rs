//! Float arithmetic, comparisons and logic.

use super::integer::Combine;
use super::module::{Id, Instruction, invalid};
use super::number::Kind::{Bool, Float};
use super::translator::{Leaves, Numbers, Translator};
use crate::Result;
use crate::ir::{Type, Val};
use rspirv::spirv::Op;

pub(super) fn is_nan(value: Val) -> Val {
    value.ne(value)
}

/// How a minimum or maximum treats the floats that a comparison cannot order.
#[derive(Clone, Copy)]
pub(super) struct FloatOrder {
    /// Whether a NaN gives the other operand.
    pub skips_nan: bool,
    /// Whether -0 is less than +0.
    pub signed_zeros: bool,
}

impl FloatOrder {
    /// Its result does not depend on the order of the operands.
    pub const TOTAL: FloatOrder = FloatOrder { skips_nan: true, signed_zeros: true };

    pub fn min<'b>(self, a: Val<'b>, b: Val<'b>) -> Val<'b> {
        self.pick(a, b, |a, b| a.min(b), |a, b| a | b)
    }

    pub fn max<'b>(self, a: Val<'b>, b: Val<'b>) -> Val<'b> {
        self.pick(a, b, |a, b| a.max(b), |a, b| a & b)
    }

    /// `merge` combines the bits of equal operands.
    fn pick<'b>(self, a: Val<'b>, b: Val<'b>, extreme: Combine<'b>, merge: Combine<'b>) -> Val<'b> {
        // With a constant second, the IR's minimum and maximum are cheapest and turn a NaN into it.
        let (a, b) = if a.as_constant().is_some() && b.as_constant().is_none() { (b, a) } else { (a, b) };
        let mut result = extreme(a, b);
        if self.signed_zeros {
            result = a.eq(b).select(merge(a.to_bits(), b.to_bits()).as_float(), result);
        }
        if self.skips_nan { is_nan(b).select(a, result) } else { result }
    }
}

/// Divides by a literal without a division, keeping every exact quotient exact and the rest within an ulp.
pub(super) fn divide_by_literal<'b>(dividend: Val<'b>, divisor: Val<'b>) -> Val<'b> {
    let literal = divisor.as_constant().filter(|_| divisor.ty() == Type::F32).map(|bits| f32::from_bits(bits as u32));
    let Some(literal) = literal.filter(|literal| (1e-18..1e18).contains(&literal.abs())).map(f64::from) else {
        return dividend / divisor;
    };
    let nearest = (1.0 / literal) as f32;
    let excess = f64::from(nearest) * literal - 1.0;
    if excess.abs() <= f64::from(f32::EPSILON) / 4.0 {
        return dividend * nearest;
    }
    // Both parts of the reciprocal have one sign, so that infinities and zeros come out right.
    let high = f32::from_bits(nearest.to_bits() - u32::from(excess > 0.0));
    dividend.mul_add(high, dividend * (1.0 / literal - f64::from(high)))
}

fn compare_floats<'b>(op: Op, a: Val<'b>, b: Val<'b>) -> Val<'b> {
    use Op::*;
    match op {
        FOrdEqual => a.eq(b),
        FUnordNotEqual => a.ne(b),
        FOrdNotEqual | LessOrGreater => a.lt(b) | a.gt(b),
        FUnordEqual => !(a.lt(b) | a.gt(b)),
        FOrdLessThan => a.lt(b),
        FOrdGreaterThan => a.gt(b),
        FOrdLessThanEqual => a.le(b),
        FOrdGreaterThanEqual => a.ge(b),
        FUnordLessThan => !a.ge(b),
        FUnordGreaterThan => !a.le(b),
        FUnordLessThanEqual => !a.gt(b),
        FUnordGreaterThanEqual => !a.lt(b),
        Ordered => !(is_nan(a) | is_nan(b)),
        _ => is_nan(a) | is_nan(b),
    }
}

impl<'b> Translator<'_, 'b> {
    /// The result is not yet normalised.
    pub fn arithmetic(&mut self, inst: &Instruction) -> Result<Leaves<'b>> {
        use Op::*;
        let (op, ids) = (inst.op, inst.operands);
        match op {
            FAdd | FSub => self.add_floats(inst),
            FMul | VectorTimesScalar | MatrixTimesScalar => {
                let [a, b] = self.factors(inst)?;
                Ok(a.iter().zip(b.iter().cycle()).map(|(&a, &b)| a * b).collect())
            }
            FDiv | FMod | FRem => self.divide_floats(inst),
            FNegate => self.map(ids, Float, |_, [a]| -a),
            FmaKHR => self.map(ids, Float, |_, [a, b, c]| a.mul_add(b, c)),
            IsNan => self.map(ids, Float, |_, [a]| is_nan(a)),
            IsInf => self.map(ids, Float, |_, [a]| a.abs().eq(f64::INFINITY)),
            FOrdEqual
            | FUnordEqual
            | FOrdNotEqual
            | FUnordNotEqual
            | FOrdLessThan
            | FUnordLessThan
            | FOrdGreaterThan
            | FUnordGreaterThan
            | FOrdLessThanEqual
            | FUnordLessThanEqual
            | FOrdGreaterThanEqual
            | FUnordGreaterThanEqual
            | LessOrGreater
            | Ordered
            | Unordered => self.map(ids, Float, |_, [a, b]| compare_floats(op, a, b)),
            LogicalNot => self.map(ids, Bool, |_, [a]| !a),
            LogicalAnd => self.map(ids, Bool, |_, [a, b]| a & b),
            LogicalOr => self.map(ids, Bool, |_, [a, b]| a | b),
            LogicalNotEqual => self.map(ids, Bool, |_, [a, b]| a ^ b),
            LogicalEqual => self.map(ids, Bool, |_, [a, b]| !(a ^ b)),
            Any | All => {
                let all = self.numbers(inst.word(0), Bool)?;
                Ok(all.iter().copied().reduce(|a, b| if op == Any { a | b } else { a & b }).into_iter().collect())
            }
            UConvert | SConvert | ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | FConvert | QuantizeToF16
            | ConvertUToPtr | ConvertPtrToU => self.convert(inst),
            Dot | Transpose | OuterProduct | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix => {
                self.linear(inst)
            }
            _ => self.integer(inst),
        }
    }

    /// The operands of a multiplication, of which the second may be one scalar for all.
    fn factors(&mut self, inst: &Instruction) -> Result<[Numbers<'b>; 2]> {
        if inst.op == Op::FMul {
            return self.alike(inst.operands, Float);
        }
        let (a, b) = (self.numbers(inst.word(0), Float)?, self.numbers(inst.word(1), Float)?);
        if a.number != b.number || b.len() != 1 {
            return invalid("its operands differ in type");
        }
        Ok([a, b])
    }

    /// The factors of a value whose own instruction is a multiplication that may be fused. Looking no further makes
    /// the rounding depend on the expression alone.
    fn fusable(&mut self, id: Id, like: &Numbers<'b>) -> Result<Option<[Numbers<'b>; 2]>> {
        let inst = self.program.module.definition(id)?;
        if !matches!(inst.op, Op::FMul | Op::VectorTimesScalar) || !self.program.may_contract(&inst) {
            return Ok(None);
        }
        Ok(Some(self.factors(&inst)?).filter(|[a, _]| (a.number, a.len()) == (like.number, like.len())))
    }

    fn add_floats(&mut self, inst: &Instruction) -> Result<Leaves<'b>> {
        let [a, b] = self.alike(inst.operands, Float)?;
        let signed = |value: Val<'b>| if inst.op == Op::FSub { -value } else { value };
        let components = 0..a.len();
        if a.number.bits > 16 && self.program.may_contract(inst) {
            if let Some([x, y]) = self.fusable(inst.word(1), &b)? {
                return Ok(components.map(|at| x[at].mul_add(signed(y[at % y.len()]), a[at])).collect());
            }
            if let Some([x, y]) = self.fusable(inst.word(0), &a)? {
                return Ok(components.map(|at| x[at].mul_add(y[at % y.len()], signed(b[at]))).collect());
            }
        }
        Ok(components.map(|at| if inst.op == Op::FSub { a[at] - b[at] } else { a[at] + b[at] }).collect())
    }

    fn divide_floats(&mut self, inst: &Instruction) -> Result<Leaves<'b>> {
        let [a, b] = self.alike(inst.operands, Float)?;
        let by_literal = b.data.literal && b.number.bits == 32 && self.program.may_contract(inst);
        let divide = |(&a, &b): (&Val<'b>, &Val<'b>)| {
            let quotient = if by_literal { divide_by_literal(a, b) } else { a / b };
            match inst.op {
                Op::FMod => a - quotient.floor() * b,
                Op::FRem => a - quotient.trunc() * b,
                _ => quotient,
            }
        };
        Ok(a.iter().zip(b.iter()).map(divide).collect())
    }
}
