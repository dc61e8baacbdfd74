//! Finding and running programs, and keeping generated files.

use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// The release of LLVM that tables come from and results are compared with.
pub const LLVM_RELEASE: u32 = 22;

/// The root of the workspace.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// One of the programs in `xtask/inputs`.
pub fn input(name: &str) -> PathBuf {
    root().join("xtask/inputs").join(name)
}

/// Cargo's folder for what is built.
pub fn target() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from)
}

/// One of LLVM's tools on the PATH: `NAME-22` as Debian calls it, or else `NAME`.
pub fn llvm(name: &str) -> Result<Command> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let find = |name: &str| folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
    let found = find(&format!("{name}-{LLVM_RELEASE}")).or_else(|| find(name));
    Ok(Command::new(found.with_context(|| format!("neither {name}-{LLVM_RELEASE} nor {name} is on the PATH"))?))
}

/// The folder of LLVM's headers and `.td` files, which Debian has in `llvm-22-dev`.
pub fn llvm_headers() -> Result<PathBuf> {
    Ok(text(llvm("llvm-config")?.arg("--includedir"))?.trim().into())
}

/// Runs a command that has to succeed, and returns its standard output.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let done = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    if !done.status.success() {
        bail!("{command:?} ended with {}\n{}", done.status, String::from_utf8_lossy(&done.stderr));
    }
    Ok(done.stdout)
}

/// The same, for a command that prints text.
pub fn text(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8(output(command)?)?)
}

/// What lies in a folder, to some depth and in order, with one of the `extensions` unless there are none.
pub fn files(folder: &Path, depth: usize, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name();
    let mut paths = entries.into_iter().map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    let is_wanted = |path: &PathBuf| extensions.iter().any(|wanted| path.extension() == Some(wanted.as_ref()));
    paths.retain(|path| extensions.is_empty() || is_wanted(path));
    Ok(paths)
}

/// Cargo, at the root of the workspace.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// Builds the command with a cargo profile and further `flags`, and returns its path.
pub fn build_irloom(profile: &str, flags: &[&str]) -> Result<PathBuf> {
    let status = cargo().args(["build", "--package", "irloom-cli", "--profile", profile]).args(flags).status()?;
    ensure!(status.success(), "irloom does not build");
    Ok(target().join(profile).join("irloom").with_extension(env::consts::EXE_EXTENSION))
}

/// Writes a generated file, whose path starts at the root. With `check`, fails if the committed one differs.
pub fn write_generated(path: &str, contents: &[u8], check: bool) -> Result<()> {
    let file = root().join(path);
    if fs::read(&file).is_ok_and(|committed| committed == contents) {
        return Ok(());
    }
    ensure!(!check, "{path} is stale: run this task again without --check");
    fs::write(file, contents).with_context(|| format!("cannot write {path}"))
}
