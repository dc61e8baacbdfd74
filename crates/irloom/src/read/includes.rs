//! Where `.include` and `.incbin` look for files.

use crate::amdgpu::Includes;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The folders where AMDGPU source finds the files that it includes, for [`Options`](crate::amdgpu::Options).
#[derive(Clone, Debug)]
pub struct IncludeFolders<F = fn(&Path) -> bool> {
    folders: Vec<PathBuf>,
    may_read: F,
}

impl IncludeFolders {
    /// The working folder, those that are `given`, and then that of `source`.
    pub fn new(source: &Path, given: &[PathBuf]) -> Self {
        let own = source.parent().map(Path::to_owned);
        let folders = [PathBuf::new()].into_iter().chain(given.iter().cloned()).chain(own).collect();
        Self { folders, may_read: |_| true }
    }

    /// Takes the files that `may_read` refuses to be missing. Source can name any path, not just those in the folders.
    pub fn only<F: Fn(&Path) -> bool + Sync>(self, may_read: F) -> IncludeFolders<F> {
        IncludeFolders { folders: self.folders, may_read }
    }
}

impl<F: Fn(&Path) -> bool + Sync> Includes for IncludeFolders<F> {
    fn read(&self, name: &str) -> io::Result<(String, Vec<u8>)> {
        // A device or a pipe might never end.
        let path =
            self.folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file() && (self.may_read)(path));
        let path = path.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))?;
        Ok((path.to_string_lossy().into(), fs::read(&path)?))
    }
}
