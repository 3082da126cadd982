//! What a device shares between its queues.

use super::{BlitRoutines, ImageRoutines};
use crate::{jit::Compiler, pool::Pool, settings::Settings};
use std::sync::Arc;

pub struct Runtime {
    pub pool: Pool,
    pub compiler: Arc<Compiler>,
    pub images: ImageRoutines,
    pub blits: BlitRoutines,
}

impl Runtime {
    pub fn new(settings: Settings) -> Runtime {
        let pool = Pool::new(settings.threads);
        let compiler = Arc::new(Compiler::new(settings));
        Runtime { pool, images: ImageRoutines::new(compiler.clone()), compiler, blits: BlitRoutines::default() }
    }
}
