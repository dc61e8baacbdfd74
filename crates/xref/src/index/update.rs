//! Building an index, and bringing it up to date.

use super::cache::{Cache, IGNORE_FILE, LOCK_FILE};
use super::catalog::{self, Catalog, CatalogWriter, Content, Listed, Pieces, Record};
use super::changes::SOCKET_FILE;
use super::piece::{Analyzer, Place};
use super::shard::{ShardName, ShardWriter};
use crate::contents::Contents;
use crate::document::Document;
use crate::symbols;
use crate::tree::rules::{Markers, Rules};
use crate::tree::stamp::{Stamp, Status};
use crate::tree::walk::{Folder, Known, Walk};
use crate::{FileError, Language};
use irloom::base::parallel::{self, lock};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, io};

/// A search opens every shard, so a thread begins one only for this much input.
const BYTES_PER_THREAD: u64 = 4 << 20;
/// Updates leave small shards. When there are more than so many, their files are indexed again, together.
const SMALL_SHARD_BYTES: u64 = 2 << 20;
const MOST_SMALL_SHARDS: usize = 8;
/// How many pieces of a large file are analysed at a time, by all idle threads.
const PIECES_PER_BATCH: usize = 256;

/// How far an update has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The size of the files that are done.
    pub bytes: u64,
    /// The size of all those that have to be read.
    pub total_bytes: u64,
}

/// What an update did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Update {
    /// The folder that holds the index.
    pub folder: PathBuf,
    /// How many files the tree has.
    pub files: usize,
    /// How many of them were read.
    pub files_read: usize,
    /// The size of those.
    pub bytes_read: u64,
    /// The size of the index.
    pub index_bytes: u64,
    /// Whether the index that was there, or a part of it, was damaged or of another version.
    pub was_unusable: bool,
    /// The files and folders that could not be read this time, in order.
    pub errors: Vec<FileError>,
    /// While the tree is watched, how many of its folders cannot be. Searches examine their files one by one.
    pub unwatched_folders: usize,
    /// The checksum of the catalog.
    pub(super) catalog: u32,
    /// Each folder, and whether it has a file with several names.
    pub(super) folders: FxHashMap<PathBuf, bool>,
}

/// A [`Content`] that owns its text.
enum State {
    Known(Content<'static>),
    Damaged(String),
    ToRead,
}

struct FileState {
    status: Option<Status>,
    state: State,
}

struct FolderState {
    path: PathBuf,
    identity: (Stamp, Markers, u64),
    is_unchanged: bool,
    /// A folder has no state.
    entries: Vec<(OsString, Option<FileState>)>,
}

impl FolderState {
    fn new(folder: &Folder) -> Self {
        let entries = folder.entries.iter().map(|entry| {
            let file = || {
                let status = folder.handle.as_ref().and_then(|handle| handle.status(&entry.name).ok());
                let record = entry.record.filter(|record| status.is_some_and(|status| status.stamp == record.stamp));
                let state = match record.map(|record| record.content) {
                    Some(Content::Text(pieces)) => State::Known(Content::Text(pieces)),
                    Some(Content::Foreign) => State::Known(Content::Foreign),
                    Some(Content::Damaged(reason)) => State::Damaged(reason.into()),
                    Some(Content::Unknown) | None => State::ToRead,
                };
                FileState { status, state }
            };
            (entry.name.to_os_string(), (!entry.is_folder).then(file))
        });
        let identity = (folder.stamp, folder.markers, folder.rules.fingerprint);
        Self { path: folder.path.into(), identity, is_unchanged: folder.is_unchanged, entries: entries.collect() }
    }
}

impl FileState {
    fn size(&self) -> u64 {
        self.status.map_or(0, |status| status.size)
    }

    fn pieces(&mut self) -> Option<&mut Pieces> {
        if let State::Known(Content::Text(pieces)) = &mut self.state { Some(pieces) } else { None }
    }

    fn record(&self) -> Record<'_> {
        let content = match &self.state {
            State::Known(content) => *content,
            State::Damaged(reason) => Content::Damaged(reason),
            State::ToRead => Content::Unknown,
        };
        Record { stamp: self.status.map_or(Stamp(0), |status| status.stamp), content }
    }
}

fn files_of(folders: &mut [FolderState]) -> impl Iterator<Item = &mut FileState> {
    folders.iter_mut().flat_map(|folder| &mut folder.entries).filter_map(|(_, file)| file.as_mut())
}

