//! What each format can be used for.

use super::{Class, Format, Numeric};
use ash::vk::{self, FormatFeatureFlags2 as Flags};

/// The three members of `VkFormatProperties3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    pub linear: Flags,
    pub optimal: Flags,
    pub buffer: Flags,
}

fn when(condition: bool, flags: Flags) -> Flags {
    if condition { flags } else { Flags::empty() }
}

impl Format {
    pub fn features(&self) -> Features {
        let optimal = self.image_features();
        // The host may write a linear image unseen, which would leave its decoded texels stale.
        let linear = when(self.is_color() && self.compression().is_none(), optimal);
        Features { linear, optimal, buffer: self.buffer_features() }
    }

    fn is_scaled(&self) -> bool {
        matches!(self.numeric, Numeric::Uscaled | Numeric::Sscaled)
    }

    /// Whether its words have unused low bits. Such formats are for the planes of video.
    fn is_padded(&self) -> bool {
        self.class == Class::Plain && self.channels.iter().all(|channel| !channel.exists() || channel.offset != 0)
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
        let storage = storage | Flags::STORAGE_READ_WITHOUT_FORMAT | Flags::STORAGE_WRITE_WITHOUT_FORMAT;
        when(self.is_writable() && self.numeric != Numeric::Srgb, storage | when(self.has_atomics(), atomic))
    }

    fn image_features(&self) -> Flags {
        if self.is_vertex_only() {
            return Flags::empty();
        }
        let basic = Flags::TRANSFER_SRC | Flags::TRANSFER_DST | Flags::HOST_IMAGE_TRANSFER_EXT | Flags::SAMPLED_IMAGE;
        let storage = self.storage_features(Flags::STORAGE_IMAGE, Flags::STORAGE_IMAGE_ATOMIC);
        let filter = when(!self.is_integer(), Flags::SAMPLED_IMAGE_FILTER_LINEAR);
        let min_max = when(!self.is_integer(), Flags::SAMPLED_IMAGE_FILTER_MINMAX);
        let chroma = Flags::MIDPOINT_CHROMA_SAMPLES
            | Flags::COSITED_CHROMA_SAMPLES
            | Flags::SAMPLED_IMAGE_YCBCR_CONVERSION_LINEAR_FILTER;
        let drawing = Flags::COLOR_ATTACHMENT | when(!self.is_integer(), Flags::COLOR_ATTACHMENT_BLEND);
        let blits = Flags::BLIT_SRC | when(self.compression().is_none(), Flags::BLIT_DST);
        basic
            | match self.class {
                Class::Planar { .. } => filter | chroma | Flags::DISJOINT,
                Class::Paired => filter | chroma,
                _ if self.vk == vk::Format::R10X6G10X6B10X6A10X6_UNORM_4PACK16 => filter | chroma,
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
        when(has_texels && !self.is_padded() && self.numeric != Numeric::Srgb, flags)
    }
}
