//! An HLSL shader that is bound only through a root signature.

use super::{counting, heaps_of, numbers, slot_sizes};
use crate::prelude::*;
use tachylite_root_signature::{RootSignature, SlotSizes, Stage, Version, VulkanMappings};

cases! { every_kind_of_parameter }

const SIGNATURE: &str = "RootConstants(num32BitConstants = 2, b0), CBV(b1), UAV(u0), \
    DescriptorTable(SRV(t0, numDescriptors = 2), CBV(b2), SRV(t0, space = 1, offset = 4)), \
    DescriptorTable(Sampler(s1)), StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_POINT)";

fn every_kind_of_parameter(t: &Case) -> Result<()> {
    let [resource, sampler] = slot_sizes(t).map(|size| size as u32);
    let layout = RootSignature::parse(SIGNATURE, Version::V1_1)?.layout(SlotSizes { resource, sampler })?;
    let mappings = VulkanMappings::new(layout.mappings(Stage::Compute));
    let pipeline = t.compute(shader!("heaps/registers.slang")).heaps(mappings.as_slice()).build()?;

    let (outputs, constants, unused) = (t.buffer(32 * 16)?, numbers(t, 8, 4)?, counting(t, 0, 2)?.sampled());
    let pictures = [counting(t, 10, 2)?.sampled(), counting(t, 20, 2)?.sampled()];
    let rest = [numbers(t, 9, 4)?.uniform(), unused.clone(), numbers(t, 50, 32)?.storage()];
    let heaps = heaps_of(t, &[&[unused][..], &pictures, &rest].concat(), slot_sizes(t))?;
    // One argument for each parameter. Both tables start at slot 1.
    let arguments = [7 << 32 | 3, constants.address(), outputs.address(), 1, 1];
    let mut push = [0u8; 32];
    for (range, argument) in layout.push_ranges.iter().zip(arguments) {
        push[range.start as usize..range.end as usize].copy_from_slice(&argument.to_le_bytes()[..range.len()]);
    }
    t.run(|cmd| _ = cmd.bind_heaps(&heaps).bind(&pipeline).push_data(0, &push).dispatch(1, 1, 1))?;
    t.exactly("", &outputs.read(), &Vec::from_iter((50..82).map(|number| [number * 3 + 7, 8009, 10, 21])))
}
