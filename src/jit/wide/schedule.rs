//! Orders each block so that it needs fewer registers. Latency is left to the processor.
//!
//! An instruction sinks to its first use if that keeps nothing else alive for longer. With AVX2 the two halves of the
//! lanes alternate, which hides latency, except in stretches that would not fit the registers: those run one half
//! after the other.

use super::liveness::Liveness;
use super::machine::{Class, Effect, Exit, Function, Inst, Reg};
use std::ops::Range;

/// Short enough that the processor still overlaps the end of one half with the start of the other.
const STRETCH: usize = 96;
const NONE: u32 = u32::MAX;

/// Instructions that are glued together.
struct Node {
    insts: Range<usize>,
    /// Within [`Graph::needs`]: the nodes that must come first.
    needs: Range<usize>,
    first_user: u32,
    users: u32,
    sinks: bool,
    upper: bool,
}

#[derive(Clone, Copy)]
struct Usage {
    producer: u32,
    /// The last node to use the value, or `NONE` if it outlives the block.
    last_user: u32,
}

const UNUSED: Usage = Usage { producer: NONE, last_user: 0 };

struct Graph<'a> {
    function: &'a Function,
    insts: &'a [Inst],
    nodes: Vec<Node>,
    needs: Vec<u32>,
    usage: &'a mut [Usage],
}

pub fn schedule(function: &mut Function, liveness: &Liveness) {
    let mut usage = vec![UNUSED; function.regs.len()];
    for id in 0..function.blocks.len() {
        let block = &function.blocks[id];
        if block.insts.len() < 3 {
            continue;
        }
        liveness.exits[id].iter().for_each(|(reg, _)| usage[reg.index()].last_user = NONE);
        let mut graph = Graph { function, insts: &block.insts, nodes: vec![], needs: vec![], usage: &mut usage };
        graph.build();
        graph.find_sinking();
        // The test for a branch stays last.
        let free = graph.nodes.len() as u32 - u32::from(matches!(block.exit, Exit::Branch(..)));
        let mut order = graph.order(&(0..free).collect::<Vec<_>>());
        if !function.target.avx512 {
            graph.separate_halves(&mut order);
            order = graph.order(&order);
        }
        order.extend(free..graph.nodes.len() as u32);

        let indices = order.iter().flat_map(|&node| graph.nodes[node as usize].insts.clone());
        let insts: Vec<Inst> = indices.map(|index| block.insts[index].clone()).collect();
        for inst in &insts {
            inst.for_each_use(|reg| usage[reg.index()] = UNUSED);
            inst.result.inspect(|result| usage[result.index()] = UNUSED);
        }
        liveness.exits[id].iter().for_each(|(reg, _)| usage[reg.index()] = UNUSED);
        function.blocks[id].insts = insts;
    }
}

