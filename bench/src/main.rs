//! Times Vulkan drivers side by side, through the Khronos loader.

mod compare;
mod report;
mod run;

use clap::Parser;
use tachylite_bench::WORKLOADS;

/// Times Vulkan drivers side by side
#[derive(Parser)]
enum Command {
    /// Time every driver on every workload, each in its own process, and print a Markdown table
    Compare(compare::Args),
    /// Time one workload on one driver in this process, as a profiler needs
    Run(run::Args),
    /// List the workloads
    List,
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Compare(args) => compare::run(&args),
        Command::Run(args) => run::run(&args),
        Command::List => {
            WORKLOADS.iter().for_each(|workload| println!("{:18} {}", workload.name, workload.description));
            Ok(())
        }
    }
}
