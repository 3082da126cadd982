//! The blend operations of image editors: multiply, overlay, hue and their kin.

use super::blend::Color;
use crate::ir::Val;
use ash::vk::{BlendOp, BlendOverlapEXT as Overlap};

type Rgb<'b> = [Val<'b>; 3];

/// What an advanced operation assumes of its two colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlendOperands {
    /// For the source and the destination.
    pub premultiplied: [bool; 2],
    pub overlap: Overlap,
}

impl Default for BlendOperands {
    fn default() -> Self {
        BlendOperands { premultiplied: [true; 2], overlap: Overlap::UNCORRELATED }
    }
}

pub fn is_advanced(op: BlendOp) -> bool {
    (BlendOp::MULTIPLY_EXT..=BlendOp::HSL_LUMINOSITY_EXT).contains(&op)
}

pub(super) fn blend<'b>(op: BlendOp, operands: BlendOperands, source: Color<'b>, destination: Color<'b>) -> Color<'b> {
    let base = |[r, g, b, alpha]: Color<'b>, premultiplied: bool| {
        [r, g, b].map(|channel| if premultiplied { alpha.eq(0).select(alpha, channel / alpha) } else { channel })
    };
    let (new, old) = (base(source, operands.premultiplied[0]), base(destination, operands.premultiplied[1]));
    let (a, b) = (source[3], destination[3]);
    // The shares of the pixel that both cover, and that each covers alone.
    let [both, only_new, only_old] = match operands.overlap {
        Overlap::CONJOINT => [a.min(b), (a - b).max(0), (b - a).max(0)],
        Overlap::DISJOINT => [(a + b - 1).max(0), a.min(1.0 - b), b.min(1.0 - a)],
        _ => [a * b, a * (1.0 - b), b * (1.0 - a)],
    };
    let (mixed, alpha) = (mix(op, new, old), both + only_new + only_old);
    let [r, g, b] = [0, 1, 2].map(|channel| {
        let sum = mixed[channel] * both + new[channel] * only_new + old[channel] * only_old;
        if operands.premultiplied[1] { sum } else { alpha.eq(0).select(alpha, sum / alpha) }
    });
    [r, g, b, alpha]
}

fn mix<'b>(op: BlendOp, new: Rgb<'b>, old: Rgb<'b>) -> Rgb<'b> {
    match op {
        BlendOp::HSL_HUE_EXT => with_luminosity(with_saturation(new, old), old),
        BlendOp::HSL_SATURATION_EXT => with_luminosity(with_saturation(old, new), old),
        BlendOp::HSL_COLOR_EXT => with_luminosity(new, old),
        BlendOp::HSL_LUMINOSITY_EXT => with_luminosity(old, new),
        _ => [0, 1, 2].map(|channel| mix_channel(op, new[channel], old[channel])),
    }
}

fn mix_channel<'b>(op: BlendOp, new: Val<'b>, old: Val<'b>) -> Val<'b> {
    let (zero, one) = (new.like(0), new.like(1));
    let light = |decider: Val<'b>| decider.le(0.5).select(new * old * 2, 1.0 - (1.0 - new) * (1.0 - old) * 2);
    match op {
        BlendOp::MULTIPLY_EXT => new * old,
        BlendOp::SCREEN_EXT => new + old - new * old,
        BlendOp::OVERLAY_EXT => light(old),
        BlendOp::DARKEN_EXT => new.min(old),
        BlendOp::LIGHTEN_EXT => new.max(old),
        BlendOp::COLORDODGE_EXT => old.le(0).select(zero, new.lt(1).select((old / (1.0 - new)).min(1), one)),
        BlendOp::COLORBURN_EXT => old.ge(1).select(one, new.gt(0).select(1.0 - ((1.0 - old) / new).min(1), zero)),
        BlendOp::HARDLIGHT_EXT => light(new),
        BlendOp::SOFTLIGHT_EXT => {
            let lighter = old.le(0.25).select(old * ((old * 16 - 12) * old + 3), old.sqrt() - old);
            old + (new * 2 - 1) * new.le(0.5).select(old * (1.0 - old), lighter)
        }
        BlendOp::DIFFERENCE_EXT => (old - new).abs(),
        _ => new + old - new * old * 2,
    }
}

fn extremes([r, g, b]: Rgb) -> [Val; 2] {
    [r.min(g).min(b), r.max(g).max(b)]
}

fn luminosity([r, g, b]: Rgb) -> Val {
    r * 0.30 + g * 0.59 + b * 0.11
}

fn with_saturation<'b>(color: Rgb<'b>, model: Rgb<'b>) -> Rgb<'b> {
    let ([least, most], [model_least, model_most]) = (extremes(color), extremes(model));
    color.map(|channel| most.gt(least).select((channel - least) * (model_most - model_least) / (most - least), 0))
}

/// Channels that would leave the unit range are drawn towards the grey of the same luminosity.
fn with_luminosity<'b>(color: Rgb<'b>, model: Rgb<'b>) -> Rgb<'b> {
    let change = luminosity(model) - luminosity(color);
    let color = color.map(|channel| channel + change);
    let (grey, [least, most]) = (luminosity(color), extremes(color));
    color.map(|channel| {
        let channel = least.lt(0).select(grey + (channel - grey) * grey / (grey - least), channel);
        most.gt(1).select(grey + (channel - grey) * (1.0 - grey) / (most - grey), channel)
    })
}
