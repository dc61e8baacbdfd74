//! Using an index in a search.

use super::Cache;
use super::catalog::{Catalog, Pieces};
use super::changes::Changes;
use super::piece::{Place, Stored};
use super::shard::Shard;
use crate::Query;
use crate::search::Piece;
use crate::symbols::source::Outline;
use crate::tree::stamp::{Stamp, Status};
use crate::wire::Reader;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

/// An index, opened for one query. Its shards are opened as they are needed.
pub struct Lookup<'q> {
    pub catalog: Catalog,
    /// What has changed since, if a watcher tells.
    pub changes: Option<Changes>,
    folder: PathBuf,
    query: &'q Query,
    shards: Vec<OnceLock<Option<Shard>>>,
    has_damage: AtomicBool,
}

impl<'q> Lookup<'q> {
    /// Opens the index of the tree at a canonical path.
    pub fn open(cache: &Cache, root: &Path, query: &'q Query) -> io::Result<Self> {
        let folder = cache.folder_for(root);
        let catalog = Catalog::open(&folder, root)?;
        let shards = catalog.shards.iter().map(|_| OnceLock::new()).collect();
        #[cfg(target_os = "linux")]
        let changes = super::watch::ask(&folder, root, catalog.checksum);
        #[cfg(not(target_os = "linux"))]
        let changes = None;
        Ok(Self { catalog, changes, folder, query, shards, has_damage: AtomicBool::new(false) })
    }

    /// Whether a part that was needed could not be read.
    pub fn has_damage(&self) -> bool {
        self.has_damage.load(Ordering::Relaxed)
    }

    fn unless_damaged<T>(&self, value: Option<T>) -> Option<T> {
        if value.is_none() {
            self.has_damage.store(true, Ordering::Relaxed);
        }
        value
    }

    /// There is none if it is damaged.
    #[inline]
    pub fn shard(&self, index: u32) -> Option<&Shard> {
        let open =
            || self.unless_damaged(Shard::open(&self.folder, &self.catalog.shards[index as usize], self.query).ok());
        self.shards.get(index as usize)?.get_or_init(open).as_ref()
    }

    /// The pieces of a file in which a term can match. `None` if the file has changed or the index is damaged.
    pub fn pieces(&self, path: &Path, stamp: Stamp, pieces: Pieces) -> Option<Vec<Piece<'static>>> {
        let (shard, mut file, mut found) = (self.shard(pieces.shard)?, File::open(path).ok()?, Vec::new());
        let can_match =
            |&document: &u32| (0..self.query.terms.len()).any(|term| shard.can_match(term, document..document + 1));
        for document in pieces.documents().filter(can_match) {
            let bytes = self.unless_damaged(shard.stored(document))?;
            let Stored { first_line, place, outline } = Stored::decode(Reader(&bytes))?;
            let text = match place {
                Place::Stored(text) => text.to_vec(),
                Place::File { offset, length } => {
                    let mut text = vec![0; length as usize];
                    file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut text)).ok()?;
                    text
                }
            };
            found.push(Piece { text: text.into(), first_line: Some(first_line), outline: Outline::decode(outline) });
        }
        (Status::of(&file).ok()?.stamp == stamp).then_some(found)
    }
}
