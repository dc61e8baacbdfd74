//! The suite that times `irloom search` beside ripgrep, and `irloom index` beside Universal Ctags.

use super::Bench;
use super::measure::{Cost, in_turns};
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The size that the default tree is filled up to.
const TREE_BYTES: u64 = 500_000_000;
/// An inline method in LLVM's headers, and a function of SQLite.
const SOURCE_NAME: &str = "parseOptionalProgramAddrSpace";
const IR_NAME: &str = "sqlite3PagerWalCallback";
const SOURCE_EXTENSIONS: [&str; 7] = ["c", "cc", "cpp", "h", "hpp", "inc", "def"];

#[derive(clap::Args)]
pub struct Options {
    /// A tree to search [default: LLVM's headers and copies of the real IR, 500 MB in all]
    #[arg(long)]
    tree: Option<PathBuf>,
    /// A rare name that it defines
    #[arg(long, default_value = SOURCE_NAME, requires = "tree")]
    name: String,
}

struct Suite<'a> {
    bench: &'a Bench,
    irloom: PathBuf,
    scratch: &'a Path,
}

pub fn run(bench: &Bench) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let suite = Suite { bench, irloom: bench.irloom()?, scratch: scratch.path() };
    println!("Ratios are the peer's time over irloom's: higher is better.");
    println!("{:58}{:>8}{:>8}{:>14}{:>14}", "job", "MB", "time", "irloom", "peer");
    if let Some(tree) = &bench.search.tree {
        let tree = &std::path::absolute(tree)?;
        suite.queries("tree", tree, tree, &[&bench.search.name])?;
        return suite.indexing(tree);
    }
    let real = bench.real_inputs()?;
    let tree = &suite.default_tree(&real)?;
    suite.queries("tree", tree, tree, &[SOURCE_NAME, IR_NAME])?;
    suite.indexing(tree)?;

    // ripgrep cannot see into binaries, so it gets their text ready printed.
    let [binaries, texts] = ["binaries", "texts"].map(|name| suite.scratch.join(name));
    copy_files(&real, &binaries, 1, &["bc", "o", "mlirbc"])?;
    fs::create_dir(&texts)?;
    for entry in fs::read_dir(&binaries)? {
        let entry = entry?;
        tools::output(suite.ours(&["dis"], &entry.path()).arg("-o").arg(texts.join(entry.file_name())))?;
    }
    suite.queries("binaries", &binaries, &texts, &[IR_NAME])
}

/// Copies the files that have one of some extensions, and gives their size.
fn copy_files(from: &Path, to: &Path, depth: usize, extensions: &[&str]) -> Result<u64> {
    let mut bytes = 0;
    for path in tools::files(from, depth, extensions)?.iter().filter(|path| path.is_file()) {
        let copy = to.join(path.strip_prefix(from)?);
        fs::create_dir_all(copy.parent().unwrap_or(to))?;
        bytes += fs::copy(path, copy)?;
    }
    ensure!(bytes > 0, "{} has no file that ends in one of {extensions:?}", from.display());
    Ok(bytes)
}

