//! Images and their views.

use crate::{Device, Owned, format};
use anyhow::{Context, Result};
use ash::vk::{self, FormatFeatureFlags as Feature, ImageUsageFlags as Usage, ImageViewType as Kind};

#[derive(Clone, Copy, Debug)]
pub struct ImageDesc {
    pub kind: Kind,
    pub format: vk::Format,
    pub extent: [u32; 3],
    pub levels: u32,
    pub layers: u32,
    pub samples: u32,
    /// `None` takes every usage that the format allows. Transfers are always allowed.
    pub usage: Option<Usage>,
    pub flags: vk::ImageCreateFlags,
    pub tiling: vk::ImageTiling,
}

impl ImageDesc {
    pub fn d1(format: vk::Format, width: u32) -> Self {
        Self { kind: Kind::TYPE_1D, ..Self::d2(format, width, 1) }
    }

    pub fn d2(format: vk::Format, width: u32, height: u32) -> Self {
        let (kind, extent, flags, tiling) = (Kind::TYPE_2D, [width, height, 1], Default::default(), Default::default());
        Self { kind, format, extent, levels: 1, layers: 1, samples: 1, usage: None, flags, tiling }
    }

    pub fn d3(format: vk::Format, width: u32, height: u32, depth: u32) -> Self {
        Self { kind: Kind::TYPE_3D, extent: [width, height, depth], ..Self::d2(format, width, height) }
    }

    pub fn cube(format: vk::Format, side: u32) -> Self {
        Self {
            kind: Kind::CUBE,
            layers: 6,
            flags: vk::ImageCreateFlags::CUBE_COMPATIBLE,
            ..Self::d2(format, side, side)
        }
    }

    /// An array of `count` such images or cubes.
    pub fn array(self, count: u32) -> Self {
        let kind = match self.kind {
            Kind::TYPE_1D => Kind::TYPE_1D_ARRAY,
            Kind::CUBE => Kind::CUBE_ARRAY,
            _ => Kind::TYPE_2D_ARRAY,
        };
        Self { kind, layers: self.layers * count, ..self }
    }

    pub fn levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// Every level down to one texel.
    pub fn mipmapped(self) -> Self {
        self.levels(self.extent.into_iter().fold(1, u32::max).ilog2() + 1)
    }

    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    pub fn usage(self, usage: Usage) -> Self {
        Self { usage: Some(usage), ..self }
    }

