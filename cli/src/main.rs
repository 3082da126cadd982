//! The `tachylite` command. Each subcommand is a file beside this one, with its `Args` and a `run`.

mod bind;
mod demo;
mod device;
mod exec;
mod files;
mod info;
mod inspect;
mod library;
mod numbers;
mod render;
mod root_signature;
mod run;
mod shader;

use anyhow::{Context, Result};
use clap::Parser;
use std::{
    io::{self, Write},
    process::ExitCode,
};

/// Tools for Tachylite, a Vulkan driver that runs on the CPU
#[derive(Parser)]
#[command(name = "tachylite", version)]
enum Command {
    /// Run a program on this driver alone
    Exec(exec::Args),
    /// Show the version, the settings in effect and the manifest's path
    Info(info::Args),
    /// Render the built-in scene to a PNG file
    Demo(demo::Args),
    /// Run a compute shader, and print or save its results
    Run(run::Args),
    /// Draw a fragment shader to a PNG file
    Render(render::Args),
    /// Show a shader's interface, IR and machine code
    Inspect(inspect::Args),
    /// Check an HLSL root signature, and print it or its descriptor-heap mappings
    RootSignature(root_signature::Args),
}

fn print(text: impl AsRef<[u8]>) -> Result<()> {
    io::stdout().write_all(text.as_ref()).context("cannot write to standard output")
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Exec(args) => exec::run(args),
        Command::Info(args) => info::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Run(args) => run::run(args),
        Command::Render(args) => render::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::RootSignature(args) => root_signature::run(args),
    };
    // A reader such as `head` may stop early.
    let is_cut_off = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Err(error) if !error.downcast_ref().is_some_and(is_cut_off) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
