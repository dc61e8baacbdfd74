//! Where `.include` and `.incbin` look for files.

use crate::amdgpu::Includes;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The folders where AMDGPU source finds the files that it includes, for [`Options`](crate::amdgpu::Options).
#[derive(Clone, Debug)]
pub struct IncludeFolders(Vec<PathBuf>);

impl IncludeFolders {
    /// The working folder, those that are `given`, and then that of `source`.
    pub fn new(source: &Path, given: &[PathBuf]) -> Self {
        Self(
            [PathBuf::new()]
                .into_iter()
                .chain(given.iter().cloned())
                .chain(source.parent().map(Path::to_owned))
                .collect(),
        )
    }
}

impl Includes for IncludeFolders {
    fn read(&self, name: &str) -> io::Result<(String, Vec<u8>)> {
        // A device or a pipe might never end.
        let path = self.0.iter().map(|folder| folder.join(name)).find(|path| path.is_file());
        let path = path.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))?;
        Ok((path.to_string_lossy().into(), fs::read(&path)?))
    }
}
