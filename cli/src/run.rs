//! `tachylite run`

use crate::{
    bind::{self, Bound, Data},
    device::{progress, with_device},
    files::{self, Output},
    numbers, shader,
};
use anyhow::{Context, Result, bail, ensure};
use std::{ffi::OsString, path::Path};
use tachylite::spirv::reflect::{Block, NumberType};
use tachylite_kit::{Device, vk::ShaderStageFlags};
use tachylite_root_signature::Stage;

#[derive(clap::Args)]
#[command(after_help = bind::HELP)]
pub struct Args {
    #[command(flatten)]
    shader: shader::Args,
    #[command(flatten)]
    resources: bind::Args,
    /// The number of workgroups
    #[arg(short, long, default_value = "1", value_name = "X[xYxZ]", value_parser = numbers::parse_extent)]
    groups: [u32; 3],
    /// Run as many workgroups as cover this many invocations
    #[arg(short = 'n', long, value_name = "X[xYxZ]", conflicts_with = "groups", value_parser = numbers::parse_extent)]
    invocations: Option<[u32; 3]>,
    /// Print a result [default, without --save: all that the shader may write]
    #[arg(short, long, value_name = "PLACE[=TYPE]")]
    print: Vec<String>,
    /// Save a result: as a picture to .png, as values to .txt or .csv, or else as raw bytes
    #[arg(short, long, value_name = "PLACE=FILE")]
    save: Vec<OsString>,
}

/// Something to read back, and how its bytes are numbers.
struct Wanted<'b> {
    data: &'b Data,
    block: Block,
}

impl<'b> Wanted<'b> {
    fn new(bound: &'b Bound, place: &str, ty: Option<&str>) -> Result<Self> {
        let (data, variable) = bound.get(place)?;
        ensure!(!matches!(data, Data::Sampler(_)), "a sampler has no contents");
        let chosen = ty.map(numbers::type_named).transpose()?.map(numbers::array_of);
        let block = chosen.or_else(|| variable?.block.clone()).or_else(|| data.block());
        Ok(Wanted { data, block: block.unwrap_or(numbers::array_of(NumberType::Unsigned(32))) })
    }

    fn text(&self) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        numbers::print(&self.data.bytes()?, &self.block, &mut text)?;
        Ok(text)
    }

    fn file(&self, device: &Device, path: &Path) -> Result<Vec<u8>> {
        let separated = |by| self.text().map(|text| text.iter().map(|&c| if c == b' ' { by } else { c }).collect());
        match path.extension().unwrap_or_default().to_ascii_lowercase().as_encoded_bytes() {
            b"png" => self.data.png(device),
            b"txt" | b"tsv" => separated(b'\n'),
            b"csv" => separated(b','),
            b"json" | b"npy" | b"jpg" | b"jpeg" | b"exr" => bail!("use .png, .txt, .csv, or .bin for raw bytes"),
            _ => self.data.bytes(),
        }
    }
}

fn saved<'b>(bound: &'b Bound, text: &OsString) -> Result<(Wanted<'b>, Output)> {
    let (place, Some(path)) = bind::split(text, b'=') else { bail!("expected PLACE=FILE, as in 0=out.bin") };
    ensure!(!path.is_empty(), "there is no file name");
    Ok((Wanted::new(bound, &place.to_string_lossy(), None)?, Output::new(Path::new(path))?))
}

fn printed<'b, 't>(bound: &'b Bound, text: &'t str) -> Result<(&'t str, Wanted<'b>)> {
    let (place, ty) = text.split_once('=').map_or((text, None), |(place, ty)| (place, Some(ty)));
    Ok((place, Wanted::new(bound, place, ty).with_context(|| format!("--print {text}"))?))
}

pub fn run(args: Args) -> Result<()> {
    let shader = args.shader.load(ShaderStageFlags::COMPUTE)?;
    let size = shader.translated.interface.workgroup_size;
    let groups = args.invocations.map_or(args.groups, |count| [0, 1, 2].map(|axis| count[axis].div_ceil(size[axis])));
    with_device(|device| {
        for (count, limit) in groups.into_iter().zip(device.properties().limits.max_compute_work_group_count) {
            ensure!(count <= limit, "{count} workgroups are too many: the limit is {limit} along each axis");
        }
        let bound = args.resources.load(device, &shader.reflection)?;
        let prepared = bound.prepare(Stage::Compute)?;
        let saves =
            args.save.iter().map(|text| saved(&bound, text).with_context(|| format!("--save {}", text.display())));
        let saves = saves.collect::<Result<Vec<_>>>()?;
        let is_labelled = args.print.len() != 1;
        let prints = if args.print.is_empty() && saves.is_empty() { bound.writable() } else { args.print };
        let prints = prints.iter().map(|text| printed(&bound, text)).collect::<Result<Vec<_>>>()?;

        let progress = progress("running", None)?;
        let pipeline = device.compute(shader.for_pipeline()?).heaps(&prepared.mappings()).build()?;
        device.run(|cmd| {
            prepared.bind(cmd);
            cmd.bind(&pipeline).dispatch(groups[0], groups[1], groups[2]);
        })?;
        drop(progress);

        let mut outputs = Vec::new();
        for (wanted, output) in &saves {
            let bytes = wanted.file(device, output.path());
            outputs.push((output, bytes.with_context(|| format!("cannot write {}", output.path().display()))?));
        }
        files::write_all(&outputs)?;
        for (place, wanted) in prints {
            let label = if is_labelled { format!("{place}: ") } else { String::new() };
            crate::print([label.into_bytes(), wanted.text()?].concat())?;
        }
        Ok(())
    })
}
