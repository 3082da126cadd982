//! What is bound to one place.

use super::images::{self, Format, SamplerInfo, Usage};
use crate::{files, numbers};
use anyhow::{Context, Result, bail, ensure};
use std::{ffi::OsStr, path::Path};
use tachylite::{
    resource::ResourceKind::{self, *},
    spirv::{
        Dim,
        reflect::{Block, NumberType, Resource},
    },
};
use tachylite_kit::{Buffer, Descriptor, Device, Image};

#[derive(Clone)]
pub enum Data {
    Buffer(Buffer),
    Texels(Buffer, Format),
    Image(Image, Format),
    Sampler(SamplerInfo),
}

fn after<'t>(text: &'t OsStr, keyword: &str) -> Option<&'t OsStr> {
    let (first, rest) = super::split(text, b':');
    rest.filter(|_| first.eq_ignore_ascii_case(keyword))
}

/// Reads values, `zeros:BYTES`, or a file of values or of raw bytes.
pub fn read_bytes(text: &OsStr, block: Option<&Block>) -> Result<Vec<u8>> {
    let path = Path::new(text);
    // "2 samples.bin" is a file if it exists, but a file that is called "2" hides no number.
    let is_values = |text: &&str| numbers::is_list(text) && (text.parse::<f64>().is_ok() || !path.is_file());
    if let Some(size) = after(text, "zeros") {
        let size = numbers::parse_one(&size.to_string_lossy(), NumberType::Unsigned(32))? as usize;
        ensure!((1..=numbers::MAX_BYTES).contains(&size), "a size is 1 to {} bytes", numbers::MAX_BYTES);
        Ok(vec![0; size])
    } else if let Some(values) = text.to_str().filter(is_values) {
        numbers::parse(values, block)
    } else if files::is_text(path) {
        let bytes = files::read(path)?;
        let is_utf16 = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        ensure!(!is_utf16, "{} is UTF-16; save it as UTF-8", path.display());
        numbers::parse(&String::from_utf8_lossy(&bytes), block).with_context(|| format!("in {}", path.display()))
    } else {
        ensure!(!text.is_empty(), "there is no value or file name");
        ensure!(!files::has_extension(path, &["npy", "npz"]), "NumPy's files are not read; use its `tofile`");
        files::read(path)
    }
}

pub fn read_block(text: &OsStr, block: Option<&Block>) -> Result<Vec<u8>> {
    let bytes = read_bytes(text, block)?;
    block.map(|block| numbers::check_size(block, bytes.len())).transpose()?;
    Ok(bytes)
}

impl Data {
    /// Without a variable, as in a heap, the text alone says what it is.
    pub fn new(device: &Device, text: &OsStr, variable: Option<&Resource>) -> Result<Data> {
        let (kind, shape) = (variable.map(|it| it.kind), variable.and_then(|it| it.image.as_ref()));
        let usage = Usage { shape, is_storage: matches!(kind, Some(ReadOnlyImage | ReadWriteImage)) };
        let (described, srgb) = (after(text, "image"), after(text, "srgb"));
        let is_picture = files::has_extension(Path::new(text), &["png", "jpg", "jpeg"]);
        let is_image = described.or(srgb).is_some() || is_picture;
        let is_texel_buffer = shape.is_some_and(|shape| shape.dim == Dim::DimBuffer);
        if kind == Some(Sampler) {
            Ok(Data::Sampler(images::parse_sampler(&text.to_string_lossy())?))
        } else if shape.is_none() && (variable.is_some() || !is_image) {
            ensure!(!is_image, "the shader has a buffer there, not an image");
            Ok(Data::Buffer(device.buffer_from(&read_block(text, variable.and_then(|it| it.block.as_ref()))?)?))
        } else if let Some(text) = described {
            let (extent, format, bytes) = images::describe(text, shape)?;
            if is_texel_buffer {
                return Ok(Data::Texels(device.buffer_from(&bytes)?, format));
            }
            Ok(Data::Image(images::create(device, format, extent, usage)?.with_texels(&bytes)?, format))
        } else {
            ensure!(!is_texel_buffer, "the shader has a texel buffer there; give image:COUNT:FORMAT[:CONTENTS]");
            let is_buffer = after(text, "zeros").is_some() || (!is_image && numbers::is_list(&text.to_string_lossy()));
            ensure!(!is_buffer, "the shader has an image there; give a PNG file or image:WxH[:FORMAT[:CONTENTS]]");
            let (image, format) = images::load_png(device, Path::new(srgb.unwrap_or(text)), srgb.is_some(), usage)?;
            Ok(Data::Image(image, format))
        }
    }

    /// A heap slot has no kind. Here a buffer's or an image's descriptor serves each of its uses.
    pub fn descriptor(&self, kind: Option<ResourceKind>) -> Option<Descriptor> {
        let is_storage = matches!(kind, Some(ReadOnlyImage | ReadWriteImage));
        Some(match self {
            Data::Buffer(buffer) if kind == Some(UniformBuffer) => buffer.uniform(),
            Data::Buffer(buffer) => buffer.storage(),
            Data::Texels(buffer, format) if is_storage => buffer.storage_texels(format.raw),
            Data::Texels(buffer, format) => buffer.uniform_texels(format.raw),
            Data::Image(image, _) if is_storage => image.storage(),
            Data::Image(image, _) => image.sampled(),
            Data::Sampler(_) => return None,
        })
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        match self {
            Data::Buffer(buffer) | Data::Texels(buffer, _) => Ok(buffer.read()),
            Data::Image(image, _) => image.read(),
            Data::Sampler(_) => bail!("a sampler has no contents"),
        }
    }

    /// How an image's bytes are numbers.
    pub fn block(&self) -> Option<Block> {
        match self {
            Data::Texels(_, format) | Data::Image(_, format) => Some(format.block()),
            _ => None,
        }
    }

    pub fn png(&self, device: &Device) -> Result<Vec<u8>> {
        let Data::Image(image, format) = self else { bail!("only an image can be saved as a PNG") };
        files::png(&images::to_picture(device, image, *format)?)
    }
}
