//! A place in source text, and the first thing that was wrong there.

use crate::table::Slot;
use irloom_base::Span;
use std::borrow::Cow;
use wide::u8x16;

/// Reading failed, and the cursor's [`Fault`] says why.
#[derive(Clone, Copy, Debug)]
pub struct Stop;

pub type Parsed<T = ()> = Result<T, Stop>;

/// What is wrong with a statement.
#[derive(Clone, Debug, Default)]
pub struct Fault {
    pub span: Span,
    pub code: &'static str,
    pub message: Cow<'static, str>,
    pub help: Cow<'static, str>,
    /// The slot that the text does not fit. It stands in for a message, as most such faults only mean that
    /// another form of the instruction is next.
    pub expected: Option<&'static Slot>,
}

static WORD_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'?');
        byte += 1;
    }
    table
};

#[inline(always)]
pub fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

/// How many of `bytes` belong to a word, counted from the first.
#[inline(always)]
fn word_length(bytes: &[u8; 16]) -> usize {
    let (bytes, all) = (u8x16::from(*bytes), u8x16::splat);
    let within =
        |bytes: u8x16, first: u8, last: u8| (bytes - all(first)).saturating_sub(all(last - first)).simd_eq(all(0));
    let is = |byte: u8| bytes.simd_eq(all(byte));
    let found =
        within(bytes | all(0x20), b'a', b'z') | within(bytes, b'0', b'9') | is(b'_') | is(b'.') | is(b'$') | is(b'?');
    found.to_bitmask().trailing_ones() as usize
}

/// Compares two words. They are too short to repay a call to `memcmp`.
#[inline(always)]
pub fn same(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            0..2 => ends::<1>(a, b),
            2..4 => ends::<2>(a, b),
            4..8 => ends::<4>(a, b),
            8..16 => ends::<8>(a, b),
            16..=32 => ends::<16>(a, b),
            _ => a == b,
        }
}

pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is many times quicker.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// It rests at the start of a token: whatever consumes one skips the space after it.
pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub fault: Fault,
    /// From here on, no comment is closed. Without it, each `/*` would search the rest of the text again.
    unclosed: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, fault: Fault::default(), unclosed: usize::MAX }
    }

    /// The byte at `offset`. The text ends in newlines.
    #[inline(always)]
    pub fn byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(b'\n')
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    #[inline(always)]
    pub fn skip_space(&mut self) {
        const SPACES: u64 = 1 << b' ' | 1 << b'\t' | 1 << b'\r';
        loop {
            let byte = self.peek();
            if SPACES.unbounded_shr(byte.into()) & 1 == 1 {
                self.at += 1;
            } else if byte != b'/' || self.byte(self.at + 1) != b'*' || !self.skip_block_comment() {
                return;
            }
        }
    }

    /// An unclosed comment is left where it is, and then fits no statement.
    #[cold]
    fn skip_block_comment(&mut self) -> bool {
        let length =
            (self.at < self.unclosed).then(|| memchr::memmem::find(&self.text[self.at + 2..], b"*/")).flatten();
        match length {
            Some(length) => self.at += length + 4,
            None => self.unclosed = self.unclosed.min(self.at),
        }
        length.is_some()
    }

    /// Moves to `end`, where a token ends.
    #[inline(always)]
    pub fn advance_to(&mut self, end: usize) {
        self.at = end;
        self.skip_space();
    }

    /// Whether nothing but a comment is left of the statement.
    #[inline(always)]
    pub fn at_end(&self) -> bool {
        match self.peek() {
            b'\n' | b';' => true,
            b'/' => self.byte(self.at + 1) == b'/',
            _ => false,
        }
    }

    /// Moves past the next newline.
    #[inline(always)]
    pub fn next_line(&mut self) {
        if self.peek() != b'\n' {
            self.at = memchr::memchr(b'\n', &self.text[self.at..]).map_or(self.text.len(), |length| self.at + length);
        }
        self.at += 1;
    }

    /// Moves to the end of the statement, and returns what was left of it.
    pub fn rest(&mut self) -> &'a [u8] {
        let (start, mut may_close) = (self.at, true);
        while !self.at_end() {
            if self.peek() == b'"' && may_close {
                may_close = self.quoted().is_some();
            } else {
                self.advance_to(self.at + 1);
            }
        }
        self.since(start)
    }

    /// The text from `start` to the end of the last token.
    pub fn since(&self, start: usize) -> &'a [u8] {
        self.text.get(start..self.at.min(self.text.len())).unwrap_or_default().trim_ascii_end()
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        if self.peek() != byte {
            return false;
        }
        self.advance_to(self.at + 1);
        true
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Parsed {
        if self.eat(byte) { Ok(()) } else { self.expected_byte(byte) }
    }

    #[cold]
    fn expected_byte(&mut self, byte: u8) -> Parsed {
        self.expected(&format!("`{}`", char::from(byte)))
    }

    #[inline]
    pub fn expect_end(&mut self) -> Parsed {
        if self.at_end() { Ok(()) } else { self.expected("the end of the line") }
    }

    /// The letters, digits and dots that come next.
    #[inline(always)]
    pub fn peek_word(&self) -> &'a [u8] {
        let rest = self.text.get(self.at..).unwrap_or_default();
        let mut length = 0;
        while let Some(chunk) = rest[length..].first_chunk() {
            let more = word_length(chunk);
            length += more;
            if more < chunk.len() {
                return &rest[..length];
            }
        }
        &rest[..length + rest[length..].iter().take_while(|&&byte| is_word_byte(byte)).count()]
    }

    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance_to(self.at + word.len());
        word
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let end = self.at + word.len();
        if self.peek() != word.as_bytes()[0]
            || !self.text.get(self.at..end).is_some_and(|found| same(found, word.as_bytes()))
            || is_word_byte(self.byte(end))
        {
            return false;
        }
        self.advance_to(end);
        true
    }

    /// Consumes `word` and `next`, or neither.
    #[inline]
    pub fn eat_pair(&mut self, word: &str, next: u8) -> bool {
        let start = self.at;
        if self.eat_word(word) && self.eat(next) {
            return true;
        }
        self.at = start;
        false
    }

    /// Whether a word with `next` after it comes next.
    #[inline]
    pub fn sees_word_before(&mut self, next: u8) -> bool {
        let start = self.at;
        let found = !self.peek().is_ascii_digit() && !self.word().is_empty() && self.peek() == next;
        self.at = start;
        found
    }

    /// Consumes one of `names`, and returns its index.
    pub fn choice(&mut self, what: &str, names: &[&str]) -> Parsed<usize> {
        let word = self.peek_word();
        if let Some(index) = names.iter().position(|name| !name.is_empty() && same(name.as_bytes(), word)) {
            self.word();
            return Ok(index);
        }
        let known: Vec<_> = names.iter().copied().filter(|name| !name.is_empty()).collect();
        self.expected(what).map_err(|_| self.help(format!("the choices are {}", known.join(", "))))
    }

    /// What lies between double quotes, as it is written.
    pub fn quoted(&mut self) -> Option<&'a [u8]> {
        let mut end = self.at + 1;
        while self.peek() == b'"' && self.byte(end) != b'\n' {
            if self.byte(end) == b'"' {
                let inside = &self.text[self.at + 1..end];
                self.advance_to(end + 1);
                return Some(inside);
            }
            end += if self.byte(end) == b'\\' { 2 } else { 1 };
        }
        None
    }

    /// A symbol's name, which may be quoted.
    #[inline(always)]
    pub fn name(&mut self) -> Parsed<Cow<'a, [u8]>> {
        match self.peek() {
            b'"' => {
                let (start, name) = (self.at, self.string()?);
                self.check_name(start, &name).map(|()| Cow::Owned(name))
            }
            byte if is_word_byte(byte) && !byte.is_ascii_digit() => Ok(Cow::Borrowed(self.word())),
            _ => self.expected("a name"),
        }
    }

    /// A zero ends a name in a code object, so the rest would be lost.
    pub fn check_name(&mut self, start: usize, name: &[u8]) -> Parsed<()> {
        if name.contains(&0) { self.fail(start, "syntax", "a name cannot hold a zero byte") } else { Ok(()) }
    }

    /// A string, with its escapes replaced.
    pub fn string(&mut self) -> Parsed<Vec<u8>> {
        let start = self.at;
        let Some(mut rest) = self.quoted() else { return self.expected("a string in double quotes") };
        let mut bytes = Vec::with_capacity(rest.len());
        while let Some(slash) = memchr::memchr(b'\\', rest) {
            bytes.extend_from_slice(&rest[..slash]);
            let Some((byte, after)) = unescape(&rest[slash + 1..]) else {
                return self.fail(start, "bad-escape", "this string has an escape that does not exist");
            };
            bytes.push(byte);
            rest = after;
        }
        bytes.extend_from_slice(rest);
        Ok(bytes)
    }

    /// Records a fault in the text from `start` on.
    #[cold]
    pub fn fail<T>(&mut self, start: usize, code: &'static str, message: impl Into<Cow<'static, str>>) -> Parsed<T> {
        let start = start.min(self.text.len());
        let span = Span::new(start, start + self.since(start).len());
        self.fault = Fault { span, code, message: message.into(), ..Fault::default() };
        Err(Stop)
    }

    /// Adds the way out to the fault.
    pub fn help(&mut self, help: impl Into<Cow<'static, str>>) -> Stop {
        self.fault.help = help.into();
        Stop
    }

    /// Records a fault with its way out.
    #[cold]
    pub fn refuse<T>(
        &mut self,
        start: usize,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
        help: impl Into<Cow<'static, str>>,
    ) -> Parsed<T> {
        self.fail(start, code, message).map_err(|_| self.help(help))
    }

    /// Records that something else should come next.
    #[cold]
    pub fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let start = self.at;
        let found = match self.word() {
            [] if self.at_end() => "the end of the line".into(),
            [] if self.text[start..].starts_with(b"/*") => "a comment that is never closed".into(),
            [] if let Some(stray) = irloom_base::describe_stray(&self.text[start..]) => stray.into(),
            [] => format!("`{}`", self.peek().escape_ascii()),
            word => format!("`{}`", lossy(word)),
        };
        self.fail(start, "syntax", format!("expected {what}, found {found}"))
    }
}

/// The byte that the text after a backslash stands for, and what follows.
pub(super) fn unescape(text: &[u8]) -> Option<(u8, &[u8])> {
    let number = |text: &'_ [u8], radix: u32, most: usize| {
        let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u32, 0), |(value, count), digit| (value.wrapping_mul(radix).wrapping_add(digit), count + 1))
    };
    match *text.first()? {
        b'0'..=b'7' => {
            let (value, count) = number(text, 8, 3);
            Some((u8::try_from(value).ok()?, &text[count..]))
        }
        b'x' | b'X' => {
            let (value, count) = number(&text[1..], 16, usize::MAX);
            (count > 0).then(|| (value as u8, &text[1 + count..]))
        }
        letter => {
            let index = b"bfnrt\"'\\".iter().position(|&known| known == letter)?;
            Some((b"\x08\x0c\n\r\t\"'\\"[index], &text[1..]))
        }
    }
}

impl From<Fault> for irloom_base::Diagnostic {
    fn from(fault: Fault) -> Self {
        let error = Self::error(fault.code, fault.message).at(fault.span);
        if fault.help.is_empty() { error } else { error.with_help(fault.help) }
    }
}
