//! The codecs against the specification's formulae, in `f64`. Constants fold, so the builder itself runs them.

use super::*;
use vk::Format as F;

fn unpack(format: &Format, texel: u128) -> [f64; 4] {
    let builder = Builder::new();
    let words: Words = (0..format.words()).map(|word| builder.u32((texel >> (32 * word)) as u32)).collect();
    decode(format, &words).map(|channel| match (channel.as_constant().unwrap() as u32, format.numeric) {
        (bits, Numeric::Uint) => bits.into(),
        (bits, Numeric::Sint) => (bits as i32).into(),
        (bits, _) => f32::from_bits(bits).into(),
    })
}

fn packed(format: &Format, channels: [f64; 4]) -> u128 {
    let bits = |value: f64| if format.is_integer() { value as i64 as u32 } else { (value as f32).to_bits() };
    bytemuck::cast(pack(format, channels.map(bits)))
}

/// What a code means.
fn model(numeric: Numeric, bits: u32, code: u32) -> f64 {
    let range = 2f64.powi(bits as i32);
    let unsigned = f64::from(code);
    let signed = if unsigned >= range / 2.0 { unsigned - range } else { unsigned };
    let small_float = |code: u32, mantissa_bits: u32| {
        let fraction = f64::from(code % (1 << mantissa_bits)) / f64::from(1 << mantissa_bits);
        match code >> mantissa_bits {
            0 => fraction * 2f64.powi(-14),
            31 if fraction == 0.0 => f64::INFINITY,
            31 => f64::NAN,
            exponent => (1.0 + fraction) * 2f64.powi(exponent as i32 - 15),
        }
    };
    match numeric {
        Numeric::Unorm => unsigned / (range - 1.0),
        Numeric::Snorm => (signed / (range / 2.0 - 1.0)).max(-1.0),
        Numeric::Uscaled | Numeric::Uint => unsigned,
        Numeric::Sscaled | Numeric::Sint => signed,
        Numeric::Ufloat => small_float(code, bits - 5),
        Numeric::Sfloat if bits == 32 => f32::from_bits(code).into(),
        Numeric::Sfloat => small_float(code & 0x7fff, 10).copysign(signed),
        Numeric::Srgb if unsigned / 255.0 <= 0.04045 => unsigned / 255.0 / 12.92,
        Numeric::Srgb => ((unsigned / 255.0 + 0.055) / 1.055).powf(2.4),
    }
}

fn plain_formats() -> impl Iterator<Item = &'static Format> {
    Format::all().iter().filter(|format| format.class == Class::Plain && !format.is_wide())
}

fn field(texel: u128, channel: Channel) -> u32 {
    (texel >> channel.offset) as u32 & channel.ones()
}

fn check_texel(format: &Format, texel: u128) {
    let values = unpack(format, texel);
    let again = packed(format, values);
    let mut used = 0;
    for (index, channel) in format.channels.into_iter().enumerate() {
        if !channel.exists() {
            assert_eq!(values[index], f64::from(index == 3), "{format:?}");
            continue;
        }
        used |= u128::from(channel.ones()) << channel.offset;
        let numeric = if index == 3 && format.numeric == Numeric::Srgb { Numeric::Unorm } else { format.numeric };
        let [expected, kept] = [texel, again].map(|texel| model(numeric, channel.bits, field(texel, channel)));
        let tolerance = match numeric {
            _ if expected.abs() == 1.0 => 0.0,
            Numeric::Srgb => 1.1e-4,
            Numeric::Unorm | Numeric::Snorm => f32::EPSILON.into(),
            _ => 0.0,
        };
        let close = values[index] == expected || (values[index] - expected).abs() <= tolerance * expected.abs();
        let nan = [values[index], expected, kept].iter().all(|value| value.is_nan());
        assert!(nan || (close && kept == expected), "{format:?} {texel:#x}: {values:?}, not {expected}; {again:#x}");
    }
    assert_eq!(again & !used, 0, "{format:?}");
}

