//! Fences, semaphores, events and query pools, as the host sees them.

use crate::{
    abi::{Allocator, Array, Failure, Out, OutArray, Result, Valid, create, give, is_true},
    device::Device,
};
use ash::vk;
use std::{ffi::c_void, time::Duration};
use tachylite::queue::{QueryPool, Signal, WaitError};

pub struct Fence(pub Signal);
pub struct Event(pub Signal);

/// A binary semaphore has no state: the one queue runs in order, and a signal is submitted before its wait.
pub struct Semaphore(Option<Signal>);

handles!(Fence => Fence, Event => Event, Semaphore => Semaphore);

impl From<WaitError> for Failure {
    fn from(error: WaitError) -> Failure {
        match error {
            WaitError::Timeout => vk::Result::TIMEOUT.into(),
            WaitError::DeviceLost => vk::Result::ERROR_DEVICE_LOST.into(),
        }
    }
}

impl Device {
    fn check_alive(&self) -> Result {
        if self.monitor.is_lost() { Err(WaitError::DeviceLost.into()) } else { Ok(()) }
    }

    /// Waits until all or any of `count` things are ready.
    fn wait(&self, count: usize, all: bool, nanoseconds: u64, is_ready: impl Fn(usize) -> bool) -> Result {
        let enough = || if all { (0..count).all(&is_ready) } else { (0..count).any(&is_ready) };
        Ok(self.monitor.wait(Duration::from_nanos(nanoseconds), enough)?)
    }
}

pub fn create_fence(_: &Device, info: &vk::FenceCreateInfo, _: Allocator, out: Out<Box<Fence>>) -> Result {
    create(out, Fence(Signal::new(info.flags.contains(vk::FenceCreateFlags::SIGNALED).into())))
}

pub fn reset_fences(device: &Device, count: u32, fences: Array<vk::Fence>) -> Result {
    fences.take(count).iter().for_each(|fence| fence.object().0.set(0, &device.monitor));
    Ok(())
}

pub fn get_fence_status(device: &Device, fence: &Fence) -> Result {
    device.check_alive()?;
    if fence.0.get() == 0 { Err(vk::Result::NOT_READY.into()) } else { Ok(()) }
}

pub fn wait_for_fences(device: &Device, count: u32, fences: Array<vk::Fence>, all: vk::Bool32, timeout: u64) -> Result {
    let fences = fences.take(count);
    device.wait(fences.len(), is_true(all), timeout, |index| fences[index].object().0.get() != 0)
}

impl Semaphore {
    /// A value on the timeline, if it has one.
    pub fn point(&self, value: u64) -> Option<(Signal, u64)> {
        self.0.clone().map(|signal| (signal, value))
    }

    pub fn points<C: FromIterator<(Signal, u64)>>(semaphores: &[Valid<vk::Semaphore>], values: &[Valid<u64>]) -> C {
        semaphores.iter().zip(values).filter_map(|(semaphore, value)| semaphore.object().point(**value)).collect()
    }

    fn value(&self) -> u64 {
        self.0.as_ref().map_or(0, Signal::get)
    }
}

pub fn create_semaphore(
    _: &Device,
    info: &Valid<vk::SemaphoreCreateInfo>,
    _: Allocator,
    out: Out<Box<Semaphore>>,
) -> Result {
    let kind = info.next::<vk::SemaphoreTypeCreateInfo>();
    let timeline = kind.filter(|kind| kind.semaphore_type == vk::SemaphoreType::TIMELINE);
    create(out, Semaphore(timeline.map(|timeline| Signal::new(timeline.initial_value))))
}

pub fn get_semaphore_value(device: &Device, semaphore: &Semaphore, out: Out<u64>) -> Result {
    give(out, semaphore.value()).and(device.check_alive())
}

pub fn signal_semaphore(device: &Device, info: &Valid<vk::SemaphoreSignalInfo>) -> Result {
    if let Some(signal) = &object!(info.semaphore).0 {
        signal.set(info.value, &device.monitor);
    }
    Ok(())
}

pub fn wait_semaphores(device: &Device, info: &Valid<vk::SemaphoreWaitInfo>, timeout: u64) -> Result {
    let (semaphores, values) = (array!(info.p_semaphores, semaphore_count), array!(info.p_values, semaphore_count));
    let all = !info.flags.contains(vk::SemaphoreWaitFlags::ANY);
    device.wait(semaphores.len(), all, timeout, |index| semaphores[index].object().value() >= *values[index])
}

pub fn create_event(_: &Device, _info: *const c_void, _: Allocator, out: Out<Box<Event>>) -> Result {
    create(out, Event(Signal::default()))
}

pub fn get_event_status(device: &Device, event: &Event) -> Result {
    device.check_alive()?;
    Err(if event.0.get() == 0 { vk::Result::EVENT_RESET } else { vk::Result::EVENT_SET }.into())
}

pub fn set_event<const VALUE: u64>(device: &Device, event: &Event) -> Result {
    event.0.set(VALUE, &device.monitor);
    Ok(())
}

pub fn create_query_pool(_: &Device, info: &vk::QueryPoolCreateInfo, _: Allocator, out: Out<Box<QueryPool>>) -> Result {
    match info.query_type {
        vk::QueryType::OCCLUSION | vk::QueryType::TIMESTAMP => create(out, QueryPool::new(info.query_count)),
        other => Err(tachylite::Error::Unsupported(format!("{other:?} queries")).into()),
    }
}

pub fn reset_query_pool(_: &Device, pool: &QueryPool, first: u32, count: u32) {
    pool.queries(first, count).reset();
}

pub fn get_query_results(
    device: &Device,
    pool: &QueryPool,
    first: u32,
    count: u32,
    size: usize,
    data: OutArray<c_void>,
    stride: u64,
    flags: vk::QueryResultFlags,
) -> Result {
    let queries = pool.queries(first, count);
    device.monitor.wait(Duration::MAX, || !flags.contains(vk::QueryResultFlags::WAIT) || queries.are_available())?;
    let data = data.bytes(size);
    let store = |offset, bytes: &[u8]| data[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    if queries.report(stride, flags, store) { Ok(()) } else { Err(vk::Result::NOT_READY.into()) }
}
