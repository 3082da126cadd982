//! Puts the blocks in order, joins them with jumps, and appends the constants.

use super::encode::{Body, Encoded};
use super::machine::{Exit, Function};
use super::opcode::Condition;
use super::table::CONDITIONALS;
use crate::lanes::BlockId;
use iced_x86::{Code, Encoder, Instruction};

const LOOP_ALIGNMENT: usize = 32;
const INT3: u8 = 0xcc;
/// The recommended ways to do nothing, by length.
const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

struct Jump {
    condition: Option<Condition>,
    target: BlockId,
    short: bool,
}

impl Jump {
    fn code_and_length(&self) -> (Code, usize) {
        match (self.condition.map(|condition| &CONDITIONALS[condition as usize]), self.short) {
            (None, true) => (Code::Jmp_rel8_64, 2),
            (None, false) => (Code::Jmp_rel32_64, 5),
            (Some(conditional), true) => (conditional.short_jump, 2),
            (Some(conditional), false) => (conditional.near_jump, 6),
        }
    }
}

struct Placed {
    id: BlockId,
    aligned: bool,
    jumps: Vec<Jump>,
}

pub fn link(function: &Function, bodies: &[Body], constants: &[u8]) -> Encoded<Vec<u8>> {
    let mut blocks = arrange(function, bodies);
    // With the most padding and the longest jumps, no distance is too short.
    let (starts, _) = measure(&blocks, bodies, |at| at + LOOP_ALIGNMENT);
    for block in &mut blocks {
        let end = starts[block.id] + bodies[block.id].bytes.len();
        block.jumps.iter_mut().for_each(|jump| jump.short = starts[jump.target].abs_diff(end) <= 116);
    }
    let (starts, end) = measure(&blocks, bodies, |at| at.next_multiple_of(LOOP_ALIGNMENT));
    let pool = end.next_multiple_of(64);

    let mut code = Vec::with_capacity(pool + constants.len());
    let mut encoder = Encoder::new(64);
    for block in &blocks {
        let (start, body) = (starts[block.id], &bodies[block.id]);
        while code.len() < start {
            code.extend(NOPS[(start - code.len()).min(NOPS.len()) - 1]);
        }
        code.extend(&body.bytes);
        for &reference in &body.constant_references {
            let field = &mut code[start + reference..][..4];
            let displacement = bytemuck::pod_read_unaligned::<i32>(field) + (pool - start) as i32;
            field.copy_from_slice(&displacement.to_le_bytes());
        }
        for jump in &block.jumps {
            let instruction = Instruction::with_branch(jump.code_and_length().0, starts[jump.target] as u64)?;
            encoder.encode(&instruction, code.len() as u64)?;
            code.extend(encoder.take_buffer());
        }
    }
    code.resize(pool, INT3);
    code.extend(constants);
    Ok(code)
}

/// Where each block starts, and where the last ends.
fn measure(blocks: &[Placed], bodies: &[Body], align: impl Fn(usize) -> usize) -> (Vec<usize>, usize) {
    let (mut starts, mut at) = (vec![0; bodies.len()], 0);
    for block in blocks {
        starts[block.id] = if block.aligned { align(at) } else { at };
        let jumps: usize = block.jumps.iter().map(|jump| jump.code_and_length().1).sum();
        at = starts[block.id] + bodies[block.id].bytes.len() + jumps;
    }
    // At least one `int3` marks the end of the code.
    (starts, at + 1)
}

/// Empty blocks are jumped over, the ways out of a loop come after it, and cold blocks come last.
fn arrange(function: &Function, bodies: &[Body]) -> Vec<Placed> {
    let blocks = &function.blocks;
    let mut destinations: Vec<_> = (0..blocks.len()).collect();
    for id in (1..blocks.len()).rev() {
        if let Exit::Jump(target, _) = blocks[id].exit
            && bodies[id].bytes.is_empty()
            && function.loop_end(id).is_none()
        {
            destinations[id] = destinations[target];
        }
    }

    let (mut order, mut loops, mut aligned) = (Vec::new(), Vec::new(), vec![false; blocks.len()]);
    for (id, block) in blocks.iter().enumerate() {
        while loops.pop_if(|&mut (_, end)| end < id).is_some() {}
        if let Some(end) = function.loop_end(id).filter(|_| !block.cold) {
            loops.last().inspect(|&&(outer, _)| aligned[outer] = false);
            aligned[id] = true;
            loops.push((id, end));
        }
        let rank = match (&block.exit, loops.last()) {
            (&Exit::Jump(target, _), Some(&(_, end))) if target > end => end + 1,
            _ => id,
        };
        if destinations[id] == id {
            order.push((block.cold && id != 0, rank, id));
        }
    }
    order.sort_unstable();

    let placed = order.iter().enumerate().map(|(index, &(_, _, id))| {
        let next = order.get(index + 1).map(|&(_, _, next)| next);
        let mut jumps = match blocks[id].exit {
            Exit::Return => vec![],
            Exit::Jump(target, _) => vec![(None, destinations[target])],
            Exit::Branch(condition, targets) => {
                let [then, otherwise] = targets.map(|target| destinations[target]);
                if Some(then) == next || (Some(otherwise) != next && otherwise <= id) {
                    vec![(Some(condition.negated()), otherwise), (None, then)]
                } else {
                    vec![(Some(condition), then), (None, otherwise)]
                }
            }
        };
        jumps.pop_if(|&mut (_, target)| Some(target) == next);
        let jumps = jumps.into_iter().map(|(condition, target)| Jump { condition, target, short: false }).collect();
        Placed { id, aligned: aligned[id], jumps }
    });
    placed.collect()
}
