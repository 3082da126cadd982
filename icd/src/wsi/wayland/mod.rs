//! Wayland surfaces. A compositor keeps a buffer for as long as it likes, so it gets a copy of each image.

mod protocol;

use super::{PIXEL_BYTES, Pixels, Presenter, lost};
use crate::abi::{Result, Valid};
use ash::vk;
use protocol::{Argument::*, EventQueue, Interface, Proxy};
use std::{
    ffi::c_void,
    os::fd::AsRawFd,
    rc::Rc,
    time::{Duration, Instant},
};
use tachylite::resource::Memory;

const REGISTRY: Interface = ("wl_registry", None);
const SHM: Interface = ("wl_shm", None);
const POOL: Interface = ("wl_shm_pool", Some(1));
const BUFFER: Interface = ("wl_buffer", Some(0));
const CALLBACK: Interface = ("wl_callback", None);

const DISPLAY_GET_REGISTRY: u32 = 1;
const REGISTRY_BIND: u32 = 0;
const SHM_CREATE_POOL: u32 = 0;
const POOL_CREATE_BUFFER: u32 = 0;
const SURFACE_ATTACH: u32 = 1;
const SURFACE_DAMAGE: u32 = 2;
const SURFACE_FRAME: u32 = 3;
const SURFACE_COMMIT: u32 = 6;

const ARGB8888: u32 = 0;
const XRGB8888: u32 = 1;

/// One on the screen, one that is due, and two on their way.
const MAX_BUFFERS: usize = 4;

/// A hidden surface is never asked for a frame, but its application must go on.
const FRAME_PATIENCE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct Window {
    pub display: Valid<*mut c_void>,
    pub surface: Valid<*mut c_void>,
}

struct Buffer {
    proxy: Proxy,
    memory: Memory,
}

impl Buffer {
    fn is_released(&self) -> bool {
        self.proxy.heard().anything.get()
    }
}

pub struct WaylandPresenter {
    queue: Rc<EventQueue>,
    surface: Proxy,
    shm: Proxy,
    format: u32,
    buffers: Vec<Buffer>,
    /// Hears when the compositor has used the last image.
    frame: Option<Proxy>,
}

impl WaylandPresenter {
    pub fn new(window: Window, is_opaque: bool) -> Result<WaylandPresenter> {
        let queue = EventQueue::new(window.display)?;
        // SAFETY: these are the request's arguments.
        let registry = unsafe { queue.wrap(window.display)?.create(DISPLAY_GET_REGISTRY, &[New], REGISTRY) }?;
        queue.round_trip()?;
        let name = registry.heard().shm.get().ok_or_else(|| lost("the compositor has no wl_shm"))?;
        // SAFETY: these are the request's arguments.
        let shm = unsafe { registry.create(REGISTRY_BIND, &[Number(name), Text(c"wl_shm"), Number(1), New], SHM) }?;
        let format = if is_opaque { XRGB8888 } else { ARGB8888 };
        Ok(WaylandPresenter { surface: queue.wrap(window.surface)?, queue, shm, format, buffers: vec![], frame: None })
    }

    fn new_buffer(&self, [width, height]: [u32; 2]) -> Result<Buffer> {
        let pitch = width * PIXEL_BYTES;
        let memory = Memory::exportable((pitch * height).into())?;
        let file = memory.export()?;
        let layout = [New, Number(0), Number(width), Number(height), Number(pitch), Number(self.format)];
        // SAFETY: these are the requests' arguments. The library sends a copy of the descriptor.
        let proxy = unsafe {
            let pool = self.shm.create(
                SHM_CREATE_POOL,
                &[New, Number(file.as_raw_fd() as u32), Number(pitch * height)],
                POOL,
            )?;
            pool.create(POOL_CREATE_BUFFER, &layout, BUFFER)?
        };
        Ok(Buffer { proxy, memory })
    }

    fn take_free_buffer(&mut self, extent: [u32; 2]) -> Result<Buffer> {
        let mut deadline = Instant::now();
        loop {
            self.queue.wait(deadline, || self.buffers.iter().any(Buffer::is_released))?;
            match self.buffers.iter().position(Buffer::is_released) {
                Some(index) => return Ok(self.buffers.swap_remove(index)),
                None if self.buffers.len() < MAX_BUFFERS => return self.new_buffer(extent),
                None => deadline = Instant::now() + FRAME_PATIENCE,
            }
        }
    }
}

impl Presenter for WaylandPresenter {
    fn show(&mut self, _: usize, pixels: &Pixels, memory: &[u8], mode: vk::PresentModeKHR) -> Result {
        let is_fifo = mode == vk::PresentModeKHR::FIFO;
        if let Some(frame) = self.frame.take().filter(|_| is_fifo) {
            self.queue.wait(Instant::now() + FRAME_PATIENCE, || frame.heard().anything.get())?;
        }
        let buffer = self.take_free_buffer(pixels.extent)?;
        // SAFETY: the mapping is this long, and the compositor has finished with it.
        let copy = unsafe {
            std::slice::from_raw_parts_mut(buffer.memory.address() as *mut u8, buffer.memory.size() as usize)
        };
        let rows = copy.chunks_mut((pixels.extent[0] * PIXEL_BYTES) as usize);
        rows.zip(memory.chunks(pixels.row_pitch as usize)).for_each(|(to, from)| to.copy_from_slice(&from[..to.len()]));
        if self.format == XRGB8888 {
            // Some compositors let the unused byte through, into screenshots for one.
            bytemuck::cast_slice_mut(copy)
                .iter_mut()
                .for_each(|pixel: &mut u32| *pixel |= u32::from_ne_bytes([0, 0, 0, 255]));
        }
        buffer.proxy.heard().anything.set(false);
        let (origin, all) = (Number(0), Number(i32::MAX as u32));
        // SAFETY: these are the requests' arguments.
        unsafe {
            self.frame = is_fifo.then(|| self.surface.create(SURFACE_FRAME, &[New], CALLBACK)).transpose()?;
            self.surface.send(SURFACE_ATTACH, &[Object(&buffer.proxy), origin, origin]);
            self.surface.send(SURFACE_DAMAGE, &[origin, origin, all, all]);
            self.surface.send(SURFACE_COMMIT, &[]);
        }
        self.buffers.push(buffer);
        self.queue.flush();
        Ok(())
    }
}
