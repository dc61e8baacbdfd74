//! What a search finds.

use crate::Language;
use std::ops::Range;
use std::path::PathBuf;
use std::{fmt, io};

/// A file for which the query holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileMatches {
    /// The path that was searched, joined with the file's from there.
    pub path: PathBuf,
    /// The language of its text.
    pub language: Language,
    /// Its lines with matches, in order. There are none if only `path:`, `type:` or a negation chose the file.
    pub lines: Vec<Line>,
}

/// A line with matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Its number, from 1. For a binary, it is that in the text that `dis` prints.
    pub number: u32,
    /// Its bytes, without the line end.
    pub text: Vec<u8>,
    /// Where in those the matches are, in order. They do not overlap.
    pub matches: Vec<Range<usize>>,
    /// Whether a name that matched is defined here. It is set only with [`functions`](crate::Search::functions).
    pub is_definition: bool,
    /// The function that it is in, demangled. It is set only with [`functions`](crate::Search::functions).
    pub function: Option<String>,
}

/// A file or folder that could not be searched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileError {
    /// Its path.
    pub path: PathBuf,
    /// The reason.
    pub message: String,
    /// Whether it could be read, but has no text: a damaged binary, for example.
    pub is_damaged: bool,
}

impl FileError {
    pub(crate) fn unreadable(path: PathBuf, error: &io::Error) -> Self {
        Self { path, message: error.to_string(), is_damaged: false }
    }

    pub(crate) fn damaged(path: PathBuf, reason: &str) -> Self {
        Self { path, message: reason.into(), is_damaged: true }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.path.display(), self.message)
    }
}

impl std::error::Error for FileError {}

/// What the index did for a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Whether an index was used.
    pub used_index: bool,
    /// Whether a watcher told what had changed since.
    pub used_watcher: bool,
    /// Whether an index, or a part of one, was damaged or of another version. An update rebuilds it.
    pub met_unusable_index: bool,
    /// How many files had to be read whole, as no index had them as they are now.
    pub files_read: usize,
}
