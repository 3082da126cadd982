//! `tachylite root-signature`

use std::{fs, io, io::Write, path::PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::value_parser;
use tachylite_root_signature::{Layout, Mapping, Register, RootSignature, SlotSizes, Source, Stage, Version};

#[derive(clap::Args)]
pub struct Args {
    /// The signature, such as 'CBV(b0), DescriptorTable(SRV(t0))' [default: read standard input]
    text: Option<String>,
    /// Read the signature from a file
    #[arg(long, conflicts_with = "text")]
    file: Option<PathBuf>,
    /// The root signature version whose rules apply: 1.0, 1.1 or 1.2
    #[arg(long, value_name = "VERSION", default_value = "1.1")]
    rules: Version,
    /// Print the push-data layout and the heap mappings, instead of the signature with its defaults
    #[arg(long)]
    layout: bool,
    /// The distance between descriptors in the resource heap
    #[arg(long, value_name = "BYTES", default_value = "64", requires = "layout", value_parser = value_parser!(u32).range(1..))]
    resource_slot: u32,
    /// The distance between descriptors in the sampler heap
    #[arg(long, value_name = "BYTES", default_value = "32", requires = "layout", value_parser = value_parser!(u32).range(1..))]
    sampler_slot: u32,
}

pub fn run(args: Args) -> Result<()> {
    let text = match (args.text, args.file) {
        (Some(text), _) => text,
        (None, Some(path)) => fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?,
        (None, None) => io::read_to_string(io::stdin()).context("cannot read standard input")?,
    };
    let slots = SlotSizes { resource: args.resource_slot, sampler: args.sampler_slot };
    let output = RootSignature::parse(&text, args.rules)
        .and_then(|signature| Ok(if args.layout { describe(&signature.layout(slots)?) } else { signature.to_string() }))
        .map_err(|error| anyhow!(error.annotate(&text)))?;
    Ok(writeln!(io::stdout(), "{output}")?)
}

fn describe(layout: &Layout) -> String {
    let mut lines = vec![format!("push data: {} bytes", layout.push_data_size)];
    let ranges = layout.push_ranges.iter().enumerate();
    lines.extend(ranges.map(|(index, bytes)| format!("  parameter {index}: bytes {bytes:?}")));

    // Stages with the same mappings share a heading.
    let mut groups: Vec<(String, Vec<&Mapping>)> = Vec::new();
    for &stage in Stage::VALUES {
        let mappings: Vec<_> = layout.mappings(stage).collect();
        match groups.iter_mut().find(|(_, others)| *others == mappings) {
            Some((stages, _)) => *stages += &format!(", {stage}"),
            None => groups.push((stage.to_string(), mappings)),
        }
    }
    for (stages, mappings) in groups.into_iter().filter(|(_, mappings)| !mappings.is_empty()) {
        lines.push(format!("{stages}:"));
        lines.extend(mappings.into_iter().map(describe_mapping));
    }
    lines.join("\n")
}

fn describe_mapping(&Mapping { first, count, ref source, .. }: &Mapping) -> String {
    let registers = match first.number + count {
        _ if count <= 1 => first.to_string(),
        u32::MAX => format!("{first} and up"),
        end => format!("{first}-{}", Register { number: end - 1, ..first }),
    };
    let source = match source {
        Source::Table { push_offset, heap_offset, slot_size } => {
            format!("HEAP_WITH_PUSH_INDEX, push offset {push_offset}, heap offset {heap_offset}, stride {slot_size}")
        }
        Source::Constants { push_offset } => format!("PUSH_DATA, push offset {push_offset}"),
        Source::Address { push_offset } => format!("PUSH_ADDRESS, push offset {push_offset}"),
        Source::StaticSampler(state) => format!("embedded sampler, {}", state.filter),
    };
    format!("  {registers}, space {}: {source}", first.space)
}
