//! X11 windows, through the application's xcb connection.
//!
//! The server reads the images in place if it can share memory with us. It has no vertical blank to wait for.

use super::{LazyLibrary, PIXEL_BYTES, Pixels, Presenter, lost};
use crate::abi::{Failure, Result, Valid};
use ash::vk;
use std::{
    ffi::c_void,
    os::{fd::AsFd, unix::net::UnixStream},
    sync::Arc,
};
use tachylite::resource::Memory;
use x11rb::{
    connection::{Connection as _, RequestConnection},
    cookie::VoidCookie,
    errors::{ConnectionError, ReplyError, ReplyOrIdError},
    protocol::{
        ErrorKind,
        shm::{self, ConnectionExt as _},
        xproto::{ConnectionExt as _, CreateGCAux, ImageFormat, ImageOrder, VisualClass},
    },
    xcb_ffi::{XCBConnection, load_libxcb},
};

#[derive(Clone)]
pub struct Connection(Arc<XCBConnection>);

impl Connection {
    pub fn of_xcb(connection: Valid<*mut c_void>) -> Result<Connection> {
        if connection.is_null() {
            return Err(lost("the xcb connection is null"));
        }
        load_libxcb().map_err(lost)?;
        // SAFETY: the application keeps the connection for as long as its surfaces, and we never close it.
        let borrowed = unsafe { XCBConnection::from_raw_xcb_connection(*connection, false) };
        Ok(Connection(Arc::new(borrowed.map_err(lost)?)))
    }

    pub fn of_xlib(display: Valid<*mut c_void>) -> Result<Connection> {
        static BRIDGE: LazyLibrary = LazyLibrary::new("libX11-xcb.so.1");
        type GetConnection = extern "C" fn(Valid<*mut c_void>) -> Valid<*mut c_void>;
        if display.is_null() {
            return Err(lost("the Xlib display is null"));
        }
        // SAFETY: the function has this type.
        Connection::of_xcb(unsafe { BRIDGE.symbol::<GetConnection>("XGetXCBConnection") }?(display))
    }

    /// The depth of a visual, if its pixels are laid out like ours.
    pub fn depth_of(&self, id: u32) -> Option<u8> {
        let setup = self.0.setup();
        let depths = setup.roots.iter().flat_map(|screen| &screen.allowed_depths);
        let mut visuals = depths.flat_map(|depth| depth.visuals.iter().map(|visual| (depth.depth, visual)));
        let (depth, visual) = visuals.find(|(_, visual)| visual.visual_id == id)?;
        let bits = setup.pixmap_formats.iter().find(|format| format.depth == depth)?.bits_per_pixel;
        let is_like_ours = [VisualClass::TRUE_COLOR, VisualClass::DIRECT_COLOR].contains(&visual.class)
            && [visual.red_mask, visual.green_mask, visual.blue_mask] == [0xff_0000, 0xff00, 0xff]
            && u32::from(bits) == 8 * PIXEL_BYTES
            && setup.image_byte_order == ImageOrder::LSB_FIRST;
        is_like_ours.then_some(depth)
    }

    fn takes_file_descriptors(&self) -> bool {
        // Sending one over any other kind of socket would break the connection.
        let is_local = self.0.as_fd().try_clone_to_owned().is_ok_and(|fd| UnixStream::from(fd).local_addr().is_ok());
        let version = || {
            self.0.extension_information(shm::X11_EXTENSION_NAME).ok()??;
            self.0.shm_query_version().ok()?.reply().ok()
        };
        is_local && version().is_some_and(|it| (it.major_version, it.minor_version) >= (1, 2))
    }
}

fn refused(error: ReplyError) -> Failure {
    match error {
        // Windows are often closed with a frame on its way, which is no news.
        ReplyError::X11Error(error) if matches!(error.error_kind, ErrorKind::Drawable | ErrorKind::Window) => {
            vk::Result::ERROR_SURFACE_LOST_KHR.into()
        }
        other => lost(other),
    }
}

#[derive(Clone)]
pub struct Window {
    pub connection: Connection,
    pub id: u32,
}

