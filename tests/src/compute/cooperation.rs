//! Invocations that work together: workgroups, barriers, atomics and subgroups.

use super::probe::{self, GROUP, probe};
use crate::prelude::*;

cases! { identifiers, workgroup_memory, atomics, subgroups }

fn sum<'a>(values: impl IntoIterator<Item = &'a u32>) -> u32 {
    values.into_iter().fold(0, |sum, value| sum.wrapping_add(*value))
}

fn identifiers(t: &Case) -> Result<()> {
    let groups = uvec3(3, 2, 2);
    for size in [uvec3(1, 1, 1), uvec3(5, 3, 2), uvec3(16, 16, 1), uvec3(4, 8, 3)] {
        let all = groups * size;
        let outputs = t.buffer(16 * all.element_product() as usize)?;
        let set = t.descriptor_set(&[outputs.storage()])?;
        let shader = shader!("compute/identifiers.comp").constant(0, size.x).constant(1, size.y).constant(2, size.z);
        let (pipeline, counts) = (t.compute(shader).sets(&[&set]).build()?, t.buffer_from(&[groups])?);
        t.run(|cmd| {
            cmd.bind(&pipeline).bind_set(0, &set).dispatch(groups.x, groups.y, groups.z).barrier();
            cmd.dispatch(groups.x, 0, 1).dispatch_indirect(&counts);
        })?;
        let packed = |id: UVec3| id.dot(uvec3(1, 1 << 8, 1 << 16));
        let expected = Vec::from_iter((0..all.element_product()).map(|i| {
            let id = uvec3(i, i / all.x, i / all.x / all.y) % all;
            2 * uvec4(packed(id / size), packed(id % size), (id % size).dot(uvec3(1, size.x, size.x * size.y)), 1)
        }));
        t.exactly(&size.element_product().to_string(), &outputs.read(), &expected)?;
    }
    Ok(())
}

fn workgroup_memory(t: &Case) -> Result<()> {
    let inputs = probe::integers();
    probe(t, shader!("compute/workgroup_memory.comp"), &inputs, 0.0, |i| {
        let (group, i) = (&inputs[i / GROUP * GROUP..][..GROUP], i % GROUP);
        let prefix = |last: usize| sum(group[..=last].iter().map(|input| &input[0]));
        let ([.., z, w], rounds) = (group[i % 8 * 8 + i / 8], group[63][3] as usize % 5);
        expect![[z, w], prefix(i), prefix((i + 17 * rounds) % GROUP), group[i][1].wrapping_mul(3)]
    })
}

fn atomics(t: &Case) -> Result<()> {
    let mut rng = Rng::with_seed(3);
    let values = Vec::from_iter((0..200 * GROUP).map(|_| rng.u32(..)));
    let mut odd = Vec::from_iter(values.iter().copied().filter(|value| value & 1 == 1));
    let mut start = [0u32; 21];
    start[4] = u32::MAX;
    let (totals, tickets) = (t.buffer_from(&start)?, t.buffer(4 * odd.len())?);
    let descriptors = [t.buffer_from(&values)?.storage(), totals.storage(), tickets.storage()];
    super::dispatch(t, shader!("compute/atomics.comp"), &descriptors, 200)?;

    let fold = |start, step: fn(u32, u32) -> u32| values.iter().copied().fold(start, step);
    let mut expected = vec![
        sum(&values),
        (values.iter().copied().map(u64::from).sum::<u64>() >> 32) as u32,
        sum(&values),
        fold(0, u32::max),
        fold(!0, |bits, value| bits & (value | 0xf0f0)),
        fold(0, |bits, value| bits | value & 0xf0f0),
        fold(0, |bits, value| bits ^ value),
        fold(0, |least, value| (least as i32).min(value as i32) as u32),
    ];
    expected.extend([odd.len() as u32, 1, 5, 3, 3 * (values.len() as u32 - 1)]);
    expected.extend((0..8).map(|bin| values.iter().filter(|&value| value & 7 == bin).count() as u32));
    t.exactly("totals", &totals.read(), &expected)?;
    // The order of the tickets is a race.
    let mut tickets = tickets.read::<u32>();
    tickets.sort_unstable();
    odd.sort_unstable();
    t.exactly("tickets", &tickets, &odd)
}

#[rustfmt::skip]
fn subgroups(t: &Case) -> Result<()> {
    let size = t.extended_properties::<vk::PhysicalDeviceSubgroupProperties>().subgroup_size as usize;
    let inputs = probe::integers();
    probe(t, shader!("compute/subgroups.comp"), &inputs, 0.0, |i| {
        let (group, lane) = (&inputs[i / size * size..][..size], i % size);
        let a = Vec::from_iter(group.iter().map(|input| input[0]));
        let fold = |start, step: fn(u32, u32) -> u32| a.iter().copied().fold(start, step);
        let mask_of = |parity| (0..size).filter(|&k| group[k][1] & 1 == parity).map(|k| 1 << k).sum::<u32>();
        let (ballot, branch, below) = (mask_of(1), mask_of(group[lane][1] & 1), (1u32 << lane) - 1);
        let active = |last: usize| (0..=last).filter(|k| branch >> k & 1 == 1).map(|k| &a[k]);
        let divergent = match group[lane][1] & 1 {
            1 => [sum(active(size - 1)), a[branch.trailing_zeros() as usize], u32::from(branch & below == 0)],
            _ => [active(lane).copied().fold(0, u32::max), branch, 0],
        };
        expect![
            size, lane, i % GROUP / size, GROUP / size, lane == 0,
            sum(&a), sum(&a[..=lane]), sum(&a[..lane]), fold(1, |product, a| product.wrapping_mul(a | 1)),
            fold(a[0], |least, a| (least as i32).min(a as i32) as u32), fold(0, u32::max), fold(0, |bits, a| bits ^ a),
            fold(0, |sum, a| sum + (a & 255)) as f32, a[lane & !3..][..4].iter().fold(0, |bits, a| bits | a),
            a.contains(&0), !a.contains(&1), branch.count_ones() as usize == size,
            ballot, (ballot & below).count_ones(), below, a[3], a[group[lane][2] as usize % size], a[lane ^ 5],
            lane.checked_sub(2).map_or(0, |k| a[k]), a[lane ^ 3], a[lane & !3 | 1], divergent,
        ]
    })
}
