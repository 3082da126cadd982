//! Spreads cases over processes, and starts a new process wherever one stops early.

use std::{
    collections::HashSet,
    sync::{
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError, Sender},
    },
    thread,
    time::Duration,
};

use anyhow::{Result, ensure};

use crate::{
    case::{Outcome, Status},
    deqp::Deqp,
    process,
    report::Report,
};

/// A process spends up to seconds building the groups it needs, so batches are large, and hold neighbours.
const MAX_BATCH: usize = 500;
/// Enough for the jobs to end at about the same time.
const MIN_BATCHES_PER_JOB: usize = 4;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

struct Schedule<'a> {
    deqp: &'a Deqp,
    timeout: Duration,
    batches: Vec<&'a [String]>,
    next_batch: AtomicUsize,
    cases_begun: AtomicUsize,
    stopped: AtomicBool,
}

pub fn run(deqp: &Deqp, cases: &[String], jobs: usize, timeout: Duration, report: &mut Report) -> Result<()> {
    let batch_size = cases.len().div_ceil(jobs.saturating_mul(MIN_BATCHES_PER_JOB)).clamp(1, MAX_BATCH);
    let schedule = &Schedule {
        deqp,
        timeout,
        batches: cases.chunks(batch_size).collect(),
        next_batch: AtomicUsize::new(0),
        cases_begun: AtomicUsize::new(0),
        stopped: AtomicBool::new(false),
    };
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; jobs.min(schedule.batches.len())] {
            scope.spawn(move || schedule.work(&sender).or_else(|error| sender.send(Err(error))));
        }
        let mut collect = || loop {
            match receiver.recv_timeout(PROGRESS_INTERVAL) {
                Ok(outcomes) => report.record(outcomes?)?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            report.show_progress(schedule.cases_begun.load(Relaxed), cases.len());
        };
        collect().inspect_err(|_| schedule.stopped.store(true, Relaxed))
    })
}

impl Schedule<'_> {
    fn work(&self, results: &Sender<Result<Vec<Outcome>>>) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        while let Some(batch) = self.batches.get(self.next_batch.fetch_add(1, Relaxed)) {
            let mut pending: Vec<_> = batch.iter().map(String::as_str).collect();
            while !pending.is_empty() && !self.stopped.load(Relaxed) {
                let on_case = || _ = self.cases_begun.fetch_add(1, Relaxed);
                let finished = process::run(self.deqp, &pending, scratch.path(), self.timeout, on_case)?;
                let mut outcomes = finished.outcomes;
                let asked: HashSet<_> = pending.iter().copied().collect();
                outcomes.retain(|outcome| asked.contains(outcome.name.as_str()));
                if let Some(log) = finished.failed_start {
                    // A driver that does not load deserves one message, not a failure for each case.
                    ensure!(self.cases_begun.load(Relaxed) > 0, "deqp-vk stopped before its first case: {log}");
                    outcomes.push(not_run(pending[0], Status::Crash, "deqp-vk stopped before the case began", log));
                } else if outcomes.is_empty() {
                    let missing = |name| not_run(name, Status::Missing, "deqp-vk has no such case", String::new());
                    outcomes.extend(pending.iter().copied().map(missing));
                }
                let done: HashSet<_> = outcomes.iter().map(|outcome| outcome.name.as_str()).collect();
                pending.retain(|name| !done.contains(name));
                results.send(Ok(outcomes))?;
            }
        }
        Ok(())
    }
}

fn not_run(name: &str, status: Status, detail: &str, log: String) -> Outcome {
    Outcome { name: name.to_owned(), status, detail: detail.to_owned(), seconds: 0.0, log }
}
