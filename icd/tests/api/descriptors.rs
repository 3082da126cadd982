//! The ways of filling a descriptor set agree on where everything is.

use super::device_with;
use ash::vk::{self, DescriptorType as Type};
use std::mem::offset_of;
use tachylite_kit::shader;

/// What the template describes.
#[repr(C)]
struct Data {
    inline: [u32; 5],
    buffers: [vk::DescriptorBufferInfo; 3],
}

fn binding(number: u32, kind: Type, count: u32) -> vk::DescriptorSetLayoutBinding<'static> {
    let stage_flags = vk::ShaderStageFlags::COMPUTE;
    vk::DescriptorSetLayoutBinding {
        binding: number,
        descriptor_type: kind,
        descriptor_count: count,
        stage_flags,
        ..Default::default()
    }
}

#[test]
fn templates_copies_pushes_and_dynamic_offsets_reach_a_secondary_dispatch() {
    let device = device_with(&[ash::khr::push_descriptor::NAME, ash::ext::mutable_descriptor_type::NAME]);
    let (raw, push) = (device.raw(), ash::khr::push_descriptor::Device::new(device.instance(), device.raw()));
    let source = device.buffer_from(&Vec::from_iter(100..132u32)).unwrap();
    let results = device.buffer_from(&[0u32; 6]).unwrap();
    let word =
        |index: u64| vk::DescriptorBufferInfo { buffer: source.raw(), offset: source.offset() + 4 * index, range: 4 };
    let data = Data { inline: [1, 2, 3, 4, 5], buffers: [4, 8, 12].map(word) };

    let bindings = [
        binding(0, Type::INLINE_UNIFORM_BLOCK, 20),
        binding(2, Type::STORAGE_BUFFER_DYNAMIC, 1),
        binding(3, Type::MUTABLE_EXT, 2),
    ];
    let pushed_bindings = [binding(0, Type::STORAGE_BUFFER, 1), binding(1, Type::UNIFORM_BUFFER, 1)];
    let kinds: [&[Type]; 3] = [&[], &[], &[Type::STORAGE_BUFFER, Type::COMBINED_IMAGE_SAMPLER]];
    let lists = kinds.map(|kinds| vk::MutableDescriptorTypeListEXT::default().descriptor_types(kinds));
    let mut mutable = vk::MutableDescriptorTypeCreateInfoEXT::default().mutable_descriptor_type_lists(&lists);
    let stride = size_of::<vk::DescriptorBufferInfo>();
    let entry = |dst_binding, descriptor_type, descriptor_count, offset| vk::DescriptorUpdateTemplateEntry {
        dst_binding,
        dst_array_element: 0,
        descriptor_count,
        descriptor_type,
        offset,
        stride,
    };
    let entries = [
        entry(0, Type::INLINE_UNIFORM_BLOCK, 20, offset_of!(Data, inline)),
        entry(2, Type::STORAGE_BUFFER_DYNAMIC, 1, offset_of!(Data, buffers)),
        entry(3, Type::STORAGE_BUFFER, 2, offset_of!(Data, buffers) + stride),
    ];
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default();
        let pushed = info.flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR).bindings(&pushed_bindings);
        let layouts = [info.bindings(&bindings).push_next(&mut mutable), pushed]
            .map(|info| raw.create_descriptor_set_layout(&info, None).unwrap());
        let layout =
            raw.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts), None).unwrap();
        let pool = raw.create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(2), None).unwrap();
        let both = [layouts[0]; 2];
        let sets = raw
            .allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&both),
            )
            .unwrap();

        let info = vk::DescriptorUpdateTemplateCreateInfo::default().descriptor_update_entries(&entries);
        let template = raw.create_descriptor_update_template(&info.descriptor_set_layout(layouts[0]), None).unwrap();
        raw.update_descriptor_set_with_template(sets[0], template, (&raw const data).cast());
        let copies = bindings.map(|vk::DescriptorSetLayoutBinding { binding, descriptor_count, .. }| {
            let (src_set, dst_set) = (sets[0], sets[1]);
            vk::CopyDescriptorSet {
                src_set,
                dst_set,
                src_binding: binding,
                dst_binding: binding,
                descriptor_count,
                ..Default::default()
            }
        });
        raw.update_descriptor_sets(&[], &copies);

        let shader = shader!("gather.comp");
        let mut code = vk::ShaderModuleCreateInfo::default().code(shader.words());
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.push_next(&mut code)).layout(layout);
        let pipeline = raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0];

        let command_pool = raw.create_command_pool(&Default::default(), None).unwrap();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(command_pool).command_buffer_count(1);
        let secondary = raw.allocate_command_buffers(&info.level(vk::CommandBufferLevel::SECONDARY)).unwrap()[0];
        let (inheritance, point) = (Default::default(), vk::PipelineBindPoint::COMPUTE);
        raw.begin_command_buffer(secondary, &vk::CommandBufferBeginInfo::default().inheritance_info(&inheritance))
            .unwrap();
        raw.cmd_bind_pipeline(secondary, point, pipeline);
        raw.cmd_bind_descriptor_sets(secondary, point, layout, 0, &sets[1..], &[64]);
        let whole = vk::DescriptorBufferInfo { buffer: results.raw(), offset: results.offset(), range: vk::WHOLE_SIZE };
        // The second push must keep the first.
        for (binding, buffer) in pushed_bindings.into_iter().zip([[whole], [word(28)]]) {
            let write =
                vk::WriteDescriptorSet::default().dst_binding(binding.binding).descriptor_type(binding.descriptor_type);
            push.cmd_push_descriptor_set(secondary, point, layout, 1, &[write.buffer_info(&buffer)]);
        }
        raw.cmd_dispatch(secondary, 1, 1, 1);
        raw.end_command_buffer(secondary).unwrap();
        device.run(|cmd| raw.cmd_execute_commands(cmd.raw(), &[secondary])).unwrap();

        raw.destroy_command_pool(command_pool, None);
        raw.destroy_pipeline(pipeline, None);
        raw.destroy_descriptor_update_template(template, None);
        raw.destroy_descriptor_pool(pool, None);
        raw.destroy_pipeline_layout(layout, None);
        layouts.into_iter().for_each(|layout| raw.destroy_descriptor_set_layout(layout, None));
    }
    assert_eq!(results.read::<u32>(), [2, 5, 120, 108, 112, 128]);
}