    pub fn flags(self, flags: vk::ImageCreateFlags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    fn image_type(&self) -> vk::ImageType {
        match self.kind {
            Kind::TYPE_1D | Kind::TYPE_1D_ARRAY => vk::ImageType::TYPE_1D,
            Kind::TYPE_3D => vk::ImageType::TYPE_3D,
            _ => vk::ImageType::TYPE_2D,
        }
    }

    fn allowed_usage(&self, properties: vk::FormatProperties) -> Usage {
        let linear = self.tiling == vk::ImageTiling::LINEAR;
        let features = if linear { properties.linear_tiling_features } else { properties.optimal_tiling_features };
        [
            (Feature::SAMPLED_IMAGE, Usage::SAMPLED),
            (Feature::STORAGE_IMAGE, if self.samples == 1 { Usage::STORAGE } else { Usage::empty() }),
            (Feature::COLOR_ATTACHMENT, Usage::COLOR_ATTACHMENT | Usage::INPUT_ATTACHMENT),
            (Feature::DEPTH_STENCIL_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::INPUT_ATTACHMENT),
        ]
        .into_iter()
        .filter(|(feature, _)| features.contains(*feature))
        .fold(Usage::empty(), |all, (_, usage)| all | usage)
    }
}

/// A view of an image, at first of all of it. Copies and attachments use the view's first level and all its layers.
#[derive(Clone)]
pub struct Image {
    pub(crate) raw: Owned<vk::Image>,
    /// A null handle if the image is only for transfers.
    pub(crate) view: Owned<vk::ImageView>,
    pub(crate) info: vk::ImageViewCreateInfo<'static>,
    desc: ImageDesc,
}

impl Device {
    /// An image of undefined contents.
    pub fn image(&self, mut desc: ImageDesc) -> Result<Image> {
        let usage = desc.usage.unwrap_or_else(|| desc.allowed_usage(self.format_properties(desc.format)));
        desc.usage = Some(usage);
        let [width, height, depth] = desc.extent;
        let info = vk::ImageCreateInfo::default()
            .flags(desc.flags)
            .image_type(desc.image_type())
            .format(desc.format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(desc.levels)
            .array_layers(desc.layers)
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .tiling(desc.tiling)
            .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        let api = self.raw();
        // SAFETY: the image is bound once, to memory that it keeps alive.
        let raw = unsafe {
            let image = api.create_image(&info, None).with_context(|| format!("creating {desc:?}"))?;
            let raw = self.own(image, ash::Device::destroy_image);
            api.bind_image_memory(
                image,
                raw.keep(&self.allocate(api.get_image_memory_requirements(image), false)?),
                0,
            )?;
            raw
        };
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(format::aspects(desc.format))
            .level_count(desc.levels)
            .layer_count(desc.layers);
        let to_general = [vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .new_layout(vk::ImageLayout::GENERAL)
            .image(*raw)
            .subresource_range(range)];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&to_general);
        // SAFETY: the image outlives `run`, which waits.
        self.run(|cmd| unsafe { api.cmd_pipeline_barrier2(cmd.raw(), &dependency) })?;
        let info = vk::ImageViewCreateInfo::default().image(*raw).view_type(desc.kind).format(desc.format);
        Image::new(raw, desc, info.subresource_range(range))
    }
}

impl Image {
    fn new(raw: Owned<vk::Image>, desc: ImageDesc, info: vk::ImageViewCreateInfo<'static>) -> Result<Self> {
        let device = raw.device();
        let viewable = desc.usage.is_some_and(|usage| usage.intersects(!(Usage::TRANSFER_SRC | Usage::TRANSFER_DST)));
        // SAFETY: the view keeps its image alive, and destroying a null handle does nothing.
        let view = unsafe {
            let view = if viewable { device.raw().create_image_view(&info, None)? } else { vk::ImageView::null() };
            device.own(view, ash::Device::destroy_image_view)
        };
        view.keep(&raw);
        Ok(Self { raw, view, info, desc })
    }

    /// Another view of the same image, with any change of type, format, swizzle or range.
    pub fn view(&self, change: impl FnOnce(&mut vk::ImageViewCreateInfo<'static>)) -> Result<Self> {
        let mut info = self.info;
        change(&mut info);
        Self::new(self.raw.clone(), self.desc, info)
    }

    /// One level, counted from the image's first.
    pub fn level(&self, level: u32) -> Result<Self> {
        self.view(|info| info.subresource_range = info.subresource_range.base_mip_level(level).level_count(1))
    }

    /// One layer or cube face, counted from the image's first.
    pub fn layer(&self, layer: u32) -> Result<Self> {
        self.view(|info| {
            info.view_type =
                if self.desc.image_type() == vk::ImageType::TYPE_1D { Kind::TYPE_1D } else { Kind::TYPE_2D };
            info.subresource_range = info.subresource_range.base_array_layer(layer).layer_count(1);
        })
    }

    /// Depth or stencil alone, as sampling and buffer copies need.
    pub fn aspect(&self, aspect: vk::ImageAspectFlags) -> Result<Self> {
        self.view(|info| info.subresource_range.aspect_mask = aspect)
    }

    pub fn raw(&self) -> vk::Image {
        *self.raw
    }

    pub fn raw_view(&self) -> vk::ImageView {
        *self.view
    }

    /// The description of the whole image.
    pub fn desc(&self) -> &ImageDesc {
        &self.desc
    }

    pub fn format(&self) -> vk::Format {
        self.info.format
    }

    pub fn range(&self) -> vk::ImageSubresourceRange {
        self.info.subresource_range
    }

    /// The size of the view's first level.
    pub fn extent(&self) -> [u32; 3] {
        self.desc.extent.map(|side| (side >> self.range().base_mip_level).max(1))
    }

    /// The view's first level, as copies name it.
    pub fn layers(&self) -> vk::ImageSubresourceLayers {
        let vk::ImageSubresourceRange { aspect_mask, base_mip_level, base_array_layer, layer_count, .. } = self.range();
        vk::ImageSubresourceLayers { aspect_mask, mip_level: base_mip_level, base_array_layer, layer_count }
    }
}
