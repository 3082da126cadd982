//! The resources of `run` and `render`. All go through the descriptor heaps, so one shader may mix binding models.

mod data;
mod heaps;
mod images;
pub mod place;

pub use data::Data;

use anyhow::{Context, Result, bail, ensure};
use images::SamplerInfo;
use place::Place;
use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    os::unix::ffi::OsStrExt,
    path::PathBuf,
};
use tachylite::spirv::reflect::{Reflection, Resource};
use tachylite_kit::Device;

pub const HELP: &str = "\
A PLACE is one of:
  0.2, or 2 in set 0       a set and a binding
  values                   a variable's or block's name
  u0, t1,space2            an HLSL register
  0.2[3]                   an element of an array
  heap[3], sampler[0]      a slot of a descriptor heap; also heap:3

DATA is one of:
  1,2.5,0*64               values, in the types and layout that the shader declares; *64 repeats one
  u32:4,f32:1,2            values of the types given, packed
  zeros:4096               so many zero bytes
  in.txt, in.csv, in.bin   a file of values, or of raw bytes
  in.png, srgb:in.png      an image
  image:WxH[:FORMAT[:DATA]]  an image, such as image:8x8:r32f; zeros without DATA
  nearest,clamp            a sampler";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Give the shader a buffer, an image or a sampler
    #[arg(short, long, value_name = "PLACE=DATA")]
    bind: Vec<OsString>,
    /// The push constants
    #[arg(long, value_name = "DATA", allow_hyphen_values = true)]
    push: Option<OsString>,
    /// The sampler of combined images, and for samplers that are not bound
    #[arg(long, default_value = "linear,repeat", value_parser = parse_sampler)]
    sampler: String,
    /// Bind through an HLSL root signature: its text, or a file that holds it
    #[arg(long, value_name = "TEXT|FILE", conflicts_with = "push")]
    root_signature: Option<OsString>,
    /// The bytes between heap slots, as the shader was compiled
    #[arg(long, value_name = "BYTES", default_value = "16", value_parser = parse_stride)]
    heap_stride: u32,
}

fn parse_sampler(text: &str) -> Result<String> {
    images::parse_sampler(text).map(|_| text.into())
}

fn parse_stride(text: &str) -> Result<u32> {
    text.parse()
        .ok()
        .filter(|stride| [16, 32, 64, 128, 256].contains(stride))
        .context("expected 16, 32, 64, 128 or 256")
}

/// What comes before the first separator, and after it. File names need not be Unicode.
pub fn split(text: &OsStr, separator: u8) -> (&OsStr, Option<&OsStr>) {
    let mut parts = text.as_bytes().splitn(2, |&byte| byte == separator).map(OsStr::from_bytes);
    (parts.next().unwrap_or_default(), parts.next())
}

pub struct Bound<'a> {
    args: &'a Args,
    device: &'a Device,
    shader: &'a Reflection,
    default_sampler: SamplerInfo,
    places: HashMap<Place, Data>,
}

impl Args {
    pub fn load<'a>(&'a self, device: &'a Device, shader: &'a Reflection) -> Result<Bound<'a>> {
        let default_sampler = images::parse_sampler(&self.sampler)?;
        let mut bound = Bound { args: self, device, shader, default_sampler, places: HashMap::new() };
        for text in &self.bind {
            bound.add(text).with_context(|| format!("--bind {}", shorten(text)))?;
        }
        Ok(bound)
    }
}

fn shorten(text: &OsStr) -> String {
    let text = text.to_string_lossy();
    text.char_indices().nth(100).map_or(text.to_string(), |(end, _)| format!("{}...", &text[..end]))
}

impl<'a> Bound<'a> {
    fn add(&mut self, text: &OsStr) -> Result<()> {
        let (place, Some(text)) = split(text, b'=') else { bail!("expected PLACE=DATA, as in 0=1,2,3") };
        let (places, variable) = place::find(&place.to_string_lossy(), self.shader)?;
        let data = match places[0] {
            Place::SamplerHeap(_) => Data::Sampler(images::parse_sampler(&text.to_string_lossy())?),
            _ => Data::new(self.device, text, variable)?,
        };
        ensure!(!places.iter().any(|place| self.places.contains_key(place)), "that place is bound already");
        self.places.extend(places.into_iter().map(|place| (place, data.clone())));
        Ok(())
    }

    /// Binds each picture to the first image that has none yet.
    pub fn add_textures(&mut self, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            let images = self.shader.resources.iter().filter(|it| it.image.is_some());
            let elements =
                |it: &'a Resource| (0..it.count.unwrap_or(u32::MAX)).map(move |at| (Place::of(it, at), Some(it)));
            let slots = (0..).take_while(|_| self.shader.uses_resource_heap).map(|slot| (Place::Heap(slot), None));
            let free = images.flat_map(elements).chain(slots).find(|(place, _)| !self.places.contains_key(place));
            let option = || format!("--texture {}", path.display());
            let (place, variable) = free.context("the shader has no image left for it").with_context(option)?;
            self.places.insert(place, Data::new(self.device, path.as_os_str(), variable).with_context(option)?);
        }
        Ok(())
    }

    /// What is bound at a place, and the shader's variable there.
    pub fn get(&self, place: &str) -> Result<(&Data, Option<&'a Resource>)> {
        let (places, variable) = place::find(place, self.shader)?;
        Ok((self.places.get(&places[0]).context("nothing is bound there")?, variable))
    }

    /// The bound buffers and images that the shader may write, by the shortest names that tell them apart.
    pub fn writable(&self) -> Vec<String> {
        use tachylite::resource::ResourceKind::{ReadWriteImage, ReadWriteStorageBuffer};
        let mut found = Vec::new();
        for place in self.places.keys() {
            match *place {
                Place::Heap(slot) => found.push(((1, 0, 0, slot), format!("heap[{slot}]"))),
                Place::Variable { set, binding, kind: ReadWriteImage | ReadWriteStorageBuffer, element } => {
                    let variable = self.shader.resources.iter().find(|it| Place::of(it, element) == *place);
                    found.extend(variable.map(|it| {
                        let index = if it.count == Some(1) { String::new() } else { format!("[{element}]") };
                        let finds_it =
                            |name: &String| place::find(name, self.shader).is_ok_and(|(found, _)| found[0] == *place);
                        let names = [it.name.clone(), format!("{set}.{binding}")].map(|name| name + &index);
                        (
                            (0, set, binding, element),
                            names.into_iter().find(finds_it).unwrap_or(place::register(it) + &index),
                        )
                    }));
                }
                _ => {}
            }
        }
        found.sort();
        found.into_iter().map(|(_, name)| name).collect()
    }
}
