//! Text as a flat run of pieces, for tools that have no use for a module.

use super::lexer::{Lexer, in_word, starts_word};
use irloom_base::{Lexeme, LexemeKind, Span};

/// The lexemes of any bytes, read as MLIR. They are the same in the generic form and in the dialects' own.
#[derive(Clone, Debug)]
pub struct Lexemes<'t>(Lexer<'t>);

impl<'t> Lexemes<'t> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'t [u8]) -> Self {
        Self(Lexer { text, pos: 0 })
    }

    /// The first byte of the next lexeme that is no comment, or zero at the end.
    #[inline]
    pub fn next_byte(&self) -> u8 {
        { self.0 }.peek()
    }

    /// The bytes that a string's lexeme stands for, unless it is malformed.
    pub fn string_value(string: &[u8]) -> Option<Vec<u8>> {
        Lexer { text: string, pos: 0 }.string().ok().map(Into::into)
    }

    /// Steps over a string, and tells where its contents end.
    fn string(&mut self) -> usize {
        if self.0.raw_string().is_ok() {
            return self.0.pos - 1;
        }
        self.0.pos = self.0.line_end();
        self.0.pos
    }
}

impl Iterator for Lexemes<'_> {
    type Item = Lexeme;

    #[inline(always)]
    fn next(&mut self) -> Option<Lexeme> {
        let mut starts_line = self.0.pos == 0;
        let byte = loop {
            match *self.0.text.get(self.0.pos)? {
                b'\n' => starts_line = true,
                b' ' | b'\t' | b'\r' => {}
                byte => break byte,
            }
            self.0.pos += 1;
        };
        let (mut start, second) = (self.0.pos, self.0.rest().get(1).copied().unwrap_or(0));
        let kind = match byte {
            _ if starts_word(byte) => {
                self.0.take_while(in_word);
                LexemeKind::Word
            }
            b'0'..=b'9' if self.0.literal().is_ok() => LexemeKind::Number,
            b'"' => {
                self.string();
                LexemeKind::String
            }
            b'@' if second == b'"' => {
                self.0.pos += 1;
                let span = Span::new(start + 2, self.string());
                return Some(Lexeme { kind: LexemeKind::Name(byte), span, starts_line });
            }
            b'@' if starts_word(second) => {
                (start, self.0.pos) = (start + 1, start + 1);
                self.0.take_while(in_word);
                LexemeKind::Name(byte)
            }
            b'%' | b'^' | b'#' | b'!' if in_word(second) && self.0.name_after_sigil().is_ok() => {
                start += 1;
                LexemeKind::Name(byte)
            }
            b'/' if second == b'/' => {
                self.0.pos = self.0.line_end();
                LexemeKind::Comment
            }
            _ => {
                self.0.pos = start + 1;
                LexemeKind::Mark(byte)
            }
        };
        Some(Lexeme { kind, span: Span::new(start, self.0.pos), starts_line })
    }
}
