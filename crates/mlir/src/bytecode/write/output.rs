//! The primitives of the format, and a buffer that shares long blobs and does not copy them.

use crate::bytecode::{PADDING, SECTION_IS_ALIGNED, Section};
use crate::model::Blob;
use bytes::Bytes;
use irloom_base::Diagnostic;
use std::io::{self, Write};

/// Appends the primitives of the format.
pub(super) trait Put {
    fn varint(&mut self, value: u64);

    fn signed(&mut self, value: i64) {
        self.varint((value << 1 ^ value >> 63) as u64);
    }

    #[inline]
    fn count(&mut self, count: usize) {
        self.varint(count as u64);
    }

    /// Appends a varint whose low bit is a flag.
    #[inline]
    fn flagged(&mut self, value: usize, flag: bool) {
        self.varint((value as u64) << 1 | u64::from(flag));
    }

    /// Appends a varint whose low bit is a flag only if `has_flag`.
    fn flagged_if(&mut self, has_flag: bool, value: usize, flag: bool) {
        if has_flag { self.flagged(value, flag) } else { self.count(value) }
    }
}

impl Put for Vec<u8> {
    #[inline(always)]
    fn varint(&mut self, value: u64) {
        if value >> 56 != 0 {
            self.push(0);
            return self.extend_from_slice(&value.to_le_bytes());
        }
        // With no branch on the length, which is hard to predict.
        let more = ((value | 1).ilog2() / 7) as usize;
        let end = self.len() + more + 1;
        self.extend_from_slice(&((value << 1 | 1) << more).to_le_bytes());
        self.truncate(end);
    }
}

/// An encoded module. Its tensors and blobs still lie where the module had them.
#[derive(Clone, Debug, Default)]
pub struct Bytecode {
    chunks: Vec<Bytes>,
    chunk_bytes: usize,
    /// What follows the chunks.
    pub(super) tail: Vec<u8>,
    pub(super) note: Option<Box<Diagnostic>>,
}

impl From<Vec<u8>> for Bytecode {
    fn from(tail: Vec<u8>) -> Self {
        Self { tail, ..Self::default() }
    }
}

impl Bytecode {
    /// The number of bytes.
    pub fn size(&self) -> usize {
        self.chunk_bytes + self.tail.len()
    }

    /// A note that names the dialects whose properties were stored as plain attributes for want of a table.
    pub fn note(&self) -> Option<&Diagnostic> {
        self.note.as_deref()
    }

    fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        self.chunks.iter().map(|chunk| &**chunk).chain([&*self.tail])
    }

    /// Writes the bytes.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        self.pieces().try_for_each(|piece| out.write_all(piece))
    }

    /// Copies the bytes into one buffer.
    pub fn to_vec(&self) -> Vec<u8> {
        self.pieces().collect::<Vec<_>>().concat()
    }

    pub(super) fn share(&mut self, bytes: Bytes) {
        const SHORTEST_SHARED: usize = 1 << 10;
        if bytes.len() < SHORTEST_SHARED {
            return self.tail.extend_from_slice(&bytes);
        }
        self.chunk_bytes += self.tail.len() + bytes.len();
        self.chunks.extend([std::mem::take(&mut self.tail).into(), bytes]);
    }

    pub(super) fn blob(&mut self, blob: &Blob) {
        self.tail.count(blob.len());
        self.share(blob.0.clone());
    }

    pub(super) fn pad_to(&mut self, alignment: u32) {
        static PAGES: [u8; 64 << 10] = [PADDING; _];
        let mut length = self.size().wrapping_neg() % alignment as usize;
        while length > 0 {
            let some = length.min(PAGES.len());
            self.share(Bytes::from_static(&PAGES[..some]));
            length -= some;
        }
    }

    pub(super) fn section(&mut self, section: Section, contents: impl Into<Self>) {
        self.aligned_section(section, 1, contents.into());
    }

    pub(super) fn aligned_section(&mut self, section: Section, alignment: u32, contents: Self) {
        self.tail.push(section as u8 | if alignment > 1 { SECTION_IS_ALIGNED } else { 0 });
        self.tail.count(contents.size());
        if alignment > 1 {
            self.tail.varint(alignment.into());
            self.pad_to(alignment);
        }
        contents.chunks.into_iter().chain([contents.tail.into()]).for_each(|chunk| self.share(chunk));
    }
}
