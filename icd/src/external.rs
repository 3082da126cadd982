//! Memory that is shared by file descriptor, or borrowed from the application.

use crate::{
    abi::{Failure, Out, Result, Valid, give},
    device::Device,
    memory::MEMORY_TYPE_BITS,
};
use ash::vk::{self, ExternalMemoryFeatureFlags as Features, ExternalMemoryHandleTypeFlags as Handles};
use std::{
    ffi::c_void,
    os::fd::{FromRawFd, IntoRawFd, OwnedFd, RawFd},
};
use tachylite::resource::Memory;

pub fn properties(handle_type: Handles) -> vk::ExternalMemoryProperties {
    let (external_memory_features, export_from_imported_handle_types) = match handle_type {
        Handles::OPAQUE_FD => (Features::EXPORTABLE | Features::IMPORTABLE, handle_type),
        Handles::HOST_ALLOCATION_EXT => (Features::IMPORTABLE, Handles::empty()),
        _ => Default::default(),
    };
    vk::ExternalMemoryProperties {
        external_memory_features,
        export_from_imported_handle_types,
        compatible_handle_types: handle_type,
    }
}

pub fn invalid_handle(reason: impl ToString) -> Failure {
    Failure::new(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE, reason)
}

/// The descriptor becomes ours only if the import succeeds.
pub fn import(fd: RawFd, size: u64) -> Result<Memory> {
    // SAFETY: `fcntl` checks the descriptor.
    let copy = unsafe { libc::fcntl(fd, libc::F_DUPFD_CLOEXEC, 0) };
    if copy < 0 {
        return Err(invalid_handle(format!("file descriptor {fd}: {}", std::io::Error::last_os_error())));
    }
    // SAFETY: the copy is new, so nothing else owns it.
    let memory = Memory::import(unsafe { OwnedFd::from_raw_fd(copy) }, size).map_err(invalid_handle)?;
    // SAFETY: the application has handed it over.
    drop(unsafe { OwnedFd::from_raw_fd(fd) });
    Ok(memory)
}

/// None if the allocation is an ordinary one.
pub fn allocate(info: &Valid<vk::MemoryAllocateInfo>) -> Option<Result<Memory>> {
    let size = info.allocation_size;
    if let Some(file) = info.next::<vk::ImportMemoryFdInfoKHR>().filter(|file| !file.handle_type.is_empty()) {
        return Some(import(file.fd, size));
    }
    if let Some(host) = info.next::<vk::ImportMemoryHostPointerInfoEXT>().filter(|host| !host.handle_type.is_empty()) {
        return Some(Ok(Memory::borrowed(host.p_host_pointer as u64, size)));
    }
    let export = info.next::<vk::ExportMemoryAllocateInfo>()?;
    export.handle_types.contains(Handles::OPAQUE_FD).then(|| Ok(Memory::exportable(size)?))
}

pub fn get_fd(_: &Device, info: &Valid<vk::MemoryGetFdInfoKHR>, out: Out<RawFd>) -> Result {
    export(object!(info.memory), out)
}

pub fn export(memory: &Memory, out: Out<RawFd>) -> Result {
    let fd = memory.export().map_err(|error| Failure::new(vk::Result::ERROR_TOO_MANY_OBJECTS, error))?;
    give(out, fd.into_raw_fd())
}

/// This may not be asked of opaque descriptors, which are the only kind that we import.
pub fn get_fd_properties(_: &Device, handle_type: Handles, _: RawFd, _: *mut vk::MemoryFdPropertiesKHR) -> Result {
    Err(invalid_handle(format!("{handle_type:?} handles have no properties")))
}

pub fn get_pointer_properties(
    _: &Device,
    handle_type: Handles,
    _pointer: *const c_void,
    out: &mut vk::MemoryHostPointerPropertiesEXT,
) -> Result {
    if handle_type != Handles::HOST_ALLOCATION_EXT {
        return Err(vk::Result::ERROR_INVALID_EXTERNAL_HANDLE.into());
    }
    out.memory_type_bits = MEMORY_TYPE_BITS;
    Ok(())
}