impl Cache {
    /// Builds the index of the tree at `root`, or reads into it what has changed. Searches may run meanwhile;
    /// another update of the same tree waits. If this one is interrupted, the index stays as it was.
    ///
    /// # Errors
    /// If `root` is no folder, or the index cannot be written.
    pub fn update(&self, root: &Path, progress: impl Fn(Progress) + Sync) -> io::Result<Update> {
        let canonical = &root.canonicalize()?;
        fs::read_dir(canonical)?;
        let (folder, _lock) = self.lock(canonical)?;
        let mut update = Update { folder, ..Update::default() };
        let old = Catalog::open(&update.folder, canonical);
        update.was_unusable = old.as_ref().is_err_and(|error| error.kind() != io::ErrorKind::NotFound);
        let old = old.ok();

        let walk = Walk {
            root: canonical,
            known: old.as_ref().map(|catalog| Known { catalog, changes: None, base: Path::new("") }),
            settles: true,
        };
        let mut folders = Vec::new();
        for visited in walk.run(Rules::above(canonical), |folder| Some(FolderState::new(folder))) {
            match visited {
                Ok(folder) => folders.push(folder),
                Err((path, error)) => update.errors.push(FileError::unreadable(root.join(path), &error)),
            }
        }
        folders.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let old_shards = old.as_ref().map_or(&[][..], |old| &old.shards);
        let mut shards = keep_shards(old_shards, &mut folders, &mut update);
        read_files(root, &mut folders, &mut shards, &mut update, &progress)?;

        let is_same_tree = folders.iter().all(|it| it.is_unchanged)
            && old.as_ref().is_some_and(|it| it.folder_count() == folders.len());
        update.catalog = old.as_ref().map_or(0, |old| old.checksum);
        if !is_same_tree || update.files_read > 0 || shards != old_shards {
            let mut catalog = CatalogWriter::default();
            for folder in &folders {
                let entries = folder
                    .entries
                    .iter()
                    .map(|(name, file)| Listed { name, record: file.as_ref().map(FileState::record) });
                catalog.add_folder(&folder.path, folder.identity, entries);
            }
            update.catalog = catalog.write(&update.folder, canonical, &shards)?;
        }
        update.index_bytes = remove_leftovers(&update.folder, &shards)?;
        for FolderState { path, entries, .. } in folders {
            let has_links =
                entries.iter().any(|(_, file)| file.as_ref().is_some_and(|it| it.status.is_none_or(|it| it.links > 1)));
            update.folders.insert(path, has_links);
        }
        update.errors.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(update)
    }
}

/// Chooses the old shards that are worth keeping, and marks the files of the others to be read again.
fn keep_shards(old: &[ShardName], folders: &mut [FolderState], update: &mut Update) -> Vec<ShardName> {
    let mut live_bytes = vec![None; old.len()];
    for file in files_of(folders) {
        let size = file.size();
        if let Some(pieces) = file.pieces() {
            *live_bytes[pieces.shard as usize].get_or_insert(0) += size;
        }
    }
    let are_sound = parallel::map(old, || (), |(), shard| shard.is_sound(&update.folder));
    update.was_unusable |= are_sound.contains(&false);
    let is_small = |shard: &&ShardName| shard.input_bytes < SMALL_SHARD_BYTES;
    let merges_small = old.iter().filter(is_small).count() > MOST_SMALL_SHARDS;
    let (mut kept, mut new_indices) = (Vec::new(), Vec::new());
    for ((shard, live_bytes), is_sound) in old.iter().zip(live_bytes).zip(are_sound) {
        let is_worth_it = if is_small(&shard) { !merges_small } else { live_bytes >= Some(shard.input_bytes / 4) };
        let is_kept = is_sound && live_bytes.is_some() && is_worth_it;
        new_indices.push(is_kept.then_some(kept.len() as u32));
        kept.extend(is_kept.then(|| shard.clone()));
    }
    for file in files_of(folders) {
        if let Some(pieces) = file.pieces() {
            match new_indices[pieces.shard as usize] {
                Some(index) => pieces.shard = index,
                None => file.state = State::ToRead,
            }
        }
    }
    kept
}

