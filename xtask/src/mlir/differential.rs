//! irloom beside `mlir-opt` and JAX.

use crate::differential::Trial;
use crate::tools;
use anyhow::{Result, ensure};
use std::fs;
use std::process::Command;

const GENERIC: &str = "--mlir-print-op-generic --mlir-print-debuginfo";
const PYTHON_PACKAGES: [&str; 2] = ["jax==0.10.2", "jaxlib==0.10.2"];

/// Runs `program` in the trial's folder, with `words` split at spaces.
fn run(trial: &Trial, mut program: Command, words: &str) -> Result<Vec<u8>> {
    tools::output(program.current_dir(trial.folder).args(words.split_whitespace()))
}

fn irloom(trial: &Trial, words: &str) -> Result<Vec<u8>> {
    run(trial, Command::new(trial.irloom), words)
}

fn same(got: &[u8], want: &[u8], what: &str) -> Result<()> {
    let (got, want) = (String::from_utf8_lossy(got), String::from_utf8_lossy(want));
    let difference = got.lines().zip(want.lines()).find(|(got, want)| got != want);
    ensure!(!want.is_empty() && got.trim_end() == want.trim_end(), "{what} differs: {difference:?}");
    Ok(())
}

/// Reads what one release writes of `source` in each of `versions`, and has it read what irloom writes.
fn both_ways(trial: &Trial, release: u32, source: &str, versions: &[u8]) -> Result<()> {
    let mlir_opt = |words: &str| run(trial, Command::new(format!("mlir-opt-{release}")), words);
    for version in versions {
        mlir_opt(&format!("{source} --emit-bytecode --emit-bytecode-version={version} -o theirs.mlirbc"))?;
        let want = mlir_opt(&format!("{GENERIC} theirs.mlirbc"))?;
        irloom(trial, "dis theirs.mlirbc -o ours.mlir")?;
        let text = fs::read_to_string(trial.folder.join("ours.mlir"))?;
        ensure!(!text.contains("irloom.opaque"), "version {version} has opaque values");
        irloom(trial, "as theirs.mlirbc -o from-bytecode.mlirbc")?;
        irloom(
            trial,
            &format!("as ours.mlir --producer MLIR{release}.1.0 --bytecode-version {version} -o from-text.mlirbc"),
        )?;
        // Only bytecode shows the order of a value's uses.
        let again = |file: &str| mlir_opt(&format!("{file} --emit-bytecode --emit-bytecode-version={version}"));
        ensure!(again("from-bytecode.mlirbc")? == again("theirs.mlirbc")?, "version {version} is not kept whole");
        for ours in ["ours.mlir", "from-bytecode.mlirbc", "from-text.mlirbc"] {
            same(&mlir_opt(&format!("{GENERIC} {ours}"))?, &want, &format!("{ours} in version {version}"))?;
        }
    }
    Ok(())
}

fn every_version(trial: &Trial, release: u32) -> Result<()> {
    fs::copy(tools::input("loops.mlir"), trial.folder.join("loops.mlir"))?;
    let mlir_opt = |words: &str| run(trial, Command::new(format!("mlir-opt-{release}")), words);
    mlir_opt("--mlir-print-op-generic loops.mlir -o unlocated.mlir")?;
    same(
        &irloom(trial, "dis unlocated.mlir")?,
        &mlir_opt(&format!("{GENERIC} unlocated.mlir"))?,
        "text with no locations",
    )?;
    both_ways(trial, release, "loops.mlir", &[0, 1, 2, 3, 4, 5, 6])
}

pub fn release_19(trial: &Trial) -> Result<()> {
    every_version(trial, 19)
}

pub fn release_22(trial: &Trial) -> Result<()> {
    every_version(trial, 22)
}

/// Compiler output with debug info has the `llvm` dialect's encodings, and properties that are not attributes.
pub fn debug_info(trial: &Trial) -> Result<()> {
    let mut clang = tools::llvm("clang")?;
    clang.arg(tools::input("small.c"));
    run(trial, clang, "-O1 -g -fno-strict-aliasing -fno-unroll-loops -S -emit-llvm -o small.ll")?;
    run(trial, tools::llvm("mlir-translate")?, "--import-llvm --mlir-print-debuginfo small.ll -o small.mlir")?;
    both_ways(trial, 22, "small.mlir", &[5, 6])
}

/// A table made as the manual shows does what the built-in one does.
pub fn user_table(trial: &Trial) -> Result<()> {
    let include = super::include_folder(tools::LLVM_RELEASE)?;
    let definitions =
        ["Func/IR/FuncOps.td", "Arith/IR/ArithOps.td"].map(|file| include.join("mlir/Dialect").join(file));
    fs::write(trial.folder.join("table.txt"), super::user_table(&definitions, &[include], "Mine")?)?;
    fs::write(trial.folder.join("f.mlir"), "func.func @f() -> i8 {\n%0 = arith.constant 1 : i8\nreturn %0 : i8\n}")?;
    run(trial, tools::llvm("mlir-opt")?, "f.mlir --emit-bytecode -o f.mlirbc")?;
    let want = run(trial, tools::llvm("mlir-opt")?, &format!("{GENERIC} f.mlirbc"))?;
    let without = irloom(trial, "dis f.mlirbc --assume-producer Mine1.0")?;
    ensure!(String::from_utf8(without)?.contains("irloom.opaque"), "a table was used for an unknown producer");
    same(&irloom(trial, "dis f.mlirbc --assume-producer Mine1.0 --dialect-table table.txt")?, &want, "the text")
}

pub fn jax(trial: &Trial) -> Result<()> {
    let environment = tools::target().join("jax");
    let python = || Command::new(environment.join("bin/python"));
    if !environment.join("bin/pip").exists() {
        tools::output(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    tools::output(python().args(["-m", "pip", "install", "--quiet"]).args(PYTHON_PACKAGES))?;
    let script = tools::root().join("xtask/src/mlir/jax_round_trip.py");
    tools::output(python().arg(script).arg(trial.irloom).current_dir(trial.folder)).map(drop)
}
