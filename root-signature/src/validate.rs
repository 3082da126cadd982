//! The rules that concern a root signature as a whole.

use crate::{
    error::{Position, Result, ensure},
    keywords::{RootFlags, Stage, Visibility},
    model::{ParameterKind, Register, RootSignature},
};

const MAX_ARGUMENT_WORDS: u32 = 64;

pub fn whole(signature: &RootSignature) -> Result<()> {
    // The arguments of a local root signature are in a shader record, which has a limit of its own.
    if !signature.flags.contains(RootFlags::LOCAL_ROOT_SIGNATURE) {
        argument_size(signature)?;
    }
    overlaps(signature)
}

fn argument_size(signature: &RootSignature) -> Result<()> {
    let mut words = 0u32;
    for parameter in &signature.parameters {
        words = words.saturating_add(parameter.kind.words());
        ensure!(
            words <= MAX_ARGUMENT_WORDS,
            parameter.position,
            "the root arguments exceed {MAX_ARGUMENT_WORDS} words (a constant or table takes 1, a root descriptor 2)"
        );
    }
    Ok(())
}

/// Consecutive registers that one element declares.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    first: Register,
    position: Position,
    last: Register,
    visibility: Visibility,
}

fn overlaps(signature: &RootSignature) -> Result<()> {
    let mut claims = Vec::new();
    let mut claim = |first: Register, count: Option<u32>, visibility, position| {
        let last = Register { number: count.map_or(u32::MAX, |count| first.number + (count - 1)), ..first };
        claims.push(Claim { first, position, last, visibility });
    };
    for parameter in &signature.parameters {
        match &parameter.kind {
            ParameterKind::Constants { register, .. } | ParameterKind::Descriptor { register, .. } => {
                claim(*register, Some(1), parameter.visibility, parameter.position)
            }
            ParameterKind::Table(ranges) => {
                ranges.iter().for_each(|range| claim(range.first, range.count, parameter.visibility, range.position))
            }
        }
    }
    for sampler in &signature.static_samplers {
        claim(sampler.register, Some(1), sampler.visibility, sampler.position);
    }

    // Once sorted, claims overlap only if some neighbours do.
    claims.sort();
    for stage in Stage::VALUES {
        let visible = claims.iter().filter(|claim| stage.sees(claim.visibility));
        for (low, high) in visible.clone().zip(visible.skip(1)) {
            let (earlier, later) = (low.position.min(high.position), low.position.max(high.position));
            let Register { space, .. } = high.first;
            ensure!(low.last < high.first, later, "{} of space {space} is already bound at {earlier}", high.first);
        }
    }
    Ok(())
}
