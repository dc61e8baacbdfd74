//! Vectors that many threads can add to and read at once.

use crate::memory::{self, Zeroed};
use crate::parallel::lock;
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};

const FIRST_BITS: u32 = 5;
const SEGMENTS: usize = 33 - FIRST_BITS as usize;

/// How many indices a thread takes at once, while there are runs.
const RUN: u32 = 128;

/// On a cache line of its own, so that changing it does not slow the threads that use its neighbours.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

/// Unlike a `OnceLock`, an empty one is all zeros. So the part of a segment that is never used costs no page faults,
/// which are a third of the time for a large table.
struct Slot<T> {
    is_set: AtomicBool,
    item: UnsafeCell<MaybeUninit<T>>,
}

#[allow(unsafe_code)]
// SAFETY: one thread writes the item, once, and the others read it only after they have seen `is_set`.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

/// Items never move: each segment is as long as all those before it.
pub struct AppendOnly<T> {
    segments: [OnceLock<Zeroed<Slot<T>>>; SEGMENTS],
    len: Box<Apart<AtomicU64>>,
    /// What is left of each thread's run of indices. Mostly there are none.
    runs: Vec<Apart<Mutex<Range<u32>>>>,
}

/// The segment of an item, and its place there.
#[inline(always)]
fn locate(index: u32) -> (usize, usize) {
    let shifted = u64::from(index) + (1 << FIRST_BITS);
    ((shifted.ilog2() - FIRST_BITS) as usize, (shifted - (1 << shifted.ilog2())) as usize)
}

#[allow(unsafe_code)]
impl<T> AppendOnly<T> {
    /// How many items have been given an index. Another thread may still be storing the last ones.
    pub fn len(&self) -> u32 {
        self.len.0.load(Ordering::Relaxed).try_into().unwrap_or(u32::MAX)
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        let (segment, place) = locate(index);
        let slot = self.segments[segment].get()?.get(place)?;
        // SAFETY: the item was written before `is_set`, and changes only through `&mut self` from then on.
        slot.is_set.load(Ordering::Acquire).then(|| unsafe { (*slot.item.get()).assume_init_ref() })
    }

    fn filled_slot(&mut self, index: u32) -> Option<&mut MaybeUninit<T>> {
        let (segment, place) = locate(index);
        let slot = self.segments[segment].get_mut()?.get_mut(place)?;
        slot.is_set.get_mut().then_some(slot.item.get_mut())
    }

    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        // SAFETY: the slot is filled.
        self.filled_slot(index).map(|item| unsafe { item.assume_init_mut() })
    }

    #[inline]
    pub fn push(&self, item: T) -> u32 {
        let index = if self.runs.is_empty() { self.claim(1).start } else { self.next_in_run() };
        self.fill(index, item);
        index
    }

    #[inline]
    fn claim(&self, count: u32) -> Range<u32> {
        let start = self.len.0.fetch_add(count.into(), Ordering::Relaxed);
        start as u32..u32::try_from(start + u64::from(count)).expect("the items fit in 32 bits")
    }

    fn next_in_run(&self) -> u32 {
        let thread = rayon::current_thread_index().map_or(0, |index| index + 1);
        let mut run = lock(&self.runs[thread % self.runs.len()].0);
        if Range::is_empty(&run) {
            *run = self.claim(RUN);
        }
        run.start += 1;
        run.start - 1
    }

    pub fn start_runs(&mut self) {
        self.runs.resize_with(rayon::current_num_threads() + 1, Default::default);
    }

    pub fn end_runs(&mut self, filler: impl Fn() -> T) {
        for run in std::mem::take(&mut self.runs) {
            lock(&run.0).clone().for_each(|index| self.fill(index, filler()));
        }
    }

    /// No two calls may have the same index.
    #[inline(always)]
    fn fill(&self, index: u32, item: T) {
        let (segment, place) = locate(index);
        // SAFETY: zeros are a valid slot, which is empty.
        let slots = self.segments[segment].get_or_init(|| unsafe { Zeroed::new(1 << FIRST_BITS << segment) }.begun());
        if memory::enters_step::<Slot<T>>(place, place + 1) {
            memory::map_ahead(&slots[place..]);
        }
        let slot = &slots[place];
        // SAFETY: no other call has this index, and nothing reads the item before `is_set`.
        unsafe { (*slot.item.get()).write(item) };
        slot.is_set.store(true, Ordering::Release);
    }
}

#[allow(unsafe_code)]
impl<T> Drop for AppendOnly<T> {
    fn drop(&mut self) {
        for index in 0..self.len() {
            // SAFETY: the slot is filled, and is not looked at again.
            self.filled_slot(index).into_iter().for_each(|item| unsafe { item.assume_init_drop() });
        }
    }
}

/// A word for every index, which is zero until it is set. Neighbouring indices are neighbours in memory, so a table
/// by ids that were handed out in turn misses the cache far less often than a hash table.
#[derive(Default)]
pub struct SharedWords([OnceLock<Box<[AtomicU32]>>; SEGMENTS]);

impl SharedWords {
    /// The word at `index`. Memory is taken in proportion to the largest index.
    #[inline]
    pub fn at(&self, index: u32) -> &AtomicU32 {
        let (segment, place) = locate(index);
        &self.0[segment].get_or_init(|| (0..1usize << FIRST_BITS << segment).map(|_| AtomicU32::new(0)).collect())
            [place]
    }
}

impl<T> Default for AppendOnly<T> {
    fn default() -> Self {
        Self { segments: Default::default(), len: Box::default(), runs: Vec::new() }
    }
}

impl<T: Clone> Clone for AppendOnly<T> {
    fn clone(&self) -> Self {
        let copy = Self::default();
        let items = copy.claim(self.len()).filter_map(|index| Some((index, self.get(index)?)));
        items.for_each(|(index, item)| copy.fill(index, item.clone()));
        copy
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Arc;

    #[test]
    fn runs_leave_no_gap() {
        let mut items = AppendOnly::default();
        items.start_runs();
        let indices = crate::parallel::map(1..1000, || (), |(), item| items.push(item));
        items.end_runs(|| 0);
        assert!(indices.iter().zip(1..).all(|(&index, item)| items.get(index) == Some(&item)));
        assert_eq!((0..items.len()).map(|index| items.get(index).unwrap()).sum::<u32>(), 999 * 500);
    }

    #[test]
    fn each_item_is_dropped_once() {
        let (owner, items) = (Arc::new(()), AppendOnly::default());
        crate::parallel::map(0..4, || (), |(), _| (0..1000).for_each(|_| _ = items.push(owner.clone())));
        let copy = items.clone();
        assert_eq!((Arc::strong_count(&owner), copy.get(3999), copy.get(4000)), (8001, Some(&owner), None));
        drop((items, copy));
        assert_eq!(Arc::strong_count(&owner), 1);
    }
}
