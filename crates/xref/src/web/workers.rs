//! The server's side of the processes that make the pages.

use super::pages;
use super::reply::Reply;
use hyper::StatusCode;
use irloom::base::parallel::lock;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio::sync::Semaphore;

/// How many files are kept open, and for how long after their last use.
const HELD_FILES: usize = 6;
const HELD_FOR: Duration = Duration::from_secs(300);
/// How many workers of each sort may be busy at once.
const BUSY_WORKERS: usize = 8;

type Launcher = Box<dyn Fn() -> io::Result<Command> + Send + Sync>;

/// It is killed when it is dropped.
struct Worker {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

struct Holder {
    file: PathBuf,
    worker: Arc<tokio::sync::Mutex<Option<Worker>>>,
    last_used: Instant,
}

pub struct Workers {
    launcher: Launcher,
    time_limit: Duration,
    /// The one that was used last comes last.
    holders: Mutex<Vec<Holder>>,
    busy_holders: Semaphore,
    busy_others: Semaphore,
}

impl Workers {
    pub fn new(launcher: Launcher, time_limit: Duration) -> Self {
        let (busy_holders, busy_others) = (Semaphore::new(BUSY_WORKERS), Semaphore::new(BUSY_WORKERS));
        Self { launcher, time_limit, holders: Mutex::default(), busy_holders, busy_others }
    }

    /// Asks a worker that ends with its answer, or as soon as the browser stops waiting for it.
    pub async fn ask_new(&self, target: &str) -> Reply {
        let _turn = self.busy_others.acquire().await;
        self.ask(&mut None, target).await
    }

    /// Asks the worker that holds `file`, so that the file is read once for all its pages.
    pub async fn ask_holder(self: Arc<Self>, file: PathBuf, target: String) -> Reply {
        let mut worker = self.holder(file).lock_owned().await;
        // As a task it outlives the request, which a browser may give up at any time, and the worker is kept.
        let task = tokio::spawn(async move {
            let _turn = self.busy_holders.acquire().await;
            let reply = self.ask(&mut worker, &target).await;
            drop(worker);
            self.trim();
            reply
        });
        task.await.unwrap_or_else(|error| failure(&error.to_string()))
    }

    /// Gives back the memory of files that nobody looks at.
    pub async fn retire_idle(self: Arc<Self>) {
        loop {
            tokio::time::sleep(HELD_FOR / 5).await;
            self.trim();
        }
    }

    fn holder(&self, file: PathBuf) -> Arc<tokio::sync::Mutex<Option<Worker>>> {
        let mut holders = lock(&self.holders);
        let known = holders.iter().position(|holder| holder.file == file);
        let worker = known.map(|index| holders.remove(index).worker).unwrap_or_default();
        holders.push(Holder { file, worker: worker.clone(), last_used: Instant::now() });
        worker
    }

    fn trim(&self) {
        let mut holders = lock(&self.holders);
        let is_needed = |holder: &Holder| match holder.worker.try_lock() {
            Ok(worker) => worker.is_some() && holder.last_used.elapsed() < HELD_FOR,
            Err(_) => true,
        };
        holders.retain(is_needed);
        let surplus = holders.len().saturating_sub(HELD_FILES);
        holders.drain(..surplus);
    }

    /// Leaves a worker in `slot` only if it has answered and holds a file.
    async fn ask(&self, slot: &mut Option<Worker>, target: &str) -> Reply {
        let is_alive = |worker: &mut Worker| matches!(worker.process.try_wait(), Ok(None));
        let mut worker = match slot.take().and_then(|mut worker| is_alive(&mut worker).then_some(worker)) {
            Some(worker) => worker,
            None => match self.start() {
                Ok(worker) => worker,
                Err(error) => return failure(&format!("No process could be started to make it: {error}.")),
            },
        };
        let exchange = async {
            worker.requests.write_all(format!("{target}\n").as_bytes()).await.ok()?;
            Reply::receive(&mut worker.replies).await
        };
        match tokio::time::timeout(self.time_limit, exchange).await {
            Ok(Some(reply)) => {
                *slot = reply.holds_file.then_some(worker);
                reply
            }
            Ok(None) => failure("The process that was making it ended early, perhaps for lack of memory."),
            Err(_) => {
                failure(&format!("It took more than {:?}. The option --time-limit allows more.", self.time_limit))
            }
        }
    }

    fn start(&self) -> io::Result<Worker> {
        let mut command = tokio::process::Command::from((self.launcher)()?);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let (requests, replies) = process.stdin.take().zip(process.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Worker { process, requests, replies: BufReader::new(replies) })
    }
}

fn failure(reason: &str) -> Reply {
    pages::problem(StatusCode::INTERNAL_SERVER_ERROR, "This page could not be made", reason)
}
