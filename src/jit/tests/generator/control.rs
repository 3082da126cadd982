//! Nested blocks, ifs and loops, and exits across them.

use super::*;

pub struct Open {
    label: Label,
    /// What an exit carries, apart from a loop's counter.
    types: Vec<Type>,
    /// Exits favour values that are spread no more than this.
    most: Spread,
    /// The values that dominate every exit so far.
    common: Option<Vec<Value>>,
    counter: Option<Counter>,
}

/// Every way round a loop counts a trip, so every loop ends.
#[derive(Clone, Copy)]
struct Counter {
    trips: Value,
    limit: Value,
    tested_first: bool,
}

impl Generator<'_> {
    fn carried_types(&mut self) -> Vec<Type> {
        (0..self.rng.u8(..3)).map(|_| self.any_type()).collect()
    }

    fn begin(&mut self, op: impl FnOnce(Label) -> Op, args: &[Value], types: Vec<Type>) -> Results {
        let (label, most) = (Label(self.function.labels), self.any_spread());
        self.function.labels += 1;
        self.open.push(Open { label, types, most, common: None, counter: None });
        let op = op(label);
        let parameters: Vec<_> = args.iter().filter(|_| op == Op::Loop(label)).map(|&arg| self.ty(arg)).collect();
        self.emit(op, args, &parameters)
    }

    fn end(&mut self) {
        let Open { types, common, counter, .. } = self.open.pop().unwrap();
        self.reachable = common.is_some() && counter.is_none();
        let results = self.emit(Op::End, &[], if self.reachable { &types } else { &[] });
        self.available = common.unwrap_or_default();
        self.offer(results);
    }

    fn exit(&mut self, depth: usize) {
        if !self.reachable {
            return;
        }
        let Open { label, most, counter, .. } = self.open[depth];
        let mut args = Vec::new();
        if let Some(counter) = counter {
            args.push(self.with_constant(Add, counter.trips, 1));
            if !counter.tested_first {
                self.leave_at_limit(args[0], counter.limit, depth - 1);
            }
        }
        args.extend(self.open[depth].types.clone().into_iter().map(|ty| self.value(ty, most)));
        self.emit(Op::Exit(label), &args, &[]);
        let common = self.open[depth].common.get_or_insert_with(|| self.available.clone());
        common.retain(|value| self.available.contains(value));
        self.reachable = false;
    }

    /// An if. An arm that does not exit by itself falls through.
    pub fn branch(&mut self, condition: Value, types: Vec<Type>, mut arm: impl FnMut(&mut Self, bool)) {
        let hint = pick(&mut self.rng, &[Hint::None, Hint::None, Hint::None, Hint::Likely, Hint::Unlikely]);
        let (depth, outer) = (self.open.len(), self.available.clone());
        self.begin(|label| Op::If(label, hint), &[condition], types);
        arm(self, true);
        self.exit(depth);
        self.emit(Op::Else, &[], &[]);
        (self.available, self.reachable) = (outer, true);
        arm(self, false);
        self.exit(depth);
        self.end();
    }

    fn exit_if(&mut self, condition: Value, depth: usize) {
        self.branch(condition, Vec::new(), |generator, holds| {
            if holds {
                generator.exit(depth);
            }
        });
    }

    fn leave_at_limit(&mut self, trips: Value, limit: Value, depth: usize) {
        let finished = self.compare(CompareOp::LeU, limit, trips);
        self.exit_if(finished, depth);
    }

    pub fn block(&mut self, budget: usize) {
        let (depth, types) = (self.open.len(), self.carried_types());
        self.begin(Op::Block, &[], types);
        self.sequence(budget);
        self.exit(depth);
        self.end();
    }

    fn repeat(&mut self, budget: usize) {
        let (depth, most, trips) = (self.open.len(), self.any_spread(), self.rng.u64(..4));
        let limit = if self.rng.u8(..3) == 0 { self.constant(Type::I32, trips) } else { self.masked(most, 3) };
        let (results, types) = (self.carried_types(), self.carried_types());
        self.begin(Op::Block, &[], results);
        let mut initial = vec![self.constant(Type::I32, 0)];
        initial.extend(types.iter().map(|&ty| self.value(ty, most)));
        let parameters = self.begin(Op::Loop, &initial, types);
        let counter = Counter { trips: parameters.get(0), limit, tested_first: self.rng.bool() };
        self.open[depth + 1].counter = Some(counter);
        self.offer(parameters);
        if counter.tested_first {
            self.leave_at_limit(counter.trips, limit, depth);
        }
        self.sequence(budget);
        self.exit(depth + 1);
        self.end();
        self.end();
    }

    fn sequence(&mut self, mut budget: usize) {
        while budget > 0 && self.reachable {
            budget -= 1;
            let (nested, target) = (self.rng.usize(..=budget), self.rng.usize(..self.open.len()));
            let loops = self.open.iter().filter(|open| open.counter.is_some()).count();
            let choice = self.rng.u8(..20);
            match choice {
                0..3 => {
                    let (condition, types, first) =
                        (self.any_value(Type::BOOL), self.carried_types(), self.rng.usize(..=nested));
                    self.branch(condition, types, |generator, holds| {
                        generator.sequence(if holds { first } else { nested - first });
                        if generator.rng.u8(..4) == 0 {
                            let target = generator.rng.usize(..generator.open.len());
                            generator.exit(target);
                        }
                    });
                }
                3 | 4 if loops < 3 => self.repeat(nested),
                3..6 => self.block(nested),
                6 | 7 => {
                    let condition = self.any_value(Type::BOOL);
                    self.exit_if(condition, target);
                }
                _ => self.simple_statement(),
            }
            budget -= if choice < 6 { nested } else { 0 };
        }
    }
}
