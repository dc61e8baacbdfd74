//! Running numbered pieces of one job on rayon's threads, with results in a fixed order.
//!
//! The caller's thread works too, and a job of one piece starts no thread at all. Cut small inputs into one
//! piece.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Leaves `errand` to another thread if there is one, and does not wait for it.
pub(crate) fn elsewhere(errand: impl FnOnce() + Send + 'static) {
    if rayon::current_num_threads() == 1 { errand() } else { rayon::spawn(errand) }
}

/// Runs both, side by side if they are `worth` a thread.
pub fn join<A: Send, B>(worth: bool, first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    if !worth || rayon::current_num_threads() == 1 {
        return (first(), second());
    }
    let mut result = None;
    let other = rayon::in_place_scope(|scope| {
        scope.spawn(|_| result = Some(first()));
        second()
    });
    (result.expect("the scope has waited for it"), other)
}

/// Runs `worker` on as many threads as are useful for `pieces` pieces.
fn on_threads(pieces: usize, worker: impl Fn() + Sync) {
    let threads = if pieces > 1 { rayon::current_num_threads().min(pieces) } else { 1 };
    if threads == 1 {
        return worker();
    }
    let working = AtomicUsize::new(0);
    rayon::in_place_scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| {
                working.fetch_add(1, Ordering::Relaxed);
                worker();
                linger();
                working.fetch_sub(1, Ordering::Relaxed);
            });
        }
        worker();
        spin_while(|| working.load(Ordering::Relaxed) > 0);
    });
}

/// How long a thread with nothing to do stays awake. The system often wakes a sleeping thread on the processor of
/// its waker, and the two then share that for several milliseconds, which is a third of many a job.
const AWAKE: Duration = Duration::from_millis(3);

fn spin_while(is_waiting: impl Fn() -> bool) {
    let start = Instant::now();
    while is_waiting() && start.elapsed() < AWAKE {
        std::thread::yield_now();
    }
}

/// Keeps this thread of the pool awake until the next step of the job, which it starts on.
fn linger() {
    rayon::spawn(|| spin_while(|| rayon::yield_now() == Some(rayon::Yield::Idle)));
}

/// Locks a mutex whose data stays sound if a holder panics; the panic itself reaches the caller by its scope.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Maps `items` in parallel, keeping their order. Each thread makes one `scratch` value and reuses it.
pub fn map<I: Send, S, T: Send>(
    items: impl IntoIterator<Item = I, IntoIter: ExactSizeIterator + Send>,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, I) -> T + Sync,
) -> Vec<T> {
    let items = items.into_iter();
    let count = items.len();
    let queue = Mutex::new(items.enumerate());
    let results = Mutex::new(Vec::with_capacity(count));
    on_threads(count, || {
        let mut state = None;
        while let Some((index, item)) = { lock(&queue).next() } {
            let result = work(state.get_or_insert_with(&scratch), item);
            lock(&results).push((index, result));
        }
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// How many finished pieces may wait for an earlier one. It bounds the memory when the output is slow.
const WAITING_PIECES: usize = 16;

#[derive(Default)]
struct Turns {
    next: usize,
    waiting: BTreeMap<usize, Vec<u8>>,
    spare: Vec<Vec<u8>>,
    stopped: bool,
    failure: Option<io::Error>,
}

/// Releases the other threads when one panics, as they would wait for its piece for ever.
struct StopOnPanic<'a>(&'a Mutex<Turns>, &'a Condvar);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            lock(self.0).stopped = true;
            self.1.notify_all();
        }
    }
}

/// Renders pieces `0..count` in parallel into reused buffers, and writes them to `out` in order.
///
/// `render` must not itself wait for rayon's threads.
pub fn write_in_order<S>(
    out: &mut (dyn Write + Send),
    count: usize,
    scratch: impl Fn() -> S + Sync,
    render: impl Fn(&mut S, usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let (out, turns, progress) = (Mutex::new(out), Mutex::new(Turns::default()), Condvar::new());
    let claimed = AtomicUsize::new(0);
    on_threads(count, || {
        let _guard = StopOnPanic(&turns, &progress);
        let (mut state, mut buffer) = (None, Vec::new());
        while let piece = claimed.fetch_add(1, Ordering::Relaxed)
            && piece < count
        {
            buffer.clear();
            render(state.get_or_insert_with(&scratch), piece, &mut buffer);
            let mut turn = lock(&turns);
            turn.waiting.insert(piece, buffer);
            // `next` moves on only after its piece is written, so one thread writes at a time.
            while let next = turn.next
                && let Some(ready) = turn.waiting.remove(&next)
            {
                drop(turn);
                let written = lock(&out).write_all(&ready);
                turn = lock(&turns);
                turn.spare.push(ready);
                match written {
                    Ok(()) => turn.next += 1,
                    Err(error) => (turn.stopped, turn.failure) = (true, Some(error)),
                }
                progress.notify_all();
            }
            let crowded = |turn: &mut Turns| !turn.stopped && turn.waiting.len() >= WAITING_PIECES;
            let mut turn = progress.wait_while(turn, crowded).unwrap_or_else(PoisonError::into_inner);
            if turn.stopped {
                return;
            }
            buffer = turn.spare.pop().unwrap_or_default();
        }
    });
    turns.into_inner().unwrap_or_else(PoisonError::into_inner).failure.map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order() {
        assert_eq!(map(0..1000u32, || (), |(), n| n * 2), (0..1000).map(|n| n * 2).collect::<Vec<_>>());
        let mut out = Vec::new();
        write_in_order(&mut out, 250, || (), |(), piece, buffer| buffer.push(piece as u8)).unwrap();
        assert_eq!(out, (0..250).collect::<Vec<u8>>());
    }

    #[test]
    fn both_of_a_pair_run() {
        assert_eq!([false, true].map(|worth| join(worth, || 1, || 'b')), [(1, 'b'); 2]);
    }

    #[test]
    fn a_failed_write_stops_the_job() {
        let mut full = &mut [0u8; 10][..];
        let result = write_in_order(&mut full, 100_000, || (), |(), _, buffer| buffer.push(1));
        assert_eq!(result.unwrap_err().kind(), io::ErrorKind::WriteZero);
    }
}
