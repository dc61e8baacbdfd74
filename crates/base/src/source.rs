//! Places in text.

use std::ops::Range;

/// What some editors put at the start of a UTF-8 file. Every text reader steps over it.
pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A range of bytes in a text file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: u32,
    /// The offset after the last byte.
    pub end: u32,
}

impl Span {
    /// The bytes from `start` up to `end`.
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// A span of which only the start is known. It is shown as the word that begins there.
    pub const fn at(offset: u32) -> Self {
        Self { start: offset, end: offset }
    }

    /// The span as an index into the text.
    pub const fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Which text a span lies in: the input itself, or one of [`Report::files`](crate::Report::files).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

impl FileId {
    /// The input that the reader was given.
    pub const MAIN: Self = Self(0);
}

/// A text other than the input that a diagnostic points into, such as an included file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// The name to show.
    pub name: String,
    /// The contents.
    pub text: Vec<u8>,
}

/// A line and a column, both counted from 1. Columns count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// Turns offsets into lines and columns. Build one only when there is something to report.
#[derive(Debug)]
pub struct LineIndex<'a> {
    text: &'a [u8],
    starts: Vec<u32>,
}

impl<'a> LineIndex<'a> {
    /// Finds the lines of `text`, which end in a line feed, a carriage return or both.
    pub fn new(text: &'a [u8]) -> Self {
        let first = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() as u32 } else { 0 };
        let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&end| !text[end..].starts_with(b"\r\n"));
        let rest = ends.map(|end| end as u32 + 1);
        Self { text, starts: std::iter::once(first).chain(rest).collect() }
    }

    /// Where `offset` lies.
    pub fn position(&self, offset: u32) -> Position {
        self.position_near(offset, 1)
    }

    /// The same, but quicker if it lies within a few lines of the line `near`.
    pub fn position_near(&self, offset: u32, near: u32) -> Position {
        const REACH: usize = 8;
        let first = (near as usize).saturating_sub(REACH);
        let (first, starts) = match self.starts.get(first..first + 2 * REACH) {
            Some(starts @ &[low, .., high]) if (low..high).contains(&offset) => (first, starts),
            _ => (0, &self.starts[..]),
        };
        let line = (first + starts.partition_point(|&start| start <= offset)).max(1);
        Position { line: line as u32, column: offset.saturating_sub(self.starts[line - 1]) + 1 }
    }

    /// The bytes of a line that [`position`](Self::position) named, without its line ending.
    pub fn line(&self, line: u32) -> Span {
        let start = self.starts[line as usize - 1] as usize;
        let end = self.starts.get(line as usize).map_or(self.text.len(), |&next| next as usize - 1);
        Span::new(start, end - usize::from(self.text[start..end].ends_with(b"\r")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_changes_no_position() {
        let text = b"ab\n".repeat(40);
        let index = LineIndex::new(&text);
        for (offset, near) in (0..=120).flat_map(|offset| (0..45).map(move |near| (offset, near))) {
            assert_eq!(index.position_near(offset, near), Position { line: offset / 3 + 1, column: offset % 3 + 1 });
        }
    }

    #[test]
    fn byte_order_mark_and_crlf_do_not_count() {
        let text = b"\xEF\xBB\xBFab\r\ncd";
        let index = LineIndex::new(text);
        assert_eq!(index.position(4), Position { line: 1, column: 2 });
        assert_eq!(index.position(9), Position { line: 2, column: 3 });
        assert_eq!(&text[index.line(1).range()], b"ab");
        assert_eq!(&text[index.line(2).range()], b"cd");
    }

    #[test]
    fn a_carriage_return_alone_ends_a_line() {
        let text = b"ab\r\rcd";
        let index = LineIndex::new(text);
        assert_eq!(index.position(5), Position { line: 3, column: 2 });
        assert_eq!(&text[index.line(1).range()], b"ab");
        assert_eq!(&text[index.line(2).range()], b"");
    }
}
