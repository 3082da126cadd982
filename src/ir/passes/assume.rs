//! Checks once, on entry, what a function was specialised for.

use super::{Outline, rewrite::Rewriter};
use crate::ir::*;

/// Makes a function that runs `old` if all the conditions hold, and otherwise does nothing. It leaves in the first byte
/// of its scratch memory whether they held. Each condition satisfies [`Builder::is_known_on_entry`].
pub fn check_on_entry(old: Function, conditions: &[Value]) -> Function {
    let outline = Outline::new(&old);
    let mut needed = vec![false; old.insts.len()];
    let mut work = conditions.to_vec();
    while let Some(value) = work.pop() {
        if let Some(at) = outline.definition(value).filter(|&at| !needed[at]) {
            needed[at] = true;
            work.extend(&old.insts[at].args);
        }
    }
    let builder = Builder::replacing(&old);
    old.vars.iter().for_each(|&ty| _ = builder.var(ty));
    let mut rewriter = Rewriter::new(&builder, &old);
    let insts = || old.insts.iter().zip(&needed);
    insts().filter(|(_, needed)| **needed).for_each(|(inst, _)| rewriter.copy(inst));
    let hold = conditions.iter().fold(builder.bool(true), |all, &condition| all & rewriter.get(condition));
    builder.when(hold, || insts().filter(|(_, needed)| !**needed).for_each(|(inst, _)| rewriter.copy(inst)));
    let scratch = builder.op(Op::Machine(MachineOp::Scratch), &[], Type::I64);
    Address::new(scratch, Memory::Owned).store_narrow(1, hold.select(builder.u32(1), 0));
    builder.finish()
}
