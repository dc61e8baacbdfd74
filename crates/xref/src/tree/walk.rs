//! Visiting the folders of a tree in parallel. A folder that has not changed is listed from the index.

use super::rules::{Markers, Rules};
use super::stamp::{Handle, Stamp};
use crate::index::catalog::{Catalog, Listed, Listing, Record};
use crate::index::changes::Changes;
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
    /// There is none if a watcher vouches that the records are current.
    pub handle: Option<Arc<Handle>>,
    pub stamp: Stamp,
    pub markers: Markers,
    pub rules: Rules,
    /// In the order of their names, without what is hidden, ignored, a link or a device.
    pub entries: Vec<Entry<'a>>,
    /// Whether the entries are the index's.
    pub is_unchanged: bool,
}

/// What is known of a tree from an index.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub catalog: &'a Catalog,
    pub changes: Option<&'a Changes>,
    /// The path of the walk's root in them.
    pub base: &'a Path,
}

pub struct Walk<'a> {
    /// The root, as a canonical path.
    pub root: &'a Path,
    pub known: Option<Known<'a>>,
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
            scope.spawn(move |scope| self.descend(scope, path, handle.as_deref(), &rules, visit, visited));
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
        let canonical = || joined(self.root, path).into_owned();
        let unchanged = |known: Listing<'a>, handle| {
            let rules =
                Some(outer.within(canonical, known.markers)).filter(|it| it.fingerprint == known.fingerprint)?;
            let mut entries = Vec::with_capacity(known.count);
            entries.extend(known.entries().map(|it| Entry {
                name: it.name.into(),
                is_folder: it.record.is_none(),
                record: it.record,
            }));
            Some(Folder {
                path,
                handle,
                stamp: known.stamp,
                markers: known.markers,
                rules,
                entries,
                is_unchanged: true,
            })
        };
        let mut known = None;
        if let Some(Known { catalog, changes, base }) = self.known {
            let path = joined(base, path);
            known = catalog.folder(&path);
            let is_vouched_for = changes.is_some_and(|changes| !changes.touch(&path));
            if let Some(folder) = known.filter(|_| is_vouched_for).and_then(|known| unchanged(known, None)) {
                return Ok(folder);
            }
        }
        let handle = match parent.zip(path.file_name()) {
            Some((parent, name)) => Handle::open(Some(parent), name.as_ref())?,
            None => Handle::open(None, &canonical())?,
        };
        let (status, handle) = (handle.own_status()?, Some(Arc::new(handle)));
        if let Some(folder) = known.filter(|it| it.stamp == status.stamp).and_then(|it| unchanged(it, handle.clone())) {
            return Ok(folder);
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
        Ok(Folder { path, handle, stamp: status.stamp, markers, rules, entries, is_unchanged: false })
    }
}

/// As `join`, but with no slash at the end.
fn joined<'p>(base: &'p Path, path: &'p Path) -> Cow<'p, Path> {
    match (base.as_os_str().is_empty(), path.as_os_str().is_empty()) {
        (true, _) => path.into(),
        (_, true) => base.into(),
        _ => base.join(path).into(),
    }
}
