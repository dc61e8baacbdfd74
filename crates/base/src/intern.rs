//! A table that gives equal values one number, and that many threads can fill at once.

use crate::append::AppendOnly;
use crate::memory::Zeroed;
use foldhash::fast::RandomState;
use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// How many slots the first table has. Each later one has twice as many as the one before.
const FIRST_SLOTS: usize = 256;
const TABLES: usize = 26;
/// While the tables are small, every other one is left out.
const SMALL_TABLES: usize = 8;
/// How many neighbouring slots a search tries in one round, before it jumps elsewhere.
const ROUND: usize = 4;

/// Each slot is zero, or a hash above an entry's number plus one. Only `replace` changes one that is not zero.
type Table = Zeroed<AtomicU64>;

#[allow(unsafe_code)]
fn empty_table(number: usize) -> Table {
    // SAFETY: zero is a number.
    unsafe { Zeroed::new(FIRST_SLOTS << number) }.mapped()
}

/// Values, each with a number from zero up.
///
/// Moving a cache line between processors costs as much as reading a whole instruction, so this takes no lock, and
/// finding a value writes nothing. A table that gets crowded is copied to a larger one, and a search that was under way
/// meanwhile starts again there.
///
/// When several threads add values the numbers differ from run to run, so nothing may depend on their order. Two
/// that add equal values at once get the same number, and may leave an unused entry behind.
pub struct Interner<T> {
    entries: AppendOnly<T>,
    tables: [OnceLock<Table>; TABLES],
    current: AtomicUsize,
    /// Seeded anew in each run, so that no input can be made to fill the slots of one hash.
    hasher: RandomState,
}

fn slot_for(hash: u32, index: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(index + 1)
}

/// The slots that `hash` may be in, for so many rounds. All hashes make the same jumps, so neighbours stay so.
#[inline(always)]
fn probe(table: &[AtomicU64], hash: u32, rounds: usize) -> impl Iterator<Item = &AtomicU64> {
    (0..rounds * ROUND).map(move |step| {
        let (round, place) = (step / ROUND, step % ROUND);
        let jump = (round * (round + 1) / 2).wrapping_mul(0x9e37_79b1);
        &table[(hash as usize).wrapping_add(jump).wrapping_add(place) & (table.len() - 1)]
    })
}

/// A search that takes more rounds than this finds the table crowded. That comes when about two thirds are taken.
const fn most_rounds(table: usize) -> usize {
    4 + table
}

impl<T> Interner<T> {
    /// The value numbered `index`.
    #[inline]
    pub fn get(&self, index: u32) -> &T {
        self.entries.get(index).expect("the number came from this table")
    }

    /// Whether a value has the number `index`.
    #[inline]
    pub fn has(&self, index: u32) -> bool {
        self.entries.get(index).is_some()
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

    /// Until [`end_runs`](Self::end_runs), each thread takes its numbers in runs, so that its values share no cache line
    /// with another's. Meanwhile some numbers below [`len`](Self::len) have no value.
    pub fn start_runs(&mut self) {
        self.entries.start_runs();
    }

    /// Gives the numbers that the runs have left a value that no search finds.
    pub fn end_runs(&mut self, filler: impl Fn() -> T) {
        self.entries.end_runs(filler);
    }

    /// A table, with all that the latest one before it holds.
    #[inline(always)]
    fn table(&self, number: usize) -> &[AtomicU64] {
        self.tables[number].get_or_init(|| {
            let table = empty_table(number);
            let earlier = self.tables[..number].iter().rev().find_map(OnceLock::get).map(|table| &table[..]);
            for held in earlier.into_iter().flatten().map(|slot| slot.load(SeqCst)).filter(|&held| held != 0) {
                let free = probe(&table, (held >> 32) as u32, table.len()).find(|slot| slot.load(Relaxed) == 0);
                free.expect("a larger table has room").store(held, Relaxed);
            }
            table
        })
    }

    /// The number of the entry that `matches`. At the first free slot, `new` can give a number to file there.
    #[inline(always)]
    fn search(&self, hash: u32, matches: impl Fn(&T) -> bool, mut new: impl FnMut() -> Option<u32>) -> Option<u32> {
        'tables: loop {
            let number = self.current.load(SeqCst);
            let mut slots = probe(self.table(number), hash, most_rounds(number));
            let found = loop {
                let Some(slot) = slots.next() else {
                    self.current.fetch_max(number + if number < SMALL_TABLES { 2 } else { 1 }, SeqCst);
                    continue 'tables;
                };
                let mut held = slot.load(SeqCst);
                if held == 0 {
                    let Some(index) = new() else { break None };
                    match slot.compare_exchange(0, slot_for(hash, index), SeqCst, SeqCst) {
                        Ok(_) => break Some(index),
                        Err(other) => held = other,
                    }
                }
                if (held >> 32) as u32 == hash && matches(self.get(held as u32 - 1)) {
                    break Some(held as u32 - 1);
                }
            };
            // The copying starts only after `current` moves on, so it cannot miss a slot that was seen before that.
            if self.current.load(SeqCst) == number {
                return found;
            }
        }
    }

