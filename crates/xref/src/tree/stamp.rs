//! Telling that a file has not changed, without reading it.

use std::ffi::OsStr;
use std::fs::File;
use std::hash::BuildHasher;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// The longest tick of the clock that file systems with fractions of a second read, with a margin.
const FINE_TICK: Duration = Duration::from_millis(25);
/// The same for those without. FAT counts in steps of two seconds.
const COARSE_TICK: Duration = Duration::from_millis(2_025);

/// A digest of a file's identity, size and times. One of them is the time of the last change, which no program
/// can set back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(pub u64);

#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub stamp: Stamp,
    pub size: u64,
    /// How many names the file has.
    pub links: u64,
    changed: Duration,
}

impl Status {
    fn new(identity: u64, size: u64, links: u64, modified: Duration, changed: Duration) -> Self {
        let stamp = Stamp(rustc_hash::FxBuildHasher.hash_one((identity, size, modified, changed)));
        Self { stamp, size, links, changed }
    }

    /// Waits until the clock has moved on from the last change. What is read after that either belongs to this
    /// stamp or has changed it; a change within the same tick would not.
    pub fn settle(&self) {
        let tick = if self.changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        if now.abs_diff(self.changed) < tick {
            std::thread::sleep(self.changed + tick - now);
        }
    }
}

/// An open folder. Asking through it spares the system from following the whole path for each file.
pub struct Handle(system::Handle);

#[cfg(unix)]
mod system {
    use super::*;
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, Stat};

    pub type Handle = std::os::fd::OwnedFd;

    #[cfg(target_os = "linux")]
    const ACCESS: OFlags = OFlags::PATH;
    #[cfg(not(target_os = "linux"))]
    const ACCESS: OFlags = OFlags::RDONLY;

    // The fields' types differ from system to system.
    #[allow(clippy::unnecessary_cast)]
    fn status(stat: Stat) -> Status {
        let time = |seconds: i64, nanoseconds: u32| Duration::new(seconds.unsigned_abs(), nanoseconds);
        let modified = time(stat.st_mtime as i64, stat.st_mtime_nsec as u32);
        Status::new(
            stat.st_ino as u64,
            stat.st_size as u64,
            stat.st_nlink as u64,
            modified,
            time(stat.st_ctime as i64, stat.st_ctime_nsec as u32),
        )
    }

    impl super::Handle {
        pub fn open(parent: Option<&Self>, path: &Path) -> io::Result<Self> {
            let parent = parent.map_or(CWD, |parent| std::os::fd::AsFd::as_fd(&parent.0));
            Ok(Self(rustix::fs::openat(parent, path, ACCESS | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?))
        }

        pub fn own_status(&self) -> io::Result<Status> {
            Ok(status(rustix::fs::fstat(&self.0)?))
        }

        #[inline]
        pub fn status(&self, name: &OsStr) -> io::Result<Status> {
            Ok(status(rustix::fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?))
        }
    }

    impl Status {
        pub fn of(file: &File) -> io::Result<Self> {
            Ok(status(rustix::fs::fstat(file)?))
        }
    }
}

#[cfg(not(unix))]
mod system {
    use super::*;

    pub type Handle = std::path::PathBuf;

    fn status(metadata: std::fs::Metadata) -> io::Result<Status> {
        let modified = metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Ok(Status::new(0, metadata.len(), 1, modified, modified))
    }

    impl super::Handle {
        pub fn open(parent: Option<&Self>, path: &Path) -> io::Result<Self> {
            Ok(Self(parent.map_or_else(|| path.into(), |parent| parent.0.join(path))))
        }

        pub fn own_status(&self) -> io::Result<Status> {
            status(self.0.metadata()?)
        }

        pub fn status(&self, name: &OsStr) -> io::Result<Status> {
            status(self.0.join(name).symlink_metadata()?)
        }
    }

    impl Status {
        pub fn of(file: &File) -> io::Result<Self> {
            status(file.metadata()?)
        }
    }
}
