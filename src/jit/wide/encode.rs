//! Turns the allocator's steps into bytes, block by block, and gathers the constants that they refer to.

use super::allocate::{Allocation, HomeOperand, Move, Place, Step};
use super::frame::Frame;
use super::machine::{Class, Function, Pattern, Physical, Reg, reserved};
use super::opcode::{ByIsa, Opcode, View};
use super::table::*;
use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, Register};
use rustc_hash::FxHashMap;

pub type Encoded<T = ()> = Result<T, IcedError>;

const PAGE: usize = 4096;

/// The code of one block, without its jumps.
#[derive(Default)]
pub struct Body {
    pub bytes: Vec<u8>,
    /// Where displacements are that still lack the distance from the body's start to the constants.
    pub constant_references: Vec<usize>,
}

/// A [`Place`], once the frame is laid out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Location {
    Register(u8),
    Slot(i32),
    Constant(u32),
}

pub struct BlockEncoder<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
    frame: &'a Frame,
    encoder: Encoder,
    length: usize,
    constant_references: Vec<usize>,
    pub constants: Vec<u8>,
    constant_offsets: FxHashMap<&'a [u32], usize>,
}

fn slot(offset: i32) -> MemoryOperand {
    MemoryOperand::with_base_displ(Register::RSP, offset.into())
}

/// The first `bytes` of a pattern, if the rest repeats them.
fn element(pattern: &Pattern, bytes: usize) -> Option<&[u32]> {
    let words = bytes / 4;
    (words > 0 && pattern[words..] == pattern[..pattern.len() - words]).then(|| &pattern[..words])
}

impl<'a> BlockEncoder<'a> {
    pub fn new(function: &'a Function, allocation: &'a Allocation, frame: &'a Frame) -> Self {
        BlockEncoder {
            function,
            allocation,
            frame,
            encoder: Encoder::new(64),
            length: 0,
            constant_references: Vec::new(),
            constants: Vec::new(),
            constant_offsets: FxHashMap::default(),
        }
    }

    pub fn block(&mut self, id: usize) -> Encoded<Body> {
        if id == 0 {
            self.prologue()?;
        }
        for step in &self.allocation.blocks[id] {
            match *step {
                Step::Inst(instruction, None) => self.put(instruction)?,
                Step::Inst(instruction, Some(home)) => self.put_with_home(instruction, home)?,
                Step::Move(step) => self.copy(self.class(step), self.locate(step.to), self.locate(step.from))?,
                Step::Store { value, from, at_definition } => {
                    if self.allocation.stored_at_definition[value.index()] == at_definition {
                        self.copy(from.class(), self.locate(Place::Home(value)), Location::Register(from.0))?;
                    }
                }
                Step::Shuffle { ref moves, kept } => self.shuffle(moves, kept)?,
            }
        }
        if self.function.blocks[id].exit.successors().is_empty() {
            self.epilogue()?;
        }
        self.length = 0;
        let constant_references = std::mem::take(&mut self.constant_references);
        Ok(Body { bytes: self.encoder.take_buffer(), constant_references })
    }

    fn saved_registers(&self) -> Vec<Register> {
        let saved = Physical::each(self.allocation.touched & Physical::CALLEE_SAVED);
        saved.map(|register| register.named(View::Qword)).collect()
    }

    fn prologue(&mut self) -> Encoded {
        for register in self.saved_registers() {
            self.put(Instruction::with1(Code::Push_r64, register)?)?;
        }
        self.put(Instruction::with2(Code::Mov_r64_rm64, Register::RAX, Register::RSP)?)?;
        self.put(Instruction::with2(Code::And_rm64_imm8, Register::RSP, -64)?)?;
        // Each step touches the stack less than a page below the last, so none can pass the guard page.
        let mut left = self.frame.bytes;
        while left > 0 {
            let step = left.min(PAGE - 64);
            self.put(Instruction::with2(Code::Sub_rm64_imm32, Register::RSP, step as i32)?)?;
            self.put(Instruction::with2(Code::Mov_rm64_r64, slot(reserved::CALLER_STACK), Register::RAX)?)?;
            left -= step;
        }
        Ok(())
    }

