//! Gives each bound resource its heap slot, and each variable its mapping.

use super::{
    Bound, Data,
    data::read_block,
    place::{Place, class, label, register},
};
use crate::{files, numbers};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::{collections::BTreeMap, ffi::OsStr, path::Path};
use tachylite::{
    resource::{DESCRIPTOR_BYTES, PUSH_DATA_BYTES, ResourceKind::*},
    spirv::reflect::Resource,
};
use tachylite_kit::{Heaps, MappingSource, Recorder, headers::*};
use tachylite_root_signature::{Mapping, RootSignature, SlotSizes, Source, Stage, Version, VulkanMappings};

/// The null descriptors after whatever a shader may index without bound.
const SPARE_SLOTS: u32 = 4096;
const SLOT_BYTES: u32 = DESCRIPTOR_BYTES as u32;

pub struct Prepared {
    heaps: Heaps,
    push: Vec<u8>,
    by_binding: Vec<DescriptorSetAndBindingMappingEXT<'static>>,
    by_signature: VulkanMappings,
}

impl Prepared {
    pub fn mappings(&self) -> Vec<DescriptorSetAndBindingMappingEXT<'_>> {
        [self.by_binding.as_slice(), self.by_signature.as_slice()].concat()
    }

    pub fn bind(&self, cmd: &mut Recorder) {
        cmd.bind_heaps(&self.heaps);
        (0..).step_by(4).zip(self.push.as_chunks::<4>().0).for_each(|(offset, word)| _ = cmd.push_data(offset, word));
    }
}

/// What goes where. Slots have one size and one numbering in both heaps.
#[derive(Default)]
struct Plan {
    /// By byte offset.
    descriptors: Vec<(u64, Place)>,
    slots: u32,
    push: Vec<u8>,
    by_binding: Vec<DescriptorSetAndBindingMappingEXT<'static>>,
    by_signature: Vec<Mapping>,
}

impl Plan {
    fn claim(&mut self, slots: u32) -> Result<u32> {
        let first = self.slots;
        self.slots =
            first.checked_add(slots).filter(|&end| end < 1 << 26).context("too many descriptors for a heap")?;
        Ok(first)
    }

    fn place(&mut self, variable: &Resource, first_slot: u32, count: u32) {
        let offset = |element| u64::from(first_slot + element) * u64::from(SLOT_BYTES);
        self.descriptors.extend((0..count).map(|element| (offset(element), Place::of(variable, element))));
    }

    fn push(&mut self, offset: u32, bytes: &[u8]) {
        let range = offset as usize..offset as usize + bytes.len();
        self.push.resize(self.push.len().max(range.end.next_multiple_of(4)), 0);
        self.push[range].copy_from_slice(bytes);
    }
}

fn read_signature(given: &OsStr) -> Result<RootSignature> {
    let text = match given.to_str().filter(|text| text.contains('(') && !Path::new(text).is_file()) {
        Some(text) => text.to_owned(),
        None => String::from_utf8_lossy(&files::read(Path::new(given))?).trim_start_matches('\u{feff}').to_owned(),
    };
    RootSignature::parse(&text, Version::V1_2).map_err(|error| anyhow!(error.annotate(&text)))
}

