//! What ignore files say.

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};
use irloom::base::BYTE_ORDER_MARK;
use std::ffi::OsStr;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// Which of the names that bear on ignoring a folder holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Markers(pub u8);

impl Markers {
    const NAMES: [&str; 3] = [".git", ".gitignore", ".ignore"];
    const REPOSITORY: u8 = 1;
    const GITIGNORE: u8 = 2;
    const IGNORE: u8 = 4;

    pub fn note(&mut self, name: &OsStr) {
        self.0 |= Self::NAMES.iter().position(|marker| name == *marker).map_or(0, |bit| 1 << bit);
    }

    /// Whether a name is hidden, and does not bear on ignoring either.
    #[cfg(target_os = "linux")]
    pub fn is_irrelevant(name: &OsStr) -> bool {
        name.as_encoded_bytes().starts_with(b".") && Self::NAMES.iter().all(|marker| name != *marker)
    }

    fn of(folder: &Path) -> Self {
        let mut markers = Self::default();
        let present = Self::NAMES.iter().filter(|name| folder.join(name).symlink_metadata().is_ok());
        present.for_each(|name| markers.note(name.as_ref()));
        markers
    }

    fn has(self, bit: u8) -> bool {
        self.0 & bit != 0
    }
}

/// The rules of one folder.
struct Layer {
    folder: PathBuf,
    text: Vec<u8>,
    /// Compiled only if a folder has to be listed.
    matcher: OnceLock<Gitignore>,
    outer: Option<Arc<Layer>>,
}

/// The rules in force in a folder.
#[derive(Clone, Default)]
pub struct Rules {
    innermost: Option<Arc<Layer>>,
    is_off: bool,
    /// The same for rules that say the same.
    pub fingerprint: u64,
}

impl Rules {
    /// Rules that ignore nothing, whatever ignore files say.
    pub fn off() -> Self {
        Self { is_off: true, ..Self::default() }
    }

    /// The rules of the folders above a canonical path. Outside a repository, only their `.ignore` files count.
    pub fn above(path: &Path) -> Self {
        let folders: Vec<_> = path.ancestors().skip(1).collect();
        let (mut rules, mut in_repository) = (Self::default(), false);
        for folder in folders.into_iter().rev() {
            let markers = Markers::of(folder);
            in_repository |= markers.has(Markers::REPOSITORY);
            rules = rules
                .within(|| folder.into(), if in_repository { markers } else { Markers(markers.0 & Markers::IGNORE) });
        }
        rules
    }

    /// The rules in a folder directly under those that these are for. A repository starts afresh.
    pub fn within(&self, canonical: impl FnOnce() -> PathBuf, markers: Markers) -> Self {
        if self.is_off || markers.0 == 0 {
            return self.clone();
        }
        let folder = canonical();
        let is_repository = markers.has(Markers::REPOSITORY);
        // Later rules win.
        let files = [
            is_repository.then(gitconfig_excludes_path).flatten(),
            is_repository.then(|| folder.join(".git/info/exclude")),
            markers.has(Markers::GITIGNORE).then(|| folder.join(".gitignore")),
            markers.has(Markers::IGNORE).then(|| folder.join(".ignore")),
        ];
        let mut text = Vec::new();
        for bytes in files.iter().flatten().filter(|file| file.is_file()).flat_map(fs::read) {
            text.extend(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes));
            text.push(b'\n');
        }
        let outer = if is_repository { &Self::default() } else { self };
        let mut hasher = DefaultHasher::new();
        (outer.fingerprint, &folder, &text).hash(&mut hasher);
        let layer = Layer { folder, text, matcher: OnceLock::new(), outer: outer.innermost.clone() };
        Self { innermost: Some(layer.into()), is_off: false, fingerprint: hasher.finish() }
    }

    pub fn ignores(&self, canonical: &Path, is_folder: bool) -> bool {
        let layers = std::iter::successors(self.innermost.as_deref(), |layer| layer.outer.as_deref());
        let mut verdicts = layers.map(|layer| layer.matcher().matched(canonical, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

impl Layer {
    fn matcher(&self) -> &Gitignore {
        self.matcher.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(&self.folder);
            for line in self.text.lines() {
                // As in git, a malformed pattern matches nothing.
                let _ = builder.add_line(None, &line.to_str_lossy());
            }
            builder.build().unwrap_or_else(|_| Gitignore::empty())
        })
    }
}
