//! The Rust library beside the `llvm-ir` crate, which links LLVM 19 and so is built outside the workspace.

use super::{Bench, inputs};
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::process::Command;

pub fn run(bench: &Bench) -> Result<()> {
    let prefix = tools::output(Command::new("llvm-config-19").arg("--prefix")).context("this needs `llvm-19-dev`")?;
    let files = inputs::of_release_19(&bench.real_inputs()?)?;
    let status = tools::cargo()
        .args(["run", "--quiet", "--release", "--manifest-path", "xtask/peers/llvm-ir/Cargo.toml", "--target-dir"])
        .arg(tools::target().join("peers"))
        .env("LLVM_SYS_191_PREFIX", String::from_utf8(prefix)?.trim())
        .args(files.iter().filter(|file| bench.wants(&file.to_string_lossy())))
        .status()?;
    ensure!(status.success(), "the comparison ended with {status}");
    Ok(())
}
