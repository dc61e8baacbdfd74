//! The project's chores: `cargo xtask --help` lists them.

mod differential;
mod tools;

use clap::Parser;

/// Table generators, the benchmark and differential tests
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Compare irloom's results with those of LLVM 22's tools
    Differential(differential::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Differential(options) => differential::run(&options),
    }
}
