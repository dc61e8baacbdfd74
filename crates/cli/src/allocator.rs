//! The system's allocator, with small blocks grown by a copy.
//!
//! glibc serves small blocks from a cache in each thread, but its `realloc` locks the heap that the block came from.
//! That may be another thread's, and the two then take turns: reading YAML on two threads took three times as long.

use std::alloc::{GlobalAlloc, Layout, System};

/// The largest block that glibc caches.
const SMALL_BYTES: usize = 1024;

/// The allocator for a program that runs irloom's jobs.
pub struct Allocator;

#[allow(unsafe_code)]
// SAFETY: every block comes from `System` and goes back to it with its own layout, under the caller's guarantees.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller guarantees that `size` makes a layout with this alignment. The two blocks are both live
        // while the shorter one's length is copied, and the old one stays if there is no new one.
        unsafe {
            if size.max(layout.size()) > SMALL_BYTES {
                return System.realloc(block, layout, size);
            }
            let moved = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                System.dealloc(block, layout);
            }
            moved
        }
    }
}
