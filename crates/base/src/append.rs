//! Vectors that many threads can add to and read at once.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

const FIRST_BITS: u32 = 5;

/// On a cache line of its own, so that adding an item does not slow the threads that only read.
#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicU32);

/// Items never move: each segment is as long as all those before it.
pub struct AppendOnly<T> {
    segments: [OnceLock<Box<[OnceLock<T>]>>; 32],
    len: Box<Counter>,
}

/// The segment of an item, and its place there.
#[inline(always)]
fn locate(index: u32) -> (usize, usize) {
    let shifted = u64::from(index) + (1 << FIRST_BITS);
    ((shifted.ilog2() - FIRST_BITS) as usize, (shifted - (1 << shifted.ilog2())) as usize)
}

impl<T> AppendOnly<T> {
    /// How many items have been given an index. Another thread may still be storing the last ones.
    pub fn len(&self) -> u32 {
        self.len.0.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        let (segment, place) = locate(index);
        self.segments[segment].get()?.get(place)?.get()
    }

    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        let (segment, place) = locate(index);
        self.segments[segment].get_mut()?.get_mut(place)?.get_mut()
    }

    pub fn push(&self, item: T) -> u32 {
        let index = self.len.0.fetch_add(1, Ordering::Relaxed);
        let (segment, place) = locate(index);
        let slots = self.segments[segment]
            .get_or_init(|| (0..1usize << FIRST_BITS << segment).map(|_| OnceLock::new()).collect());
        slots[place].get_or_init(|| item);
        index
    }
}

/// A word for every index, which is zero until it is set. Neighbouring indices are neighbours in memory, so a table
/// by ids that were handed out in turn misses the cache far less often than a hash table.
#[derive(Default)]
pub struct SharedWords([OnceLock<Box<[AtomicU32]>>; 32]);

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
        Self { segments: Default::default(), len: Box::default() }
    }
}

impl<T: Clone> Clone for AppendOnly<T> {
    fn clone(&self) -> Self {
        Self { segments: self.segments.clone(), len: Box::new(Counter(self.len().into())) }
    }
}
