//! One batch's journey from vertex numbers to bins.

use super::{
    arena::Arena,
    assembly::Assembly,
    bins::{Batch, Binner},
    pass::{Draw, Pass, Rect, Work},
    setup::SetUp,
};
use crate::{Result, ir::LANES, pipeline::Runtime, pool::Scratch, routine::context::VertexContext};
use fearless_simd::{Level, dispatch};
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

/// Remembers where recent vertex numbers are in a list. A mesh's segment has fewer, and so rarely collides.
const RECENT: usize = 4096;

#[derive(Default)]
pub(super) struct GeometryWorker {
    pub binner: Binner,
    scratch: Scratch,
    /// For each place of the segment, first its vertex number, and then where that is among the distinct ones.
    slots: Vec<u32>,
    /// The same corners as offsets in the arena, for one instance.
    offsets: Vec<u32>,
    recent_ids: Vec<u32>,
    recent_slots: Vec<u16>,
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
        // An empty entry has a number that belongs in the next one. Numbers and slots are kept apart so that a look-up
        // need not wait for the count of the one before.
        self.recent_ids.extend(self.recent_ids.len() as u32 + 1..=RECENT as u32);
        self.recent_slots.resize(RECENT, 0);
        self.vertex_ids.resize(self.slots.len(), 0);
        let (recent_ids, recent_slots) = (&mut self.recent_ids[..RECENT], &mut self.recent_slots[..RECENT]);
        let (ids, mut count) = (&mut self.vertex_ids[..], 0);
        for slot in &mut self.slots {
            let (id, entry) = (*slot, *slot as usize % RECENT);
            let is_new = std::mem::replace(&mut recent_ids[entry], id) != id;
            recent_slots[entry] = std::hint::select_unpredictable(is_new, count as u16, recent_slots[entry]);
            (*slot, ids[count]) = (recent_slots[entry].into(), id);
            count += usize::from(is_new);
        }
        ids[..count].iter().for_each(|&id| recent_ids[id as usize % RECENT] = id.wrapping_add(1));
        self.vertex_ids.truncate(count);
    }

    /// Leaves three slots for each primitive.
    fn assemble(&mut self, assembly: Assembly, first_place: u32, primitives: Range<u32>) {
        if assembly.step() < 3 {
            // The centre of a fan is before the first place, and last in the list.
            let slot = |place: u32| self.slots[(place.wrapping_sub(first_place) as usize).min(self.slots.len() - 1)];
            self.offsets.clear();
            self.offsets.extend(primitives.flat_map(|primitive| assembly.places(primitive).map(slot)));
            std::mem::swap(&mut self.slots, &mut self.offsets);
        }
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
        self.assemble(assembly, span.start, segment.primitives.clone());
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
        for first in (0..count as u32).step_by(stride) {
            dispatch!(Level::new(), _ => {
                let offset = |slot: u32| vertices + slot / LANES as u32 * group_bytes as u32 + slot % LANES as u32 * 16;
                self.offsets.clear();
                self.offsets.extend(self.slots.iter().map(|&slot| offset(first + slot)));
                // SAFETY: these are vertices that the routine has just written.
                unsafe { set_up.primitives(self.offsets.as_chunks().0, segment.primitives.start) }
            })?;
        }
        self.binner.batch.blocks.push((segment.work, std::mem::take(&mut self.binner.blocks)));
        Ok(())
    }
}
