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

/// A folder whose files are each made once.
pub struct Folder(pub PathBuf);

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

    // LLVM 14 has typed pointers and debug intrinsics, so all of this is upgraded.
    for (name, form) in [("sqlite-llvm-14.ll", "-S"), ("sqlite-llvm-14.bc", "-c")] {
        let mut clang = Command::new("clang-14");
        clang.current_dir(&folder.0).args(["-g", form, "-emit-llvm", SQLITE, "-o"]);
        folder.once(name, |partial| tools::output(clang.arg(partial)).map(drop))?;
    }

    // No code is generated for a `linkonce_odr` function that nothing calls.
    let library = fs::read_to_string(folder.0.join("libclc.ll"))?.replace("\ndefine linkonce_odr ", "\ndefine ");
    fs::write(folder.0.join("sources/libclc.ll"), library)?;
    for gpu in GPUS {
        let compile = format!("clang --target=amdgcn-amd-amdhsa -mcpu={gpu} -nogpulib -O2 -S sources/kernel.cl");
        folder.make(&format!("kernel.{gpu}.s"), &compile)?;
        folder.make(&format!("libclc.{gpu}.s"), &format!("llc -O1 -mcpu={gpu} sources/libclc.ll"))?;
        for name in ["kernel", "libclc"] {
            folder.assemble(&format!("{name}.{gpu}"))?;
        }
    }

    for name in ["small", "sqlite-O0"] {
        let import = format!("mlir-translate --import-llvm --mlir-print-op-generic --mlir-print-debuginfo {name}.ll");
        folder.make(&format!("{name}.mlir"), &import)?;
        folder.make(&format!("{name}.mlirbc"), &format!("mlir-opt --emit-bytecode {name}.mlir"))?;
    }
    Ok(folder.0)
}

/// Bitcode of LLVM 19, for libraries that read no later release. `real` is what [`build`] returned.
pub fn of_release_19(real: &Path) -> Result<Vec<PathBuf>> {
    let folder = Folder(tools::target().join("bench/llvm-19"));
    fs::create_dir_all(&folder.0)?;
    let recipes = [
        ("small.bc", "-O1", tools::input("small.c")),
        ("sqlite-O0.bc", "-O0", real.join(SQLITE)),
        ("sqlite-debug.bc", "-g", real.join(SQLITE)),
        ("cxx.bc", "-std=c++20", tools::input("containers.cpp")),
    ];
    for (name, flag, source) in &recipes {
        let mut clang = Command::new("clang-19");
        clang.args([flag, "-c", "-emit-llvm"]).arg(source);
        folder.once(name, |partial| tools::output(clang.arg("-o").arg(partial)).map(drop))?;
    }
    Ok(recipes.iter().map(|recipe| folder.0.join(recipe.0)).collect())
}

impl Folder {
    /// Makes `STEM.o` from `STEM.s`, where `stem` ends in a dot and the name of a GPU.
    pub fn assemble(&self, stem: &str) -> Result<()> {
        let gpu = stem.rsplit('.').next().unwrap_or_default();
        self.make(
            &format!("{stem}.o"),
            &format!("llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={gpu} -filetype=obj {stem}.s"),
        )
    }

    /// Runs one of LLVM's tools to make the file `name`, unless it is there.
    pub fn make(&self, name: &str, command: &str) -> Result<()> {
        self.once(name, |partial| {
            let (tool, words) = command.split_once(' ').context("a recipe names a tool and its arguments")?;
            tools::output(tools::llvm(tool)?.current_dir(&self.0).args(words.split(' ')).arg("-o").arg(partial))
                .map(drop)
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
            tools::output(compile.arg(format!("--emit=llvm-ir={}", partial.display()))).map(drop)
        })
    }

    /// Has `write` make the file `name` under another name, unless it is there.
    pub fn once(&self, name: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let (file, partial) = (self.0.join(name), self.0.join("partial"));
        if !file.exists() {
            eprintln!("making {name}");
            write(&partial)?;
            fs::rename(partial, file)?;
        }
        Ok(())
    }
}
