//! `VK_EXT_debug_utils`, and the way that our own messages reach the application.

use crate::{
    abi::{Allocator, Failure, Out, Receiver, Result, Valid, give},
    instance::Instance,
};
use ash::vk::{self, DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kinds};
use parking_lot::Mutex;
use std::{
    ffi::{CString, c_void},
    io::Write,
    sync::Arc,
};
use tachylite::queue::Monitor;

#[derive(Clone, Copy)]
pub struct Messenger {
    severities: Severity,
    kinds: Kinds,
    callback: vk::PFN_vkDebugUtilsMessengerCallbackEXT,
    user_data: usize,
}

impl Messenger {
    fn new(info: &Valid<vk::DebugUtilsMessengerCreateInfoEXT>) -> Arc<Messenger> {
        Arc::new(Messenger {
            severities: info.message_severity,
            kinds: info.message_type,
            callback: info.pfn_user_callback,
            user_data: info.p_user_data as usize,
        })
    }
}

/// The messengers of an instance, and the device, if any, that a failure concerns.
#[derive(Clone, Default)]
pub struct Reporter {
    messengers: Arc<Mutex<Vec<Arc<Messenger>>>>,
    device: Option<Arc<Monitor>>,
}

impl Reporter {
    /// For messages about the creation of an instance.
    pub fn for_creation(info: &Valid<vk::InstanceCreateInfo>) -> Reporter {
        Reporter { messengers: Arc::new(Mutex::new(info.all().map(Messenger::new).collect())), device: None }
    }

    pub fn for_device(&self, monitor: Arc<Monitor>) -> Reporter {
        Reporter { messengers: self.messengers.clone(), device: Some(monitor) }
    }

    pub fn lose_device(&self) {
        if let Some(monitor) = &self.device {
            monitor.lose();
        }
    }

    /// Sends the failure's message, if it has one, to the messengers that want it, or else to standard error.
    pub fn report(&self, failure: Failure) -> vk::Result {
        if let Some(message) = failure.message {
            let text = CString::new(message.replace('\0', " ")).unwrap_or_default();
            let data = vk::DebugUtilsMessengerCallbackDataEXT::default().message_id_name(c"Tachylite").message(&text);
            if !self.send(Severity::ERROR, Kinds::GENERAL, &data) {
                writeln!(std::io::stderr(), "tachylite: {message}").ok();
            }
        }
        failure.code
    }

    /// False if nobody listened.
    fn send(&self, severity: Severity, kinds: Kinds, data: &vk::DebugUtilsMessengerCallbackDataEXT) -> bool {
        let mut listeners = self.messengers.lock().clone();
        listeners.retain(|messenger| messenger.severities.intersects(severity) && messenger.kinds.intersects(kinds));
        for messenger in &listeners {
            if let Some(callback) = messenger.callback {
                // SAFETY: the application registered this callback and this pointer for exactly this call.
                unsafe { callback(severity, kinds, data, messenger.user_data as *mut c_void) };
            }
        }
        !listeners.is_empty()
    }
}

pub fn create_messenger(
    instance: &Instance,
    info: &Valid<vk::DebugUtilsMessengerCreateInfoEXT>,
    _: Allocator,
    out: Out<*const Messenger>,
) -> Result {
    let messenger = Messenger::new(info);
    instance.reporter.messengers.lock().push(messenger.clone());
    give(out, Arc::as_ptr(&messenger))
}

pub fn destroy_messenger(instance: &Instance, messenger: *const Messenger, _: Allocator) {
    instance.reporter.messengers.lock().retain(|other| Arc::as_ptr(other) != messenger);
}

pub fn submit_message(
    instance: &Instance,
    severity: Severity,
    kinds: Kinds,
    data: &vk::DebugUtilsMessengerCallbackDataEXT,
) {
    instance.reporter.send(severity, kinds, data);
}

/// Names, tags and labels are for tools; our messages do not use them.
pub fn annotate<R: Receiver>(_: R) -> Result {
    Ok(())
}
