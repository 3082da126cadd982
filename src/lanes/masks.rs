//! Control flow for many lanes. Uniform branches stay branches. At a divergent one, the lanes that leave are parked at
//! their target while the rest run on, and code that no lane needs is skipped.

use super::vectorise::{Vals, Vectoriser, any, widen};
use crate::ir::*;

/// An arm of at most this many speculable instructions is cheaper to run than to test for.
const UNTESTED_ARM: usize = 8;

pub(super) struct OpenConstruct<'b> {
    old: Label,
    /// Where an exit goes if the construct does not park lanes.
    label: Label,
    /// Where to go when no lane is active any more, if this or an outer construct has lanes waiting.
    idle: Option<Label>,
    /// The loop around the block that collects a parking loop's lanes.
    restart: Option<Label>,
    /// The lanes that entered, and those that take a divergent if's else.
    entered: Val<'b>,
    otherwise: Val<'b>,
    /// The lanes that have arrived at the label, and their values.
    arrived: Variable<'b>,
    merged: Vec<Variable<'b>>,
    has_arrivals: bool,
}

impl<'b> Vectoriser<'b> {
    pub fn control(&mut self, at: usize, inst: &Inst) {
        match inst.op {
            Op::Exit(label) => self.exit(label, &inst.args),
            Op::Else => self.begin_else(at),
            Op::End => self.end(),
            _ => self.begin(at, inst),
        }
    }

    fn begin(&mut self, at: usize, inst: &Inst) {
        let builder = self.builder;
        let old = inst.op.opens().expect("it opens a construct");
        let (flow, construct) = (self.divergence.flow(old), &self.outline[old]);
        let entered = self.active;
        let zero = |merged| builder.constant(self.new_type(merged), 0).into_var();
        let merged: Vec<_> = construct.merged.iter().map(zero).collect();
        let arrived = entered.into_var();
        let (mut restart, mut otherwise) = (None, entered);
        if let Op::Loop(_) = inst.op {
            merged.iter().zip(&inst.args).for_each(|(&variable, &initial)| self.assign(variable, initial, false));
            restart = Some(builder.begin_loop(&[]).0);
            self.active = if flow.leaks { arrived.get() } else { entered };
            self.define(inst.results, &merged.iter().map(|variable| variable.get()).collect::<Vals>());
        }
        if flow.parks {
            arrived.set(entered.like(0));
        }
        let label = match inst.op {
            Op::If(_, hint) if flow.parks && self.get(inst.args[0]).ty().vector => {
                otherwise = entered & !self.get(inst.args[0]);
                self.begin_arm(entered & self.get(inst.args[0]), at + 1, hint)
            }
            Op::If(_, hint) => builder.begin_if(self.get(inst.args[0]), hint),
            _ => restart.take_if(|_| !flow.parks).unwrap_or_else(|| builder.begin_block()),
        };
        let idle = if flow.parks { Some(label) } else { self.idle() };
        let open =
            OpenConstruct { old, label, idle, restart, entered, otherwise, arrived, merged, has_arrivals: false };
        self.open.push(open);
    }

    fn idle(&self) -> Option<Label> {
        self.open.last().and_then(|construct| construct.idle)
    }

    /// Opens an arm of a divergent if, whose first instruction is at `first`.
    fn begin_arm(&mut self, lanes: Val<'b>, first: usize, hint: Hint) -> Label {
        let arm = &self.old.insts[first..self.outline.region_end(first) - 1];
        let untested = arm.len() <= UNTESTED_ARM && arm.iter().all(|inst| inst.op.is_speculable());
        self.active = lanes;
        if untested { self.builder.begin_block() } else { self.builder.begin_if(any(lanes), hint) }
    }

    fn begin_else(&mut self, at: usize) {
        let depth = self.open.len() - 1;
        let opening = &self.old.insts[self.outline[self.open[depth].old].begin];
        if !self.get(opening.args[0]).ty().vector {
            self.active = self.open[depth].entered;
            return self.builder.begin_else();
        }
        self.builder.end();
        let hint = match opening.op {
            Op::If(_, Hint::Likely) => Hint::Unlikely,
            Op::If(_, Hint::Unlikely) => Hint::Likely,
            _ => Hint::None,
        };
        self.open[depth].idle = Some(self.begin_arm(self.open[depth].otherwise, at + 1, hint));
    }

    fn assign(&self, variable: Variable<'b>, old: Value, blend: bool) {
        let value = if variable.ty().vector { widen(self.get(old)) } else { self.get(old) };
        variable.set(if blend { self.active.select(value, variable.get()) } else { value });
    }

    fn exit(&mut self, target: Label, args: &[Value]) {
        let depth = self.open.iter().rposition(|construct| construct.old == target).expect("the target is open");
        let flow = self.divergence.flow(target);
        let earlier = std::mem::replace(&mut self.open[depth].has_arrivals, true);
        let construct = &self.open[depth];
        let blend = flow.trickles || (flow.parks && earlier);
        construct.merged.iter().zip(args).for_each(|(&variable, &arg)| self.assign(variable, arg, blend));
        construct.arrived.set(if flow.parks { construct.arrived.get() | self.active } else { self.active });
        self.builder.exit(self.idle().filter(|_| flow.parks).unwrap_or(construct.label), &[]);
    }

    fn end(&mut self) {
        let builder = self.builder;
        let construct = self.open.pop().expect("an end closes a construct");
        let (flow, outline) = (self.divergence.flow(construct.old), &self.outline[construct.old]);
        builder.end();
        self.active = if flow.leaks { construct.arrived.get() } else { construct.entered };
        if flow.parks && flow.leaks {
            let idle = self.idle().expect("the lanes that leaked are waiting somewhere");
            builder.exit_if(if construct.has_arrivals { !any(self.active) } else { builder.bool(true) }, idle);
        }
        if construct.restart.is_some() {
            builder.end();
        }
        let results: Vals = construct.merged.iter().map(|variable| variable.get()).collect();
        self.define(self.old.insts[outline.end].results, &results);
    }
}
