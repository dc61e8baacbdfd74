//! Gives the index a version that changes with the code whose output it holds.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// This crate's sources, and in the workspace those of the crates that print binaries. A published crate has no
/// such neighbours; there the package's version tells builds apart.
const SOURCES: [&str; 9] = [
    "src",
    "../base/src",
    "../irloom/src",
    "../llvm-bitcode/src",
    "../llvm-ir/src",
    "../llvm-text/src",
    "../llvm-upgrade/src",
    "../mlir/src",
    "../amdgpu/src",
];

fn add(path: &Path, digest: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        return fs::read(path).map(|bytes| bytes.hash(digest));
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| add(path, digest))
}

fn main() -> io::Result<()> {
    let mut digest = DefaultHasher::new();
    for folder in SOURCES.into_iter().filter(|folder| Path::new(folder).is_dir()) {
        println!("cargo::rerun-if-changed={folder}");
        add(Path::new(folder), &mut digest)?;
    }
    println!("cargo::rustc-env=SOURCE_DIGEST={:016x}", digest.finish());
    Ok(())
}