#[test]
fn every_code_decodes_to_its_meaning_and_back() {
    let mut seen = std::collections::HashSet::new();
    for format in plain_formats() {
        for channel in format.channels.into_iter().filter(|channel| (1..=16).contains(&channel.bits)) {
            if seen.insert((format.numeric, channel.bits)) {
                (0..=channel.ones()).for_each(|code| check_texel(format, u128::from(code) << channel.offset));
            }
        }
    }
}

#[test]
fn channels_do_not_disturb_each_other() {
    let mut random = fastrand::Rng::with_seed(1);
    for format in plain_formats() {
        let ones = u128::MAX >> (128 - 8 * format.bytes);
        [0, ones]
            .into_iter()
            .chain((0..100).map(|_| random.u128(..=ones)))
            .for_each(|texel| check_texel(format, texel));
    }
}

#[test]
fn depth_of_24_bits_survives_a_round_trip() {
    let around_powers = (1..=24).flat_map(|power| (0..64).map(move |step| ((1 << power) + step).max(32) - 32));
    for code in around_powers.chain((0..1 << 24).step_by(1021)) {
        check_texel(Format::known(F::X8_D24_UNORM_PACK32), code);
    }
}

#[test]
fn encoding_picks_the_nearest_code() {
    let mut random = fastrand::Rng::with_seed(2);
    for format in plain_formats().filter(|format| (1..=16).contains(&format.channels[0].bits)) {
        let channel = format.channels[0];
        let meaning = |code: u32| model(format.numeric, channel.bits, code & channel.ones());
        for _ in 0..100 {
            let below = random.u32(..channel.ones());
            let (low, high) = (meaning(below), meaning(below + 1));
            let crosses_sign = format.numeric.is_signed() && below == channel.ones() / 2;
            if format.is_integer() || crosses_sign || !(high - low).is_finite() {
                continue;
            }
            for (share, expected) in [(0.47, low), (0.53, high)] {
                let value = low + (high - low) * share;
                assert_eq!(meaning(field(packed(format, [value; 4]), channel)), expected, "{format:?} {value}");
            }
        }
    }
}

#[test]
fn srgb_encoding_is_close_to_the_curve() {
    for light in (0..=4096).map(|step| (step as f32 / 4096.0).powi(2)) {
        let builder = Builder::new();
        let code = f32::from_bits(srgb::encode(builder.f32(light)).as_constant().unwrap() as u32);
        let curve = if light <= 0.0031308 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 };
        assert!((code - curve * 255.0).abs() < 0.02, "{light} gave {code}");
    }
}

#[test]
fn known_texels() {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    let cases: [(F, [f64; 4], u128); 17] = [
        (F::R8G8B8A8_UNORM, [nan, 2.0, -1.0, 0.2], 0x3300_ff00),
        (F::B8G8R8A8_SRGB, [0.5, 7.0, nan, 0.2], 0x33bc_ff00),
        (F::A8B8G8R8_SNORM_PACK32, [nan, -3.0, infinity, -0.0], 0x007f_8100),
        (F::R8G8B8A8_SINT, [-200.0, 200.0, -1.0, 5.0], 0x05ff_7f80),
        (F::B8G8R8_UINT, [300.0, 2.0, 1.0, 9.0], 0x2c_0201),
        (F::A8_UNORM_KHR, [1.0, 1.0, 1.0, 0.2], 0x33),
        (F::R5G6B5_UNORM_PACK16, [1.0, 0.0, 0.0, 1.0], 0xf800),
        (F::A1R5G5B5_UNORM_PACK16, [0.0, 0.0, 1.0, 1.0], 0x801f),
        (F::B4G4R4A4_UNORM_PACK16, [1.0, 0.2, 0.4, 0.0], 0x63f0),
        (F::A2R10G10B10_UINT_PACK32, [1.0, 0.0, 3.0, 7.0], 0xc010_0003),
        (F::R10X6G10X6_UNORM_2PACK16, [1.0, 1.0 / 1023.0, 0.0, 0.0], 0x0040_ffc0),
        (F::R16G16B16_SFLOAT, [1.0, -2.0, 1e9, 0.0], 0x7c00_c000_3c00),
        (F::B10G11R11_UFLOAT_PACK32, [1e9, -infinity, infinity, 0.0], 0x3e0 << 22 | 0x7bf),
        (F::B10G11R11_UFLOAT_PACK32, [-1.0, nan, 1.0, 0.0], 0x1e0 << 22 | 0x7ff << 11),
        (F::E5B9G9R9_UFLOAT_PACK32, [1.0, nan, -1.0, 0.0], 16 << 27 | 256),
        (F::X8_D24_UNORM_PACK32, [1.5, 0.0, 0.0, 0.0], 0xff_ffff),
        (F::R64_UINT, [1.0, 2.0, 3.0, 4.0], 0x2_0000_0001),
    ];
    for (format, channels, texel) in cases {
        assert_eq!(packed(Format::known(format), channels), texel, "{format:?}");
    }
}

