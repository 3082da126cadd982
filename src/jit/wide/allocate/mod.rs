//! Assigns registers in one pass over the blocks. When they run out, the value whose next use is farthest leaves.
//!
//! A live value that is not in a register is in its *home*: the constant pool, or a slot in the frame. It is used from
//! there wherever an instruction takes a memory operand. A value is stored once, at its definition, unless it is
//! evicted only in colder blocks; those then store it themselves, so that rare calls cost the hot path nothing.

mod edges;
mod operands;

use super::liveness::{DEAD, FAR, Liveness};
use super::machine::{Class, Function, Physical, Reg};
use crate::lanes::BlockId;
use iced_x86::Instruction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Physical),
    Home(Reg),
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Place,
    pub from: Place,
}

/// A memory operand whose address is known only once the frame and the constants are laid out.
#[derive(Clone, Copy, Debug)]
pub struct HomeOperand {
    pub value: Reg,
    pub offset: u8,
    /// The size of the element that the instruction can repeat, or zero.
    pub broadcast: u8,
}

pub enum Step {
    Inst(Instruction, Option<HomeOperand>),
    Move(Move),
    /// Fills a home. It happens only if `at_definition` agrees with [`Allocation::stored_at_definition`].
    Store {
        value: Reg,
        from: Physical,
        at_definition: bool,
    },
    /// Moves that happen all at once. The registers in `kept` hold values afterwards.
    Shuffle {
        moves: Vec<Move>,
        kept: u64,
    },
}

pub struct Allocation {
    pub blocks: Vec<Vec<Step>>,
    pub stored_at_definition: Vec<bool>,
    pub needs_slot: Vec<bool>,
    /// Every register that is written.
    pub touched: u64,
}

/// What the registers hold at one point.
#[derive(Clone, Copy)]
struct State {
    holders: [Reg; Physical::COUNT],
    occupied: u64,
    /// Those whose values are also in their homes.
    clean: u64,
}

impl State {
    const EMPTY: State = State { holders: [Reg::RAX; Physical::COUNT], occupied: 0, clean: 0 };

    fn values(&self) -> impl Iterator<Item = (Physical, Reg)> {
        Physical::each(self.occupied).map(|register| (register, self.holders[register.index()]))
    }

    fn find(&self, value: Reg) -> Option<Physical> {
        self.values().find(|&(_, holder)| holder == value).map(|(register, _)| register)
    }

    fn place(&self, value: Reg) -> Place {
        self.find(value).map_or(Place::Home(value), Place::Register)
    }

    fn is_clean(&self, register: Physical) -> bool {
        self.clean & register.bit() != 0
    }

    fn put(&mut self, register: Physical, value: Reg, clean: bool) {
        self.holders[register.index()] = value;
        self.occupied |= register.bit();
        self.clean = self.clean & !register.bit() | u64::from(clean) << register.0;
    }
}

struct Allocator<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    output: Allocation,
    entries: Vec<State>,
    exits: Vec<State>,

    block: BlockId,
    position: u32,
    state: State,
    locations: Vec<Option<Physical>>,
    /// The position of each value's next use. A constant stays in its register until that is wanted.
    next_use: Vec<u32>,
    defined_in: Vec<u32>,
    /// The parameter that a value is passed to, or else the value itself.
    leader: Vec<Reg>,
    /// By leader: the register that would save a move.
    preferred: Vec<Option<Physical>>,
    /// The registers of the current loop's parameters, which other values avoid.
    carried: u64,
}

pub fn allocate(function: &Function, liveness: &Liveness) -> Allocation {
    let (blocks, regs) = (function.blocks.len(), function.regs.len());
    let mut allocator = Allocator {
        function,
        liveness,
        output: Allocation {
            blocks: function.blocks.iter().map(|block| Vec::with_capacity(block.insts.len() * 5 / 2)).collect(),
            stored_at_definition: function.regs.iter().map(|info| info.constant.is_some()).collect(),
            needs_slot: vec![false; regs],
            touched: 0,
        },
        entries: Vec::with_capacity(blocks),
        exits: Vec::with_capacity(blocks),
        block: 0,
        position: 0,
        state: State::EMPTY,
        locations: vec![None; regs],
        next_use: function.regs.iter().map(|info| if info.constant.is_some() { FAR / 2 } else { DEAD }).collect(),
        defined_in: vec![0; regs],
        leader: (0..regs as u32).map(Reg).collect(),
        preferred: vec![None; regs],
        carried: 0,
    };
    for (location, register) in allocator.locations.iter_mut().zip(Reg::FIXED) {
        *location = Some(register);
    }
    for (id, block) in (0..).zip(&function.blocks) {
        let results = block.insts.iter().filter_map(|inst| inst.result);
        results.chain(block.params.iter().copied()).for_each(|value| allocator.defined_in[value.index()] = id);
    }
    for block in function.blocks.iter().rev().filter(|block| !block.cold) {
        for &target in block.exit.successors() {
            for (arg, param) in block.exit.args().iter().zip(&function.blocks[target].params) {
                if allocator.leader[arg.index()] == *arg && !function.is_constant(*arg) {
                    allocator.leader[arg.index()] = allocator.leader[param.index()];
                }
            }
        }
    }
    (0..blocks).for_each(|id| allocator.run_block(id));
    (0..blocks).for_each(|id| allocator.connect(id));
    allocator.output
}

