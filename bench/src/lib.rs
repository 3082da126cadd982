//! Workloads written as an application would write them, for timing any Vulkan 1.3 driver and for testing one.

mod job;
mod scene;
mod workloads;

pub use job::Output;
pub use workloads::WORKLOADS;

use anyhow::{Context, Result};
use job::Job;
use std::time::{Duration, Instant};
use tachylite_kit::{Device, Tolerance};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Size {
    /// Quick enough for tests
    Small,
    /// Tens of milliseconds on lavapipe
    Full,
}

impl Size {
    fn pick<T>(self, small: T, full: T) -> T {
        if self == Self::Small { small } else { full }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Graphics,
    Compute,
    Latency,
    Bindless,
}

/// What the clock covers. A run records its commands, submits them and waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// The median of the runs after the first.
    Steady,
    /// The first run alone.
    FirstRun,
    /// Everything from opening the driver to reading the output.
    Whole,
}

pub struct Workload {
    pub name: &'static str,
    pub description: &'static str,
    pub group: Group,
    pub timing: Timing,
    pub needs_heaps: bool,
    /// How far the pictures of two correct drivers may differ, at either size.
    pub tolerance: Tolerance,
    prepare: fn(&Device, Size) -> Result<Job>,
}

pub struct Measurement {
    pub time: Duration,
    /// The first run, which includes whatever compilation the driver put off until then.
    pub first_run: Duration,
    /// The process's largest resident size before the output was checked, in KiB.
    pub peak_memory: u64,
    pub output: Output,
}

impl Workload {
    pub fn runs_on(&self, device: &Device) -> bool {
        !self.needs_heaps || device.has_heaps()
    }

    /// Runs once. Data is checked against a model in Rust; a picture is left for the caller to compare.
    pub fn output(&self, device: &Device, size: Size) -> Result<Output> {
        let job = (self.prepare)(device, size)?;
        job.run()?;
        job.output()
    }

    /// Repeats a steady workload for about `budget`. `opening` is the time it took to open the device.
    pub fn measure(&self, device: &Device, opening: Duration, size: Size, budget: Duration) -> Result<Measurement> {
        let start = Instant::now();
        let job = (self.prepare)(device, size)?;
        let timed_run = || {
            let start = Instant::now();
            job.run().map(|()| start.elapsed())
        };
        let first_run = timed_run()?;
        let mut times = Vec::new();
        if self.timing == Timing::Steady {
            // Otherwise the first run's output would pass for that of the runs that count.
            job.erase()?;
            let start = Instant::now();
            while times.is_empty() || start.elapsed() < budget {
                times.push(timed_run()?);
            }
        }
        let peak_memory = peak_memory()?;
        let output = job.output()?;
        let time = match self.timing {
            Timing::Steady => median(times),
            Timing::FirstRun => first_run,
            Timing::Whole => opening + start.elapsed(),
        };
        Ok(Measurement { time, first_run, peak_memory, output })
    }
}

/// The middle value, or the lower of the two.
pub fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    values.sort_unstable();
    values[(values.len() - 1) / 2]
}

fn peak_memory() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(size.context("/proc/self/status lacks VmHWM")?.parse()?)
}
