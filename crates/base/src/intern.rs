//! A table that gives equal values one number, and that many threads can fill at once.

use crate::append::AppendOnly;
use foldhash::fast::RandomState;
use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

const FIRST_BUCKETS: usize = 128;
/// Each level has four times the buckets of the one before. The last holds more than 32 bits can number.
const LEVELS: usize = 14;
/// How many levels are small enough to stay in the processor's cache.
const CACHED_LEVELS: usize = 2;

/// One cache line of slots. A slot is zero, or half a hash above an entry's number plus one, and only `replace` changes
/// it again.
#[derive(Default)]
#[repr(align(64))]
struct Bucket([AtomicU64; 8]);

/// Values numbered in the order of their first arrival.
///
/// Moving a cache line between processors costs as much as reading a whole instruction, so this takes no lock and
/// never rehashes: a value goes into the first level whose bucket for it has room. Finding one writes nothing.
///
/// When several threads add values the numbers differ from run to run, so nothing may depend on their order. Two
/// that add equal values at once get the same number, and may leave an unused entry behind.
pub struct Interner<T> {
    entries: AppendOnly<T>,
    levels: [OnceLock<Box<[Bucket]>>; LEVELS],
    /// Seeded anew in each run, so that no input can be made to fill the buckets of one hash.
    hasher: RandomState,
}

impl<T> Interner<T> {
    /// The value numbered `index`.
    #[inline]
    pub fn get(&self, index: u32) -> &T {
        self.entries.get(index).expect("the number came from this table")
    }

    /// How many values there are.
    pub fn len(&self) -> usize {
        self.entries.len() as usize
    }

    /// Whether there is no value.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every value, by number.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..self.entries.len()).filter_map(|index| Some((index, self.entries.get(index)?)))
    }

    /// Gives `value` a number of its own, which no search finds.
    pub fn push(&self, value: T) -> u32 {
        self.entries.push(value)
    }

    #[inline(always)]
    fn bucket(&self, hash: u64, level: usize) -> &[AtomicU64; 8] {
        let count = FIRST_BUCKETS << (2 * level);
        &self.levels[level].get_or_init(|| (0..count).map(|_| Bucket::default()).collect())[hash as usize & (count - 1)]
            .0
    }

    /// Starts to load the buckets that a search may come to, so that it waits for memory once and not for each.
    #[inline(never)]
    fn touch_later_levels(&self, hash: u64) {
        for buckets in self.levels[CACHED_LEVELS..].iter().map_while(OnceLock::get) {
            buckets[hash as usize & (buckets.len() - 1)].0[0].load(Ordering::Relaxed);
        }
    }

    /// The number of the entry that `matches`. At the first free slot, `new` can give a number to file there.
    #[inline(always)]
    fn search(&self, hash: u64, matches: impl Fn(&T) -> bool, mut new: impl FnMut() -> Option<u32>) -> Option<u32> {
        for level in 0..LEVELS {
            if level == CACHED_LEVELS {
                self.touch_later_levels(hash);
            }
            for slot in self.bucket(hash, level) {
                let mut held = slot.load(Ordering::Acquire);
                if held == 0 {
                    let index = new()?;
                    match slot.compare_exchange(
                        0,
                        hash >> 32 << 32 | u64::from(index + 1),
                        Ordering::Release,
                        Ordering::Acquire,
                    ) {
                        Ok(_) => return Some(index),
                        Err(other) => held = other,
                    }
                }
                if held >> 32 == hash >> 32 && matches(self.get(held as u32 - 1)) {
                    return Some(held as u32 - 1);
                }
            }
        }
        None
    }

    /// The hash of a key in two parts. Keys that differ only in `step` get buckets that follow each other, so names and
    /// numbers that count up, as generated code has them by the million, seldom wait for memory.
    #[inline(always)]
    pub fn hash_in_series<K: Hash + ?Sized>(&self, series: &K, step: u8) -> u64 {
        self.hasher.hash_one(series).wrapping_add(u64::from(step) * (1 << 32 | 1))
    }

    /// The number of the entry that `matches`, among those filed under `hash`.
    pub fn find(&self, hash: u64, matches: impl Fn(&T) -> bool) -> Option<u32> {
        self.search(hash, matches, || None)
    }

    /// The same, where `make` gives a new entry if there is none.
    #[inline(always)]
    pub fn find_or_make(&self, hash: u64, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        let (mut make, mut made) = (Some(make), None);
        let new = || {
            made = made.or_else(|| make.take().map(|make| self.push(make())));
            made
        };
        self.search(hash, matches, new).expect("the last level has room")
    }

    /// The number of the entry that `matches`, among those filed under an equal `key`. `make` gives a new one.
    #[inline]
    pub fn intern_by<K: Hash + ?Sized>(&self, key: &K, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        self.find_or_make(self.hash_in_series(key, 0), matches, make)
    }

    /// The number of the entry that `matches`, among those filed under an equal `key`.
    pub fn find_by<K: Hash + ?Sized>(&self, key: &K, matches: impl Fn(&T) -> bool) -> Option<u32> {
        self.find(self.hash_in_series(key, 0), matches)
    }

    /// The number of the value equal to `key`, which is copied in if it is new.
    #[inline]
    pub fn intern<K: Hash + Eq + ToOwned + ?Sized>(&self, key: &K) -> u32
    where
        T: Borrow<K> + From<K::Owned>,
    {
        self.intern_by(key, |entry| entry.borrow() == key, || key.to_owned().into())
    }

    /// The number of the value equal to `value`, which is kept under `hash` if it is new.
    #[inline]
    pub fn intern_hashed(&self, hash: u64, value: T) -> u32
    where
        T: Eq,
    {
        self.find(hash, |entry| *entry == value).unwrap_or_else(|| {
            let index = self.push(value);
            self.file(index, hash)
        })
    }

    /// Files an entry, unless another thread has just filed an equal one. Gives the number that a search finds.
    #[inline(never)]
    fn file(&self, index: u32, hash: u64) -> u32
    where
        T: Eq,
    {
        self.search(hash, |entry| entry == self.get(index), || Some(index)).expect("the last level has room")
    }

    /// The value numbered `index`, to be changed into one that no search need find.
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        self.entries.get_mut(index).expect("the number came from this table")
    }

    /// Changes the value numbered `index`. A search by `hash_of` finds it there, unless it finds an equal one first.
    pub fn replace(&mut self, index: u32, value: T, hash_of: impl Fn(&Self, &T) -> u64)
    where
        T: Eq,
    {
        let hash = hash_of(self, &value);
        *self.get_mut(index) = value;
        let value = self.get(index);
        if self.search(hash, |entry| entry == value, || None).is_some() {
            return;
        }
        // An entry that had this value before left its slot behind. Unless that is taken over, a value that comes and
        // goes would fill a bucket at every level.
        let is_left =
            |held: u64| held >> 32 == hash >> 32 && hash_of(self, self.get(held as u32 - 1)) >> 32 != hash >> 32;
        let mut slots = (0..LEVELS).flat_map(|level| self.bucket(hash, level));
        let free = slots.find(|slot| matches!(slot.load(Ordering::Relaxed), held if held == 0 || is_left(held)));
        free.expect("the last level has room").store(hash >> 32 << 32 | u64::from(index + 1), Ordering::Relaxed);
    }
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { entries: AppendOnly::default(), levels: Default::default(), hasher: RandomState::default() }
    }
}

