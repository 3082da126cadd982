//! `tachylite exec`

use anyhow::{Result, ensure};
use std::{env, ffi::OsString, io, os::unix::process::CommandExt, process};
use tachylite::settings::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// Only choose the driver, and set no client's switches
    #[arg(long)]
    plain: bool,
    /// Report an integrated GPU, for programs that pass over a CPU device
    #[arg(long)]
    gpu: bool,
    /// Send OpenGL to the driver too, through Mesa's Zink
    #[arg(long, conflicts_with = "gpu")]
    opengl: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

/// What clients need to accept a CPU device that Khronos has not certified.
const CLIENT_SWITCHES: [(&str, &str); 5] = [
    // wgpu in Rust programs, then wgpu-py, which has no such switch and so is shown a conformance version.
    ("WGPU_BACKEND", "vulkan"),
    ("WGPU_ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER", "1"),
    ("WGPU_BACKEND_TYPE", "Vulkan"),
    ("TACHYLITE_CONFORMANCE_VERSION", "1.0.0.0"),
    // llama.cpp and the other users of ggml.
    ("GGML_VK_VISIBLE_DEVICES", "0"),
];

/// The loader's ways to add another driver, or to hide ours.
const OTHER_DRIVERS: [&str; 3] = ["VK_ADD_DRIVER_FILES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"];

pub fn run(args: Args) -> Result<()> {
    // The program would only report that it found no device.
    Settings::from_env()?;
    let manifest = crate::library::manifest()?;
    let has_colon = manifest.as_os_str().as_encoded_bytes().contains(&b':');
    ensure!(!has_colon, "the Vulkan loader cannot use a path with a colon: {}", manifest.display());

    let mut command = process::Command::new(&args.command[0]);
    command.args(&args.command[1..]).env("VK_DRIVER_FILES", &manifest).env("VK_ICD_FILENAMES", &manifest);
    OTHER_DRIVERS.iter().for_each(|name| _ = command.env_remove(name));
    if !args.plain {
        command.envs(CLIENT_SWITCHES.into_iter().filter(|(name, _)| env::var_os(name).is_none_or(|it| it.is_empty())));
    }
    if args.gpu {
        command.env("TACHYLITE_DEVICE_TYPE", "integrated");
    }
    if args.opengl {
        command.env("MESA_LOADER_DRIVER_OVERRIDE", "zink").env("LIBGL_ALWAYS_SOFTWARE", "1");
    }
    let error = command.exec();
    eprintln!("error: cannot run {}: {error}", args.command[0].display());
    // The codes of a shell.
    process::exit(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 })
}
