//! The place in the text, and the tokens that can be taken from there.
//!
//! There is no stream of tokens. The grammar nearly always knows what comes next, and asks for just that.

use crate::chars::{Window, bytes_at, is_word, run_end};
use irloom_base::Span;

/// A place in the text. It is always at the start of a token or at the end, never in space or a comment.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    pub text: &'t [u8],
    pub pos: usize,
}

/// The bytes that start space or a comment. LLVM takes a NUL as space.
const TRIVIA: [bool; 256] = {
    let (mut table, mut index, bytes) = ([false; 256], 0, b" \t\r\n;/\0");
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

impl<'t> Cursor<'t> {
    #[inline(always)]
    pub fn byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    /// The first byte of the token, or zero at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(self.pos)
    }

    #[inline(always)]
    pub fn peek_second(&self) -> u8 {
        self.byte(self.pos + 1)
    }

    pub fn at_end(&self) -> bool {
        self.pos >= self.text.len()
    }

    /// Goes to the first token from `offset` on.
    #[inline(always)]
    pub fn move_to(&mut self, offset: usize) {
        let is_token = |byte: u8| !TRIVIA[usize::from(byte)];
        self.pos = match bytes_at::<4>(self.text, offset) {
            [b' ', next, ..] if is_token(next) => offset + 1,
            [next, ..] if is_token(next) => offset,
            [b'\n', b' ', b' ', next] if is_token(next) => offset + 3,
            _ => skip_trivia(self.text, offset),
        };
    }

    /// Steps over a token of `length` bytes.
    #[inline(always)]
    pub fn bump(&mut self, length: usize) {
        self.move_to(self.pos + length);
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.bump(1);
        }
        found
    }

    #[inline(always)]
    pub fn starts_with(&self, prefix: &str) -> bool {
        let start = self.pos as u32 as usize;
        self.text.get(start..start + prefix.len()) == Some(prefix.as_bytes())
    }

    #[inline(always)]
    pub fn at_word(&self, word: &str) -> bool {
        self.starts_with(word) && !is_word(self.byte(self.pos + word.len()))
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.bump(word.len());
        }
        found
    }

    pub fn eat_ellipsis(&mut self) -> bool {
        let found = self.starts_with("...");
        if found {
            self.bump(3);
        }
        found
    }

    /// The keyword here, which is empty at any other token.
    #[inline(always)]
    pub fn word(&self) -> &'t [u8] {
        &self.text[self.pos..run_end(self.text, self.pos, Window::word)]
    }

    /// Takes the keyword here, if `lookup` knows it.
    #[inline(always)]
    pub fn eat_keyword<T>(&mut self, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let word = self.word();
        let found = lookup(word)?;
        self.bump(word.len());
        Some(found)
    }

    /// The unquoted name that starts at `offset`.
    #[inline(always)]
    pub fn name_at(&self, offset: usize) -> &'t [u8] {
        &self.text[offset..run_end(self.text, offset, Window::name)]
    }

    /// The value of the digits at `offset`, unless it overflows, and where they end.
    #[inline(always)]
    pub fn digits_at(&self, offset: usize) -> (Option<u64>, usize) {
        // Eight digits at once, so that the length of a number costs no mispredicted branch.
        let digits = u64::from_le_bytes(bytes_at(self.text, offset)) ^ 0x3030_3030_3030_3030;
        let others = (digits.wrapping_add(0x7676_7676_7676_7676) | digits) & 0x8080_8080_8080_8080;
        let count = others.trailing_zeros() / 8;
        let digits = digits.checked_shl(64 - 8 * count).unwrap_or(0);
        let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
        let quads = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
        let value = quads.wrapping_mul(1 + (10_000 << 32)) >> 32;
        if count < 8 { (Some(value), offset + count as usize) } else { self.more_digits(value, offset + 8) }
    }

    /// The number of at most 32 bits at `offset`, and where it ends.
    #[inline(always)]
    pub fn number_at(&self, offset: usize) -> Option<(u32, usize)> {
        let (value, end) = self.digits_at(offset);
        Some((u32::try_from(value?).ok().filter(|_| end > offset)?, end))
    }

    #[cold]
    fn more_digits(&self, value: u64, mut offset: usize) -> (Option<u64>, usize) {
        let mut value = Some(value);
        while let digit @ b'0'..=b'9' = self.byte(offset) {
            value = value.and_then(|value| value.checked_mul(10)?.checked_add(u64::from(digit - b'0')));
            offset += 1;
        }
        (value, offset)
    }

    /// The contents of the string whose quote is at `offset`, and whether they have an escape. `None` if it has
    /// no end.
    #[inline]
    pub fn string_at(&self, offset: usize) -> Option<(&'t [u8], bool)> {
        if let Some(contents) = self.plain_string_at(offset) {
            return Some((contents, false));
        }
        let rest = self.text.get(offset + 1..)?;
        let contents = &rest[..memchr::memchr(b'"', rest)?];
        Some((contents, memchr::memchr(b'\\', contents).is_some()))
    }

    /// The contents of the string whose quote is at `offset`, if they are printable and have no escape.
    #[inline]
    pub fn plain_string_at(&self, offset: usize) -> Option<&'t [u8]> {
        let end = run_end(self.text, offset + 1, Window::plain);
        (self.byte(end) == b'"').then(|| &self.text[offset + 1..end])
    }

    /// Where the label that is here ends, after its colon.
    #[inline(always)]
    pub fn label_end(&self) -> Option<usize> {
        let length =
            if self.peek() == b'"' { self.string_at(self.pos)?.0.len() + 2 } else { self.name_at(self.pos).len() };
        (length > 0 && self.byte(self.pos + length) == b':').then_some(self.pos + length + 1)
    }

    /// The token that starts at `offset`, roughly, for a message.
    pub fn token_span(&self, offset: usize) -> Span {
        let start = offset + usize::from(b"%@!#^+".contains(&self.byte(offset)));
        let line = self.text.get(start + 1..).unwrap_or_default().iter().take(200).take_while(|&&byte| byte != b'\n');
        let end = match self.byte(start) {
            b'"' => line.into_iter().position(|&byte| byte == b'"').map_or(start + 1, |length| start + length + 2),
            _ => run_end(self.text, start, Window::name),
        };
        Span::new(offset, end.max(offset + 1).min(self.text.len()))
    }

    /// Whether only space lies between the start of the line and here.
    pub fn at_line_start(&self) -> bool {
        self.text[..self.pos].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|&byte| byte == b'\n')
    }

    /// Goes to the first token after this line.
    pub fn skip_line(&mut self) {
        self.move_to(memchr::memchr(b'\n', &self.text[self.pos..]).map_or(self.text.len(), |length| self.pos + length));
    }
}

