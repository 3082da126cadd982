//! Sampling through a YCbCr conversion. Each plane is sampled as a plain image, and the results become one colour.

use super::{ImageOp, Lod, Offsets, Operands, Plan, Vals, sample, view::View};
use crate::{
    format::{Class, Format},
    ir::Val,
    resource::{ImageKey, ImagePlane, SamplerKey, YcbcrConversion},
};
use ash::vk::{SamplerAddressMode as Mode, SamplerYcbcrModelConversion as Model};
use std::array;

struct Planes<'a, 'b> {
    op: &'a ImageOp,
    plan: &'a Plan,
    operands: &'a Operands<'b>,
    format: &'static Format,
    conversion: YcbcrConversion,
}

/// The plan's own format is that of the luma, at which the descriptor points.
pub(super) fn generate<'b>(
    op: &ImageOp,
    plan: &Plan,
    operands: &Operands<'b>,
    (format, conversion): (&'static Format, YcbcrConversion),
) -> Vals<'b> {
    let planes = Planes { op, plan, operands, format, conversion };
    let luma = planes.sample(op, operands.clone(), (0, plan.format), plan.sampler);
    let color = match format.class {
        Class::Plain => array::from_fn(|index| luma[index]),
        _ => {
            let [red, blue] = planes.chroma();
            [red, luma[format.luma().1], blue, red.like(1)]
        }
    };
    to_rgb(plan.swizzle(color), format.channels[1].bits, conversion)
}

impl<'b> Planes<'_, 'b> {
    /// `distance` counts planes from the luma.
    fn sample(
        &self,
        op: &ImageOp,
        mut operands: Operands<'b>,
        (distance, format): (i64, &'static Format),
        sampler: SamplerKey,
    ) -> Vals<'b> {
        let [low, high, key, range] = operands.image;
        let layout = low.join(high) + low.builder.u64((distance * size_of::<ImagePlane>() as i64) as u64);
        operands.image = [layout.low_word(), layout.high_word(), key, range];
        sample::generate(op, &Plan { format, swizzle: ImageKey::IDENTITY, sampler, ..*self.plan }, &operands)
    }

    fn chroma_with(&self, op: &ImageOp, operands: &Operands<'b>, sampler: SamplerKey) -> [Val<'b>; 2] {
        let sample = |distance, format| self.sample(op, operands.clone(), (distance, format), sampler);
        match self.format.planes()[..] {
            [_, blue, red] => [sample(2, red.format)[0], sample(1, blue.format)[0]],
            [_, both] => {
                let color = sample(1, both.format);
                [color[1], color[0]]
            }
            _ => {
                let color = sample(-1, self.format);
                [color[0], color[2]]
            }
        }
    }

    /// The red and the blue difference, filtered where the luma is: implicit reconstruction.
    fn chroma(&self) -> [Val<'b>; 2] {
        let subsampling = self.format.subsampling();
        if subsampling == [1, 1] {
            return self.chroma_with(self.op, self.operands, self.plan.sampler);
        }
        let (size, linear) = (View::new(self.operands.image).first_level().size, self.conversion.linear_chroma);
        let position = (0..2).map(|axis| {
            let texels = self.operands.position[axis] * size[axis].to_f32();
            match subsampling[axis] {
                1 => texels,
                _ if self.conversion.cosited[axis] => (texels + 0.5) * 0.5,
                _ => texels * 0.5,
            }
        });
        let sampler = SamplerKey {
            mag_linear: linear,
            min_linear: linear,
            unnormalized: true,
            address_modes: [Mode::CLAMP_TO_EDGE; 3],
            ..SamplerKey::default()
        };
        let op = ImageOp { lod: Lod::Zero, offsets: Offsets::None, ..*self.op };
        let operands = Operands { position: position.collect(), offsets: Vals::new(), ..self.operands.clone() };
        self.chroma_with(&op, &operands, sampler)
    }
}

/// Expands the range of channels that had `bits` each, and changes the colour model.
fn to_rgb(color: Vals, bits: u32, conversion: YcbcrConversion) -> Vals {
    if conversion.model == Model::RGB_IDENTITY {
        return color;
    }
    let (most, step) = (f64::from((1u32 << bits) - 1), f64::from(1u32 << (bits - 8)));
    let (black, luma_span, chroma_span) =
        if conversion.narrow { (16.0 * step, 219.0 * step, 224.0 * step) } else { (0.0, most, most) };
    let luma = color[1].mul_add(most / luma_span, -black / luma_span);
    let [cr, cb] = [color[0], color[2]].map(|chroma| chroma.mul_add(most / chroma_span, -128.0 * step / chroma_span));
    let (red_share, blue_share): (f64, f64) = match conversion.model {
        Model::YCBCR_709 => (0.2126, 0.0722),
        Model::YCBCR_601 => (0.299, 0.114),
        Model::YCBCR_2020 => (0.2627, 0.0593),
        _ => return [cr, luma, cb, color[3]].into(),
    };
    let (red, blue, green_share) = (2.0 - 2.0 * red_share, 2.0 - 2.0 * blue_share, 1.0 - red_share - blue_share);
    let green = cr.mul_add(-red * red_share / green_share, cb.mul_add(-blue * blue_share / green_share, luma));
    [cr.mul_add(red, luma), green, cb.mul_add(blue, luma), color[3]].into()
}
