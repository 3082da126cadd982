//! Executable memory, which is never writable at the same time.

use crate::{Error, Result};
use memmap2::{Mmap, MmapMut};

/// Machine code at the start of pages of its own.
pub struct Executable(Mmap);

impl Executable {
    pub fn new(code: &[u8]) -> Result<Executable> {
        let mut pages = MmapMut::map_anon(code.len())
            .map_err(|error| Error::OutOfMemory(format!("{} bytes for machine code: {error}", code.len())))?;
        pages.copy_from_slice(code);
        let pages = pages.make_exec().map_err(|error| match error.kind() {
            std::io::ErrorKind::OutOfMemory => Error::OutOfMemory(format!("a mapping for machine code: {error}")),
            _ => Error::Unsupported(format!("the system denies executable memory, which shaders need: {error}")),
        })?;
        #[cfg(target_arch = "aarch64")]
        {
            unsafe extern "C" {
                fn __clear_cache(start: *const u8, end: *const u8);
            }
            let range = pages.as_ptr_range();
            // SAFETY: the range is mapped.
            unsafe { __clear_cache(range.start, range.end) };
        }
        Ok(Executable(pages))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// # Safety
    /// The code is a routine, and the arguments are what it expects.
    #[inline]
    pub unsafe fn call(&self, context: *const u8, scratch: *mut u8) {
        type Entry = unsafe extern "C" fn(*const u8, *mut u8);
        // SAFETY: the barrier only discards instructions that this core fetched before another one wrote the code.
        #[cfg(target_arch = "aarch64")]
        unsafe {
            std::arch::asm!("isb", options(nostack, preserves_flags))
        };
        // SAFETY: the caller vouches for the code, which stays mapped while it is borrowed.
        unsafe { std::mem::transmute::<*const u8, Entry>(self.0.as_ptr())(context, scratch) }
    }
}