impl Graph<'_> {
    fn build(&mut self) {
        let (mut last_write, mut reads, mut start) = (None, Vec::new(), 0);
        for group in self.insts.split_inclusive(|inst| !inst.glued) {
            let (id, first_need) = (self.nodes.len() as u32, self.needs.len());
            for inst in group {
                inst.for_each_use(|reg| {
                    let usage = &mut self.usage[reg.index()];
                    usage.last_user = usage.last_user.max(id);
                    if let Some(producer) = self.nodes.get_mut(usage.producer as usize) {
                        producer.first_user = producer.first_user.min(id);
                        producer.users += 1;
                        self.needs.push(usage.producer);
                    }
                });
                inst.result.inspect(|result| self.usage[result.index()].producer = id);
            }
            let effect = group.iter().map(|inst| inst.effect).max().unwrap_or(Effect::None);
            match effect {
                Effect::None => {}
                Effect::Read => {
                    self.needs.extend(last_write);
                    reads.push(id);
                }
                Effect::Write => {
                    self.needs.extend(last_write.replace(id));
                    self.needs.append(&mut reads);
                }
            }
            self.nodes.push(Node {
                insts: start..start + group.len(),
                needs: first_need..self.needs.len(),
                first_user: NONE,
                users: 0,
                sinks: effect != Effect::Write,
                upper: group[0].upper,
            });
            start += group.len();
        }
    }

    fn insts_of(&self, node: u32) -> &[Inst] {
        &self.insts[self.nodes[node as usize].insts.clone()]
    }

    fn find_sinking(&mut self) {
        for id in 0..self.nodes.len() {
            let (node, insts) = (&self.nodes[id], self.insts_of(id as u32));
            let vector = insts.iter().filter_map(|inst| inst.result).any(|reg| self.is_vector(reg));
            let mut sinks = node.sinks;
            for inst in insts {
                inst.for_each_use(|reg| {
                    let usage = self.usage[reg.index()];
                    // A load that both halves share follows them too.
                    let follows = self.nodes.get(usage.producer as usize).is_some_and(|producer| {
                        producer.sinks && (producer.users == 1 || (producer.users == 2 && self.is_leaf(usage.producer)))
                    });
                    sinks &= self.function.is_constant(reg)
                        || usage.last_user >= node.first_user
                        || (follows && usage.last_user != NONE)
                        || (vector && self.function.class(reg) == Class::Integer);
                });
            }
            self.nodes[id].sinks = sinks;
        }
    }

    fn is_vector(&self, reg: Reg) -> bool {
        self.function.class(reg) == Class::Vector && !self.function.is_constant(reg)
    }

    fn is_leaf(&self, node: u32) -> bool {
        let mut leaf = true;
        self.insts_of(node).iter().for_each(|inst| inst.for_each_use(|reg| leaf &= !self.is_vector(reg)));
        leaf
    }

    /// The nodes in the wanted order, except that each follows what it needs, and sinking ones wait to be needed.
    fn order(&self, wanted: &[u32]) -> Vec<u32> {
        let mut order = Vec::with_capacity(wanted.len() + 1);
        let mut seen = vec![false; self.nodes.len()];
        let mut stack = Vec::new();
        for &root in wanted.iter().filter(|&&node| !self.nodes[node as usize].sinks).chain(wanted) {
            let mut next = Some(root);
            loop {
                if let Some(node) = next.filter(|&node| !std::mem::replace(&mut seen[node as usize], true)) {
                    stack.push((node, self.nodes[node as usize].needs.clone()));
                }
                let Some((node, needs)) = stack.last_mut() else { break };
                next = needs.next().map(|index| self.needs[index]);
                if next.is_none() {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
        order
    }

    fn separate_halves(&mut self, order: &mut [u32]) {
        let registers = self.function.target.allocatable(Class::Vector).count_ones() as usize;
        let mut stretch_of = vec![usize::MAX; self.nodes.len()];
        let length = order.len().div_ceil(order.len().div_ceil(STRETCH).max(1)).max(1);
        for (index, stretch) in order.chunks_mut(length).enumerate() {
            if self.pressure(stretch) <= registers {
                continue;
            }
            for &id in stretch.iter() {
                stretch_of[id as usize] = index;
                let needs = &self.needs[self.nodes[id as usize].needs.clone()];
                let waits =
                    needs.iter().any(|&need| stretch_of[need as usize] == index && self.nodes[need as usize].upper);
                self.nodes[id as usize].upper |= waits;
            }
            stretch.sort_by_key(|&id| self.nodes[id as usize].upper);
        }
    }

    /// The most vectors that the stretch both makes and still has to use, at any one point.
    fn pressure(&self, stretch: &[u32]) -> usize {
        let insts = || stretch.iter().flat_map(|&node| self.insts_of(node));
        let mut made: Vec<_> = insts().filter_map(|inst| inst.result).filter(|&reg| self.is_vector(reg)).collect();
        made.sort_unstable();
        let (mut live, mut count, mut most) = (vec![false; made.len()], 0, 0);
        for inst in insts().rev() {
            if let Some(index) = inst.result.and_then(|result| made.binary_search(&result).ok()) {
                count -= usize::from(live[index]);
            }
            inst.for_each_use(|reg| {
                if let Ok(index) = made.binary_search(&reg) {
                    count += usize::from(!std::mem::replace(&mut live[index], true));
                }
            });
            most = most.max(count);
        }
        most
    }
}
