//! The `tachylite` command. Each subcommand is a file beside this one, with its `Args` and a `run`.

mod demo;

use clap::Parser;

/// Tools for Tachylite, a Vulkan driver that runs on the CPU
#[derive(Parser)]
#[command(name = "tachylite", version)]
enum Command {
    /// Render the built-in scene to a PNG file
    Demo(demo::Args),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Demo(args) => demo::run(args),
    }
}