impl Bound<'_> {
    /// Fails if the shader uses something that is not bound.
    pub fn prepare(&self, stage: Stage) -> Result<Prepared> {
        let mut plan = self.plan_heap_slots()?;
        match &self.args.root_signature {
            Some(signature) => {
                self.plan_signature(&read_signature(signature).context("--root-signature")?, stage, &mut plan)?
            }
            None => self.plan_bindings(&mut plan)?,
        }
        let heaps = self.device.heaps(plan.slots.into(), plan.slots.into())?;
        if self.shader.uses_sampler_heap {
            let offset = |slot| u64::from(slot * self.args.heap_stride);
            (0..SPARE_SLOTS).try_for_each(|slot| heaps.write_sampler(offset(slot), &self.default_sampler))?;
        }
        for (offset, place) in plan.descriptors {
            let kind = if let Place::Variable { kind, .. } = place { Some(kind) } else { None };
            let data = self.places.get(&place);
            data.and_then(|data| data.descriptor(kind)).map(|it| heaps.write(offset, &it)).transpose()?;
            match (data, kind) {
                (Some(Data::Sampler(info)), _) => heaps.write_sampler(offset, info)?,
                (_, Some(Sampler | CombinedSampledImage)) => heaps.write_sampler(offset, &self.default_sampler)?,
                _ => {}
            }
        }
        let by_signature = VulkanMappings::new(&plan.by_signature);
        Ok(Prepared { heaps, push: plan.push, by_binding: plan.by_binding, by_signature })
    }

    fn plan_heap_slots(&self) -> Result<Plan> {
        let has_slots = self.places.keys().any(|place| matches!(place, Place::Heap(_)));
        let message = "the shader uses the resource heap, and no slot is bound; add --bind heap:0=DATA";
        ensure!(has_slots || !self.shader.uses_resource_heap, message);
        let (mut plan, mut last, stride) = (Plan::default(), 0, self.args.heap_stride);
        for &place in self.places.keys() {
            if let Place::Heap(slot) | Place::SamplerHeap(slot) = place {
                plan.descriptors.push((u64::from(slot) * u64::from(stride), place));
                last = last.max(slot);
            }
        }
        plan.claim((last + SPARE_SLOTS) * (stride / SLOT_BYTES))?;
        Ok(plan)
    }

    /// The variables without their aliases.
    fn variables(&self) -> impl Iterator<Item = &Resource> {
        let mut seen = std::collections::HashSet::new();
        self.shader.resources.iter().filter(move |it| seen.insert(Place::of(it, 0)))
    }

    /// The slots that a variable takes, once it is known to be bound. An unbounded array needs only one element.
    fn slots_of(&self, variable: &Resource) -> Result<u32> {
        let is_bound = |element: &u32| self.places.contains_key(&Place::of(variable, *element));
        let elements = self.places.keys().filter_map(|place| match *place {
            Place::Variable { element, .. } if *place == Place::of(variable, element) => Some(element),
            _ => None,
        });
        let last = elements.max();
        let missing = variable.count.map_or(last.is_none().then_some(0), |count| (0..count).find(|at| !is_bound(at)));
        if let Some(element) = missing.filter(|_| variable.kind != Sampler) {
            let shares = |other: &Resource| (other.set, other.binding) == (variable.set, variable.binding);
            let name = match self.variables().filter(|other| shares(other)).count() {
                1 if self.args.root_signature.is_none() => format!("{}.{}", variable.set, variable.binding),
                _ => register(variable),
            };
            let index = if variable.count == Some(1) { String::new() } else { format!("[{element}]") };
            bail!("nothing is bound to {}{index}; add --bind {name}{index}=DATA", label(variable));
        }
        Ok(variable.count.unwrap_or(last.unwrap_or(0) + SPARE_SLOTS))
    }

    fn plan_bindings(&self, plan: &mut Plan) -> Result<()> {
        for variable in self.variables() {
            let count = self.slots_of(variable)?;
            let first = plan.claim(count)?;
            plan.place(variable, first, count);
            let source = MappingSource::ConstantOffset(DescriptorMappingSourceConstantOffsetEXT {
                heap_offset: first * SLOT_BYTES,
                heap_array_stride: SLOT_BYTES,
                sampler_heap_offset: first * SLOT_BYTES,
                sampler_heap_array_stride: SLOT_BYTES,
                ..Default::default()
            });
            let mut mapping = tachylite_kit::mapping(variable.set, variable.binding, source);
            mapping.resource_mask = SpirvResourceTypeFlagsEXT::from_raw(variable.kind as u32);
            plan.by_binding.push(mapping);
        }
        match (&self.shader.push_constants, &self.args.push) {
            (Some(block), Some(text)) => plan.push(0, &read_block(text, Some(block)).context("--push")?),
            (Some(block), None) => bail!("the shader has push constants ({}); add --push", numbers::describe(block)),
            (None, Some(_)) => bail!("--push: the shader uses no push constants"),
            (None, None) => {}
        }
        ensure!(plan.push.len() <= PUSH_DATA_BYTES, "push constants end at {PUSH_DATA_BYTES} bytes");
        Ok(())
    }

    fn plan_signature(&self, signature: &RootSignature, stage: Stage, plan: &mut Plan) -> Result<()> {
        ensure!(self.shader.push_constants.is_none(), "a root signature cannot give the shader's push constants");
        let layout = signature.layout(SlotSizes { resource: SLOT_BYTES, sampler: SLOT_BYTES })?;
        plan.by_signature = layout.mappings(stage).cloned().collect();
        // By push offset: each variable of a table, its first slot there, and its slots.
        let mut tables = BTreeMap::<u32, Vec<(&Resource, u32, u32)>>::new();
        for variable in self.variables() {
            let covers = |Mapping { first, count, .. }: &&Mapping| {
                let end = u64::from(variable.binding) + u64::from(variable.count.unwrap_or(1));
                let in_range = first.number <= variable.binding && end <= u64::from(first.number) + u64::from(*count);
                first.class.letter() == class(variable.kind).0 && first.space == variable.set && in_range
            };
            let found = layout.mappings(stage).find(covers).filter(|_| variable.kind != CombinedSampledImage);
            let what = format!("{}, {}", register(variable), label(variable));
            let mapping = found.with_context(|| format!("the root signature does not give this stage {what}"))?;
            let count = self.slots_of(variable)?;
            match (&mapping.source, self.places.get(&Place::of(variable, 0))) {
                (&Source::Table { push_offset, heap_offset, .. }, _) => {
                    let first = (heap_offset / SLOT_BYTES).saturating_add(variable.binding - mapping.first.number);
                    let count = count.min(mapping.count - (variable.binding - mapping.first.number));
                    tables.entry(push_offset).or_default().push((variable, first, count));
                }
                (&Source::Address { push_offset }, Some(Data::Buffer(_))) => {
                    tables.entry(push_offset).or_default().push((variable, 0, 1));
                }
                (&Source::Constants { push_offset }, Some(Data::Buffer(buffer))) => {
                    let needed = variable.block.as_ref().map_or(0, numbers::fixed_size);
                    let room = layout.push_ranges.iter().filter(|range| range.start == push_offset);
                    let room = room.map(|range| range.len()).max().unwrap_or(0);
                    ensure!(needed <= room, "the root constants are {room} bytes, but {what}, takes {needed}");
                    plan.push(push_offset, &buffer.read::<u8>()[..needed]);
                }
                (Source::StaticSampler(_), None) => {}
                (Source::StaticSampler(_), _) => bail!("{what}, is a static sampler, so it cannot be bound"),
                _ => bail!("a root descriptor holds only a buffer, not {what}"),
            }
        }
        for (push_offset, members) in tables {
            let slots = members.iter().map(|&(_, first, count)| first.saturating_add(count)).max();
            let start = plan.claim(slots.unwrap_or(0))?;
            plan.push(push_offset, &start.to_le_bytes());
            members.into_iter().for_each(|(variable, first, count)| plan.place(variable, start + first, count));
        }
        // A bare address has no bounds, so a root descriptor becomes a table of one: a short buffer then cannot crash us.
        for mapping in &mut plan.by_signature {
            if let Source::Address { push_offset } = mapping.source {
                mapping.source = Source::Table { push_offset, heap_offset: 0, slot_size: SLOT_BYTES };
            }
        }
        Ok(())
    }
}
