//! `irloom index`.

use super::Skipped;
use crate::Exit;
use crate::arguments::Common;
use crate::messages::{Style, printable};
use clap::Args;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use irloom_xref::{Cache, Progress};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

#[derive(Args)]
pub struct Index {
    /// The folders to index, each on its own
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Delete their indexes instead
    #[arg(long)]
    remove: bool,
}

impl Index {
    pub fn run(&self, common: &Common) -> Exit {
        let messages = common.messages();
        let Some(cache) = Cache::of_user() else {
            return messages.fail("irloom", "cannot-write", "there is no home folder; set IRLOOM_CACHE_DIR".into());
        };
        let (mut skipped, mut exit) = (Skipped::new(messages), Exit::Success);
        for path in &self.paths {
            let name = path.to_string_lossy();
            let done = match self.remove {
                true => cache.remove(path).map(|was| if was { "removed its index" } else { "has no index" }.into()),
                false => update(common, &cache, path, &mut skipped),
            };
            match done {
                Ok(_) if common.message_format == Style::Json => {}
                // There is nowhere to report a failure to print.
                Ok(summary) => _ = writeln!(io::stderr(), "{}", printable(&format!("{name}: {summary}"))),
                Err(error) if path.read_dir().is_err() && !self.remove => {
                    exit = messages.fail(&name, "cannot-read", format!("cannot index this as a folder: {error}"));
                }
                Err(error) => {
                    let message = format!("cannot write its index, whose place IRLOOM_CACHE_DIR can change: {error}");
                    exit = messages.fail(&name, "cannot-write", message);
                }
            }
        }
        if skipped.finish() == Exit::Success { exit } else { Exit::Failure }
    }
}

fn update(common: &Common, cache: &Cache, path: &Path, skipped: &mut Skipped) -> io::Result<String> {
    let is_watched = common.message_format == Style::Human && io::stderr().is_terminal();
    let style = ProgressStyle::with_template("indexing {wide_bar} {bytes}/{total_bytes}, {eta} left");
    let bar = if is_watched { ProgressBar::no_length() } else { ProgressBar::hidden() };
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let start = Instant::now();
    let update = cache.update(path, |Progress { bytes, total_bytes }| {
        if bytes == 0 {
            bar.set_length(total_bytes);
        }
        bar.set_position(bytes);
    });
    bar.finish_and_clear();
    let update = update?;
    update.errors.into_iter().for_each(|error| skipped.show(error, false));
    Ok(format!(
        "{}read {} of {} files ({}) in {:.2} s; the index has {} in {}",
        if update.was_unusable { "rebuilt what was damaged or of another version; " } else { "" },
        update.files_read,
        update.files,
        HumanBytes(update.bytes_read),
        start.elapsed().as_secs_f64(),
        HumanBytes(update.index_bytes),
        update.folder.display(),
    ))
}
