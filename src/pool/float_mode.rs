//! Results must not depend on the rounding, flushing or trapping that the application has chosen.

use std::{arch::asm, marker::PhantomData};

/// Puts this thread in the default floating-point mode, and restores its own mode when dropped.
pub struct DefaultFloatMode {
    previous: Control,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl DefaultFloatMode {
    pub fn enter() -> DefaultFloatMode {
        DefaultFloatMode { previous: exchange(DEFAULT), stays_on_its_thread: PhantomData }
    }
}

impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        exchange(self.previous);
    }
}

#[cfg(target_arch = "x86_64")]
type Control = u32;
#[cfg(target_arch = "x86_64")]
const DEFAULT: Control = 0x1f80;

#[cfg(target_arch = "x86_64")]
fn exchange(control: Control) -> Control {
    let mut previous = 0;
    // SAFETY: both operands point at live words, and the new mode is the default or one that the thread had before.
    unsafe { asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut previous, in(reg) &control, options(nostack)) };
    previous
}

#[cfg(target_arch = "aarch64")]
type Control = u64;
#[cfg(target_arch = "aarch64")]
const DEFAULT: Control = 0;

#[cfg(target_arch = "aarch64")]
fn exchange(control: Control) -> Control {
    let previous;
    // SAFETY: the new mode is the default or one that the thread had before.
    unsafe { asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) previous, in(reg) control, options(nostack)) };
    previous
}
