//! Choosing the files that a search has to look at.

use super::{FileError, Search, Summary};
use crate::index::Lookup;
use crate::index::catalog::{Content, Pieces, Record};
use crate::query::Subject;
use crate::tree::rules::Rules;
use crate::tree::stamp::Stamp;
use crate::tree::walk::{Folder, Known, Walk};
use irloom::base::parallel;
use rustc_hash::FxHashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub enum Step<'q> {
    Read,
    /// Look at the pieces that the index gives.
    Narrowed(Arc<Lookup<'q>>, Stamp, Pieces),
    Report(Box<FileError>),
}

pub struct Task<'q> {
    pub path: PathBuf,
    /// Where in the path the part begins that `path:` sees.
    pub seen_from: usize,
    /// Whether the file was asked for by name.
    pub is_named: bool,
    pub step: Step<'q>,
}

impl Task<'_> {
    pub fn seen_path(&self) -> &[u8] {
        &self.path.as_os_str().as_encoded_bytes()[self.seen_from..]
    }
}

pub struct Planner<'s, 'q> {
    search: &'s Search<'q>,
    /// The index of each folder that has been asked about.
    indexes: FxHashMap<PathBuf, Option<Arc<Lookup<'q>>>>,
    /// What an index has of each folder in which files are named. A shell may name thousands in one.
    named_folders: FxHashMap<PathBuf, Option<IndexedFolder<'q>>>,
    met_unusable_catalog: bool,
}

struct IndexedFolder<'q> {
    index: Arc<Lookup<'q>>,
    texts: FxHashMap<OsString, (Stamp, Pieces)>,
}

impl<'s, 'q> Planner<'s, 'q> {
    pub fn new(search: &'s Search<'q>) -> Self {
        Self { search, indexes: FxHashMap::default(), named_folders: FxHashMap::default(), met_unusable_catalog: false }
    }

    pub fn summary(&self, files_read: usize) -> Summary {
        let indexes = || self.indexes.values().flatten();
        Summary {
            used_index: indexes().next().is_some(),
            used_watcher: indexes().any(|index| index.changes.is_some()),
            met_unusable_index: self.met_unusable_catalog || indexes().any(|index| index.has_damage()),
            files_read,
        }
    }

    /// The nearest index that covers a canonical path, and the path in it.
    fn index_of<'p>(&mut self, folder: &'p Path) -> Option<(Arc<Lookup<'q>>, &'p Path)> {
        let cache = self.search.cache.as_ref()?;
        folder.ancestors().find_map(|root| {
            let index = self.indexes.entry(root.into()).or_insert_with(|| {
                let index = Lookup::open(cache, root, self.search.query);
                self.met_unusable_catalog |= index.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::InvalidData);
                index.ok().map(Arc::new)
            });
            Some((index.clone()?, folder.strip_prefix(root).ok()?))
        })
    }

    /// The tasks for one of the paths that are searched, in order.
    pub fn tasks(&mut self, path: &Path) -> Vec<Task<'q>> {
        let place = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        let found = place.metadata();
        let is_folder = found.as_ref().is_ok_and(|found| found.is_dir());
        let base = match &self.search.base {
            Some(base) if path.starts_with(base) => base,
            _ if path.is_relative() => Path::new(""),
            _ if is_folder => path,
            _ => path.parent().unwrap_or(path),
        };
        let unseen = path.as_os_str().len() - path.strip_prefix(base).map_or(0, |seen| seen.as_os_str().len());
        let seen_from = if base.as_os_str().is_empty() { 0 } else { unseen.min(base.as_os_str().len()) };
        let task = |path, step| Task { path, seen_from, is_named: !is_folder, step };
        let report =
            |path: PathBuf, error| task(path.clone(), Step::Report(FileError::unreadable(path, &error).into()));
        if !is_folder {
            let step = found.map(|_| self.indexed_step(place).unwrap_or(Step::Read));
            return vec![step.map_or_else(|error| report(path.into(), error), |step| task(path.into(), step))];
        }
        let root = match place.canonicalize() {
            Ok(root) => root,
            Err(error) => return vec![report(path.into(), error)],
        };
        let index = self.index_of(&root);
        if let Some((index, inner)) = &index
            && inner.as_os_str().is_empty()
        {
            // All will be needed, and threads that met them one by one would wait for each other.
            parallel::map(0..index.catalog.shards.len() as u32, || (), |(), shard| index.shard(shard).is_some());
        }
        let walk = Walk {
            root: &root,
            known: index.as_ref().map(|(index, base)| Known {
                catalog: &index.catalog,
                changes: index.changes.as_ref(),
                base,
            }),
            settles: false,
        };
        let rules = if self.search.honours_ignore_files { Rules::above(&root) } else { Rules::off() };
        let chooser = Chooser { search: self.search, index: index.as_ref().map(|it| &it.0), root: path, seen_from };
        let mut tasks = Vec::new();
        for visited in walk.run(rules, |folder| Some(chooser.tasks(folder)).filter(|tasks| !tasks.is_empty())) {
            match visited {
                Ok(found) => tasks.extend(found),
                Err((inner, error)) => tasks.push(report(path.join(inner), error)),
            }
        }
        rayon::slice::ParallelSliceMut::par_sort_unstable_by(&mut tasks[..], |a, b| {
            a.path.as_os_str().cmp(b.path.as_os_str())
        });
        tasks
    }

    /// The step for a file that is named, if an index has its text.
    fn indexed_step(&mut self, path: &Path) -> Option<Step<'q>> {
        let (folder, name) = path.parent().zip(path.file_name())?;
        if !self.named_folders.contains_key(folder) {
            let indexed = self.indexed_folder(folder);
            self.named_folders.insert(folder.into(), indexed);
        }
        let IndexedFolder { index, texts } = self.named_folders[folder].as_ref()?;
        texts.get(name).map(|&(stamp, pieces)| Step::Narrowed(index.clone(), stamp, pieces))
    }

    fn indexed_folder(&mut self, folder: &Path) -> Option<IndexedFolder<'q>> {
        let canonical = Path::new(".").join(folder).canonicalize().ok()?;
        let (index, inner) = self.index_of(&canonical)?;
        let texts = index.catalog.folder(inner)?.entries().filter_map(|entry| match entry.record? {
            Record { stamp, content: Content::Text(pieces) } => Some((entry.name.into(), (stamp, pieces))),
            _ => None,
        });
        let texts = texts.collect();
        Some(IndexedFolder { index, texts })
    }
}

