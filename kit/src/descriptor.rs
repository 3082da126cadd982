//! Samplers, descriptors and descriptor sets.

use crate::{Buffer, Device, Image, Owned};
use anyhow::Result;
use ash::vk::{self, DescriptorType as Type};

/// A sampler that uses `filter` within and between all levels. ash's builder methods change the rest.
pub fn sampler_info(filter: vk::Filter, wrap: vk::SamplerAddressMode) -> vk::SamplerCreateInfo<'static> {
    vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(filter.as_raw()))
        .address_mode_u(wrap)
        .address_mode_v(wrap)
        .address_mode_w(wrap)
        .max_lod(vk::LOD_CLAMP_NONE)
}

pub type Sampler = Owned<vk::Sampler>;

/// A resource and the way a shader sees it, for a set or a heap.
#[derive(Clone)]
pub struct Descriptor {
    pub(crate) ty: Type,
    pub(crate) resource: Resource,
}

#[derive(Clone)]
pub(crate) enum Resource {
    Sampler(Sampler),
    Image(Image, Option<Sampler>),
    Buffer(Buffer),
    Texels(Buffer, vk::Format),
}

impl Resource {
    fn typed(self, ty: Type) -> Descriptor {
        Descriptor { ty, resource: self }
    }
}

impl Sampler {
    pub fn descriptor(&self) -> Descriptor {
        Resource::Sampler(self.clone()).typed(Type::SAMPLER)
    }
}

impl Image {
    pub fn sampled(&self) -> Descriptor {
        Resource::Image(self.clone(), None).typed(Type::SAMPLED_IMAGE)
    }

    pub fn with_sampler(&self, sampler: &Sampler) -> Descriptor {
        Resource::Image(self.clone(), Some(sampler.clone())).typed(Type::COMBINED_IMAGE_SAMPLER)
    }

    pub fn storage(&self) -> Descriptor {
        Resource::Image(self.clone(), None).typed(Type::STORAGE_IMAGE)
    }

    pub fn input(&self) -> Descriptor {
        Resource::Image(self.clone(), None).typed(Type::INPUT_ATTACHMENT)
    }
}

impl Buffer {
    pub fn uniform(&self) -> Descriptor {
        Resource::Buffer(self.clone()).typed(Type::UNIFORM_BUFFER)
    }

    pub fn storage(&self) -> Descriptor {
        Resource::Buffer(self.clone()).typed(Type::STORAGE_BUFFER)
    }

    pub fn uniform_dynamic(&self) -> Descriptor {
        Resource::Buffer(self.clone()).typed(Type::UNIFORM_BUFFER_DYNAMIC)
    }

    pub fn storage_dynamic(&self) -> Descriptor {
        Resource::Buffer(self.clone()).typed(Type::STORAGE_BUFFER_DYNAMIC)
    }

    pub fn uniform_texels(&self, format: vk::Format) -> Descriptor {
        Resource::Texels(self.clone(), format).typed(Type::UNIFORM_TEXEL_BUFFER)
    }

    pub fn storage_texels(&self, format: vk::Format) -> Descriptor {
        Resource::Texels(self.clone(), format).typed(Type::STORAGE_TEXEL_BUFFER)
    }
}

/// A set with its own pool and layout. Sets of the same types and counts fit the same pipelines.
#[derive(Clone)]
pub struct DescriptorSet {
    pub(crate) pool: Owned<vk::DescriptorPool>,
    pub(crate) layout: Owned<vk::DescriptorSetLayout>,
    raw: vk::DescriptorSet,
}

/// The types in the array, if it has several.
fn mutable_types(array: &[Descriptor]) -> Vec<Type> {
    let types = std::collections::BTreeSet::from_iter(array.iter().map(|descriptor| descriptor.ty));
    if types.len() > 1 { Vec::from_iter(types) } else { Vec::new() }
}

impl Device {
    pub fn sampler(&self, info: &vk::SamplerCreateInfo) -> Result<Sampler> {
        // SAFETY: the new handle is ours.
        Ok(unsafe { self.own(self.raw().create_sampler(info, None)?, ash::Device::destroy_sampler) })
    }

    /// A set with `descriptors[i]` at binding `i`.
    pub fn descriptor_set(&self, descriptors: &[Descriptor]) -> Result<DescriptorSet> {
        self.descriptor_set_of_arrays(&Vec::from_iter(descriptors.chunks(1)))
    }

