//! `cargo xtask differential`: irloom's results beside those of LLVM's tools.

use crate::tools;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Options {
    /// Only the comparisons whose names contain this
    #[arg(default_value = "")]
    only: String,
    /// The binary to test [default: built with the profile `quick`]
    #[arg(long)]
    bin: Option<PathBuf>,
    /// The seed of the generated inputs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// What a comparison works with.
pub struct Trial<'a> {
    /// The binary to test.
    pub irloom: &'a Path,
    /// An empty folder, which is kept when the comparison fails.
    pub folder: &'a Path,
    pub seed: u64,
}

type Comparison = fn(&Trial) -> Result<()>;

const COMPARISONS: &[(&str, Comparison)] = &[
    // amdgpu
    ("amdgpu-instructions", crate::amdgpu::instructions::agree),
    ("amdgpu-objects", crate::amdgpu::objects::agree),
    // the library's examples
    ("example-compiler", crate::examples::compiler),
    ("example-instrument", crate::examples::instrument),
    ("example-kernel", crate::examples::kernel),
    // llvm
    ("llvm-canonical", crate::llvm::canonical),
    ("llvm-compiled", crate::llvm::compiled),
    ("llvm-generated", crate::llvm::generated),
    ("llvm-intrinsics", crate::llvm::intrinsics),
    ("llvm-mutants", crate::llvm::mutants),
    ("llvm-old-intrinsics", crate::llvm::old_intrinsics),
    ("llvm-run-clang", crate::llvm::clang_programs),
    ("llvm-run-old-clang", crate::llvm::old_clang_programs),
    ("llvm-run-rust", crate::llvm::rust_program),
    ("llvm-rust-libraries", crate::llvm::rust_libraries),
    ("llvm-rules", crate::llvm::rules),
    // mlir
    ("mlir-19", crate::mlir::differential::release_19),
    ("mlir-22", crate::mlir::differential::release_22),
    ("mlir-debug-info", crate::mlir::differential::debug_info),
    ("mlir-jax", crate::mlir::differential::jax),
    ("mlir-user-table", crate::mlir::differential::user_table),
];

pub fn run(options: &Options) -> Result<()> {
    let irloom = match &options.bin {
        Some(path) => std::path::absolute(path)?,
        // Nothing here searches, and the libraries for that take minutes to optimise.
        None => tools::build_irloom("quick", &["--no-default-features", "--features", "llvm,mlir,amdgpu"])?,
    };
    let version = tools::text(tools::llvm("llvm-as")?.arg("--version"))?;
    let release = tools::LLVM_RELEASE;
    ensure!(version.contains(&format!("version {release}.")), "the tools on the PATH are not LLVM {release}'s");
    let mut failures = 0;
    for (name, comparison) in COMPARISONS.iter().filter(|(name, _)| name.contains(&options.only)) {
        let folder = tempfile::Builder::new().prefix("irloom-differential-").tempdir()?;
        match comparison(&Trial { irloom: &irloom, folder: folder.path(), seed: options.seed }) {
            Ok(()) => println!("ok    {name}"),
            Err(error) => {
                println!("FAIL  {name}: {error:#}\n      its files are in {}", folder.keep().display());
                failures += 1;
            }
        }
    }
    ensure!(failures == 0, "{failures} comparisons failed");
    Ok(())
}
