//! Replaces variables, and values used after their construct has ended, by the values that exits carry.

use super::{Outline, rewrite::Rewriter};
use crate::ir::*;

/// A variable, or a value that is used outside its region.
#[derive(Clone)]
struct Slot {
    ty: Type,
    /// The construct around the first access, if that is a write and all others are in its region. Nothing further out
    /// needs to carry the slot.
    home: Option<Label>,
    home_end: usize,
    last_read: usize,
    seen: bool,
}

struct Slots<'f> {
    function: &'f Function,
    outline: &'f Outline,
    slots: Vec<Slot>,
    /// For each value that escapes its region, its slot.
    escaping: Vec<Option<usize>>,
}

impl<'f> Slots<'f> {
    fn find(function: &'f Function, outline: &'f Outline) -> Slots<'f> {
        let slot = |ty| Slot { ty, home: None, home_end: usize::MAX, last_read: 0, seen: false };
        let slots = function.vars.iter().copied().map(slot).collect();
        let mut found = Slots { function, outline, slots, escaping: vec![None; function.values.count()] };
        for (at, inst) in function.insts.iter().enumerate() {
            for &arg in &inst.args {
                if found.is_out_of_scope(arg, at) {
                    let index = *found.escaping[arg.index()].get_or_insert_with(|| {
                        found.slots.push(slot(function.values[arg]));
                        found.slots.len() - 1
                    });
                    found.slots[index].last_read = at;
                }
            }
            if let Op::Get(var) | Op::Set(var) = inst.op {
                let slot = &mut found.slots[var.index()];
                match inst.op {
                    Op::Get(_) => slot.last_read = at,
                    _ if !slot.seen => (slot.home, slot.home_end) = (outline.around[at], outline.region_end(at)),
                    _ => {}
                }
                slot.home.take_if(|_| at > slot.home_end);
                slot.seen = true;
            }
        }
        found
    }

    fn is_out_of_scope(&self, value: Value, at: usize) -> bool {
        self.outline.definition(value).is_some_and(|definition| {
            // A loop's parameters belong inside it, and the results of an end outside its construct.
            let inside = match self.function.insts[definition].op {
                Op::Loop(_) => definition + 1,
                Op::End => self.outline[self.outline.closed_by(definition)].begin,
                _ => definition,
            };
            at > self.outline.region_end(inside)
        })
    }

    /// For each label, the slots from outside that are written inside its construct, and which of them may be read
    /// after an exit to it.
    fn written(&self) -> Vec<Vec<(usize, bool)>> {
        let labels = self.function.labels as usize;
        let mut written: Vec<Vec<(usize, bool)>> = vec![Vec::new(); labels];
        let mut loops_around = vec![0; labels];
        let (mut open, mut loop_starts) = (Vec::new(), Vec::new());
        for (at, inst) in self.function.insts.iter().enumerate() {
            if let Some(label) = inst.op.opens() {
                loop_starts.extend(matches!(inst.op, Op::Loop(_)).then_some(at));
                loops_around[label.index()] = loop_starts.len();
                open.push(label);
            } else if inst.op == Op::End {
                let label = open.pop().expect("an end closes a construct");
                let mut inside = std::mem::take(&mut written[label.index()]);
                inside.retain(|&(slot, _)| self.slots[slot].home != Some(label));
                inside.sort_unstable_by_key(|&(slot, _)| slot);
                inside.dedup_by_key(|&mut (slot, _)| slot);
                for (slot, read) in &mut inside {
                    let Slot { home, last_read, .. } = self.slots[*slot];
                    let outermost_loop = loop_starts.get(home.map_or(0, |home| loops_around[home.index()]));
                    *read = last_read > *outermost_loop.unwrap_or(&at);
                }
                loop_starts.pop_if(|start| *start == self.outline[label].begin);
                if let Some(parent) = open.last() {
                    written[parent.index()].extend_from_slice(&inside);
                }
                written[label.index()] = inside;
            }
            if let Some(label) = open.last() {
                written[label.index()]
                    .extend(inst.results.iter().filter_map(|v| Some((self.escaping[v.index()]?, true))));
                if let Op::Set(var) = inst.op {
                    written[label.index()].push((var.index(), true));
                }
            }
        }
        written
    }
}

pub fn remove_variables(old: Function) -> Function {
    let outline = Outline::new(&old);
    let slots = Slots::find(&old, &outline);
    if slots.slots.is_empty() {
        return old;
    }
    let written = slots.written();
    let carried = |label: Label| written[label.index()].iter().filter(|(_, read)| *read).map(|&(slot, _)| slot);
    let builder = Builder::replacing(&old);
    let mut rewriter = Rewriter::new(&builder, &old);
    let mut current: Vec<Val> = slots.slots.iter().map(|slot| builder.constant(slot.ty, 0)).collect();
    let mut before_ifs: Vec<Vec<(usize, Val)>> = Vec::new();
    for (at, inst) in old.insts.iter().enumerate() {
        let read = |&arg: &Value| match slots.escaping[arg.index()] {
            Some(slot) if slots.is_out_of_scope(arg, at) => current[slot],
            _ => rewriter.get(arg),
        };
        let mut args: super::rewrite::Vals = inst.args.iter().map(read).collect();
        let mut types = rewriter.types(inst.results.iter());
        let mut merged = None;
        match inst.op {
            Op::Exit(label) => args.extend(carried(label).map(|slot| current[slot])),
            Op::Loop(label) => {
                args.extend(carried(label).map(|slot| current[slot]));
                merged = Some(label);
            }
            Op::If(label, _) => {
                before_ifs.push(written[label.index()].iter().map(|&(slot, _)| (slot, current[slot])).collect());
            }
            Op::Else => before_ifs.pop().into_iter().flatten().for_each(|(slot, value)| current[slot] = value),
            Op::End => {
                let label = outline.closed_by(at);
                types.extend(carried(label).map(|slot| slots.slots[slot].ty));
                merged = Some(label);
            }
            _ => {}
        }
        let results = match inst.op {
            Op::Get(var) => [current[var.index()]].into_iter().collect(),
            Op::Set(var) => {
                current[var.index()] = args[0];
                continue;
            }
            op => rewriter.emit(op, &args, &types),
        };
        rewriter.define(inst.results.iter(), &results);
        for (slot, &value) in merged.into_iter().flat_map(carried).zip(&results[inst.results.count()..]) {
            current[slot] = value;
        }
        for (result, &value) in inst.results.iter().zip(&results) {
            slots.escaping[result.index()].inspect(|&slot| current[slot] = value);
        }
    }
    builder.finish()
}