    /// A set with the array `arrays[i]` at binding `i`. An empty array leaves its binding out, and one of mixed
    /// types needs `VK_EXT_mutable_descriptor_type`.
    pub fn descriptor_set_of_arrays(&self, arrays: &[&[Descriptor]]) -> Result<DescriptorSet> {
        let arrays = (0..).zip(arrays).filter(|(_, array)| !array.is_empty());
        let (bindings, sizes): (Vec<_>, Vec<_>) = (arrays.clone())
            .map(|(binding, array)| {
                let ty = if mutable_types(array).is_empty() { array[0].ty } else { Type::MUTABLE_EXT };
                let descriptor_count = array.len() as u32;
                let stages = if ty == Type::INPUT_ATTACHMENT {
                    vk::ShaderStageFlags::FRAGMENT
                } else {
                    vk::ShaderStageFlags::ALL
                };
                let binding = vk::DescriptorSetLayoutBinding::default().binding(binding).stage_flags(stages);
                let size = vk::DescriptorPoolSize { ty, descriptor_count };
                (binding.descriptor_type(ty).descriptor_count(descriptor_count), size)
            })
            .unzip();
        let mut layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let mut pool = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let types = Vec::from_iter(arrays.clone().map(|(_, array)| mutable_types(array)));
        let lists = Vec::from_iter(
            types.iter().map(|types| vk::MutableDescriptorTypeListEXT::default().descriptor_types(types)),
        );
        let mutable = vk::MutableDescriptorTypeCreateInfoEXT::default().mutable_descriptor_type_lists(&lists);
        if types.iter().any(|types| !types.is_empty()) {
            (layout.p_next, pool.p_next) = ((&raw const mutable).cast(), (&raw const mutable).cast());
        }
        let api = self.raw();
        // SAFETY: the new handles are ours, and the pool is sized for this one set.
        let set = unsafe {
            let layout = api.create_descriptor_set_layout(&layout, None)?;
            let layout = self.own(layout, ash::Device::destroy_descriptor_set_layout);
            let pool = self.own(api.create_descriptor_pool(&pool, None)?, ash::Device::destroy_descriptor_pool);
            let layouts = [pool.keep(&layout)];
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool).set_layouts(&layouts);
            DescriptorSet { raw: api.allocate_descriptor_sets(&info)?[0], pool, layout }
        };
        for (binding, array) in arrays {
            (0..).zip(*array).try_for_each(|(element, descriptor)| set.write(binding, element, descriptor))?;
        }
        Ok(set)
    }
}

impl DescriptorSet {
    pub fn raw(&self) -> vk::DescriptorSet {
        self.raw
    }

    pub fn layout(&self) -> vk::DescriptorSetLayout {
        *self.layout
    }

    /// Replaces one descriptor with another of its type.
    pub fn write(&self, binding: u32, element: u32, descriptor: &Descriptor) -> Result<()> {
        let (pool, device) = (&self.pool, self.pool.device());
        let write = vk::WriteDescriptorSet::default().dst_set(self.raw).dst_binding(binding).dst_array_element(element);
        let write = write.descriptor_type(descriptor.ty);
        // SAFETY: the pool keeps every resource that the write names.
        let update = |write: vk::WriteDescriptorSet| unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
        let image_info = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        match &descriptor.resource {
            Resource::Sampler(sampler) => update(write.image_info(&[image_info.sampler(pool.keep(sampler))])),
            Resource::Image(image, sampler) => {
                let sampler = sampler.as_ref().map(|sampler| pool.keep(sampler)).unwrap_or_default();
                update(write.image_info(&[image_info.sampler(sampler).image_view(pool.keep(&image.view))]));
            }
            Resource::Buffer(buffer) => {
                let (offset, range) = (buffer.offset(), buffer.size());
                update(write.buffer_info(&[vk::DescriptorBufferInfo {
                    buffer: pool.keep(&buffer.raw),
                    offset,
                    range,
                }]));
            }
            Resource::Texels(buffer, format) => {
                let info = vk::BufferViewCreateInfo::default().buffer(buffer.raw()).format(*format);
                let info = info.offset(buffer.offset()).range(buffer.size());
                // SAFETY: the new handle is ours, and it keeps its buffer.
                let view = unsafe {
                    device.own(device.raw().create_buffer_view(&info, None)?, ash::Device::destroy_buffer_view)
                };
                view.keep(&buffer.raw);
                update(write.texel_buffer_view(&[pool.keep(&view)]));
            }
        }
        Ok(())
    }
}
