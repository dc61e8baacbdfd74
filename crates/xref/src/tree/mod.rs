//! The files that a search sees under a folder: not what is hidden or ignored, and no links or devices.

pub(crate) mod rules;
pub(crate) mod stamp;
pub(crate) mod walk;

use rules::Rules;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use walk::Walk;

/// A file or a folder in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name.
    pub name: OsString,
    /// Whether it is a folder.
    pub is_folder: bool,
}

/// What is in `folder`, a path from `root`, in the order of the names.
///
/// # Errors
/// `NotFound` if a search of `root` would not enter it, or else why it cannot be read.
pub fn list(root: &Path, folder: &Path) -> io::Result<Vec<Entry>> {
    let root = &root.canonicalize()?;
    let (walk, mut steps) = (Walk { root, known: None, settles: false }, folder.iter());
    let (mut path, mut parent, mut rules) = (PathBuf::new(), None, Rules::above(root));
    loop {
        let found = walk.open(&path, parent.as_deref(), &rules)?;
        let mut entries = found.entries.into_iter().map(|it| Entry { name: it.name.into(), is_folder: it.is_folder });
        let Some(step) = steps.next() else { return Ok(entries.collect()) };
        if !entries.any(|entry| entry.is_folder && entry.name == step) {
            return Err(io::ErrorKind::NotFound.into());
        }
        drop(entries);
        (parent, rules) = (found.handle, found.rules);
        path.push(step);
    }
}

/// Whether a search of `root` sees the file or folder at `path` from there.
pub fn contains(root: &Path, path: &Path) -> bool {
    let Some((folder, name)) = path.parent().zip(path.file_name()) else { return path.as_os_str().is_empty() };
    list(root, folder).is_ok_and(|entries| entries.iter().any(|entry| entry.name == name))
}
