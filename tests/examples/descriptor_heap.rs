//! Samples two textures through `VK_EXT_descriptor_heap`. The shader is `shaders/example.comp`.
//!
//! The kit makes the device, the buffers, the images and the pipeline. The heaps' own calls are all written out.

use tachylite_kit::{headers::*, *};

pub fn main() -> Result<()> {
    let device = Device::open(tachylite_icd::entry(), &Options::default())?;
    let values = sample(&device)?;
    println!("{} read {values:?}", device.name());
    assert_eq!(values, [10.0, 100.0, 15.0, 150.0]);
    Ok(())
}

fn sample(device: &Device) -> Result<Vec<f32>> {
    let (api, handle) = (device.heap_functions()?, device.raw().handle());
    let sizes: PhysicalDeviceDescriptorHeapPropertiesEXT = device.extended_properties();
    let texture = |texels: [f32; 2]| device.image(ImageDesc::d2(vk::Format::R32_SFLOAT, 2, 1))?.with_texels(&texels);
    let (textures, results) = ([texture([10.0, 20.0])?, texture([100.0, 200.0])?], device.buffer(16)?);

    // A heap is a buffer. Tachylite needs no reserved range in it, and all its descriptors have one size.
    let size = sizes.image_descriptor_size;
    let heap = |slots| device.buffer_with_usage(slots * size as usize, BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT);
    let (resources, samplers) = (heap(3)?, heap(1)?);
    let slot = |heap: &Buffer, index| HostAddressRangeEXT {
        address: heap.slice(index * size, size).host_pointer().cast(),
        size: size as usize,
    };
    let write_resource = |index, ty, data| {
        let info = ResourceDescriptorInfoEXT { ty, data, ..Default::default() };
        // SAFETY: the slot is mapped memory, and `data` points to the structure that `ty` asks for.
        unsafe { (api.write_resource_descriptors_ext)(handle, 1, &info, &slot(&resources, index)) }.result()
    };

    // Descriptors are written straight from create infos: there are no view or sampler objects.
    for (index, texture) in (0..).zip(&textures) {
        let view = vk::ImageViewCreateInfo::default().image(texture.raw()).view_type(vk::ImageViewType::TYPE_2D);
        let view = view.format(texture.format()).subresource_range(texture.range());
        let image = ImageDescriptorInfoEXT { p_view: &view, layout: vk::ImageLayout::GENERAL, ..Default::default() };
        write_resource(index, vk::DescriptorType::SAMPLED_IMAGE, ResourceDescriptorDataEXT { p_image: &image })?;
    }
    let range = |buffer: &Buffer| DeviceAddressRangeEXT { address: buffer.address(), size: buffer.size() };
    write_resource(
        2,
        vk::DescriptorType::STORAGE_BUFFER,
        ResourceDescriptorDataEXT { p_address_range: &range(&results) },
    )?;
    let sampler = sampler_info(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE);
    // SAFETY: the slot is mapped memory.
    unsafe { (api.write_sampler_descriptors_ext)(handle, 1, &sampler, &slot(&samplers, 0)) }.result()?;

    // The pipeline has VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT, and no layout.
    let pipeline = device.compute(shader!("example.comp")).heaps(&[]).build()?;
    let bind = |heap| BindHeapInfoEXT { heap_range: range(heap), ..Default::default() };
    let results_slot = 2u32;
    let data = HostAddressRangeConstEXT { address: (&raw const results_slot).cast(), size: 4 };
    device.run(|cmd| {
        // SAFETY: the command buffer is recording, and the heaps outlive `run`, which waits.
        unsafe {
            (api.cmd_bind_resource_heap_ext)(cmd.raw(), &bind(&resources));
            (api.cmd_bind_sampler_heap_ext)(cmd.raw(), &bind(&samplers));
            (api.cmd_push_data_ext)(cmd.raw(), &PushDataInfoEXT { offset: 0, data, ..Default::default() });
        }
        cmd.bind(&pipeline).dispatch(1, 1, 1);
    })?;
    Ok(results.read())
}
