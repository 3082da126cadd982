//! Worker threads, their scratch memory and their floating-point mode.

mod float_mode;
mod scratch;

pub use float_mode::DefaultFloatMode;
pub use scratch::Scratch;

use crate::Result;
use parking_lot::Mutex;
use std::{
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread::JoinHandle,
};

/// Shares jobs between the calling thread and workers, which start when they are first needed.
pub struct Pool {
    threads: usize,
    workers: OnceLock<Option<rayon::ThreadPool>>,
    handles: Mutex<Vec<JoinHandle<()>>>,
}

impl Pool {
    /// `threads` counts the caller.
    pub fn new(threads: usize) -> Pool {
        Pool { threads, workers: OnceLock::new(), handles: Mutex::default() }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// None if the system refuses more threads, which leaves all jobs to the caller.
    fn workers(&self) -> Option<&rayon::ThreadPool> {
        let spawn = |worker: rayon::ThreadBuilder| {
            let handle =
                std::thread::Builder::new().name("tachylite-work".into()).stack_size(STACK_BYTES).spawn(|| {
                    let _mode = DefaultFloatMode::enter();
                    worker.run();
                })?;
            self.handles.lock().push(handle);
            Ok(())
        };
        let build = || rayon::ThreadPoolBuilder::new().num_threads(self.threads - 1).spawn_handler(spawn).build().ok();
        self.workers.get_or_init(build).as_ref()
    }

    /// Calls `worker` once on each of several threads, which between them take every job below `count`, in rising
    /// order. `nanoseconds` estimates the whole work: waking a thread is not worth it for a little.
    pub fn share(&self, count: usize, nanoseconds: u64, worker: impl Fn(&mut Jobs) + Sync) {
        const WAKE_NANOSECONDS: u64 = 50_000;
        let next = AtomicUsize::new(0);
        let work = || worker(&mut Jobs { next: &next, count });
        let threads = self.threads.min(count).min((nanoseconds / WAKE_NANOSECONDS) as usize);
        match (threads > 1).then(|| self.workers()).flatten() {
            Some(workers) => workers.in_place_scope(|scope| {
                (1..threads).for_each(|_| scope.spawn(|_| work()));
                work();
            }),
            None => work(),
        }
    }

    /// As [`Pool::share`], and gives one of the errors if any thread had one.
    pub fn try_share(
        &self,
        count: usize,
        nanoseconds: u64,
        worker: impl Fn(&mut Jobs) -> Result<()> + Sync,
    ) -> Result<()> {
        let error = OnceLock::new();
        self.share(count, nanoseconds, |jobs| _ = worker(jobs).map_err(|found| error.set(found)));
        error.into_inner().map_or(Ok(()), Err)
    }
}

/// The stack of a thread that runs routines, whose frames grow with the shader.
pub const STACK_BYTES: usize = 64 << 20;

impl Drop for Pool {
    /// The library may be unloaded next, so the workers must be gone.
    fn drop(&mut self) {
        self.workers.take();
        for handle in self.handles.get_mut().drain(..) {
            handle.join().ok();
        }
    }
}

/// The job numbers that one thread takes.
pub struct Jobs<'a> {
    next: &'a AtomicUsize,
    count: usize,
}

impl Iterator for Jobs<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&job| job < self.count)
    }
}
