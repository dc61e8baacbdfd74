//! Watching a tree through inotify, so that a search need not ask the system about each of its files.
//!
//! The kernel queues an event before the call that made the change returns, and the watcher empties the queue
//! before it answers. So an answer covers every change that came before the question. Without an answer, a search
//! looks for itself.

use super::changes::{Changes, SOCKET_FILE};
use super::{Cache, Progress, Update};
use crate::tree::rules::Markers;
use crate::wire::{Reader, Writer};
use irloom::base::parallel::lock;
use rustc_hash::{FxHashMap, FxHashSet};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How long a search waits for an answer.
const PATIENCE: Duration = Duration::from_millis(100);
/// How often the queue of events is emptied when nobody asks.
const TICK: Duration = Duration::from_millis(50);
/// An update begins when the tree has been still for this long.
const STILLNESS: Duration = Duration::from_secs(1);

/// The file systems that only this kernel changes: ext, XFS, Btrfs, tmpfs, F2FS, ZFS, bcachefs and overlays.
const LOCAL_FILE_SYSTEMS: [u32; 8] =
    [0xEF53, 0x5846_5342, 0x9123_683E, 0x0102_1994, 0xF2F5_2010, 0x2FC1_2FC1, 0xCA45_1A4E, 0x794C_7630];

/// A short path to the socket in an open folder. A socket's path may have only about a hundred bytes.
fn socket_in(folder: &File) -> String {
    format!("/proc/self/fd/{}/{SOCKET_FILE}", folder.as_raw_fd())
}

/// It does not wait for a watcher that has been stopped.
fn connect(folder: &File) -> io::Result<UnixStream> {
    let socket =
        net::socket_with(AddressFamily::UNIX, SocketType::STREAM, SocketFlags::NONBLOCK | SocketFlags::CLOEXEC, None)?;
    net::connect(&socket, &SocketAddrUnix::new(socket_in(folder))?)?;
    let stream = UnixStream::from(socket);
    stream.set_nonblocking(false).and_then(|()| stream.set_read_timeout(Some(PATIENCE))).map(|()| stream)
}

/// What an answer begins with. It holds for one catalog, and for one folder at the root's path.
fn subject(catalog: u32, root: &fs::Metadata) -> Writer {
    let mut out = Writer::default();
    [catalog.into(), root.dev(), root.ino()].into_iter().for_each(|number| out.u64(number));
    out
}

/// Asks the watcher of the index in `folder`, if there is one, what has changed since the catalog with this checksum.
pub fn ask(folder: &Path, root: &Path, catalog: u32) -> Option<Changes> {
    let mut answer = Vec::new();
    connect(&File::open(folder).ok()?).ok()?.read_to_end(&mut answer).ok()?;
    Changes::decode(&mut Reader(answer.strip_prefix(&*subject(catalog, &root.metadata().ok()?).0)?))
}

/// The watches from before one update, and what they have seen since.
struct Round {
    inotify: OwnedFd,
    folders: FxHashMap<i32, PathBuf>,
    changes: Changes,
    last_event: Option<Instant>,
}

impl Round {
    fn begin<'a>(root: &Path, folders: impl Iterator<Item = &'a PathBuf>) -> io::Result<Self> {
        let inotify = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC)?;
        let events = WatchFlags::ALL_EVENTS - WatchFlags::ACCESS - WatchFlags::OPEN - WatchFlags::CLOSE_NOWRITE;
        let watch = |path: &PathBuf| {
            let place = root.join(path);
            rustix::fs::statfs(&place).ok().filter(|system| LOCAL_FILE_SYSTEMS.contains(&(system.f_type as u32)))?;
            Some((inotify::add_watch(&inotify, place, events | WatchFlags::ONLYDIR).ok()?, path.clone()))
        };
        let folders = folders.filter_map(watch).collect();
        Ok(Self { inotify, folders, changes: Changes::default(), last_event: None })
    }

    fn take_events(&mut self) {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        loop {
            let (folder, name, is_about_folder) = match events.next() {
                Ok(event) => (
                    self.folders.get(&event.wd()),
                    event.file_name().map(|it| OsStr::from_bytes(it.to_bytes()).to_owned()),
                    event.events().contains(ReadFlags::ISDIR),
                ),
                Err(rustix::io::Errno::AGAIN) => return,
                Err(_) => break,
            };
            match (folder, name) {
                (_, Some(name)) if Markers::is_irrelevant(&name) => continue,
                (Some(folder), Some(name)) => {
                    self.changes.trees.extend(is_about_folder.then(|| folder.join(name)));
                    self.changes.folders.insert(folder.clone());
                }
                // With no folder, the queue has overflowed, and that is about the root.
                (folder, _) => _ = self.changes.trees.insert(folder.cloned().unwrap_or_default()),
            }
            self.last_event = Some(Instant::now());
        }
        self.changes.trees.insert(PathBuf::new());
    }
}

