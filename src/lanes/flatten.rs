//! From structured control flow, all of it uniform by now, to blocks and branches.

use super::{Block, BlockId, Edge, LaneOp, Program, Terminator};
use crate::ir::{passes::Outline, *};

/// A program in which barriers are still plain jumps.
pub(super) struct Flat {
    pub program: Program,
    /// The blocks that end at a barrier. Each jumps to the next block.
    pub barriers: Vec<BlockId>,
    /// The values that stand for the subgroup's number, and have no definition yet.
    pub subgroup_ids: Vec<Value>,
}

#[derive(Clone, Default)]
struct Target {
    /// The blocks that jump to a construct's end, or the one block that branches to its arms.
    sources: Vec<BlockId>,
    branch: BlockId,
    header: Option<BlockId>,
    hint: Option<Hint>,
    /// Of the code around the construct.
    cold: bool,
    loop_depth: u32,
}

pub(super) fn flatten(function: Function) -> Flat {
    let outline = Outline::new(&function);
    let mut targets = vec![Target::default(); function.labels as usize];
    let mut blocks = vec![Block::default()];
    let (mut barriers, mut subgroup_ids) = (Vec::new(), Vec::new());
    let jump = |target, args| Terminator::Jump(Edge { target, args });
    for (at, Inst { op, args, results }) in function.insts.into_iter().enumerate() {
        let (current, next) = (blocks.len() - 1, blocks.len());
        let Block { cold, loop_depth, .. } = blocks[current];
        let block = Block { params: results, cold, loop_depth, ..Block::default() };
        op.opens().inspect(|label| targets[label.index()] = Target { cold, loop_depth, ..Target::default() });
        match op {
            Op::Pure(op) => blocks[current].insts.push(Inst { op: LaneOp::Pure(op), args, results }),
            Op::Machine(op) => blocks[current].insts.push(Inst { op: LaneOp::Machine(op), args, results }),
            Op::SubgroupId => subgroup_ids.push(results.get(0)),
            Op::Block(_) => {}
            Op::Barrier => {
                barriers.push(current);
                blocks[current].terminator = jump(next, args);
                blocks.push(block);
            }
            Op::Loop(label) => {
                targets[label.index()].header = Some(next);
                blocks[current].terminator = jump(next, args);
                blocks.push(Block { loop_depth: loop_depth + 1, ..block });
            }
            Op::If(label, hint) => {
                (targets[label.index()].branch, targets[label.index()].hint) = (current, Some(hint));
                blocks[current].terminator = Terminator::Branch { condition: args[0], then: next, otherwise: next };
                blocks.push(Block { cold: cold || hint == Hint::Unlikely, ..block });
            }
            Op::Else => {
                let Target { branch, hint, cold, loop_depth, .. } = targets[outline.closed_by(at).index()];
                if let Terminator::Branch { otherwise, .. } = &mut blocks[branch].terminator {
                    *otherwise = next;
                }
                blocks.push(Block { cold: cold || hint == Some(Hint::Likely), loop_depth, ..block });
            }
            Op::Exit(label) => {
                let target = &mut targets[label.index()];
                blocks[current].terminator = jump(target.header.unwrap_or(0), args);
                target.sources.extend(target.header.is_none().then_some(current));
            }
            Op::End => {
                let Target { ref sources, cold, loop_depth, .. } = targets[outline.closed_by(at).index()];
                for &source in sources {
                    if let Terminator::Jump(edge) = &mut blocks[source].terminator {
                        edge.target = next;
                    }
                }
                blocks.extend((!sources.is_empty()).then_some(Block { cold, loop_depth, ..block }));
            }
            _ => unreachable!("{op:?} is gone before a function is flattened"),
        }
    }
    let program = Program { blocks, values: function.values, scratch_bytes: 0, keep: function.keep };
    Flat { program, barriers, subgroup_ids }
}
