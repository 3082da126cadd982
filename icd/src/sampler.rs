//! Samplers, YCbCr conversions and custom border colours.

use crate::{
    abi::{Allocator, Failure, Out, Result, Valid, create, is_true},
    device::Device,
    physical::limits::MAX_CUSTOM_BORDER_COLORS,
};
use ash::vk;
use tachylite::resource::{CustomBorderColor, DescriptorWords, SamplerDescriptor, SamplerInfo, YcbcrConversion};
use tachylite_headers::SamplerCustomBorderColorIndexCreateInfoEXT;

pub struct Sampler {
    pub descriptor: DescriptorWords,
    _border_color: Option<CustomBorderColor>,
}

/// It goes into the descriptors of views, so a sampler needs nothing of it, whether it is in a set or embedded.
pub struct Conversion {
    pub ycbcr: YcbcrConversion,
    pub components: vk::ComponentMapping,
}

handles!(Sampler => Sampler, SamplerYcbcrConversion => Conversion);

fn descriptor(info: &Valid<vk::SamplerCreateInfo>, custom_border_index: u16) -> DescriptorWords {
    let reduction = info.next::<vk::SamplerReductionModeCreateInfo>();
    bytemuck::cast(SamplerDescriptor::new(&SamplerInfo {
        mag_filter: info.mag_filter,
        min_filter: info.min_filter,
        mipmap_mode: info.mipmap_mode,
        address_modes: [info.address_mode_u, info.address_mode_v, info.address_mode_w],
        lod_bias: info.mip_lod_bias,
        min_lod: info.min_lod,
        max_lod: info.max_lod,
        max_anisotropy: is_true(info.anisotropy_enable).then_some(info.max_anisotropy),
        compare: is_true(info.compare_enable).then_some(info.compare_op),
        border_color: info.border_color,
        custom_border_index,
        unnormalized: is_true(info.unnormalized_coordinates),
        reduction: reduction.map(|reduction| reduction.reduction_mode).unwrap_or_default(),
        non_seamless: info.flags.contains(vk::SamplerCreateFlags::NON_SEAMLESS_CUBE_MAP_EXT),
    }))
}

/// A sampler that has no object: one in a heap, or embedded in a pipeline.
pub fn heap_descriptor(device: &Device, info: &Valid<vk::SamplerCreateInfo>) -> DescriptorWords {
    let registered = info.next::<SamplerCustomBorderColorIndexCreateInfoEXT>();
    let index =
        registered.and_then(|color| device.border_colors.lock().get(&color.index).map(CustomBorderColor::index));
    descriptor(info, index.unwrap_or(0))
}

fn border_color(info: &Valid<vk::SamplerCustomBorderColorCreateInfoEXT>) -> Result<CustomBorderColor> {
    Ok(CustomBorderColor::new(**field!(info.custom_border_color.uint32))?)
}

pub fn create_sampler(_: &Device, info: &Valid<vk::SamplerCreateInfo>, _: Allocator, out: Out<Box<Sampler>>) -> Result {
    let color = info.next().map(border_color).transpose()?;
    let descriptor = descriptor(info, color.as_ref().map_or(0, CustomBorderColor::index));
    create(out, Sampler { descriptor, _border_color: color })
}

pub fn create_conversion(
    _: &Device,
    info: &vk::SamplerYcbcrConversionCreateInfo,
    _: Allocator,
    out: Out<Box<Conversion>>,
) -> Result {
    let ycbcr = YcbcrConversion {
        model: info.ycbcr_model,
        narrow: info.ycbcr_range == vk::SamplerYcbcrRange::ITU_NARROW,
        cosited: [info.x_chroma_offset, info.y_chroma_offset].map(|place| place == vk::ChromaLocation::COSITED_EVEN),
        linear_chroma: info.chroma_filter != vk::Filter::NEAREST,
    };
    create(out, Conversion { ycbcr, components: info.components })
}

pub fn register_border_color(
    device: &Device,
    info: &Valid<vk::SamplerCustomBorderColorCreateInfoEXT>,
    request_index: vk::Bool32,
    index: &mut u32,
) -> Result {
    let mut colors = device.border_colors.lock();
    if !is_true(request_index) {
        // Unless some have been freed, the first guess is right.
        let count = (colors.len() as u32).min(MAX_CUSTOM_BORDER_COLORS);
        let free = (count..MAX_CUSTOM_BORDER_COLORS).chain(0..count).find(|index| !colors.contains_key(index));
        *index = free.ok_or(Failure::from(vk::Result::ERROR_TOO_MANY_OBJECTS))?;
    } else if colors.contains_key(index) {
        return Err(vk::Result::ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS.into());
    }
    colors.insert(*index, border_color(info)?);
    Ok(())
}

pub fn unregister_border_color(device: &Device, index: u32) {
    device.border_colors.lock().remove(&index);
}
