//! Output that appears whole or not at all.

use crate::staged::Staged;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const BUFFER_BYTES: usize = 64 << 10;
/// The most symbolic links that are followed from an output's name, as in Linux.
const MOST_LINKS: usize = 40;

/// Writes a file through `write`, so that it appears whole or not at all. A file that is replaced keeps its
/// permissions and its symbolic links, and stays until the new one is on disk.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("out.txt");
/// irloom::save(&path, |out| out.write_all(b"whole"))?;
/// assert!(irloom::save(&path, |out| out.write_all(b"half").and(Err(std::io::Error::other("failed")))).is_err());
/// assert_eq!(std::fs::read(&path)?, b"whole");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
/// Those of `write`, and of creating the file.
pub fn save<E: From<io::Error>>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), E>,
) -> Result<(), E> {
    let mut output = Output::create(&path)?;
    write(&mut output)?;
    output.sync_if_replacing(path.as_ref())?;
    Ok(output.commit()?)
}

/// What [`save`] writes to. A file gets its name only on [`commit`](Self::commit), so dropping the `Output` leaves
/// things as they were. Devices and pipes are written directly.
pub struct Output {
    stream: BufWriter<Box<dyn Write + Send>>,
    staged: Option<Staged>,
    is_terminal: bool,
}

impl Output {
    /// Opens `path`.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let existing = fs::metadata(path).ok();
        let target = follow_links(path)?;
        // `/dev/stdout` leads to a descriptor, whose file may be open for appending or have no name any more.
        let is_descriptor = target.starts_with("/proc") || target.starts_with("/dev/fd");
        if is_descriptor || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self::direct(File::options().append(true).open(path)?));
        }
        let staged = Staged::create(target)?;
        if let Some(existing) = existing {
            staged.file().set_permissions(existing.permissions())?;
        }
        Ok(Self::new(Arc::clone(staged.file()), false, Some(staged)))
    }

    /// Standard output.
    pub fn standard() -> Self {
        Self::direct(io::stdout())
    }

    fn direct(stream: impl Write + IsTerminal + Send + 'static) -> Self {
        let is_terminal = stream.is_terminal();
        Self::new(stream, is_terminal, None)
    }

    fn new(stream: impl Write + Send + 'static, is_terminal: bool, staged: Option<Staged>) -> Self {
        Self { stream: BufWriter::with_capacity(BUFFER_BYTES, Box::new(stream)), staged, is_terminal }
    }

    /// Whether what is written goes to a terminal.
    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// Waits until the file is on disk, if it is to replace `input`: a power cut must not cost the only copy.
    pub fn sync_if_replacing(&mut self, input: &Path) -> io::Result<()> {
        let Some(staged) = &self.staged else { return Ok(()) };
        let target = staged.target();
        if fs::canonicalize(target).is_ok_and(|target| fs::canonicalize(input).is_ok_and(|input| input == target)) {
            self.stream.flush()?;
            staged.file().sync_all()?;
        }
        Ok(())
    }

    /// Gives the finished file its name.
    pub fn commit(mut self) -> io::Result<()> {
        self.stream.flush()?;
        drop(self.stream);
        self.staged.map_or(Ok(()), Staged::publish)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// The file that a chain of links ends in, which need not exist. Replacing that one keeps the links.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(next) if !path.starts_with("/proc") && !path.starts_with("/dev/fd") => {
                path.pop();
                path.push(next);
            }
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
