//! Finds what a function's effects depend on.

use super::Outline;
use crate::ir::*;

pub struct Liveness {
    /// For each value, itself, or an earlier value that it always equals.
    same_as: Vec<Value>,
    values: Vec<bool>,
    /// A construct's `Else` and `End` are live with its beginning.
    pub insts: Vec<bool>,
}

enum Item {
    Value(Value),
    Inst(usize),
}

impl Liveness {
    pub fn new(function: &Function, outline: &Outline) -> Liveness {
        let mut liveness = Liveness {
            same_as: (0..function.values.count() as u32).map(Value).collect(),
            values: vec![false; function.values.count()],
            insts: vec![false; function.insts.len()],
        };
        liveness.find_needless_merges(function, outline);
        liveness.mark(function, outline);
        liveness
    }

    pub fn is_live(&self, value: Value) -> bool {
        self.values[value.index()]
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while self.same_as[value.index()] != value {
            value = self.same_as[value.index()];
        }
        value
    }

    /// A merge is needless if it only ever receives itself and one value from before its construct.
    fn find_needless_merges(&mut self, function: &Function, outline: &Outline) {
        for at in (0..function.insts.len()).filter(|&at| function.insts[at].op == Op::End) {
            let construct = &outline[outline.closed_by(at)];
            let entry = matches!(function.insts[construct.begin].op, Op::Loop(_)).then_some(&construct.begin);
            for (index, merged) in construct.merged.iter().enumerate() {
                let sources = construct.exits.iter().chain(entry).map(|&exit| function.insts[exit].args[index]);
                let mut sources = sources.map(|source| self.resolve(source)).filter(|&source| source != merged);
                if let Some(only) = sources.next()
                    && outline.definition(only).is_none_or(|definition| definition < construct.begin)
                    && sources.all(|source| source == only)
                {
                    self.same_as[merged.index()] = only;
                }
            }
        }
    }

    fn mark(&mut self, function: &Function, outline: &Outline) {
        let insts = &function.insts;
        let mut work: Vec<_> = (0..insts.len()).filter(|&at| insts[at].op.has_effects()).map(Item::Inst).collect();
        while let Some(item) = work.pop() {
            match item {
                Item::Value(value) => {
                    let value = self.resolve(value);
                    let seen = std::mem::replace(&mut self.values[value.index()], true);
                    let Some(at) = outline.definition(value).filter(|_| !seen) else { continue };
                    work.push(Item::Inst(at));
                    let (label, entry) = match insts[at].op {
                        Op::Loop(label) => (label, Some(&at)),
                        Op::End => (outline.closed_by(at), None),
                        _ => continue,
                    };
                    let index = value.index() - insts[at].results.get(0).index();
                    let sources = outline[label].exits.iter().chain(entry);
                    work.extend(sources.map(|&source| Item::Value(insts[source].args[index])));
                }
                Item::Inst(at) if !self.insts[at] => {
                    self.insts[at] = true;
                    work.extend(outline.around[at].map(|label| Item::Inst(outline[label].begin)));
                    if let Some(label) = insts[at].op.opens() {
                        let construct = &outline[label];
                        let closers = construct.middle.into_iter().chain([construct.end]);
                        let with_terminators = closers.flat_map(|closer| [closer, closer - 1]);
                        work.extend(with_terminators.chain(construct.exits.iter().copied()).map(Item::Inst));
                    }
                    if !matches!(insts[at].op, Op::Loop(_) | Op::Exit(_)) {
                        work.extend(insts[at].args.iter().copied().map(Item::Value));
                    }
                }
                Item::Inst(_) => {}
            }
        }
    }
}
