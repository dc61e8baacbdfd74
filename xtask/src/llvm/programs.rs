//! Real programs that pass through irloom on their way from a compiler to clang, and are then run.

use super::same_listing;
use crate::differential::Trial;
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The last clang that writes typed pointers.
const OLD_CLANG: &str = "clang-14";
/// Each program of `xtask/inputs/programs` that clang compiles, and its language.
const CLANG_PROGRAMS: [(&str, &str); 2] = [("machine.c", "-std=gnu11"), ("shapes.cpp", "-std=c++17")];
const RUST_PROGRAM: &str = "tokens.rs";
const LEVELS: [u8; 2] = [0, 2];
/// How much larger than that of `llvm-as` irloom's bitcode may be.
const SPARE_PERCENT: u64 = 5;

/// C and C++ from today's clang.
pub fn clang_programs(trial: &Trial) -> Result<()> {
    compiled_by(trial, || tools::llvm("clang"))
}

/// The same from an old clang, so that the bitcode needs upgrades.
pub fn old_clang_programs(trial: &Trial) -> Result<()> {
    compiled_by(trial, || Ok(Command::new(OLD_CLANG)))
}

fn compiled_by(trial: &Trial, clang: impl Fn() -> Result<Command>) -> Result<()> {
    for (name, language) in CLANG_PROGRAMS {
        for level in LEVELS {
            let (source, bitcode) = files(trial, name, level);
            let flags = [language, &format!("-O{level}"), "-g", "-fPIE", "-c", "-emit-llvm", "-o"];
            tools::output(clang()?.args(flags).arg(&bitcode).arg(&source))?;
            survives(trial, &source, &bitcode, &[])?;
        }
    }
    Ok(())
}

/// Rust, linked with the shared form of its standard library.
pub fn rust_program(trial: &Trial) -> Result<()> {
    let folder = rustc_path("target-libdir")?;
    let library =
        tools::files(&folder, 1, &["so"])?.pop().context("the Rust toolchain has no shared standard library")?;
    let libraries = [library.display().to_string(), format!("-Wl,-rpath,{}", folder.display())];
    for level in LEVELS {
        let (source, bitcode) = files(trial, RUST_PROGRAM, level);
        let flags = "--edition=2024 -g -Adead_code -Cprefer-dynamic -Ccodegen-units=1 --emit=llvm-bc -o".split(' ');
        tools::output(rustc()?.arg(format!("-Copt-level={level}")).args(flags).arg(&bitcode).arg(&source))?;
        survives(trial, &source, &bitcode, &libraries)?;
    }
    Ok(())
}

/// Every library of the Rust toolchain holds bitcode that is read and found valid.
pub fn rust_libraries(trial: &Trial) -> Result<()> {
    let libraries = tools::files(&rustc_path("sysroot")?.join("lib"), usize::MAX, &["rlib"])?;
    ensure!(!libraries.is_empty(), "the Rust toolchain has no .rlib");
    tools::output(Command::new(trial.irloom).arg("check").args(libraries)).map(drop)
}

/// A rustc whose bitcode LLVM's tools can read: the usual one, or else the oldest that irloom supports.
fn rustc() -> Result<Command> {
    let version = tools::text(Command::new("rustc").arg("-vV"))?;
    let release = version.split_once("LLVM version: ").and_then(|(_, rest)| rest.split('.').next());
    if release.context("rustc does not name its LLVM")?.parse::<u32>()? <= tools::LLVM_RELEASE {
        return Ok(Command::new("rustc"));
    }
    let toolchain = env!("CARGO_PKG_RUST_VERSION");
    tools::output(Command::new("rustup").args(["toolchain", "install", "--profile=minimal", toolchain])).with_context(
        || format!("rustc's LLVM is newer than {}, so this needs Rust {toolchain}", tools::LLVM_RELEASE),
    )?;
    let mut rustup = Command::new("rustup");
    rustup.args(["run", toolchain, "rustc"]);
    Ok(rustup)
}

fn rustc_path(name: &str) -> Result<PathBuf> {
    Ok(tools::text(rustc()?.args(["--print", name]))?.trim().into())
}

/// A program's source, and the place for its bitcode.
fn files(trial: &Trial, name: &str, level: u8) -> (PathBuf, PathBuf) {
    (tools::input("programs").join(name), trial.folder.join(format!("{name}-O{level}.bc")))
}

/// Takes `bitcode` to text and back. What comes out is small, means to LLVM what the text does, and runs rightly.
fn survives(trial: &Trial, source: &Path, bitcode: &Path, libraries: &[String]) -> Result<()> {
    let [text, ours, theirs, program] = ["ll", "irloom.bc", "llvm.bc", "exe"].map(|end| bitcode.with_extension(end));
    tools::output(Command::new(trial.irloom).arg("check").arg(bitcode))?;
    tools::output(Command::new(trial.irloom).arg("dis").arg(bitcode).arg("-o").arg(&text))?;
    tools::output(Command::new(trial.irloom).arg("as").arg(&text).arg("-o").arg(&ours))?;

    // Use-list orders would make LLVM's file larger, and so the bound looser.
    tools::output(tools::llvm("llvm-as")?.arg("--preserve-bc-uselistorder=false").arg(&text).arg("-o").arg(&theirs))?;
    let [our_size, their_size] = [fs::metadata(&ours)?.len(), fs::metadata(&theirs)?.len()];
    ensure!(
        our_size * 100 <= their_size * (100 + SPARE_PERCENT),
        "{} has {our_size} bytes, and that of llvm-as {their_size}",
        ours.display()
    );
    // `llvm-as` reorders the references in a summary, so that part is compared with the compiler's.
    let (module, summary) = listing(&ours)?;
    same_listing(&module, &listing(&theirs)?.0).with_context(|| format!("writing {}", ours.display()))?;
    same_listing(&summary, &listing(bitcode)?.1).with_context(|| format!("the summary of {}", ours.display()))?;

    tools::output(tools::llvm("clang++")?.arg(&ours).args(libraries).arg("-o").arg(&program))?;
    let printed = tools::text(&mut Command::new(&program))?;
    let expected = fs::read_to_string(source.with_extension("expected"))?;
    ensure!(printed == expected, "{} printed\n{printed}and not\n{expected}", program.display());
    Ok(())
}

/// What `llvm-dis` prints of a module, and of its summary if it has one.
fn listing(bitcode: &Path) -> Result<(Vec<u8>, Vec<u8>)> {
    let text = tools::text(tools::llvm("llvm-dis")?.arg(bitcode).args(["-o", "-"]))?;
    let (module, summary) = text.split_once("\n^0 = ").unwrap_or((&text, ""));
    // The first entry has the hash of the file's bytes, which no other writer can keep.
    Ok((module.into(), summary.split_once('\n').unwrap_or_default().1.into()))
}
