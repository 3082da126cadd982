//! A routine through its life: compiled for latency when first needed, and again for speed once it is hot.

use super::{ImageSites, Runtime};
use crate::{
    Result,
    ir::{Builder, Val},
    jit::{Code, Compiler, Tier},
    pool::Scratch,
    routine::image::{ImageArgs, ImageOp},
    settings::Jit,
    spirv::Shader,
};
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::{
    hash::Hash,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, AtomicUsize, Ordering},
    },
    time::Instant,
};

/// A routine is compiled at most this often, however many kinds of image it meets.
const GENERATIONS: usize = 6;

/// Running this many vectors in the quick form costs about as much as compiling the hot one.
const HOT_VECTORS: u64 = 400;

/// Likewise, the calls to shared image routines that cost as much as compiling one instruction.
const MISSES_PER_INSTRUCTION: u64 = 2;

/// Emits an image instruction, in the form that suits the compilation under way.
pub type EmitImage<'e, 'b> = &'e mut dyn FnMut(&ImageOp, &ImageArgs<'b>) -> SmallVec<[Val<'b>; 4]>;

type Generate = dyn for<'b> Fn(&'b Builder, EmitImage<'_, 'b>) -> Result<()> + Send + Sync;

struct Generation {
    code: Code,
    tier: Tier,
    compile_nanoseconds: u64,
}

/// Every generation gives the same results, so when it is replaced does not matter. Old ones stay, as they may be running.
pub struct Routine {
    name: String,
    generate: Box<Generate>,
    compiler: Arc<Compiler>,
    sites: ImageSites,
    uses_images: bool,
    generations: [OnceLock<Generation>; GENERATIONS],
    compiled: AtomicUsize,
    compiling: Mutex<()>,
    expected_vectors: AtomicU64,
    /// The time spent in the quick form, which shows loops that no estimate does.
    quick_nanoseconds: AtomicU64,
}

impl Routine {
    pub(super) fn around(
        runtime: &Runtime,
        name: &str,
        shader: Option<&Shader>,
        generate: impl for<'b> Fn(&'b Builder, EmitImage<'_, 'b>) -> Result<()> + Send + Sync + 'static,
    ) -> Routine {
        Routine {
            name: shader.map_or(name.into(), |shader| format!("{name} of {}", shader.interface.size)),
            generate: Box::new(generate),
            compiler: runtime.compiler.clone(),
            sites: ImageSites::new(&runtime.images),
            uses_images: shader.is_some_and(|shader| shader.interface.uses_images),
            generations: Default::default(),
            compiled: AtomicUsize::new(0),
            compiling: Mutex::new(()),
            expected_vectors: AtomicU64::new(0),
            quick_nanoseconds: AtomicU64::new(0),
        }
    }

    /// A routine with no shader in it.
    pub(super) fn fixed(runtime: &Runtime, name: &str, generate: impl Fn(&Builder) + Send + Sync + 'static) -> Routine {
        Routine::around(runtime, name, None, move |builder, _| {
            generate(builder);
            Ok(())
        })
    }

    /// Announces work, so that a large job need not start in the quick form.
    pub fn expect(&self, vectors: u64) {
        self.expected_vectors.fetch_add(vectors, Ordering::Relaxed);
    }

    /// # Safety
    /// As [`Code::run`].
    pub unsafe fn run<T>(&self, context: &mut T, scratch: &mut Scratch) -> Result<()> {
        let generation = self.best()?;
        let start = (generation.tier == Tier::Quick).then(Instant::now);
        // SAFETY: the caller's promise.
        unsafe { generation.code.run(std::ptr::from_mut(context).cast(), scratch) };
        if let Some(start) = start {
            self.quick_nanoseconds.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        }
        if self.uses_images { self.sites.take_error().map_or(Ok(()), Err) } else { Ok(()) }
    }

    fn best(&self) -> Result<&Generation> {
        loop {
            let compiled = self.compiled.load(Ordering::Acquire);
            let current = self.generations[..compiled].last().and_then(OnceLock::get);
            let (tier, _turn) = match current {
                None => (self.first_tier(), self.compiling.lock()),
                Some(current) if compiled == GENERATIONS || !self.is_outgrown(current) => return Ok(current),
                Some(current) => match self.compiling.try_lock() {
                    Some(turn) => (Tier::Hot, turn),
                    None => return Ok(current),
                },
            };
            if self.compiled.load(Ordering::Acquire) == compiled {
                let generation = self.compile(tier)?;
                let generation = self.generations[compiled].get_or_init(|| generation);
                self.compiled.store(compiled + 1, Ordering::Release);
                return Ok(generation);
            }
        }
    }

    fn is_forced(&self) -> bool {
        self.compiler.settings.jit != Jit::Auto
    }

    fn has_much_to_do(&self) -> bool {
        self.is_forced() || self.expected_vectors.load(Ordering::Relaxed) >= HOT_VECTORS
    }

    /// Image instructions can only be specialised after they have run.
    fn first_tier(&self) -> Tier {
        if self.has_much_to_do() && !self.uses_images { Tier::Hot } else { Tier::Quick }
    }

    fn is_outgrown(&self, current: &Generation) -> bool {
        match current.tier {
            Tier::Quick => {
                self.has_much_to_do() || self.quick_nanoseconds.load(Ordering::Relaxed) > current.compile_nanoseconds
            }
            Tier::Hot if self.is_forced() => self.sites.misses() > 0,
            Tier::Hot => self.uses_images && self.sites.misses() > current.code.size() as u64 * MISSES_PER_INSTRUCTION,
        }
    }

    fn compile(&self, tier: Tier) -> Result<Generation> {
        let _mode = crate::pool::DefaultFloatMode::enter();
        let (start, builder) = (Instant::now(), Builder::new());
        let mut emitter = self.sites.emitter(tier == Tier::Hot);
        (self.generate)(&builder, &mut |op, args| emitter.emit(&builder, op, args))?;
        let code = self.compiler.compile(&self.name, builder.finish(), tier)?;
        Ok(Generation { code, tier, compile_nanoseconds: start.elapsed().as_nanos() as u64 })
    }
}

/// Routines by the state that their code depends on.
pub(super) struct Variants<K>(RwLock<FxHashMap<K, Arc<Routine>>>);

impl<K> Default for Variants<K> {
    fn default() -> Self {
        Variants(RwLock::default())
    }
}

impl<K: Hash + Eq + Clone> Variants<K> {
    pub fn get(&self, key: &K, make: impl FnOnce() -> Routine) -> Arc<Routine> {
        let found = self.0.read().get(key).cloned();
        found.unwrap_or_else(|| self.0.write().entry(key.clone()).or_insert_with(|| Arc::new(make())).clone())
    }
}
