//! `cargo xtask bench`: irloom beside LLVM's tools, as whole processes on real compiler output.

mod inputs;

use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// A run shorter than this is repeated more often, as its time is noisier.
const SHORT_RUN: Duration = Duration::from_millis(50);
const SHORT_RUN_FACTOR: usize = 10;

/// One job, done by irloom and by the quickest way to do the same with LLVM. `{in}`, `{out}` and `{cpu}` stand for
/// the files and the GPU in the input's name.
struct Job {
    name: &'static str,
    extension: &'static str,
    ours: &'static str,
    theirs: &'static str,
}

macro_rules! mlir_opt {
    ($flags:literal) => {
        concat!(
            "mlir-opt --allow-unregistered-dialect --mlir-very-unsafe-disable-verifier-on-parsing --verify-each=false ",
            $flags,
            " {in} -o {out}"
        )
    };
}

#[rustfmt::skip]
const JOBS: [Job; 9] = [
    Job { name: "check-text", extension: "ll", ours: "check {in}", theirs: "llvm-as -disable-output {in}" },
    Job { name: "print-text", extension: "ll", ours: "dis {in} -o {out}",
          theirs: "opt -S -disable-verify -disable-debug-info-type-map {in} -o {out}" },
    Job { name: "write-bitcode", extension: "ll", ours: "as {in} -o {out}",
          theirs: "llvm-as --preserve-bc-uselistorder=false {in} -o {out}" },
    Job { name: "read-bitcode", extension: "bc", ours: "dis {in} -o {out}", theirs: "llvm-dis {in} -o {out}" },
    Job { name: "check-bitcode", extension: "bc", ours: "check {in}",
          theirs: "opt -disable-verify -passes=verify -disable-output {in}" },
    Job { name: "amdgpu-as", extension: "s", ours: "as --mcpu {cpu} {in} -o {out}",
          theirs: "llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={cpu} -filetype=obj {in} -o {out}" },
    Job { name: "amdgpu-dis", extension: "o", ours: "dis {in} -o {out}",
          theirs: "llvm-objdump -d --no-leading-addr {in}" },
    Job { name: "mlir-read", extension: "mlirbc", ours: "dis {in} -o {out}",
          theirs: mlir_opt!("--mlir-print-op-generic --mlir-print-debuginfo") },
    Job { name: "mlir-write", extension: "mlir", ours: "as {in} -o {out}", theirs: mlir_opt!("--emit-bytecode") },
];

#[derive(clap::Args)]
pub struct Options {
    /// Only the rows whose job or input contains each of these
    only: Vec<String>,
    /// A folder of inputs of your own; AMDGPU files are named NAME.GPU.s [default: built into target/bench]
    #[arg(long)]
    inputs: Option<PathBuf>,
    /// The binary to time [default: a release build]
    #[arg(long)]
    bin: Option<PathBuf>,
    /// How often to run each command; the median counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
}

pub fn run(options: &Options) -> Result<()> {
    let irloom = options.bin.clone().map_or_else(|| tools::build_irloom("release"), Ok)?;
    let folder = options.inputs.clone().map_or_else(inputs::build, Ok)?;
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let scratch = tempfile::tempdir()?;
    println!("Ratios are LLVM's figure over irloom's: higher is better.");
    println!("{:14}{:22}{:>8}{:>8}{:>8}{:>22}{:>22}", "job", "input", "MB", "time", "memory", "irloom", "LLVM");
    let mut failures = 0;
    for job in &JOBS {
        for input in files.iter().filter(|file| file.extension().is_some_and(|found| found == job.extension)) {
            let label = format!("{:14}{:22}", job.name, input.file_name().unwrap_or_default().display());
            if options.only.iter().all(|word| label.contains(word)) {
                let row = race(job, &irloom, input, scratch.path(), options.runs.into());
                failures += usize::from(row.is_err());
                println!("{label}{}", row.unwrap_or_else(|error| format!("failed: {error:#}")));
            }
        }
    }
    ensure!(failures == 0, "{failures} rows failed");
    Ok(())
}

fn race(job: &Job, irloom: &Path, input: &Path, scratch: &Path, runs: usize) -> Result<String> {
    let (tool, theirs) = job.theirs.split_once(' ').context("a job names a tool and its arguments")?;
    let mut commands = [Command::new(irloom), tools::llvm(tool)?];
    for (command, (words, output)) in commands.iter_mut().zip([(job.ours, "ours"), (theirs, "theirs")]) {
        let cpu = Path::new(input.file_stem().unwrap_or_default()).extension().unwrap_or_default().to_string_lossy();
        command.args(words.split(' ').map(|word| match word {
            "{in}" => input.into(),
            "{out}" => scratch.join(output),
            _ => word.replace("{cpu}", &cpu).into(),
        }));
    }
    let [our_peak, their_peak] = [peak_mebibytes(&commands[0], scratch)?, peak_mebibytes(&commands[1], scratch)?];
    let runs = if time(&mut commands[1], scratch)? < SHORT_RUN { runs * SHORT_RUN_FACTOR } else { runs };
    let mut times = [Vec::new(), Vec::new()];
    // Taking turns spreads the machine's changing load over both.
    for turn in 0..2 * runs {
        times[turn % 2].push(time(&mut commands[turn % 2], scratch)?);
    }
    let [ours, theirs] = times.map(|mut times| times.select_nth_unstable(runs / 2).1.as_secs_f64() * 1e3);
    Ok(format!(
        "{:8.2}{:7.1}x{:7.1}x{ours:10.1} ms{our_peak:5.0} MiB{theirs:10.1} ms{their_peak:5.0} MiB",
        fs::metadata(input)?.len() as f64 / 1e6,
        theirs / ours,
        their_peak / our_peak,
    ))
}

fn time(command: &mut Command, scratch: &Path) -> Result<Duration> {
    command.stdin(Stdio::null()).stdout(File::create(scratch.join("stdout"))?).stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    let elapsed = start.elapsed();
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(elapsed)
}

/// Measured through GNU time, as a direct child would start with this process's peak.
fn peak_mebibytes(command: &Command, scratch: &Path) -> Result<f64> {
    let figure = scratch.join("peak");
    let mut meter = Command::new("time");
    meter.args(["-f", "%M", "-o"]).arg(&figure).arg(command.get_program()).args(command.get_args());
    time(&mut meter, scratch)?;
    Ok(fs::read_to_string(figure)?.trim().parse::<f64>()? / 1024.0)
}
