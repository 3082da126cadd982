//! The depth bounds, stencil and depth tests.

use super::{Fragments, Packing, Planes, Sample, for_each_vector};
use crate::{
    ir::{Address, Builder, Memory, Type, Val},
    routine::{
        context::{Block, DrawConstants, StencilValues, TileContext, context, field, follow},
        texel,
    },
};
use ash::vk::{CompareOp, StencilOp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StencilFace {
    pub compare: CompareOp,
    pub on_stencil_fail: StencilOp,
    pub on_depth_fail: StencilOp,
    pub on_pass: StencilOp,
}

/// The tests that are on, with the planes that they use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DepthStencilTests {
    pub bounds: Option<Planes>,
    /// For front and back faces.
    pub stencil: Option<(Planes, [StencilFace; 2])>,
    pub depth: Option<(Planes, CompareOp)>,
    pub depth_write: bool,
}

/// What a shader gives the tests in place of the usual values.
#[derive(Clone, Copy, Default)]
pub struct Exports<'b> {
    pub depth: Option<Val<'b>>,
    pub stencil_reference: Option<Val<'b>>,
}

fn compare<'b>(op: CompareOp, a: Val<'b>, b: Val<'b>) -> Val<'b> {
    match op {
        CompareOp::LESS => a.lt(b),
        CompareOp::EQUAL => a.eq(b),
        CompareOp::LESS_OR_EQUAL => a.le(b),
        CompareOp::GREATER => a.gt(b),
        CompareOp::NOT_EQUAL => a.ne(b),
        CompareOp::GREATER_OR_EQUAL => a.ge(b),
        _ => a.builder.bool(op == CompareOp::ALWAYS),
    }
}

/// Only the low eight bits of the result count.
fn step_stencil<'b>(op: StencilOp, old: Val<'b>, reference: Val<'b>) -> Val<'b> {
    match op {
        StencilOp::ZERO => old.like(0),
        StencilOp::REPLACE => reference,
        StencilOp::INCREMENT_AND_CLAMP => (old + 1).min(255),
        StencilOp::DECREMENT_AND_CLAMP => (old - 1).max(0),
        StencilOp::INVERT => !old,
        StencilOp::INCREMENT_AND_WRAP => old + 1,
        StencilOp::DECREMENT_AND_WRAP => old - 1,
        _ => old,
    }
}

impl DepthStencilTests {
    pub fn is_empty(&self) -> bool {
        *self == DepthStencilTests::default()
    }

    pub fn writes_stencil(&self) -> bool {
        let keeps =
            |face: &StencilFace| [face.on_stencil_fail, face.on_depth_fail, face.on_pass] == [StencilOp::KEEP; 3];
        self.stencil.is_some_and(|(_, faces)| !faces.iter().all(keeps))
    }

    /// Tests one sample and updates the attachments. Gives whether it is still covered.
    pub fn run<'b>(&self, fragments: &Fragments<'b>, mut sample: Sample<'b>, exports: Exports<'b>) -> Val<'b> {
        let (builder, draw) = (fragments.builder, fragments.draw);
        if let Some(planes) = self.bounds {
            let [stored, ..] = texel::decode(planes.format, &fragments.load(planes, sample.index));
            let bounds = field!(draw, DrawConstants, depth_bounds).load_words(Type::F32, 2);
            sample.covered = sample.covered & stored.ge(bounds[0]) & stored.le(bounds[1]);
        }
        let depth_test = self.depth.map(|(planes, op)| {
            let range = field!(draw, DrawConstants, depth_range).load_words(Type::F32, 2);
            let position = fragments.at(fragments.sample_position(sample.index));
            let depth = exports.depth.unwrap_or_else(|| fragments.triangle.depth(position));
            let old = fragments.load(planes, sample.index);
            let new = texel::encode(planes.format, [depth.clamp(range[0], range[1]); 4]);
            let [a, b] =
                [new[0], old[0]].map(|word| if planes.format.numeric.is_float() { word.as_float() } else { word });
            let passes = compare(op, a, b);
            (planes, old, new, passes)
        });
        let depth_passes = depth_test.as_ref().map_or(builder.bool(true), |&(.., passes)| passes);
        sample.covered = sample.covered & self.run_stencil(fragments, sample, exports, depth_passes) & depth_passes;
        if let Some((planes, old, new, _)) = depth_test.filter(|_| self.depth_write) {
            fragments.store(planes, sample, &new, Some(&old));
        }
        sample.covered
    }

    fn run_stencil<'b>(
        &self,
        fragments: &Fragments<'b>,
        sample: Sample<'b>,
        exports: Exports<'b>,
        depth_passes: Val<'b>,
    ) -> Val<'b> {
        let Some((planes, faces)) = self.stencil else { return fragments.builder.bool(true) };
        let is_back = fragments.triangle.is_back();
        let by_face = |[front, back]: [Val<'b>; 2]| is_back.select(back, front);
        let values = [0, 1].map(|face| {
            field!(fragments.draw, DrawConstants, stencil)
                .at(face * size_of::<StencilValues>())
                .load_words(Type::I32, 3)
        });
        let [reference, compare_mask, write_mask] = [0, 1, 2].map(|word| by_face([values[0][word], values[1][word]]));
        let reference = exports.stencil_reference.unwrap_or(reference);
        let old = fragments.load(planes, sample.index)[0];
        let passes = by_face(faces.map(|face| compare(face.compare, reference & compare_mask, old & compare_mask)));
        if self.writes_stencil() {
            let step = |op| step_stencil(op, old, reference);
            let new = by_face(faces.map(|face| {
                passes.select(
                    depth_passes.select(step(face.on_pass), step(face.on_depth_fail)),
                    step(face.on_stencil_fail),
                )
            }));
            fragments.store(planes, sample, &[old ^ (old ^ new) & write_mask], Some(&[old]));
        }
        passes
    }
}

/// The routine that tests a list of blocks before any is shaded, and leaves in the list what passed.
pub fn test_blocks(builder: &Builder, tests: &DepthStencilTests, samples: u32) {
    let tile = context(builder);
    let list = follow(field!(tile, TileContext, list), Memory::Owned);
    let kept = builder.u32(0).into_var();
    for_each_vector(builder, Packing::Blocks, samples, |fragments| {
        let mut coverage = [builder.u64(0); 2];
        for (index, sample) in fragments.all_samples().into_iter().enumerate() {
            let passed = tests.run(fragments, sample, Exports::default()).ballot().zero_extend();
            coverage[index / 4] = coverage[index / 4] | passed << (index as u32 % 4 * 16);
        }
        // The entry is read whole before it, or an earlier one, is overwritten.
        let words = [coverage[0], coverage[1], field!(fragments.entry, Block, primitive).load(Type::I64)];
        for (index, word) in words.into_iter().enumerate() {
            list.plus(kept.get()).at(8 * index).store(word);
        }
        kept.set((coverage[0] | coverage[1]).eq(0).select(kept.get(), kept.get() + size_of::<Block>() as u32));
    });
    field!(Address::new(builder.context(), Memory::Owned), TileContext, list_bytes).store(kept.get());
}
