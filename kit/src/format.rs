//! The few format facts that copies need, independent of any driver's table.

use ash::vk::{Format, ImageAspectFlags as Aspect};

pub(crate) fn aspects(format: Format) -> Aspect {
    match format {
        Format::D16_UNORM | Format::X8_D24_UNORM_PACK32 | Format::D32_SFLOAT => Aspect::DEPTH,
        Format::S8_UINT => Aspect::STENCIL,
        Format::D16_UNORM_S8_UINT | Format::D24_UNORM_S8_UINT | Format::D32_SFLOAT_S8_UINT => {
            Aspect::DEPTH | Aspect::STENCIL
        }
        _ => Aspect::COLOR,
    }
}

/// Formats are numbered in runs of equal size. Each row is the last format of a run, and the bytes in its block.
const RUNS: &[(Format, usize)] = &[
    (Format::R4G4_UNORM_PACK8, 1),
    (Format::A1R5G5B5_UNORM_PACK16, 2),
    (Format::R8_SRGB, 1),
    (Format::R8G8_SRGB, 2),
    (Format::B8G8R8_SRGB, 3),
    (Format::A2B10G10R10_SINT_PACK32, 4),
    (Format::R16_SFLOAT, 2),
    (Format::R16G16_SFLOAT, 4),
    (Format::R16G16B16_SFLOAT, 6),
    (Format::R16G16B16A16_SFLOAT, 8),
    (Format::R32_SFLOAT, 4),
    (Format::R32G32_SFLOAT, 8),
    (Format::R32G32B32_SFLOAT, 12),
    (Format::R32G32B32A32_SFLOAT, 16),
    (Format::R64_SFLOAT, 8),
    (Format::R64G64_SFLOAT, 16),
    (Format::R64G64B64_SFLOAT, 24),
    (Format::R64G64B64A64_SFLOAT, 32),
    (Format::E5B9G9R9_UFLOAT_PACK32, 4),
    (Format::D16_UNORM, 2),
    (Format::S8_UINT, 4),
    (Format::D16_UNORM_S8_UINT, 2),
    (Format::D32_SFLOAT_S8_UINT, 4),
    (Format::BC1_RGBA_SRGB_BLOCK, 8),
    (Format::BC3_SRGB_BLOCK, 16),
    (Format::BC4_SNORM_BLOCK, 8),
    (Format::BC7_SRGB_BLOCK, 16),
    (Format::ETC2_R8G8B8A1_SRGB_BLOCK, 8),
    (Format::ETC2_R8G8B8A8_SRGB_BLOCK, 16),
    (Format::EAC_R11_SNORM_BLOCK, 8),
    (Format::ASTC_4X4_SRGB_BLOCK, 16),
];

/// The bytes that a buffer needs for one aspect of `[width, height, slices]` texels.
pub(crate) fn byte_size(format: Format, aspect: Aspect, [width, height, slices]: [u32; 3]) -> Option<usize> {
    let bytes = match format {
        _ if aspect == Aspect::STENCIL => 1,
        Format::A8_UNORM_KHR => 1,
        Format::A4R4G4B4_UNORM_PACK16 | Format::A4B4G4R4_UNORM_PACK16 | Format::A1B5G5R5_UNORM_PACK16_KHR => 2,
        _ => RUNS.iter().find(|(last, _)| format <= *last)?.1,
    };
    let side = if (Format::BC1_RGB_UNORM_BLOCK..=Format::ASTC_4X4_SRGB_BLOCK).contains(&format) { 4 } else { 1 };
    Some(bytes * width.div_ceil(side) as usize * height.div_ceil(side) as usize * slices as usize)
}
