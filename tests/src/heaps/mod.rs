//! Descriptor heaps, with the output of each compiler.

#[path = "../../examples/descriptor_heap.rs"]
mod example;
mod glsl;
mod hlsl;
mod root_signature;

use crate::prelude::*;

#[test]
fn the_example_runs() -> Result<()> {
    example::main()
}

/// One row of texels that count up from `first`. Sampled past the right edge, it tells which sampler was used.
fn counting(t: &Case, first: u16, width: u16) -> Result<Image> {
    let texels = Vec::from_iter((first..first + width).map(f32::from));
    t.image(ImageDesc::d2(Format::R32_SFLOAT, width.into(), 1))?.with_texels(&texels)
}

fn numbers(t: &Case, first: u32, count: u32) -> Result<Buffer> {
    t.buffer_from(&Vec::from_iter(first..first + count))
}

/// The first repeats, and the second clamps.
fn samplers() -> [vk::SamplerCreateInfo<'static>; 2] {
    [Wrap::REPEAT, Wrap::CLAMP_TO_EDGE].map(|wrap| sampler_info(Filter::NEAREST, wrap))
}

/// The size of a slot that holds any resource, and of a sampler.
fn slot_sizes(t: &Case) -> [u64; 2] {
    let sizes: headers::PhysicalDeviceDescriptorHeapPropertiesEXT = t.extended_properties();
    [sizes.image_descriptor_size.max(sizes.buffer_descriptor_size), sizes.sampler_descriptor_size]
}

/// Heaps of these resources and both samplers. What lies between and after the descriptors is garbage.
fn heaps_of(t: &Case, resources: &[Descriptor], [resource_stride, sampler_stride]: [u64; 2]) -> Result<Heaps> {
    let heaps = t.heaps(256, 32)?;
    for heap in [heaps.resources(), heaps.samplers()] {
        heap.write(&vec![0xa5u8; heap.size() as usize]);
    }
    (0..).zip(resources).try_for_each(|(slot, resource)| heaps.write(slot * resource_stride, resource))?;
    (0..).zip(samplers()).try_for_each(|(slot, sampler)| heaps.write_sampler(slot * sampler_stride, &sampler))?;
    Ok(heaps)
}

fn run_one_group(t: &Case, shader: Shader, heaps: &Heaps) -> Result<()> {
    let pipeline = t.compute(shader).heaps(&[]).build()?;
    t.run(|cmd| _ = cmd.bind_heaps(heaps).bind(&pipeline).dispatch(1, 1, 1))
}
