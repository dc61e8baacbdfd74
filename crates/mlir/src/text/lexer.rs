//! The smallest pieces of text. There are no tokens: the parser asks for what may come next.

use irloom_base::{Diagnostic, Span};
use std::borrow::Cow;

pub(crate) type Parsed<T> = Result<T, Box<Diagnostic>>;

const STARTS_WORD: u8 = 1;
const IN_WORD: u8 = 2;
const IN_NAME: u8 = 4;

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 128u8 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => STARTS_WORD | IN_WORD | IN_NAME,
            b'0'..=b'9' | b'$' | b'.' => IN_WORD | IN_NAME,
            b'-' => IN_NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

pub(super) fn starts_word(byte: u8) -> bool {
    CLASSES[byte as usize] & STARTS_WORD != 0
}

pub(super) fn in_word(byte: u8) -> bool {
    CLASSES[byte as usize] & IN_WORD != 0
}

/// Whether a name can be written without quotes.
pub(super) fn is_word(name: &[u8]) -> bool {
    name.first().is_some_and(|&first| starts_word(first)) && name.iter().all(|&byte| in_word(byte))
}

/// Some bytes of the input, cut short, to quote in a message.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    const LONGEST: usize = 60;
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]);
    let shown: String = shown.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect();
    format!("`{shown}{}`", if bytes.len() > LONGEST { "..." } else { "" })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    Decimal,
    Hexadecimal,
    Float,
}

/// A number as it is written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Literal<'t> {
    pub negative: bool,
    pub notation: Notation,
    /// Without the sign or `0x`.
    pub digits: &'t [u8],
    /// What the digits come to, if they are those of an integer that fits.
    pub magnitude: Option<u64>,
    pub span: Span,
}

impl<'t> Literal<'t> {
    pub fn radix(&self) -> u32 {
        if self.notation == Notation::Hexadecimal { 16 } else { 10 }
    }

    pub fn text(&self) -> &'t str {
        str::from_utf8(self.digits).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexer<'t> {
    pub text: &'t [u8],
    pub pos: usize,
}

impl<'t> Lexer<'t> {
    /// The very next byte, or 0 at the end.
    #[inline]
    pub fn byte(&self) -> u8 {
        self.text.get(self.pos).copied().unwrap_or(0)
    }

