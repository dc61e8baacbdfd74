//! Text as a flat run of pieces, for tools that have no use for an object.

use super::{Cursor, is_word_byte};
use irloom_base::{Lexeme, LexemeKind, Span};

/// The lexemes of any bytes, read as assembly. The only sigil is the backslash of a macro's parameter.
pub struct Lexemes<'t>(Cursor<'t>);

impl<'t> Lexemes<'t> {
    /// Starts at the beginning of `text`.
    pub fn new(text: &'t [u8]) -> Self {
        Self(Cursor::new(text))
    }

    /// The text from the next lexeme of this line on.
    #[inline]
    pub fn ahead(&self) -> &'t [u8] {
        let rest = &self.0.text[self.0.at..];
        &rest[rest.iter().take_while(|&&byte| matches!(byte, b' ' | b'\t')).count()..]
    }

    /// Whether a word is the name of a register on some processor.
    #[inline]
    pub fn is_register(word: &[u8]) -> bool {
        let is_numbered = |digits: &[u8]| digits.iter().all(u8::is_ascii_digit);
        // The assembler refuses `v0_sum` only where a register is expected.
        let whole = word.strip_suffix(b".l").or(word.strip_suffix(b".h")).unwrap_or(word);
        crate::isa::is_register(word)
            && whole.iter().position(u8::is_ascii_digit).is_none_or(|first| is_numbered(&whole[first..]))
    }

    /// Whether a word is the name of an instruction on some processor.
    #[inline]
    pub fn is_mnemonic(word: &[u8]) -> bool {
        crate::isa::is_mnemonic(word)
    }

    /// Whether a word in lower case is one of the assembler's directives, or like a setting or a condition.
    pub fn is_directive(word: &[u8]) -> bool {
        crate::asm::is_directive(word)
    }

    /// The bytes that a string's lexeme stands for, unless it is malformed.
    pub fn string_value(string: &[u8]) -> Option<Vec<u8>> {
        Cursor::new(string).string().ok()
    }

    fn line_end(&self) -> usize {
        let Cursor { text, at, .. } = self.0;
        memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length)
    }
}

impl Iterator for Lexemes<'_> {
    type Item = Lexeme;

    #[inline(always)]
    fn next(&mut self) -> Option<Lexeme> {
        let (text, mut starts_line) = (self.0.text, self.0.at == 0);
        let byte = loop {
            match *text.get(self.0.at)? {
                b'\n' => starts_line = true,
                b' ' | b'\t' | b'\r' => {}
                byte => break byte,
            }
            self.0.at += 1;
        };
        let (mut start, second) = (self.0.at, self.0.byte(self.0.at + 1));
        let (kind, end) = match byte {
            b'0'..=b'9' => (LexemeKind::Number, start + self.0.peek_word().len()),
            _ if is_word_byte(byte) => (LexemeKind::Word, start + self.0.peek_word().len()),
            b'\\' if is_word_byte(second) => {
                (start, self.0.at) = (start + 1, start + 1);
                (LexemeKind::Name(byte), start + self.0.peek_word().len())
            }
            b'"' => match self.0.quoted() {
                Some(inside) => (LexemeKind::String, start + inside.len() + 2),
                None => (LexemeKind::String, self.line_end()),
            },
            b'\'' => match text[start + 1..] {
                [b'\\', b' '..=b'~', b'\'', ..] => (LexemeKind::Number, start + 4),
                [b' '..=b'~', b'\'', ..] => (LexemeKind::Number, start + 3),
                _ => (LexemeKind::Mark(byte), start + 1),
            },
            b';' => (LexemeKind::Comment, self.line_end()),
            b'#' if starts_line => (LexemeKind::Comment, self.line_end()),
            b'/' if second == b'/' => (LexemeKind::Comment, self.line_end()),
            b'/' if second == b'*' => {
                let length = memchr::memmem::find(&text[start + 2..], b"*/");
                (LexemeKind::Comment, length.map_or(text.len(), |length| start + length + 4))
            }
            _ => (LexemeKind::Mark(byte), start + 1),
        };
        self.0.at = end;
        Some(Lexeme { kind, span: Span::new(start, end), starts_line })
    }
}
