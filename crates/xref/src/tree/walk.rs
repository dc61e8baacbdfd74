//! Visiting the folders of a tree in parallel. A folder that has not changed is listed from the index.

use super::rules::{Markers, Rules};
use super::stamp::{Handle, Status};
use crate::index::catalog::{Catalog, Listed, Record};
use irloom::base::parallel::lock;
use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

pub struct Entry<'a> {
    pub name: Cow<'a, OsStr>,
    pub is_folder: bool,
    /// What the index has of a file of this name. It may be out of date.
    pub record: Option<Record<'a>>,
}

pub struct Folder<'a> {
    /// Its path from the root of the walk.
    pub path: &'a Path,
    pub handle: Arc<Handle>,
    pub status: Status,
    pub markers: Markers,
    pub rules: Rules,
    /// In the order of their names, without what is hidden, ignored, a link or a device.
    pub entries: Vec<Entry<'a>>,
    /// Whether the entries are the index's.
    pub is_unchanged: bool,
}

pub struct Walk<'a> {
    /// The root, as a canonical path.
    pub root: &'a Path,
    /// A catalog, and the root's path in it.
    pub known: Option<(&'a Catalog, &'a Path)>,
    /// Whether the listings are to be kept.
    pub settles: bool,
}

/// What each folder gave, or why it cannot be listed, in no order.
pub type Visited<T> = Vec<Result<T, (PathBuf, io::Error)>>;

impl<'a> Walk<'a> {
    /// `rules` are those above the root.
    pub fn run<T: Send>(&self, rules: Rules, visit: impl Fn(&Folder) -> Option<T> + Sync) -> Visited<T> {
        let visited = Mutex::new(Vec::new());
        rayon::scope(|scope| self.descend(scope, PathBuf::new(), None, &rules, &visit, &visited));
        visited.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn descend<'s, T: Send>(
        &'s self,
        scope: &rayon::Scope<'s>,
        path: PathBuf,
        parent: Option<&Handle>,
        rules: &Rules,
        visit: &'s (impl Fn(&Folder) -> Option<T> + Sync),
        visited: &'s Mutex<Visited<T>>,
    ) {
        let folder = match self.open(&path, parent, rules) {
            Ok(folder) => folder,
            // It was removed since its parent was listed.
            Err(error) if error.kind() == io::ErrorKind::NotFound => return,
            Err(error) => return lock(visited).push(Err((path.clone(), error))),
        };
        for entry in folder.entries.iter().rev().filter(|entry| entry.is_folder) {
            let (path, handle, rules) = (path.join(&entry.name), folder.handle.clone(), folder.rules.clone());
            scope.spawn(move |scope| self.descend(scope, path, Some(&handle), &rules, visit, visited));
        }
        if let Some(result) = visit(&folder) {
            lock(visited).push(Ok(result));
        }
    }

    /// Lists the folder at `path`, given the one that it is in and the rules there.
    pub fn open<'f>(&self, path: &'f Path, parent: Option<&Handle>, outer: &Rules) -> io::Result<Folder<'f>>
    where
        'a: 'f,
    {
        let canonical = || if path.as_os_str().is_empty() { self.root.into() } else { self.root.join(path) };
        let handle = Arc::new(Handle::open(parent, path.file_name().map_or(self.root, Path::new))?);
        let status = handle.own_status()?;
        let known = self.known.and_then(|(catalog, root)| catalog.folder(root, path));
        if let Some(known) = known.filter(|known| known.stamp == status.stamp) {
            let rules = outer.within(canonical, known.markers);
            if rules.fingerprint == known.fingerprint {
                let entry =
                    |Listed { name, record }| Entry { name: name.into(), is_folder: Option::is_none(&record), record };
                let mut entries = Vec::with_capacity(known.count);
                entries.extend(known.entries().map(entry));
                return Ok(Folder { path, handle, status, markers: known.markers, rules, entries, is_unchanged: true });
            }
        }
        if self.settles {
            status.settle();
        }
        let (mut place, mut markers, mut entries) = (canonical(), Markers::default(), Vec::new());
        for entry in fs::read_dir(&place)? {
            let entry = entry?;
            let name = entry.file_name();
            if name.as_encoded_bytes().starts_with(b".") {
                markers.note(&name);
            } else if let Ok(kind) = entry.file_type()
                && (kind.is_dir() || kind.is_file())
            {
                entries.push(Entry { name: name.into(), is_folder: kind.is_dir(), record: None });
            }
        }
        let rules = outer.within(canonical, markers);
        entries.retain(|entry| {
            place.push(&entry.name);
            let is_ignored = rules.ignores(&place, entry.is_folder);
            place.pop();
            !is_ignored
        });
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        for Listed { name, record } in known.iter().flat_map(|known| known.entries()) {
            if let Ok(index) = entries.binary_search_by(|entry| (*entry.name).cmp(name)) {
                entries[index].record = record;
            }
        }
        Ok(Folder { path, handle, status, markers, rules, entries, is_unchanged: false })
    }
}
