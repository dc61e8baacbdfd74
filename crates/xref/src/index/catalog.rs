//! The catalog of an index: the tree's folders and files as they were, and where each file's pieces are.
//!
//! It is one file, replaced whole, with a checksum at its end.

use super::shard::ShardName;
use crate::Language;
use crate::tree::rules::Markers;
use crate::tree::stamp::Stamp;
use crate::wire::{Reader, Writer};
use bstr::ByteSlice;
use irloom::Input;
use rustc_hash::FxHashMap;
use std::ffi::OsStr;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

pub const FILE_NAME: &str = "catalog";

/// An index holds what this build makes of each file, so no other build may use it.
const VERSION: &str = concat!("irloom index ", env!("CARGO_PKG_VERSION"), " ", env!("SOURCE_DIGEST"));

/// Where the pieces of a text are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pieces {
    pub language: Language,
    /// An index into the catalog's shards.
    pub shard: u32,
    pub first: u32,
    pub count: u32,
}

impl Pieces {
    pub fn documents(self) -> Range<u32> {
        self.first..self.first + self.count
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content<'a> {
    Text(Pieces),
    /// A binary that irloom does not read.
    Foreign,
    /// Why it has no text.
    Damaged(&'a str),
    /// It could not be read, and is tried again each time.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub stamp: Stamp,
    pub content: Content<'a>,
}

/// A file, or with no record a folder.
pub struct Listed<'a> {
    pub name: &'a OsStr,
    pub record: Option<Record<'a>>,
}

const FOLDER: u8 = 0xff;
const FOREIGN: u8 = 0xfe;
const DAMAGED: u8 = 0xfd;
const UNKNOWN: u8 = 0xfc;

impl<'a> Listed<'a> {
    fn encode(&self, out: &mut Writer) {
        out.bytes(self.name.as_encoded_bytes());
        let Some(Record { stamp, content }) = self.record else { return out.u8(FOLDER) };
        out.u8(match content {
            Content::Text(pieces) => pieces.language as u8,
            Content::Foreign => FOREIGN,
            Content::Damaged(_) => DAMAGED,
            Content::Unknown => UNKNOWN,
        });
        out.u64(stamp.0);
        match content {
            Content::Text(Pieces { shard, first, count, .. }) => {
                [shard, first, count].into_iter().for_each(|it| out.u32(it))
            }
            Content::Damaged(reason) => out.bytes(reason.as_bytes()),
            Content::Foreign | Content::Unknown => {}
        }
    }

    #[inline]
    fn decode(bytes: &mut Reader<'a>) -> Option<Self> {
        let (name, tag) = (bytes.bytes()?.to_os_str().ok()?, bytes.u8()?);
        if tag == FOLDER {
            return Some(Self { name, record: None });
        }
        let stamp = Stamp(bytes.u64()?);
        let content = match tag {
            FOREIGN => Content::Foreign,
            DAMAGED => Content::Damaged(str::from_utf8(bytes.bytes()?).ok()?),
            UNKNOWN => Content::Unknown,
            _ => Content::Text(Pieces {
                language: *Language::ALL.get(usize::from(tag))?,
                shard: bytes.u32()?,
                first: bytes.u32()?,
                count: bytes.u32()?,
            }),
        };
        Some(Self { name, record: Some(Record { stamp, content }) })
    }
}

/// A folder as it was.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub stamp: Stamp,
    pub markers: Markers,
    /// That of the rules by which its entries were chosen.
    pub fingerprint: u64,
    pub count: usize,
    entries: Reader<'a>,
}

impl<'a> Listing<'a> {
    pub fn entries(mut self) -> impl Iterator<Item = Listed<'a>> {
        std::iter::from_fn(move || Listed::decode(&mut self.entries))
    }
}

pub struct Catalog {
    bytes: Input,
    pub checksum: u32,
    pub shards: Vec<ShardName>,
    /// Where each folder's listing is, by the digest of its path.
    folders: FxHashMap<u64, Range<usize>>,
}

fn digest(path: &[u8]) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, path)
}

impl Catalog {
    /// Opens the one in `folder`, for the tree at `root`.
    ///
    /// # Errors
    /// `InvalidData` if it is damaged, or is of another build or tree.
    pub fn open(folder: &Path, root: &Path) -> io::Result<Self> {
        Self::decode(Input::open(folder.join(FILE_NAME))?, root).ok_or(io::ErrorKind::InvalidData.into())
    }

    fn decode(bytes: Input, root: &Path) -> Option<Self> {
        let (body, checksum) = bytes.split_last_chunk()?;
        let (mut reader, checksum) = (Reader(body), u32::from_le_bytes(*checksum));
        let is_sound = reader.bytes()? == VERSION.as_bytes()
            && reader.bytes()? == root.as_os_str().as_encoded_bytes()
            && crc32fast::hash(body) == checksum;
        if !is_sound {
            return None;
        }
        let shards = (0..reader.u32()?).map(|_| ShardName::decode(&mut reader)).collect::<Option<_>>()?;
        let mut table = Reader(reader.bytes()?);
        let (mut folders, mut start) = (FxHashMap::default(), body.len() - reader.0.len());
        folders.reserve(table.0.len() / size_of::<(u64, u32)>());
        while let Some((digest, length)) = table.u64().zip(table.u32()) {
            folders.insert(digest, start..start + length as usize);
            start += length as usize;
        }
        Some(Self { bytes, checksum, shards, folders })
    }

    /// The folder at a path from the root.
    pub fn folder(&self, path: &Path) -> Option<Listing<'_>> {
        let path = path.as_os_str().as_encoded_bytes();
        let mut bytes = Reader(self.bytes.get(self.folders.get(&digest(path))?.clone())?);
        (bytes.bytes()? == path).then_some(())?;
        let (stamp, markers, fingerprint) = (Stamp(bytes.u64()?), Markers(bytes.u8()?), bytes.u64()?);
        Some(Listing { stamp, markers, fingerprint, count: bytes.u32()? as usize, entries: bytes })
    }

    pub fn folder_count(&self) -> usize {
        self.folders.len()
    }
}

#[derive(Default)]
pub struct CatalogWriter {
    table: Writer,
    listings: Writer,
}

impl CatalogWriter {
    pub fn add_folder<'a>(
        &mut self,
        path: &Path,
        (stamp, markers, fingerprint): (Stamp, Markers, u64),
        entries: impl ExactSizeIterator<Item = Listed<'a>>,
    ) {
        let (path, out) = (path.as_os_str().as_encoded_bytes(), &mut self.listings);
        let start = out.0.len();
        out.bytes(path);
        out.u64(stamp.0);
        out.u8(markers.0);
        out.u64(fingerprint);
        out.u32(entries.len() as u32);
        entries.for_each(|entry| entry.encode(out));
        self.table.u64(digest(path));
        self.table.u32((out.0.len() - start) as u32);
    }

    /// Gives its checksum.
    pub fn write(self, folder: &Path, root: &Path, shards: &[ShardName]) -> io::Result<u32> {
        let mut out = Writer::default();
        out.bytes(VERSION.as_bytes());
        out.bytes(root.as_os_str().as_encoded_bytes());
        out.u32(shards.len() as u32);
        shards.iter().for_each(|shard| shard.encode(&mut out));
        out.bytes(&self.table.0);
        out.0.extend(self.listings.0);
        let checksum = crc32fast::hash(&out.0);
        out.u32(checksum);
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&out.0)?;
        file.persist(folder.join(FILE_NAME))?;
        Ok(checksum)
    }
}
