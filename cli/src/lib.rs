//! The parts of the `tachylite` command that work on any Vulkan device.

pub mod scene;
