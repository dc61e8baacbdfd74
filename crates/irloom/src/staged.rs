//! A file that gets its name when it is whole.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::{NamedTempFile, TempPath};

/// A file in the folder of its target. Where the system allows, it has no name, so that not even a kill leaves it.
pub struct Staged {
    file: Arc<File>,
    temporary: Option<TempPath>,
    target: PathBuf,
}

impl Staged {
    pub fn create(target: PathBuf) -> io::Result<Self> {
        match nameless::create(folder_of(&target)) {
            Ok(file) => Ok(Self { file: file.into(), temporary: None, target }),
            Err(_) => Self::named(target),
        }
    }

    fn named(target: PathBuf) -> io::Result<Self> {
        let (file, temporary) = make_beside(&target, |path| File::create_new(path))?.into_parts();
        Ok(Self { file: file.into(), temporary: Some(temporary), target })
    }

    pub fn file(&self) -> &Arc<File> {
        &self.file
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Puts the file in the place of its target, in one step.
    pub fn publish(self) -> io::Result<()> {
        if let Some(temporary) = self.temporary {
            drop(self.file);
            return replace(temporary, &self.target);
        }
        match nameless::link(&self.file, &self.target) {
            Ok(()) => Ok(()),
            // A link cannot replace a file.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => replace(
                make_beside(&self.target, |path| nameless::link(&self.file, path))?.into_temp_path(),
                &self.target,
            ),
            Err(_) => self.publish_copy(),
        }
    }

    /// Linking takes `/proc`, which a sandbox may lack.
    fn publish_copy(mut self) -> io::Result<()> {
        let mut copy = Self::named(self.target)?;
        copy.file.set_permissions(self.file.metadata()?.permissions())?;
        self.file.rewind()?;
        io::copy(&mut self.file, &mut copy.file)?;
        copy.file.sync_all()?;
        copy.publish()
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn make_beside<F>(target: &Path, make: impl FnMut(&Path) -> io::Result<F>) -> io::Result<NamedTempFile<F>> {
    tempfile::Builder::new().prefix(".irloom-").make_in(folder_of(target), make)
}

fn replace(temporary: TempPath, target: &Path) -> io::Result<()> {
    // Renaming over a file makes ext4 start writing the new one out, which nearly doubles the cost of writing it.
    // After a swap, dropping `temporary` removes the old file.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if target.is_file() && renameat_with(CWD, &*temporary, CWD, target, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    Ok(temporary.persist(target)?)
}

#[cfg(target_os = "linux")]
mod nameless {
    use super::{File, Path, io};
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
    use std::os::fd::AsRawFd;

    pub fn create(folder: &Path) -> io::Result<File> {
        Ok(open(folder, OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC, Mode::from(0o666))?.into())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;
    use std::io::Write;

    #[test]
    fn each_way_leaves_the_target_and_nothing_else() {
        type Way = (fn(PathBuf) -> io::Result<Staged>, fn(Staged) -> io::Result<()>);
        let ways: [Way; 3] = [
            (Staged::create, Staged::publish),
            (Staged::named, Staged::publish),
            (Staged::create, Staged::publish_copy),
        ];
        for (create, publish) in ways {
            let folder = tempfile::tempdir().unwrap();
            let target = folder.path().join("out");
            for contents in ["first", "2nd"] {
                let mut staged = create(target.clone()).unwrap();
                staged.file.write_all(contents.as_bytes()).unwrap();
                publish(staged).unwrap();
                drop(create(target.clone()).unwrap());
                assert_eq!(fs::read_to_string(&target).unwrap(), contents);
                assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
            }
        }
    }
}
