//! Compute shaders against plain Rust models.

#[macro_use]
mod probe;

mod arithmetic;
mod cooperation;
mod corners;
mod resources;
mod structure;

use crate::prelude::*;

/// Runs a row of workgroups with one descriptor set.
pub fn dispatch(t: &Case, shader: Shader, descriptors: &[Descriptor], groups: u32) -> Result<()> {
    let set = t.descriptor_set(descriptors)?;
    let pipeline = t.compute(shader).sets(&[&set]).build()?;
    t.run(|cmd| _ = cmd.bind(&pipeline).bind_set(0, &set).dispatch(groups, 1, 1))
}
