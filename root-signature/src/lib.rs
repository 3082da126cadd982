//! HLSL root signatures, and the `VK_EXT_descriptor_heap` mappings that bind a shader's registers as they describe.
//!
//! ```
//! use tachylite_root_signature::{RootSignature, SlotSizes, Stage, Version, VulkanMappings};
//!
//! let signature = RootSignature::parse("DescriptorTable(SRV(t0, numDescriptors = 8)), CBV(b0)", Version::V1_1)?;
//! let layout = signature.layout(SlotSizes { resource: 16, sampler: 16 })?;
//! // The table's first slot is pushed at byte 8, and the buffer's address at byte 0.
//! assert_eq!(layout.push_ranges, [8..12, 0..8]);
//!
//! let mappings = VulkanMappings::new(layout.mappings(Stage::Compute));
//! let mut info = mappings.info();
//! let stage = ash::vk::PipelineShaderStageCreateInfo::default().push_next(&mut info);
//! # Ok::<(), tachylite_root_signature::Error>(())
//! ```

mod arguments;
mod error;
mod keywords;
mod layout;
mod model;
mod parse;
mod print;
mod syntax;
mod validate;
mod vulkan;

pub use error::{Error, Position};
pub use keywords::*;
pub use layout::{Layout, Mapping, SlotSizes, Source};
pub use model::*;
pub use vulkan::VulkanMappings;
