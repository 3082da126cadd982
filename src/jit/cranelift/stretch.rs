//! Stretches of vector arithmetic, which are finished for one quad before the next starts.
//!
//! That keeps a quarter as many registers live. The quick tier goes further, and rolls a stretch into a loop over the
//! quads, which leaves Cranelift a quarter of the instructions. Vectors enter and leave such a loop through the frame.

use super::translate::{QUADS, Translator, quad_parts, shape};
use crate::{
    ir::{self, PureOp, Scalar},
    jit::Tier,
    lanes::{LaneInst, Program},
};
use cranelift_codegen::{
    cursor::Cursor,
    entity::packed_option::ReservedValue,
    ir::{BlockArg, InstBuilder, MemFlagsData, Opcode, Type, Value, condcodes::IntCC, types::I64},
};

const PART_BYTES: usize = 16;

/// In Cranelift instructions: a loop, and taking one vector into or out of it.
const LOOP_COST: usize = 16;
const CROSSING_COST: usize = 4;

pub struct Stretch<'a> {
    insts: Vec<(PureOp, &'a LaneInst)>,
    /// For each value, whether one of `insts` defines it.
    waiting: Vec<bool>,
    /// For each value, its uses outside its own stretch.
    uses: Vec<u32>,
    /// For each vector that is in the frame, where.
    homes: Vec<Option<i32>>,
    /// Vectors that were copied to the frame in this block, which other blocks cannot rely on.
    copied: Vec<ir::Value>,
    /// Inside a loop, the frame's address plus a part for each quad that is done.
    cursor: Option<Value>,
}

impl Stretch<'_> {
    pub fn new(program: &Program) -> Self {
        let count = program.values.count();
        let mut uses = vec![0; count];
        for block in &program.blocks {
            let args = block.insts.iter().flat_map(|inst| &inst.args).chain(block.terminator.args());
            args.for_each(|arg| uses[arg.index()] += 1);
        }
        let (waiting, homes) = (vec![false; count], vec![None; count]);
        Stretch { insts: Vec::new(), waiting, uses, homes, copied: Vec::new(), cursor: None }
    }

    pub fn leave_block(&mut self) {
        self.copied.drain(..).for_each(|value| self.homes[value.index()] = None);
    }
}

/// Where a part is in a vector's home. The quads are one part apart at every width, so that one cursor serves all.
fn part_offset(scalar: Scalar, index: usize) -> i32 {
    let parts_in_quad = quad_parts(scalar, 0).len();
    ((index / parts_in_quad + index % parts_in_quad * QUADS) * PART_BYTES) as i32
}

impl<'a> Translator<'a> {
    pub fn extend_stretch(&mut self, op: PureOp, inst: &'a LaneInst) {
        let Stretch { insts, waiting, uses, .. } = &mut self.stretch;
        inst.args.iter().filter(|arg| waiting[arg.index()]).for_each(|arg| uses[arg.index()] -= 1);
        waiting[inst.results.get(0).index()] = true;
        insts.push((op, inst));
        // The CPU overlaps the quads of a short stretch. A long one has fewer vectors to pass through the frame.
        if insts.len() == if self.tier == Tier::Hot { 48 } else { 192 } {
            self.finish_stretch();
        }
    }

    pub fn finish_operands(&mut self, inst: &LaneInst) {
        if inst.args.iter().any(|arg| self.stretch.waiting[arg.index()]) {
            self.finish_stretch();
        }
    }

    pub fn finish_stretch(&mut self) {
        let mut insts = std::mem::take(&mut self.stretch.insts);
        if !(self.tier == Tier::Quick && self.roll(&insts)) {
            for (quad, &(op, inst)) in (0..QUADS).flat_map(|quad| insts.iter().map(move |inst| (quad, inst))) {
                let parts = self.pure_quad(op, inst, quad);
                self.define_quad(inst.results.get(0), quad, &parts);
            }
        }
        insts.drain(..).for_each(|(_, inst)| self.stretch.waiting[inst.results.get(0).index()] = false);
        self.stretch.insts = insts;
    }

