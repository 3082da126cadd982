//! A shader and the routines that have been built around it.

use super::{ImageSites, Runtime, fragment::FragmentKey, routine::Variants, vertex::VertexKey};
use crate::spirv::{Shader, Slot};
use std::sync::{Arc, OnceLock};

pub struct Stage {
    pub shader: Arc<Shader>,
    /// The shader's inputs, as the previous stage's key holds them.
    pub(super) inputs: Arc<[Slot]>,
    sites: OnceLock<Arc<ImageSites>>,
    pub(super) compute: Variants<()>,
    pub(super) vertex: Variants<VertexKey>,
    pub(super) fragment: Variants<FragmentKey>,
}

impl Stage {
    /// All variants share these, so a new one already knows which images to expect.
    pub(super) fn sites(&self, runtime: &Runtime) -> Option<Arc<ImageSites>> {
        let sites = || self.sites.get_or_init(|| Arc::new(ImageSites::new(&runtime.images))).clone();
        self.shader.interface.uses_images.then(sites)
    }

    pub fn new(shader: Shader) -> Arc<Stage> {
        Arc::new(Stage {
            inputs: shader.interface.inputs.as_slice().into(),
            shader: Arc::new(shader),
            sites: OnceLock::new(),
            compute: Variants::default(),
            vertex: Variants::default(),
            fragment: Variants::default(),
        })
    }
}
