//! The objects that a pool owns.

use crate::{
    abi::{Handle, Valid, handle_of},
    device::Device,
};
use rustc_hash::FxHashMap;

pub struct Children<H: Handle>(FxHashMap<u64, Box<H::Object>>);

impl<H: Handle> Default for Children<H> {
    fn default() -> Self {
        Children(FxHashMap::default())
    }
}

impl<H: Handle> Children<H> {
    pub fn add(&mut self, object: H::Object) -> H {
        let object = Box::new(object);
        let handle = handle_of::<H>(&object);
        self.0.insert(handle.as_raw(), object);
        handle
    }

    pub fn free(&mut self, device: &Device, handles: &[Valid<H>]) {
        handles.iter().filter_map(|handle| self.0.remove(&handle.as_raw())).for_each(|object| device.forget(&*object));
    }

    pub fn free_all(&mut self, device: &Device) {
        self.0.drain().for_each(|(_, object)| device.forget(&*object));
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut H::Object> {
        self.0.values_mut().map(|object| &mut **object)
    }
}

/// Serves `vkDestroy*` for a pool.
pub fn destroy_pool<H: Handle>(device: &Device, pool: Option<Box<Children<H>>>, _: crate::abi::Allocator) {
    if let Some(mut pool) = pool {
        pool.free_all(device);
        device.forget(&*pool);
    }
}
