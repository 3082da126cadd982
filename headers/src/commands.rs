//! Function-pointer types, and a table of those that every device with heaps has.

#![allow(non_camel_case_types)]

use crate::structures::*;
use ash::vk;

pub type PFN_vkWriteSamplerDescriptorsEXT = unsafe extern "system" fn(
    device: vk::Device,
    sampler_count: u32,
    p_samplers: *const vk::SamplerCreateInfo<'_>,
    p_descriptors: *const HostAddressRangeEXT,
) -> vk::Result;

pub type PFN_vkWriteResourceDescriptorsEXT = unsafe extern "system" fn(
    device: vk::Device,
    resource_count: u32,
    p_resources: *const ResourceDescriptorInfoEXT<'_>,
    p_descriptors: *const HostAddressRangeEXT,
) -> vk::Result;

pub type PFN_vkCmdBindSamplerHeapEXT =
    unsafe extern "system" fn(command_buffer: vk::CommandBuffer, p_bind_info: *const BindHeapInfoEXT<'_>);

pub type PFN_vkCmdBindResourceHeapEXT =
    unsafe extern "system" fn(command_buffer: vk::CommandBuffer, p_bind_info: *const BindHeapInfoEXT<'_>);

pub type PFN_vkCmdPushDataEXT =
    unsafe extern "system" fn(command_buffer: vk::CommandBuffer, p_push_data_info: *const PushDataInfoEXT<'_>);

pub type PFN_vkGetImageOpaqueCaptureDataEXT = unsafe extern "system" fn(
    device: vk::Device,
    image_count: u32,
    p_images: *const vk::Image,
    p_datas: *mut HostAddressRangeEXT,
) -> vk::Result;

pub type PFN_vkGetPhysicalDeviceDescriptorSizeEXT = unsafe extern "system" fn(
    physical_device: vk::PhysicalDevice,
    descriptor_type: vk::DescriptorType,
) -> vk::DeviceSize;

pub type PFN_vkRegisterCustomBorderColorEXT = unsafe extern "system" fn(
    device: vk::Device,
    p_border_color: *const vk::SamplerCustomBorderColorCreateInfoEXT<'_>,
    request_index: vk::Bool32,
    p_index: *mut u32,
) -> vk::Result;

pub type PFN_vkUnregisterCustomBorderColorEXT = unsafe extern "system" fn(device: vk::Device, index: u32);

/// The device commands of `VK_EXT_descriptor_heap` that depend on no other feature.
#[derive(Clone, Copy)]
pub struct DescriptorHeapDeviceFn {
    pub write_sampler_descriptors_ext: PFN_vkWriteSamplerDescriptorsEXT,
    pub write_resource_descriptors_ext: PFN_vkWriteResourceDescriptorsEXT,
    pub cmd_bind_sampler_heap_ext: PFN_vkCmdBindSamplerHeapEXT,
    pub cmd_bind_resource_heap_ext: PFN_vkCmdBindResourceHeapEXT,
    pub cmd_push_data_ext: PFN_vkCmdPushDataEXT,
}

impl DescriptorHeapDeviceFn {
    /// Gives `None` if the device was created without the extension.
    pub fn load(instance: &ash::Instance, device: &ash::Device) -> Option<Self> {
        macro_rules! load {
            ($name:literal as $ty:ty) => {
                // SAFETY: the name is terminated, and the registry gives the command of that name this type.
                unsafe {
                    let function = instance.get_device_proc_addr(device.handle(), $name.as_ptr())?;
                    std::mem::transmute::<unsafe extern "system" fn(), $ty>(function)
                }
            };
        }
        Some(Self {
            write_sampler_descriptors_ext: load!(c"vkWriteSamplerDescriptorsEXT" as PFN_vkWriteSamplerDescriptorsEXT),
            write_resource_descriptors_ext: load!(
                c"vkWriteResourceDescriptorsEXT" as PFN_vkWriteResourceDescriptorsEXT
            ),
            cmd_bind_sampler_heap_ext: load!(c"vkCmdBindSamplerHeapEXT" as PFN_vkCmdBindSamplerHeapEXT),
            cmd_bind_resource_heap_ext: load!(c"vkCmdBindResourceHeapEXT" as PFN_vkCmdBindResourceHeapEXT),
            cmd_push_data_ext: load!(c"vkCmdPushDataEXT" as PFN_vkCmdPushDataEXT),
        })
    }
}
