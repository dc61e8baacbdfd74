//! The library's examples, whose products LLVM's tools have to accept and run.

use crate::differential::Trial;
use crate::tools::{self, text};
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const PRIMES: &str = "2\n3\n5\n7\n11\n13\n17\n19\n23\n29\n";

fn example(name: &str) -> Result<Command> {
    tools::output(tools::cargo().args(["build", "--quiet", "--package", "irloom", "--example", name]))?;
    Ok(Command::new(tools::target().join("debug/examples").join(name)))
}

fn compiled_primes(trial: &Trial) -> Result<PathBuf> {
    let (source, module) = ("crates/irloom/examples/compiler/primes.lisp", trial.folder.join("primes.ll"));
    fs::write(&module, tools::output(example("compiler")?.arg(tools::root().join(source)))?)?;
    Ok(module)
}

/// Has clang build `module`, and gives what the program prints.
fn built_and_run(module: &Path, level: &str) -> Result<String> {
    let program = module.with_extension("exe");
    tools::output(tools::llvm("clang")?.args([level, "--driver-mode=g++", "-o"]).arg(&program).arg(module))?;
    text(&mut Command::new(&program))
}

pub fn compiler(trial: &Trial) -> Result<()> {
    let module = compiled_primes(trial)?;
    for level in ["-O0", "-O2"] {
        let (printed, program) = (built_and_run(&module, level)?, module.with_extension("o"));
        tools::output(tools::llvm("clang")?.args([level, "-c", "-o"]).arg(&program).arg(&module))?;
        ensure!(printed == PRIMES, "at {level} the program prints {printed:?}");
        tools::output(tools::llvm("llvm-dwarfdump")?.arg("--verify").arg(&program))?;
        let parameter = text(tools::llvm("llvm-dwarfdump")?.arg("--name=from").arg(&program))?;
        ensure!(parameter.contains("DW_TAG_formal_parameter"), "at {level} the debug info lacks a parameter");
    }
    Ok(())
}

pub fn instrument(trial: &Trial) -> Result<()> {
    let (bitcode, counted) = (trial.folder.join("shapes.bc"), trial.folder.join("counted.bc"));
    tools::output(example("instrument")?.arg(compiled_primes(trial)?).arg(&counted))?;
    let printed = built_and_run(&counted, "-O2")?;
    ensure!(printed == format!("{PRIMES}54 has-divisor\n1 main\n"), "the counted program prints {printed:?}");

    let source = tools::input("programs/shapes.cpp");
    tools::output(tools::llvm("clang")?.args(["-O1", "-g", "-c", "-emit-llvm", "-o"]).arg(&bitcode).arg(&source))?;
    tools::output(example("instrument")?.arg(&bitcode).arg(&counted))?;
    let (printed, expected) = (built_and_run(&counted, "-O1")?, fs::read_to_string(source.with_extension("expected"))?);
    let counts = printed.strip_prefix(&expected).unwrap_or_default();
    ensure!(counts.lines().any(|line| line == "1 main"), "the counted C++ program prints {printed:?}");
    Ok(())
}

pub fn kernel(trial: &Trial) -> Result<()> {
    let object = trial.folder.join("polynomial.hsaco");
    for processor in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        let summary = text(example("kernel")?.arg(processor).arg(&object).args(["0.5", "-3", "1.25"]))?;
        ensure!(summary.ends_with(", 2 literals\n"), "for {processor} the example prints {summary:?}");
        let listing = text(tools::llvm("llvm-objdump")?.arg("-d").arg(&object))?;
        let headers = text(tools::llvm("llvm-readelf")?.args(["--file-header", "--notes"]).arg(&object))?;
        ensure!(listing.contains("v_add_f32_e32 v2, 0x3fa00000, v2"), "for {processor} the code is\n{listing}");
        ensure!(headers.contains("Shared object") && headers.contains("polynomial.kd"), "{processor}:\n{headers}");
    }
    Ok(())
}
