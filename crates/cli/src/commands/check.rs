//! `irloom check`.

use super::examine;
use crate::arguments::{Check, Common};
use crate::messages::{Messages, Style};
use crate::{Exit, source};
use indicatif::{ProgressBar, ProgressStyle};
use irloom::base::{InOrder, parallel};
use irloom::{Diagnostic, Family, Format, Report, Severity};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use walkdir::WalkDir;

enum Item {
    Named(PathBuf),
    Found(PathBuf),
    Unreadable(PathBuf, Diagnostic),
}

#[derive(Default)]
struct Tally {
    files: usize,
    failed: usize,
    skipped: usize,
    errors: usize,
    warnings: usize,
}

#[derive(Default)]
struct Progress {
    /// Each file's messages, so that their order is the same in every run.
    texts: InOrder<Vec<u8>>,
    tally: Tally,
}

pub fn check(common: &Common, Check { paths, families }: &Check) -> Exit {
    let messages = common.messages().json_to_standard_output();
    let items: Vec<Item> = paths.iter().flat_map(|path| list(path)).collect();
    let alone = matches!(items[..], [Item::Named(_)]);
    let bar = (items.len() > 1 && common.message_format == Style::Human && io::stderr().is_terminal()).then(|| {
        let style = ProgressStyle::with_template("checking {wide_bar} {pos}/{len}");
        ProgressBar::new(items.len() as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
    });
    let progress = Mutex::new(Progress::default());
    let check_item = |(): &mut (), (index, item): (usize, &Item)| {
        let (path, (input, report)) = match item {
            Item::Named(path) | Item::Found(path) => {
                (path, examine(common, path, alone, |job, report| families.check(job, report)))
            }
            Item::Unreadable(path, error) => (path, (Vec::new().into(), error.clone().into())),
        };
        let foreign = matches!((item, &report.diagnostics[..]), (Item::Found(_), [one]) if one.code == Format::FOREIGN);
        let text = if foreign { Vec::new() } else { messages.render(&source::name(path), &input, &report) };
        if alone {
            std::mem::forget(input);
        }
        let mut progress = parallel::lock(&progress);
        if foreign {
            progress.tally.skipped += 1;
        } else {
            progress.tally.add(&report);
        }
        progress.finish(index, text, messages, bar.as_ref());
    };
    parallel::map(items.iter().enumerate(), || (), check_item);
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
    let tally = &parallel::lock(&progress).tally;
    if !alone && common.message_format != Style::Json {
        // There is nowhere to report a failure to print.
        let _ = writeln!(io::stderr(), "{}", tally.summary());
    }
    if tally.failed == 0 { Exit::Success } else { Exit::Failure }
}

/// The file at `path`, or the files under it in the order of their names. Hidden folders are left out.
fn list(path: &Path) -> Vec<Item> {
    if source::is_standard(path) || !path.is_dir() {
        return vec![Item::Named(path.to_owned())];
    }
    let is_hidden_folder = |entry: &walkdir::DirEntry| {
        entry.depth() > 0 && entry.file_type().is_dir() && entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let is_ours = |entry: &walkdir::DirEntry| {
        let path = entry.path();
        (Format::is_named_as_binary(path) || Family::of_text_file(path).is_some())
            && (entry.file_type().is_file() || path.is_file())
    };
    let entries = WalkDir::new(path)
        .sort_by(|first, second| first.path().as_os_str().cmp(second.path().as_os_str()))
        .into_iter()
        .filter_entry(|entry| !is_hidden_folder(entry));
    entries
        .filter_map(|entry| match entry {
            Ok(entry) => is_ours(&entry).then(|| Item::Found(entry.into_path())),
            Err(error) => {
                let path = error.path().unwrap_or(path).to_owned();
                Some(Item::Unreadable(path, source::unreadable(&error.into())))
            }
        })
        .collect()
}

impl Progress {
    fn finish(&mut self, index: usize, text: Vec<u8>, messages: Messages, bar: Option<&ProgressBar>) {
        for text in self.texts.add(index, text) {
            match bar {
                Some(bar) if !text.is_empty() => bar.suspend(|| messages.write(&text)),
                _ => messages.write(&text),
            }
        }
        if let Some(bar) = bar {
            bar.inc(1);
        }
    }
}

impl Tally {
    fn add(&mut self, report: &Report) {
        let count = |severity| report.diagnostics.iter().filter(|finding| finding.severity == severity).count();
        self.files += 1;
        self.failed += usize::from(report.has_errors());
        self.errors += count(Severity::Error);
        self.warnings += count(Severity::Warning);
    }

    fn summary(&self) -> String {
        let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let mut line = format!("checked {}: {} passed", counted(self.files, "file"), self.files - self.failed);
        if self.failed > 0 {
            line += &format!(", {} failed with {}", self.failed, counted(self.errors, "error"));
        }
        if self.warnings > 0 {
            line += &format!("; {}", counted(self.warnings, "warning"));
        }
        if self.skipped > 0 {
            line += &format!("; skipped {} of other toolchains", counted(self.skipped, "file"));
        }
        line
    }
}
