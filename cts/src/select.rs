//! Which cases to run.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum, value_parser};

use crate::{
    case::{PACKAGE, Pattern, group},
    catalog::Catalog,
    deqp::Deqp,
};

const SLICES: u32 = 100;

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Subset {
    Smoke,
    Heap,
    Image,
    Pipeline,
    BindingModel,
}

impl Subset {
    fn patterns(self) -> &'static [&'static str] {
        match self {
            Self::Smoke => &[
                "info.*",
                "api.smoke.*",
                "api.driver_properties.*",
                "compute.pipeline.basic.*",
                "draw.renderpass.simple_draw.*",
                "glsl.discard.*",
                "synchronization.smoke.*",
            ],
            Self::Heap => {
                &["binding_model.descriptor_heap.*", "robustness.*heap*", "spirv_assembly.*untyped_pointers*"]
            }
            Self::Image => &["image.*"],
            Self::Pipeline => &["pipeline.*"],
            Self::BindingModel => &["binding_model.*"],
        }
    }
}

#[derive(Clone, Copy)]
struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(number, count)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? }))
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("expected I/N, with I from 1 to N")
    }
}

#[derive(Args)]
#[command(next_help_heading = "Choosing cases")]
pub struct Selection {
    /// Case names with `*` and `?`; the `dEQP-VK.` prefix is optional
    patterns: Vec<Pattern>,
    /// Add a named set of patterns
    #[arg(long, value_delimiter = ',')]
    subset: Vec<Subset>,
    /// Choose from the full names in this file, one a line, instead of from all cases
    #[arg(long, value_name = "FILE")]
    cases_from: Option<PathBuf>,
    /// Leave out the cases that match
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<Pattern>,
    /// Keep the cases whose name's CRC-32, modulo 100, is one of these
    #[arg(long, value_name = "R", value_delimiter = ',', value_parser = value_parser!(u32).range(..SLICES as i64))]
    slice: Vec<u32>,
    /// Do not slice the top-level groups that have fewer than N cases
    #[arg(long, value_name = "N", requires = "slice")]
    whole_below: Option<usize>,
    /// Keep every Nth of the chosen cases, starting at the Ith
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
}

impl Selection {
    pub fn cases(&self, deqp: &Deqp) -> Result<Vec<String>> {
        ensure!(
            !(self.patterns.is_empty() && self.subset.is_empty() && self.slice.is_empty() && self.cases_from.is_none()),
            "choose cases with a pattern ('*' is all of them), --subset, --slice or --cases-from"
        );
        let source = match &self.cases_from {
            Some(path) => Source::read(path)?,
            None => Source::Catalog(Catalog::open(deqp)?),
        };
        let whole_groups = self.whole_below.map(|limit| source.groups_below(limit)).transpose()?.unwrap_or_default();
        let in_slice = |name: &str| {
            self.slice.is_empty()
                || self.slice.contains(&(crc32fast::hash(name.as_bytes()) % SLICES))
                || whole_groups.contains(group(name, 1))
        };
        let of_subsets = self.subset.iter().flat_map(|subset| subset.patterns()).map(|text| Pattern::new(text));
        let patterns: Vec<_> = self.patterns.iter().cloned().chain(of_subsets).collect();

        // A mistyped pattern must not pass for a clean run.
        let mut unmatched: Vec<_> = self.patterns.iter().collect();
        let mut cases = Vec::new();
        source.for_each(|name| {
            if patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(name)) {
                unmatched.retain(|pattern| !pattern.matches(name));
                if in_slice(name) && !self.exclude.iter().any(|pattern| pattern.matches(name)) {
                    cases.push(name.to_owned());
                }
            }
        })?;
        if let Some(pattern) = unmatched.first() {
            bail!("no case matches `{pattern}`");
        }
        ensure!(!cases.is_empty(), "the selection holds no case");
        Ok(cases.into_iter().skip(self.shard.number - 1).step_by(self.shard.count).collect())
    }
}

enum Source {
    Catalog(Catalog),
    Names(Vec<String>),
}

impl Source {
    fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut names: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect();
        if let Some(name) = names.iter().find(|name| !name.starts_with(PACKAGE)) {
            bail!("{}: `{name}` is not the full name of a case", path.display());
        }
        names.sort_unstable();
        names.dedup();
        Ok(Self::Names(names))
    }

    fn for_each(&self, mut visit: impl FnMut(&str)) -> Result<()> {
        match self {
            Self::Catalog(catalog) => catalog.for_each(visit)?,
            Self::Names(names) => names.iter().for_each(|name| visit(name)),
        }
        Ok(())
    }

    fn groups_below(&self, limit: usize) -> Result<HashSet<String>> {
        let mut sizes = HashMap::<String, usize>::new();
        self.for_each(|name| *sizes.entry(group(name, 1).to_owned()).or_default() += 1)?;
        Ok(sizes.into_iter().filter(|&(_, size)| size < limit).map(|(group, _)| group).collect())
    }
}
