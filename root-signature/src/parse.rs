//! Clauses to a root signature, with the defaults and the rules that concern one element.

use crate::{
    error::{Position, Result, ensure},
    keywords::*,
    model::*,
    syntax::{self, Clause},
    validate,
};

const MAX_ANISOTROPY: u32 = 16;
const DATA_FLAGS: Volatility =
    Volatility::DATA_VOLATILE.union(Volatility::DATA_STATIC_WHILE_SET_AT_EXECUTE).union(Volatility::DATA_STATIC);
const DESCRIPTOR_FLAGS: Volatility = DATA_FLAGS.complement();

impl RootSignature {
    /// Reads the text form, and checks it by the rules of `version`.
    pub fn parse(text: &str, version: Version) -> Result<Self> {
        let mut root_flags = None;
        let (mut parameters, mut static_samplers) = (Vec::new(), Vec::new());
        for mut clause in syntax::clauses(text)? {
            let position = clause.name.position;
            if clause.name.is("RootFlags") {
                ensure!(root_flags.is_none(), position, "RootFlags is given twice");
                let flags = clause.take(None)?.map_or(Ok(RootFlags::empty()), |value| value.flags(RootFlags::all()))?;
                root_flags = Some((flags, position));
            } else if clause.name.is("StaticSampler") {
                let register = clause.register(Class::Sampler)?;
                let state = sampler_state(&mut clause, version)?;
                static_samplers.push(StaticSampler { register, state, visibility: visibility(&mut clause)?, position });
            } else {
                let kind = parameter(&mut clause, version)?;
                parameters.push(Parameter { kind, visibility: visibility(&mut clause)?, position });
            }
            clause.finish()?;
        }
        let (flags, flags_position) = root_flags.unwrap_or((RootFlags::empty(), Position { line: 1, column: 1 }));
        let signature = Self { flags, flags_position, parameters, static_samplers };
        validate::whole(&signature)?;
        Ok(signature)
    }
}

fn visibility(clause: &mut Clause) -> Result<Visibility> {
    clause.keyword("visibility", Visibility::All)
}

fn parameter(clause: &mut Clause, version: Version) -> Result<ParameterKind> {
    let name = clause.name;
    if name.is("DescriptorTable") {
        let mut ranges = Vec::new();
        for nested in clause.nested.drain(..) {
            ranges.push(range(nested, ranges.last(), version)?);
        }
        Ok(ParameterKind::Table(ranges))
    } else if name.is("RootConstants") {
        let register = clause.register(Class::Cbv)?;
        let count = clause.take(Some("num32BitConstants"))?;
        let count = count.ok_or_else(|| name.position.error("RootConstants needs `num32BitConstants`"))?.integer()?;
        Ok(ParameterKind::Constants { register, count })
    } else {
        let class = Class::from_name(name.text).filter(|&class| class != Class::Sampler);
        let class = class.ok_or_else(|| {
            name.unexpected("RootFlags, RootConstants, CBV, SRV, UAV, DescriptorTable or StaticSampler")
        })?;
        let register = clause.register(class)?;
        Ok(ParameterKind::Descriptor { register, flags: volatility(clause, class, DATA_FLAGS, version)? })
    }
}

