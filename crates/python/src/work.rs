//! Running Rust code so that it cannot harm the interpreter: whatever the stack, after a fork, and from any thread.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock};

/// Work moves to a stack of its own when less than this is left. Python's threads may have as little as 32 KiB.
const STACK_NEEDED: usize = 2 << 20;
const STACK_BYTES: usize = 8 << 20;

static IS_FORKED: AtomicBool = AtomicBool::new(false);

/// Says that this process is the child of a fork.
#[pyfunction]
pub fn after_fork() {
    IS_FORKED.store(true, Ordering::Relaxed);
}

/// A fork copies rayon's pool without its threads, so work given to it would wait for ever. This makes the calling
/// thread a pool of its own, which also suits processes that run one to a core.
fn work_alone() {
    if rayon::current_thread_index().is_none() {
        std::mem::forget(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    }
}

/// Runs work that may recurse, use threads or panic.
pub fn safely<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    if IS_FORKED.load(Ordering::Relaxed) {
        work_alone();
    }
    catch_unwind(AssertUnwindSafe(|| stacker::maybe_grow(STACK_NEEDED, STACK_BYTES, work))).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(PyRuntimeError::new_err(format!("irloom has a bug: {}", message.unwrap_or("it panicked"))))
    })
}

/// The same with the GIL released, for work that takes time in proportion to a module.
pub fn released<T: Send>(py: Python<'_>, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    py.detach(|| safely(work))
}

/// A module that Python's threads share.
///
/// No thread waits for the lock while it has the GIL, and none runs Python code while it has the lock: the `Send`
/// bounds keep Python's objects out of the closures. So there is no deadlock.
pub struct Shared<T>(RwLock<T>);

impl<T: Send + Sync> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    /// For a brief look that neither recurses nor uses threads.
    #[inline]
    pub fn peek<R: Send>(&self, py: Python<'_>, look: impl FnOnce(&T) -> PyResult<R> + Send) -> PyResult<R> {
        match self.0.try_read().ok() {
            Some(value) => look(&value),
            None => self.read(py, look),
        }
    }

    /// For long work, which lets other threads run.
    #[cold]
    pub fn read<R: Send>(&self, py: Python<'_>, work: impl FnOnce(&T) -> PyResult<R> + Send) -> PyResult<R> {
        released(py, || work(&self.0.read().unwrap_or_else(PoisonError::into_inner)))
    }

    /// For a brief change.
    pub fn change<R: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut T) -> PyResult<R> + Send) -> PyResult<R> {
        match self.0.try_write().ok() {
            Some(mut value) => safely(|| work(&mut value)),
            None => self.rework(py, work),
        }
    }

    /// For a long change, which lets other threads run.
    pub fn rework<R: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut T) -> PyResult<R> + Send) -> PyResult<R> {
        released(py, || work(&mut self.0.write().unwrap_or_else(PoisonError::into_inner)))
    }
}
