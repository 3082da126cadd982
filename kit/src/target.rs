//! What a pass draws into, through dynamic rendering or a render pass.

use crate::{Device, Image, Owned, Recorder, format};
use anyhow::Result;
use ash::vk::{self, AttachmentLoadOp as Load, ImageAspectFlags as Aspect};

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

#[derive(Clone)]
pub struct Attachment {
    pub image: Image,
    pub load: Load,
    pub store: vk::AttachmentStoreOp,
    pub clear: vk::ClearValue,
    /// Colour is averaged. Depth and stencil take sample 0, and resolve only in dynamic rendering.
    pub resolve: Option<Image>,
}

impl Image {
    /// An attachment that starts from the image's contents.
    pub fn loaded(&self) -> Attachment {
        let store = vk::AttachmentStoreOp::STORE;
        Attachment { image: self.clone(), load: Load::LOAD, store, clear: Default::default(), resolve: None }
    }

    /// An attachment whose every pixel will be drawn.
    pub fn overwritten(&self) -> Attachment {
        Attachment { load: Load::DONT_CARE, ..self.loaded() }
    }

    pub fn cleared_to(&self, clear: vk::ClearValue) -> Attachment {
        Attachment { load: Load::CLEAR, clear, ..self.loaded() }
    }

    pub fn cleared(&self, float32: [f32; 4]) -> Attachment {
        self.cleared_to(vk::ClearValue { color: vk::ClearColorValue { float32 } })
    }

    pub fn cleared_depth(&self, depth: f32, stencil: u32) -> Attachment {
        self.cleared_to(vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil } })
    }
}

impl Attachment {
    pub fn resolve(self, into: &Image) -> Self {
        Self { resolve: Some(into.clone()), ..self }
    }

    /// Lets the contents go at the end of the pass.
    pub fn transient(self) -> Self {
        Self { store: vk::AttachmentStoreOp::DONT_CARE, ..self }
    }

    fn description(&self) -> vk::AttachmentDescription {
        vk::AttachmentDescription::default()
            .format(self.image.format())
            .samples(vk::SampleCountFlags::from_raw(self.image.desc().samples))
            .load_op(self.load)
            .store_op(self.store)
            .stencil_load_op(self.load)
            .stencil_store_op(self.store)
            .initial_layout(GENERAL)
            .final_layout(GENERAL)
    }
}

/// Indices count the target's colour attachments, and then its depth attachment.
#[derive(Clone, Debug, Default)]
pub struct Subpass {
    pub colors: Vec<u32>,
    pub inputs: Vec<u32>,
    pub depth: bool,
}

#[derive(Clone)]
struct RenderPass {
    raw: vk::RenderPass,
    framebuffer: Owned<vk::Framebuffer>,
    subpasses: Vec<Subpass>,
}

#[derive(Clone)]
pub struct Target {
    pub colors: Vec<Attachment>,
    pub depth: Option<Attachment>,
    /// The render area, and the first viewport and scissor. Like the next two, it follows the attachments at first.
    pub area: vk::Rect2D,
    pub layers: u32,
    pub samples: u32,
    /// For multiview in dynamic rendering.
    pub view_mask: u32,
    pass: Option<RenderPass>,
}

impl Target {
    pub fn new(colors: impl IntoIterator<Item = Attachment>) -> Self {
        let colors = Vec::from_iter(colors);
        Self { colors, depth: None, area: Default::default(), layers: 1, samples: 1, view_mask: 0, pass: None }.fitted()
    }

    /// Adds a depth, stencil or combined attachment.
    pub fn depth(self, depth: Attachment) -> Self {
        Self { depth: Some(depth), ..self }.fitted()
    }

    fn fitted(self) -> Self {
        let Some(Attachment { image, .. }) = self.attachments().next() else { return self };
        let [width, height, _] = image.extent();
        let (layers, samples) = (image.range().layer_count, image.desc().samples);
        Self { area: vk::Extent2D { width, height }.into(), layers, samples, ..self }
    }

    fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.colors.iter().chain(&self.depth)
    }

    pub(crate) fn depth_with(&self, aspect: Aspect) -> Option<&Attachment> {
        self.depth.as_ref().filter(|depth| format::aspects(depth.image.format()).contains(aspect))
    }

    pub(crate) fn color_count(&self, subpass: u32) -> usize {
        self.pass.as_ref().map_or(self.colors.len(), |pass| pass.subpasses[subpass as usize].colors.len())
    }

    pub fn raw_render_pass(&self) -> Option<vk::RenderPass> {
        self.pass.as_ref().map(|pass| pass.raw)
    }

    /// Draws through a render pass of one subpass, instead of dynamic rendering.
    pub fn render_pass(self, device: &Device) -> Result<Self> {
        let colors = (0..self.colors.len() as u32).collect();
        let subpass = Subpass { colors, inputs: Vec::new(), depth: self.depth.is_some() };
        self.subpasses(device, &[subpass])
    }

    /// Draws through a render pass in which each subpass depends, by region, on the one before.
    pub fn subpasses(self, device: &Device, subpasses: &[Subpass]) -> Result<Self> {
        let mut attachments: Vec<_> = self.attachments().cloned().collect();
        let mut resolve_indices = vec![vk::ATTACHMENT_UNUSED; self.colors.len()];
        for (index, color) in resolve_indices.iter_mut().zip(&self.colors) {
            if let Some(image) = &color.resolve {
                *index = attachments.len() as u32;
                attachments.push(image.overwritten());
            }
        }
        let reference = |attachment| vk::AttachmentReference { attachment, layout: GENERAL };
        let depth = reference(self.colors.len() as u32);
        let references: Vec<[Vec<_>; 3]> = (subpasses.iter())
            .map(|Subpass { colors, inputs, .. }| {
                let resolves = colors.iter().map(|&color| resolve_indices[color as usize]).collect();
                [colors, inputs, &resolves].map(|list| list.iter().copied().map(reference).collect())
            })
            .collect();
        let preserved: Vec<Vec<u32>> = (references.iter().zip(subpasses))
            .map(|(lists, subpass)| {
                let used = |i| lists.iter().flatten().chain(subpass.depth.then_some(&depth)).any(|r| r.attachment == i);
                (0..attachments.len() as u32).filter(|&i| !used(i)).collect()
            })
            .collect();
        let descriptions: Vec<_> = (references.iter().zip(&preserved).zip(subpasses))
            .map(|(([colors, inputs, resolves], preserved), subpass)| {
                let info = vk::SubpassDescription::default().input_attachments(inputs).preserve_attachments(preserved);
                let info = info.resolve_attachments(resolves).color_attachments(colors);
                if subpass.depth { info.depth_stencil_attachment(&depth) } else { info }
            })
            .collect();
        let dependencies: Vec<_> = (1..subpasses.len() as u32)
            .map(|next| vk::SubpassDependency {
                src_subpass: next - 1,
                dst_subpass: next,
                src_stage_mask: vk::PipelineStageFlags::ALL_GRAPHICS,
                dst_stage_mask: vk::PipelineStageFlags::ALL_GRAPHICS,
                src_access_mask: vk::AccessFlags::MEMORY_WRITE,
                dst_access_mask: vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE,
                dependency_flags: vk::DependencyFlags::BY_REGION,
            })
            .collect();
        let formats: Vec<_> = attachments.iter().map(Attachment::description).collect();
        let info = vk::RenderPassCreateInfo::default().attachments(&formats).subpasses(&descriptions);
        // SAFETY: the new handles are ours, and the framebuffer keeps the pass and the views.
        let pass = unsafe {
            let pass = device.raw().create_render_pass(&info.dependencies(&dependencies), None)?;
            let pass = device.own(pass, ash::Device::destroy_render_pass);
            let views: Vec<_> = attachments.iter().map(|attachment| attachment.image.raw_view()).collect();
            let info = (vk::FramebufferCreateInfo::default().render_pass(*pass).attachments(&views))
                .width(self.area.offset.x as u32 + self.area.extent.width)
                .height(self.area.offset.y as u32 + self.area.extent.height)
                .layers(self.layers);
            let framebuffer =
                device.own(device.raw().create_framebuffer(&info, None)?, ash::Device::destroy_framebuffer);
            attachments.iter().for_each(|attachment| _ = framebuffer.keep(&attachment.image.view));
            RenderPass { raw: framebuffer.keep(&pass), framebuffer, subpasses: subpasses.to_vec() }
        };
        Ok(Self { pass: Some(pass), ..self })
    }
}

impl Recorder {
    /// Begins a pass, with the viewport and the scissor on its whole area.
    pub fn begin(&mut self, target: &Target) -> &mut Self {
        self.in_render_pass = target.pass.is_some();
        match &target.pass {
            Some(pass) => self.begin_render_pass(target, pass),
            None => self.begin_rendering(target),
        };
        let vk::Rect2D { offset, extent } = target.area;
        let [x, y, width, height] = [offset.x as f32, offset.y as f32, extent.width as f32, extent.height as f32];
        self.viewport(vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }).scissor(target.area)
    }

    fn begin_render_pass(&mut self, target: &Target, pass: &RenderPass) -> &mut Self {
        let clears: Vec<_> = target.attachments().map(|attachment| attachment.clear).collect();
        let info = vk::RenderPassBeginInfo::default().render_pass(pass.raw).framebuffer(self.keep(&pass.framebuffer));
        let info = info.render_area(target.area).clear_values(&clears);
        record!(self.cmd_begin_render_pass(&info, vk::SubpassContents::INLINE))
    }

    fn begin_rendering(&mut self, target: &Target) -> &mut Self {
        let describe = |attachment: &Attachment, mode| {
            let info = vk::RenderingAttachmentInfo::default().image_view(self.keep(&attachment.image.view));
            let info = info.image_layout(GENERAL).load_op(attachment.load).store_op(attachment.store);
            let info = info.clear_value(attachment.clear);
            attachment.resolve.as_ref().map_or(info, |into| {
                info.resolve_mode(mode).resolve_image_view(self.keep(&into.view)).resolve_image_layout(GENERAL)
            })
        };
        let colors: Vec<_> = target.colors.iter().map(|color| describe(color, vk::ResolveModeFlags::AVERAGE)).collect();
        let [depth, stencil] = [Aspect::DEPTH, Aspect::STENCIL]
            .map(|aspect| target.depth_with(aspect).map(|depth| describe(depth, vk::ResolveModeFlags::SAMPLE_ZERO)));
        let mut info = vk::RenderingInfo::default().render_area(target.area).layer_count(target.layers);
        info = info.view_mask(target.view_mask).color_attachments(&colors);
        info.p_depth_attachment = depth.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        info.p_stencil_attachment = stencil.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        record!(self.cmd_begin_rendering(&info))
    }

    pub fn next_subpass(&mut self) -> &mut Self {
        record!(self.cmd_next_subpass(vk::SubpassContents::INLINE))
    }

    pub fn end(&mut self) -> &mut Self {
        if self.in_render_pass { record!(self.cmd_end_render_pass()) } else { record!(self.cmd_end_rendering()) }
    }
}
