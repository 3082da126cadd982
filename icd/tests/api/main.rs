//! The parts of the API that need no shader, called without a loader.

// Each test is a sequence of valid Vulkan calls, unless it says otherwise.
#![allow(clippy::undocumented_unsafe_blocks)]

mod discovery;
mod objects;
mod render_passes;
mod synchronization;

use tachylite_kit::{Device, Options};

fn device() -> Device {
    Device::open(tachylite_icd::entry(), &Options::default()).unwrap()
}
