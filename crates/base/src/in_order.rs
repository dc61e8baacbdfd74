//! Putting results back in order.

use std::collections::BTreeMap;

/// Takes numbered results as threads finish them, and gives each once all before it have come.
#[derive(Debug)]
pub struct InOrder<T> {
    next: usize,
    waiting: BTreeMap<usize, T>,
}

impl<T> Default for InOrder<T> {
    fn default() -> Self {
        Self { next: 0, waiting: BTreeMap::new() }
    }
}

impl<T> InOrder<T> {
    /// Adds the result `index`, counted from 0, and gives those whose turn it now is.
    pub fn add(&mut self, index: usize, result: T) -> impl Iterator<Item = T> {
        self.waiting.insert(index, result);
        std::iter::from_fn(|| self.waiting.remove(&self.next).inspect(|_| self.next += 1))
    }
}
