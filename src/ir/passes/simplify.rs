//! Drops dead code and needless constructs, and turns small ifs into selects.

use super::{
    Outline,
    liveness::Liveness,
    rewrite::{Rewriter, Vals},
};
use crate::ir::*;

/// The most work that is done needlessly to save a branch.
const SELECT_BUDGET: u32 = 14;

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    /// A block that is only left at its end, or an if on a cheap choice: its code joins the region around it.
    Dissolved,
    /// A block whose exits are all in the if that ends it, and go to that if instead.
    Yields(Label),
}

/// With `selects`, ifs may become selects, which needs a function without vectors.
pub fn simplify(old: Function, selects: bool) -> Function {
    let outline = Outline::new(&old);
    let liveness = Liveness::new(&old, &outline);
    let fates = decide(&old, &outline, &liveness, selects);
    let builder = Builder::replacing(&old);
    let mut rewriter = Rewriter::new(&builder, &old);
    // Each label stands for its heir: itself, or the if that it yields to. The donor is the inverse.
    let heir = |label: Label| if let Fate::Yields(heir) = fates[label.index()] { heir } else { label };
    let donor = |label: Label| outline.around[outline[label].begin].filter(|&outer| heir(outer) == label);
    let live_merges = |label: Label| outline[label].merged.iter().enumerate().filter(|&(_, v)| liveness.is_live(v));
    let mut arms: Vec<Vals> = Vec::new();
    for (at, inst) in old.insts.iter().enumerate().filter(|&(at, _)| liveness.insts[at]) {
        let mut get = |value| rewriter.get(liveness.resolve(value));
        let label = match inst.op {
            Op::Block(label) | Op::Loop(label) | Op::If(label, _) | Op::Exit(label) => label,
            Op::Else | Op::End => outline.closed_by(at),
            op => {
                let args: Vals = inst.args.iter().map(|&arg| get(arg)).collect();
                let results = rewriter.emit(op, &args, &rewriter.types(inst.results.iter()));
                rewriter.define(inst.results.iter(), &results);
                continue;
            }
        };
        let merges = || live_merges(donor(label).unwrap_or(label)).map(|(_, merged)| merged);
        let args: Vals = match inst.op {
            Op::Loop(_) | Op::Exit(_) => live_merges(label).map(|(index, _)| get(inst.args[index])).collect(),
            Op::If(..) => [get(inst.args[0])].into_iter().collect(),
            _ => Vals::new(),
        };
        let is_loop = matches!(old.insts[outline[label].begin].op, Op::Loop(_));
        let results = match (inst.op, fates[heir(label).index()]) {
            (Op::Block(_) | Op::End, _) if heir(label) != label => continue,
            (Op::Exit(_), Fate::Kept) => rewriter.emit(Op::Exit(heir(label)), &args, &[]),
            (Op::End, Fate::Kept) if !is_loop => rewriter.emit(Op::End, &[], &rewriter.types(merges())),
            (op, Fate::Kept) => rewriter.emit(op, &args, &[]),
            (Op::If(..) | Op::Exit(_), _) => {
                arms.push(args);
                continue;
            }
            (Op::End, _) if outline[label].middle.is_some() => {
                let [condition, then, otherwise] = &arms.split_off(arms.len() - 3)[..] else { unreachable!() };
                then.iter().zip(otherwise).map(|(&then, &otherwise)| condition[0].select(then, otherwise)).collect()
            }
            (Op::End, _) if !outline[label].exits.is_empty() => arms.pop().expect("its one exit came before"),
            _ => continue,
        };
        rewriter.define(merges(), &results);
    }
    drop(arms);
    builder.finish()
}

fn decide(function: &Function, outline: &Outline, liveness: &Liveness, selects: bool) -> Vec<Fate> {
    let insts = &function.insts;
    let mut fates = vec![Fate::Kept; function.labels as usize];
    let mut costs = vec![0u32; function.labels as usize];
    for (at, inst) in insts.iter().enumerate().filter(|&(at, _)| liveness.insts[at]) {
        let Some(label) = outline.around[at] else { continue };
        if inst.op != Op::End {
            costs[label.index()] = costs[label.index()].saturating_add(cost(inst.op));
            continue;
        }
        let construct = &outline[label];
        let leaves_arms_by_their_ends = |arms: &super::Construct, exits: &[usize]| {
            exits.iter().copied().eq(arms.middle.into_iter().chain([arms.end]).map(|closer| closer - 1))
        };
        let cheap = selects && costs[label.index()] <= SELECT_BUDGET;
        let last = (insts[at - 1].op == Op::End).then(|| outline.closed_by(at - 1));
        fates[label.index()] = match insts[construct.begin].op {
            Op::Block(_) if construct.exits.is_empty() || construct.exits[..] == [at - 1] => Fate::Dissolved,
            Op::Block(_) => match last {
                Some(last) if outline[last].middle.is_some() && outline[last].begin < construct.exits[0] => {
                    Fate::Yields(last)
                }
                _ => Fate::Kept,
            },
            Op::If(_, Hint::None) if cheap && leaves_arms_by_their_ends(construct, &construct.exits) => Fate::Dissolved,
            _ => Fate::Kept,
        };
        if let Some(outer) = outline.around[construct.begin] {
            let dissolved = fates[label.index()] == Fate::Dissolved;
            let inner = if dissolved { costs[label.index()] } else { u32::MAX };
            costs[outer.index()] = costs[outer.index()].saturating_add(inner);
        }
    }
    fates
}

fn cost(op: Op) -> u32 {
    use BinaryOp::*;
    match op {
        Op::Pure(PureOp::Binary(DivU | DivS | RemU | RemS)) => SELECT_BUDGET,
        Op::Pure(PureOp::Binary(FDiv) | PureOp::Unary(UnaryOp::Sqrt)) => 4,
        _ if op.is_control() => 0,
        _ if op.is_speculable() => 1,
        _ => u32::MAX,
    }
}
