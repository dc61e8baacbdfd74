//! The module's strings: names of globals and types, sections, string attributes and metadata strings.

use irloom_base::Interner;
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

/// Every string of a module, each once.
#[derive(Clone, Debug)]
pub struct Strings(Interner<Box<[u8]>>);

impl Default for Strings {
    fn default() -> Self {
        let strings = Self(Interner::default());
        strings.0.push(Box::default());
        strings
    }
}

impl Strings {
    /// The id of `text`.
    #[inline]
    pub fn intern(&self, text: impl AsRef<[u8]>) -> StringId {
        let text = text.as_ref();
        let Some((&last, stem)) = text.split_last() else { return StringId::EMPTY };
        StringId(self.0.find_or_make(self.0.hash_in_series(stem, last), |entry| **entry == *text, || text.into()))
    }

    /// The id of `text`, if the module has it.
    pub fn find(&self, text: impl AsRef<[u8]>) -> Option<StringId> {
        let text = text.as_ref();
        let Some((&last, stem)) = text.split_last() else { return Some(StringId::EMPTY) };
        self.0.find(self.0.hash_in_series(stem, last), |entry| **entry == *text).map(StringId)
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
