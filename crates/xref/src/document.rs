//! A file as the text that is searched and shown.

use crate::Language;
use irloom::base::BYTE_ORDER_MARK;
use std::borrow::Cow;
use std::path::Path;

/// The text of a file. Every offset in this crate counts from its start.
#[derive(Debug)]
pub struct Document<'a> {
    /// The language of the text.
    pub language: Language,
    /// Borrowed for a text file, of which it is all but a byte-order mark. Owned for a binary: what `dis` prints.
    pub text: Cow<'a, [u8]>,
}

impl<'a> Document<'a> {
    /// The text of the file at `path`, which holds `bytes`. There is none for a binary that irloom does not read.
    ///
    /// # Errors
    /// The reason, for a file that should have a text but is too damaged or too large.
    pub fn new(path: &Path, bytes: &'a [u8]) -> Result<Option<Self>, String> {
        if memchr::memchr(0, &bytes[..bytes.len().min(8 << 10)]).is_some() {
            return Ok(None);
        }
        let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        Ok(Some(Self { language: Language::of_text_file(path), text: text.into() }))
    }
}
