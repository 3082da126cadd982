//! The named values of the language. Each type's `Display` gives its spelling.

use std::fmt;

use bitflags::bitflags;

/// A type with few enough values to list.
pub(crate) trait Keyword: Copy + fmt::Display {
    fn all() -> impl Iterator<Item = Self>;

    fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|value| value.to_string().eq_ignore_ascii_case(name))
    }
}

macro_rules! keywords {
    ($($(#[$doc:meta])* $type:ident $prefix:literal { $($value:ident $name:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $type { $($value,)* }

        impl $type {
            pub const VALUES: &[Self] = &[$(Self::$value),*];
        }

        impl Keyword for $type {
            fn all() -> impl Iterator<Item = Self> {
                Self::VALUES.iter().copied()
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(match self { $(Self::$value => concat!($prefix, $name),)* })
            }
        }
    )*};
}

keywords! {
    Version "" { V1_0 "1.0", V1_1 "1.1", V1_2 "1.2", }

    /// The kind of a descriptor, which decides its register's letter.
    Class "" { Cbv "CBV", Srv "SRV", Uav "UAV", Sampler "Sampler", }

    Stage "" {
        Compute "compute",
        Vertex "vertex",
        Hull "hull",
        Domain "domain",
        Geometry "geometry",
        Pixel "pixel",
        Amplification "amplification",
        Mesh "mesh",
    }

    Visibility "SHADER_VISIBILITY_" {
        All "ALL",
        Vertex "VERTEX",
        Hull "HULL",
        Domain "DOMAIN",
        Geometry "GEOMETRY",
        Pixel "PIXEL",
        Amplification "AMPLIFICATION",
        Mesh "MESH",
    }

    AddressMode "TEXTURE_ADDRESS_" {
        Wrap "WRAP",
        Mirror "MIRROR",
        Clamp "CLAMP",
        Border "BORDER",
        MirrorOnce "MIRRORONCE",
    }

    Comparison "COMPARISON_" {
        Never "NEVER",
        Less "LESS",
        Equal "EQUAL",
        LessEqual "LESS_EQUAL",
        Greater "GREATER",
        NotEqual "NOT_EQUAL",
        GreaterEqual "GREATER_EQUAL",
        Always "ALWAYS",
    }

    BorderColor "STATIC_BORDER_COLOR_" {
        TransparentBlack "TRANSPARENT_BLACK",
        OpaqueBlack "OPAQUE_BLACK",
        OpaqueWhite "OPAQUE_WHITE",
        OpaqueBlackUint "OPAQUE_BLACK_UINT",
        OpaqueWhiteUint "OPAQUE_WHITE_UINT",
    }

    /// The first part of a filter's name.
    Reduction "FILTER_" { Average "", Comparison "COMPARISON_", Minimum "MINIMUM_", Maximum "MAXIMUM_", }

    /// The second part of a filter's name. `PointLinearPoint` and its like give minification, magnification and mip.
    Interpolation "" {
        Point "MIN_MAG_MIP_POINT",
        PointPointLinear "MIN_MAG_POINT_MIP_LINEAR",
        PointLinearPoint "MIN_POINT_MAG_LINEAR_MIP_POINT",
        PointLinearLinear "MIN_POINT_MAG_MIP_LINEAR",
        LinearPointPoint "MIN_LINEAR_MAG_MIP_POINT",
        LinearPointLinear "MIN_LINEAR_MAG_POINT_MIP_LINEAR",
        LinearLinearPoint "MIN_MAG_LINEAR_MIP_POINT",
        Linear "MIN_MAG_MIP_LINEAR",
        Anisotropic "ANISOTROPIC",
    }
}

impl std::str::FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::from_name(text).ok_or("the versions are 1.0, 1.1 and 1.2")
    }
}

impl Class {
    pub fn letter(self) -> char {
        match self {
            Self::Cbv => 'b',
            Self::Srv => 't',
            Self::Uav => 'u',
            Self::Sampler => 's',
        }
    }
}

impl Stage {
    /// The visibility that names this stage, and the flag that shuts it out. Compute has neither.
    fn controls(self) -> (Visibility, RootFlags) {
        match self {
            Self::Compute => (Visibility::All, RootFlags::empty()),
            Self::Vertex => (Visibility::Vertex, RootFlags::DENY_VERTEX_SHADER_ROOT_ACCESS),
            Self::Hull => (Visibility::Hull, RootFlags::DENY_HULL_SHADER_ROOT_ACCESS),
            Self::Domain => (Visibility::Domain, RootFlags::DENY_DOMAIN_SHADER_ROOT_ACCESS),
            Self::Geometry => (Visibility::Geometry, RootFlags::DENY_GEOMETRY_SHADER_ROOT_ACCESS),
            Self::Pixel => (Visibility::Pixel, RootFlags::DENY_PIXEL_SHADER_ROOT_ACCESS),
            Self::Amplification => (Visibility::Amplification, RootFlags::DENY_AMPLIFICATION_SHADER_ROOT_ACCESS),
            Self::Mesh => (Visibility::Mesh, RootFlags::DENY_MESH_SHADER_ROOT_ACCESS),
        }
    }

    pub(crate) fn sees(self, visibility: Visibility) -> bool {
        visibility == Visibility::All || visibility == self.controls().0
    }

    pub(crate) fn is_denied_by(self, flags: RootFlags) -> bool {
        flags.intersects(self.controls().1)
    }
}

impl Interpolation {
    /// Whether minification, magnification and the choice of mip level are linear.
    pub fn linear(self) -> [bool; 3] {
        // The values are declared in binary order.
        let bits = self.min(Self::Linear) as u8;
        [4, 2, 1].map(|bit| bits & bit != 0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    pub reduction: Reduction,
    pub interpolation: Interpolation,
}

impl Keyword for Filter {
    fn all() -> impl Iterator<Item = Self> {
        Reduction::all()
            .flat_map(|reduction| Interpolation::all().map(move |interpolation| Self { reduction, interpolation }))
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.reduction, self.interpolation)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct RootFlags: u32 {
        const ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT = 0x1;
        const DENY_VERTEX_SHADER_ROOT_ACCESS = 0x2;
        const DENY_HULL_SHADER_ROOT_ACCESS = 0x4;
        const DENY_DOMAIN_SHADER_ROOT_ACCESS = 0x8;
        const DENY_GEOMETRY_SHADER_ROOT_ACCESS = 0x10;
        const DENY_PIXEL_SHADER_ROOT_ACCESS = 0x20;
        const ALLOW_STREAM_OUTPUT = 0x40;
        const LOCAL_ROOT_SIGNATURE = 0x80;
        const DENY_AMPLIFICATION_SHADER_ROOT_ACCESS = 0x100;
        const DENY_MESH_SHADER_ROOT_ACCESS = 0x200;
        const CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED = 0x400;
        const SAMPLER_HEAP_DIRECTLY_INDEXED = 0x800;
    }

    /// When the descriptors of a range, and the data behind a range or root descriptor, may change.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Volatility: u32 {
        const DESCRIPTORS_VOLATILE = 0x1;
        const DATA_VOLATILE = 0x2;
        const DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4;
        const DATA_STATIC = 0x8;
        const DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS = 0x10000;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SamplerFlags: u32 {
        const UINT_BORDER_COLOR = 0x1;
        const NON_NORMALIZED_COORDINATES = 0x2;
    }
}

/// Flags as the language spells them.
pub(crate) fn flag_names<F: bitflags::Flags>(flags: &F) -> String {
    if flags.is_empty() { "0".into() } else { flags.iter_names().map(|(name, _)| name).collect::<Vec<_>>().join(" | ") }
}
