//! The module's strings: names of globals and types, sections, string attributes and metadata strings.

use irloom_base::{Interner, hash};
use smallvec::SmallVec;
use std::borrow::Cow;
use std::ops::Index;

id! {
    /// A string of a module. LLVM's strings are bytes, and need not be UTF-8.
    StringId
}

impl StringId {
    /// The empty string, which also stands for "no name", "no section" and the like.
    pub const EMPTY: Self = Self(0);

    /// Whether this is the empty string.
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

impl Default for StringId {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Every string of a module, each once. A short one needs no allocation.
#[derive(Clone, Debug)]
pub struct Strings(Interner<SmallVec<[u8; 16]>>);

impl Default for Strings {
    fn default() -> Self {
        let strings = Self(Interner::default());
        strings.0.push(SmallVec::new());
        strings
    }
}

impl Strings {
    /// The id of `text`.
    #[inline]
    pub fn intern(&self, text: impl AsRef<[u8]>) -> StringId {
        let text = text.as_ref();
        if text.is_empty() {
            return StringId::EMPTY;
        }
        StringId(self.0.find_or_make(self.hash(text), |entry| **entry == *text, || SmallVec::from_slice(text)))
    }

    /// The id of `text`, if the module has it.
    pub fn find(&self, text: impl AsRef<[u8]>) -> Option<StringId> {
        match text.as_ref() {
            [] => Some(StringId::EMPTY),
            text => self.0.find(self.hash(text), |entry| **entry == *text).map(StringId),
        }
    }

    #[inline]
    fn hash(&self, text: &[u8]) -> u32 {
        let (stem, place) = hash::stem_and_place(text);
        self.0.hash_in_series(stem, place)
    }

    pub(crate) fn start_runs(&mut self) {
        self.0.start_runs();
    }

    pub(crate) fn end_runs(&mut self) {
        self.0.end_runs(SmallVec::new);
    }

    /// The string for a message, with any bytes that are not UTF-8 replaced.
    pub fn lossy(&self, id: StringId) -> Cow<'_, str> {
        String::from_utf8_lossy(&self[id])
    }

    /// One more than the largest id.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl Index<StringId> for Strings {
    type Output = [u8];

    #[inline]
    fn index(&self, id: StringId) -> &[u8] {
        self.0.get(id.0)
    }
}
