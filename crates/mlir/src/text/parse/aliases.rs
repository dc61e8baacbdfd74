//! The aliases that a text defines.

use super::Symbol;
use rustc_hash::FxHashMap;

/// The aliases defined so far, each under its name with the `#` or `!`.
///
/// MLIR names aliases with a stem and a counter, and files with debug info have them by the hundred thousand. So
/// such names are found by index, and not by hashing.
#[derive(Clone, Default)]
pub(super) struct Aliases<'t> {
    numbered: FxHashMap<&'t [u8], Vec<Option<Symbol>>>,
    /// How many more slots the numbered ones may take. It keeps a huge number in a name from taking memory.
    spare_slots: usize,
    others: FxHashMap<&'t [u8], Symbol>,
}

const LOCATION_STEM: &[u8] = b"#loc";

/// The stem of a name and the number at its end, if it has one that is written in the usual way.
#[inline]
fn split(name: &[u8]) -> Option<(&[u8], usize)> {
    let (stem, digits) = name.split_at(name.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
    let number = || digits.iter().fold(0, |number, digit| number * 10 + usize::from(digit - b'0'));
    (digits.len() < 10 && digits.first() != Some(&b'0')).then(|| (stem, number()))
}

impl<'t> Aliases<'t> {
    pub fn for_text(text: &[u8]) -> Self {
        const SHORTEST_DEFINITION: usize = 16;
        Self { spare_slots: text.len() / SHORTEST_DEFINITION, ..Self::default() }
    }

    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<Symbol> {
        let numbered = split(name).and_then(|(stem, number)| *self.numbered.get(stem)?.get(number)?);
        numbered.or_else(|| self.others.get(name).copied())
    }

    /// The number in a name such as `#loc12`, by which it is found among the [`locations`](Self::locations) without its text.
    #[inline]
    pub fn location_number(name: &[u8]) -> Option<u32> {
        split(name).filter(|(stem, _)| *stem == LOCATION_STEM).map(|(_, number)| number as u32)
    }

    /// The aliases `#loc`, `#loc1` and so on. Some that are defined may be missing.
    pub fn locations(&self) -> &[Option<Symbol>] {
        self.numbered.get(LOCATION_STEM).map_or(&[], Vec::as_slice)
    }

    pub fn insert(&mut self, name: &'t [u8], symbol: Symbol) {
        if let Some((stem, number)) = split(name) {
            let slots = self.numbered.entry(stem).or_default();
            if let Some(spare) = self.spare_slots.checked_sub((number + 1).saturating_sub(slots.len())) {
                self.spare_slots = spare;
                slots.resize(slots.len().max(number + 1), None);
                slots[number] = Some(symbol);
                return;
            }
        }
        self.others.insert(name, symbol);
    }
}
