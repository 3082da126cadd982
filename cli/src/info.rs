//! `tachylite info`

use crate::{device::with_device, library, shader::list};
use anyhow::Result;
use std::{env, fmt::Debug};
use tachylite::settings::Settings;
use tachylite_kit::vk;

#[derive(clap::Args)]
pub struct Args {
    /// Print only the manifest's path, for VK_DRIVER_FILES
    #[arg(long)]
    manifest: bool,
}

pub fn run(args: Args) -> Result<()> {
    if args.manifest {
        return crate::print([library::manifest()?.as_os_str().as_encoded_bytes(), b"\n"].concat());
    }
    let settings = Settings::from_env()?;
    let (name, api) = with_device(|device| Ok((device.name(), device.properties().api_version)))?;
    let api = [vk::api_version_major(api), vk::api_version_minor(api), vk::api_version_patch(api)];
    let word = |value: &dyn Debug| format!("{value:?}").to_lowercase();
    let variables = env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"TACHYLITE_"));
    let rows = [
        ("version", env!("CARGO_PKG_VERSION").into()),
        ("device", name),
        ("Vulkan", api.map(|number| number.to_string()).join(".")),
        ("instruction set", word(&settings.isa)),
        ("back end", word(&settings.jit)),
        ("threads", settings.threads.to_string()),
        ("device type", word(&settings.device_type)),
        ("conformance version", settings.conformance_version.map(|number| number.to_string()).join(".")),
        ("variables set", list(variables.map(|(name, value)| format!("{}={}", name.display(), value.display())))),
        (
            "manifest",
            library::manifest().map_or_else(|error| format!("none: {error:#}"), |it| it.display().to_string()),
        ),
    ];
    crate::print(String::from_iter(rows.map(|(title, value)| format!("{title:<20} {value}\n"))))
}
