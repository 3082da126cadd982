//! Fences, events and query pools, as the host sees them.

use crate::{
    abi::{Allocator, Array, Failure, Out, OutArray, Result, Valid, create, is_true},
    device::Device,
};
use ash::vk;
use std::{ffi::c_void, time::Duration};
use tachylite::queue::{QueryPool, Signal, WaitError};

pub struct Fence(pub Signal);
pub struct Event(pub Signal);

handles!(Fence => Fence, Event => Event);

impl From<WaitError> for Failure {
    fn from(error: WaitError) -> Failure {
        match error {
            WaitError::Timeout => vk::Result::TIMEOUT.into(),
            WaitError::DeviceLost => vk::Result::ERROR_DEVICE_LOST.into(),
        }
    }
}

impl Device {
    pub fn check_alive(&self) -> Result {
        if self.monitor.is_lost() { Err(WaitError::DeviceLost.into()) } else { Ok(()) }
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
    let is_set = |fence: &Valid<vk::Fence>| fence.object().0.get() != 0;
    let is_ready = || if is_true(all) { fences.iter().all(is_set) } else { fences.iter().any(is_set) };
    Ok(device.monitor.wait(Duration::from_nanos(timeout), is_ready)?)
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
