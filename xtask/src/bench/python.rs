//! The Python module beside the latest llvmlite, both in a virtual environment of their own.

use super::Bench;
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::process::Command;

pub fn run(bench: &Bench) -> Result<()> {
    let mut inputs = tools::files(&bench.real_inputs()?, 1, &["ll", "bc"])?;
    inputs.retain(|file| bench.wants(&format!("python {}", file.file_name().unwrap_or_default().display())));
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
    let wheels = tools::files(wheels.path(), 1, &["whl"])?;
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
    race.envs(bench.threads());
    let status = race.status().context("cannot run Python")?;
    ensure!(status.success(), "the comparison ended with {status}");
    Ok(())
}
