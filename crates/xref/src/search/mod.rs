//! Running a query over files and folders.

mod matcher;
mod plan;
mod results;

pub(crate) use matcher::Piece;
pub use results::{FileError, FileMatches, Line, Summary};

use crate::contents::Contents;
use crate::document::Document;
use crate::query::Subject;
use crate::{Cache, Language, Query, symbols};
use irloom::base::InOrder;
use irloom::base::parallel::{self, lock};
use matcher::Matcher;
use plan::{Planner, Step, Task};
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// The most files that a thread takes at a time.
const FILES_PER_BATCH: usize = 32;

/// A query, and how to run it.
#[derive(Clone, Debug)]
pub struct Search<'q> {
    query: &'q Query,
    cache: Option<Cache>,
    base: Option<PathBuf>,
    has_details: bool,
    honours_ignore_files: bool,
}

type Found = Result<FileMatches, FileError>;

impl<'q> Search<'q> {
    /// A search that honours ignore files and uses [the user's indexes](Cache::of_user).
    pub fn new(query: &'q Query) -> Self {
        Self { query, cache: Cache::of_user(), base: None, has_details: false, honours_ignore_files: true }
    }

    /// Where to look for indexes. With `None`, every file is read.
    pub fn cache(self, cache: Option<Cache>) -> Self {
        Self { cache, ..self }
    }

    /// Whether each [`Line`] tells its function, and whether it defines. Without an index that takes longer.
    pub fn functions(self, has_details: bool) -> Self {
        Self { has_details, ..self }
    }

    /// Whether to leave out what ignore files name.
    pub fn ignore_files(self, honours_ignore_files: bool) -> Self {
        Self { honours_ignore_files, ..self }
    }

    /// A folder that `path:` does not see of the paths that begin with it. By default it sees all of a relative
    /// path, and of an absolute one what lies below the folder that is searched.
    pub fn base(self, base: impl Into<PathBuf>) -> Self {
        Self { base: Some(base.into()), ..self }
    }

    /// Searches files and folders, on all of rayon's threads. An empty path is the current folder.
    ///
    /// `found` gets each file that matches or cannot be searched, in the order of `paths` and then of the files'
    /// paths, and can end the search.
    pub fn run(&self, paths: &[impl AsRef<Path>], found: impl FnMut(Found) -> ControlFlow<()> + Send) -> Summary {
        let mut planner = Planner::new(self);
        let tasks: Vec<_> = paths.iter().flat_map(|path| planner.tasks(path.as_ref())).collect();
        let (files_read, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
        let turns = Mutex::new((InOrder::default(), found));
        let batches = tasks.chunks((tasks.len() / 1024).clamp(1, FILES_PER_BATCH)).enumerate();
        parallel::map(batches, Contents::default, |contents, (index, batch)| {
            let batch = batch.iter().take_while(|_| !is_over.load(Ordering::Relaxed));
            let results: Vec<_> =
                batch.filter_map(|task| self.perform(task, contents, &files_read).transpose()).collect();
            let (ready, found) = &mut *lock(&turns);
            for results in ready.add(index, results) {
                if !is_over.load(Ordering::Relaxed) && results.into_iter().try_for_each(&mut *found).is_break() {
                    is_over.store(true, Ordering::Relaxed);
                }
            }
        });
        planner.summary(files_read.into_inner())
    }

    /// Searches `bytes` as if they were the file at `path`, whose extension tells the language of a text.
    ///
    /// # Errors
    /// If they have no text.
    pub fn in_bytes(&self, path: impl AsRef<Path>, bytes: &[u8]) -> Result<Option<FileMatches>, FileError> {
        self.whole(&Task { path: path.as_ref().into(), seen_from: 0, is_named: true, step: Step::Read }, bytes)
    }

    fn perform(
        &self,
        task: &Task,
        contents: &mut Contents,
        files_read: &AtomicUsize,
    ) -> Result<Option<FileMatches>, FileError> {
        if let Step::Report(error) = &task.step {
            return Err((**error).clone());
        }
        if let Step::Narrowed(index, stamp, place) = &task.step
            && let Some(pieces) = index.pieces(&task.path, *stamp, *place)
        {
            return Ok(self.matches(task, place.language, &pieces));
        }
        files_read.fetch_add(1, Ordering::Relaxed);
        match contents.read(&task.path) {
            Ok(bytes) => self.whole(task, bytes),
            // It was removed since its folder was listed.
            Err(error) if error.kind() == io::ErrorKind::NotFound && !task.is_named => Ok(None),
            Err(error) => Err(FileError::unreadable(task.path.clone(), &error)),
        }
    }

    fn whole(&self, task: &Task, bytes: &[u8]) -> Result<Option<FileMatches>, FileError> {
        let damaged = |reason: &str| FileError::damaged(task.path.clone(), reason);
        let Some(Document { language, text }) = Document::new(&task.path, bytes).map_err(|reason| damaged(&reason))?
        else {
            return if task.is_named { Err(damaged("this is a binary that irloom does not read")) } else { Ok(None) };
        };
        let subject = &Subject { path: task.seen_path(), language: Some(language) };
        let in_text = |term: usize| if self.query.terms[term].can_match(language, &text) { None } else { Some(false) };
        if self.query.holds(subject, in_text) == Some(false) {
            return Ok(None);
        }
        let piece = |place: std::ops::Range<usize>| Piece { text: text[place].into(), first_line: None, outline: None };
        Ok(self.matches(task, language, &symbols::pieces(language, &text).map(piece).collect::<Vec<_>>()))
    }

    fn matches(&self, task: &Task, language: Language, pieces: &[Piece]) -> Option<FileMatches> {
        let lines =
            Matcher { query: self.query, language, has_details: self.has_details }.lines(task.seen_path(), pieces)?;
        Some(FileMatches { path: task.path.clone(), language, lines })
    }
}