impl Suite<'_> {
    fn default_tree(&self, real: &Path) -> Result<PathBuf> {
        let tree = self.scratch.join("tree");
        let headers = tools::llvm_headers()?.join("llvm");
        let (mut bytes, mut copies) = (copy_files(&headers, &tree.join("include"), usize::MAX, &SOURCE_EXTENSIONS)?, 0);
        while bytes < TREE_BYTES {
            copies += 1;
            bytes += copy_files(real, &tree.join(format!("ir-{copies}")), 1, &["ll"])?;
        }
        Ok(tree)
    }

    fn ours(&self, words: &[&str], path: &Path) -> Command {
        let mut command = Command::new(&self.irloom);
        command.envs(self.bench.threads());
        command.env("IRLOOM_CACHE_DIR", self.scratch.join("cache")).args(words).arg(path);
        command
    }

    fn row(&self, label: &str, bytes: u64, commands: [Command; 2], runs: usize) -> Result<Cost> {
        let [ours, peer] = in_turns(commands, 0, runs, self.scratch).with_context(|| label.to_owned())?;
        let (megabytes, ratio) = (bytes as f64 / 1e6, peer.milliseconds / ours.milliseconds);
        println!("{label:58}{megabytes:8.0}{ratio:7.2}x{:11.1} ms{:11.1} ms", ours.milliseconds, peer.milliseconds);
        Ok(ours)
    }

    /// Times queries of `tree` beside ripgrep on `text`: with no index, with one, and with a watcher too.
    fn queries(&self, what: &str, tree: &Path, text: &Path, names: &[&str]) -> Result<()> {
        let sizes = tools::files(text, usize::MAX, &[])?.into_iter().flat_map(fs::symlink_metadata);
        let bytes = sizes.filter(fs::Metadata::is_file).map(|metadata| metadata.len()).sum();
        let rows = |state: &str, fields: &[&str]| -> Result<()> {
            for (field, name) in names.iter().flat_map(|name| fields.iter().map(move |field| (field, name))) {
                let mut ripgrep = Command::new("rg");
                ripgrep.args(["--no-config", if *field == "full" { "-nwi" } else { "-nw" }, name]).arg(text);
                let commands = [self.ours(&["search", &format!("{field}:{name}")], tree), ripgrep];
                self.row(&format!("{what}, {state}, {field}:{name}"), bytes, commands, self.bench.runs.into())?;
            }
            Ok(())
        };
        if !self.bench.wants(&format!("search {what}")) {
            return Ok(());
        }
        rows("no index", &["refs"])?;
        tools::output(&mut self.ours(&["index"], tree))?;
        rows("indexed", &["defs", "refs", "full"])?;
        if !cfg!(target_os = "linux") {
            return Ok(());
        }
        let mut watcher = self.ours(&["index", "--watch"], tree).stderr(Stdio::piped()).spawn()?;
        // It speaks once it is ready.
        let mut said = BufReader::new(watcher.stderr.take().context("its messages are piped")?);
        let timed = said
            .read_line(&mut String::new())
            .map_err(Into::into)
            .and_then(|_| rows("watched", &["defs", "refs", "full"]));
        watcher.kill()?;
        watcher.wait()?;
        timed
    }

    /// Times building an index from nothing: of the tree's C and C++ beside ctags, and of its IR beside ripgrep.
    fn indexing(&self, tree: &Path) -> Result<()> {
        for (what, extensions, peer) in [
            (
                "C and C++, beside ctags",
                &SOURCE_EXTENSIONS[..],
                &["ctags", "--options=NONE", "-R", "--kinds-c=+lz", "--kinds-c++=+lz"][..],
            ),
            ("IR, beside one search by ripgrep", &["ll"], &["rg", "--no-config", "-cw", "define"]),
        ] {
            let (label, part) = (format!("index {what}"), self.scratch.join(extensions[0]));
            if !self.bench.wants(&label) {
                continue;
            }
            let bytes = copy_files(tree, &part, usize::MAX, extensions)?;
            let (index, mut afresh) = (self.ours(&["index"], &part), Command::new("sh"));
            afresh
                .args(["-c", r#"rm -rf "$IRLOOM_CACHE_DIR" && exec "$@""#, "sh"])
                .arg(index.get_program())
                .args(index.get_args());
            afresh.envs(index.get_envs().filter_map(|(name, value)| Some((name, value?))));
            let mut theirs = Command::new(peer[0]);
            theirs.args(&peer[1..]).arg(&part);
            let cost = self.row(&label, bytes, [afresh, theirs], 1)?;
            println!("  {:.0} MB a second, in {:.0} MiB", bytes as f64 / 1e3 / cost.milliseconds, cost.peak_mebibytes);
        }
        Ok(())
    }
}
