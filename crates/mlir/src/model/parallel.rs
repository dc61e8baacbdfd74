//! Working on one module from several threads.

use super::{Ir, Module, Shift};
use irloom_base::parallel::{self, lock};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks the context. It is held for microseconds at a time, which is less than a sleep costs.
pub(crate) fn lock_soon<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    const TRIES: usize = 200;
    let attempt = |_| mutex.try_lock().inspect_err(|_| (0..8).for_each(|_| std::hint::spin_loop())).ok();
    (0..TRIES).find_map(attempt).unwrap_or_else(|| lock(mutex))
}

impl Ir {
    /// Runs `build` on each item in parallel, and says with each result how far the ids in it have moved.
    ///
    /// The first thread builds in place. Each other one fills an `Ir` of its own, which is absorbed at the end.
    pub(crate) fn build_in_parallel<I: Send, S, T: Send>(
        &mut self,
        items: Vec<I>,
        expected_ops: usize,
        scratch: impl Fn() -> S + Sync,
        build: impl Fn(&mut S, &mut Self, I) -> T + Sync,
    ) -> Vec<(Shift, T)> {
        self.reserve(expected_ops);
        let mut homes: Vec<Mutex<Option<Self>>> = items.iter().map(|_| Mutex::new(None)).collect();
        let Some(first) = homes.first_mut() else { return Vec::new() };
        *first = Mutex::new(Some(std::mem::replace(self, Self::new())));
        let threads = AtomicUsize::new(0);
        let claim = || (threads.fetch_add(1, Ordering::Relaxed), scratch());
        let results = parallel::map(items, claim, |(home, scratch), item| {
            let mut ir = lock(&homes[*home]);
            (*home, build(scratch, ir.get_or_insert_with(Self::new), item))
        });
        let mut filled = homes.into_iter().map_while(|home| home.into_inner().unwrap_or_else(PoisonError::into_inner));
        *self = filled.next().unwrap_or_else(Self::new);
        let shifts: Vec<_> = std::iter::once(Shift::default()).chain(filled.map(|other| self.absorb(&other))).collect();
        results.into_iter().map(|(home, result)| (shifts[home], result)).collect()
    }
}

impl Module {
    /// Runs two jobs that each go over the whole module: side by side, unless it is small.
    pub(crate) fn join<A: Send, B: Send>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        const FEW_OPS: usize = 20_000;
        if self.ir.ops.len() < FEW_OPS { (first(), second()) } else { rayon::join(first, second) }
    }
}
