//! The `tachylite` command. Each subcommand is a file beside this one, with its `Args` and a `run`.

use clap::Parser;

/// Tools for Tachylite, a Vulkan driver that runs on the CPU
#[derive(Parser)]
#[command(name = "tachylite", version)]
enum Command {}

fn main() -> anyhow::Result<()> {
    match Command::try_parse() {
        Ok(command) => match command {},
        Err(error) => error.exit(),
    }
}
