//! `irloom index`.

use super::Skipped;
use crate::Exit;
use crate::arguments::Common;
use crate::messages::{Style, printable};
use clap::Args;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use irloom_xref::{Cache, Progress, Update};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Index {
    /// The folder to index
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Go on updating until interrupted, so that searches need not check every file for changes
    #[cfg(target_os = "linux")]
    #[arg(long, conflicts_with = "remove")]
    watch: bool,
    /// Delete the folder's index
    #[arg(long)]
    remove: bool,
}

impl Index {
    pub fn run(&self, common: &Common) -> Exit {
        let (messages, name) = (common.messages(), self.path.to_string_lossy());
        let Some(cache) = Cache::of_user() else {
            return messages.fail("irloom", "cannot-write", "there is no home folder; set IRLOOM_CACHE_DIR".into());
        };
        if !self.remove
            && let Err(error) = self.path.read_dir()
        {
            return messages.fail(&name, "cannot-read", format!("cannot index this as a folder: {error}"));
        }
        let style = ProgressStyle::with_template("indexing {wide_bar} {bytes}/{total_bytes}, {eta} left");
        let shows_bar = common.message_format == Style::Human && io::stderr().is_terminal();
        let bar = if shows_bar { ProgressBar::no_length() } else { ProgressBar::hidden() };
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let progress = |Progress { bytes, total_bytes }| {
            if bytes == 0 && total_bytes > 0 {
                bar.set_length(total_bytes);
                bar.reset();
            }
            bar.set_position(bytes);
        };
        let (mut exit, mut is_first) = (Exit::Success, true);
        let mut updated = |update: Update| {
            bar.finish_and_clear();
            if std::mem::take(&mut is_first) || update.files_read > 0 {
                exit = show(common, &self.path, update);
            }
        };
        let done = match self {
            Self { remove: true, .. } => {
                let removed = cache.remove(&self.path);
                removed.map(|was_there| {
                    say(common, &self.path, if was_there { "removed its index" } else { "it has no index" })
                })
            }
            #[cfg(target_os = "linux")]
            Self { watch: true, .. } => cache.watch(&self.path, &false.into(), progress, updated),
            _ => cache.update(&self.path, progress).map(&mut updated),
        };
        bar.finish_and_clear();
        done.map_or_else(
            |error| messages.fail(&name, "cannot-write", format!("cannot write its index: {error}")),
            |()| exit,
        )
    }
}

fn say(common: &Common, path: &Path, text: &str) {
    if common.message_format != Style::Json {
        // There is nowhere to report a failure to print.
        let _ = writeln!(io::stderr(), "{}", printable(&format!("{}: {text}", path.display())));
    }
}

fn show(common: &Common, path: &Path, update: Update) -> Exit {
    let Update { files, files_read, unwatched_folders, .. } = update;
    let mut skipped = Skipped::new(common.messages());
    update.errors.into_iter().for_each(|error| skipped.show(error, false));
    let exit = skipped.finish();
    if update.was_unusable {
        say(common, path, "rebuilt what was damaged or of another version");
    }
    if unwatched_folders > 0 {
        say(common, path, &format!("{unwatched_folders} folders cannot be watched; searches check their files"));
    }
    let (read, kept) = (HumanBytes(update.bytes_read), HumanBytes(update.index_bytes));
    let index = format!("the index has {kept}, in {}", update.folder.display());
    say(common, path, &format!("read {files_read} of {files} files ({read}); {index}"));
    exit
}
