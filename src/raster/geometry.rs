//! One batch's journey from vertex numbers to bins.

use super::{
    arena::Arena,
    bins::{Batch, Binner},
    pass::{Draw, Pass, Rect, Work},
    setup::SetUp,
};
use crate::{Result, ir::LANES, pipeline::Runtime, pool::Scratch, routine::context::VertexContext};
use std::ops::Range;

/// Part of a draw: some primitives of some instances. For a clear, only `work` counts.
#[derive(Clone)]
pub(super) struct Segment {
    pub work: u32,
    pub primitives: Range<u32>,
    /// Counted from the draw's first.
    pub instances: Range<u32>,
    pub mixes_instances: bool,
}

impl Segment {
    pub fn size(&self) -> usize {
        self.primitives.len() * self.instances.len()
    }
}

/// Remembers where recent vertex numbers are in a list. More than a segment has, so that a mesh rarely collides.
const RECENT: usize = 8192;

#[derive(Default)]
pub(super) struct GeometryWorker {
    pub binner: Binner,
    scratch: Scratch,
    /// For each place of the segment, first its vertex number, and then where that is among the distinct ones.
    slots: Vec<u32>,
    recent: Vec<u16>,
    vertex_ids: Vec<u32>,
    instance_ids: Vec<u32>,
}

impl GeometryWorker {
    /// # Safety
    /// What the draws refer to is alive.
    pub unsafe fn run(
        &mut self,
        runtime: &Runtime,
        arena: &Arena,
        pass: &Pass,
        works: &[Work],
        segments: &[Segment],
    ) -> Result<Batch> {
        for segment in segments {
            match &works[segment.work as usize] {
                // SAFETY: the caller's promise.
                Work::Draw(draw) => unsafe { self.draw(runtime, arena, pass, draw, segment) }?,
                Work::Clear(clear) => {
                    let rect = Rect::from_vk(clear.rect.rect).intersect(pass.area);
                    let asked = |layer: u32| layer.wrapping_sub(clear.rect.base_array_layer) < clear.rect.layer_count;
                    let cleared = |&layer: &u32| {
                        !rect.is_empty() && pass.has_layer(layer) && (pass.view_mask != 0 || asked(layer))
                    };
                    (0..pass.layers)
                        .filter(cleared)
                        .for_each(|layer| self.binner.add_clear(pass, segment.work, layer, rect));
                }
            }
        }
        Ok(std::mem::take(&mut self.binner.batch))
    }

    fn find_distinct_vertices(&mut self, draw: &Draw, span: Range<u32>) {
        self.slots.clear();
        self.vertex_ids.clear();
        draw.elements.read(span, &mut self.slots);
        if draw.elements.assembly.is_fan() {
            draw.elements.read(0..1, &mut self.slots);
        }
        if !draw.elements.is_indexed() {
            self.vertex_ids.append(&mut self.slots);
            return self.slots.extend(0..self.vertex_ids.len() as u32);
        }
        // An entry left by an earlier segment cannot match: had this one met the number, it would have replaced it.
        self.recent.resize(RECENT, 0);
        self.vertex_ids.resize(self.slots.len(), 0);
        let (recent, ids, mut count) = (&mut self.recent[..RECENT], &mut self.vertex_ids[..], 0);
        for slot in &mut self.slots {
            let entry = &mut recent[*slot as usize % RECENT];
            ids[count] = *slot;
            let candidate = usize::from(*entry).min(count);
            let found = std::hint::select_unpredictable(ids[candidate] == *slot, candidate, count);
            count += usize::from(found == count);
            (*entry, *slot) = (found as u16, found as u32);
        }
        self.vertex_ids.truncate(count);
    }

    /// Lists the vertices once for each instance, in whole vectors. Gives the distance between instances, and the count.
    fn repeat_for_instances(&mut self, draw: &Draw, segment: &Segment) -> (usize, usize) {
        let (distinct, last) = (self.vertex_ids.len(), self.vertex_ids[self.vertex_ids.len() - 1]);
        let stride = if segment.mixes_instances || segment.instances.len() == 1 {
            distinct
        } else {
            distinct.next_multiple_of(LANES)
        };
        self.vertex_ids.resize(stride, last);
        (1..segment.instances.len()).for_each(|_| self.vertex_ids.extend_from_within(..stride));
        self.instance_ids.clear();
        for instance in segment.instances.clone() {
            self.instance_ids.extend(std::iter::repeat_n(draw.constants.base_instance.wrapping_add(instance), stride));
        }
        let count = self.vertex_ids.len();
        self.vertex_ids.resize(count.next_multiple_of(LANES), last);
        self.instance_ids.resize(count.next_multiple_of(LANES), self.instance_ids[count - 1]);
        (stride, count)
    }

    unsafe fn draw(
        &mut self,
        runtime: &Runtime,
        arena: &Arena,
        pass: &Pass,
        draw: &Draw,
        segment: &Segment,
    ) -> Result<()> {
        let (plan, assembly) = (&draw.plan, draw.elements.assembly);
        let span = assembly.span(&segment.primitives);
        self.find_distinct_vertices(draw, span.clone());
        let (stride, count) = self.repeat_for_instances(draw, segment);
        let group_bytes = plan.layout.group_bytes();
        let bytes = count.div_ceil(LANES) * group_bytes;
        let vertices = arena.allocate(bytes)?;
        self.binner.batch.bytes += bytes;
        let mut context = VertexContext {
            draw: &draw.constants,
            vertex_ids: self.vertex_ids.as_ptr(),
            instance_ids: self.instance_ids.as_ptr(),
            output: arena.base().wrapping_add(vertices as usize),
            count: count as u32,
        };
        // SAFETY: the lists and the output have whole vectors, and the caller vouches for the draw.
        unsafe { plan.vertex_routine(runtime, segment.mixes_instances).run(&mut context, &mut self.scratch) }?;
        if plan.state.raster.discard || draw.scissor.is_empty() {
            return Ok(());
        }

        let mut set_up = SetUp::new(arena, pass, draw, segment.work, &mut self.binner);
        for first in (0..count).step_by(stride) {
            for primitive in segment.primitives.clone() {
                let vertex = |place: u32| {
                    // The centre of a fan is before the span, and last in the list.
                    let slot = first
                        + self.slots[(place.wrapping_sub(span.start) as usize).min(self.slots.len() - 1)] as usize;
                    vertices + (slot / LANES * group_bytes + slot % LANES * 16) as u32
                };
                // SAFETY: these are vertices that the routine has just written.
                unsafe { set_up.primitive(assembly.places(primitive).map(vertex), primitive) }?;
            }
        }
        self.binner.batch.blocks.push((segment.work, std::mem::take(&mut self.binner.blocks)));
        Ok(())
    }
}
