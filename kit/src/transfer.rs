//! Copies, clears and blits, and the uploads and read-backs made of them.

use crate::{Buffer, Image, Picture, Recorder, format};
use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, Format};
use bytemuck::Pod;

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

fn extent_of(image: &Image) -> vk::Extent3D {
    let [width, height, depth] = image.extent();
    vk::Extent3D { width, height, depth }
}

fn buffer_region(buffer: &Buffer, image: &Image) -> [vk::BufferImageCopy; 1] {
    let region = vk::BufferImageCopy::default().buffer_offset(buffer.offset());
    [region.image_subresource(image.layers()).image_extent(extent_of(image))]
}

impl Recorder {
    pub fn copy_buffer(&mut self, from: &Buffer, to: &Buffer) -> &mut Self {
        let region = vk::BufferCopy { src_offset: from.offset(), dst_offset: to.offset(), size: from.size() };
        record!(self.cmd_copy_buffer(self.keep(&from.raw), self.keep(&to.raw), &[region]))
    }

    pub fn fill_buffer(&mut self, buffer: &Buffer, word: u32) -> &mut Self {
        record!(self.cmd_fill_buffer(self.keep(&buffer.raw), buffer.offset(), buffer.size(), word))
    }

    pub fn copy_to_image(&mut self, from: &Buffer, to: &Image) -> &mut Self {
        let region = buffer_region(from, to);
        record!(self.cmd_copy_buffer_to_image(self.keep(&from.raw), self.keep(&to.raw), GENERAL, &region))
    }

    pub fn copy_to_buffer(&mut self, from: &Image, to: &Buffer) -> &mut Self {
        let region = buffer_region(to, from);
        record!(self.cmd_copy_image_to_buffer(self.keep(&from.raw), GENERAL, self.keep(&to.raw), &region))
    }

    pub fn copy_image(&mut self, from: &Image, to: &Image) -> &mut Self {
        let region = vk::ImageCopy::default().src_subresource(from.layers()).dst_subresource(to.layers());
        let region = [region.extent(extent_of(from))];
        record!(self.cmd_copy_image(self.keep(&from.raw), GENERAL, self.keep(&to.raw), GENERAL, &region))
    }

    pub fn resolve(&mut self, from: &Image, to: &Image) -> &mut Self {
        let region = vk::ImageResolve::default().src_subresource(from.layers()).dst_subresource(to.layers());
        let region = [region.extent(extent_of(from))];
        record!(self.cmd_resolve_image(self.keep(&from.raw), GENERAL, self.keep(&to.raw), GENERAL, &region))
    }

    /// Stretches all of `from` over all of `to`.
    pub fn blit(&mut self, from: &Image, to: &Image, filter: vk::Filter) -> &mut Self {
        let corners = |image: &Image| {
            let [x, y, z] = image.extent().map(|side| side as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z }]
        };
        let region = vk::ImageBlit::default().src_subresource(from.layers()).dst_subresource(to.layers());
        let region = [region.src_offsets(corners(from)).dst_offsets(corners(to))];
        record!(self.cmd_blit_image(self.keep(&from.raw), GENERAL, self.keep(&to.raw), GENERAL, &region, filter))
    }

    pub fn clear_color(&mut self, image: &Image, value: vk::ClearColorValue) -> &mut Self {
        record!(self.cmd_clear_color_image(self.keep(&image.raw), GENERAL, &value, &[image.range()]))
    }

    pub fn clear_depth_stencil(&mut self, image: &Image, depth: f32, stencil: u32) -> &mut Self {
        let value = vk::ClearDepthStencilValue { depth, stencil };
        record!(self.cmd_clear_depth_stencil_image(self.keep(&image.raw), GENERAL, &value, &[image.range()]))
    }
}

impl Image {
    /// The bytes of the view's first level, tightly packed, layer after layer.
    pub fn byte_size(&self) -> Result<usize> {
        let ([width, height, depth], range, format) = (self.extent(), self.range(), self.desc().format);
        ensure!(range.aspect_mask.as_raw().is_power_of_two(), "a copy takes one aspect: choose it with `aspect`");
        format::byte_size(format, range.aspect_mask, [width, height, depth * range.layer_count])
            .with_context(|| format!("the size of {format:?} is unknown"))
    }

    /// Fills the view's first level.
    pub fn write<T: Pod>(&self, texels: &[T]) -> Result<()> {
        let (given, needed) = (size_of_val(texels), self.byte_size()?);
        ensure!(given == needed, "the image takes {needed} bytes, not {given}");
        let staging = self.raw.device().buffer_from(texels)?;
        self.raw.device().run(|cmd| _ = cmd.copy_to_image(&staging, self))
    }

    /// Fills the first level, and derives the others from it.
    pub fn with_texels<T: Pod>(self, texels: &[T]) -> Result<Self> {
        self.write(texels)?;
        self.generate_mips()?;
        Ok(self)
    }

    /// Makes each later level of the view from the one before, with a linear blit.
    pub fn generate_mips(&self) -> Result<()> {
        let vk::ImageSubresourceRange { base_mip_level: first, level_count, .. } = self.range();
        if level_count == 1 {
            return Ok(());
        }
        let levels = (first..first + level_count).map(|level| self.level(level)).collect::<Result<Vec<_>>>()?;
        self.raw.device().run(|cmd| {
            for pair in levels.windows(2) {
                cmd.blit(&pair[0], &pair[1], vk::Filter::LINEAR).barrier();
            }
        })
    }

    /// Reads the view's first level.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>> {
        let staging = self.raw.device().buffer(self.byte_size()?)?;
        self.raw.device().run(|cmd| _ = cmd.copy_to_buffer(self, &staging))?;
        Ok(staging.read())
    }

    /// Reads an 8-bit RGBA or BGRA image. Layers and slices are stacked downwards.
    pub fn picture(&self) -> Result<Picture> {
        let mut texels = self.read::<[u8; 4]>()?;
        match self.desc().format {
            Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => {}
            Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => texels.iter_mut().for_each(|texel| texel.swap(0, 2)),
            format => bail!("{format:?} is not 8-bit RGBA"),
        }
        let width = self.extent()[0];
        Picture::from_raw(width, texels.len() as u32 / width, texels.into_flattened()).context("too few texels")
    }
}
