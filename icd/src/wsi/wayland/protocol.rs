//! The few Wayland objects that we use, on an event queue of our own within the application's connection.

use crate::{
    abi::{Failure, Result, Valid},
    wsi::{LazyLibrary, lost},
};
use std::{
    cell::Cell,
    ffi::{CStr, c_int, c_void},
    io,
    ptr::null,
    rc::Rc,
    time::Instant,
};
use wayland_sys::{
    client::{WaylandClient, wayland_client_option, wl_display, wl_event_queue, wl_proxy},
    common::{wl_argument, wl_interface, wl_message},
};

/// A parameter of a request.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    /// Also a file descriptor.
    Number(u32),
    Text(&'a CStr),
    Object(&'a Proxy),
    /// The object that the request makes.
    New,
}

fn marshal(arguments: &[Argument]) -> Vec<wl_argument> {
    let raw = |argument: &Argument| match *argument {
        Argument::Number(u) => wl_argument { u },
        Argument::Text(text) => wl_argument { s: text.as_ptr() },
        Argument::Object(object) => wl_argument { o: object.raw.cast() },
        Argument::New => wl_argument { o: null() },
    };
    arguments.iter().map(raw).collect()
}

pub struct EventQueue {
    library: &'static WaylandClient,
    display: *mut wl_display,
    raw: *mut wl_event_queue,
}

impl EventQueue {
    /// The application keeps the display for as long as its surfaces.
    pub fn new(display: Valid<*mut c_void>) -> Result<Rc<EventQueue>> {
        let library = wayland_client_option().ok_or_else(|| lost("libwayland-client.so.0 cannot be opened"))?;
        // SAFETY: the display is valid.
        let raw = unsafe { (library.wl_display_create_queue)(display.cast()) };
        Ok(Rc::new(EventQueue { library, display: display.cast(), raw: non_null(raw)? }))
    }

    /// A way to send requests to an object of the application, so that what they make belongs to this queue.
    pub fn wrap(self: &Rc<Self>, object: Valid<*mut c_void>) -> Result<Proxy> {
        // SAFETY: the object is a valid proxy, and the wrapper keeps the queue alive.
        unsafe {
            let raw = non_null((self.library.wl_proxy_create_wrapper)(object.cast()))?;
            (self.library.wl_proxy_set_queue)(raw, self.raw);
            Ok(Proxy { queue: self.clone(), raw, heard: None, destructor: None })
        }
    }

    fn check(&self, status: c_int) -> Result<c_int> {
        if status < 0 { Err(lost(format!("Wayland: {}", io::Error::last_os_error()))) } else { Ok(status) }
    }

    pub fn round_trip(&self) -> Result {
        // SAFETY: the display and the queue are alive.
        self.check(unsafe { (self.library.wl_display_roundtrip_queue)(self.display, self.raw) }).map(drop)
    }

    /// Sends what the socket has room for. A broken connection shows in the next wait.
    pub fn flush(&self) {
        // SAFETY: the display is alive.
        unsafe { (self.library.wl_display_flush)(self.display) };
    }

    /// Handles events until `is_ready` or the deadline. Other threads may be reading from the connection too.
    pub fn wait(&self, deadline: Instant, is_ready: impl Fn() -> bool) -> Result {
        let (library, display) = (self.library, self.display);
        let mut is_late = false;
        // SAFETY: the display and the queue are alive, and each read that is prepared is made or cancelled.
        unsafe {
            loop {
                self.check((library.wl_display_dispatch_queue_pending)(display, self.raw))?;
                if is_ready() || is_late {
                    return Ok(());
                }
                self.flush();
                if (library.wl_display_prepare_read_queue)(display, self.raw) != 0 {
                    continue;
                }
                let left = deadline.saturating_duration_since(Instant::now());
                is_late = left.is_zero();
                let mut socket =
                    libc::pollfd { fd: (library.wl_display_get_fd)(display), events: libc::POLLIN, revents: 0 };
                if libc::poll(&mut socket, 1, left.as_micros().div_ceil(1000) as c_int) > 0 {
                    self.check((library.wl_display_read_events)(display))?;
                } else {
                    (library.wl_display_cancel_read)(display);
                }
            }
        }
    }
}

impl Drop for EventQueue {
    fn drop(&mut self) {
        self.flush();
        // SAFETY: each proxy holds its queue, so none is left.
        unsafe { (self.library.wl_event_queue_destroy)(self.raw) }
    }
}

fn non_null<T>(pointer: *mut T) -> Result<*mut T> {
    if pointer.is_null() { Err(Failure::from(ash::vk::Result::ERROR_OUT_OF_HOST_MEMORY)) } else { Ok(pointer) }
}

/// What an object has been told.
#[derive(Default)]
pub struct Heard {
    /// Buffers and callbacks have only one kind of event.
    pub anything: Cell<bool>,
    /// The name under which a registry offers `wl_shm`.
    pub shm: Cell<Option<u32>>,
}

unsafe extern "C" fn hear(
    heard: *const c_void,
    _proxy: *mut c_void,
    _opcode: u32,
    event: *const wl_message,
    arguments: *const wl_argument,
) -> c_int {
    // SAFETY: the proxy owns what its dispatcher points at, and `global` begins with a number and a string.
    unsafe {
        let heard = &*heard.cast::<Heard>();
        heard.anything.set(true);
        if CStr::from_ptr((*event).name) == c"global" && CStr::from_ptr((*arguments.add(1)).s) == c"wl_shm" {
            heard.shm.set(Some((*arguments).u));
        }
    }
    0
}

pub struct Proxy {
    queue: Rc<EventQueue>,
    raw: *mut wl_proxy,
    /// None for a wrapper.
    heard: Option<Rc<Heard>>,
    destructor: Option<u32>,
}

/// The name of an interface, and the opcode of its destructor.
pub type Interface = (&'static str, Option<u32>);

impl Proxy {
    /// # Safety
    /// The arguments must be those of the request.
    pub unsafe fn send(&self, opcode: u32, arguments: &[Argument]) {
        // SAFETY: the caller's promise.
        unsafe { (self.queue.library.wl_proxy_marshal_array)(self.raw, opcode, marshal(arguments).as_mut_ptr()) }
    }

    /// Sends a request that makes an object.
    ///
    /// # Safety
    /// The arguments and the interface must be those of the request.
    pub unsafe fn create(&self, opcode: u32, arguments: &[Argument], (name, destructor): Interface) -> Result<Proxy> {
        static INTERFACES: LazyLibrary = LazyLibrary::new("libwayland-client.so.0");
        let (library, heard) = (self.queue.library, Rc::new(Heard::default()));
        // SAFETY: the caller's promise. The library describes each core interface under such a name.
        unsafe {
            let interface = INTERFACES.symbol::<*const wl_interface>(&format!("{name}_interface"))?;
            let construct = &library.wl_proxy_marshal_array_constructor_versioned;
            let raw = non_null(construct(self.raw, opcode, marshal(arguments).as_mut_ptr(), interface, 1))?;
            (library.wl_proxy_add_dispatcher)(raw, hear, Rc::as_ptr(&heard).cast(), std::ptr::null_mut());
            Ok(Proxy { queue: self.queue.clone(), raw, heard: Some(heard), destructor })
        }
    }

    pub fn heard(&self) -> &Heard {
        self.heard.as_ref().expect("a wrapper has no events")
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let library = self.queue.library;
        let destroy = if self.heard.is_some() { &library.wl_proxy_destroy } else { &library.wl_proxy_wrapper_destroy };
        // SAFETY: a destructor has no arguments, and the proxy is ours.
        unsafe {
            if let Some(opcode) = self.destructor {
                self.send(opcode, &[]);
            }
            destroy(self.raw);
        }
    }
}