    fn epilogue(&mut self) -> Encoded {
        self.put(Instruction::with2(Code::Mov_r64_rm64, Register::RSP, slot(reserved::CALLER_STACK))?)?;
        for register in self.saved_registers().into_iter().rev() {
            self.put(Instruction::with1(Code::Pop_r64, register)?)?;
        }
        self.put(Instruction::with(Code::VEX_Vzeroupper))?;
        self.put(Instruction::with(Code::Retnq))
    }

    fn put(&mut self, instruction: Instruction) -> Encoded {
        let length = self.encoder.encode(&instruction, self.length as u64)?;
        if instruction.memory_base() == Register::RIP {
            self.constant_references.push(self.length + self.encoder.get_constant_offsets().displacement_offset());
        }
        self.length += length;
        Ok(())
    }

    fn put_with_home(&mut self, mut instruction: Instruction, home: HomeOperand) -> Encoded {
        let (base, offset) = match self.function.constant(home.value) {
            None => (Register::RSP, self.frame.offsets[home.value.index()] as usize),
            Some(pattern) => {
                let element = element(pattern, home.broadcast.into());
                instruction.set_is_broadcast(element.is_some());
                let bytes = if self.function.class(home.value) == Class::Vector { self.vector_bytes() } else { 8 };
                (Register::RIP, self.intern(element.unwrap_or(&pattern[..bytes / 4])))
            }
        };
        instruction.set_memory_base(base);
        instruction.set_memory_displacement64((offset + usize::from(home.offset)) as u64);
        instruction.set_memory_displ_size(1);
        self.put(instruction)
    }

    fn vector_bytes(&self) -> usize {
        self.function.target.vector_bytes()
    }

