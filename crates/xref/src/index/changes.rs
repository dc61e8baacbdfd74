//! What a watcher tells a search: which folders may have changed since the catalog was written.

use crate::wire::{Reader, Writer};
use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};

/// The name of the watcher's socket, in the index's folder.
pub const SOCKET_FILE: &str = "watcher";

/// The paths are from the root of the tree.
#[derive(Default)]
pub struct Changes {
    /// Folders in which something has happened, or which are not watched.
    pub folders: FxHashSet<PathBuf>,
    /// Folders that were made, moved or removed, and so all that is under them.
    pub trees: FxHashSet<PathBuf>,
}

impl Changes {
    pub fn touch(&self, folder: &Path) -> bool {
        self.folders.contains(folder)
            || (!self.trees.is_empty() && folder.ancestors().any(|it| self.trees.contains(it)))
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn encode(&self, out: &mut Writer) {
        for paths in [&self.folders, &self.trees] {
            out.u32(paths.len() as u32);
            paths.iter().for_each(|path| out.bytes(path.as_os_str().as_encoded_bytes()));
        }
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub fn decode(bytes: &mut Reader) -> Option<Self> {
        let mut paths =
            || (0..bytes.u32()?).map(|_| Some(bytes.bytes()?.to_path().ok()?.into())).collect::<Option<_>>();
        Some(Self { folders: paths()?, trees: paths()? })
    }
}
