//! The names that the command line has for a shader's resources.

use crate::shader::list;
use anyhow::{Context, Result, bail, ensure};
use tachylite::{
    resource::ResourceKind::{self, *},
    spirv::reflect::{Reflection, Resource},
};

/// Keeps a mistyped index from taking gigabytes.
const MAX_INDEX: u32 = 1 << 20;

/// Where one descriptor goes. Variables that alias each other share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Variable { set: u32, binding: u32, kind: ResourceKind, element: u32 },
    Heap(u32),
    SamplerHeap(u32),
}

impl Place {
    pub fn of(&Resource { set, binding, kind, .. }: &Resource, element: u32) -> Place {
        Place::Variable { set, binding, kind, element }
    }
}

/// The letter of its HLSL register, and its description.
pub fn class(kind: ResourceKind) -> (char, &'static str) {
    match kind {
        Sampler => ('s', "sampler"),
        SampledImage => ('t', "sampled image"),
        CombinedSampledImage => ('t', "image with a sampler"),
        ReadOnlyImage => ('u', "read-only storage image"),
        ReadWriteImage => ('u', "storage image"),
        UniformBuffer => ('b', "uniform buffer"),
        ReadOnlyStorageBuffer => ('t', "read-only storage buffer"),
        ReadWriteStorageBuffer => ('u', "storage buffer"),
    }
}

pub fn register(resource: &Resource) -> String {
    let space = if resource.set == 0 { String::new() } else { format!(",space{}", resource.set) };
    format!("{}{}{space}", class(resource.kind).0, resource.binding)
}

pub fn label(resource: &Resource) -> String {
    let name = if resource.name.is_empty() { String::new() } else { format!(" `{}`", resource.name) };
    format!("the {}{name} at {}.{}", class(resource.kind).1, resource.set, resource.binding)
}

fn is_called(resource: &Resource, text: &str) -> bool {
    let text = text.to_lowercase().replace(' ', "");
    let text = text.strip_suffix(",space0").unwrap_or(&text);
    let (set, binding) = text.split_once(['.', ':', ',', '/']).unwrap_or(("0", text));
    (set.parse(), binding.parse()) == (Ok(resource.set), Ok(resource.binding)) || text == register(resource)
}

/// The places that the text names, which is one unless variables alias, and the first of those variables.
pub fn find<'r>(text: &str, shader: &'r Reflection) -> Result<(Vec<Place>, Option<&'r Resource>)> {
    let text = text.trim();
    let bracketed = text.strip_suffix(']').and_then(|text| text.split_once('['));
    let indexed = bracketed.or(text.split_once(':').filter(|(name, _)| name.parse::<u32>().is_err()));
    let (name, index) = indexed.unwrap_or((text, "0"));
    let index = index.trim().parse::<u32>().ok().filter(|&index| index < MAX_INDEX);
    let index = index.with_context(|| format!("an index is a whole number below {MAX_INDEX}"))?;

    let mut found = Vec::from_iter(shader.resources.iter().filter(|it| it.name == name && !name.is_empty()));
    if found.is_empty() {
        found.extend(shader.resources.iter().filter(|it| is_called(it, name)));
    }
    let Some(&first) = found.first() else {
        let (place, is_used) = match name {
            "heap" => (Place::Heap(index), shader.uses_resource_heap),
            "sampler" => (Place::SamplerHeap(index), shader.uses_sampler_heap),
            _ => (Place::Heap(index), false),
        };
        let heaps = [(shader.uses_resource_heap, "heap[N]"), (shader.uses_sampler_heap, "sampler[N]")];
        let heaps = heaps.into_iter().filter(|heap| heap.0).map(|heap| heap.1.to_owned());
        let known = list(shader.resources.iter().map(label).chain(heaps));
        ensure!(is_used, "the shader uses nothing called `{text}`; it uses {known}");
        return Ok((vec![place], None));
    };
    let sort = |it: &Resource| (it.binding, it.set, it.kind == UniformBuffer, it.block.is_some(), it.image.is_some());
    if found.iter().any(|&it| sort(it) != sort(first)) {
        bail!("`{name}` is ambiguous; use one of {}", list(found.iter().map(|it| register(it))));
    }
    if let Some(count) = first.count {
        ensure!(index < count, "the last index of {} is {}", label(first), count - 1);
    }
    Ok((found.iter().map(|it| Place::of(it, index)).collect(), Some(first)))
}
