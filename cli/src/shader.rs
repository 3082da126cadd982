//! The SPIR-V file that a subcommand is given.

use crate::{files, numbers};
use anyhow::{Context, Result, bail, ensure};
use std::{ffi::CString, path::PathBuf, sync::Arc};
use tachylite::{
    resource::{HeapSource, Mapping, Source},
    spirv::{Module, Shader, ShaderInfo, reflect::Reflection},
};
use tachylite_kit::vk::ShaderStageFlags as Stage;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A SPIR-V file, or - for standard input
    #[arg(value_name = "SHADER.spv")]
    shader: PathBuf,
    /// The entry point [default: the only one that fits]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Set a specialization constant, by its name or id
    #[arg(short, long, value_name = "NAME=VALUE")]
    constant: Vec<String>,
}

pub struct Loaded {
    pub translated: Shader,
    pub reflection: Reflection,
}

pub fn stage_name(stage: Stage) -> String {
    if stage.is_empty() { "unsupported".into() } else { format!("{stage:?}").to_lowercase().replace('_', " ") }
}

/// A list for a message.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    Some(Vec::from_iter(items).join(", ")).filter(|list| !list.is_empty()).unwrap_or("none".into())
}

fn parse_module(bytes: &[u8]) -> Result<Module> {
    if !matches!(bytes, [3, 2, 0x23, 7, ..] | [7, 0x23, 2, 3, ..]) {
        let is_text = bytes.iter().all(|&byte| byte >= b'\t');
        let has = |words: &str| bytes.windows(words.len()).any(|window| window == words.as_bytes());
        match bytes {
            [b'D', b'X', b'B', b'C', ..] => bail!("it is Direct3D bytecode, not SPIR-V; compile with `dxc -spirv`"),
            _ if is_text && has("OpCapability") => bail!("it is SPIR-V assembly; assemble it with `spirv-as`"),
            _ if is_text && has("#version") => {
                bail!("it is GLSL text, not SPIR-V; compile it first, as in `glslang -V FILE -o FILE.spv`")
            }
            _ if is_text => bail!("it is text, not SPIR-V; compile it first with glslang, slangc or `dxc -spirv`"),
            _ => bail!("it does not begin with SPIR-V's magic number"),
        }
    }
    let (words, rest) = bytes.as_chunks();
    ensure!(rest.is_empty(), "its {} bytes are not a whole number of words, so it is cut short", bytes.len());
    Ok(Module::parse(&Vec::from_iter(words.iter().map(|&word| u32::from_le_bytes(word))))?)
}

impl Args {
    /// Takes an entry point in one of `stages`.
    pub fn load(&self, stages: Stage) -> Result<Loaded> {
        let bytes = files::read(&self.shader)?;
        self.translate(&bytes, stages).with_context(|| format!("cannot use {}", self.shader.display()))
    }

    fn entry_point(&self, module: &Module, stages: Stage) -> Result<(Stage, String)> {
        let all = module.entry_points();
        let is_named = |name: &String| self.entry.as_ref().is_none_or(|wanted| wanted == name);
        let fitting = Vec::from_iter(all.iter().filter(|(stage, name)| stages.intersects(*stage) && is_named(name)));
        let all = list(all.iter().map(|(stage, name)| format!("`{name}` ({})", stage_name(*stage))));
        let stage = if stages == Stage::ALL { String::new() } else { stage_name(stages) + " " };
        let name = self.entry.as_ref().map(|name| format!(" named `{name}`")).unwrap_or_default();
        match fitting[..] {
            [only] => Ok(only.clone()),
            [] => bail!("it has no {stage}entry point{name}; it has {all}"),
            _ => bail!("choose an entry point with --entry: {all}"),
        }
    }

    fn translate(&self, bytes: &[u8], stages: Stage) -> Result<Loaded> {
        let module = Arc::new(parse_module(bytes)?);
        let (stage, entry) = self.entry_point(&module, stages)?;
        let mut info = ShaderInfo { stage, entry, ..ShaderInfo::default() };
        let mut reflection = Reflection::new(&module, &info)?;
        for setting in &self.constant {
            let (id, bits) = constant(setting, &reflection).with_context(|| format!("--constant {setting}"))?;
            info.specialization.retain(|earlier| earlier.0 != id);
            info.specialization.push((id, bits));
        }
        if !info.specialization.is_empty() {
            // The constants may size arrays.
            reflection = Reflection::new(&module, &info)?;
        }
        for (slot, resource) in (0..).zip(&reflection.resources) {
            let mut source = HeapSource::default();
            (source.lookup.offset, source.lookup.array_stride) = (32 * slot, 16);
            source.sampler_lookup = source.lookup;
            info.layout.mappings.push(Mapping::single(resource.set, resource.binding, Source::Heap(source)));
        }
        Ok(Loaded { translated: Shader::new(module, info)?, reflection })
    }
}

fn constant(setting: &str, reflection: &Reflection) -> Result<(u32, u64)> {
    let (key, value) = setting.split_once('=').context("expected NAME=VALUE or ID=VALUE")?;
    let (key, all) = (key.trim(), &reflection.constants);
    let found = all.iter().find(|constant| key.parse() == Ok(constant.id) || (key == constant.name && !key.is_empty()));
    let known = || list(all.iter().map(|constant| format!("{} {}", constant.id, constant.name).trim().into()));
    let found = found.with_context(|| format!("the shader has no such constant; it has {}", known()))?;
    Ok((found.id, numbers::parse_one(value, found.ty)?))
}

impl Loaded {
    pub fn for_pipeline(&self) -> Result<tachylite_kit::Shader> {
        let Shader { module, info, .. } = &self.translated;
        let entry = Box::leak(CString::new(info.entry.as_str())?.into_boxed_c_str());
        let mut shader = tachylite_kit::Shader::new(bytemuck::cast_slice(module.words())).entry(entry);
        for &(id, bits) in &info.specialization {
            let constant = self.reflection.constants.iter().find(|constant| constant.id == id);
            shader = match constant.map(|constant| numbers::size_of(constant.ty)) {
                Some(1) => shader.constant(id, bits as u8),
                Some(2) => shader.constant(id, bits as u16),
                Some(4) => shader.constant(id, bits as u32),
                _ => shader.constant(id, bits),
            };
        }
        Ok(shader)
    }
}
