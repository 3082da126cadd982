//! The flat lane IR, which is all that a back end sees.

use crate::ir::{Args, Inst, Keep, MachineOp, PureOp, Results, Value, Values, write_inst};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneOp {
    Pure(PureOp),
    Machine(MachineOp),
}

pub type LaneInst = Inst<LaneOp>;

/// An index into [`Program::blocks`].
pub type BlockId = usize;

/// A jump that sets the target's parameters, all at once.
#[derive(Clone, Debug)]
pub struct Edge {
    pub target: BlockId,
    pub args: Args,
}

#[derive(Clone, Debug, Default)]
pub enum Terminator {
    #[default]
    Return,
    Jump(Edge),
    /// On a scalar `Bool`. Each target has no parameters and no other predecessor, so no edge is critical.
    Branch {
        condition: Value,
        then: BlockId,
        otherwise: BlockId,
    },
}

impl Terminator {
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + use<> {
        let (first, second) = match *self {
            Terminator::Return => (None, None),
            Terminator::Jump(Edge { target, .. }) => (Some(target), None),
            Terminator::Branch { then, otherwise, .. } => (Some(then), Some(otherwise)),
        };
        first.into_iter().chain(second)
    }

    pub fn args(&self) -> &[Value] {
        match self {
            Terminator::Return => &[],
            Terminator::Jump(edge) => &edge.args,
            Terminator::Branch { condition, .. } => std::slice::from_ref(condition),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Results,
    pub insts: Vec<LaneInst>,
    pub terminator: Terminator,
    /// How many loops are around it.
    pub loop_depth: u32,
    /// Whether it rarely runs.
    pub cold: bool,
}

/// A routine in SSA form, called as `extern "C" fn(context: *const u8, scratch: *mut u8)`.
///
/// Block 0 is the entry and has no predecessor. Every block is reachable, and comes after its dominators and after at
/// least one predecessor. Barriers can make the graph irreducible. Any argument may be a constant.
#[derive(Clone, Default)]
pub struct Program {
    pub blocks: Vec<Block>,
    pub values: Values,
    /// How much memory the routine uses at its second argument.
    pub scratch_bytes: usize,
    pub keep: Keep,
}

impl Program {
    /// The number of instructions.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.len() + 1).sum()
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (id, block) in self.blocks.iter().enumerate() {
            let cold = if block.cold { " (cold)" } else { "" };
            write_inst(f, &self.values, &format_args!("block {id}{cold}:"), &[], block.params)?;
            let mut line = |op: &dyn fmt::Debug, args: &[Value], results| {
                f.write_str("  ")?;
                write_inst(f, &self.values, op, args, results)
            };
            for inst in &block.insts {
                match &inst.op {
                    LaneOp::Pure(op) => line(op, &inst.args, inst.results)?,
                    LaneOp::Machine(op) => line(op, &inst.args, inst.results)?,
                }
            }
            let targets: Vec<_> = block.terminator.successors().collect();
            line(&format_args!("go to {targets:?}"), block.terminator.args(), Results::default())?;
        }
        Ok(())
    }
}
