//! Gives spilled values their slots. Values share a slot when they can, so that the frame stays in the cache, and a
//! parameter shares with its arguments, so that jumps copy nothing.

use super::liveness::Liveness;
use super::machine::{Class, Function, Reg, reserved};
use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

/// Bounds the time spent on parameters with very many arguments.
const MOST_SHARED_RANGES: usize = 512;

pub struct Frame {
    /// By value, from the stack pointer.
    pub offsets: Vec<i32>,
    /// A multiple of 64.
    pub bytes: usize,
}

/// Where a value is live, in order, with the instructions numbered through all blocks.
type Ranges = Vec<Range<u32>>;

impl Frame {
    pub fn new(function: &Function, liveness: &Liveness, needs_slot: &[bool]) -> Frame {
        let mut ranges = live_ranges(function, liveness, needs_slot);
        let mut owners: Vec<_> = (0..function.regs.len()).collect();
        let mut jumps: Vec<_> = function.blocks.iter().filter(|block| !block.exit.args().is_empty()).collect();
        jumps.sort_by_key(|block| Reverse(block.heat()));
        for block in jumps {
            for (arg, param) in block.exit.args().iter().zip(&function.blocks[block.exit.successors()[0]].params) {
                if !needs_slot[arg.index()] || !needs_slot[param.index()] {
                    continue;
                }
                let (from, to) = (owner(&mut owners, arg.index()), owner(&mut owners, param.index()));
                if let Some(union) = disjoint_union(&ranges[from], &ranges[to]).filter(|_| from != to) {
                    (ranges[from], ranges[to], owners[from]) = (Vec::new(), union, to);
                }
            }
        }

        let span = |(value, ranges): (usize, &Ranges)| Some((ranges.first()?.start, ranges.last()?.end, value));
        let mut spans: Vec<_> = ranges.iter().enumerate().filter_map(span).collect();
        spans.sort_unstable();
        let mut frame = Frame { offsets: vec![0; function.regs.len()], bytes: reserved::BYTES };
        for (class, size) in [(Class::Vector, function.target.vector_bytes()), (Class::Integer, 8), (Class::Mask, 8)] {
            let mut slots = BinaryHeap::new();
            for &(start, end, value) in &spans {
                if function.regs[value].class != class {
                    continue;
                }
                frame.offsets[value] = match slots.peek() {
                    Some(&Reverse((free_from, offset))) if free_from <= start => {
                        slots.pop();
                        offset
                    }
                    _ => {
                        frame.bytes += size;
                        (frame.bytes - size) as i32
                    }
                };
                slots.push(Reverse((end, frame.offsets[value])));
            }
        }
        for value in 0..owners.len() {
            frame.offsets[value] = frame.offsets[owner(&mut owners, value)];
        }
        frame.bytes = frame.bytes.next_multiple_of(64);
        frame
    }
}

fn owner(owners: &mut [usize], mut value: usize) -> usize {
    while owners[value] != value {
        owners[value] = owners[owners[value]];
        value = owners[value];
    }
    value
}

fn disjoint_union(a: &Ranges, b: &Ranges) -> Option<Ranges> {
    if a.len() + b.len() > MOST_SHARED_RANGES {
        return None;
    }
    let mut union = [&a[..], &b[..]].concat();
    union.sort_by_key(|range| range.start);
    union.windows(2).all(|pair| pair[0].end <= pair[1].start).then_some(union)
}

/// A range ends at the last instruction that reads the value, where that instruction's result may begin.
fn live_ranges(function: &Function, liveness: &Liveness, needs_slot: &[bool]) -> Vec<Ranges> {
    let mut ranges = vec![Ranges::new(); function.regs.len()];
    let begin = |ranges: &mut [Ranges], value: Reg, at: u32| match ranges[value.index()].last_mut() {
        _ if !needs_slot[value.index()] => {}
        Some(last) if last.end == at => last.end += 1,
        _ => ranges[value.index()].push(at..at + 1),
    };
    let extend = |ranges: &mut [Ranges], value: Reg, at: u32| {
        if let Some(last) = ranges[value.index()].last_mut() {
            last.end = at;
        }
    };
    let mut at = 0;
    for (id, block) in function.blocks.iter().enumerate() {
        let entering = liveness.entries[id].iter().map(|(value, _)| value).chain(&block.params);
        entering.for_each(|&value| begin(&mut ranges, value, at));
        for inst in &block.insts {
            at += 1;
            inst.for_each_use(|value| extend(&mut ranges, value, at));
            inst.result.inspect(|&result| begin(&mut ranges, result, at));
        }
        at += 1;
        liveness.exits[id].iter().for_each(|&(value, _)| extend(&mut ranges, value, at));
    }
    ranges
}
