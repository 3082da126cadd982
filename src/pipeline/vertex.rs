//! The routine around a vertex shader.

use super::routine::EmitImage;
use crate::{
    Result,
    ir::{Address, Builder, LANES, Memory, Type, Val},
    routine::{
        context::{DrawConstants, VertexContext, context, field, follow},
        geometry::{self, CELL_BYTES, ClipRules, VertexAttribute, VertexLayout},
        image::{ImageArgs, ImageOp},
    },
    spirv::{BuiltIn, Environment, Interpolation, Shader, Slot},
};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct VertexKey {
    pub attributes: Arc<[VertexAttribute]>,
    /// What the fragment shader reads. No other output is computed.
    pub varyings: Arc<[Slot]>,
    pub layout: VertexLayout,
    pub rules: ClipRules,
    /// Whether one vector may hold vertices of several instances.
    pub mixes_instances: bool,
}

struct VertexEnvironment<'e, 'b> {
    key: &'e VertexKey,
    draw: Address<'b>,
    vertex: Val<'b>,
    instance: Val<'b>,
    /// The words of each of the key's attributes.
    fetched: Vec<Vec<Val<'b>>>,
    images: EmitImage<'e, 'b>,
}

impl<'b> Environment<'b> for VertexEnvironment<'_, 'b> {
    fn bindings(&self) -> Address<'b> {
        field!(self.draw, DrawConstants, bindings)
    }

    fn input(&mut self, slot: Slot, ty: Type, _: Interpolation<'b>) -> Val<'b> {
        let word = self.key.attributes.iter().zip(&self.fetched).find_map(|(attribute, words)| {
            let location = slot.location.checked_sub(attribute.location).filter(|&at| at < attribute.locations())?;
            words.get((4 * location + slot.component) as usize)
        });
        word.map_or(self.vertex.builder.constant(ty, 0), |word| word.bitcast(ty.scalar))
    }

    fn builtin(&mut self, builtin: BuiltIn, _: u32) -> Val<'b> {
        match builtin {
            BuiltIn::VertexIndex => self.vertex,
            BuiltIn::InstanceIndex => self.instance,
            BuiltIn::BaseVertex => field!(self.draw, DrawConstants, base_vertex).load(Type::I32),
            BuiltIn::BaseInstance => field!(self.draw, DrawConstants, base_instance).load(Type::I32),
            BuiltIn::DrawIndex => field!(self.draw, DrawConstants, draw_index).load(Type::I32),
            BuiltIn::ViewIndex => field!(self.draw, DrawConstants, view).load(Type::I32),
            _ => super::absent_builtin(self.vertex.builder, builtin),
        }
    }

    fn image(&mut self, op: &ImageOp, args: &ImageArgs<'b>) -> SmallVec<[Val<'b>; 4]> {
        (self.images)(op, args)
    }
}

pub(super) fn generate<'b>(
    builder: &'b Builder,
    shader: &Shader,
    key: &VertexKey,
    images: EmitImage<'_, 'b>,
) -> Result<()> {
    let (context, lane) = (context(builder), builder.lane_id());
    let draw = follow(field!(context, VertexContext, draw), Memory::Table);
    let count = field!(context, VertexContext, count).load(Type::I32);
    let mut result = Ok(());
    builder.repeat(builder.u32(0), count, LANES as u32, |first| {
        let id = |ids, lane: Val<'b>| follow(ids, Memory::Constant).plus((first + lane) * 4).load(Type::I32);
        let vertex = id(field!(context, VertexContext, vertex_ids), lane);
        let instance =
            id(field!(context, VertexContext, instance_ids), if key.mixes_instances { lane } else { lane.like(0) });
        let fetched =
            key.attributes.iter().map(|attribute| geometry::fetch(attribute, draw, vertex, instance)).collect();
        let mut environment = VertexEnvironment { key, draw, vertex, instance, fetched, images };
        let group = first * (key.layout.group_bytes() / LANES) as u32;
        let output = follow(field!(context, VertexContext, output), Memory::Owned).plus(group + lane * 16);
        // Padding repeats a vertex, which only matters to a shader that writes memory.
        let exists = (first + lane).lt(count) | builder.bool(!shader.interface.side_effects);
        builder.when(exists, || result = shade(shader, &mut environment, output));
    });
    result
}

fn shade<'b>(shader: &Shader, environment: &mut VertexEnvironment<'_, 'b>, output: Address<'b>) -> Result<()> {
    let (builder, VertexKey { varyings, layout, rules, .. }) = (environment.vertex.builder, environment.key);
    let outputs = shader.emit(builder, environment)?;
    let zero = builder.f32(0.0);
    let builtin = |wanted, index: usize| {
        let found =
            outputs.builtins.iter().find(|&&(builtin, component, _)| (builtin, component as usize) == (wanted, index));
        found.map_or(zero, |&(.., value)| value)
    };
    let position = [0, 1, 2, 3].map(|axis| builtin(BuiltIn::Position, axis));
    let varying =
        |wanted: &Slot| outputs.slots.iter().find(|(slot, _)| slot == wanted).map_or(zero, |&(_, value)| value);
    let mut words: Vec<_> = varyings.iter().map(varying).collect();
    words.extend((0..layout.clip_distances).map(|index| builtin(BuiltIn::ClipDistance, index)));
    words.extend((0..layout.cull_distances).map(|index| builtin(BuiltIn::CullDistance, index)));
    let screen = geometry::project(environment.draw, *rules, position, &words[layout.first_clip_distance()..]);
    words.extend(layout.point_size.then(|| builtin(BuiltIn::PointSize, 0)));
    words.extend(layout.layer.then(|| builtin(BuiltIn::Layer, 0)));
    words.resize(words.len().next_multiple_of(4), zero);
    for (cell, words) in [&screen[..], &position].into_iter().chain(words.chunks(4)).enumerate() {
        output.at(cell * CELL_BYTES).store_words(words);
    }
    Ok(())
}