/// Reads the files that are marked for it into new shards. Each thread fills its own.
fn read_files(
    root: &Path,
    folders: &mut [FolderState],
    shards: &mut Vec<ShardName>,
    update: &mut Update,
    progress: &(impl Fn(Progress) + Sync),
) -> io::Result<()> {
    let mut queue = Vec::new();
    for FolderState { path, entries, .. } in folders {
        let files = entries.iter_mut().filter_map(|(name, file)| Some((name, file.as_mut()?)));
        let files = files.inspect(|_| update.files += 1).filter(|(_, file)| matches!(file.state, State::ToRead));
        queue.extend(files.map(|(name, file)| (root.join(&path).join(name), file)));
    }
    (update.files_read, update.bytes_read) = (queue.len(), queue.iter().map(|(_, file)| file.size()).sum());
    let (done, total_bytes) = (AtomicU64::new(0), update.bytes_read);
    let advance = |bytes| progress(Progress { bytes: done.fetch_add(bytes, Ordering::Relaxed) + bytes, total_bytes });
    advance(0);
    let threads = (total_bytes / BYTES_PER_THREAD).clamp(1, rayon::current_num_threads() as u64) as usize;
    let (queue, shards, errors) = (Mutex::new(queue.into_iter()), Mutex::new(shards), Mutex::new(&mut update.errors));
    let fill_shard = |contents: &mut Contents| -> io::Result<bool> {
        let (mut writer, mut files) = (ShardWriter::new()?, Vec::new());
        while !writer.is_full()
            && let Some((path, file)) = { lock(&queue).next() }
        {
            file.status.inspect(Status::settle);
            match contents.read(&path).map(|bytes| (bytes, Document::new(&path, bytes))) {
                Ok((bytes, Ok(Some(document)))) => {
                    file.state = State::Known(Content::Text(add_document(&mut writer, &document, bytes.len())?));
                }
                Ok((_, Ok(None))) => file.state = State::Known(Content::Foreign),
                Ok((_, Err(reason))) => {
                    lock(&errors).push(FileError::damaged(path, &reason));
                    file.state = State::Damaged(reason);
                }
                Err(error) => lock(&errors).push(FileError::unreadable(path, &error)),
            }
            advance(file.size());
            files.extend(file.pieces());
        }
        if !files.is_empty() {
            let (name, mut shards) = (writer.finish(&update.folder)?, lock(&shards));
            files.iter_mut().for_each(|pieces| pieces.shard = shards.len() as u32);
            shards.push(name);
        }
        Ok(lock(&queue).len() > 0)
    };
    let work = |contents: &mut Contents, _| {
        while fill_shard(contents)? {}
        Ok(())
    };
    if update.files_read == 0 {
        Ok(())
    } else {
        parallel::map(0..threads, Contents::default, work).into_iter().collect()
    }
}

/// Adds the pieces of the text of a file that has `size` bytes.
fn add_document(writer: &mut ShardWriter, document: &Document, size: usize) -> io::Result<Pieces> {
    let (language, text, first): (Language, &[u8], _) = (document.language, &document.text, writer.documents);
    let mut line = 1u32;
    let numbered = symbols::pieces(language, text).map(|piece| {
        let lines = memchr::memchr_iter(b'\n', &text[piece.clone()]).count() as u32;
        line = line.wrapping_add(lines);
        (piece, line.wrapping_sub(lines))
    });
    let analyze = |analyzer: &mut Analyzer, (piece, first_line): &(std::ops::Range<usize>, u32)| {
        let place = match document.text {
            Cow::Borrowed(_) => {
                Place::File { offset: (size - text.len() + piece.start) as u64, length: piece.len() as u32 }
            }
            Cow::Owned(_) => Place::Stored(&text[piece.clone()]),
        };
        analyzer.document(language, &text[piece.clone()], *first_line, place)
    };
    for batch in numbered.collect::<Vec<_>>().chunks(PIECES_PER_BATCH) {
        let documents: Vec<_> = batch.par_iter().with_min_len(8).map_init(Analyzer::new, analyze).collect();
        documents.into_iter().try_for_each(|document| writer.add(document))?;
    }
    writer.input_bytes += size as u64;
    Ok(Pieces { language, shard: 0, first, count: writer.documents - first })
}

/// Deletes the shards that are no longer used and what interrupted updates left. Gives the size of the rest.
fn remove_leftovers(folder: &Path, shards: &[ShardName]) -> io::Result<u64> {
    let mut bytes = 0;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let mut wanted =
            shards.iter().map(|shard| &*shard.file).chain([catalog::FILE_NAME, IGNORE_FILE, LOCK_FILE, SOCKET_FILE]);
        if wanted.any(|name| entry.file_name() == name) {
            bytes += entry.metadata()?.len();
        } else {
            // Some systems refuse while a search has it open. The next update tries again.
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(bytes)
}