impl Window {
    pub fn extent(&self) -> Result<vk::Extent2D> {
        let geometry = self.connection.0.get_geometry(self.id).map_err(lost)?.reply().map_err(refused)?;
        Ok(vk::Extent2D { width: geometry.width.into(), height: geometry.height.into() })
    }

    /// None if we cannot draw in the window's visual.
    pub fn depth(&self) -> Result<Option<u8>> {
        let attributes = self.connection.0.get_window_attributes(self.id).map_err(lost)?.reply().map_err(refused)?;
        Ok(self.connection.depth_of(attributes.visual))
    }
}

pub struct X11Presenter {
    window: Window,
    depth: u8,
    context: u32,
    /// Whether to offer the server the next image's memory.
    shares_memory: bool,
    /// Those of the first images, as far as the server took them.
    segments: Vec<shm::Seg>,
}

type Sent<'a> = std::result::Result<VoidCookie<'a, XCBConnection>, ConnectionError>;

/// Makes an object on the server. Like all of our requests, this keeps its errors out of the application's events.
fn create<'a>(x: &XCBConnection, request: impl FnOnce(u32) -> Sent<'a>) -> std::result::Result<u32, ReplyOrIdError> {
    let id = x.generate_id()?;
    request(id)?.check()?;
    Ok(id)
}

impl X11Presenter {
    pub fn new(window: &Window) -> Result<X11Presenter> {
        let x = &*window.connection.0;
        let depth = window.depth()?.ok_or_else(|| lost("the window's visual does not have 8 bits for each colour"))?;
        let context = create(x, |id| x.create_gc(id, window.id, &CreateGCAux::new().graphics_exposures(0)));
        Ok(X11Presenter {
            window: window.clone(),
            depth,
            context: context.map_err(lost)?,
            shares_memory: window.connection.takes_file_descriptors(),
            segments: Vec::new(),
        })
    }
}

impl Presenter for X11Presenter {
    fn allocate(&mut self, bytes: u64) -> Result<Memory> {
        if !self.shares_memory {
            return Ok(Memory::new(bytes)?);
        }
        let (x, memory) = (&*self.window.connection.0, Memory::exportable(bytes)?);
        let file = memory.export()?;
        match create(x, |id| x.shm_attach_fd(id, file, true)) {
            Ok(segment) => self.segments.push(segment),
            Err(_) => self.shares_memory = false,
        }
        Ok(memory)
    }

    fn show(&mut self, index: usize, pixels: &Pixels, memory: &[u8], _: vk::PresentModeKHR) -> Result {
        let (x, window, context, depth) = (&*self.window.connection.0, self.window.id, self.context, self.depth);
        let [width, height] = pixels.extent.map(|size| size as u16);
        let (pitch, stride) = (pixels.row_pitch as usize, (pixels.row_pitch / PIXEL_BYTES) as u16);
        let format = ImageFormat::Z_PIXMAP;
        if let Some(&segment) = self.segments.get(index) {
            let format = format.into();
            let sent = x.shm_put_image(
                window, context, stride, height, 0, 0, width, height, 0, 0, depth, format, false, segment, 0,
            );
            return sent.map_err(lost)?.check().map_err(refused);
        }
        const HEADER_BYTES: usize = 32;
        let (row_bytes, rows) = (usize::from(width) * PIXEL_BYTES as usize, usize::from(height));
        let band_rows = ((x.maximum_request_bytes() - HEADER_BYTES) / row_bytes).clamp(1, rows);
        for (band, top) in memory[..rows * pitch].chunks(band_rows * pitch).zip((0..).step_by(band_rows)) {
            let packed = band.chunks(pitch).map(|row| &row[..row_bytes]).collect::<Vec<_>>().concat();
            let height = (band.len() / pitch) as u16;
            let sent = x.put_image(format, window, context, width, height, 0, top as i16, 0, depth, &packed);
            sent.map_err(lost)?.check().map_err(refused)?;
        }
        Ok(())
    }
}

impl Drop for X11Presenter {
    fn drop(&mut self) {
        let x = &*self.window.connection.0;
        let requests = self.segments.iter().map(|&segment| x.shm_detach(segment)).chain([x.free_gc(self.context)]);
        requests.flatten().for_each(VoidCookie::ignore_error);
        x.flush().ok();
    }
}