impl<T: Clone> Clone for Interner<T> {
    fn clone(&self) -> Self {
        let copy = |bucket: &Bucket| Bucket(bucket.0.each_ref().map(|slot| slot.load(Ordering::Acquire).into()));
        let levels = self.levels.each_ref().map(|level| {
            level
                .get()
                .map_or_else(OnceLock::new, |buckets| OnceLock::from(buckets.iter().map(copy).collect::<Box<_>>()))
        });
        Self { levels, entries: self.entries.clone(), hasher: self.hasher.clone() }
    }
}

impl<T: fmt::Debug> fmt::Debug for Interner<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_agree_on_the_numbers() {
        let table = Interner::<String>::default();
        let all = |_: &mut (), _| (0..5000).map(|n| table.intern(n.to_string().as_str())).collect::<Vec<_>>();
        let runs = crate::parallel::map(0..4, || (), all);
        assert!(runs.iter().all(|run| *run == runs[0]));
        assert_eq!(runs[0].iter().collect::<std::collections::BTreeSet<_>>().len(), 5000);
        assert_eq!(table.get(runs[0][77]), "77");
    }

    #[test]
    fn a_replaced_value_is_found_under_its_new_form_only() {
        let mut table = Interner::<u64>::default();
        let index = table.intern(&1);
        table.replace(index, 2, |table, value| table.hash_in_series(value, 0));
        assert_eq!(table.intern(&2), index);
        assert_ne!(table.intern(&1), index);
    }

    #[test]
    fn a_value_that_comes_and_goes_keeps_one_slot() {
        let mut table = Interner::<u32>::default();
        for number in 1..50 {
            let index = table.push(number);
            table.replace(index, 0, |table, value| table.hash_in_series(value, 0));
            assert_eq!(table.intern(&0), index);
            table.replace(index, number, |table, value| table.hash_in_series(value, 0));
        }
        assert!(table.levels[2].get().is_none());
    }
}