    fn pick(&self, opcodes: &'static ByIsa) -> &'static Opcode {
        &opcodes.0[usize::from(self.function.target.avx512)]
    }

    fn intern(&mut self, words: &'a [u32]) -> usize {
        *self.constant_offsets.entry(words).or_insert_with(|| {
            let offset = self.constants.len().next_multiple_of(size_of_val(words));
            self.constants.resize(offset, 0);
            self.constants.extend_from_slice(bytemuck::cast_slice(words));
            offset
        })
    }

    fn locate(&self, place: Place) -> Location {
        match place {
            Place::Register(register) => Location::Register(register.0),
            Place::Home(value) if self.function.is_constant(value) => Location::Constant(value.0),
            Place::Home(value) => Location::Slot(self.frame.offsets[value.index()]),
        }
    }

    fn class(&self, step: Move) -> Class {
        match step.to {
            Place::Register(register) => register.class(),
            Place::Home(value) => self.function.class(value),
        }
    }

    /// One side is a register. The flags are left alone.
    fn copy(&mut self, class: Class, to: Location, from: Location) -> Encoded {
        let (load, store) = match class {
            Class::Integer => (MOV.of(true), MOV_STORE.of(true)),
            Class::Vector => (self.pick(&VMOVUPS), self.pick(&VMOVUPS_STORE)),
            Class::Mask => (&KMOVW, &KMOVW_STORE),
        };
        let named = |register| Physical(register).named(load.views[0]);
        match (to, from) {
            (Location::Register(to), Location::Register(from)) => {
                self.put(Instruction::with2(load.code, named(to), named(from))?)
            }
            (Location::Register(to), Location::Slot(from)) => {
                self.put(Instruction::with2(load.code, named(to), slot(from))?)
            }
            (Location::Slot(to), Location::Register(from)) => {
                self.put(Instruction::with2(store.code, slot(to), named(from))?)
            }
            (Location::Register(to), Location::Constant(value)) => self.load_constant(Physical(to), Reg(value), load),
            _ => unreachable!("a move between homes goes through a register"),
        }
    }

    fn load_constant(&mut self, to: Physical, value: Reg, mut load: &'static Opcode) -> Encoded {
        let pattern = self.function.constant(value).expect("the location is that of a constant");
        let mut words = &pattern[..self.vector_bytes() / 4];
        match to.class() {
            Class::Integer if pattern[1] == 0 => {
                return self.put(Instruction::with2(Code::Mov_r32_imm32, to.named(View::Dword), pattern[0])?);
            }
            Class::Integer => {
                let bits = u64::from(pattern[1]) << 32 | u64::from(pattern[0]);
                return self.put(Instruction::with2(Code::Mov_r64_imm64, to.named(View::Qword), bits)?);
            }
            Class::Vector if *pattern == [0; 16] => {
                let register = to.named(View::Xmm);
                return self.put(Instruction::with3(self.pick(&VXORPS_128).code, register, register, register)?);
            }
            Class::Vector => {
                if let Some(element) = element(pattern, 4) {
                    (load, words) = (self.pick(&VBROADCASTSS), element);
                }
            }
            Class::Mask => words = &pattern[..1],
        }
        let from = MemoryOperand::with_base_displ(Register::RIP, self.intern(words) as i64);
        self.put(Instruction::with2(load.code, to.named(load.views[0]), from)?)
    }

    /// Makes each move once nothing still reads its destination, and breaks the cycles that remain.
    fn shuffle(&mut self, moves: &[Move], kept: u64) -> Encoded {
        let located = moves.iter().map(|&step| (self.class(step), self.locate(step.to), self.locate(step.from)));
        let mut moves: Vec<_> = located.filter(|(_, to, from)| to != from).collect();
        // Slots first, while the registers that are yet to be filled can carry them.
        moves.sort_by_key(|&(_, to, _)| matches!(to, Location::Register(_)));
        let bit = |location| if let Location::Register(register) = location { 1u64 << register } else { 0 };
        let mut readers = FxHashMap::<Location, u32>::default();
        let mut writers = FxHashMap::default();
        let (mut unread, mut filled) = (0, kept);
        for (index, &(_, to, from)) in moves.iter().enumerate() {
            *readers.entry(from).or_default() += 1;
            writers.insert(to, index);
            unread |= bit(from);
            filled &= !bit(to);
        }
        for cycles in [false, true] {
            for start in 0..moves.len() {
                let (class, first, _) = moves[start];
                let blocked = readers.get(&first).is_some_and(|&count| count > 0);
                if !writers.contains_key(&first) || (blocked && !cycles) {
                    continue;
                }
                let mut saved = Location::Slot(reserved::CYCLE);
                if blocked {
                    saved = self.spare(class, unread | filled).map_or(saved, |spare| Location::Register(spare.0));
                    self.transfer(class, saved, first, unread | filled)?;
                    unread |= bit(saved);
                }
                let mut next = first;
                while let Some(index) = writers.remove(&next) {
                    let (class, to, from) = moves[index];
                    self.transfer(class, to, if from == first { saved } else { from }, unread | filled)?;
                    filled |= bit(to);
                    let count = readers.entry(from).or_default();
                    *count -= 1;
                    if *count == 0 {
                        unread &= !bit(from);
                        next = from;
                    }
                }
                unread &= !bit(saved);
            }
        }
        Ok(())
    }

    /// A register that nothing needs. `rax` is left for [`Self::transfer`].
    fn spare(&self, class: Class, busy: u64) -> Option<Physical> {
        Physical::each(self.function.target.allocatable(class) & !busy & !Physical::CALLEE_SAVED).next()
    }

    /// As [`Self::copy`], also between homes.
    fn transfer(&mut self, class: Class, to: Location, from: Location, busy: u64) -> Encoded {
        if matches!(to, Location::Register(_)) || matches!(from, Location::Register(_)) {
            return self.copy(class, to, from);
        }
        let spare = if class == Class::Vector { self.spare(class, busy) } else { Some(Physical::RAX) };
        let carrier = spare.or(self.spare(class, 0)).expect("every class has registers");
        let (class, carrier) = (carrier.class(), Location::Register(carrier.0));
        let borrowed = Location::Slot(reserved::BORROWED);
        let steps = [(borrowed, carrier), (carrier, from), (to, carrier), (carrier, borrowed)];
        let steps = if spare.is_some() { &steps[1..3] } else { &steps[..] };
        steps.iter().try_for_each(|&(to, from)| self.copy(class, to, from))
    }
}
