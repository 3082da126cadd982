//! Which values are live between blocks, and how soon each is used (Braun and Hack's global next-use distances).

use super::machine::{Function, Reg};
use crate::lanes::BlockId;

/// Added to the distance of a use that lies past the end of a loop or in a cold block.
pub const FAR: u32 = 1 << 20;
/// The distance of a value that is never used again.
pub const DEAD: u32 = u32::MAX;

/// Values with the number of instructions until their next use, sorted by value.
pub type Distances = Vec<(Reg, u32)>;

pub struct Liveness {
    /// At the start of each block, without its parameters.
    pub entries: Vec<Distances>,
    /// At the end of each block, with the arguments of its jump.
    pub exits: Vec<Distances>,
    /// The distance of each parameter from the start of its block.
    pub params: Vec<Vec<u32>>,
}

impl Liveness {
    pub fn new(function: &Function) -> Liveness {
        let count = function.blocks.len();
        let mut defined_in = vec![usize::MAX; function.regs.len()];
        let mut first_uses = Vec::with_capacity(count);
        let mut seen_in = vec![usize::MAX; function.regs.len()];
        for (id, block) in function.blocks.iter().enumerate() {
            let mut uses = Distances::new();
            for (at, inst) in (0..).zip(&block.insts) {
                inst.for_each_use(|reg| {
                    if !function.is_constant(reg) && std::mem::replace(&mut seen_in[reg.index()], id) != id {
                        uses.push((reg, at));
                    }
                });
                if let Some(result) = inst.result {
                    (defined_in[result.index()], seen_in[result.index()]) = (id, id);
                }
            }
            block.params.iter().for_each(|param| defined_in[param.index()] = id);
            uses.sort_unstable();
            first_uses.push(uses);
        }

        let params = function.blocks.iter().map(|block| vec![FAR; block.params.len()]).collect();
        let mut liveness = Liveness { entries: vec![Vec::new(); count], exits: vec![Vec::new(); count], params };
        let mut stale = vec![true; count];
        while stale.contains(&true) {
            for (id, block) in function.blocks.iter().enumerate().rev() {
                if !std::mem::take(&mut stale[id]) {
                    continue;
                }
                liveness.exits[id] = liveness.at_exit(function, id);
                let mut entry = nearest(&first_uses[id], &liveness.exits[id], block.insts.len() as u32 + 1);
                let params = block.params.iter().map(|&param| distance(&entry, param).min(FAR)).collect();
                entry.retain(|(reg, _)| defined_in[reg.index()] != id);
                // Only a new value is worth another round: the distances are estimates.
                if entry.len() != liveness.entries[id].len() || params != liveness.params[id] {
                    block.predecessors.iter().for_each(|&from| stale[from] = true);
                }
                (liveness.entries[id], liveness.params[id]) = (entry, params);
            }
        }
        liveness
    }

    fn at_exit(&self, function: &Function, id: BlockId) -> Distances {
        let block = &function.blocks[id];
        let mut exit = Distances::new();
        for &target in block.exit.successors() {
            let passed = block.exit.args().iter().copied().zip(self.params[target].iter().copied());
            exit.extend(passed.filter(|&(arg, _)| !function.is_constant(arg)));
            if !block.exit.args().is_empty() {
                exit.sort_unstable();
                exit.dedup_by_key(|&mut (reg, _)| reg);
            }
            let detour = if function.blocks[target].heat() < block.heat() { FAR } else { 0 };
            exit = nearest(&exit, &self.entries[target], detour);
        }
        exit
    }
}

pub fn distance(distances: &Distances, reg: Reg) -> u32 {
    distances.binary_search_by_key(&reg, |&(reg, _)| reg).map_or(DEAD, |index| distances[index].1)
}

/// The union, with `extra` added to the distances of `later`.
fn nearest(sooner: &Distances, later: &Distances, extra: u32) -> Distances {
    let mut union = Vec::with_capacity(sooner.len() + later.len());
    let mut taken = 0;
    for &(reg, distance) in later {
        while taken < sooner.len() && sooner[taken].0 < reg {
            union.push(sooner[taken]);
            taken += 1;
        }
        let mut distance = (distance + extra).min(64 * FAR);
        if taken < sooner.len() && sooner[taken].0 == reg {
            distance = distance.min(sooner[taken].1);
            taken += 1;
        }
        union.push((reg, distance));
    }
    union.extend_from_slice(&sooner[taken..]);
    union
}
