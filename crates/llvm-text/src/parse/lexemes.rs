//! Text as a flat run of pieces, for tools that have no use for a module.

use super::cursor::{Cursor, comment_length};
use super::escapes::unescape;
use super::split::Chunks;
use crate::chars::{Window, run_end};
use irloom_base::{Lexeme, LexemeKind, Span};

/// The lexemes of any bytes, read as LLVM IR. A label is a word, number or string, and then its colon.
#[derive(Clone)]
pub struct Lexemes<'t>(Cursor<'t>);

impl<'t> Lexemes<'t> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'t [u8]) -> Self {
        Self(Cursor { text, pos: 0 })
    }

    /// The first byte of the next lexeme that is no comment, or zero at the end.
    #[inline(always)]
    pub fn next_byte(&self) -> u8 {
        let mut ahead = self.0;
        ahead.bump(0);
        ahead.peek()
    }

    /// The start of the first line from `offset` on that looks like the start of a global, a function or a
    /// metadata node, or else the length of `text`.
    pub fn next_entity(text: &[u8], offset: usize) -> usize {
        let (chunks, from) = (Chunks { text, start: 0, size: text.len() }, offset.saturating_sub(1));
        let mut lines = memchr::memchr_iter(b'\n', &text[from..]).map(|newline| from + newline + 1);
        lines.find(|&line| chunks.is_cut(line)).unwrap_or(text.len())
    }

    /// The bytes that a string's lexeme stands for.
    pub fn string_value(string: &[u8]) -> Vec<u8> {
        let contents = string.strip_prefix(b"\"").unwrap_or(string);
        unescape(contents.strip_suffix(b"\"").unwrap_or(contents))
    }

    /// Where the contents of the string at `quote` end, and where the string does.
    fn string_ends(&self, quote: usize) -> (usize, usize) {
        let rest = &self.0.text[quote + 1..];
        let end = quote + 1 + memchr::memchr2(b'"', b'\n', rest).unwrap_or(rest.len());
        if self.0.byte(end) == b'"' { (end, end + 1) } else { (end, end) }
    }
}

impl Iterator for Lexemes<'_> {
    type Item = Lexeme;

    #[inline(always)]
    fn next(&mut self) -> Option<Lexeme> {
        let (text, mut start, mut starts_line) = (self.0.text, self.0.pos, self.0.pos == 0);
        let byte = loop {
            match *text.get(start)? {
                b'\n' => starts_line = true,
                b' ' | b'\t' | b'\r' | 0 => {}
                byte => break byte,
            }
            start += 1;
        };
        let name_end = |from: usize| run_end(text, from, Window::name);
        let (kind, end) = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' => (LexemeKind::Word, name_end(start)),
            b'0'..=b'9' | b'-' => match name_end(start) {
                end if self.0.byte(end) == b'+' => (LexemeKind::Number, name_end(end + 1)),
                end => (LexemeKind::Number, end),
            },
            b'%' | b'@' | b'$' if self.0.byte(start + 1) == b'"' => {
                let end;
                (end, self.0.pos) = self.string_ends(start + 1);
                return Some(Lexeme { kind: LexemeKind::Name(byte), span: Span::new(start + 2, end), starts_line });
            }
            b'$' if self.0.byte(name_end(start)) == b':' => (LexemeKind::Word, name_end(start)),
            b'%' | b'@' | b'$' | b'!' | b'#' | b'^' => match run_end(text, start + 1, Window::metadata_name) {
                end if end == start + 1 => (LexemeKind::Mark(byte), end),
                end => {
                    start += 1;
                    (LexemeKind::Name(byte), end)
                }
            },
            b'"' => (LexemeKind::String, self.string_ends(start).1),
            b';' => (LexemeKind::Comment, start + comment_length(&text[start..])),
            b'/' if self.0.byte(start + 1) == b'*' => {
                let length = memchr::memmem::find(&text[start + 2..], b"*/");
                (LexemeKind::Comment, length.map_or(text.len(), |length| start + length + 4))
            }
            _ => (LexemeKind::Mark(byte), start + 1),
        };
        self.0.pos = end;
        Some(Lexeme { kind, span: Span::new(start, end), starts_line })
    }
}
