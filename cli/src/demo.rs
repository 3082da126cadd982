//! `tachylite demo`

use crate::{
    device::{progress, with_device},
    files::{self, Output},
    numbers::parse_size,
};
use anyhow::Result;
use std::{path::PathBuf, time::Instant};
use tachylite_cli::scene;

#[derive(clap::Args)]
pub struct Args {
    /// The PNG file to write
    #[arg(short, long, default_value = "demo.png")]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, default_value = "1280x720", value_name = "WxH", value_parser = parse_size)]
    size: [u32; 2],
}

pub fn run(Args { output, size: [width, height] }: Args) -> Result<()> {
    let (output, start) = (Output::png(&output)?, Instant::now());
    let (picture, name) = with_device(|device| {
        let _progress = progress("rendering", None)?;
        Ok((scene::render(device, width, height)?, device.name()))
    })?;
    let elapsed = start.elapsed();
    output.write(files::png(&picture)?)?;
    eprintln!("{}: {width}x{height}, made in {elapsed:.2?} by {name}", output.path().display());
    Ok(())
}
