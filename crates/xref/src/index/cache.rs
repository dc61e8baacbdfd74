//! Where indexes are kept.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// A folder of indexes, one for each tree. Nothing is written into the trees themselves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cache(PathBuf);

impl Cache {
    /// The user's own: `$IRLOOM_CACHE_DIR`, or `irloom` in `$XDG_CACHE_HOME` or else in `~/.cache`. There is none
    /// for a user without a home.
    pub fn of_user() -> Option<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let shared = || {
            variable("XDG_CACHE_HOME").filter(|it| it.is_absolute()).or_else(|| Some(env::home_dir()?.join(".cache")))
        };
        variable("IRLOOM_CACHE_DIR").or_else(|| Some(shared()?.join("irloom"))).map(Self)
    }

    /// The one in `folder`, which is made when needed.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The folder of the index of the tree at a canonical path.
    pub(super) fn folder_for(&self, root: &Path) -> PathBuf {
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
        let digest = rustc_hash::FxBuildHasher.hash_one(root.as_os_str().as_encoded_bytes());
        self.0.join(format!("index-{name}-{digest:016x}"))
    }

    /// Makes that folder, for this user's eyes alone, and waits until no other process is writing there.
    pub(super) fn lock(&self, root: &Path) -> io::Result<(PathBuf, fs::File)> {
        let folder = self.folder_for(root);
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder)?;
        // In case the cache is inside a repository, or inside the tree.
        fs::write(folder.join(IGNORE_FILE), "*\n")?;
        let lock = fs::File::create(folder.join(LOCK_FILE))?;
        lock.lock()?;
        Ok((folder, lock))
    }

    /// Deletes the index of the tree at `root`, and says whether there was one.
    ///
    /// # Errors
    /// Those of deleting files.
    pub fn remove(&self, root: &Path) -> io::Result<bool> {
        let root = root.canonicalize().or_else(|_| std::path::absolute(root))?;
        if !self.folder_for(&root).exists() {
            return Ok(false);
        }
        let (folder, _lock) = self.lock(&root)?;
        fs::remove_dir_all(folder).map(|()| true)
    }
}

pub const IGNORE_FILE: &str = ".gitignore";
pub const LOCK_FILE: &str = "lock";
