//! The suites that time the command: beside LLVM's tools, and beside itself on a tenth of the input.

use super::jobs::{JOBS, Job};
use super::measure::{Cost, in_turns};
use super::{Bench, shapes};
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;
use std::process::Command;

/// How the stem ends of an input that has errors. Only the jobs that check are run on it.
const INVALID: &str = "errors";

/// The rows that are left out. The object is all data, which irloom prints and `llvm-objdump -d` does not, and LLVM
/// takes many minutes to draw the block.
const LEFT_OUT: [(&str, &str); 2] = [("amdgpu-dis", "data.gfx942.o"), ("cfg", "one-block.bc")];

pub fn real(bench: &Bench) -> Result<()> {
    beside_llvm(bench, &bench.real_inputs()?)
}

pub fn unusual(bench: &Bench) -> Result<()> {
    beside_llvm(bench, &shapes::build(10)?)
}

fn beside_llvm(bench: &Bench, folder: &Path) -> Result<()> {
    let irloom = bench.irloom()?;
    println!("Ratios are LLVM's figure over irloom's: higher is better.");
    table(bench, folder, ["irloom", "LLVM"], |job, input, scratch| {
        let (tool, theirs) = job.theirs.split_once(' ').context("a job names a tool and its arguments")?;
        let mut llvm = tools::llvm(tool)?;
        add_arguments(&mut llvm, theirs, input, &scratch.join("theirs"))?;
        Ok([ours(bench, &irloom, job, input, scratch)?, llvm])
    })
}

pub fn growth(bench: &Bench) -> Result<()> {
    let (irloom, small) = (bench.irloom()?, shapes::build(1)?);
    println!("Ratios are irloom's figure on ten times the input over that on the input: up to 12 is linear.");
    table(bench, &shapes::build(10)?, ["a tenth", "all"], |job, input, scratch| {
        let tenth = small.join(input.file_name().unwrap_or_default());
        Ok([ours(bench, &irloom, job, &tenth, scratch)?, ours(bench, &irloom, job, input, scratch)?])
    })
}

fn ours(bench: &Bench, irloom: &Path, job: &Job, input: &Path, scratch: &Path) -> Result<Command> {
    let mut command = Command::new(irloom);
    command.envs(bench.threads());
    add_arguments(&mut command, job.ours, input, &scratch.join("ours"))?;
    Ok(command)
}

fn add_arguments(command: &mut Command, words: &str, input: &Path, output: &Path) -> Result<()> {
    let cpu = Path::new(input.file_stem().unwrap_or_default()).extension().unwrap_or_default().to_string_lossy();
    let function = if words.contains("{function}") { longest_function_name(input)? } else { String::new() };
    for word in words.split(' ') {
        match word {
            "{in}" => command.arg(input),
            "{out}" => command.arg(output),
            "{files}" => command.args(tools::files(&input.with_extension("d"), 1, &[])?),
            _ => command.arg(word.replace("{cpu}", &cpu).replace("{function}", &function)),
        };
    }
    Ok(())
}

/// `opt` draws each function whose name contains the one that it is given, and no other contains the longest. That
/// name has to fit in a file's.
fn longest_function_name(input: &Path) -> Result<String> {
    let symbols = tools::text(tools::llvm("llvm-nm")?.arg("--defined-only").arg(input))?;
    let defined = symbols.lines().filter_map(|line| line.split_once(" T ").or(line.split_once(" W ")));
    let longest = defined.map(|(_, name)| name).filter(|name| name.len() < 200).max_by_key(|name| name.len());
    Ok(longest.context("it defines no function")?.into())
}

/// Prints a row for each job and input, with the second command's costs over the first's.
fn table(
    bench: &Bench,
    folder: &Path,
    [first, second]: [&str; 2],
    commands: impl Fn(&Job, &Path, &Path) -> Result<[Command; 2]>,
) -> Result<()> {
    println!("{:14}{:26}{:>8}{:>8}{:>8}{first:>22}{second:>22}", "job", "input", "MB", "time", "memory");
    let (scratch, mut failures) = (tempfile::tempdir()?, 0);
    for job in JOBS {
        for input in &tools::files(folder, 1, &[job.extension])? {
            let name = input.file_name().unwrap_or_default().to_string_lossy();
            let is_invalid = name.split('.').next().is_some_and(|stem| stem.ends_with(INVALID));
            let label = format!("{:14}{name:26}", job.name);
            if bench.wants(&label)
                && !LEFT_OUT.contains(&(job.name, &*name))
                && (!is_invalid || job.name.contains("check"))
            {
                let costs = commands(job, input, scratch.path())
                    .and_then(|commands| in_turns(commands, is_invalid.into(), bench.runs.into(), scratch.path()));
                failures += usize::from(costs.is_err());
                let size = fs::metadata(input)?.len();
                println!(
                    "{label}{}",
                    costs.map_or_else(|error| format!("failed: {error:#}"), |costs| row(size, costs))
                );
            }
        }
    }
    ensure!(failures == 0, "{failures} rows failed");
    Ok(())
}

fn row(size: u64, [first, second]: [Cost; 2]) -> String {
    let both = [first, second].map(|cost| format!("{:10.1} ms{:5.0} MiB", cost.milliseconds, cost.peak_mebibytes));
    let (time, memory) = (second.milliseconds / first.milliseconds, second.peak_mebibytes / first.peak_mebibytes);
    format!("{:8.2}{time:7.1}x{memory:7.1}x{}", size as f64 / 1e6, both.concat())
}
