//! A root signature as plain values, with every default filled in.

use crate::{error::Position, keywords::*};

/// A valid root signature. [`RootSignature::parse`] makes one, and `Display` prints it.
#[derive(Clone, Debug)]
pub struct RootSignature {
    pub(crate) flags: RootFlags,
    pub(crate) flags_position: Position,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) static_samplers: Vec<StaticSampler>,
}

impl RootSignature {
    pub fn flags(&self) -> RootFlags {
        self.flags
    }

    /// In the order of their root parameter indices.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    pub fn static_samplers(&self) -> &[StaticSampler] {
        &self.static_samplers
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Register {
    pub class: Class,
    pub space: u32,
    pub number: u32,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub kind: ParameterKind,
    pub visibility: Visibility,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub enum ParameterKind {
    Constants { register: Register, count: u32 },
    Descriptor { register: Register, flags: Volatility },
    Table(Vec<DescriptorRange>),
}

impl ParameterKind {
    /// The size of its argument in 32-bit words.
    pub fn words(&self) -> u32 {
        match self {
            Self::Constants { count, .. } => *count,
            Self::Descriptor { .. } => 2,
            Self::Table(_) => 1,
        }
    }
}

#[derive(Clone, Debug)]
pub struct DescriptorRange {
    pub first: Register,
    /// `None` is unbounded.
    pub count: Option<u32>,
    /// In descriptors from the start of the table.
    pub offset: u32,
    /// Whether `offset` follows from the range before, and was not given.
    pub appended: bool,
    pub flags: Volatility,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub struct StaticSampler {
    pub register: Register,
    pub visibility: Visibility,
    pub state: SamplerState,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SamplerState {
    pub filter: Filter,
    /// U, V and W.
    pub address: [AddressMode; 3],
    pub mip_lod_bias: f32,
    pub max_anisotropy: u32,
    pub comparison: Comparison,
    pub border_color: BorderColor,
    pub min_lod: f32,
    pub max_lod: f32,
    pub flags: SamplerFlags,
}