    #[inline]
    pub fn rest(&self) -> &'t [u8] {
        &self.text[self.pos..]
    }

    /// Steps over blanks and comments, and gives the byte after them.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.byte() {
                byte if byte > b'/' => return byte,
                b' ' | b'\n' | b'\t' | b'\r' => self.pos += 1,
                b'/' if self.rest().starts_with(b"//") => self.pos = self.line_end(),
                byte => return byte,
            }
        }
    }

    /// Where the next thing starts.
    #[inline]
    pub fn start(&mut self) -> usize {
        self.peek();
        self.pos
    }

    pub fn line_end(&self) -> usize {
        let end = memchr::memchr2(b'\n', b'\r', self.rest()).map_or(self.text.len(), |length| self.pos + length);
        end + usize::from(self.text[end..].starts_with(b"\r\n"))
    }

    pub fn at_end(&mut self) -> bool {
        self.start() == self.text.len()
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        // Rust 1.95 miscompiles the shorter `pos += usize::from(found)` (rust-lang/rust#158206).
        if self.peek() != byte {
            return false;
        }
        self.pos += 1;
        true
    }

    #[inline]
    pub fn eat_str(&mut self, text: &str) -> bool {
        self.peek();
        let found = self.rest().starts_with(text.as_bytes());
        self.pos += if found { text.len() } else { 0 };
        found
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek();
        let found = self
            .rest()
            .strip_prefix(word.as_bytes())
            .is_some_and(|after| !after.first().is_some_and(|&next| in_word(next)));
        self.pos += if found { word.len() } else { 0 };
        found
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_text(&[byte])) }
    }

    pub fn expect_str(&mut self, text: &str) -> Parsed<()> {
        if self.eat_str(text) { Ok(()) } else { Err(self.expected_text(text.as_bytes())) }
    }

    /// After an item of a list: steps over a comma and says that more follows, or over `close`.
    #[inline]
    pub fn more(&mut self, close: u8) -> Parsed<bool> {
        match self.peek() {
            byte if byte == b',' || byte == close => {
                self.pos += 1;
                Ok(byte == b',')
            }
            _ => Err(self.expected(&format!("`,` or `{}`", close as char))),
        }
    }

    #[inline]
    pub fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> &'t [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !keep(byte)).unwrap_or(rest.len());
        self.pos += length;
        &rest[..length]
    }

    /// A bare word, which is empty if none is next.
    pub fn word(&mut self) -> &'t [u8] {
        if starts_word(self.peek()) { self.take_while(in_word) } else { &[] }
    }

    /// The name after the `%`, `^`, `#` or `!` that is next.
    #[inline]
    pub fn name_after_sigil(&mut self) -> Parsed<&'t [u8]> {
        self.pos += 1;
        let name = match self.byte().is_ascii_digit() {
            true => self.take_while(|byte| byte.is_ascii_digit()),
            false => self.take_while(|byte| CLASSES[byte as usize] & IN_NAME != 0),
        };
        if name.is_empty() {
            Err(self.error(self.pos - 1, "syntax", "expected a name right after this"))
        } else {
            Ok(name)
        }
    }

    /// What lies between the quotes that are next, with its escapes.
    #[inline]
    pub fn raw_string(&mut self) -> Parsed<&'t [u8]> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (start, mut end) = (self.pos, self.pos + 1);
        while let Some(length) = self.text.get(end..).and_then(|rest| memchr::memchr3(b'"', b'\\', b'\n', rest)) {
            end += length;
            match self.text[end] {
                b'"' => {
                    self.pos = end + 1;
                    return Ok(&self.text[start + 1..end]);
                }
                b'\\' if self.text.get(end + 1) != Some(&b'\n') => end += 2,
                _ => break,
            }
        }
        self.pos += 1;
        Err(self.error(start, "syntax", "this string is not closed on its line"))
    }

    pub fn string(&mut self) -> Parsed<Cow<'t, [u8]>> {
        let start = self.start();
        let mut raw = self.raw_string()?;
        let mut bytes = Vec::new();
        while let Some(backslash) = memchr::memchr(b'\\', raw) {
            bytes.extend_from_slice(&raw[..backslash]);
            let digit = |byte: u8| (byte as char).to_digit(16).unwrap_or(0) as u8;
            let (byte, length) = match raw[backslash + 1..] {
                [byte @ (b'"' | b'\\'), ..] => (byte, 2),
                [b'n', ..] => (b'\n', 2),
                [b't', ..] => (b'\t', 2),
                [high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    (digit(high) << 4 | digit(low), 3)
                }
                _ => {
                    return Err(self.error(
                        start,
                        "syntax",
                        r#"a backslash in a string needs `"`, `\`, `n`, `t` or two hexadecimal digits after it"#,
                    ));
                }
            };
            bytes.push(byte);
            raw = &raw[backslash + length..];
        }
        if bytes.is_empty() {
            return Ok(raw.into());
        }
        bytes.extend_from_slice(raw);
        Ok(bytes.into())
    }

    /// A bare word or a string.
    pub fn word_or_string(&mut self, what: &str) -> Parsed<Cow<'t, [u8]>> {
        match self.peek() {
            b'"' => self.string(),
            byte if starts_word(byte) => Ok(self.word().into()),
            _ => Err(self.expected(what)),
        }
    }

    /// Steps over digits, and gives their value if it fits.
    #[inline(always)]
    fn digits<const RADIX: u32>(&mut self) -> Option<u64> {
        let (mut value, mut fits, mut pos) = (0u64, true, self.pos);
        while let Some(digit) = self.text.get(pos).and_then(|&byte| char::from(byte).to_digit(RADIX)) {
            let next = u128::from(value) * u128::from(RADIX) + u128::from(digit);
            (value, fits, pos) = (next as u64, fits & (next >> 64 == 0), pos + 1);
        }
        self.pos = pos;
        fits.then_some(value)
    }

    #[inline(always)]
    pub(super) fn literal(&mut self) -> Parsed<Literal<'t>> {
        let (start, negative) = (self.start(), self.eat(b'-'));
        if !self.peek().is_ascii_digit() {
            return Err(self.expected("a number"));
        }
        let (mut first, mut magnitude, mut notation) = (self.pos, self.digits::<10>(), Notation::Decimal);
        if self.byte() == b'.' {
            (magnitude, notation) = (None, Notation::Float);
            self.fraction_and_exponent();
        } else if self.byte() == b'x'
            && matches!(self.text[first..], [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit())
        {
            self.pos += 1;
            (first, magnitude, notation) = (self.pos, self.digits::<16>(), Notation::Hexadecimal);
        }
        Ok(Literal {
            negative,
            notation,
            digits: &self.text[first..self.pos],
            magnitude,
            span: Span::new(start, self.pos),
        })
    }

    fn fraction_and_exponent(&mut self) {
        self.pos += 1;
        self.take_while(|byte| byte.is_ascii_digit());
        if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] | [b'e' | b'E', b'0'..=b'9', ..] = self.rest() {
            self.pos += 2;
            self.take_while(|byte| byte.is_ascii_digit());
        }
    }

    /// An integer that fits `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let literal = self.literal()?;
        let magnitude = literal.magnitude.map(i128::from);
        let value =
            magnitude.and_then(|magnitude| T::try_from(if literal.negative { -magnitude } else { magnitude }).ok());
        let message =
            if literal.notation == Notation::Float { "expected an integer" } else { "this number is out of range" };
        value.ok_or_else(|| self.error(literal.span.start as usize, "number", message))
    }

    /// An error about the text from `start` to here.
    #[cold]
    pub fn error(&self, start: usize, code: &'static str, message: impl Into<String>) -> Box<Diagnostic> {
        let on_line =
            self.text.get(start..self.pos).map_or(0, |text| memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
        Box::new(Diagnostic::error(code, message).at(Span::new(start, start + on_line)))
    }

    #[cold]
    fn expected_text(&mut self, text: &[u8]) -> Box<Diagnostic> {
        self.expected(&quoted(text))
    }

    /// An error about what is next. If that is on a later line, the error and the lexer go back to this one's end.
    #[cold]
    pub fn expected(&mut self, what: &str) -> Box<Diagnostic> {
        let next = self.start();
        let end = self.text[..next].trim_ascii_end().len();
        let found = if next == self.text.len() {
            "the end of the file"
        } else if let Some(stray) = irloom_base::describe_stray(self.rest()) {
            return self.error(next, "syntax", format!("expected {what}, found {stray}"));
        } else if self.text[end..next].contains(&b'\n') {
            "the end of the line"
        } else {
            let rest = &self.rest()[..self.rest().len().min(80)];
            let length = rest.iter().position(|&byte| !in_word(byte) && byte.is_ascii()).unwrap_or(rest.len()).max(1);
            let message = format!("expected {what}, found {}", quoted(&rest[..length]));
            return Box::new(Diagnostic::error("syntax", message).at(Span::new(next, next + length)));
        };
        self.pos = end;
        self.error(end, "syntax", format!("expected {what}, found {found}"))
    }
}
