//! A device's compiled blit routines.

use crate::{
    Result,
    jit::{Code, Compiler, Tier},
    routine::blit::BlitKey,
};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// About as many texels as repay a second compilation.
const HOT_TEXELS: u64 = 1 << 17;

#[derive(Default)]
pub struct BlitRoutines(Mutex<FxHashMap<BlitKey, Entry>>);

#[derive(Default)]
struct Entry {
    texels: u64,
    code: Option<(Tier, Arc<Code>)>,
}

impl BlitRoutines {
    /// The routine for a blit that will write this many texels.
    pub fn get(&self, compiler: &Compiler, key: BlitKey, texels: u64) -> Result<Arc<Code>> {
        let mut entries = self.0.lock();
        let entry = entries.entry(key).or_default();
        entry.texels += texels;
        let tier = if entry.texels < HOT_TEXELS { Tier::Quick } else { Tier::Hot };
        let code = match entry.code.take() {
            Some((compiled, code)) if compiled == tier => code,
            _ => Arc::new(compiler.compile("blit", key.generate(), tier)?),
        };
        entry.code = Some((tier, code.clone()));
        Ok(code)
    }
}
