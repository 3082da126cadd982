//! Numbers as text, and as the bytes of a buffer.

use anyhow::{Context, Result, bail, ensure};
use half::f16;
use std::io::{self, Write};
use tachylite::spirv::reflect::{Block, NumberType, NumberType::*};

/// The most that one descriptor can reach.
pub const MAX_BYTES: usize = (1 << 31) - 256;

const TYPES: [(&str, &str, NumberType); 12] = [
    ("f32", "float", Float(32)),
    ("f64", "double", Float(64)),
    ("f16", "half", Float(16)),
    ("u32", "uint", Unsigned(32)),
    ("i32", "int", Signed(32)),
    ("u8", "byte", Unsigned(8)),
    ("i8", "sbyte", Signed(8)),
    ("u16", "ushort", Unsigned(16)),
    ("i16", "short", Signed(16)),
    ("u64", "ulong", Unsigned(64)),
    ("i64", "long", Signed(64)),
    ("bool", "boolean", Bool),
];

pub fn type_named(name: &str) -> Result<NumberType> {
    let is_named = |known: &str| known.eq_ignore_ascii_case(name.trim());
    let found = TYPES.iter().find(|(short, long, _)| is_named(short) || is_named(long));
    found.map(|row| row.2).with_context(|| format!("`{name}` is not a type; use {}", TYPES.map(|row| row.0).join(", ")))
}

pub fn name_of(ty: NumberType) -> &'static str {
    TYPES.iter().find(|row| row.2 == ty).map_or("number", |row| row.0)
}

pub fn size_of(ty: NumberType) -> usize {
    match ty {
        Bool => 4,
        Unsigned(bits) | Signed(bits) | Float(bits) => usize::from(bits / 8),
    }
}

/// A plain array.
pub fn array_of(ty: NumberType) -> Block {
    Block { fixed: Vec::new(), repeated: vec![(0, ty)], stride: size_of(ty) as u32 }
}

fn end_of(fields: &[(u32, NumberType)]) -> usize {
    fields.iter().map(|&(offset, ty)| offset as usize + size_of(ty)).max().unwrap_or(0)
}

/// The bytes before the runtime array, or of the whole block.
pub fn fixed_size(block: &Block) -> usize {
    block.repeated.iter().map(|field| field.0 as usize).min().unwrap_or_else(|| end_of(&block.fixed))
}

/// Every number's offset and type. A runtime array has no end.
fn fields(block: &Block) -> impl Iterator<Item = (usize, NumberType)> {
    let shifted = |by: usize| move |&(offset, ty): &(u32, NumberType)| (offset as usize + by, ty);
    let elements = if block.repeated.is_empty() || block.stride == 0 { 0 } else { usize::MAX };
    let repeated = (0..elements).flat_map(move |at| block.repeated.iter().map(shifted(at * block.stride as usize)));
    block.fixed.iter().map(shifted(0)).chain(repeated)
}

/// Such as `u32, 2 f32, then any number of (4 f32)`.
pub fn describe(block: &Block) -> String {
    let runs = |fields: &[(u32, NumberType)]| {
        let run = |run: &[(u32, NumberType)]| match run.len() {
            1 => name_of(run[0].1).to_owned(),
            count => format!("{count} {}", name_of(run[0].1)),
        };
        Vec::from_iter(fields.chunk_by(|a, b| a.1 == b.1).map(run)).join(", ")
    };
    let fixed = format!("{} in {} bytes", runs(&block.fixed), fixed_size(block));
    let array = format!("an array of {}, {} bytes apart", runs(&block.repeated), block.stride);
    match (block.fixed.is_empty(), block.repeated.is_empty()) {
        (_, true) => fixed,
        (true, _) => array,
        _ => format!("{fixed}, then {array}"),
    }
}

/// A block of fixed size may be padded to 16 bytes, as structures often are.
pub fn check_size(block: &Block, size: usize) -> Result<()> {
    let fixed = fixed_size(block);
    let fits = match block.stride {
        0 => (fixed..=fixed.next_multiple_of(16)).contains(&size),
        stride => size >= fixed && (size - fixed).is_multiple_of(stride as usize),
    };
    ensure!(fits, "a size of {size} bytes does not fit: the shader expects {}", describe(block));
    Ok(())
}

fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let whole = |float: &f64| float.fract() == 0.0 && float.abs() < 2f64.powi(53);
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => digits
            .parse::<u64>()
            .ok()
            .or_else(|| digits.parse::<f64>().ok().filter(|f| whole(f) && *f >= 0.0).map(|f| f as u64)),
    };
    Some(sign * i128::from(magnitude?))
}

/// The zero-extended bits of one number. C's suffixes `f` and `u` are allowed.
pub fn parse_one(given: &str, ty: NumberType) -> Result<u64> {
    let text = given.trim().to_ascii_lowercase().replace('_', "").replace('\u{2212}', "-");
    let is_bare = text.contains("0x") || text.ends_with("inf");
    let text = text.strip_suffix('u').or(text.strip_suffix('f').filter(|_| !is_bare)).unwrap_or(&text);
    let whole = || ["false", "true"].iter().position(|word| *word == text).map(|at| at as i128).or(integer(text));
    let float = || text.parse::<f64>().ok();
    let fits = |is_infinite: bool| !is_infinite || text.contains("inf");
    let bits = match ty {
        Bool => whole().filter(|value| (0..=1).contains(value)).map(|value| value as u64),
        Unsigned(bits) => whole().filter(|value| (0..1i128 << bits).contains(value)).map(|value| value as u64),
        Signed(bits) => (whole().filter(|value| (-1i128 << (bits - 1)..1i128 << (bits - 1)).contains(value)))
            .map(|value| value as u64 & u64::MAX >> (64 - bits)),
        Float(16) => float().map(f16::from_f64).filter(|f| fits(f.is_infinite())).map(|f| f.to_bits().into()),
        Float(32) => text.parse::<f32>().ok().filter(|f| fits(f.is_infinite())).map(|f| f.to_bits().into()),
        Float(_) => float().filter(|f| fits(f.is_infinite())).map(f64::to_bits),
    };
    bits.with_context(|| {
        format!("`{}` is not a value of type {}", String::from_iter(given.chars().take(40)), name_of(ty))
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;[](){}\u{feff}".contains(c)).filter(|word| !word.is_empty())
}

/// Whether the text starts as a list of values, and so is not the name of a file.
pub fn is_list(text: &str) -> bool {
    words(text).next().is_some_and(|word| match word.split_once(':') {
        Some((ty, _)) => type_named(ty).is_ok(),
        None => {
            let value = word.split('*').next().unwrap_or(word);
            [Float(64), Unsigned(64)].into_iter().any(|ty| parse_one(value, ty).is_ok())
        }
    })
}

/// Plain values fill the block's numbers in order. After a `TYPE:` they are packed, each at its own alignment.
pub fn parse(text: &str, block: Option<&Block>) -> Result<Vec<u8>> {
    let (mut bytes, mut count, mut chosen) = (Vec::new(), 0, None);
    let mut places = block.into_iter().flat_map(fields);
    for mut word in words(text) {
        if let Some((ty, rest)) = word.split_once(':') {
            (chosen, word) = (Some(type_named(ty)?), rest);
            if word.is_empty() {
                continue;
            }
        }
        let (value, times) = word.split_once('*').unwrap_or((word, "1"));
        let times = parse_one(times, Unsigned(32)).with_context(|| format!("cannot read the count in `{word}`"))?;
        let mut parsed: Option<(NumberType, u64)> = None;
        for index in 0..times as usize {
            let (offset, ty) = match (chosen, places.next(), block) {
                (Some(ty), ..) => (bytes.len().next_multiple_of(size_of(ty)), ty),
                (_, Some(place), _) => place,
                (.., Some(block)) => bail!("too many values: the shader expects {}", describe(block)),
                _ => bail!("the values need a type here, as in f32:{value}"),
            };
            let bits = match parsed {
                Some((known, bits)) if known == ty => bits,
                _ => parsed.insert((ty, parse_one(value, ty)?)).1,
            };
            let end = offset + size_of(ty);
            ensure!(end + (times as usize - index - 1) <= MAX_BYTES, "the values take more than {MAX_BYTES} bytes");
            bytes.resize(bytes.len().max(end), 0);
            bytes[offset..end].copy_from_slice(&bits.to_le_bytes()[..size_of(ty)]);
            count += 1;
        }
    }
    ensure!(count > 0, "there are no values");
    if let Some(block) = block.filter(|_| chosen.is_none()) {
        let rest = usize::checked_sub(count, block.fixed.len());
        let rest = rest.filter(|rest| rest.is_multiple_of(block.repeated.len()));
        let rest = rest.with_context(|| format!("too few values ({count}): the shader expects {}", describe(block)))?;
        bytes
            .resize(fixed_size(block) + rest.checked_div(block.repeated.len()).unwrap_or(0) * block.stride as usize, 0);
    }
    Ok(bytes)
}

/// Writes the numbers on one line, in a form that [`parse`] reads back exactly, but for NaN payloads.
pub fn print(bytes: &[u8], block: &Block, out: &mut impl Write) -> io::Result<()> {
    let present = fields(block).map_while(|(offset, ty)| Some((bytes.get(offset..offset + size_of(ty))?, ty)));
    for (index, (number, ty)) in present.enumerate() {
        let bits = number.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
        let space = if index == 0 { "" } else { " " };
        match ty {
            Bool | Unsigned(_) => write!(out, "{space}{bits}"),
            Signed(width) => write!(out, "{space}{}", (bits as i64) << (64 - width) >> (64 - width)),
            Float(16) => write!(out, "{space}{:?}", f16::from_bits(bits as u16).to_f32()),
            Float(32) => write!(out, "{space}{:?}", f32::from_bits(bits as u32)),
            Float(_) => write!(out, "{space}{:?}", f64::from_bits(bits)),
        }?;
    }
    writeln!(out)
}

/// One to three numbers above zero, such as `64x32`. The rest are 1.
pub fn parse_extent(text: &str) -> Result<[u32; 3]> {
    let sides: Option<Vec<u32>> = text.split(['x', 'X', '×', ',', '*']).map(|side| side.trim().parse().ok()).collect();
    let sides = sides.filter(|sides| sides.len() <= 3 && !sides.contains(&0));
    let sides = sides.context("expected one to three whole numbers above zero, as in 64 or 8x8")?;
    Ok([0, 1, 2].map(|axis| sides.get(axis).copied().unwrap_or(1)))
}

pub fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let size = parse_extent(text).ok().filter(|_| text.split(['x', 'X', '×', ',', '*']).count() == 2);
    size.map(|[width, height, _]| [width, height]).ok_or("expected a width and a height above zero, as in 1920x1080")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_two_positive_numbers() {
        for good in ["640x1", "640X1", "640 × 1", "640,1"] {
            assert_eq!(parse_size(good), Ok([640, 1]));
        }
        for bad in ["", "640", "0x10", "10x", "-1x5", "1x2x3"] {
            assert!(parse_size(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn numbers_are_read_as_people_type_them() {
        let float = |value: f32| u64::from(value.to_bits());
        for (text, ty, bits) in [
            ("1.5f", Float(32), float(1.5)),
            ("−.5", Float(32), float(-0.5)),
            ("-INF", Float(32), float(f32::NEG_INFINITY)),
            ("1", Float(16), 0x3c00),
            ("0xFF", Unsigned(8), 255),
            ("+1_000u", Unsigned(32), 1000),
            ("1e3", Unsigned(32), 1000),
            ("-128", Signed(8), 128),
            ("18446744073709551615", Unsigned(64), u64::MAX),
            ("True", Bool, 1),
        ] {
            assert_eq!(parse_one(text, ty).unwrap(), bits, "{text}");
        }
        let bad = [("256", Unsigned(8)), ("-1", Unsigned(32)), ("1.5", Signed(32)), ("--1", Signed(32))];
        for (text, ty) in bad.into_iter().chain([("1e39", Float(32)), ("7e4", Float(16)), ("", Float(32))]) {
            assert!(parse_one(text, ty).is_err(), "{text}");
        }
    }

    #[test]
    fn random_bytes_survive_printing() {
        for (_, _, ty) in TYPES.into_iter().filter(|row| row.2 != Bool) {
            // Without bit 6 of any byte, no float is a NaN.
            let bytes = Vec::from_iter((0..800u32).map(|i| (i.wrapping_mul(0x9e37_79b1) >> 24) as u8 & !0x40));
            let mut text = Vec::new();
            print(&bytes, &array_of(ty), &mut text).unwrap();
            assert_eq!(parse(str::from_utf8(&text).unwrap(), Some(&array_of(ty))).unwrap(), bytes, "{ty:?}");
        }
    }

    #[test]
    fn typed_values_are_packed() {
        assert_eq!(parse("u8: 1, u16:2*2 i8:-1", None).unwrap(), [1, 0, 2, 0, 2, 0, 255]);
        assert!(parse("u8:0*4000000000", None).is_err());
    }
}
