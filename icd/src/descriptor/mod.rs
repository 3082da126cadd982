//! The ways of giving descriptors to shaders: sets, and heaps.

pub mod heap;
pub mod layout;
pub mod set;
pub mod write;

use tachylite::resource::{BufferDescriptor, DescriptorWords};

const NULL_DESCRIPTOR: DescriptorWords = [0; 4];

fn buffer_descriptor(address: u64, size: u64) -> DescriptorWords {
    bytemuck::cast(BufferDescriptor::new(address, size))
}
