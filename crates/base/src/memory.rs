//! Large tables, and what it costs to touch their memory for the first time.
//!
//! The system maps fresh memory a page at a time, as it is touched. For a table of many small things that takes as long
//! as making them. Asked for many pages at once it is nearly twice as fast, and an idle thread can do the asking.

use crate::parallel;
use memmap2::MmapMut;
use std::ops::Deref;
use std::ptr::NonNull;

/// How many bytes are mapped at once. A table gets nothing ahead of time until it has as many.
const STEP: usize = 512 << 10;

/// A vector that outgrows the first size gets the second. Allocators give such a block pages of its own, and from then
/// on move those instead of copying the items. Room that is never used costs nothing.
const LEAP: [usize; 2] = [4 << 20, 72 << 20];

/// Maps the pages of `length` bytes at `address` for writing, where the system can be asked to.
fn map_pages(_address: usize, _length: usize) {
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: this advice changes no byte, and fails without harm on memory that has been given back meanwhile.
    unsafe {
        let skew = _address % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(std::ptr::without_provenance_mut(_address - skew), _length + skew, libc::MADV_POPULATE_WRITE);
    }
}

/// Whether the items from `start` to `end` reach into another step.
#[inline(always)]
pub(crate) fn enters_step<T>(start: usize, end: usize) -> bool {
    start * size_of::<T>() / STEP != end * size_of::<T>() / STEP
}

/// Says that `room` is about to be filled from its start. Call it for each step: the one after that is mapped.
#[cold]
pub(crate) fn map_ahead<T>(room: &[T]) {
    map_soon(room, STEP);
}

/// Maps `room` from the byte `start` to the end of its second step.
fn map_soon<T>(room: &[T], start: usize) {
    let (address, end) = (room.as_ptr().addr() + start, size_of_val(room).min(2 * STEP));
    if start < end {
        parallel::elsewhere(move || map_pages(address, end - start));
    }
}

/// Call this before `more` items are added to a vector that may come to hold millions.
#[inline(always)]
pub fn make_room<T>(items: &mut Vec<T>, more: usize) {
    if enters_step::<T>(items.len(), items.len() + more) {
        grow(items, more);
    }
}

#[cold]
fn grow<T>(items: &mut Vec<T>, more: usize) {
    let [from, to] = LEAP.map(|bytes| bytes / size_of::<T>());
    if cfg!(target_os = "linux") && (from..to).contains(&(2 * (items.len() + more))) {
        // Under a limit on address space, the vector grows as any other.
        let _ = items.try_reserve_exact(to - items.len());
    }
    items.reserve(more);
    map_ahead(&items.spare_capacity_mut()[more..]);
}

/// Pushes onto a vector that may come to hold millions.
#[inline(always)]
pub fn push<T>(items: &mut Vec<T>, item: T) {
    make_room(items, 1);
    items.push(item);
}

/// Items whose bytes start as zeros. Many get pages of their own, as an allocator might write all those zeros at once.
/// The items are not dropped.
pub(crate) struct Zeroed<T> {
    items: NonNull<[T]>,
    pages: Option<MmapMut>,
}

#[allow(unsafe_code)]
// SAFETY: it owns its items, as a box does.
unsafe impl<T: Send> Send for Zeroed<T> {}
#[allow(unsafe_code)]
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Zeroed<T> {}

#[allow(unsafe_code)]
impl<T> Zeroed<T> {
    /// # Safety
    /// All zeros must be a valid `T`.
    pub unsafe fn new(count: usize) -> Self {
        const { assert!(align_of::<T>() <= 4096 && !std::mem::needs_drop::<T>()) };
        let bytes = count.checked_mul(size_of::<T>()).filter(|&bytes| bytes >= STEP);
        let mut pages = bytes.and_then(|bytes| MmapMut::map_anon(bytes).ok());
        let start = match &mut pages {
            Some(pages) => NonNull::from(&mut pages[..]).cast(),
            None => NonNull::from(Box::leak(Box::<[T]>::new_zeroed_slice(count))).cast(),
        };
        Self { items: NonNull::slice_from_raw_parts(start, count), pages }
    }

    /// Says that the items are about to be written all over.
    pub fn mapped(self) -> Self {
        if self.pages.is_some() {
            let (start, half) = (self.items.addr().get(), size_of_val(&*self) / 2);
            parallel::elsewhere(move || map_pages(start + half, half));
            map_pages(start, half);
        }
        self
    }

    /// Says that the items are about to be written in order, with calls of [`map_ahead`].
    pub fn begun(self) -> Self {
        if self.pages.is_some() {
            map_soon(&self, 0);
        }
        self
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        // SAFETY: the items are valid, and lent with `self`.
        unsafe { self.items.as_mut() }.get_mut(index)
    }
}

#[allow(unsafe_code)]
impl<T> Deref for Zeroed<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the items are valid, and lent with `self`.
        unsafe { self.items.as_ref() }
    }
}

#[allow(unsafe_code)]
impl<T> Drop for Zeroed<T> {
    fn drop(&mut self) {
        if self.pages.is_none() {
            // SAFETY: without pages, the items are those of a box that was leaked.
            drop(unsafe { Box::from_raw(self.items.as_ptr()) });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_keeps_its_items_through_every_kind_of_growth() {
        let mut items = Vec::new();
        (0..2_000_000u64).for_each(|item| push(&mut items, [item; 5]));
        assert!(items.iter().zip(0..).all(|(&item, index)| item == [index; 5]));
    }

    #[test]
    #[allow(unsafe_code)]
    fn few_and_many_items_start_as_zeros() {
        for count in [0, 3, STEP] {
            // SAFETY: zero is a number.
            let mut items = unsafe { Zeroed::<u32>::new(count) }.mapped();
            assert_eq!(items.get_mut(2).map(|item| *item += 7).is_some(), count > 2);
            assert_eq!((items.len(), items.iter().sum::<u32>()), (count, if count > 2 { 7 } else { 0 }));
        }
    }
}
