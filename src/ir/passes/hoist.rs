//! Moves what does not change in a loop to just before it.

use super::{Outline, rewrite::Rewriter};
use crate::ir::*;

struct OpenLoop {
    label: Label,
    /// Where in the stack of open constructs it is.
    depth: usize,
}

/// What has happened since an open construct began.
#[derive(Clone, Copy)]
struct Open {
    /// The code here may be skipped by lanes that entered the construct.
    conditional: bool,
    /// How many loops were open when the innermost rare arm began. Nothing leaves those from it.
    rare_within: usize,
}

pub fn hoist(old: Function) -> Function {
    let outline = Outline::new(&old);
    // For each value, how many loops are around it once it has moved.
    let mut levels = vec![0; old.values.count()];
    let mut moved = vec![false; old.insts.len()];
    let mut before: Vec<Vec<usize>> = vec![Vec::new(); old.labels as usize];
    let mut depths = vec![0; old.labels as usize];
    let (mut loops, mut open): (Vec<OpenLoop>, Vec<Open>) = Default::default();
    for (at, inst) in old.insts.iter().enumerate() {
        let rare_within = open.last().map_or(0, |top| top.rare_within);
        let mut level = loops.len();
        match inst.op {
            Op::Block(label) | Op::Loop(label) | Op::If(label, _) => {
                depths[label.index()] = open.len();
                if let Op::Loop(_) = inst.op {
                    loops.push(OpenLoop { label, depth: open.len() });
                    level += 1;
                }
                let rare_within = if matches!(inst.op, Op::If(_, Hint::Unlikely)) { level } else { rare_within };
                open.push(Open { conditional: matches!(inst.op, Op::If(..)), rare_within });
            }
            Op::Else => {
                open.pop();
                let rare = matches!(old.insts[outline[outline.closed_by(at)].begin].op, Op::If(_, Hint::Likely));
                let rare_within = if rare { level } else { open.last().map_or(0, |top| top.rare_within) };
                open.push(Open { conditional: true, rare_within });
            }
            Op::End => {
                open.pop();
                loops.pop_if(|innermost| innermost.depth == open.len());
                level = loops.len();
            }
            Op::Exit(label) => open[depths[label.index()]..].iter_mut().for_each(|left| left.conditional = true),
            op if op.is_repeatable() => {
                let needed = inst.args.iter().map(|arg| levels[arg.index()]).max().unwrap_or(0).max(rare_within);
                let anywhere = op.is_speculable() || matches!(op, Op::Load(Access { memory: Memory::Table, .. }));
                let condition = if anywhere { None } else { open.iter().rposition(|open| open.conditional) };
                let certain = condition.map_or(0, |depth| loops.partition_point(|outer| outer.depth <= depth));
                level = level.min(needed.max(certain));
                if let Some(left) = loops.get(level) {
                    before[left.label.index()].push(at);
                    moved[at] = true;
                }
            }
            _ => {}
        }
        inst.results.iter().for_each(|result| levels[result.index()] = level);
    }

    let builder = Builder::replacing(&old);
    let mut rewriter = Rewriter::new(&builder, &old);
    for (inst, _) in old.insts.iter().zip(moved).filter(|(_, moved)| !moved) {
        if let Op::Loop(label) = inst.op {
            before[label.index()].iter().for_each(|&at| rewriter.copy(&old.insts[at]));
        }
        rewriter.copy(inst);
    }
    builder.finish()
}