/// The round that searches are answered from, and the [`subject`] of the answers.
type Current = Mutex<Option<(Round, Writer)>>;

fn answer(mut stream: UnixStream, current: &Current) -> io::Result<()> {
    let mut out = Writer::default();
    if let Some((round, subject)) = &mut *lock(current) {
        round.take_events();
        out.0.extend(&subject.0);
        round.changes.encode(&mut out);
    }
    stream.set_write_timeout(Some(PATIENCE))?;
    stream.write_all(&out.0)
}

impl Cache {
    /// Updates the index of `root`, and again after each change, until `stop` is set or the index is removed.
    /// Meanwhile searches learn from this thread what has changed, and do not examine every file. Only on Linux.
    ///
    /// `updated` gets each update, once searches can profit from it.
    ///
    /// # Errors
    /// Those of [`update`](Self::update), and `AddrInUse` if the tree is being watched already.
    pub fn watch(
        &self,
        root: &Path,
        stop: &AtomicBool,
        progress: impl Fn(Progress) + Sync,
        mut updated: impl FnMut(Update),
    ) -> io::Result<()> {
        let (canonical, mut first) = (root.canonicalize()?, self.update(root, &progress)?);
        let (folder, guard) = self.lock(&canonical)?;
        let (socket, handle) = (folder.join(SOCKET_FILE), File::open(&folder)?);
        if connect(&handle).is_ok() {
            return Err(io::Error::new(io::ErrorKind::AddrInUse, "another process is watching it"));
        }
        // A watcher that was killed leaves its socket.
        let _ = fs::remove_file(&socket);
        let listener = UnixListener::bind(socket_in(&handle))?;
        drop(guard);

        let (current, own_folder) = (Current::default(), folder.canonicalize()?);
        let is_over = || stop.load(Ordering::Relaxed) || !socket.exists();
        let (mut known, mut first) = (std::mem::take(&mut first.folders), Some(first));
        let mut keep_up = || -> io::Result<()> {
            while !is_over() {
                // The watches are set first, so what changes is either in the update or in the queue.
                *lock(&current) = None;
                let identity = canonical.metadata()?;
                let mut round =
                    Round::begin(&canonical, known.keys().filter(|path| canonical.join(path) != own_folder))?;
                let mut update = self.update(root, &progress)?;
                let watched: FxHashSet<_> = round.folders.values().collect();
                // A write through a hard link is reported only to the folder of that link.
                let unwatched =
                    update.folders.iter().filter(|&(path, &has_links)| has_links || !watched.contains(path));
                round.changes.folders.extend(unwatched.map(|(path, _)| path.clone()));
                update.unwatched_folders = round.changes.folders.len();
                if update.folders.keys().any(|path| !known.contains_key(path)) {
                    round.last_event = Some(Instant::now());
                }
                *lock(&current) = Some((round, subject(update.catalog, &identity)));
                known = std::mem::take(&mut update.folders);
                let unwatched_folders = update.unwatched_folders;
                updated(first.take().map_or(update, |first| Update { unwatched_folders, ..first }));

                let is_due = |(round, _): &mut (Round, _)| {
                    round.take_events();
                    round.last_event.is_some_and(|time| time.elapsed() >= STILLNESS)
                };
                while !is_over() && !lock(&current).as_mut().is_some_and(is_due) {
                    std::thread::sleep(TICK);
                }
            }
            Ok(())
        };
        let result = std::thread::scope(|scope| {
            // A search that gets no answer looks for itself.
            scope.spawn(|| listener.incoming().map_while(Result::ok).for_each(|stream| _ = answer(stream, &current)));
            let result = keep_up();
            net::shutdown(&listener, net::Shutdown::Both)?;
            result
        });
        let _ = fs::remove_file(socket);
        result
    }
}
