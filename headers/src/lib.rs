//! The parts of Vulkan 1.4, `VK_EXT_descriptor_heap` and `VK_KHR_shader_untyped_pointers` that ash 0.38 lacks.
//!
//! Names and layouts follow ash. Structures have public fields and a `Default` that sets `s_type`, and they work with
//! ash's `push_next`. New values of ash's own enumerations and flags are free constants with their C names, less `VK_`.

#[macro_use]
mod macros;

mod commands;
mod constants;
#[cfg(test)]
mod layout_test;
mod structures;

pub use commands::*;
pub use constants::*;
pub use structures::*;
