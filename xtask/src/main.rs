//! The project's chores: `cargo xtask --help` lists them.

mod amdgpu;
mod bench;
mod differential;
mod dwarf;
mod examples;
mod intrinsics;
mod llvm;
mod mlir;
mod plot;
mod tools;

use clap::Parser;

/// Table generators, the benchmark and differential tests
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time irloom beside LLVM's tools and other libraries
    Bench(bench::Bench),
    /// Generate the AMDGPU instruction table
    AmdgpuTables(amdgpu::tables::Options),
    /// Compare irloom's results with those of LLVM 22's tools
    Differential(differential::Options),
    /// Generate the names of DWARF's constants
    Dwarf(dwarf::Options),
    /// Generate the table of LLVM's intrinsics
    Intrinsics(intrinsics::Options),
    /// Generate MLIR's dialect tables, or the table of a dialect of your own
    MlirTables(mlir::Options),
    /// Draw docs/benchmarks.svg from the tables of docs/benchmarks.md
    Plot(plot::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::AmdgpuTables(options) => amdgpu::tables::run(&options),
        Task::Differential(options) => differential::run(&options),
        Task::Dwarf(options) => dwarf::run(&options),
        Task::Intrinsics(options) => intrinsics::run(&options),
        Task::MlirTables(options) => mlir::run(&options),
        Task::Plot(options) => plot::run(&options),
    }
}
