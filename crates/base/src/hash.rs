//! Hashes that put keys which count up, such as `.L17` and `.L18`, side by side in a table.
//!
//! A large table misses the cache on each new key, which costs more than all the rest of reading a name. Compilers
//! number most of what they name, so one miss can serve a whole run of keys.

use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

/// A name without its last two digits, and a number that tells it from the others with that stem.
#[inline]
pub fn stem_and_place(name: &[u8]) -> (&[u8], u8) {
    match *name {
        [ref stem @ .., tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => (stem, 1 + 10 * (tens - b'0') + (ones - b'0')),
        _ => (name, 0),
    }
}

/// The hash of a name, which lies near those of names that differ only in their last two digits.
#[inline]
pub fn of_name(name: &[u8]) -> u32 {
    let (stem, place) = stem_and_place(name);
    (FxBuildHasher.hash_one(stem) as u32).wrapping_add(place.into())
}

/// The hash of a key that is a `counter` and the `rest`, which lies near those of the next counters.
#[inline]
pub fn of_counted(rest: impl Hash, counter: u32) -> u32 {
    const RUN: u32 = 64;
    (FxBuildHasher.hash_one((rest, counter / RUN)) as u32).wrapping_add(counter % RUN)
}

/// The hash to give to a `hashbrown` table, which takes a key's place from the low bits and its tag from the top.
#[inline]
pub fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_0000_0001)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbered_keys_are_neighbours_with_different_tags() {
        for [first, second] in [[of_name(b".L1209"), of_name(b".L1210")], [of_counted("a", 70), of_counted("a", 71)]] {
            assert_eq!(widen(second).wrapping_sub(widen(first)) as u32, 1);
            assert_ne!(widen(second) >> 57, widen(first) >> 57);
        }
        assert_ne!(of_name(b"x00"), of_name(b"x"));
    }
}
