//! `tachylite demo`

use anyhow::{Context, Result};
use std::{path::PathBuf, time::Instant};
use tachylite_cli::scene;
use tachylite_kit::{Device, Options};

#[derive(clap::Args)]
pub struct Args {
    /// The PNG file to write
    #[arg(short, long, default_value = "demo.png")]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, default_value = "1280x720", value_name = "WxH", value_parser = parse_size)]
    size: [u32; 2],
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
    let size = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("expected a width and a height above zero, as in 1920x1080")
}

pub fn run(Args { output, size: [width, height] }: Args) -> Result<()> {
    let start = Instant::now();
    let device = Device::open(tachylite_icd::entry(), &Options::default())?;
    let picture = scene::render(&device, width, height);
    device.messages().take().iter().for_each(|message| eprintln!("{}", message.text));
    let (picture, elapsed) = (picture?, start.elapsed());
    picture.save(&output).with_context(|| format!("writing {}", output.display()))?;
    println!("{}: {width}x{height}, made in {elapsed:.2?} by {}", output.display(), device.name());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn a_size_is_two_positive_numbers() {
        assert_eq!(parse_size("640x1"), Ok([640, 1]));
        for bad in ["", "640", "0x10", "10x", "-1x5", "1x2x3"] {
            assert!(parse_size(bad).is_err(), "{bad}");
        }
    }
}
