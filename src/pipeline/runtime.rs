//! What a device shares between its queues.

use super::BlitRoutines;
use crate::{jit::Compiler, pool::Pool, settings::Settings};
use std::sync::Arc;

pub struct Runtime {
    pub pool: Pool,
    pub compiler: Arc<Compiler>,
    pub blits: BlitRoutines,
}

impl Runtime {
    pub fn new(settings: Settings) -> Runtime {
        let pool = Pool::new(settings.threads);
        Runtime { pool, compiler: Arc::new(Compiler::new(settings)), blits: BlitRoutines::default() }
    }
}
