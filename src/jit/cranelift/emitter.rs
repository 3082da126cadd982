//! Appends Cranelift instructions, with shorthands that serve scalars and 128-bit parts alike.

use crate::ir::Scalar;
use cranelift_codegen::{
    cursor::FuncCursor,
    ir::{
        AbiParam, Constant, Endianness, InstBuilder, MemFlagsData, Opcode, Signature, Type, Value,
        condcodes::IntCC,
        immediates::{Ieee32, Ieee64},
        types::*,
    },
    isa::TargetIsa,
};
use rustc_hash::FxHashMap;

/// Valid, at any alignment.
pub const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

/// A `Bool` is a byte that holds 0 or 1.
pub fn scalar_type(scalar: Scalar) -> Type {
    match scalar {
        Scalar::Bool => I8,
        Scalar::I32 => I32,
        Scalar::I64 => I64,
        Scalar::F32 => F32,
        Scalar::F64 => F64,
    }
}

/// A mask has a word of zeros or ones for each lane.
pub fn part_type(scalar: Scalar) -> Type {
    match scalar {
        Scalar::Bool | Scalar::I32 => I32X4,
        Scalar::I64 => I64X2,
        Scalar::F32 => F32X4,
        Scalar::F64 => F64X2,
    }
}

pub struct Emitter<'f> {
    pub cursor: FuncCursor<'f>,
    pub isa: &'f dyn TargetIsa,
    pool: FxHashMap<u128, Constant>,
}

impl<'f> Emitter<'f> {
    pub fn new(cursor: FuncCursor<'f>, isa: &'f dyn TargetIsa) -> Self {
        Emitter { cursor, isa, pool: FxHashMap::default() }
    }

    pub fn ins(&mut self) -> impl InstBuilder<'_> {
        self.cursor.ins()
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.cursor.func.dfg.value_type(value)
    }

    pub fn cast(&mut self, value: Value, to: Type) -> Value {
        if self.type_of(value) == to {
            return value;
        }
        self.ins().bitcast(to, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }

    /// Constants are made afresh at each use, since the register allocator would spill a shared one.
    pub fn literal(&mut self, ty: Type, bits: u128) -> Value {
        let constants = &mut self.cursor.func.dfg.constants;
        let constant = *self.pool.entry(bits).or_insert_with(|| constants.insert(bits.to_le_bytes()[..].into()));
        self.ins().vconst(ty, constant)
    }

    pub fn words(&mut self, word: impl Fn(usize) -> u32) -> Value {
        self.literal(I32X4, (0..4).map(|lane| u128::from(word(lane)) << (32 * lane)).sum())
    }

    /// The low bits of `bits`, in every lane.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let ones = u64::MAX >> (64 - ty.lane_bits());
        match ty {
            F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            F64 => self.ins().f64const(Ieee64::with_bits(bits)),
            _ if ty.is_vector() => self.literal(ty, u128::MAX / u128::from(ones) * u128::from(bits & ones)),
            _ => self.ins().iconst(ty, (bits & ones) as i64),
        }
    }

    pub fn like(&mut self, value: Value, bits: u64) -> Value {
        self.constant(self.type_of(value), bits)
    }

    pub fn unary(&mut self, opcode: Opcode, to: Type, a: Value) -> Value {
        let (inst, graph) = self.ins().Unary(opcode, to, a);
        graph.first_result(inst)
    }

    pub fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let ty = self.type_of(a);
        let (inst, graph) = self.ins().Binary(opcode, ty, a, b);
        graph.first_result(inst)
    }

    /// Applies each operation in turn, with a constant as its second operand.
    pub fn chain(&mut self, a: Value, steps: &[(Opcode, u64)]) -> Value {
        steps.iter().fold(a, |a, &(opcode, bits)| {
            let shifts = matches!(opcode, Opcode::Ishl | Opcode::Ushr | Opcode::Sshr);
            let b = if shifts { self.constant(I32, bits) } else { self.like(a, bits) };
            self.binary(opcode, a, b)
        })
    }

    pub fn compare_with(&mut self, code: IntCC, a: Value, bits: u64) -> Value {
        let b = self.like(a, bits);
        self.ins().icmp(code, a, b)
    }

    /// A vector condition has lanes as wide as those of the values.
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let ty = self.type_of(then);
        if !ty.is_vector() {
            return self.ins().select(condition, then, otherwise);
        }
        let condition = self.cast(condition, ty);
        self.ins().bitselect(condition, then, otherwise)
    }

    /// A vector that holds these scalars.
    pub fn assemble(&mut self, ty: Type, scalars: &[Value]) -> Value {
        let start = self.ins().scalar_to_vector(ty, scalars[0]);
        (1..).zip(&scalars[1..]).fold(start, |vector, (lane, &scalar)| self.ins().insertlane(vector, scalar, lane))
    }

    /// Calls an `extern "C"` function that returns nothing.
    pub fn call(&mut self, function: Value, args: &[Value]) {
        let mut signature = Signature::new(self.isa.default_call_conv());
        signature.params.extend(args.iter().map(|&arg| AbiParam::new(self.type_of(arg))));
        let signatures = &mut self.cursor.func.dfg.signatures;
        let known = signatures.iter().find(|(_, known)| **known == signature).map(|(reference, _)| reference);
        let reference = known.unwrap_or_else(|| signatures.push(signature));
        self.ins().call_indirect(reference, function, args);
    }
}
