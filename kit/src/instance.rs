//! The loader, the instance and its debug messages.

use anyhow::{Context, Result};
use ash::{ext::debug_utils, vk};
use parking_lot::Mutex;
use std::{ffi::c_void, sync::Arc};

/// Opens the system's Khronos loader, which then stays loaded.
pub fn loader() -> Result<ash::Entry> {
    // SAFETY: the loader's initialisers are harmless, the symbol has this type, and the library is never closed.
    unsafe {
        let library = libloading::Library::new("libvulkan.so.1").context("opening the Vulkan loader")?;
        let get_instance_proc_addr = *library.get::<vk::PFN_vkGetInstanceProcAddr>(b"vkGetInstanceProcAddr\0")?;
        std::mem::forget(library);
        Ok(ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }))
    }
}

/// A warning or error sent through `VK_EXT_debug_utils`.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    pub kind: vk::DebugUtilsMessageTypeFlagsEXT,
    pub text: String,
}

/// A device's messages. It may outlive the device, to see what destruction reported.
#[derive(Clone, Default)]
pub struct Messages(Arc<Mutex<Vec<Message>>>);

impl Messages {
    /// Removes and returns the messages so far.
    pub fn take(&self) -> Vec<Message> {
        std::mem::take(&mut self.0.lock())
    }
}

unsafe extern "system" fn collect(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid callback data, and the list outlives the messenger that points to it.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Mutex<Vec<Message>>>()) };
    messages.lock().push(Message { severity, kind, text: text.unwrap_or_default().to_string_lossy().into() });
    vk::FALSE
}

pub(crate) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub messages: Messages,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
}

impl Instance {
    pub fn new(entry: ash::Entry, validation: bool) -> Result<Self> {
        // SAFETY: a query without arguments.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let debug = validation || offered.iter().any(|e| e.extension_name_as_c_str() == Ok(debug_utils::NAME));
        let extensions = Vec::from_iter(debug.then_some(debug_utils::NAME.as_ptr()));
        let layers = Vec::from_iter(validation.then_some(c"VK_LAYER_KHRONOS_validation".as_ptr()));
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(&extensions)
            .enabled_layer_names(&layers);
        // SAFETY: `info` borrows everything it points to.
        let raw = unsafe { entry.create_instance(&info, None) }.context("creating a Vulkan instance")?;
        let mut instance = Self { entry, raw, messages: Messages::default(), messenger: None };
        if debug {
            use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(Kind::GENERAL | Kind::VALIDATION | Kind::PERFORMANCE)
                .pfn_user_callback(Some(collect))
                .user_data(Arc::as_ptr(&instance.messages.0).cast_mut().cast());
            let functions = debug_utils::Instance::new(&instance.entry, &instance.raw);
            // SAFETY: the extension is enabled, and `drop` destroys the messenger before the list.
            let messenger = unsafe { functions.create_debug_utils_messenger(&info, None) }?;
            instance.messenger = Some((functions, messenger));
        }
        Ok(instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device owns the instance and is destroyed first.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
