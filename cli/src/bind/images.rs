//! Images and samplers, from their descriptions and back to pictures.

use super::data::read_bytes;
use crate::{device::check_picture_size, files, numbers};
use anyhow::{Context, Result, bail, ensure};
use std::{ffi::OsStr, path::Path};
use tachylite::spirv::{
    Dim,
    reflect::{Block, ImageShape, NumberType, NumberType::*},
};
use tachylite_kit::{vk::Format as F, *};

/// GLSL's suffixes, each with its formats of one, two and four channels.
const FORMATS: [(&str, NumberType, [F; 3]); 13] = [
    ("8", Unsigned(8), [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8A8_UNORM]),
    ("8srgb", Unsigned(8), [F::R8_SRGB, F::R8G8_SRGB, F::R8G8B8A8_SRGB]),
    ("8snorm", Signed(8), [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8A8_SNORM]),
    ("8ui", Unsigned(8), [F::R8_UINT, F::R8G8_UINT, F::R8G8B8A8_UINT]),
    ("8i", Signed(8), [F::R8_SINT, F::R8G8_SINT, F::R8G8B8A8_SINT]),
    ("16", Unsigned(16), [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM]),
    ("16snorm", Signed(16), [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16A16_SNORM]),
    ("16ui", Unsigned(16), [F::R16_UINT, F::R16G16_UINT, F::R16G16B16A16_UINT]),
    ("16i", Signed(16), [F::R16_SINT, F::R16G16_SINT, F::R16G16B16A16_SINT]),
    ("16f", Float(16), [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16A16_SFLOAT]),
    ("32ui", Unsigned(32), [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT]),
    ("32i", Signed(32), [F::R32_SINT, F::R32G32_SINT, F::R32G32B32A32_SINT]),
    ("32f", Float(32), [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32A32_SFLOAT]),
];

#[derive(Clone, Copy)]
pub struct Format {
    pub raw: F,
    channels: usize,
    number: NumberType,
    is_integer: bool,
}

impl Format {
    fn named(name: &str) -> Result<Format> {
        let plain = name.trim().to_lowercase().replace('_', "");
        let found = ["r", "rg", "rgba"].iter().enumerate().find_map(|(column, channels)| {
            let &(suffix, number, formats) = FORMATS.iter().find(|row| plain.strip_prefix(channels) == Some(row.0))?;
            Some(Format { raw: formats[column], channels: channels.len(), number, is_integer: suffix.ends_with('i') })
        });
        let suffixes = FORMATS.map(|row| row.0).join(", ");
        found.with_context(|| format!("cannot use the format `{name}`; a format is r, rg or rgba, then {suffixes}"))
    }

    /// The one that is given, or else the shader's, or else `fallback`.
    fn choose(given: Option<&str>, shape: Option<&ImageShape>, fallback: &str) -> Result<Format> {
        let declared = shape.map(|shape| format!("{:?}", shape.format).to_lowercase()).filter(|name| name != "unknown");
        let format = Format::named(given.or(declared.as_deref()).unwrap_or(fallback))?;
        if let Some(declared) = declared {
            ensure!(Format::named(&declared)?.raw == format.raw, "the shader declares the format {declared}");
        }
        if let Some(&ImageShape { texel, .. }) = shape {
            let (fits, example) = match texel {
                Float(_) => (!format.is_integer, "rgba32f"),
                Signed(_) => (format.is_integer && matches!(format.number, Signed(_)), "r32i"),
                _ => (format.is_integer && matches!(format.number, Unsigned(_)), "r32ui"),
            };
            ensure!(fits, "the shader's texels are {}, as in image:8x8:{example}", numbers::name_of(texel));
        }
        Ok(format)
    }

    pub fn block(&self) -> Block {
        numbers::array_of(self.number)
    }
}

/// The texels that `image:SIZE[:FORMAT[:CONTENTS]]` describes, without its prefix.
pub fn describe(text: &OsStr, shape: Option<&ImageShape>) -> Result<([u32; 3], Format, Vec<u8>)> {
    let (size, rest) = super::split(text, b':');
    let (format, contents) = rest.map(|rest| super::split(rest, b':')).unzip();
    let extent = numbers::parse_extent(&size.to_string_lossy())?;
    let format = Format::choose(format.map(OsStr::to_string_lossy).as_deref(), shape, "rgba8")?;
    let texel = format.channels * numbers::size_of(format.number);
    let size = extent.iter().fold(texel, |size, &side| size.saturating_mul(side as usize));
    ensure!(size <= numbers::MAX_BYTES, "the image takes more than {} bytes", numbers::MAX_BYTES);
    let bytes = contents.flatten().map_or_else(|| Ok(vec![0; size]), |text| read_bytes(text, Some(&format.block())))?;
    ensure!(bytes.len() == size, "a size of {} bytes does not fit: the image takes {size}", bytes.len());
    Ok((extent, format, bytes))
}