/// The offset of the first token from `offset` on. A `/*` with no end counts as a token, which no rule takes.
#[inline(never)]
fn skip_trivia(text: &[u8], mut offset: usize) -> usize {
    loop {
        offset = run_end(text, offset, Window::space);
        let rest = text.get(offset..).unwrap_or_default();
        offset += match rest {
            [] => return text.len(),
            [b';', ..] => comment_length(rest),
            [0, ..] => 1,
            [b'/', b'*', comment @ ..] if let Some(length) = memchr::memmem::find(comment, b"*/") => length + 4,
            _ => return offset,
        };
    }
}

#[inline(always)]
pub fn comment_length(comment: &[u8]) -> usize {
    let mut length = 0;
    while comment.get(length).is_some_and(|byte| !matches!(byte, b'\n' | b'\r')) {
        length = run_end(comment, length + 1, Window::within_line);
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_have_their_value() {
        let digits = "18446744073709551615";
        for length in 1..=digits.len() {
            let text = format!("{}:9", &digits[..length]);
            assert_eq!(Cursor { text: text.as_bytes(), pos: 0 }.digits_at(0), (digits[..length].parse().ok(), length));
        }
        assert_eq!(Cursor { text: b"18446744073709551616", pos: 0 }.digits_at(0), (None, 20));
        assert_eq!(Cursor { text: b"\xff1", pos: 0 }.digits_at(0), (Some(0), 0));
    }
}
