//! Splitting C, C++ and Rust into lexemes. It takes any bytes, in time proportional to their number.

use super::keywords;
use crate::Language;
use irloom::base::Span;
use memchr::{memchr, memchr2, memchr3, memmem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// A name or a keyword.
    Word,
    Number,
    String,
    Comment,
    Punctuation,
    /// The `#` of a preprocessor's line, with the word after it.
    Directive,
    /// The end of that line.
    DirectiveEnd,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'a> {
    pub text: &'a [u8],
    pub start: u32,
    pub sort: Sort,
}

impl<'a> Lexeme<'a> {
    pub fn span(self) -> Span {
        Span { start: self.start, end: self.start + self.text.len() as u32 }
    }

    pub fn is_name(self, language: Language) -> bool {
        self.sort == Sort::Word && !keywords::is_keyword(language, self.text)
    }

    /// For a directive, its word.
    pub fn directive(self) -> &'a [u8] {
        self.text[1..].trim_ascii_start()
    }
}

/// The longest delimiter of a raw string, in C++.
const RAW_DELIMITER: usize = 16;

const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

pub struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    is_rust: bool,
    at_line_start: bool,
    /// The word of the directive that this line is.
    directive: Option<&'a [u8]>,
}

impl<'a> Lexer<'a> {
    pub fn new(language: Language, text: &'a [u8]) -> Self {
        Self { text, at: 0, is_rust: language == Language::Rust, at_line_start: true, directive: None }
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    fn run_end(&self, from: usize, wanted: impl Fn(u8) -> bool) -> usize {
        from + self.text[from..].iter().take_while(|&&byte| wanted(byte)).count()
    }

    fn word_end(&self, from: usize) -> usize {
        self.run_end(from, |byte| IN_WORD[usize::from(byte)])
    }

    fn after(&self, from: usize, closing: &[u8]) -> usize {
        memmem::find(&self.text[from..], closing).map_or(self.text.len(), |at| from + at + closing.len())
    }

    /// The end of the line, which in C a backslash continues.
    fn line_end(&self, mut from: usize) -> usize {
        while let Some(length) = memchr(b'\n', &self.text[from..]) {
            let line = &self.text[from..from + length];
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            if self.is_rust || !line.ends_with(b"\\") {
                return from + line.len();
            }
            from += length + 1;
        }
        self.text.len()
    }

    fn block_comment_end(&self, start: usize) -> usize {
        let (mut at, mut depth) = (start + 2, 1);
        while let Some(found) = memchr2(b'*', b'/', &self.text[at..]) {
            at += found;
            match (self.text[at], self.byte(at + 1)) {
                (b'*', b'/') if depth == 1 => return at + 2,
                (b'*', b'/') => (at, depth) = (at + 2, depth - 1),
                (b'/', b'*') if self.is_rust => (at, depth) = (at + 2, depth + 1),
                _ => at += 1,
            }
        }
        self.text.len()
    }

    /// In C, a literal that is not closed ends with its line.
    fn quoted_end(&self, opening: usize) -> usize {
        let (quote, mut at) = (self.text[opening], opening + 1);
        let last_stop = if self.is_rust && quote == b'"' { quote } else { b'\n' };
        while let Some(found) = self.text.get(at..).and_then(|rest| memchr3(quote, b'\\', last_stop, rest)) {
            at += found;
            match self.text[at] {
                b'\\' => at += if self.text[at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
                b'\n' => return at,
                _ => return at + 1,
            }
        }
        self.text.len()
    }

    fn number_end(&self, start: usize) -> usize {
        let mut at = self.word_end(start + 1);
        loop {
            let next = self.byte(at + 1);
            let continues = match self.byte(at) {
                b'.' => !self.is_rust || next.is_ascii_digit(),
                b'\'' => !self.is_rust && next.is_ascii_alphanumeric(),
                b'+' | b'-' => matches!(self.text[at - 1], b'e' | b'E' | b'p' | b'P') && next.is_ascii_digit(),
                _ => false,
            };
            if !continues {
                return at;
            }
            at = self.word_end(at + 1);
        }
    }

    /// A word, or the literal that it is the prefix of.
    fn word(&self, start: usize) -> (Sort, usize) {
        let end = self.word_end(start);
        let string_end = match (&self.text[start..end], self.byte(end), self.is_rust) {
            (_, next, _) if !matches!(next, b'"' | b'\'' | b'#') => None,
            (b"L" | b"u" | b"U" | b"u8", b'"' | b'\'', false) | (b"b" | b"c", b'"' | b'\'', true) => {
                Some(self.quoted_end(end))
            }
            (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", b'"', false) => {
                let rest = &self.text[end + 1..];
                let length = rest.iter().take(RAW_DELIMITER + 1).position(|&byte| byte == b'(');
                length.map(|length| self.after(end + 2 + length, &[b")", &rest[..length], b"\""].concat()))
            }
            (b"r" | b"br" | b"cr", b'"' | b'#', true) => {
                let quote = self.run_end(end, |byte| byte == b'#');
                (self.byte(quote) == b'"').then(|| self.after(quote + 1, &[b"\"", &self.text[end..quote]].concat()))
            }
            _ => None,
        };
        string_end.map_or((Sort::Word, end), |end| (Sort::String, end))
    }

    /// Whether a quote in Rust begins a character, rather than a lifetime or a label.
    fn is_character(&self, quote: usize) -> bool {
        let width = bstr::decode_utf8(&self.text[quote + 1..]).1;
        self.byte(quote + 1) == b'\\' || self.byte(quote + 1 + width) == b'\''
    }

    fn scan(&mut self, start: usize) -> (Sort, usize) {
        match (self.text[start], self.byte(start + 1)) {
            (b'/', b'/') => (Sort::Comment, self.line_end(start)),
            (b'/', b'*') => (Sort::Comment, self.block_comment_end(start)),
            _ if matches!(self.directive, Some(b"error" | b"warning")) => {
                (Sort::String, self.line_end(start).max(start + 1))
            }
            (b'0'..=b'9', _) => (Sort::Number, self.number_end(start)),
            (byte, _) if IN_WORD[usize::from(byte)] && byte != b'$' => self.word(start),
            (b'\'', _) if self.is_rust && !self.is_character(start) => (Sort::Punctuation, self.word_end(start + 1)),
            (b'"' | b'\'', _) => (Sort::String, self.quoted_end(start)),
            (b'#', _) if self.at_line_start && !self.is_rust => {
                let word = self.run_end(start + 1, |byte| matches!(byte, b' ' | b'\t'));
                let end = self.word_end(word);
                self.directive = Some(&self.text[word..end]);
                (Sort::Directive, end)
            }
            (b'<', _) if matches!(self.directive, Some(b"include" | b"include_next" | b"import" | b"embed")) => {
                let end = self.run_end(start, |byte| !matches!(byte, b'>' | b'\n'));
                (Sort::String, if self.byte(end) == b'>' { end + 1 } else { end })
            }
            (b':' | b'+' | b'-' | b'&' | b'|' | b'<', next) if next == self.text[start] => {
                (Sort::Punctuation, start + 2)
            }
            (b'-', b'>')
            | (b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^', b'=') => {
                (Sort::Punctuation, start + 2)
            }
            _ => (Sort::Punctuation, start + 1),
        }
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Lexeme<'a>;

    #[inline]
    fn next(&mut self) -> Option<Lexeme<'a>> {
        loop {
            match self.text.get(self.at) {
                Some(b' ' | b'\t' | b'\r' | b'\x0B' | b'\x0C') => {}
                Some(b'\n') | None if self.directive.take().is_some() => {
                    return Some(Lexeme { text: &[], start: self.at as u32, sort: Sort::DirectiveEnd });
                }
                Some(b'\n') => self.at_line_start = true,
                Some(b'\\') if self.byte(self.at + 1) == b'\n' => self.at += 1,
                Some(b'\\') if self.text[self.at + 1..].starts_with(b"\r\n") => self.at += 2,
                Some(_) => break,
                None => return None,
            }
            self.at += 1;
        }
        let start = self.at;
        let (sort, end) = self.scan(start);
        self.at = end;
        self.at_line_start &= sort == Sort::Comment;
        Some(Lexeme { text: &self.text[start..end], start: start as u32, sort })
    }
}
