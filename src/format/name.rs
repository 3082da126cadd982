//! Reads a row from a format's name, which by Vulkan's naming rules spells out the whole layout.

use super::{Aspects, Channel, Class, Compression, Format, Numeric};
use ash::vk;

const NUMERICS: [(&str, Numeric); 9] = [
    ("UNORM", Numeric::Unorm),
    ("SNORM", Numeric::Snorm),
    ("USCALED", Numeric::Uscaled),
    ("SSCALED", Numeric::Sscaled),
    ("UINT", Numeric::Uint),
    ("SINT", Numeric::Sint),
    ("UFLOAT", Numeric::Ufloat),
    ("SFLOAT", Numeric::Sfloat),
    ("SRGB", Numeric::Srgb),
];

/// How the name starts, the bytes in a block, and the decoded texel.
const COMPRESSIONS: [(&str, Compression, u32, &str); 14] = [
    ("BC1_RGB_", Compression::Bc1, 8, "R8G8B8X8"),
    ("BC1_RGBA_", Compression::Bc1Alpha, 8, "R8G8B8A8"),
    ("BC2_", Compression::Bc2, 16, "R8G8B8A8"),
    ("BC3_", Compression::Bc3, 16, "R8G8B8A8"),
    ("BC4_", Compression::Bc4, 8, "R16"),
    ("BC5_", Compression::Bc5, 16, "R16G16"),
    ("BC6H_", Compression::Bc6h, 16, "R16G16B16X16"),
    ("BC7_", Compression::Bc7, 16, "R8G8B8A8"),
    ("ETC2_R8G8B8_", Compression::Etc2, 8, "R8G8B8X8"),
    ("ETC2_R8G8B8A1_", Compression::Etc2Punchthrough, 8, "R8G8B8A8"),
    ("ETC2_R8G8B8A8_", Compression::Etc2Alpha, 16, "R8G8B8A8"),
    ("EAC_R11_", Compression::EacR, 8, "R16"),
    ("EAC_R11G11_", Compression::EacRg, 16, "R16G16"),
    ("ASTC_", Compression::Astc, 16, "R8G8B8A8"),
];

pub(super) fn parse(id: u8, name: &'static str, vk: vk::Format) -> Format {
    let &(_, numeric) = name
        .split('_')
        .find_map(|word| NUMERICS.iter().find(|row| row.0 == word))
        .expect("a name has a numeric format");
    if let Some(&(_, compression, bytes, decoded)) = COMPRESSIONS.iter().find(|row| name.starts_with(row.0)) {
        let footprint = name.split('_').find_map(|word| word.split_once('X').filter(|_| name.starts_with("ASTC")));
        let block = footprint.map_or([4, 4], |(width, height)| [number(width), number(height)]);
        let (class, (channels, _)) = (Class::Compressed(compression), place(fields(decoded)));
        return Format { id, name, vk, class, numeric, bytes, block, channels, aspects: Aspects::COLOR };
    }

    let mut fields = fields(name);
    let has = |letter| fields.iter().any(|field| field.0 == letter);
    let (aspects, class) = match (has('D'), has('S')) {
        (true, true) => (Aspects::DEPTH | Aspects::STENCIL, Class::DepthStencil),
        (true, false) => (Aspects::DEPTH, Class::Plain),
        (false, true) => (Aspects::STENCIL, Class::Plain),
        _ if has('E') => (Aspects::COLOR, Class::SharedExponent),
        _ => (Aspects::COLOR, color_class(name)),
    };
    // A packed word is spelt from its top bit down. In `2PACK16` and its kin, each channel has a word with its padding.
    if name.contains("_PACK") {
        fields.reverse();
    } else if name.contains("PACK") {
        fields.chunks_mut(2).for_each(<[_]>::reverse);
    }
    let (channels, bits) = place(fields);
    let bytes = match class {
        Class::DepthStencil | Class::Planar { .. } => channels[0].bits.next_power_of_two() / 8,
        _ => bits / 8,
    };
    let block = [if class == Class::Paired { 2 } else { 1 }, 1];
    Format { id, name, vk, class, numeric, bytes, block, channels, aspects }
}

fn color_class(name: &str) -> Class {
    let subsampling = [if name.contains("_444") { 1 } else { 2 }, if name.contains("_420") { 2 } else { 1 }];
    match name.split('_').find_map(|word| word.strip_suffix("PLANE")) {
        Some(planes) => Class::Planar { planes: number(planes), subsampling },
        None if name.contains("_422") => Class::Paired,
        None => Class::Plain,
    }
}

fn number(digits: &str) -> u32 {
    digits.parse().expect("a name has a number here")
}

/// Each letter that has a width, such as the `G6` of `R5G6B5_UNORM`.
fn fields(name: &str) -> Vec<(char, u32)> {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let has_fields = |word: &&str| word.starts_with(is_letter) && word.as_bytes()[1].is_ascii_digit();
    let words = name.split('_').filter(has_fields);
    words
        .flat_map(|word| word.chars().filter(|&c| is_letter(c)).zip(word.split(is_letter).skip(1).map(number)))
        .collect()
}

/// Lays the fields out from bit zero up. Also gives their total width.
fn place(fields: Vec<(char, u32)>) -> ([Channel; 4], u32) {
    let mut channels = [Channel::default(); 4];
    let mut offset = 0;
    for (letter, bits) in fields {
        let index = match letter {
            'D' | 'S' => Some(usize::from(channels[0].exists())),
            'G' if channels[1].exists() => Some(3),
            _ => "RGBA".find(letter),
        };
        if let Some(index) = index {
            channels[index] = Channel { offset, bits };
        }
        offset += bits;
    }
    (channels, offset)
}
