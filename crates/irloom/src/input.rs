//! The bytes of an input, mapped or read.

use memmap2::Mmap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

/// Below this size, reading is quicker than mapping.
const SMALLEST_MAPPED: u64 = 256 << 10;
#[cfg(unix)]
const COPIED_PIECE: usize = 2 << 20;

/// The contents of a file or a stream. It dereferences to its bytes, which clones share.
#[derive(Clone)]
pub struct Input {
    owner: Arc<dyn AsRef<[u8]> + Send + Sync>,
    /// The owner again, if it is a mapped file.
    mapped: Option<Arc<Mmap>>,
}

impl Input {
    /// Opens a file. A large one is mapped, so only the parts that are looked at are loaded; it must not be
    /// changed in place while the `Input` lives. Use [`copy`](Self::copy) where that can happen.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() >= SMALLEST_MAPPED {
            #[allow(unsafe_code)]
            // SAFETY: the mapping is read-only, and stays valid when the file is removed or replaced, which is how
            // irloom and compilers write. Only a change in place breaks it, and the documentation rules that out.
            let mapped = unsafe { Mmap::map(&file) };
            // Some file systems cannot map.
            if let Ok(mapped) = mapped.map(Arc::new) {
                return Ok(Self { owner: mapped.clone(), mapped: Some(mapped) });
            }
        }
        Self::read(&mut file)
    }

    /// Reads a file whole, so that nothing that happens to it later matters.
    pub fn copy(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut file = File::open(path)?;
        // Page faults cost more than the copy, so the threads share them. Huge pages are quicker still when the system
        // has some ready, and several times slower when it has not.
        #[cfg(unix)]
        if let metadata = file.metadata()?
            && metadata.is_file()
            && let Ok(length @ COPIED_PIECE..) = usize::try_from(metadata.len())
        {
            use std::os::unix::fs::FileExt;
            let mut pages = memmap2::MmapMut::map_anon(length)?;
            let read = |(): &mut (), (index, piece)| file.read_exact_at(piece, (index * COPIED_PIECE) as u64);
            let results = irloom_base::parallel::map(pages.chunks_mut(COPIED_PIECE).enumerate(), || (), read);
            return results.into_iter().collect::<io::Result<()>>().map(|()| Self::from_owner(pages));
        }
        Self::read(&mut file)
    }

    /// Shares the bytes that `owner` holds.
    pub fn from_owner(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { owner: Arc::new(owner), mapped: None }
    }

    /// Gives back the loaded parts of a mapped file. They are loaded again when they are next looked at.
    pub fn unload(&self) {
        if let Some(_mapped) = &self.mapped {
            #[cfg(target_os = "linux")]
            #[allow(unsafe_code)]
            // SAFETY: the mapping is of a file and never written to, so its pages come back with the same bytes.
            let _ = unsafe { _mapped.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
        }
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
        Self::from_owner(bytes)
    }
}

impl Deref for Input {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        (*self.owner).as_ref()
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Input({} bytes)", self.len())
    }
}

impl AsRef<[u8]> for Input {
    fn as_ref(&self) -> &[u8] {
        self
    }
}
