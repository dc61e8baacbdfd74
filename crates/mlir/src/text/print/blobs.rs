//! Printing weights without holding their text in memory.
//!
//! A piece of the output has only a mark in place of a long blob, and the digits are made as the piece is written.

use super::put_hex_bytes;
use crate::model::{AttrKind, Context, Entry};
use std::io::{self, Write};

const SHORTEST: usize = 16 << 10;
const BYTES_PER_WRITE: usize = 64 << 10;

/// Starts a mark, and is followed by the index of a blob. No text has this byte.
pub(super) const MARK: u8 = 0;

/// The long blobs of a context, in the order of their addresses.
pub(super) struct LongBlobs<'a>(Vec<&'a [u8]>);

fn place(bytes: &[u8]) -> (usize, usize) {
    (bytes.as_ptr().addr(), bytes.len())
}

impl<'a> LongBlobs<'a> {
    pub fn of(context: &'a Context) -> Self {
        let blob = |entry: &'a Entry| match entry {
            Entry::Attr(AttrKind::Dense { data, .. }) => Some(&**data),
            _ => entry.opaque().map(|opaque| &*opaque.data),
        };
        let mut blobs: Vec<_> =
            context.entries().iter().filter_map(blob).filter(|blob| blob.len() >= SHORTEST).collect();
        blobs.sort_unstable_by_key(|blob| place(blob));
        Self(blobs)
    }

    /// Appends the mark for `bytes`, if they are one of the blobs.
    pub fn put_mark(&self, bytes: &[u8], out: &mut Vec<u8>) -> bool {
        let found = self.0.binary_search_by_key(&place(bytes), |blob| place(blob));
        found.map(|index| out.extend([MARK].into_iter().chain(index.to_le_bytes()))).is_ok()
    }
}

/// Passes whole pieces on to `out`, with the digits in place of each mark.
pub(super) struct Expander<'a> {
    pub blobs: &'a LongBlobs<'a>,
    pub out: &'a mut (dyn Write + Send),
}

impl Write for Expander<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        let (mut rest, mut digits) = (piece, Vec::new());
        while !self.blobs.0.is_empty()
            && let Some(at) = memchr::memchr(MARK, rest)
            && let Some((&index, after)) = rest[at + 1..].split_first_chunk()
            && let Some(blob) = self.blobs.0.get(usize::from_le_bytes(index))
        {
            self.out.write_all(&rest[..at])?;
            for chunk in blob.chunks(BYTES_PER_WRITE) {
                digits.clear();
                put_hex_bytes(&mut digits, chunk);
                self.out.write_all(&digits)?;
            }
            rest = after;
        }
        self.out.write_all(rest).map(|()| piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
