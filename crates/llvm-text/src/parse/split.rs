//! Cutting the text into chunks that threads can read side by side.
//!
//! The cuts are guesses: a line that looks like the start of an entity may lie inside a string or a function.
//! The caller finds that out, as the chunk before such a cut does not end there.

use super::cursor::Cursor;
use crate::chars::Window;

/// Small enough that threads finish together, and large enough to repay a thread.
pub const CHUNK_BYTES: usize = 128 << 10;
/// How far back a guess looks for the start of a line.
const SAMPLE_BYTES: usize = 1 << 20;

/// The text from `start` on, in ranges of equal size. A chunk goes from the first cut in its range to the first
/// cut after that range, so each thread finds its own, and a range inside a long function has none.
#[derive(Clone, Copy)]
pub struct Chunks<'t> {
    pub text: &'t [u8],
    pub start: usize,
    pub size: usize,
}

impl Chunks<'_> {
    pub fn count(&self) -> usize {
        ((self.text.len() - self.start) / self.size).max(1)
    }

    /// Where the range of `chunk` ends. The last takes the remainder.
    pub fn limit(&self, chunk: usize) -> usize {
        if chunk + 1 == self.count() { self.text.len() } else { self.start + (chunk + 1) * self.size }
    }

    pub fn is_cut(&self, offset: usize) -> bool {
        match &self.text[offset - 1..] {
            [b'\n', b'!', b'0'..=b'9', ..] | [b'\n', b'@', ..] | [_] => true,
            line => line.starts_with(b"\ndefine ") || line.starts_with(b"\ndeclare "),
        }
    }

    pub fn first_cut(&self, chunk: usize) -> Option<usize> {
        let Some(previous) = chunk.checked_sub(1) else { return Some(self.start) };
        let starts_line =
            |window: Window, next: Window| window.is(b'\n') & (next.is(b'd') | next.is(b'!') | next.is(b'@'));
        let range = self.limit(previous)..self.limit(chunk);
        let found = range.clone().step_by(16).find_map(|offset| {
            let candidates = starts_line(Window::at(self.text, offset - 1), Window::at(self.text, offset)).to_bitmask();
            (0..16).take_while(|lane| candidates >> lane != 0).map(|lane| offset + lane).find(|&line| self.is_cut(line))
        });
        found.filter(|cut| range.contains(cut))
    }
}

/// A guess at one more than the largest `!N`, from the last lines and from some others.
pub fn guess_node_numbers(text: &[u8]) -> usize {
    let lines_before = |end: usize| {
        let start = end.saturating_sub(SAMPLE_BYTES);
        memchr::memrchr_iter(b'\n', &text[start..end]).take(16).map(move |newline| start + newline + 1)
    };
    let cursor = Cursor { text, pos: 0 };
    let lines =
        (1..=4).flat_map(|quarters| lines_before(text.len() * quarters / 4)).filter(|&line| cursor.byte(line) == b'!');
    // No definition is shorter than eight bytes, which bounds what a wild number can cost.
    let plausible =
        lines.filter_map(|line| cursor.digits_at(line + 1).0).filter(|&number| number < text.len() as u64 / 8);
    plausible.max().map_or(0, |largest| largest as usize + 1)
}
