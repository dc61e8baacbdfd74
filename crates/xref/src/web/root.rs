//! What may be shown: exactly the files that a search of the same path sees.

use crate::tree::{self, Entry};
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

/// The folder that is served. Hidden files, ignored files and links in it do not exist for the pages.
#[derive(Clone, Debug)]
pub struct Root {
    folder: PathBuf,
    /// The only file in it, if a file was named.
    only: Option<PathBuf>,
}

impl Root {
    /// The folder or the single file at `path`.
    ///
    /// # Errors
    /// If there is none.
    pub fn new(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if path.is_file() => Ok(Self { folder: folder.into(), only: Some(name.into()) }),
            _ => fs::read_dir(&path).map(|_| Self { folder: path, only: None }),
        }
    }

    pub(super) fn name(&self) -> &Path {
        self.folder.file_name().map_or(&self.folder, Path::new)
    }

    pub(super) fn only_file(&self) -> Option<&Path> {
        self.only.as_deref()
    }

    pub(super) fn absolute(&self, path: &Path) -> PathBuf {
        self.folder.components().chain(path.components()).collect()
    }

    /// `absolute` from the root on, if it lies inside by its spelling.
    pub(super) fn relative<'p>(&self, absolute: &'p Path) -> Option<&'p Path> {
        absolute.strip_prefix(&self.folder).ok()
    }

    /// What is at `path`, or `None` if that is not to be shown.
    pub(super) fn find(&self, path: &Path) -> Option<Metadata> {
        if !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let wanted = self.absolute(path);
        let is_shown = match &self.only {
            _ if wanted == self.folder => true,
            Some(only) => only == path,
            None => tree::contains(&self.folder, path),
        };
        fs::symlink_metadata(wanted).ok().filter(|found| is_shown && (found.is_file() || found.is_dir()))
    }

    /// The path in the root of the shown file that any path leads to, through links too.
    pub(super) fn locate(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().ok()?;
        let inside = self.relative(&real)?;
        self.find(inside)?.is_file().then(|| inside.into())
    }

    /// Opens a file that [`find`](Self::find) has found.
    pub(super) fn open(&self, path: &Path) -> io::Result<File> {
        let absolute = self.absolute(path);
        let file = File::open(&absolute)?;
        // A link may have been put in its way since.
        let is_direct = absolute.canonicalize()? == absolute;
        if is_direct && identity(&file.metadata()?) == identity(&fs::symlink_metadata(&absolute)?) {
            Ok(file)
        } else {
            Err(io::Error::other("it was replaced while it was being opened"))
        }
    }

    /// The contents of a folder: folders first, and then by name.
    pub(super) fn list(&self, folder: &Path) -> Vec<Entry> {
        if let Some(only) = &self.only {
            return vec![Entry { name: only.into(), is_folder: false }];
        }
        let mut entries = tree::list(&self.folder, folder).unwrap_or_default();
        entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_ascii_lowercase(), entry.name.clone()));
        entries
    }
}

#[cfg(unix)]
fn identity(file: &Metadata) -> (u64, u64) {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

#[cfg(not(unix))]
fn identity(file: &Metadata) -> (u64, Option<std::time::SystemTime>) {
    (file.len(), file.created().ok())
}
