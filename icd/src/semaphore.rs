//! Semaphores, and sharing them by file descriptor.

use crate::{
    abi::{Allocator, Failure, Out, Result, Valid, create, give},
    device::Device,
    external,
    physical::PhysicalDevice,
};
use ash::vk::{self, ExternalSemaphoreFeatureFlags as Features, ExternalSemaphoreHandleTypeFlags as Handles};
use parking_lot::Mutex;
use std::{os::fd::RawFd, time::Duration};
use tachylite::queue::{Signal, Submission};

pub struct Semaphore {
    is_timeline: bool,
    payloads: Mutex<Payloads>,
}

struct Payloads {
    /// A binary semaphore needs none unless it is shared: the one queue runs in order, and a signal is submitted
    /// before its wait.
    permanent: Option<Signal>,
    /// Imported, for the next wait only.
    temporary: Option<Signal>,
}

handles!(Semaphore => Semaphore);

impl Semaphore {
    fn payload(&self) -> Option<Signal> {
        let payloads = self.payloads.lock();
        payloads.temporary.as_ref().or(payloads.permanent.as_ref()).cloned()
    }

    /// A binary semaphore ignores `value`.
    pub fn add_wait(&self, value: u64, submission: &mut Submission) {
        let Some(signal) = self.payload() else { return };
        if !self.is_timeline {
            self.payloads.lock().temporary = None;
            submission.resets.push(signal.clone());
        }
        submission.waits.push((signal, if self.is_timeline { value } else { 1 }));
    }

    /// A binary semaphore ignores `value`.
    pub fn add_signal(&self, value: u64, submission: &mut Submission) {
        submission.signals.extend(self.payload().map(|signal| (signal, if self.is_timeline { value } else { 1 })));
    }
}

pub fn create_semaphore(
    _: &Device,
    info: &Valid<vk::SemaphoreCreateInfo>,
    _: Allocator,
    out: Out<Box<Semaphore>>,
) -> Result {
    let kind = info.next::<vk::SemaphoreTypeCreateInfo>();
    let start = kind.filter(|kind| kind.semaphore_type == vk::SemaphoreType::TIMELINE).map(|kind| kind.initial_value);
    let permanent = match info.next::<vk::ExportSemaphoreCreateInfo>() {
        Some(export) if export.handle_types.contains(Handles::OPAQUE_FD) => {
            Some(Signal::exportable(start.unwrap_or(0))?)
        }
        _ => start.map(Signal::new),
    };
    let payloads = Mutex::new(Payloads { permanent, temporary: None });
    create(out, Semaphore { is_timeline: start.is_some(), payloads })
}

pub fn get_value(device: &Device, semaphore: &Semaphore, out: Out<u64>) -> Result {
    give(out, semaphore.payload().map_or(0, |signal| signal.get())).and(device.check_alive())
}

pub fn signal(device: &Device, info: &Valid<vk::SemaphoreSignalInfo>) -> Result {
    if let Some(signal) = object!(info.semaphore).payload() {
        signal.set(info.value, &device.monitor);
    }
    Ok(())
}

pub fn wait(device: &Device, info: &Valid<vk::SemaphoreWaitInfo>, timeout: u64) -> Result {
    let given = array!(info.p_semaphores, semaphore_count).iter().zip(array!(info.p_values, semaphore_count));
    let points: Vec<_> =
        given.filter_map(|(semaphore, value)| Some((semaphore.object().payload()?, **value))).collect();
    let all = !info.flags.contains(vk::SemaphoreWaitFlags::ANY);
    Ok(device.monitor.wait_for_signals(Duration::from_nanos(timeout), &points, all)?)
}

pub fn get_external_properties(
    _: &PhysicalDevice,
    info: &vk::PhysicalDeviceExternalSemaphoreInfo,
    out: &mut vk::ExternalSemaphoreProperties,
) {
    let types = info.handle_type & Handles::OPAQUE_FD;
    out.export_from_imported_handle_types = types;
    out.compatible_handle_types = types;
    out.external_semaphore_features =
        if types.is_empty() { Features::empty() } else { Features::EXPORTABLE | Features::IMPORTABLE };
}

pub fn get_fd(_: &Device, info: &Valid<vk::SemaphoreGetFdInfoKHR>, out: Out<RawFd>) -> Result {
    let payload = object!(info.semaphore).payload();
    let refusal = || Failure::new(vk::Result::ERROR_TOO_MANY_OBJECTS, "the semaphore was not made for export");
    external::export(payload.as_ref().and_then(Signal::memory).ok_or_else(refusal)?, out)
}

pub fn import_fd(_: &Device, info: &Valid<vk::ImportSemaphoreFdInfoKHR>) -> Result {
    if info.handle_type != Handles::OPAQUE_FD {
        return Err(external::invalid_handle(format!("semaphores cannot be imported from {:?}", info.handle_type)));
    }
    let signal = Some(Signal::in_memory(external::import(info.fd, Signal::BYTES)?));
    let payloads = &mut *object!(info.semaphore).payloads.lock();
    if info.flags.contains(vk::SemaphoreImportFlags::TEMPORARY) {
        payloads.temporary = signal;
    } else {
        *payloads = Payloads { permanent: signal, temporary: None };
    }
    Ok(())
}
