//! Case names, patterns over them, and results.

use std::{convert::Infallible, fmt, str::FromStr};

use wildmatch::WildMatch;

/// The start of every case's full name.
pub const PACKAGE: &str = "dEQP-VK.";

fn without_package(name: &str) -> &str {
    name.strip_prefix(PACKAGE).unwrap_or(name)
}

/// The first `depth` levels of groups that hold the case.
pub fn group(name: &str, depth: usize) -> &str {
    let name = without_package(name);
    name.match_indices('.').take(depth).last().map_or(name, |(end, _)| &name[..end])
}

/// A case name with `*` and `?` as wildcards. The package prefix is optional.
#[derive(Clone, Debug)]
pub struct Pattern(WildMatch);

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self(WildMatch::new(without_package(text)))
    }

    pub fn matches(&self, name: &str) -> bool {
        self.0.matches(without_package(name))
    }
}

impl FromStr for Pattern {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::new(text))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Pass,
    NotSupported,
    Fail,
    Crash,
    Timeout,
    /// It was asked for, and `deqp-vk` did not run it.
    Missing,
}

impl Status {
    pub const ALL: [Self; 6] = [Self::Pass, Self::NotSupported, Self::Fail, Self::Crash, Self::Timeout, Self::Missing];

    /// Reads one of the result words that `deqp-vk` prints.
    pub fn from_deqp(word: &str) -> Option<Self> {
        Some(match word {
            "Pass" | "QualityWarning" | "CompatibilityWarning" | "CapabilityWarning" | "Waiver" => Self::Pass,
            "NotSupported" => Self::NotSupported,
            "Fail" | "ResourceError" | "InternalError" | "DeviceLost" | "Pending" => Self::Fail,
            "Crash" => Self::Crash,
            "Timeout" => Self::Timeout,
            _ => return None,
        })
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Pass | Self::NotSupported)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

/// How one case ended.
pub struct Outcome {
    pub name: String,
    pub status: Status,
    /// The CTS's own description of the result, or how its process ended.
    pub detail: String,
    pub seconds: f64,
    /// What the process printed during the case, then its part of the test log. Only failures keep this.
    pub log: String,
}
