//! The `tachylite` command. Each subcommand is a file beside this one, with its `Args` and a `run`.

mod demo;
mod root_signature;

use clap::Parser;

/// Tools for Tachylite, a Vulkan driver that runs on the CPU
#[derive(Parser)]
#[command(name = "tachylite", version)]
enum Command {
    /// Render the built-in scene to a PNG file
    Demo(demo::Args),
    /// Check an HLSL root signature, and print it or its descriptor-heap mappings
    RootSignature(root_signature::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Demo(args) => demo::run(args),
        Command::RootSignature(args) => root_signature::run(args),
    }
}