/// Chooses among the files of the folders under one path.
struct Chooser<'a, 'q> {
    search: &'a Search<'q>,
    index: Option<&'a Arc<Lookup<'q>>>,
    root: &'a Path,
    seen_from: usize,
}

impl<'q> Chooser<'_, 'q> {
    fn tasks(&self, folder: &Folder) -> Vec<Task<'q>> {
        let (query, mut tasks) = (self.search.query, Vec::new());
        let needs_path = query.needs_path();
        let path_of = |name: &OsStr| {
            let mut path =
                PathBuf::with_capacity(self.root.as_os_str().len() + folder.path.as_os_str().len() + name.len() + 2);
            path.extend([self.root, folder.path, name.as_ref()]);
            path
        };
        for entry in folder.entries.iter().filter(|entry| !entry.is_folder) {
            let path = needs_path.then(|| path_of(&entry.name));
            let seen = path
                .as_ref()
                .map_or(entry.name.as_encoded_bytes(), |it| &it.as_os_str().as_encoded_bytes()[self.seen_from..]);
            if needs_path && query.holds(&Subject { path: seen, language: None }, |_| None) == Some(false) {
                continue;
            }
            let step = match self.index.zip(entry.record.filter(|record| is_current(folder, &entry.name, record))) {
                Some((index, Record { stamp, content: Content::Text(pieces) })) => {
                    let Some(shard) = index.shard(pieces.shard) else {
                        tasks.push(self.task(path_of(&entry.name), Step::Read));
                        continue;
                    };
                    let in_text = |term| if shard.can_match(term, pieces.documents()) { None } else { Some(false) };
                    if query.holds(&Subject { path: seen, language: Some(pieces.language) }, in_text) == Some(false) {
                        continue;
                    }
                    Step::Narrowed(index.clone(), stamp, pieces)
                }
                Some((_, Record { content: Content::Foreign, .. })) => continue,
                Some((_, Record { content: Content::Damaged(reason), .. })) => {
                    Step::Report(FileError::damaged(path_of(&entry.name), reason).into())
                }
                _ => Step::Read,
            };
            tasks.push(self.task(path.unwrap_or_else(|| path_of(&entry.name)), step));
        }
        tasks
    }

    fn task(&self, path: PathBuf, step: Step<'q>) -> Task<'q> {
        Task { path, seen_from: self.seen_from, is_named: false, step }
    }
}

#[inline]
fn is_current(folder: &Folder, name: &OsStr, record: &Record) -> bool {
    folder.handle.as_ref().is_none_or(|handle| handle.status(name).is_ok_and(|status| status.stamp == record.stamp))
}
