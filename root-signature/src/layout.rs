//! Where root arguments go in push data, and how each register finds its descriptor.

use std::ops::Range;

use crate::{
    error::{Result, ensure},
    keywords::*,
    model::*,
};

/// The bytes from one descriptor to the next in each heap, as the application lays them out.
#[derive(Clone, Copy, Debug)]
pub struct SlotSizes {
    /// At least the larger of the device's image and buffer descriptor sizes.
    pub resource: u32,
    pub sampler: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// The bytes of push data that hold each root parameter's argument, by root parameter index.
    pub push_ranges: Vec<Range<u32>>,
    /// At most 256, which every device allows.
    pub push_data_size: u32,
    flags: RootFlags,
    mappings: Vec<Mapping>,
}

/// Binds `count` registers. A register's space is its descriptor set, and its number is its binding.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapping {
    pub first: Register,
    pub count: u32,
    pub visibility: Visibility,
    pub source: Source,
}

/// Offsets and sizes are in bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The `i`th descriptor is at `heap_offset + (pushed + i) * slot_size`, for the 32-bit slot number that is pushed.
    Table {
        push_offset: u32,
        heap_offset: u32,
        slot_size: u32,
    },
    /// The constant buffer's contents are pushed.
    Constants {
        push_offset: u32,
    },
    /// The buffer's 64-bit address is pushed.
    Address {
        push_offset: u32,
    },
    StaticSampler(SamplerState),
}

impl Layout {
    pub fn mappings(&self, stage: Stage) -> impl Iterator<Item = &Mapping> {
        self.mappings.iter().filter(move |mapping| stage.sees(mapping.visibility) && !stage.is_denied_by(self.flags))
    }
}

impl RootSignature {
    /// Fails for the few valid signatures that Vulkan cannot express.
    pub fn layout(&self, slots: SlotSizes) -> Result<Layout> {
        let is_local = self.flags.contains(RootFlags::LOCAL_ROOT_SIGNATURE);
        ensure!(!is_local, self.flags_position, "a local root signature has no push-data layout");

        // Addresses come first, which aligns them without padding.
        let mut order: Vec<_> = self.parameters.iter().enumerate().collect();
        order.sort_by_key(|(_, parameter)| !matches!(parameter.kind, ParameterKind::Descriptor { .. }));
        let mut push_ranges = vec![0..0; order.len()];
        let mut push_data_size = 0;
        for (index, parameter) in order {
            push_ranges[index] = push_data_size..push_data_size + 4 * parameter.kind.words();
            push_data_size = push_ranges[index].end;
        }

        let mut mappings = Vec::new();
        for (parameter, pushed) in self.parameters.iter().zip(&push_ranges) {
            let (push_offset, visibility) = (pushed.start, parameter.visibility);
            let mut map = |first, count, source| mappings.push(Mapping { first, count, visibility, source });
            match parameter.kind {
                ParameterKind::Constants { count: 0, .. } => {}
                ParameterKind::Constants { register, .. } => map(register, 1, Source::Constants { push_offset }),
                ParameterKind::Descriptor { register, .. } => map(register, 1, Source::Address { push_offset }),
                ParameterKind::Table(ref ranges) => {
                    for range in ranges {
                        // Drivers add the count to the first binding, in 32 bits.
                        let count = range.count.unwrap_or(u32::MAX).min(u32::MAX - range.first.number);
                        map(range.first, count, table_source(range, push_offset, slots)?);
                    }
                }
            }
        }
        for sampler in &self.static_samplers {
            check_sampler(sampler)?;
            let source = Source::StaticSampler(sampler.state);
            mappings.push(Mapping { first: sampler.register, count: 1, visibility: sampler.visibility, source });
        }
        Ok(Layout { push_ranges, push_data_size, flags: self.flags, mappings })
    }
}

fn table_source(range: &DescriptorRange, push_offset: u32, slots: SlotSizes) -> Result<Source> {
    let slot_size = if range.first.class == Class::Sampler { slots.sampler } else { slots.resource };
    let too_far = || range.position.error(format!("{} slots of {slot_size} bytes do not fit in a heap", range.offset));
    Ok(Source::Table { push_offset, heap_offset: range.offset.checked_mul(slot_size).ok_or_else(too_far)?, slot_size })
}

/// The rules of `VkSamplerCreateInfo` that a root signature does not have.
fn check_sampler(&StaticSampler { state, position, .. }: &StaticSampler) -> Result<()> {
    let Filter { reduction, interpolation } = state.filter;
    if state.flags.contains(SamplerFlags::NON_NORMALIZED_COORDINATES) {
        let filters = matches!(interpolation, Interpolation::Point | Interpolation::LinearLinearPoint);
        let clamps = state.address[..2].iter().all(|mode| matches!(mode, AddressMode::Clamp | AddressMode::Border));
        ensure!(
            filters && clamps && reduction != Reduction::Comparison,
            position,
            "non-normalized coordinates need MIN_MAG_MIP_POINT or MIN_MAG_LINEAR_MIP_POINT without comparison, \
             and CLAMP or BORDER in U and V"
        );
    }
    let has_levels = state.min_lod <= state.max_lod;
    ensure!(has_levels, position, "Vulkan needs minLOD to be at most maxLOD");
    Ok(())
}
