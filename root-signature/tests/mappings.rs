//! The push-data layout and the Vulkan structures.

use ash::vk;
use tachylite_headers::{DescriptorMappingSourceEXT as Kind, SpirvResourceTypeFlagsEXT as Mask};
use tachylite_root_signature::*;

fn layout(text: &str) -> Result<Layout, Error> {
    RootSignature::parse(text, Version::V1_2).unwrap().layout(SlotSizes { resource: 64, sampler: 32 })
}

fn sampler(arguments: &str) -> (vk::SamplerCreateInfo<'static>, vk::SamplerReductionMode) {
    let layout = layout(&format!("StaticSampler(s0), CBV(b0), StaticSampler(s1, {arguments})")).unwrap();
    let mappings = Box::new(VulkanMappings::new(layout.mappings(Stage::Pixel)));
    let mapping = mappings.as_slice()[2];
    assert_eq!((mapping.source, mapping.resource_mask), (Kind::HEAP_WITH_CONSTANT_OFFSET, Mask::SAMPLER));
    // SAFETY: the source selects this member, and `mappings` owns the sampler and its chain.
    unsafe {
        let info = *mapping.source_data.constant_offset.p_embedded_sampler.cast::<vk::SamplerCreateInfo>();
        (info, (*info.p_next.cast::<vk::SamplerReductionModeCreateInfo>()).reduction_mode)
    }
}

