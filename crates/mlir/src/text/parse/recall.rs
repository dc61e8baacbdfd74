//! Recognising text that was read before.

use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// How many bytes at the start of a text choose its slot.
const KEY_BYTES: usize = 40;

/// The hash by which the text at the start of `rest` is looked up.
#[inline]
pub(super) fn hash(rest: &[u8]) -> u32 {
    FxBuildHasher.hash_one(&rest[..rest.len().min(KEY_BYTES)]) as u32
}

/// Some recent texts and what they were read as. The end of a text need not be known to look it up.
pub(super) struct Recall<'t, T> {
    /// Each has its hash, so that text that is far back is seldom loaded just to find that it differs.
    slots: Vec<Option<(u32, &'t [u8], T)>>,
}

impl<'t, T: Copy> Recall<'t, T> {
    pub fn for_input(length: usize) -> Self {
        Self { slots: vec![None; (length >> 10).clamp(1, 1 << 13).next_power_of_two()] }
    }

    /// The value and the length of the text with this `hash`, if `rest` starts with it.
    #[inline]
    pub fn get(&self, hash: u32, rest: &[u8]) -> Option<(T, usize)> {
        let (own, text, value) = self.slots[hash as usize & (self.slots.len() - 1)]?;
        (own == hash && rest.starts_with(text)).then_some((value, text.len()))
    }

    pub fn set(&mut self, hash: u32, text: &'t [u8], value: T) {
        let slot = hash as usize & (self.slots.len() - 1);
        self.slots[slot] = Some((hash, text, value));
    }
}
