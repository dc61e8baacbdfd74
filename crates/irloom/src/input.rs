//! The bytes of an input, mapped or read.

use memmap2::Mmap;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

/// Below this size, reading is quicker than mapping.
const SMALLEST_MAPPED: u64 = 256 << 10;

/// The contents of a file or a stream. It dereferences to its bytes, which clones share.
#[derive(Clone, Debug)]
pub struct Input(Arc<Storage>);

#[derive(Debug)]
enum Storage {
    Mapped(Mmap),
    Owned(Vec<u8>),
}

impl Input {
    /// Opens a file. A large one is mapped, so only the parts that are looked at are loaded; it must not be
    /// changed in place while the `Input` lives. Use [`read`](Self::read) where that can happen.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED {
            #[allow(unsafe_code)]
            // SAFETY: the mapping is read-only, and stays valid when the file is removed or replaced, which is how
            // irloom and compilers write. Only a change in place breaks it, and the documentation rules that out.
            let mapped = unsafe { Mmap::map(&file) };
            // Some file systems cannot map.
            if let Ok(mapped) = mapped {
                return Ok(Self(Storage::Mapped(mapped).into()));
            }
        }
        Self::read(&mut file)
    }

    /// Reads a stream to its end.
    pub fn read(stream: &mut impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl From<Vec<u8>> for Input {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Storage::Owned(bytes).into())
    }
}

impl Deref for Input {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &*self.0 {
            Storage::Mapped(mapped) => mapped,
            Storage::Owned(bytes) => bytes,
        }
    }
}

impl AsRef<[u8]> for Input {
    fn as_ref(&self) -> &[u8] {
        self
    }
}
