//! tantivy's files, packed into one in which every block has a checksum.
//!
//! tantivy trusts what it reads, and panics on damage. Through this it only ever reads what it wrote, or gets an
//! error; and a search checks just the blocks that it needs.

use crate::wire::{Reader, Writer};
use irloom::Input;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{DirectoryLock, FileHandle, Lock, OwnedBytes, WatchCallback, WatchHandle, WritePtr};
use tantivy::{Directory, HasLen};

const BLOCK_BYTES: usize = 8 << 10;

/// Writes the files one after another, then a table of them and of the blocks' checksums, then the table's length.
/// Gives the table's checksum, which is the seal.
pub fn write(files: &[(PathBuf, OwnedBytes)], out: &mut impl Write) -> io::Result<u32> {
    let mut table = Writer::default();
    for (name, bytes) in files {
        out.write_all(bytes)?;
        table.bytes(name.as_os_str().as_encoded_bytes());
        table.u64(bytes.len() as u64);
        bytes.chunks(BLOCK_BYTES).for_each(|block| table.u32(crc32fast::hash(block)));
    }
    out.write_all(&table.0)?;
    out.write_all(&(table.0.len() as u32).to_le_bytes())?;
    Ok(crc32fast::hash(&table.0))
}

#[derive(Debug)]
struct Member {
    pack: Input,
    place: Range<usize>,
    checksums: Vec<u32>,
}

impl Member {
    fn checked(&self, range: Range<usize>) -> io::Result<&[u8]> {
        let bytes = &self.pack[self.place.clone()];
        let blocks = bytes.chunks(BLOCK_BYTES).zip(&self.checksums);
        let mut touched = blocks.take(range.end.div_ceil(BLOCK_BYTES)).skip(range.start / BLOCK_BYTES);
        let is_sound = touched.all(|(block, &checksum)| crc32fast::hash(block) == checksum);
        bytes.get(range).filter(|_| is_sound).ok_or(io::ErrorKind::InvalidData.into())
    }
}

impl HasLen for Member {
    fn len(&self) -> usize {
        self.place.len()
    }
}

impl FileHandle for Member {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        Ok(OwnedBytes::new(self.checked(range)?.to_vec()))
    }
}

/// The packed files, as a directory that can only be read.
#[derive(Clone, Debug)]
pub struct Sealed(Arc<[(PathBuf, Arc<Member>)]>);

impl Sealed {
    pub fn open(path: &Path, seal: u32) -> io::Result<Self> {
        Self::decode(&Input::open(path)?, seal).ok_or(io::ErrorKind::InvalidData.into())
    }

    fn decode(pack: &Input, seal: u32) -> Option<Self> {
        let (body, length) = pack.split_last_chunk()?;
        let (files, table) = body.split_at(body.len().checked_sub(u32::from_le_bytes(*length) as usize)?);
        let mut table = Reader((crc32fast::hash(table) == seal).then_some(table)?);
        let (mut members, mut end) = (Vec::new(), 0);
        while let Some((name, length)) = table.bytes().zip(table.u64()) {
            let place = end..end + length as usize;
            let checksums = (0..place.len().div_ceil(BLOCK_BYTES)).map(|_| table.u32()).collect::<Option<_>>()?;
            end = place.end;
            members.push((str::from_utf8(name).ok()?.into(), Member { pack: pack.clone(), place, checksums }.into()));
        }
        (end == files.len()).then(|| Self(members.into()))
    }

    /// Checks every block.
    pub fn is_sound(&self) -> bool {
        self.0.iter().all(|(_, member)| member.checked(0..member.len()).is_ok())
    }

    fn member(&self, path: &Path) -> Result<&Arc<Member>, OpenReadError> {
        let found = self.0.iter().find(|(name, _)| name == path);
        found.map(|(_, member)| member).ok_or_else(|| OpenReadError::FileDoesNotExist(path.into()))
    }
}

fn read_only() -> io::Error {
    io::ErrorKind::ReadOnlyFilesystem.into()
}

impl Directory for Sealed {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(self.member(path)?.clone())
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.member(path).is_ok())
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        let member = self.member(path)?;
        member.checked(0..member.len()).map(Vec::from).map_err(|error| OpenReadError::wrap_io_error(error, path.into()))
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        Err(DeleteError::IoError { io_error: read_only().into(), filepath: path.into() })
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(read_only(), path.into()))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(read_only())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn acquire_lock(&self, _: &Lock) -> Result<DirectoryLock, LockError> {
        Ok(Box::new(()).into())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}
