//! Runs commands.

use super::{Command, Groups, IndirectDraws, Monitor, Queries, query::timestamp, transfer::stale};
use crate::{
    Error, Result,
    pipeline::{Runtime, dispatch},
    raster::{DrawRange, DrawState, Renderer},
    resource::Surface,
};
use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

pub(super) struct Executor {
    runtime: Arc<Runtime>,
    monitor: Arc<Monitor>,
    renderer: Renderer,
    /// The number of views, inside a rendering.
    views: Option<usize>,
    /// The colour surfaces of the rendering.
    drawn: Vec<Surface>,
    passed_samples: Option<Arc<AtomicU64>>,
    /// Queries that end when the draws before them do, with the count of each that is not a timestamp.
    ending: Vec<(Queries, Option<Arc<AtomicU64>>)>,
}

/// # Safety
/// A `T` must be readable at the address.
unsafe fn read<T>(address: u64) -> T {
    // SAFETY: the caller's promise.
    unsafe { (address as *const T).read_unaligned() }
}

impl IndirectDraws {
    /// # Safety
    /// Its addresses must be readable.
    unsafe fn ranges(self) -> impl Iterator<Item = DrawRange> {
        // SAFETY: the caller's promise.
        let count = self.count_address.map_or(self.count, |address| self.count.min(unsafe { read(address) }));
        (0..count).map(move |draw_index| {
            let address = self.address + u64::from(draw_index) * u64::from(self.stride);
            // SAFETY: the caller's promise.
            let [count, instances, first, fourth] = unsafe { read::<[u32; 4]>(address) };
            let vertex_offset = self.indexed.then_some(fourth as i32);
            // SAFETY: the caller's promise. An indexed draw has a fifth word.
            let first_instance = if self.indexed { unsafe { read(address + 16) } } else { fourth };
            DrawRange { first, count, vertex_offset, first_instance, instances, draw_index }
        })
    }
}

impl Executor {
    pub fn new(runtime: Arc<Runtime>, monitor: Arc<Monitor>) -> Executor {
        let renderer = Renderer::new(runtime.clone());
        Executor {
            runtime,
            monitor,
            renderer,
            views: None,
            drawn: Vec::new(),
            passed_samples: None,
            ending: Vec::new(),
        }
    }

    /// # Safety
    /// The memory that the commands and their descriptors name must be live.
    pub unsafe fn run(&mut self, commands: &[Command]) -> Result<()> {
        let mut state = None;
        for command in commands {
            if self.monitor.is_lost() {
                break;
            }
            // SAFETY: the caller's promise.
            unsafe { self.step(command, &mut state) }?;
        }
        Ok(())
    }

    /// # Safety
    /// As for `run`.
    unsafe fn step<'c>(&mut self, command: &'c Command, state: &mut Option<&'c DrawState>) -> Result<()> {
        let last = *state;
        let current = || last.ok_or_else(|| Error::Internal("a draw has no state".into()));
        // SAFETY: every call here needs only that the memory which the command names is live.
        unsafe {
            match command {
                Command::Transfer(transfer) => transfer.run(&self.runtime)?,
                Command::Dispatch { stage, bindings, groups } => {
                    let (base, count) = match *groups {
                        Groups::Direct { base, count } => (base, count),
                        Groups::Indirect(address) => ([0; 3], read(address)),
                    };
                    dispatch(&self.runtime, stage, bindings, base, count)?;
                }
                Command::BeginRendering(rendering) => {
                    self.views = Some(rendering.view_mask.count_ones().max(1) as usize);
                    // A render pass may stand for a barrier, at either end.
                    stale::decode_written(&self.runtime)?;
                    let drawn = rendering
                        .colors
                        .iter()
                        .flatten()
                        .flat_map(|color| [Some(color.surface), color.resolve.map(|it| it.0)]);
                    self.drawn.extend(drawn.flatten());
                    self.renderer.begin(rendering);
                }
                Command::EndRendering => {
                    self.renderer.end()?;
                    self.finish_queries();
                    self.views = None;
                    self.drawn.drain(..).for_each(|surface| stale::note_drawn(&self.runtime, &surface));
                    stale::decode_written(&self.runtime)?;
                }
                Command::SetDrawState(new) => *state = Some(new),
                Command::Draw(range) => self.renderer.draw(current()?, *range)?,
                Command::DrawIndirect(draws) => {
                    let current = current()?;
                    draws.ranges().try_for_each(|range| self.renderer.draw(current, range))?;
                }
                Command::Clear(clear) => self.renderer.clear(clear)?,
                Command::Barrier => self.barrier()?,
                Command::SetEvent(event, value) => event.set(u64::from(*value), &self.monitor),
                Command::WaitEvent(event) => {
                    self.barrier()?;
                    self.monitor.wait(Duration::MAX, || event.get() != 0).ok();
                }
                Command::ResetQueries(queries) => queries.reset(),
                Command::BeginOcclusionQuery => {
                    self.passed_samples = Some(Arc::default());
                    self.renderer.count_samples(self.passed_samples.clone());
                }
                Command::EndOcclusionQuery(query) => {
                    self.renderer.count_samples(None);
                    let count = self.passed_samples.take().unwrap_or_default();
                    self.end_query(query, Some(count));
                }
                Command::WriteTimestamp(query) => self.end_query(query, None),
                Command::CopyQueries { queries, address, stride, flags } => {
                    // Every earlier query has ended, so there is nothing to wait for.
                    queries.report(*stride, *flags, |offset, bytes| {
                        ((address + offset) as *mut u8).copy_from(bytes.as_ptr(), bytes.len());
                    });
                }
                Command::Execute(commands) => self.run(commands)?,
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for `run`.
    unsafe fn barrier(&mut self) -> Result<()> {
        if self.views.is_some() {
            self.renderer.flush()?;
            self.finish_queries();
        }
        // SAFETY: the caller's promise.
        unsafe { stale::decode_written(&self.runtime) }
    }

    fn end_query(&mut self, query: &Queries, count: Option<Arc<AtomicU64>>) {
        self.ending.push((query.clone(), count));
        if self.views.is_none() {
            self.finish_queries();
        }
    }

    fn finish_queries(&mut self) {
        if self.ending.is_empty() {
            return;
        }
        for (query, count) in self.ending.drain(..) {
            let value = count.map_or_else(timestamp, |count| count.load(Ordering::Acquire));
            query.finish(value, self.views.unwrap_or(1));
        }
        self.monitor.notify();
    }
}
