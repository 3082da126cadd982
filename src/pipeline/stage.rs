//! A shader and the routines that have been built around it.

use super::{fragment::FragmentKey, routine::Variants, vertex::VertexKey};
use crate::spirv::{Shader, Slot};
use std::sync::Arc;

pub struct Stage {
    pub shader: Arc<Shader>,
    /// The shader's inputs, as the previous stage's key holds them.
    pub(super) inputs: Arc<[Slot]>,
    pub(super) compute: Variants<()>,
    pub(super) vertex: Variants<VertexKey>,
    pub(super) fragment: Variants<FragmentKey>,
}

impl Stage {
    pub fn new(shader: Shader) -> Arc<Stage> {
        Arc::new(Stage {
            inputs: shader.interface.inputs.as_slice().into(),
            shader: Arc::new(shader),
            compute: Variants::default(),
            vertex: Variants::default(),
            fragment: Variants::default(),
        })
    }
}
