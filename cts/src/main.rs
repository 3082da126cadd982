//! Runs the Khronos Vulkan CTS on any driver. See `docs/cts.md`.

mod case;
mod catalog;
mod deqp;
mod known;
mod process;
mod report;
mod schedule;
mod select;

use std::{
    io::{self, BufWriter, Write},
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
    process::ExitCode,
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use clap::Parser;

use crate::{deqp::Deqp, known::KnownFailures, report::Report, select::Selection};

/// Runs the Khronos Vulkan CTS on any driver.
///
/// Exits with 0 when every result is the expected one, 1 when one is not, and 2 when the run could not be made.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The CTS program [default: $DEQP_VK, or deqp-vk on PATH]
    #[arg(long, value_name = "FILE")]
    deqp_vk: Option<PathBuf>,
    /// The driver: its JSON manifest, or its shared library
    #[arg(long, value_name = "FILE")]
    icd: Option<PathBuf>,
    /// Print the chosen cases instead of running them
    #[arg(long)]
    list: bool,
    /// Processes to run at once [default: one for each CPU]
    #[arg(short, long)]
    jobs: Option<NonZeroUsize>,
    /// The time allowed for one case
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    timeout: NonZeroU32,
    /// The results to expect [default: Tachylite's own, cts/known-failures.txt]
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// The folder for results and the logs of failures
    #[arg(short, long, value_name = "DIR", default_value = "target/cts")]
    output: PathBuf,
    /// Levels of groups to tell apart in the counts
    #[arg(long, default_value = "1")]
    depth: NonZeroUsize,
    #[command(flatten)]
    selection: Selection,
    /// Passed on to deqp-vk
    #[arg(last = true, help_heading = "Arguments")]
    deqp_arguments: Vec<String>,
}

fn run(arguments: Arguments) -> Result<bool> {
    let mut deqp = Deqp::find(arguments.deqp_vk)?;
    if arguments.list {
        let mut out = BufWriter::new(io::stdout().lock());
        let written = arguments.selection.cases(&deqp)?.iter().try_for_each(|name| writeln!(out, "{name}"));
        return match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(true),
        };
    }
    let scratch = tempfile::tempdir()?;
    let icd = arguments.icd.context("name the driver's manifest or library with --icd")?;
    let known = KnownFailures::load(arguments.known_failures.as_deref())?;
    deqp.use_driver(&icd, scratch.path())?;
    let cases = arguments.selection.cases(&deqp)?;
    // Only now, since the cached list of cases must not depend on them.
    deqp.extra_arguments = arguments.deqp_arguments;

    let jobs = arguments.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let timeout = Duration::from_secs(arguments.timeout.get().into());
    let mut report = Report::create(&arguments.output, known, arguments.depth.get())?;
    schedule::run(&deqp, &cases, jobs, timeout, &mut report)?;
    report.finish()
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