#[test]
fn each_parameter_maps_to_its_own_push_data() {
    let layout = layout(
        "RootConstants(b2, num32BitConstants = 3),
         DescriptorTable(CBV(b0, numDescriptors = 2), UAV(u1, offset = 10), SRV(t5, space = 7, numDescriptors = unbounded)),
         SRV(t0),
         DescriptorTable(Sampler(s0, numDescriptors = 3), Sampler(s8)),
         UAV(u0, space = 1)",
    )
    .unwrap();
    assert_eq!((&layout.push_ranges[..], layout.push_data_size), (&[16..28, 28..32, 0..8, 32..36, 8..16][..], 36));

    let mappings = VulkanMappings::new(layout.mappings(Stage::Compute));
    assert_eq!((mappings.info().mapping_count, mappings.info().p_mappings), (8, mappings.as_slice().as_ptr()));
    let found = mappings.as_slice().iter().map(|mapping| {
        let data = mapping.source_data;
        // SAFETY: each arm reads the member that the source selects.
        let offsets = unsafe {
            match mapping.source {
                Kind::PUSH_DATA => vec![data.push_data_offset],
                Kind::PUSH_ADDRESS => vec![data.push_address_offset],
                _ => {
                    let table = data.push_index;
                    vec![table.push_offset, table.heap_offset, table.heap_index_stride, table.heap_array_stride]
                }
            }
        };
        let bindings = [mapping.descriptor_set, mapping.first_binding, mapping.binding_count];
        (bindings, mapping.resource_mask, mapping.source, offsets)
    });
    let (table, read_only, read_write) =
        (Kind::HEAP_WITH_PUSH_INDEX, Mask::READ_ONLY_STORAGE_BUFFER, Mask::READ_WRITE_STORAGE_BUFFER);
    let expected = [
        ([0, 2, 1], Mask::UNIFORM_BUFFER, Kind::PUSH_DATA, vec![16]),
        ([0, 0, 2], Mask::UNIFORM_BUFFER, table, vec![28, 0, 64, 64]),
        ([0, 1, 1], read_write | Mask::READ_ONLY_IMAGE | Mask::READ_WRITE_IMAGE, table, vec![28, 640, 64, 64]),
        ([7, 5, u32::MAX - 5], read_only | Mask::SAMPLED_IMAGE, table, vec![28, 704, 64, 64]),
        ([0, 0, 1], read_only, Kind::PUSH_ADDRESS, vec![0]),
        ([0, 0, 3], Mask::SAMPLER, table, vec![32, 0, 32, 32]),
        ([0, 8, 1], Mask::SAMPLER, table, vec![32, 96, 32, 32]),
        ([1, 0, 1], read_write, Kind::PUSH_ADDRESS, vec![8]),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn a_stage_gets_what_it_may_see() {
    let registers = |text: &str, stage| -> Vec<_> {
        layout(text).unwrap().mappings(stage).map(|mapping| mapping.first.to_string()).collect()
    };
    for &named in &Stage::VALUES[1..] {
        let visible = format!("CBV(b0), StaticSampler(s0, visibility = SHADER_VISIBILITY_{named})");
        let denied = format!("RootFlags(DENY_{named}_SHADER_ROOT_ACCESS), CBV(b0)");
        for &stage in Stage::VALUES {
            assert_eq!(registers(&visible, stage), if stage == named { &["b0", "s0"][..] } else { &["b0"] });
            assert_eq!(registers(&denied, stage).is_empty(), stage == named);
        }
    }
}

#[test]
fn filters_do_what_their_names_say() {
    for interpolation in &Interpolation::VALUES[..8] {
        let name = interpolation.to_string();
        // In `MIN_MAG_POINT_MIP_LINEAR`, each of the three takes the next POINT or LINEAR.
        let linear = |part| {
            let mut words = name.split('_').skip_while(|&word| word != part);
            words.find(|&word| word == "POINT" || word == "LINEAR") == Some("LINEAR")
        };
        let (info, reduction) = sampler(&format!("filter = FILTER_{name}"));
        assert_eq!(info.min_filter == vk::Filter::LINEAR, linear("MIN"), "{name}");
        assert_eq!(info.mag_filter == vk::Filter::LINEAR, linear("MAG"), "{name}");
        assert_eq!(info.mipmap_mode == vk::SamplerMipmapMode::LINEAR, linear("MIP"), "{name}");
        assert_eq!((info.anisotropy_enable, info.compare_enable), (0, 0));
        assert_eq!(reduction, vk::SamplerReductionMode::WEIGHTED_AVERAGE);
    }
    let (info, reduction) = sampler("filter = FILTER_MAXIMUM_ANISOTROPIC, maxAnisotropy = 0");
    assert_eq!((info.anisotropy_enable, info.max_anisotropy, info.min_filter), (1, 1.0, vk::Filter::LINEAR));
    assert_eq!(reduction, vk::SamplerReductionMode::MAX);
    for comparison in Comparison::VALUES {
        let (info, _) = sampler(&format!("filter = FILTER_COMPARISON_ANISOTROPIC, comparisonFunc = {comparison}"));
        let name = format!("COMPARISON_{:?}", info.compare_op).replace("_OR_", "_");
        assert_eq!((info.compare_enable, name), (1, comparison.to_string()));
    }
}

#[test]
fn samplers_keep_their_addressing_and_levels() {
    let (info, _) = sampler("addressV = TEXTURE_ADDRESS_MIRRORONCE, mipLODBias = -2, minLOD = 1, maxLOD = 3");
    assert_eq!(info.address_mode_u, vk::SamplerAddressMode::REPEAT);
    assert_eq!(info.address_mode_v, vk::SamplerAddressMode::MIRROR_CLAMP_TO_EDGE);
    assert_eq!((info.mip_lod_bias, info.min_lod, info.max_lod), (-2.0, 1.0, 3.0));
    assert_eq!(info.border_color, vk::BorderColor::FLOAT_OPAQUE_WHITE);

    let (info, _) = sampler(
        "filter = FILTER_MIN_MAG_MIP_POINT, addressU = TEXTURE_ADDRESS_CLAMP, addressV = TEXTURE_ADDRESS_BORDER,
         borderColor = STATIC_BORDER_COLOR_TRANSPARENT_BLACK, flags = NON_NORMALIZED_COORDINATES | UINT_BORDER_COLOR",
    );
    assert_eq!((info.unnormalized_coordinates, info.min_lod, info.max_lod), (1, 0.0, 0.0));
    assert_eq!(info.border_color, vk::BorderColor::INT_TRANSPARENT_BLACK);
}

#[test]
fn what_vulkan_cannot_express_is_an_error() {
    for (text, column, cause) in [
        ("CBV(b0), RootFlags(LOCAL_ROOT_SIGNATURE)", 10, "local"),
        ("DescriptorTable(SRV(t0, offset = 67108864))", 17, "do not fit in a heap"),
        ("StaticSampler(s0, minLOD = 2, maxLOD = 1)", 1, "minLOD"),
        ("StaticSampler(s0, flags = NON_NORMALIZED_COORDINATES)", 1, "non-normalized"),
    ] {
        let error = layout(text).unwrap_err();
        assert!(error.position.column == column && error.message.contains(cause), "{error}");
    }
}
