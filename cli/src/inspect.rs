//! `tachylite inspect`

use crate::{
    bind::place,
    numbers,
    shader::{self, Loaded, list, stage_name},
};
use anyhow::Result;
use tachylite::{
    pipeline::{Runtime, Stage, listing},
    settings::Settings,
    spirv::{BuiltIn, Slot, reflect::Resource},
};
use tachylite_kit::vk::ShaderStageFlags;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    shader: shader::Args,
    /// Also show the optimised IR of one invocation
    #[arg(long)]
    ir: bool,
    /// Also show the IR for sixteen lanes
    #[arg(long)]
    lanes: bool,
    /// Also show the machine code
    #[arg(long)]
    asm: bool,
}

fn resource_line(resource: &Resource) -> String {
    let count = match resource.count {
        Some(1) => String::new(),
        count => format!("[{}]", count.map(|count| count.to_string()).unwrap_or_default()),
    };
    let image = resource.image.as_ref().map(|image| {
        let dim = format!("{:?}", image.dim).replace("Dim", "");
        let format = format!("{:?}", image.format).to_lowercase();
        let parts = [
            (true, dim.as_str()),
            (image.arrayed, "array"),
            (image.multisampled, "multisampled"),
            (true, numbers::name_of(image.texel)),
            (format != "unknown", format.as_str()),
        ];
        list(parts.into_iter().filter(|part| part.0).map(|part| part.1.into()))
    });
    let contents = resource.block.as_ref().map(numbers::describe).or(image).map(|text| format!(": {text}"));
    let Resource { set, binding, name, kind, .. } = resource;
    format!("binding {set}.{binding}: {name}{count}, {}{}", place::class(*kind).1, contents.unwrap_or_default())
}

fn ports(slots: &[Slot], builtins: &[BuiltIn]) -> String {
    let location = |slots: &[Slot]| {
        let components = slots.iter().filter_map(|slot| "xyzw".chars().nth(slot.component as usize));
        format!("location {}.{}", slots[0].location, String::from_iter(components))
    };
    let builtins = builtins.iter().map(|builtin| format!("{builtin:?}"));
    list(slots.chunk_by(|a, b| a.location == b.location).map(location).chain(builtins))
}

fn interface(Loaded { translated, reflection }: &Loaded) -> String {
    let (info, facts) = (&translated.info, &translated.interface);
    let mut lines = vec![format!("entry point: {}, {}", info.entry, stage_name(info.stage))];
    if info.stage == ShaderStageFlags::COMPUTE {
        lines.push(format!("workgroup: {}", facts.workgroup_size.map(|side| side.to_string()).join("x")));
    } else {
        lines.push(format!("inputs: {}", ports(&facts.inputs, &facts.builtin_inputs)));
        lines.push(format!("outputs: {}", ports(&facts.outputs, &facts.builtin_outputs)));
    }
    lines.extend(reflection.resources.iter().map(resource_line));
    lines.extend(reflection.push_constants.iter().map(|block| format!("push constants: {}", numbers::describe(block))));
    for constant in &reflection.constants {
        lines.push(format!("constant {}: {} {}", constant.id, numbers::name_of(constant.ty), constant.name));
    }
    let uses = [
        (reflection.uses_resource_heap, "the resource heap"),
        (reflection.uses_sampler_heap, "the sampler heap"),
        (facts.side_effects, "memory writes"),
        (facts.uses_shared_memory, "shared memory"),
        (facts.uses_barriers, "barriers"),
        (facts.uses_subgroups, "subgroups"),
        (facts.discards, "discard"),
        (facts.early_fragment_tests, "early fragment tests"),
        (facts.sample_rate, "sample shading"),
    ];
    lines.push(format!("uses: {}", list(uses.into_iter().filter(|it| it.0).map(|it| it.1.into()))));
    lines.push(format!("size: {} IR instructions\n", facts.size));
    lines.join("\n")
}

pub fn run(args: Args) -> Result<()> {
    let shader = args.shader.load(ShaderStageFlags::ALL)?;
    crate::print(interface(&shader))?;
    if args.ir || args.lanes || args.asm {
        let code = listing(&Runtime::new(Settings::from_env()?), &Stage::new(shader.translated))?;
        let machine = format!("machine code: {} bytes from the {} back end", code.code_bytes, code.back_end);
        let parts = [
            (args.ir, "IR", code.ir),
            (args.lanes, "lane IR", code.lanes),
            (args.asm, machine.as_str(), code.machine_code),
        ];
        for (_, title, text) in parts.iter().filter(|part| part.0) {
            crate::print(format!("\n== {title}\n{}\n", text.trim_end()))?;
        }
    }
    Ok(())
}
