//! Sampling through a YCbCr conversion. Each plane is sampled as a plain image, and the results become one colour.

use super::{
    ImageOp, Lod, Offsets, Operands, Plan, Vals,
    axis::{Axis, ONE},
    lod::Detail,
    sample,
    view::View,
};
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

    /// At a place that is counted in texels of luma.
    fn chroma_at(&self, place: [Val<'b>; 2]) -> [Val<'b>; 2] {
        let linear = self.conversion.linear_chroma;
        let position = (0..2).map(|axis| match self.format.subsampling()[axis] {
            1 => place[axis],
            _ if self.conversion.cosited[axis] && (linear || !self.conversion.explicit) => (place[axis] + 0.5) * 0.5,
            _ => place[axis] * 0.5,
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

    /// The red and the blue difference.
    fn chroma(&self) -> [Val<'b>; 2] {
        let Planes { op, plan, operands, .. } = *self;
        if self.format.subsampling() == [1, 1] {
            return self.chroma_with(op, operands, plan.sampler);
        }
        let size = View::new(operands.image).first_level().size;
        if !self.conversion.explicit {
            return self.chroma_at([0, 1].map(|axis| operands.position[axis] * size[axis].to_f32()));
        }
        // Chroma is rebuilt at the centre of each texel that the luma's filter reads, and then filtered in that way.
        let blends = Detail::new(op, plan, operands, &operands.gradients).blends(plan);
        let [x, y] = [0, 1]
            .map(|at| Axis::new(Mode::CLAMP_TO_EDGE, false, operands.position[at], None).linear(size[at], blends));
        let [columns, rows] = [x, y].map(|position| position.texels().map(|index| index.to_f32() + 0.5));
        if !plan.is_linear() {
            return self.chroma_at([columns[0], rows[0]]);
        }
        let mix = |[first, second]: [[Val<'b>; 2]; 2], position: Val<'b>| {
            let weight = (position & (ONE - 1)).to_f32() / ONE;
            [0, 1].map(|at| (second[at] - first[at]).mul_add(weight, first[at]))
        };
        mix(rows.map(|row| mix(columns.map(|column| self.chroma_at([column, row])), x.wrapped())), y.wrapped())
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
