//! The benchmark's inputs, which compilers make of public programs.

use crate::tools;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The crates that bring SQLite's source and a large Rust library.
const MANIFEST: &str = r#"[package]
name = "inputs"
version = "0.0.0"
edition = "2021"

[dependencies]
libsqlite3-sys = { version = "=0.30.1", default-features = false }
regex-automata = "=0.4.9"

[workspace]
"#;

const SQLITE: &str = "crates/vendor/libsqlite3-sys/sqlite3/sqlite3.c";
/// From Debian's `libclc-22`.
const LIBCLC: &str = "/usr/lib/clc/amdgcn-amd-amdhsa.bc";
const GPUS: [&str; 3] = ["gfx942", "gfx1100", "gfx1201"];

struct Folder(PathBuf);

/// Builds the inputs that are missing, which takes some minutes the first time, and returns their folder.
pub fn build() -> Result<PathBuf> {
    let folder = Folder(tools::target().join("bench"));
    fs::create_dir_all(folder.0.join("crates/src"))?;
    fs::create_dir_all(folder.0.join("sources"))?;
    for source in ["small.c", "containers.cpp", "kernel.cl"] {
        fs::copy(tools::input(source), folder.0.join("sources").join(source))?;
    }
    folder.rust("rust-debug.ll")?;
    folder.make("small.ll", "clang -O1 -S -emit-llvm sources/small.c")?;
    folder.make("sqlite-O0.ll", &format!("clang -O0 -S -emit-llvm {SQLITE}"))?;
    folder.make("sqlite-O2-debug.ll", &format!("clang -O2 -g -S -emit-llvm {SQLITE}"))?;
    folder
        .make("cxx-debug.ll", "clang++ -std=c++20 -g -fno-discard-value-names -S -emit-llvm sources/containers.cpp")?;
    folder.make("libclc.ll", &format!("llvm-dis {LIBCLC}"))?;
    for name in ["small", "sqlite-O0", "sqlite-O2-debug", "cxx-debug", "rust-debug", "libclc"] {
        folder.make(&format!("{name}.bc"), &format!("llvm-as {name}.ll"))?;
    }

    // No code is generated for a `linkonce_odr` function that nothing calls.
    let library = fs::read_to_string(folder.0.join("libclc.ll"))?.replace("\ndefine linkonce_odr ", "\ndefine ");
    fs::write(folder.0.join("sources/libclc.ll"), library)?;
    for gpu in GPUS {
        let compile = format!("clang --target=amdgcn-amd-amdhsa -mcpu={gpu} -nogpulib -O2 -S sources/kernel.cl");
        folder.make(&format!("kernel.{gpu}.s"), &compile)?;
        folder.make(&format!("libclc.{gpu}.s"), &format!("llc -O1 -mcpu={gpu} sources/libclc.ll"))?;
        for name in ["kernel", "libclc"] {
            let assemble = format!("llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={gpu} -filetype=obj {name}.{gpu}.s");
            folder.make(&format!("{name}.{gpu}.o"), &assemble)?;
        }
    }

    for name in ["small", "sqlite-O0"] {
        let import = format!("mlir-translate --import-llvm --mlir-print-op-generic --mlir-print-debuginfo {name}.ll");
        folder.make(&format!("{name}.mlir"), &import)?;
        folder.make(&format!("{name}.mlirbc"), &format!("mlir-opt --emit-bytecode {name}.mlir"))?;
    }
    Ok(folder.0)
}

impl Folder {
    /// Runs one of LLVM's tools to make the file `name`, unless it is there.
    fn make(&self, name: &str, command: &str) -> Result<()> {
        self.once(name, |partial| {
            let (tool, words) = command.split_once(' ').context("a recipe names a tool and its arguments")?;
            tools::output(tools::llvm(tool)?.current_dir(&self.0).args(words.split(' ')).arg("-o").arg(partial))
        })
    }

    /// Fetches the crates, and compiles the Rust library to the file `name`.
    fn rust(&self, name: &str) -> Result<()> {
        self.once(name, |partial| {
            let crates = self.0.join("crates");
            fs::write(crates.join("Cargo.toml"), MANIFEST)?;
            fs::write(crates.join("src/lib.rs"), "")?;
            let cargo = |words: &str| {
                let mut cargo = Command::new("cargo");
                cargo.current_dir(&crates).args(words.split(' '));
                cargo
            };
            tools::output(&mut cargo("vendor"))?;
            let mut compile = cargo("rustc --target-dir target -p regex-automata -- -Ccodegen-units=1");
            tools::output(compile.arg(format!("--emit=llvm-ir={}", partial.display())))
        })
    }

    fn once(&self, name: &str, write: impl FnOnce(&Path) -> Result<Vec<u8>>) -> Result<()> {
        let (file, partial) = (self.0.join(name), self.0.join("partial"));
        if !file.exists() {
            eprintln!("making {name}");
            write(&partial)?;
            fs::rename(partial, file)?;
        }
        Ok(())
    }
}
