//! Integers, characters and floats as they are written.

use super::cursor::{Cursor, Parsed, is_word_byte, unescape};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Double;

/// The value of each byte as a hexadecimal digit, or 16.
static HEX_DIGITS: [u8; 256] = {
    let (mut table, mut byte) = ([16; 256], 0);
    while byte < 128 {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            table[byte] = digit as u8;
        }
        byte += 1;
    }
    table
};

impl Cursor<'_> {
    /// The value of the digits at `start`, and where they end. The value is `None` if it does not fit.
    #[inline(always)]
    pub fn digits(&self, start: usize, radix: u32) -> (Option<u128>, usize) {
        let digit = |at| char::from(self.byte(at)).to_digit(radix);
        let (mut short, mut end) = (0u64, start);
        while let Some(digit) = digit(end) {
            short = short.wrapping_mul(radix.into()).wrapping_add(digit.into());
            end += 1;
        }
        if end - start <= 16 {
            return (Some(short.into()), end);
        }
        let mut digits = (start..end).filter_map(digit);
        (digits.try_fold(0u128, |value, digit| value.checked_mul(radix.into())?.checked_add(digit.into())), end)
    }

    /// Consumes a decimal or hexadecimal integer of a few digits, which most numbers are.
    #[inline(always)]
    pub fn short_integer(&mut self) -> Option<i64> {
        let (start, first) = (self.at, self.peek());
        let (mut value, mut end) = (u64::from(first.wrapping_sub(b'0')), start + 1);
        if value > 9 {
            return None;
        } else if value != 0 {
            while let digit @ 0..10 = self.byte(end).wrapping_sub(b'0') {
                (value, end) = (value.wrapping_mul(10).wrapping_add(digit.into()), end + 1);
            }
        } else if self.byte(end) == b'x' && self.byte(end + 1).is_ascii_hexdigit() {
            end += 1;
            while let digit @ 0..16 = HEX_DIGITS[usize::from(self.byte(end))] {
                (value, end) = (value << 4 | u64::from(digit), end + 1);
            }
        }
        if end - start > 18 || is_word_byte(self.byte(end)) {
            return None;
        }
        self.advance_to(end);
        Some(value as i64)
    }

    /// An integer of up to 128 bits. The cursor is at a digit.
    #[inline]
    pub fn wide_integer(&mut self) -> Parsed<u128> {
        let start = self.at;
        let (first, (value, mut end)) = match (self.peek(), self.byte(start + 1) | 0x20) {
            (b'0', b'x') => (start + 2, self.digits(start + 2, 16)),
            (b'0', b'b') => (start + 2, self.digits(start + 2, 2)),
            (b'0', _) => (start, self.digits(start, 8)),
            _ => (start, self.digits(start, 10)),
        };
        let empty = end == first;
        // C's suffixes mean nothing here.
        while matches!(self.byte(end) | 0x20, b'u' | b'l') {
            end += 1;
        }
        match value {
            Some(value) if !empty && !is_word_byte(self.byte(end)) => {
                self.advance_to(end);
                Ok(value)
            }
            _ => {
                self.word();
                self.fail(start, "bad-number", "this is not a number, or too large a one")
            }
        }
    }

    /// A character in single quotes.
    pub(super) fn character(&mut self) -> Parsed<i64> {
        let rest = &self.text[self.at + 1..];
        let read = match rest {
            [b'\\', escape @ ..] => unescape(escape).or(escape.split_first().map(|(&byte, after)| (byte, after))),
            [byte, after @ ..] => Some((*byte, after)),
            [] => None,
        };
        let Some((byte, [b'\'', after @ ..])) = read else { return self.expected("one character in single quotes") };
        self.advance_to(self.text.len() - after.len());
        Ok(byte.into())
    }

    /// Consumes a number with a point or an exponent, if one comes next.
    #[inline]
    pub fn float(&mut self) -> Option<f64> {
        if !matches!(self.peek(), b'0'..=b'9' | b'.') {
            return None;
        }
        let hex = self.peek() == b'0' && self.byte(self.at + 1) | 0x20 == b'x';
        let skip = |mut at: usize, hex: bool| {
            while if hex { self.byte(at).is_ascii_hexdigit() } else { self.byte(at).is_ascii_digit() } {
                at += 1;
            }
            at
        };
        let whole = skip(self.at + 2 * usize::from(hex), hex);
        let point = if self.byte(whole) == b'.' { skip(whole + 1, hex) } else { whole };
        let has_exponent = self.byte(point) | 0x20 == if hex { b'p' } else { b'e' };
        if point == whole && !has_exponent || whole == self.at && point <= whole + 1 {
            return None;
        }
        let sign = usize::from(matches!(self.byte(point + 1), b'+' | b'-'));
        let end = if has_exponent { skip(point + 1 + sign, false) } else { point };
        let text = str::from_utf8(&self.text[self.at..end]).ok().filter(|_| !is_word_byte(self.byte(end)))?;
        let value = if hex {
            f64::from_bits(text.parse::<Double>().ok()?.to_bits() as u64)
        } else {
            text.trim_end_matches(['e', 'E', '+', '-']).parse().ok()?
        };
        self.advance_to(end);
        Some(value)
    }
}
