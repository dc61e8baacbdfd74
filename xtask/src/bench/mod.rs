//! `cargo xtask bench`: irloom beside the tools and libraries that people use today.

mod commands;
mod inputs;
mod jobs;
mod measure;
mod python;
mod rust;
mod search;
mod shapes;

use crate::tools;
use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use std::path::PathBuf;

type Suite = fn(&Bench) -> Result<()>;

const SUITES: &[(&str, Suite)] = &[
    ("real", commands::real),
    ("unusual", commands::unusual),
    ("growth", commands::growth),
    ("rust", rust::run),
    ("python", python::run),
    ("search", search::run),
];

#[derive(clap::Args)]
pub struct Bench {
    /// Only the rows whose job or input contains each of these
    only: Vec<String>,
    /// Only these suites
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(SUITES.iter().map(|suite| suite.0)))]
    suite: Vec<String>,
    /// A folder of inputs of your own; AMDGPU files are named NAME.GPU.s [default: built into target/bench]
    #[arg(long)]
    inputs: Option<PathBuf>,
    /// The binary to time [default: a release build]
    #[arg(long)]
    bin: Option<PathBuf>,
    /// The number of threads that irloom gets [default: one for each core]
    #[arg(long)]
    jobs: Option<u16>,
    /// How often to run each command; the median counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    #[command(flatten)]
    search: search::Options,
}

impl Bench {
    /// The command to time.
    fn irloom(&self) -> Result<PathBuf> {
        self.bin.as_ref().map_or_else(|| tools::build_irloom("release", &[]), |bin| Ok(std::path::absolute(bin)?))
    }

    /// The folder of real compiler output.
    fn real_inputs(&self) -> Result<PathBuf> {
        self.inputs.as_ref().map_or_else(inputs::build, |folder| Ok(std::path::absolute(folder)?))
    }

    /// The environment for `--jobs`, which the stand-ins for LLVM's tools and the Python module have no flag for.
    fn threads(&self) -> Option<(&str, String)> {
        self.jobs.map(|jobs| ("RAYON_NUM_THREADS", jobs.to_string()))
    }

    fn wants(&self, row: &str) -> bool {
        self.only.iter().all(|word| row.contains(word))
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    let mut failed = Vec::new();
    for &(name, suite) in SUITES.iter().filter(|suite| bench.suite.is_empty() || bench.suite.contains(&suite.0.into()))
    {
        println!("\n## {name}");
        if let Err(error) = suite(bench) {
            println!("failed: {error:#}");
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "these suites failed: {}", failed.join(", "));
    Ok(())
}
