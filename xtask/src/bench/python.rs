//! The Python module beside the latest llvmlite, both in a virtual environment of their own.

use super::Bench;
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

pub fn run(bench: &Bench) -> Result<()> {
    let mut inputs = files_in(&bench.real_inputs()?)?;
    inputs.retain(|file| {
        let is_llvm = file.extension().is_some_and(|extension| extension == "ll" || extension == "bc");
        is_llvm && bench.wants(&format!("python {}", file.file_name().unwrap_or_default().display()))
    });
    if inputs.is_empty() {
        return Ok(());
    }

    let (environment, wheels) = (tools::target().join("bench-python"), tempfile::tempdir()?);
    let python = || Command::new(environment.join("bin/python"));
    let pip = |words: &str| {
        let mut pip = python();
        pip.args(["-m", "pip"]).args(words.split(' '));
        pip
    };
    tools::output(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    eprintln!("building the wheel");
    tools::output(pip("wheel --no-deps --wheel-dir").arg(wheels.path()).arg("llvmlite").arg(tools::root()))?;
    let wheels = files_in(wheels.path())?;
    tools::output(pip("install --force-reinstall --no-deps").args(&wheels))?;
    for wheel in &wheels {
        println!(
            "{:6.1} MB  {}",
            fs::metadata(wheel)?.len() as f64 / 1e6,
            wheel.file_name().unwrap_or_default().display()
        );
    }

    let mut race = python();
    race.arg(tools::root().join("xtask/python/race.py")).arg(format!("--runs={}", bench.runs)).args(inputs);
    race.envs(bench.jobs.map(|jobs| ("RAYON_NUM_THREADS", jobs.to_string())));
    let status = race.status().context("cannot run Python")?;
    ensure!(status.success(), "the comparison ended with {status}");
    Ok(())
}
