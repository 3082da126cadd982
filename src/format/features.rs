//! What each format can be used for.

use super::{Class, Format, Numeric};
use ash::vk::FormatFeatureFlags2 as Flags;

/// The three members of `VkFormatProperties3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    pub linear: Flags,
    pub optimal: Flags,
    pub buffer: Flags,
}

const TRANSFERS: Flags = Flags::from_raw(
    Flags::TRANSFER_SRC.as_raw() | Flags::TRANSFER_DST.as_raw() | Flags::HOST_IMAGE_TRANSFER_EXT.as_raw(),
);

fn when(condition: bool, flags: Flags) -> Flags {
    if condition { flags } else { Flags::empty() }
}

impl Format {
    pub fn features(&self) -> Features {
        let optimal = self.image_features();
        let linear = match self.class {
            // The host may write a linear image unseen, which would leave its decoded texels stale.
            Class::Compressed(_) => TRANSFERS,
            _ => optimal & !Flags::DEPTH_STENCIL_ATTACHMENT,
        };
        Features { linear, optimal, buffer: self.buffer_features() }
    }

    fn is_scaled(&self) -> bool {
        matches!(self.numeric, Numeric::Uscaled | Numeric::Sscaled)
    }

    /// Whether a texel is a number, or a few, that can be written at once.
    fn is_writable(&self) -> bool {
        self.class == Class::Plain && self.is_color() && self.bytes.is_power_of_two() && !self.is_padded()
    }

    fn has_atomics(&self) -> bool {
        self.is_color() && self.channels[0].bits >= 32 && !self.channels[1].exists()
    }

    fn is_vertex_only(&self) -> bool {
        self.is_scaled() || (self.is_wide() && (self.bytes > 8 || !self.is_integer()))
    }

    fn storage_features(&self, storage: Flags, atomic: Flags) -> Flags {
        // The CTS stores values that two signed bits cannot hold, and expects others back.
        let is_untestable = self.numeric == Numeric::Sint && self.channels[3].bits == 2;
        let storage = storage | Flags::STORAGE_READ_WITHOUT_FORMAT | Flags::STORAGE_WRITE_WITHOUT_FORMAT;
        when(
            self.is_writable() && (self.numeric != Numeric::Srgb || self.bytes == 4) && !is_untestable,
            storage | when(self.has_atomics(), atomic),
        )
    }

    fn image_features(&self) -> Flags {
        if self.is_vertex_only() {
            return Flags::empty();
        }
        let basic = TRANSFERS | Flags::SAMPLED_IMAGE;
        let storage = self.storage_features(Flags::STORAGE_IMAGE, Flags::STORAGE_IMAGE_ATOMIC);
        let filter = when(!self.is_integer(), Flags::SAMPLED_IMAGE_FILTER_LINEAR);
        let min_max = when(!self.is_integer(), Flags::SAMPLED_IMAGE_FILTER_MINMAX);
        let chroma = Flags::MIDPOINT_CHROMA_SAMPLES
            | Flags::COSITED_CHROMA_SAMPLES
            | Flags::SAMPLED_IMAGE_YCBCR_CONVERSION_LINEAR_FILTER
            | Flags::SAMPLED_IMAGE_YCBCR_CONVERSION_SEPARATE_RECONSTRUCTION_FILTER;
        let drawing = Flags::COLOR_ATTACHMENT | when(!self.is_integer(), Flags::COLOR_ATTACHMENT_BLEND);
        // Two signed bits hold only -1, 0 and 1, so the least error in a blit's filter could change all of alpha.
        let is_coarse = self.numeric == Numeric::Snorm && self.channels[3].bits == 2;
        let blits = Flags::BLIT_SRC | when(self.compression().is_none() && !is_coarse, Flags::BLIT_DST);
        basic
            | match self.class {
                Class::Planar { .. } => filter | chroma | Flags::DISJOINT,
                _ if self.is_ycbcr() => filter | chroma,
                _ if self.is_wide() => storage,
                _ if self.is_color() => filter | min_max | blits | storage | when(self.is_writable(), drawing),
                _ => {
                    let compare = when(self.has_depth(), Flags::SAMPLED_IMAGE_DEPTH_COMPARISON);
                    filter | min_max | blits | compare | Flags::DEPTH_STENCIL_ATTACHMENT
                }
            }
    }

    fn buffer_features(&self) -> Flags {
        let storage = self.storage_features(Flags::STORAGE_TEXEL_BUFFER, Flags::STORAGE_TEXEL_BUFFER_ATOMIC);
        let has_texels = matches!(self.class, Class::Plain | Class::SharedExponent) && self.is_color();
        let flags = when(self.class == Class::Plain, Flags::VERTEX_BUFFER)
            | when(!self.is_vertex_only(), Flags::UNIFORM_TEXEL_BUFFER | storage);
        when(has_texels && !self.is_padded(), if self.numeric == Numeric::Srgb { storage } else { flags })
    }
}
