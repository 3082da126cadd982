//! Chooses what the registers hold where blocks meet, and adds the moves that bring that about.

use super::{Allocator, Move, Place, State, Step};
use crate::jit::wide::liveness::{DEAD, distance};
use crate::jit::wide::machine::{Class, Exit, Physical, Reg};
use crate::lanes::BlockId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// In a longer loop the few loads that resident invariants save do not count.
const LONGEST_STUDIED_LOOP: usize = 1500;
/// In a loop that has to spill, a parameter starts in a register only if it is used this soon.
const SOON: u32 = 48;

/// What the hot blocks of a loop need.
struct LoopNeeds {
    /// By class: the most values at once that the loop itself makes.
    pressure: [u32; 3],
    /// The constants and outer values that it uses, the most used first.
    invariants: Vec<Reg>,
}

impl Allocator<'_> {
    pub(super) fn entry_state(&mut self, id: BlockId) -> State {
        let blocks = &self.function.blocks;
        let mut sources: Vec<_> = blocks[id].predecessors.iter().copied().filter(|&from| from < id).collect();
        if sources.iter().any(|&from| !blocks[from].cold) {
            sources.retain(|&from| !blocks[from].cold);
        }
        let Some(&main) = sources.iter().max_by_key(|&&from| blocks[from].insts.len()) else {
            let mut state = State::EMPTY;
            for (index, &param) in blocks[id].params.iter().enumerate() {
                state.put(Physical::ARGUMENTS[index], param, false);
            }
            return state;
        };

        let mut state = State::EMPTY;
        for (register, value) in self.exits[main].values().filter(|&(_, value)| self.is_live_in(id, value)) {
            let places = || sources.iter().map(|&from| Some(self.exits[from].is_clean(self.exits[from].find(value)?)));
            if places().all(|clean| clean.is_some()) {
                state.put(register, value, places().all(|clean| clean == Some(true)));
            }
        }
        match self.function.loop_end(id) {
            Some(end) => self.enter_loop(id, end, main, state),
            None => {
                let in_register = |index: &usize| {
                    sources
                        .iter()
                        .map(|&from| (from, blocks[from].exit.args()[*index]))
                        .any(|(from, arg)| self.exits[from].find(arg).is_some() || self.function.is_constant(arg))
                };
                self.place_params(id, main, (0..blocks[id].params.len()).filter(in_register).collect(), &mut state);
                state
            }
        }
    }

    fn is_live_in(&self, id: BlockId, value: Reg) -> bool {
        self.function.is_constant(value) || distance(&self.liveness.entries[id], value) != DEAD
    }

    fn vacancy(&self, state: &State, value: Reg) -> Option<Physical> {
        Physical::each(self.function.target.allocatable(self.function.class(value)) & !state.occupied).next()
    }

    /// Gives free registers to the chosen parameters: those of their arguments from `main` where possible.
    fn place_params(&self, id: BlockId, main: BlockId, mut chosen: Vec<usize>, state: &mut State) {
        let (params, args) = (&self.function.blocks[id].params, self.function.blocks[main].exit.args());
        chosen.sort_by_key(|&index| self.liveness.params[id][index]);
        chosen.retain(|&index| {
            let same = self.exits[main].find(args[index]).filter(|register| state.occupied & register.bit() == 0);
            same.inspect(|&register| state.put(register, params[index], false)).is_none()
        });
        for index in chosen {
            self.vacancy(state, params[index]).inspect(|&register| state.put(register, params[index], false));
        }
    }

    /// Parameters come first. Invariants get only the registers that the loop can spare throughout, since any other
    /// would be reloaded on every round.
    fn enter_loop(&mut self, id: BlockId, end: BlockId, main: BlockId, before: State) -> State {
        let LoopNeeds { pressure, mut invariants } = self.loop_needs(id, end);
        let registers = Class::ALL.map(|class| self.function.target.allocatable(class).count_ones());
        // One is left for the invariants that pass through.
        let mut spare = [0, 1, 2].map(|class| registers[class].saturating_sub(pressure[class].saturating_add(1)));
        invariants.extend(before.values().map(|(_, value)| value).filter(|&value| !self.function.is_constant(value)));
        let mut resident = Vec::new();
        for value in invariants {
            let spare = &mut spare[self.function.class(value) as usize];
            if *spare > 0 && !resident.contains(&value) && self.is_live_in(id, value) {
                *spare -= 1;
                resident.push(value);
            }
        }

        let mut state = State::EMPTY;
        for (register, value) in before.values().filter(|(_, value)| resident.contains(value)) {
            state.put(register, value, before.is_clean(register));
        }
        let params = &self.function.blocks[id].params;
        let fits = |&index: &usize| {
            let class = self.function.class(params[index]) as usize;
            pressure[class] <= registers[class] || self.liveness.params[id][index] < SOON
        };
        let outer = state.occupied;
        self.place_params(id, main, (0..params.len()).filter(fits).collect(), &mut state);
        self.carried = state.occupied & !outer;
        for value in resident.into_iter().filter(|&value| before.find(value).is_none()) {
            self.vacancy(&state, value).inspect(|&register| state.put(register, value, true));
        }
        for (register, value) in state.values() {
            self.preferred[self.leader[value.index()].index()] = Some(register);
        }
        state
    }

    fn loop_needs(&self, header: BlockId, end: BlockId) -> LoopNeeds {
        let hot = || (header..=end).filter(|&id| !self.function.blocks[id].cold);
        let mut length = 0;
        if hot().any(|id| {
            length += self.function.blocks[id].insts.len() + 1;
            length > LONGEST_STUDIED_LOOP
        }) {
            return LoopNeeds { pressure: [u32::MAX; 3], invariants: Vec::new() };
        }
        let is_inner =
            |value: Reg| !self.function.is_constant(value) && self.defined_in[value.index()] >= header as u32;
        let class = |value: Reg| self.function.class(value) as usize;
        let (mut pressure, mut uses, mut live) = ([0; 3], FxHashMap::<u32, u32>::default(), FxHashSet::default());
        for id in hot() {
            let mut count = [0; 3];
            live.clear();
            for &(value, _) in self.liveness.exits[id].iter().filter(|&&(value, _)| is_inner(value)) {
                count[class(value)] += u32::from(live.insert(value.0));
            }
            pressure = [0, 1, 2].map(|class| pressure[class].max(count[class]));
            for inst in self.function.blocks[id].insts.iter().rev() {
                inst.result.inspect(|&result| count[class(result)] -= u32::from(live.remove(&result.0)));
                inst.for_each_use(|value| match is_inner(value) {
                    true => count[class(value)] += u32::from(live.insert(value.0)),
                    false => *uses.entry(value.0).or_default() += 1,
                });
                pressure = [0, 1, 2].map(|class| pressure[class].max(count[class]));
            }
        }
        let mut invariants: Vec<_> = uses.keys().copied().map(Reg).collect();
        invariants.sort_unstable_by_key(|value| (Reverse(uses[&value.0]), *value));
        LoopNeeds { pressure, invariants }
    }

    /// Ends a block with what its jump needs. The targets of a branch start in the state that it leaves.
    pub(super) fn connect(&mut self, id: BlockId) {
        let Exit::Jump(target, args) = &self.function.blocks[id].exit else { return };
        let (exit, entry, params) = (self.exits[id], self.entries[*target], &self.function.blocks[*target].params);
        (self.block, self.state) = (id, exit);
        for (register, value) in exit.values() {
            if self.is_live_in(*target, value) && entry.find(value).is_none_or(|register| entry.is_clean(register)) {
                self.store(register);
            }
        }
        let passed =
            params.iter().zip(args).map(|(&param, &arg)| Move { to: entry.place(param), from: exit.place(arg) });
        let staying = entry.values().filter(|&(_, value)| self.is_live_in(*target, value));
        let staying = staying.map(|(register, value)| Move { to: Place::Register(register), from: exit.place(value) });
        let moves = passed.chain(staying).filter(|step| step.to != step.from).collect();
        self.push(Step::Shuffle { moves, kept: entry.occupied });
    }
}