#[test]
fn shared_exponents_follow_the_specification() {
    let format = Format::known(F::E5B9G9R9_UFLOAT_PACK32);
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..3000 {
        let scale = 2f32.powi(random.i32(-27..19));
        let spread = if round % 2 == 0 { 1.0 } else { 0.003 };
        let color = [(); 4].map(|()| f64::from((1.0 - random.f32() * spread) * scale));
        let clamped = color.map(|value| value.min(65408.0));
        let largest = clamped[0].max(clamped[1]).max(clamped[2]);
        let mantissa = |value: f64, exponent: i32| (value / 2f64.powi(exponent - 24) + 0.5).floor();
        let first = (largest.log2().floor() as i32).max(-16) + 16;
        let exponent = first + i32::from(mantissa(largest, first) == 512.0);
        let [red, green, blue, _] = clamped.map(|value| mantissa(value, exponent));
        let texel = (exponent as u128) << 27 | (blue as u128) << 18 | (green as u128) << 9 | red as u128;
        assert_eq!(packed(format, color), texel, "{color:?}");
        let unit = 2f64.powi(exponent - 24);
        assert_eq!(unpack(format, texel), [red * unit, green * unit, blue * unit, 1.0]);
    }
}

#[test]
fn write_masks_cover_their_channels() {
    use vk::ColorComponentFlags as C;
    let bits = |format, components| channel_bits(Format::known(format), components);
    assert_eq!(bits(F::B8G8R8A8_UNORM, C::R | C::A), [0xffff_0000, 0, 0, 0]);
    assert_eq!(bits(F::R16G16B16A16_UINT, C::G | C::B), [0xffff_0000, 0xffff, 0, 0]);
    assert_eq!(bits(F::R32G32_SFLOAT, C::G | C::A), [0, u32::MAX, 0, 0]);
    assert_eq!(bits(F::R64_UINT, C::R), [u32::MAX, u32::MAX, 0, 0]);
}

#[test]
fn encoding_clamps_unsigned_integers() {
    let builder = Builder::new();
    let words = encode(Format::known(F::R8G8_UINT), [256, u32::MAX, 0, 0].map(|value| builder.u32(value)));
    assert_eq!(words[0].as_constant(), Some(0xffff));
}

#[test]
fn conversion_moves_or_recodes_channels() {
    let builder = Builder::new();
    let to = |format| convert(Format::known(F::R8G8B8A8_UNORM), Format::known(format), &[builder.u32(0x3300_ff11)])[0];
    assert_eq!(to(F::B8G8R8A8_UNORM).as_constant(), Some(0x3311_ff00));
    assert_eq!(to(F::R4G4B4A4_UNORM_PACK16).as_constant(), Some(0x1f03));
}
