//! Each operation by itself.

use super::{
    assembler::{Assembler, input_place, set_input},
    catalogue::{SCALARS, Signature, edge_cases, pick, random_bits, signatures},
    harness::BackEnd,
};
use crate::ir::*;
use fastrand::Rng;

fn every_signature() -> impl Iterator<Item = Signature> {
    [false, true].into_iter().flat_map(signatures)
}

fn inputs(assembler: &mut Assembler, types: &[Type]) -> Vec<Value> {
    types.iter().enumerate().map(|(index, &ty)| assembler.input(index, ty)).collect()
}

fn apply(assembler: &mut Assembler, signature: &Signature, args: &[Value]) {
    let result = assembler.pure(signature.op, args, signature.result);
    match signature.op {
        PureOp::Select | PureOp::Convert(Conversion::Bitcast) => assembler.output(result),
        _ => assembler.output_number(result),
    }
}

/// Every pair of edge cases in the last two operands, then random numbers.
pub fn pure_operations(back_end: &mut BackEnd) {
    const RANDOM_CASES: usize = 256;
    let rng = &mut Rng::with_seed(1);
    for signature in every_signature() {
        // A scalar operation is repeated, so that a run covers as many cases as that of a vector.
        let mut assembler = Assembler::new();
        let operands = signature.args.len();
        for repeat in 0..if signature.result.vector { 1 } else { LANES } {
            let load = |(index, &ty)| assembler.load(assembler.context, input_place(index, ty, repeat), ty);
            let args: Vec<_> = signature.args.iter().enumerate().map(load).collect();
            apply(&mut assembler, &signature, &args);
        }
        let edges: Vec<_> = signature.args.iter().map(|ty| edge_cases(ty.scalar)).collect();
        let pairs: usize = edges.iter().rev().take(2).map(Vec::len).product();
        let runs = (pairs + RANDOM_CASES).div_ceil(LANES);
        back_end.check_each(&format!("{signature:?}"), &assembler.program, runs, |run, arena| {
            for (index, &ty) in signature.args.iter().enumerate() {
                for lane in 0..LANES {
                    let (case, edges) = (run * LANES + lane, &edges[index]);
                    let bits = match operands - index {
                        _ if case >= pairs => random_bits(rng, ty.scalar),
                        1 => edges[case % edges.len()],
                        2 => edges[case / edges.len()],
                        _ => pick(rng, edges),
                    };
                    set_input(arena, index, ty, lane, bits);
                }
            }
        });
    }
}

/// Each edge case as a constant in each position, and operands that are all constant, splats, or one value.
pub fn constant_operands(back_end: &mut BackEnd) {
    let rng = &mut Rng::with_seed(2);
    for signature in every_signature() {
        let mut assembler = Assembler::new();
        let variables = inputs(&mut assembler, &signature.args);
        let edges: Vec<_> = signature.args.iter().map(|ty| edge_cases(ty.scalar)).collect();
        for (position, &ty) in signature.args.iter().enumerate() {
            let mut others: Vec<_> = edges[position].iter().map(|&bits| assembler.constant(ty, bits)).collect();
            if ty.vector {
                let scalar = assembler.input(position, ty.narrow());
                others.push(assembler.machine(MachineOp::Splat, &[scalar], ty));
            }
            others.extend(variables.iter().filter(|&&variable| assembler.ty(variable) == ty));
            for other in others {
                let mut args = variables.clone();
                args[position] = other;
                apply(&mut assembler, &signature, &args);
            }
        }
        for _ in 0..4 {
            let constant = |(&ty, edges): (&Type, &Vec<u64>)| assembler.constant(ty, pick(rng, edges));
            let args: Vec<_> = signature.args.iter().zip(&edges).map(constant).collect();
            apply(&mut assembler, &signature, &args);
        }
        // The operations must have left their operands alone.
        variables.iter().for_each(|&variable| assembler.output(variable));
        let runs = if signature.result.vector { 3 } else { 12 };
        back_end.check_each(&format!("{signature:?}"), &assembler.program, runs, |run, arena| {
            for (index, &ty) in signature.args.iter().enumerate() {
                for lane in 0..LANES {
                    let bits = if run % 3 == 0 { random_bits(rng, ty.scalar) } else { pick(rng, &edges[index]) };
                    set_input(arena, index, ty, lane, bits);
                }
            }
        });
    }
}

/// The operations that cross lanes.
pub fn lane_operations(back_end: &mut BackEnd) {
    let rng = &mut Rng::with_seed(3);
    let mut permutations: Vec<_> = (0..LANES)
        .flat_map(|n| [Permutation::new(|lane| lane ^ n), Permutation::new(|lane| lane + n), Permutation::new(|_| n)])
        .chain((0..4).flat_map(|n| [Permutation::new(|lane| lane & !3 | n), Permutation::new(|lane| lane & !n)]))
        .collect();
    permutations
        .extend((0..16).map(|_| rng.u64(..)).map(|bits| Permutation::new(|lane| (bits >> (4 * lane)) as usize)));
    for scalar in SCALARS {
        let mut assembler = Assembler::new();
        let ty = Type { scalar, vector: true };
        let mut cases = vec![(MachineOp::Splat, ty.narrow(), ty)];
        if scalar == Scalar::Bool {
            cases.extend([(MachineOp::Any, ty, Type::BOOL), (MachineOp::All, ty, Type::BOOL)]);
            cases.extend([(MachineOp::MaskToBits, ty, Type::I32), (MachineOp::BitsToMask, Type::I32, ty)]);
        } else {
            cases.extend((0..LANES as u8).map(|lane| (MachineOp::Extract(lane), ty, ty.narrow())));
        }
        if scalar.bits() == 32 {
            cases.extend(permutations.iter().map(|&permutation| (MachineOp::Permute(permutation), ty, ty)));
        }
        for (op, from, to) in cases {
            let variable = assembler.input(usize::from(!from.vector), from);
            for arg in [variable, assembler.constant(from, 0), assembler.constant(from, rng.u64(..) | 1)] {
                let result = assembler.machine(op, &[arg], to);
                assembler.output(result);
            }
        }
        let lane_ids = assembler.machine(MachineOp::LaneId, &[], Type::I32.wide());
        assembler.output(lane_ids);
        // Masks with each lane alone set or clear, then empty, full and random ones.
        let masks: Vec<u32> = (0..=LANES).flat_map(|lane| [1 << lane, !(1 << lane)]).chain([0x5a3c, 0x00ff]).collect();
        let runs = if scalar == Scalar::Bool { masks.len() } else { 2 };
        back_end.check_each(&format!("lanes of {scalar:?}"), &assembler.program, runs, |run, arena| {
            for lane in 0..LANES {
                set_input(arena, 0, ty, lane, rng.u64(..) << 1 | u64::from(masks[run] >> lane & 1));
            }
            set_input(arena, 1, ty, 0, rng.u64(..));
        });
    }
}