impl Allocator<'_> {
    fn run_block(&mut self, id: BlockId) {
        let block = &self.function.blocks[id];
        self.block = id;
        self.state = self.entry_state(id);
        self.entries.push(self.state);
        self.output.touched |= self.state.occupied;
        for (register, value) in self.state.values() {
            self.locations[value.index()] = Some(register);
        }
        for &param in &block.params {
            match self.locations[param.index()] {
                Some(register) => self.define(param, register),
                None => {
                    self.output.needs_slot[param.index()] = true;
                    self.output.stored_at_definition[param.index()] = true;
                }
            }
        }

        // Walking backwards leaves the first uses in `next_use`, and on a stack what each instruction changes.
        let length = block.insts.len() as u32;
        for &(value, distance) in &self.liveness.exits[id] {
            self.next_use[value.index()] = length + distance;
        }
        let mut changes = Vec::with_capacity(block.insts.len() * 4);
        for (position, inst) in (0..length).zip(&block.insts).rev() {
            let mut change = |value: Reg, next| {
                changes.push((position, value, std::mem::replace(&mut self.next_use[value.index()], next)));
            };
            inst.result.inspect(|&result| change(result, DEAD));
            inst.for_each_use(|value| change(value, position));
        }
        block.params.iter().for_each(|&param| self.release_if_dead(param));
        for (position, inst) in (0..).zip(&block.insts) {
            self.position = position;
            while let Some((_, value, next)) = changes.pop_if(|change| change.0 == position) {
                self.next_use[value.index()] = next;
            }
            if inst.is_call() { self.call(inst) } else { self.inst(inst) }
        }

        self.exits.push(self.state);
        for (_, value) in self.state.values() {
            self.locations[value.index()] = None;
        }
        for &(value, _) in &self.liveness.exits[id] {
            self.next_use[value.index()] = DEAD;
        }
    }

    fn push(&mut self, step: Step) {
        self.output.blocks[self.block].push(step);
    }

    fn location(&self, value: Reg) -> Option<Physical> {
        self.locations[value.index()]
    }

    fn place(&self, value: Reg) -> Place {
        self.location(value).map_or(Place::Home(value), Place::Register)
    }

    fn preference(&self, value: Reg) -> Option<Physical> {
        self.preferred[self.leader[value.index()].index()]
    }

    fn occupy(&mut self, register: Physical, value: Reg, clean: bool) {
        self.state.put(register, value, clean);
        self.locations[value.index()] = Some(register);
        self.output.touched |= register.bit();
    }

    fn define(&mut self, value: Reg, register: Physical) {
        self.occupy(register, value, false);
        let leader = self.leader[value.index()];
        if leader == value || self.preferred[leader.index()].is_none() {
            self.preferred[leader.index()] = Some(register);
        }
        self.push(Step::Store { value, from: register, at_definition: true });
    }

    fn release(&mut self, register: Physical) {
        self.state.occupied &= !register.bit();
        self.locations[self.state.holders[register.index()].index()] = None;
    }

    fn release_if_dead(&mut self, value: Reg) {
        if let Some(register) = self.location(value).filter(|_| self.next_use[value.index()] == DEAD) {
            self.release(register);
        }
    }

    fn is_stored(&self, register: Physical) -> bool {
        self.state.is_clean(register) || self.output.stored_at_definition[self.state.holders[register.index()].index()]
    }

    /// Makes sure that the register's value is also in its home.
    fn store(&mut self, register: Physical) {
        if self.is_stored(register) {
            return;
        }
        let value = self.state.holders[register.index()];
        let blocks = &self.function.blocks;
        if blocks[self.block].heat() < blocks[self.defined_in[value.index()] as usize].heat() {
            self.push(Step::Store { value, from: register, at_definition: false });
        } else {
            self.output.stored_at_definition[value.index()] = true;
        }
        self.output.needs_slot[value.index()] = true;
        self.state.clean |= register.bit();
    }

    /// An empty register that is not `locked`, and the wanted one if that is free.
    fn take(&mut self, class: Class, locked: u64, wanted: Option<Physical>) -> Physical {
        let candidates = self.function.target.allocatable(class) & !locked;
        let free = candidates & !self.state.occupied;
        let choices = [wanted.map_or(0, Physical::bit) & free, free & !self.carried, free];
        if let Some(register) = choices.into_iter().find_map(|set| Physical::each(set).next()) {
            return register;
        }
        let merit = |&register: &Physical| {
            let distance = self.next_use[self.state.holders[register.index()].index()].saturating_sub(self.position);
            // What is already in memory leaves for free.
            u64::from(distance) * if self.is_stored(register) { 3 } else { 1 }
        };
        let victim = Physical::each(candidates).max_by_key(merit).expect("no instruction names every register");
        self.store(victim);
        self.release(victim);
        victim
    }

    /// Brings a value into a register, and adds that to `locked`.
    fn load(&mut self, value: Reg, locked: &mut u64) -> Physical {
        let register = self.location(value).unwrap_or_else(|| {
            let register = self.take(self.function.class(value), *locked, self.preference(value));
            self.push(Step::Move(Move { to: Place::Register(register), from: Place::Home(value) }));
            self.occupy(register, value, true);
            register
        });
        *locked |= register.bit();
        register
    }
}
