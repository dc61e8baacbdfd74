//! Recognising text that was read before.

use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// How many bytes at the start of a text choose its slot.
const KEY_BYTES: usize = 40;

/// Some recent texts and what they were read as. The end of a text need not be known to look it up.
pub(super) struct Recall<'t, T> {
    slots: Vec<Option<(&'t [u8], T)>>,
}

impl<'t, T: Copy> Recall<'t, T> {
    pub fn for_input(length: usize) -> Self {
        Self { slots: vec![None; (length >> 10).clamp(1, 1 << 13).next_power_of_two()] }
    }

    #[inline]
    pub fn slot(&self, rest: &[u8]) -> usize {
        FxBuildHasher.hash_one(&rest[..rest.len().min(KEY_BYTES)]) as usize & (self.slots.len() - 1)
    }

    /// The value and the length of the text in `slot`, if `rest` starts with it.
    #[inline]
    pub fn get(&self, slot: usize, rest: &[u8]) -> Option<(T, usize)> {
        self.slots[slot].filter(|(text, _)| rest.starts_with(text)).map(|(text, value)| (value, text.len()))
    }

    pub fn set(&mut self, slot: usize, text: &'t [u8], value: T) {
        self.slots[slot] = Some((text, value));
    }
}
