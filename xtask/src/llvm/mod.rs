//! Comparisons with LLVM's tools for LLVM IR.

mod every_intrinsic;
mod mutants;
mod old_intrinsics;
mod programs;

pub use every_intrinsic::intrinsics;
pub use mutants::mutants;
pub use old_intrinsics::old_intrinsics;
pub use programs::{clang_programs, old_clang_programs, rust_libraries, rust_program};

use crate::differential::Trial;
use crate::tools;
use anyhow::{Context, Result, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A program of `xtask/inputs`, and clang's flags for it. The targets differ in calling conventions, attributes and
/// exception handling.
const COMPILATIONS: [(&str, &str); 8] = [
    ("small.c", "-O0 -g --target=x86_64-linux-gnu -fno-discard-value-names"),
    ("small.c", "-O2 -g --target=aarch64-apple-macos -fsanitize=undefined"),
    ("small.c", "-O3 --target=riscv64-linux-gnu -march=rv64gcv -ffp-model=strict -Wno-unsupported-floating-point-opt"),
    ("unwinding.cpp", "-O1 -g --target=x86_64-windows-msvc -gcodeview"),
    ("unwinding.cpp", "-O1 --target=wasm32 -fwasm-exceptions"),
    ("unwinding.cpp", "-O2 -g --target=x86_64-linux-gnu -fprofile-instr-generate"),
    ("kernel.cl", "-O2 -g --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib"),
    ("containers.cpp", "-O1 -g -std=c++20"),
];

const RANDOM_MODULES: u64 = 20;

/// The files that the tests of the parser and printer take for LLVM's own output.
const CANONICAL: &str = "crates/llvm-text/tests/text/canonical";

/// The verifier's own tests. `rules.rs` beside them describes their form.
const RULE_TESTS: &str = "crates/llvm-verify/tests/rules";
const CASE_START: &str = "\n; ---";
const DEBUG_RECORD: &str = "  #dbg_";
const ERROR_MARK: &str = "; ^ error[";

fn compile(trial: &Trial, index: usize) -> Result<PathBuf> {
    let (source, flags) = COMPILATIONS[index];
    let file = trial.folder.join(format!("{index}-{source}.ll"));
    let mut clang = tools::llvm("clang")?;
    tools::output(clang.args(flags.split(' ')).args(["-S", "-emit-llvm", "-o"]).arg(&file).arg(tools::input(source)))?;
    Ok(file)
}

/// What clang writes is accepted, and printed as LLVM prints it.
pub fn compiled(trial: &Trial) -> Result<()> {
    (0..COMPILATIONS.len()).try_for_each(|index| accepts_and_prints(trial, &compile(trial, index)?))
}

/// So are the random functions of `llvm-stress`.
pub fn generated(trial: &Trial) -> Result<()> {
    (0..RANDOM_MODULES).try_for_each(|index| {
        let (file, seed) = (trial.folder.join(format!("{index}.ll")), trial.seed * RANDOM_MODULES + index);
        tools::output(tools::llvm("llvm-stress")?.arg(format!("-seed={seed}")).args(["-size=300", "-o"]).arg(&file))?;
        accepts_and_prints(trial, &file)
    })
}

/// The tests' canonical files are what LLVM prints, from its own bitcode and from irloom's. irloom reads both too.
pub fn canonical(trial: &Trial) -> Result<()> {
    let bitcode = trial.folder.join("module.bc");
    let tool = |name, is_ours| -> Result<Command> {
        let mut command = if is_ours { Command::new(trial.irloom) } else { tools::llvm(name)? };
        command.args(is_ours.then_some(name));
        Ok(command)
    };
    for entry in fs::read_dir(tools::root().join(CANONICAL))? {
        let file = entry?.path();
        let expected = [b"; ModuleID\n", &fs::read(&file)?[..]].concat();
        for (we_write, we_read) in [(false, false), (false, true), (true, false)] {
            tools::output(tool("llvm-as", we_write)?.arg(&file).arg("-o").arg(&bitcode))?;
            let listing = tools::output(tool("llvm-dis", we_read)?.arg(&bitcode).args(["-o", "-"]))?;
            same_listing(&listing, &expected)
                .with_context(|| format!("{} (irloom writes: {we_write}, reads: {we_read})", file.display()))?;
        }
    }
    Ok(())
}

/// LLVM refuses just those cases of the verifier's tests that expect an error.
pub fn rules(trial: &Trial) -> Result<()> {
    let mut disagreements = Vec::new();
    for entry in fs::read_dir(tools::root().join(RULE_TESTS))? {
        let path = entry?.path();
        let text = fs::read_to_string(&path)?;
        let (prelude, cases) = text.split_once(CASE_START).context("a file of rules has cases")?;
        for case in cases.split(CASE_START) {
            let file = trial.folder.join("case.ll");
            fs::write(&file, format!("{prelude}{CASE_START}{case}"))?;
            if llvm_accepts(&file)? != Some(!case.contains(ERROR_MARK)) {
                disagreements.push(format!("{}:{case}", path.display()));
            }
        }
    }
    ensure!(disagreements.is_empty(), "LLVM disagrees with\n{}", disagreements.join("\n"));
    Ok(())
}

/// Whether `llvm-as` takes the file as it is, without dropping its debug info. `None` when it crashes.
fn llvm_accepts(file: &Path) -> Result<Option<bool>> {
    let mut llvm_as = tools::llvm("llvm-as")?;
    let done = llvm_as.env("LLVM_DISABLE_SYMBOLIZATION", "1").arg("-disable-output").arg(file).output()?;
    let is_accepted = done.status.success() && done.stderr.is_empty();
    let has_records = |text: &[u8]| String::from_utf8_lossy(text).contains(DEBUG_RECORD);
    // LLVM gives no warning when debug records are all that it drops.
    if is_accepted && has_records(&fs::read(file)?) {
        return Ok(llvm_listing(file).ok().map(|listing| has_records(&listing)));
    }
    let broken = String::from_utf8_lossy(&done.stderr).contains("Broken module found");
    Ok((broken || done.status.code().is_some()).then_some(is_accepted))
}

fn accepts_and_prints(trial: &Trial, file: &Path) -> Result<()> {
    tools::output(Command::new(trial.irloom).args(["check", "--strict"]).arg(file))?;
    let ours = tools::output(Command::new(trial.irloom).arg("dis").arg(file))?;
    same_listing(&ours, &llvm_listing(file)?).with_context(|| format!("printing {}", file.display()))
}

fn llvm_listing(file: &Path) -> Result<Vec<u8>> {
    let bitcode = file.with_extension("bc");
    tools::output(tools::llvm("llvm-as")?.arg(file).arg("-o").arg(&bitcode))?;
    tools::output(tools::llvm("llvm-dis")?.arg(bitcode).args(["-o", "-"]))
}

/// Compares all but the first line, which names the file.
fn same_listing(ours: &[u8], theirs: &[u8]) -> Result<()> {
    let (ours, theirs) = (String::from_utf8_lossy(ours), String::from_utf8_lossy(theirs));
    let [ours, theirs] = [&ours, &theirs].map(|text| text.lines().chain(["(the end)"]));
    if let Some((line, (ours, theirs))) = (1..).zip(ours.zip(theirs)).skip(1).find(|(_, (a, b))| a != b) {
        bail!("line {line} differs\n  irloom: {ours}\n  LLVM:   {theirs}");
    }
    Ok(())
}