fn range(mut clause: Clause, previous: Option<&DescriptorRange>, version: Version) -> Result<DescriptorRange> {
    let position = clause.name.position;
    let class = Class::from_name(clause.name.text).ok_or_else(|| clause.name.unexpected("CBV, SRV, UAV or Sampler"))?;
    let is_sampler = class == Class::Sampler;
    let same_heap = previous.is_none_or(|previous| (previous.first.class == Class::Sampler) == is_sampler);
    ensure!(same_heap, position, "a table cannot mix samplers with other descriptors");

    let first = clause.register(class)?;
    let count = clause.optional("numDescriptors", Some(1), |value| {
        let count = value.integer_or("unbounded")?;
        ensure!(count != Some(0), value.position(), "a range needs at least one descriptor");
        Ok(count)
    })?;
    let given_offset = clause.optional("offset", None, |value| value.integer_or("DESCRIPTOR_RANGE_OFFSET_APPEND"))?;
    let flags = volatility(&mut clause, class, if is_sampler { DESCRIPTOR_FLAGS } else { Volatility::all() }, version)?;
    clause.finish()?;

    let offset = match (given_offset, previous) {
        (Some(offset), _) => Some(offset),
        (None, None) => Some(0),
        (None, Some(DescriptorRange { offset, count: Some(count), .. })) => offset.checked_add(*count),
        (None, Some(_)) => return Err(position.error("a range after an unbounded one needs an explicit offset")),
    };
    let fits = |start: &u32| start.checked_add(count.unwrap_or(1) - 1).is_some();
    let offset = offset.filter(fits).ok_or_else(|| position.error("the range's offsets do not fit in 32 bits"))?;
    ensure!(fits(&first.number), position, "the range's registers do not fit in 32 bits");
    Ok(DescriptorRange { first, count, offset, appended: given_offset.is_none(), flags, position })
}

/// Reads the `flags` of a range or root descriptor, for which only those in `allowed` have a meaning.
fn volatility(clause: &mut Clause, class: Class, allowed: Volatility, version: Version) -> Result<Volatility> {
    let default = allowed
        & match (version, class) {
            (Version::V1_0, _) => Volatility::DESCRIPTORS_VOLATILE | Volatility::DATA_VOLATILE,
            (_, Class::Uav) => Volatility::DATA_VOLATILE,
            _ => Volatility::DATA_STATIC_WHILE_SET_AT_EXECUTE,
        };
    clause.optional("flags", default, |value| {
        let (flags, position) = (value.flags(allowed)?, value.position());
        ensure!(
            version > Version::V1_0 || flags == default,
            position,
            "version 1.0 allows only {}",
            flag_names(&default)
        );
        for exclusive in [DATA_FLAGS, DESCRIPTOR_FLAGS, Volatility::DESCRIPTORS_VOLATILE | Volatility::DATA_STATIC] {
            let chosen = flags & exclusive;
            ensure!(chosen.bits().count_ones() <= 1, position, "{} exclude each other", flag_names(&chosen));
        }
        Ok(flags)
    })
}

fn sampler_state(clause: &mut Clause, version: Version) -> Result<SamplerState> {
    let anisotropic = Filter { reduction: Reduction::Average, interpolation: Interpolation::Anisotropic };
    let [u, v, w] = ["addressU", "addressV", "addressW"].map(|key| clause.keyword(key, AddressMode::Wrap));
    Ok(SamplerState {
        filter: clause.keyword("filter", anisotropic)?,
        address: [u?, v?, w?],
        mip_lod_bias: clause.optional("mipLODBias", 0.0, |value| {
            let bias = value.float()?;
            ensure!((-16.0..=15.99).contains(&bias), value.position(), "the value must be from -16 to 15.99");
            Ok(bias)
        })?,
        max_anisotropy: clause
            .optional("maxAnisotropy", MAX_ANISOTROPY, |value| value.integer_up_to(MAX_ANISOTROPY))?,
        comparison: clause.keyword("comparisonFunc", Comparison::LessEqual)?,
        border_color: clause.keyword("borderColor", BorderColor::OpaqueWhite)?,
        min_lod: clause.optional("minLOD", 0.0, |value| value.float())?,
        max_lod: clause.optional("maxLOD", f32::MAX, |value| value.float())?,
        flags: clause.optional("flags", SamplerFlags::empty(), |value| {
            let flags = value.flags(SamplerFlags::all())?;
            ensure!(flags.is_empty() || version >= Version::V1_2, value.position(), "sampler flags need version 1.2");
            Ok(flags)
        })?,
    })
}
