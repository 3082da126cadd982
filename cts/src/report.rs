//! What the user sees: progress, the output folder, and the counts by group.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};

use crate::{
    case::{Outcome, Status, group},
    known::KnownFailures,
};

const LOGS: &str = "failure-logs";
const MAX_PRINTED_SURPRISES: usize = 50;
const PROGRESS_INTERVAL_IN_FILES: Duration = Duration::from_secs(30);
/// File systems allow 255 bytes, and some case names are longer.
const MAX_FILE_STEM: usize = 230;
const CLEAR_LINE: &str = "\r\x1b[K";

type Counts = [usize; Status::ALL.len()];

pub struct Report {
    folder: PathBuf,
    results: BufWriter<File>,
    unexpected_names: BufWriter<File>,
    known: KnownFailures,
    depth: usize,
    groups: BTreeMap<String, Counts>,
    known_count: usize,
    unexpected_count: usize,
    started: Instant,
    last_progress: Instant,
}

impl Report {
    /// Replaces what an earlier run wrote to `folder`.
    pub fn create(folder: &Path, known: KnownFailures, depth: usize) -> Result<Self> {
        let logs = folder.join(LOGS);
        if logs.exists() {
            fs::remove_dir_all(&logs)?;
        }
        fs::create_dir_all(&logs).with_context(|| format!("cannot create {}", logs.display()))?;
        let mut results = BufWriter::new(File::create(folder.join("results.tsv"))?);
        writeln!(results, "case\tstatus\tseconds\tdetail")?;
        Ok(Self {
            folder: folder.to_owned(),
            results,
            unexpected_names: BufWriter::new(File::create(folder.join("unexpected.txt"))?),
            known,
            depth,
            groups: BTreeMap::new(),
            known_count: 0,
            unexpected_count: 0,
            started: Instant::now(),
            last_progress: Instant::now(),
        })
    }

    pub fn record(&mut self, outcomes: Vec<Outcome>) -> Result<()> {
        for Outcome { name, status, detail, seconds, log } in outcomes {
            writeln!(self.results, "{name}\t{status}\t{seconds:.3}\t{}", detail.replace('\t', " "))?;
            self.groups.entry(group(&name, self.depth).to_owned()).or_default()[status as usize] += 1;
            if status.is_failure() {
                fs::write(self.folder.join(LOGS).join(log_file(&name)), format!("{name}: {status}: {detail}\n{log}"))?;
            }
            match self.known.find(&name) {
                Some(known) if known.status == status => self.known_count += 1,
                Some(known) => {
                    let detail = format!("listed as {}: {}", known.status, known.reason);
                    self.record_unexpected(&name, status, &detail)?;
                }
                None if status.is_failure() => self.record_unexpected(&name, status, &detail)?,
                None => {}
            }
        }
        // An interrupted run keeps what it has done.
        self.results.flush()?;
        Ok(self.unexpected_names.flush()?)
    }

    fn record_unexpected(&mut self, name: &str, status: Status, detail: &str) -> Result<()> {
        self.unexpected_count += 1;
        if self.unexpected_count <= MAX_PRINTED_SURPRISES {
            clear_progress();
            writeln!(io::stdout(), "{status}: {name} ({detail})")?;
        }
        Ok(writeln!(self.unexpected_names, "{name}")?)
    }

    pub fn show_progress(&mut self, begun: usize, total: usize) {
        let line = format!("{begun}/{total}, {} unexpected, {} s", self.unexpected_count, self.seconds());
        if io::stderr().is_terminal() {
            eprint!("{CLEAR_LINE}{line}");
        } else if self.last_progress.elapsed() >= PROGRESS_INTERVAL_IN_FILES {
            self.last_progress = Instant::now();
            eprintln!("{line}");
        }
    }

    fn seconds(&self) -> u64 {
        self.started.elapsed().as_secs()
    }

    /// Prints and saves the summary, and returns whether every result was the expected one.
    pub fn finish(self) -> Result<bool> {
        let total: Counts = std::array::from_fn(|column| self.groups.values().map(|counts| counts[column]).sum());
        let width = self.groups.keys().map(String::len).fold("Total".len(), usize::max);
        let headings = Status::ALL.map(|status| format!("{status:>13}")).concat();
        let mut summary = format!("{:width$}{:>9}{headings}\n", "Group", "Cases");
        for (group, counts) in self.groups.iter().map(|(group, counts)| (&**group, counts)).chain([("Total", &total)]) {
            let cells = counts.map(|count| format!("{count:>13}")).concat();
            summary += &format!("{group:width$}{:>9}{cells}\n", counts.iter().sum::<usize>());
        }
        summary +=
            &format!("{} unexpected, {} known, in {} s\n", self.unexpected_count, self.known_count, self.seconds());
        fs::write(self.folder.join("summary.txt"), &summary)?;
        clear_progress();
        writeln!(io::stdout(), "\n{summary}Results and logs are in {}", self.folder.display())?;
        Ok(self.unexpected_count == 0)
    }
}

fn clear_progress() {
    if io::stderr().is_terminal() {
        eprint!("{CLEAR_LINE}");
    }
}

fn log_file(name: &str) -> String {
    let stem: String = name.chars().filter(|&c| c.is_ascii_graphic() && c != '/').take(MAX_FILE_STEM).collect();
    if stem == name { format!("{name}.log") } else { format!("{stem}-{:08x}.log", crc32fast::hash(name.as_bytes())) }
}
