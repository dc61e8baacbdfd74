//! A table that gives equal values one number, and that many threads can fill at once.

use crate::parallel::lock;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

const SHARDS: usize = 16;
const RECENT: usize = 1024;

/// An entry's number and the hash that it was filed under.
#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    index: u32,
}

/// On a cache line of its own, so that threads in different shards do not slow each other.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<Slot>>);

/// Values numbered in the order of their first arrival. Reading takes no lock, and nor does finding a value
/// that is asked for often.
///
/// When several threads add values the numbers differ from run to run, so nothing may depend on their order.
pub struct Interner<T> {
    entries: boxcar::Vec<T>,
    shards: Box<[Shard; SHARDS]>,
    /// `hash << 32 | index + 1` of values that were asked for again.
    recent: Box<[AtomicU64; RECENT]>,
}

fn hash_of<K: Hash + ?Sized>(key: &K) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}

/// The table takes its control bits from the top of the hash, and its position from the bottom.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T> Interner<T> {
    /// The value numbered `index`.
    #[inline]
    pub fn get(&self, index: u32) -> &T {
        &self.entries[index as usize]
    }

    /// How many values there are.
    pub fn len(&self) -> usize {
        self.entries.count()
    }

    /// Whether there is no value.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every value, by number.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.entries.iter().map(|(index, value)| (index as u32, value))
    }

    /// Gives `value` a number of its own, which no search finds.
    pub fn push(&self, value: T) -> u32 {
        self.entries.push(value) as u32
    }

    /// The number of the entry that `matches`, among those filed under an equal `key`. `make` gives a new one.
    #[inline]
    pub fn intern_by<K: Hash + ?Sized>(&self, key: &K, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        let hash = hash_of(key);
        let cached = self.recent[hash as usize % RECENT].load(Ordering::Acquire);
        if (cached >> 32) as u32 == hash
            && let Some(index) = (cached as u32).checked_sub(1)
            && matches(self.get(index))
        {
            return index;
        }
        self.intern_locked(hash, matches, make)
    }

    #[inline(never)]
    fn intern_locked(&self, hash: u32, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        let mut shard = lock(self.shard(hash));
        if let Some(&Slot { index, .. }) =
            shard.find(widen(hash), |slot| slot.hash == hash && matches(self.get(slot.index)))
        {
            self.recent[hash as usize % RECENT].store(u64::from(hash) << 32 | u64::from(index + 1), Ordering::Release);
            return index;
        }
        let index = self.push(make());
        shard.insert_unique(widen(hash), Slot { hash, index }, |slot| widen(slot.hash));
        index
    }

    fn shard(&self, hash: u32) -> &Mutex<HashTable<Slot>> {
        &self.shards[(hash >> 21) as usize % SHARDS].0
    }

    /// The number of the entry that `matches`, among those filed under an equal `key`.
    pub fn find_by<K: Hash + ?Sized>(&self, key: &K, matches: impl Fn(&T) -> bool) -> Option<u32> {
        let hash = hash_of(key);
        let found = |slot: &Slot| slot.hash == hash && matches(self.get(slot.index));
        lock(self.shard(hash)).find(widen(hash), found).map(|slot| slot.index)
    }

    /// The number of the value equal to `key`, which is copied in if it is new.
    #[inline]
    pub fn intern<K: Hash + Eq + ToOwned + ?Sized>(&self, key: &K) -> u32
    where
        T: Borrow<K> + From<K::Owned>,
    {
        self.intern_by(key, |entry| entry.borrow() == key, || key.to_owned().into())
    }

    /// Changes the value numbered `index`. A search finds the new value there, unless it finds an equal one first.
    pub fn replace(&mut self, index: u32, value: T)
    where
        T: Hash + Eq,
    {
        if self.find_by(&value, |entry| *entry == value).is_none() {
            let hash = hash_of(&value);
            lock(self.shard(hash)).insert_unique(widen(hash), Slot { hash, index }, |slot| widen(slot.hash));
        }
        *self.entries.get_mut(index as usize).expect("the number came from this table") = value;
    }
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            entries: boxcar::Vec::new(),
            shards: Box::default(),
            recent: Box::new([const { AtomicU64::new(0) }; RECENT]),
        }
    }
}

impl<T: Clone> Clone for Interner<T> {
    fn clone(&self) -> Self {
        let shards = std::array::from_fn(|shard| Shard(Mutex::new(lock(&self.shards[shard].0).clone())));
        Self { entries: self.entries.clone(), shards: Box::new(shards), ..Self::default() }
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
        assert_eq!(table.len(), 5000);
        assert_eq!(table.get(runs[0][77]), "77");
    }

    #[test]
    fn a_replaced_value_is_found_under_its_new_form_only() {
        let mut table = Interner::<u64>::default();
        let index = table.intern(&1);
        table.replace(index, 2);
        assert_eq!(table.intern(&2), index);
        assert_ne!(table.intern(&1), index);
    }
}
