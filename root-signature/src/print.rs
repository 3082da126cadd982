//! The text form, with every default spelled out.

use std::fmt::{Display, Formatter, Result};

use crate::{keywords::flag_names, model::*};

impl Display for RootSignature {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "RootFlags({})", flag_names(&self.flags))?;
        self.parameters.iter().try_for_each(|parameter| write!(f, ",\n{parameter}"))?;
        self.static_samplers.iter().try_for_each(|sampler| write!(f, ",\n{sampler}"))
    }
}

/// The letter and number, without the space.
impl Display for Register {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{}{}", self.class.letter(), self.number)
    }
}

/// The start of a clause, up to its space.
fn open(f: &mut Formatter, name: impl Display, register: &Register) -> Result {
    write!(f, "{name}({register}, space = {}", register.space)
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.kind {
            ParameterKind::Constants { register, count } => {
                open(f, "RootConstants", register)?;
                write!(f, ", num32BitConstants = {count}, ")?;
            }
            ParameterKind::Descriptor { register, flags } => {
                open(f, register.class, register)?;
                write!(f, ", flags = {}, ", flag_names(flags))?;
            }
            ParameterKind::Table(ranges) => {
                write!(f, "DescriptorTable(\n    ")?;
                ranges.iter().try_for_each(|range| write!(f, "{range},\n    "))?;
            }
        }
        write!(f, "visibility = {})", self.visibility)
    }
}

impl Display for DescriptorRange {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let count: &dyn Display = self.count.as_ref().map_or(&"unbounded", |count| count);
        let offset: &dyn Display = if self.appended { &"DESCRIPTOR_RANGE_OFFSET_APPEND" } else { &self.offset };
        open(f, self.first.class, &self.first)?;
        write!(f, ", numDescriptors = {count}, offset = {offset}, flags = {})", flag_names(&self.flags))
    }
}

impl Display for StaticSampler {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let SamplerState { filter, mip_lod_bias, max_anisotropy, comparison, border_color, min_lod, max_lod, .. } =
            self.state;
        let [u, v, w] = self.state.address;
        let [mip_lod_bias, min_lod, max_lod] = [mip_lod_bias, min_lod, max_lod].map(float);
        open(f, "StaticSampler", &self.register)?;
        writeln!(f, ", filter = {filter}, maxAnisotropy = {max_anisotropy},")?;
        writeln!(f, "    addressU = {u}, addressV = {v}, addressW = {w},")?;
        writeln!(f, "    mipLODBias = {mip_lod_bias}, minLOD = {min_lod}, maxLOD = {max_lod},")?;
        writeln!(f, "    comparisonFunc = {comparison}, borderColor = {border_color},")?;
        write!(f, "    flags = {}, visibility = {})", flag_names(&self.state.flags), self.visibility)
    }
}

/// The shortest spelling of the largest float lies just above it, and Clang rejects that.
fn float(number: f32) -> String {
    format!("{number:?}").replace("3.4028235e38", "3.402823466e38")
}
