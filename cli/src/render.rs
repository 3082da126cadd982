//! `tachylite render`

use crate::{
    bind,
    device::{check_picture_size, progress, with_device},
    files::{self, Output},
    numbers::parse_size,
    shader,
};
use anyhow::{Result, bail, ensure};
use std::path::PathBuf;
use tachylite::spirv::Interface;
use tachylite_kit::*;
use tachylite_root_signature::Stage;

/// The pixels in each step of the progress bar: enough tiles for many threads.
const STRIP_PIXELS: u32 = 1 << 19;

#[derive(clap::Args)]
#[command(after_help = bind::HELP)]
pub struct Args {
    #[command(flatten)]
    shader: shader::Args,
    /// The PNG file to write
    #[arg(short, long, default_value = "render.png")]
    output: PathBuf,
    /// The picture's size in pixels
    #[arg(long, default_value = "512x512", value_name = "WxH", value_parser = parse_size)]
    size: [u32; 2],
    /// Take the shader's output as linear light, and encode it as sRGB
    #[arg(long)]
    srgb: bool,
    /// A PNG file for the next image that --bind leaves out
    #[arg(short, long, value_name = "FILE")]
    texture: Vec<PathBuf>,
    #[command(flatten)]
    resources: bind::Args,
}

/// The channels that the shader writes. The others stay opaque black.
fn written_channels(interface: &Interface) -> Result<vk::ColorComponentFlags> {
    if let Some(slot) = interface.inputs.iter().find(|slot| slot.location != 0 || slot.component > 1) {
        let (location, component) = (slot.location, slot.component);
        bail!("the shader reads component {component} of location {location}; the only input is a vec2 at location 0");
    }
    let written = interface.outputs.iter().filter(|slot| (slot.location, slot.index) == (0, 0));
    let mask = written.fold(0, |mask, slot| mask | 1 << slot.component);
    ensure!(mask != 0, "the shader writes no colour to location 0");
    Ok(vk::ColorComponentFlags::from_raw(mask))
}

pub fn run(args: Args) -> Result<()> {
    let shader = args.shader.load(vk::ShaderStageFlags::FRAGMENT)?;
    let blend = vk::PipelineColorBlendAttachmentState::default();
    let blend = blend.color_write_mask(written_channels(&shader.translated.interface)?);
    let (output, [width, height]) = (Output::png(&args.output)?, args.size);
    let picture = with_device(|device| {
        check_picture_size(device, args.size)?;
        let mut bound = args.resources.load(device, &shader.reflection)?;
        bound.add_textures(&args.texture)?;
        let prepared = bound.prepare(Stage::Pixel)?;
        let format = if args.srgb { vk::Format::R8G8B8A8_SRGB } else { vk::Format::R8G8B8A8_UNORM };
        let image = device.image(ImageDesc::d2(format, width, height))?;
        let mut target = Target::new([image.cleared([0.0, 0.0, 0.0, 1.0])]);
        let cover = Shader::new(include_bytes!("../../kit/shaders/cover.vert.spv"));
        let pipeline = device.graphics(cover, shader.for_pipeline()?).heaps(&prepared.mappings());
        let pipeline = pipeline.blend(blend).build(&target)?;

        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        let (progress, rows) =
            (progress("rendering", Some(height.into()))?, (STRIP_PIXELS / width).next_multiple_of(64));
        for top in (0..height).step_by(rows as usize) {
            (target.area.offset.y, target.area.extent.height) = (top as i32, rows.min(height - top));
            device.run(|cmd| {
                prepared.bind(cmd);
                cmd.begin(&target).viewport(viewport).bind(&pipeline).draw(0..3, 0..1).end();
            })?;
            progress.inc(rows.into());
        }
        image.picture()
    })?;
    output.write(files::png(&picture)?)?;
    eprintln!("{}: {width}x{height}", output.path().display());
    Ok(())
}
