use super::*;
use vk::{Format as F, FormatFeatureFlags2 as Flags};

#[test]
fn rows_are_found_by_value_and_by_id() {
    for format in Format::all() {
        assert_eq!(Format::from_id(format.id()), format);
        assert_eq!(Format::of(format.vk), (format.vk != F::UNDEFINED).then_some(format));
    }
    let core = F::R4G4_UNORM_PACK8.as_raw()..=F::ASTC_12X12_SRGB_BLOCK.as_raw();
    let missing: Vec<_> = core.map(F::from_raw).filter(|&format| Format::of(format).is_none()).collect();
    assert_eq!(missing, [F::D16_UNORM_S8_UINT]);
}

#[test]
fn names_give_sizes_and_fields() {
    let none = (0, 0);
    let cases = [
        (F::R4G4_UNORM_PACK8, 1, [1, 1], [(4, 4), (0, 4), none, none]),
        (F::B8G8R8_SRGB, 3, [1, 1], [(16, 8), (8, 8), (0, 8), none]),
        (F::B10G11R11_UFLOAT_PACK32, 4, [1, 1], [(0, 11), (11, 11), (22, 10), none]),
        (F::R12X4_UNORM_PACK16, 2, [1, 1], [(4, 12), none, none, none]),
        (F::R64G64B64_SINT, 24, [1, 1], [(0, 64), (64, 64), (128, 64), none]),
        (F::B8G8R8G8_422_UNORM, 4, [2, 1], [(16, 8), (8, 8), (0, 8), (24, 8)]),
        (F::ASTC_10X5_SRGB_BLOCK, 16, [10, 5], [(0, 8), (8, 8), (16, 8), (24, 8)]),
        (F::EAC_R11_SNORM_BLOCK, 8, [4, 4], [(0, 16), none, none, none]),
    ];
    for (format, bytes, block, fields) in cases {
        let row = Format::known(format);
        let channels = fields.map(|(offset, bits)| Channel { offset, bits });
        assert_eq!((row.bytes, row.block, row.channels), (bytes, block, channels), "{format:?}");
    }
}

#[test]
fn planes_have_their_compatible_formats() {
    let planes = |format| -> Vec<_> {
        Format::known(format).planes().iter().map(|plane| (plane.format.vk, plane.subsampling)).collect()
    };
    assert_eq!(planes(F::D24_UNORM_S8_UINT), [(F::X8_D24_UNORM_PACK32, [1, 1]), (F::S8_UINT, [1, 1])]);
    assert_eq!(
        planes(F::G16_B16_R16_3PLANE_422_UNORM),
        [(F::R16_UNORM, [1, 1]), (F::R16_UNORM, [2, 1]), (F::R16_UNORM, [2, 1])]
    );
    assert_eq!(
        planes(F::G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16),
        [(F::R10X6_UNORM_PACK16, [1, 1]), (F::R10X6G10X6_UNORM_2PACK16, [2, 2])]
    );
    for format in Format::all() {
        assert_eq!(format.planes()[0].format.bytes, format.bytes, "{format:?}");
        assert!(format.decoded().compression().is_none());
    }
}

#[test]
fn features_follow_the_kind_of_format() {
    let has = |format, flags| Format::known(format).features().optimal.contains(flags);
    assert!(has(F::B8G8R8A8_SRGB, Flags::COLOR_ATTACHMENT_BLEND | Flags::BLIT_DST));
    assert!(has(F::R32_UINT, Flags::STORAGE_IMAGE_ATOMIC) && has(F::R64_SINT, Flags::STORAGE_IMAGE_ATOMIC));
    assert!(has(F::D32_SFLOAT_S8_UINT, Flags::DEPTH_STENCIL_ATTACHMENT | Flags::SAMPLED_IMAGE_DEPTH_COMPARISON));
    assert!(has(F::D32_SFLOAT_S8_UINT, Flags::SAMPLED_IMAGE_FILTER_LINEAR));
    assert!(has(F::BC7_SRGB_BLOCK, Flags::BLIT_SRC) && !has(F::BC7_SRGB_BLOCK, Flags::BLIT_DST));
    assert!(!has(F::R8_UINT, Flags::SAMPLED_IMAGE_FILTER_LINEAR) && !has(F::R8G8B8_UNORM, Flags::STORAGE_IMAGE));
    assert!(has(F::A2R10G10B10_SNORM_PACK32, Flags::BLIT_SRC) && !has(F::A2R10G10B10_SNORM_PACK32, Flags::BLIT_DST));
    let has_linear = |format, flags| Format::known(format).features().linear.contains(flags);
    assert!(has_linear(F::D16_UNORM, Flags::SAMPLED_IMAGE) && has_linear(F::BC7_SRGB_BLOCK, Flags::TRANSFER_DST));
    assert!(!has_linear(F::BC7_SRGB_BLOCK, Flags::SAMPLED_IMAGE));
    let scaled = Features { buffer: Flags::VERTEX_BUFFER, ..Features::default() };
    assert_eq!(Format::known(F::R16G16_SSCALED).features(), scaled);
}

#[test]
fn two_signed_bits_of_alpha_are_not_stored_or_blitted_to() {
    use ash::vk::{Format as Vk, FormatFeatureFlags2 as Feature};
    let has = |format, feature| Format::known(format).features().optimal.contains(feature);
    assert!(!has(Vk::A2B10G10R10_SINT_PACK32, Feature::STORAGE_IMAGE));
    assert!(has(Vk::A2B10G10R10_UINT_PACK32, Feature::STORAGE_IMAGE));
    assert!(!has(Vk::A2B10G10R10_SNORM_PACK32, Feature::BLIT_DST));
    assert!(has(Vk::A2B10G10R10_UNORM_PACK32, Feature::BLIT_DST));
}
