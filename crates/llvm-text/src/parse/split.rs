//! Cutting the text into chunks that threads can read side by side.
//!
//! The cuts are guesses: a line that looks like the start of an entity may lie inside a string or a function.
//! The caller finds that out, as the chunk before such a cut does not end there.

use super::cursor::Cursor;

/// Small enough that threads finish together, and large enough to repay a thread.
pub const CHUNK_BYTES: usize = 128 << 10;

/// Where each chunk starts, from `start` on.
pub fn chunk_starts(text: &[u8], start: usize, chunk_bytes: usize) -> Vec<usize> {
    let next = |&previous: &usize| {
        let from = previous.saturating_add(chunk_bytes);
        let rest = text.get(from..).filter(|rest| rest.len() > chunk_bytes / 2)?;
        let is_entity = |line: &[u8]| match line {
            [b'!', b'0'..=b'9', ..] | [b'@', ..] => true,
            _ => line.starts_with(b"define ") || line.starts_with(b"declare "),
        };
        memchr::memchr_iter(b'\n', rest).map(|newline| from + newline + 1).find(|&line| is_entity(&text[line..]))
    };
    std::iter::successors(Some(start), next).collect()
}

/// A guess at one more than the largest `!N`, from the starts of the chunks and the last lines.
pub fn guess_node_numbers(text: &[u8], starts: &[usize]) -> usize {
    let last_lines = memchr::memrchr_iter(b'\n', text).take(16).map(|newline| newline + 1);
    let cursor = Cursor { text, pos: 0 };
    let numbers = starts.iter().copied().chain(last_lines).filter(|&line| cursor.byte(line) == b'!');
    // No definition is shorter than eight bytes, which bounds what a wild number can cost.
    let plausible =
        numbers.filter_map(|line| cursor.digits_at(line + 1).0).filter(|&number| number < text.len() as u64 / 8);
    plausible.max().map_or(0, |largest| largest as usize + 1)
}
