//! Sums up a thread's atomic additions before they reach memory that other threads use.
//!
//! Threads that count into the same few cache lines spend their time passing those to and fro. If such additions are
//! all that a routine does to shared memory, and it never looks at their results, nothing can tell when they land.

use super::{
    rows::{read_op, write_op},
    vectorise::Vectoriser,
};
use crate::ir::*;

/// An entry is an address, and what is still to be added there.
const ENTRY_BYTES: u32 = 16;
const SUM: u32 = 8;
pub(super) const TALLY_BYTES: u32 = 1024 * ENTRY_BYTES;

pub(super) fn can_tally(function: &Function) -> bool {
    let mut additions = rustc_hash::FxHashSet::default();
    let fits = function.insts.iter().all(|inst| {
        let fits = match inst.op {
            Op::Atomic(op, access) if access.memory == Memory::Shared => {
                additions.insert(inst.results.get(0));
                op == AtomicOp::Update(BinaryOp::Add) && access.cell.size == 4
            }
            Op::Load(access) | Op::Store(access) => access.memory != Memory::Shared,
            op => !matches!(op, Op::Call { .. }),
        };
        fits && !inst.args.iter().any(|arg| additions.contains(arg))
    });
    fits && !additions.is_empty() && function.frame.runs_long && function.frame.subgroups == 1
}

fn read(entry: Val, at: u32, ty: Type) -> Val {
    entry.builder.op(Op::Machine(read_op(ty, at)), &[entry], ty)
}

fn write<'b>(entry: Val<'b>, at: u32, value: Val<'b>) {
    entry.builder.ops(Op::Machine(write_op(value.ty(), at)), &[entry, value], &[]);
}

fn settle(entry: Val) {
    let sum = read(entry, SUM, Type::I32);
    entry.builder.when(sum.ne(0), || {
        entry.builder.op(Op::Machine(MachineOp::AtomicAdd), &[read(entry, 0, Type::I64), sum], Type::I32);
    });
}

/// A direct-mapped table in scratch memory.
#[derive(Clone, Copy)]
pub(super) struct Tally<'b>(Val<'b>);

impl<'b> Tally<'b> {
    fn for_each_entry(self, body: impl FnOnce(Val<'b>)) {
        let builder = self.0.builder;
        builder.repeat(builder.u32(0), builder.u32(TALLY_BYTES), ENTRY_BYTES, |at| body(self.0 + at.zero_extend()));
    }

    pub fn clear(self) {
        self.for_each_entry(|entry| write(entry, SUM, entry.builder.u32(0)));
    }

    pub fn add(self, address: Val<'b>, amount: Val<'b>) {
        let builder = address.builder;
        let entry = self.0 + ((address * (ENTRY_BYTES / 4)) & (TALLY_BYTES - ENTRY_BYTES));
        builder.begin_if(read(entry, 0, Type::I64).ne(address), Hint::Unlikely);
        settle(entry);
        write(entry, 0, address);
        write(entry, SUM, builder.u32(0));
        builder.end();
        write(entry, SUM, read(entry, SUM, Type::I32) + amount);
    }

    pub fn settle(self) {
        self.for_each_entry(settle);
    }
}

impl<'b> Vectoriser<'b> {
    pub fn tally(&self) -> Option<Tally<'b>> {
        self.layout.tally.map(|at| Tally(self.scratch() + at as u64))
    }
}