    /// The hash of a key in two parts. Keys that differ only in `step` get slots that follow each other, so names and
    /// numbers that count up, as generated code has them by the million, seldom wait for memory.
    #[inline(always)]
    pub fn hash_in_series<K: Hash + ?Sized>(&self, series: &K, step: u8) -> u32 {
        (self.hasher.hash_one(series) as u32).wrapping_add(step.into())
    }

    /// The number of the entry that `matches`, among those filed under `hash`.
    pub fn find(&self, hash: u32, matches: impl Fn(&T) -> bool) -> Option<u32> {
        self.search(hash, matches, || None)
    }

    /// The same, where `make` gives a new entry if there is none.
    #[inline(always)]
    pub fn find_or_make(&self, hash: u32, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        let (mut make, mut made) = (Some(make), None);
        let new = || {
            made = made.or_else(|| make.take().map(|make| self.push(make())));
            made
        };
        self.search(hash, matches, new).expect("a new entry is filed")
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
    pub fn intern_hashed(&self, hash: u32, value: T) -> u32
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
    fn file(&self, index: u32, hash: u32) -> u32
    where
        T: Eq,
    {
        self.search(hash, |entry| entry == self.get(index), || Some(index)).expect("a new entry is filed")
    }

    /// The value numbered `index`, to be changed into one that no search need find.
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        self.entries.get_mut(index).expect("the number came from this table")
    }

    /// Changes the value numbered `index`. A search by `hash_of` finds it there, unless it finds an equal one first.
    pub fn replace(&mut self, index: u32, value: T, hash_of: impl Fn(&Self, &T) -> u32)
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
        // goes would crowd every table.
        let is_left = |held: u64| (held >> 32) as u32 == hash && hash_of(self, self.get(held as u32 - 1)) != hash;
        let table = self.table(self.current.load(Relaxed));
        let mut slots = probe(table, hash, table.len());
        let free = slots.find(|slot| matches!(slot.load(Relaxed), held if held == 0 || is_left(held)));
        free.expect("the search ended at a free slot").store(slot_for(hash, index), Relaxed);
    }
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        let (entries, tables, current, hasher) = Default::default();
        Self { entries, tables, current, hasher }
    }
}

impl<T: Clone> Clone for Interner<T> {
    fn clone(&self) -> Self {
        let (number, mut tables) = (self.current.load(SeqCst), <[OnceLock<Table>; TABLES]>::default());
        let copy = empty_table(number);
        copy.iter().zip(self.table(number)).for_each(|(slot, own)| slot.store(own.load(SeqCst), Relaxed));
        tables[number] = copy.into();
        Self { entries: self.entries.clone(), tables, current: number.into(), hasher: self.hasher.clone() }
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
        let all = |_: &mut (), _| (0..50_000).map(|n| table.intern(n.to_string().as_str())).collect::<Vec<_>>();
        let runs = crate::parallel::map(0..4, || (), all);
        assert!(runs.iter().all(|run| *run == runs[0]));
        assert_eq!(runs[0].iter().collect::<std::collections::BTreeSet<_>>().len(), 50_000);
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
        assert_eq!(table.current.load(Relaxed), 0);
    }
}
