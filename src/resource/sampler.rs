//! Sampler state, and the table of custom border colours.

use crate::{Error, Result};
use ash::vk;
use parking_lot::Mutex;
use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU32, Ordering},
};

/// The limit `maxSamplerLodBias`.
pub const MAX_LOD_BIAS: f32 = 16.0;
/// The limit `maxSamplerAnisotropy`.
pub const MAX_ANISOTROPY: f32 = 16.0;
/// How many different custom border colours a process may have at once.
pub const MAX_BORDER_COLORS: usize = 1 << 16;

/// A sampler's create-info and its extensions. The default is the nearest texel of the first level, repeating.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SamplerInfo {
    pub mag_filter: vk::Filter,
    pub min_filter: vk::Filter,
    pub mipmap_mode: vk::SamplerMipmapMode,
    pub address_modes: [vk::SamplerAddressMode; 3],
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
    pub max_anisotropy: Option<f32>,
    pub compare: Option<vk::CompareOp>,
    pub border_color: vk::BorderColor,
    /// [`CustomBorderColor::index`], if `border_color` is one of the custom ones.
    pub custom_border_index: u16,
    pub unnormalized: bool,
    pub reduction: vk::SamplerReductionMode,
    /// Whether each face of a cube is filtered on its own.
    pub non_seamless: bool,
}

/// A sampler YCbCr conversion, but for its swizzle. A view and its sampler have the same one, and the view's is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct YcbcrConversion {
    pub model: vk::SamplerYcbcrModelConversion,
    /// Whether the codes leave room below black and above white.
    pub narrow: bool,
    /// Whether chroma lies at the even texels rather than between two, across and down.
    pub cosited: [bool; 2],
    pub linear_chroma: bool,
}

/// Generated code reads this. The pages that are never written cost nothing.
static COLORS: [[AtomicU32; 4]; MAX_BORDER_COLORS] = [const { [const { AtomicU32::new(0) }; 4] }; MAX_BORDER_COLORS];
static REGISTRY: Mutex<Registry> = Mutex::new(Registry { entries: BTreeMap::new(), free: Vec::new() });

struct Registry {
    /// The index and the number of owners of each colour.
    entries: BTreeMap<[u32; 4], (u16, usize)>,
    /// Indices that were used before.
    free: Vec<u16>,
}

/// Keeps a colour in the table. Equal colours share an index.
#[derive(Debug)]
pub struct CustomBorderColor {
    color: [u32; 4],
    index: u16,
}

impl CustomBorderColor {
    /// `color` is the bits of a `VkClearColorValue`.
    pub fn new(color: [u32; 4]) -> Result<CustomBorderColor> {
        let registry = &mut *REGISTRY.lock();
        if let Some((index, owners)) = registry.entries.get_mut(&color) {
            *owners += 1;
            return Ok(CustomBorderColor { color, index: *index });
        }
        let index = (registry.free.pop().or_else(|| registry.entries.len().try_into().ok()))
            .ok_or_else(|| Error::OutOfMemory(format!("more than {MAX_BORDER_COLORS} custom border colours")))?;
        registry.entries.insert(color, (index, 1));
        for (slot, word) in COLORS[usize::from(index)].iter().zip(color) {
            slot.store(word, Ordering::Relaxed);
        }
        Ok(CustomBorderColor { color, index })
    }

    pub fn index(&self) -> u16 {
        self.index
    }

    /// Where the colours are, four words to each.
    pub fn table_address() -> u64 {
        COLORS.as_ptr() as u64
    }
}

impl Drop for CustomBorderColor {
    fn drop(&mut self) {
        let registry = &mut *REGISTRY.lock();
        if let Some((_, owners)) = registry.entries.get_mut(&self.color) {
            *owners -= 1;
            if *owners == 0 {
                registry.entries.remove(&self.color);
                registry.free.push(self.index);
            }
        }
    }
}
