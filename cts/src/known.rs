//! The known-failures file.

use std::{fs, path::Path};

use anyhow::{Context, Result};

use crate::case::{Pattern, Status};

pub struct KnownFailure {
    pattern: Pattern,
    pub status: Status,
    pub reason: String,
}

pub struct KnownFailures(Vec<KnownFailure>);

impl KnownFailures {
    /// Reads `path`, or else Tachylite's own list.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Self::parse(include_str!("../known-failures.txt"), "known-failures.txt") };
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(&text, &path.display().to_string())
    }

    fn parse(text: &str, file: &str) -> Result<Self> {
        let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let entries = lines.map(|(line, number)| {
            parse_line(line)
                .with_context(|| format!("{file}:{number}: expected a pattern, Fail, Crash or Timeout, and a reason"))
        });
        entries.collect::<Result<_>>().map(Self)
    }

    /// The first line that matches the case.
    pub fn find(&self, name: &str) -> Option<&KnownFailure> {
        self.0.iter().find(|known| known.pattern.matches(name))
    }
}

fn parse_line(line: &str) -> Option<KnownFailure> {
    let (pattern, rest) = line.split_once(char::is_whitespace)?;
    let (status, reason) = rest.trim_start().split_once(char::is_whitespace)?;
    let status = Status::from_deqp(status).filter(|status| status.is_failure())?;
    Some(KnownFailure { pattern: Pattern::new(pattern), status, reason: reason.trim_start().to_owned() })
}
