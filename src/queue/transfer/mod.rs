//! Copies, clears, blits and resolves. Host image copies are the same commands, run on the caller's thread.

mod blit;
mod bytes;
mod copy;
mod region;
pub(super) mod stale;
#[cfg(test)]
mod tests;

use crate::{Result, pipeline::Runtime, pool::DefaultFloatMode, resource::Image};
use ash::vk;
use bytes::Grid;
use std::sync::Arc;

/// Buffers are addresses, to which the offsets in a region are added. Counts of levels and layers may be `REMAINING`.
#[derive(Clone, Debug)]
pub enum Transfer {
    CopyBuffer {
        source: u64,
        destination: u64,
        bytes: u64,
    },
    /// Writes whole words only.
    FillBuffer {
        destination: u64,
        bytes: u64,
        word: u32,
    },
    UpdateBuffer {
        destination: u64,
        data: Box<[u8]>,
    },
    BufferToImage {
        buffer: u64,
        image: Arc<Image>,
        region: vk::BufferImageCopy,
    },
    ImageToBuffer {
        image: Arc<Image>,
        buffer: u64,
        region: vk::BufferImageCopy,
    },
    CopyImage {
        source: Arc<Image>,
        destination: Arc<Image>,
        region: vk::ImageCopy,
    },
    /// `color` has the bits of a `VkClearColorValue`.
    ClearColor {
        image: Arc<Image>,
        range: vk::ImageSubresourceRange,
        color: [u32; 4],
    },
    ClearDepthStencil {
        image: Arc<Image>,
        range: vk::ImageSubresourceRange,
        value: vk::ClearDepthStencilValue,
    },
    Blit {
        source: Arc<Image>,
        destination: Arc<Image>,
        region: vk::ImageBlit,
        filter: vk::Filter,
    },
    /// Integers, depth and stencil take their first sample.
    Resolve {
        source: Arc<Image>,
        destination: Arc<Image>,
        region: vk::ImageResolve,
    },
}

impl Transfer {
    /// A region that is not inside its image is an error, and is not written.
    ///
    /// # Safety
    /// The images are bound to live memory, the buffers hold what the command reaches, and nothing else is using the
    /// bytes that it writes.
    pub unsafe fn run(&self, runtime: &Runtime) -> Result<()> {
        let _mode = DefaultFloatMode::enter();
        let pool = &runtime.pool;
        // SAFETY: each of these asks for what the caller has promised.
        unsafe {
            match *self {
                Transfer::CopyBuffer { source, destination, bytes } => {
                    bytes::copy(pool, Grid::line(source, bytes), Grid::line(destination, bytes));
                }
                Transfer::FillBuffer { destination, bytes, word } => {
                    bytes::fill(pool, Grid::line(destination, bytes & !3), &word.to_le_bytes());
                }
                Transfer::UpdateBuffer { destination, ref data } => {
                    let line = |address| Grid::line(address, data.len() as u64);
                    bytes::copy(pool, line(data.as_ptr() as u64), line(destination));
                }
                Transfer::BufferToImage { buffer, ref image, ref region } => copy::upload(pool, buffer, image, region)?,
                Transfer::ImageToBuffer { ref image, buffer, ref region } => {
                    copy::download(pool, image, buffer, region)?
                }
                Transfer::CopyImage { ref source, ref destination, ref region } => {
                    copy::between_images(pool, source, destination, region)?;
                }
                Transfer::ClearColor { ref image, range, color } => copy::clear(pool, image, range, |_| color)?,
                Transfer::ClearDepthStencil { ref image, range, value } => {
                    let bits = |has_depth| if has_depth { value.depth.to_bits() } else { value.stencil };
                    copy::clear(pool, image, range, |format| [bits(format.has_depth()); 4])?;
                }
                Transfer::Blit { ref source, ref destination, ref region, filter } => {
                    blit::blit(runtime, source, destination, region, filter)?;
                }
                Transfer::Resolve { ref source, ref destination, ref region } => {
                    blit::resolve(runtime, source, destination, region)?;
                }
            }
        }
        Ok(())
    }
}