/// The side after an image's own counts its layers.
fn image_desc(device: &Device, format: F, extent: [u32; 3], shape: Option<&ImageShape>) -> Result<ImageDesc> {
    let [width, height, depth] = extent;
    ensure!(!shape.is_some_and(|shape| shape.multisampled), "multisampled images cannot be given");
    let (dim, arrayed) = shape.map_or((if depth > 1 { Dim::Dim3D } else { Dim::Dim2D }, false), |s| (s.dim, s.arrayed));
    let (desc, layers) = match dim {
        Dim::Dim1D if depth == 1 => (ImageDesc::d1(format, width), height),
        Dim::Dim2D => (ImageDesc::d2(format, width, height), depth),
        Dim::Dim3D => (ImageDesc::d3(format, width, height, depth), 1),
        Dim::DimCube if width == height && depth.is_multiple_of(6) => (ImageDesc::cube(format, width), depth / 6),
        Dim::DimCube => bail!("a cube is six square layers, as in image:16x16x6"),
        _ => bail!("the shader's image is {dim:?}, which this cannot be"),
    };
    ensure!(arrayed || layers == 1, "the shader's image has no layers, but this has {layers}");
    check_picture_size(device, [width, height])?;
    let limits = device.properties().limits;
    let (most, count) = match dim {
        Dim::Dim3D => (limits.max_image_dimension3_d, width.max(height).max(depth)),
        _ => (limits.max_image_array_layers, layers * desc.layers),
    };
    ensure!(count <= most, "{count} is more than the {most} layers or slices that an image may have");
    Ok(if arrayed { desc.array(layers) } else { desc })
}

/// A sampled image gets all its levels, where its format can be filtered.
pub fn create(device: &Device, format: Format, extent: [u32; 3], usage: Usage) -> Result<Image> {
    let desc = image_desc(device, format.raw, extent, usage.shape)?;
    let features = device.format_properties(format.raw).optimal_tiling_features;
    let can_store = features.contains(vk::FormatFeatureFlags::STORAGE_IMAGE);
    ensure!(can_store || !usage.is_storage, "{:?} cannot be a storage image", format.raw);
    device.image(if usage.is_storage || format.is_integer { desc } else { desc.mipmapped() })
}

#[derive(Clone, Copy)]
pub struct Usage<'s> {
    pub shape: Option<&'s ImageShape>,
    pub is_storage: bool,
}

pub fn load_png(device: &Device, path: &Path, is_srgb: bool, usage: Usage) -> Result<(Image, Format)> {
    let bytes = files::read(path)?;
    ensure!(bytes.starts_with(b"\x89PNG"), "{} is not a PNG file; give one, or image:WxH", path.display());
    let decoded = image::load_from_memory(&bytes).with_context(|| format!("cannot decode {}", path.display()))?;
    let (name, texels) = match decoded.color().bytes_per_pixel() / decoded.color().channel_count() {
        _ if is_srgb => ("rgba8srgb", decoded.to_rgba8().into_raw()),
        1 => ("rgba8", decoded.to_rgba8().into_raw()),
        _ => ("rgba16", bytemuck::cast_slice(decoded.to_rgba16().as_raw()).to_vec()),
    };
    let (stored, format) = (Format::named(name)?, Format::choose(None, usage.shape, name)?);
    ensure!(!format.is_integer, "the shader's texels are integers, which a PNG cannot give; use image:WxH:FORMAT:FILE");
    let extent = [decoded.width(), decoded.height(), 1];
    let image = create(device, format, extent, usage)?;
    let source = device.image(ImageDesc { format: stored.raw, levels: 1, usage: None, ..*image.desc() })?;
    source.write(&texels)?;
    device.run(|cmd| _ = cmd.blit(&source, &image, vk::Filter::NEAREST))?;
    image.generate_mips()?;
    Ok((image, format))
}

/// Values from 0 to 1 become bytes, with no change of colour space.
pub fn to_picture(device: &Device, image: &Image, format: Format) -> Result<Picture> {
    ensure!(!format.is_integer, "an image of integers cannot be saved as a PNG; use a .txt or .bin file");
    if matches!(format.raw, F::R8G8B8A8_UNORM | F::R8G8B8A8_SRGB) {
        return image.picture();
    }
    let bytes = device.image(ImageDesc { format: F::R8G8B8A8_UNORM, levels: 1, usage: None, ..*image.desc() })?;
    device.run(|cmd| _ = cmd.blit(image, &bytes, vk::Filter::NEAREST))?;
    bytes.picture()
}

pub type SamplerInfo = vk::SamplerCreateInfo<'static>;

/// A filter and a wrap mode, in any order. What is left out is `linear` and `repeat`.
pub fn parse_sampler(text: &str) -> Result<SamplerInfo> {
    use vk::{Filter, SamplerAddressMode as Wrap};
    let (mut filter, mut wrap) = (Filter::LINEAR, Wrap::REPEAT);
    for word in text.to_lowercase().split([',', ':', ' ', '+']).filter(|word| !word.is_empty()) {
        match word {
            "linear" => filter = Filter::LINEAR,
            "nearest" | "point" => filter = Filter::NEAREST,
            "repeat" | "wrap" => wrap = Wrap::REPEAT,
            "mirror" => wrap = Wrap::MIRRORED_REPEAT,
            "clamp" => wrap = Wrap::CLAMP_TO_EDGE,
            "border" => wrap = Wrap::CLAMP_TO_BORDER,
            _ => bail!("`{word}` is not part of a sampler; use linear or nearest, and repeat, mirror, clamp or border"),
        }
    }
    Ok(sampler_info(filter, wrap))
}