    /// Loads a part, if the frame is where it must come from.
    pub fn part_in_frame(&mut self, value: ir::Value, index: usize, ty: Type) -> Option<Value> {
        let home = self.stretch.homes[value.index()]?;
        let base = match self.stretch.cursor {
            None if !self.parts[value.index()][0].is_reserved_value() => return None,
            None => self.frame_address(0),
            Some(cursor) => cursor,
        };
        let offset = home.wrapping_add(part_offset(self.program.values[value].scalar, index));
        Some(self.out.ins().load(ty, MemFlagsData::trusted(), base, offset))
    }

    /// Gives a vector a home, and stores its first parts there.
    fn store_in_frame(&mut self, value: ir::Value, base: Value, parts: &[Value]) -> i32 {
        let ty = self.program.values[value];
        let home = self.grow_frame(shape(ty).1 * PART_BYTES);
        for (index, &part) in parts.iter().enumerate() {
            self.out.ins().store(MemFlagsData::trusted(), part, base, home.wrapping_add(part_offset(ty.scalar, index)));
        }
        home
    }

    /// Whether a loop could not read this operand yet. Constants and splats are the same in every quad.
    fn needs_copy(&self, value: ir::Value) -> bool {
        let parts = &self.parts[value.index()][..shape(self.program.values[value]).1];
        self.stretch.homes[value.index()].is_none() && parts.iter().any(|&part| part != parts[0])
    }

    /// Emits the stretch as a loop, if that is less code.
    fn roll(&mut self, insts: &[(PureOp, &LaneInst)]) -> bool {
        let args = insts.iter().flat_map(|(_, inst)| inst.args.iter().copied());
        let mut inputs: Vec<_> = args.filter(|&arg| self.needs_copy(arg)).collect();
        inputs.sort_unstable();
        inputs.dedup();
        let outputs = insts.iter().filter(|(_, inst)| self.stretch.uses[inst.results.get(0).index()] > 0).count();
        // An operation averages one and a half instructions, with its constants and casts.
        if (QUADS - 1) * insts.len() * 3 / 2 <= LOOP_COST + CROSSING_COST * (inputs.len() + outputs) {
            return false;
        }
        let start = self.frame_address(0);
        for input in inputs {
            let parts = self.parts[input.index()];
            let home = self.store_in_frame(input, start, &parts[..shape(self.program.values[input]).1]);
            self.stretch.homes[input.index()] = Some(home);
            self.stretch.copied.push(input);
        }

        let before = self.out.cursor.current_block().expect("a block is open");
        let [body, after] = [(); 2].map(|()| self.out.cursor.func.dfg.make_block());
        let cursor = self.out.cursor.func.dfg.append_block_param(body, I64);
        self.out.ins().jump(body, &[BlockArg::Value(start)]);
        self.out.cursor.insert_block(body);
        self.stretch.cursor = Some(cursor);
        let mut results = Vec::with_capacity(outputs);
        for &(op, inst) in insts {
            let (result, parts) = (inst.results.get(0), self.pure_quad(op, inst, 0));
            self.define_quad(result, 0, &parts);
            if self.stretch.uses[result.index()] > 0 {
                results.push((result, self.store_in_frame(result, cursor, &parts)));
            }
        }
        self.stretch.cursor = None;
        for (result, home) in results {
            self.stretch.homes[result.index()] = Some(home);
            self.parts[result.index()][0] = Value::reserved_value();
        }

        let next = self.out.chain(cursor, &[(Opcode::Iadd, PART_BYTES as u64)]);
        let end = self.frame_address((QUADS * PART_BYTES) as i32);
        let more = self.out.ins().icmp(IntCC::NotEqual, next, end);
        self.out.ins().brif(more, body, &[BlockArg::Value(next)], after, &[]);
        self.out.cursor.insert_block(after);
        let layout = &mut self.out.cursor.func.layout;
        if layout.is_cold(before) {
            [body, after].into_iter().for_each(|block| layout.set_cold(block));
        }
        true
    }
}
