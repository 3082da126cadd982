//! One `deqp-vk` process, watched until it ends, crashes or hangs.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::Path,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};

use crate::{
    case::{Outcome, Status},
    deqp::Deqp,
};

const CASE_LIST: &str = "cases.txt";
const TEST_LOG: &str = "log.qpa";
/// Between cases the CTS builds whole groups, which takes far longer than most cases do.
const PATIENCE_BETWEEN_CASES: u32 = 5;
/// A driver that prints in an endless loop must not fill our memory.
const MAX_PRINTED_BYTES: usize = 1 << 20;

pub struct Finished {
    pub outcomes: Vec<Outcome>,
    /// Why the process ran no case at all, unless it just had none of those asked for.
    pub failed_start: Option<String>,
}

/// Follows what the process prints.
#[derive(Default)]
struct Transcript {
    outcomes: Vec<Outcome>,
    running: Option<String>,
    /// Since the last case began or ended.
    printed: String,
}

impl Transcript {
    /// Returns whether a case began or ended with this line.
    fn read(&mut self, line: &str, elapsed: Duration) -> bool {
        if let Some(name) = line.strip_prefix("Test case '").and_then(|rest| rest.strip_suffix("'..")) {
            self.end_case(Status::Fail, "it printed no result", elapsed);
            self.running = Some(name.to_owned());
            self.printed.clear();
            return true;
        }
        if self.printed.len() < MAX_PRINTED_BYTES {
            self.printed.extend([line, "\n"]);
        }
        let result = line.strip_prefix("  ").and_then(|rest| rest.split_once(" ("));
        let Some((status, detail)) = result.and_then(|(word, detail)| Some((Status::from_deqp(word)?, detail))) else {
            return false;
        };
        self.end_case(status, detail.strip_suffix(')').unwrap_or(detail), elapsed)
    }

    fn end_case(&mut self, status: Status, detail: &str, elapsed: Duration) -> bool {
        let Some(name) = self.running.take() else { return false };
        let log = if status.is_failure() { self.printed.clone() } else { String::new() };
        self.printed.clear();
        self.outcomes.push(Outcome { name, status, detail: detail.to_owned(), seconds: elapsed.as_secs_f64(), log });
        true
    }
}

/// Runs as many of `cases` as one process gets through, calling `on_case` as each one begins.
pub fn run(deqp: &Deqp, cases: &[&str], scratch: &Path, timeout: Duration, on_case: impl Fn()) -> Result<Finished> {
    fs::write(scratch.join(CASE_LIST), cases.join("\n") + "\n")?;
    File::create(scratch.join(TEST_LOG))?;
    let (reader, writer) = io::pipe()?;
    let mut child = deqp
        .command(scratch)
        .args([format!("--deqp-caselist-file={CASE_LIST}"), format!("--deqp-log-filename={TEST_LOG}")])
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()
        .with_context(|| format!("cannot start {}", deqp.program.display()))?;

    let lines = read_in_background(reader);
    let mut transcript = Transcript::default();
    let mut since = Instant::now();
    let hung_after = loop {
        let limit = timeout * if transcript.running.is_some() { 1 } else { PATIENCE_BETWEEN_CASES };
        let Some(left) = limit.checked_sub(since.elapsed()) else { break Some(limit) };
        match lines.recv_timeout(left) {
            Ok(line) if transcript.read(&line, since.elapsed()) => {
                since = Instant::now();
                if transcript.running.is_some() {
                    on_case();
                }
            }
            Ok(_) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break None,
        }
    };
    if hung_after.is_some() {
        child.kill()?;
    }
    let exit = child.wait()?;
    let (status, detail) = match hung_after {
        Some(limit) => (Status::Timeout, format!("killed after {limit:?}")),
        None => (Status::Crash, exit.to_string()),
    };

    let mut failed_start = None;
    if !transcript.end_case(status, &detail, since.elapsed()) && !exit.success() {
        // The CTS itself exits with 1 after any failure.
        let orderly = exit.code() == Some(1) && transcript.outcomes.iter().any(|outcome| outcome.status.is_failure());
        match transcript.outcomes.last_mut() {
            None => failed_start = Some(format!("{detail}\n{}", transcript.printed)),
            Some(_) if orderly => {}
            // Most often the driver, as the case's objects or the device are destroyed.
            Some(last) => {
                (last.status, last.detail) = (status, format!("{detail}, after the case ended with {}", last.status));
                last.log += &transcript.printed;
            }
        }
    }
    attach_test_log(&mut transcript.outcomes, &scratch.join(TEST_LOG))?;
    Ok(Finished { outcomes: transcript.outcomes, failed_start })
}

/// A driver may print any bytes.
fn lossy_lines(reader: impl Read) -> impl Iterator<Item = String> {
    let lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
    lines.map(|line| String::from_utf8_lossy(&line).trim_end().to_owned())
}

fn read_in_background(reader: io::PipeReader) -> Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(1024);
    thread::spawn(move || lossy_lines(reader).try_for_each(|line| sender.send(line)));
    receiver
}

/// Gives each failure its own section of the process's test log.
fn attach_test_log(outcomes: &mut [Outcome], path: &Path) -> Result<()> {
    let failures = outcomes.iter_mut().filter(|outcome| outcome.status.is_failure());
    let mut logs: HashMap<_, _> = failures.map(|outcome| (outcome.name.as_str(), &mut outcome.log)).collect();
    if logs.is_empty() {
        return Ok(());
    }
    let mut current = None;
    for line in lossy_lines(File::open(path)?) {
        if let Some(name) = line.strip_prefix("#beginTestCaseResult ") {
            current = logs.remove(name);
        }
        if let Some(log) = &mut current {
            log.extend([&line, "\n"]);
        }
    }
    Ok(())
}
