//! The classes of characters, tested sixteen at a time.

use wide::u8x16;

/// Sixteen bytes of text. Past the end of the text they are zero.
#[derive(Clone, Copy)]
pub struct Window(u8x16);

impl Window {
    #[inline(always)]
    pub fn at(text: &[u8], offset: usize) -> Self {
        Self(u8x16::from(bytes_at(text, offset)))
    }

    #[inline(always)]
    pub fn is(self, byte: u8) -> u8x16 {
        self.0.simd_eq(u8x16::splat(byte))
    }

    #[inline(always)]
    fn between(self, first: u8, last: u8) -> u8x16 {
        let offset = self.0 - u8x16::splat(first);
        offset.min(u8x16::splat(last - first)).simd_eq(offset)
    }

    /// Letters, digits and `_`.
    #[inline(always)]
    pub fn word(self) -> u8x16 {
        Self(self.0 | u8x16::splat(0x20)).between(b'a', b'z') | self.between(b'0', b'9') | self.is(b'_')
    }

    #[inline(always)]
    pub fn hex_digit(self) -> u8x16 {
        Self(self.0 | u8x16::splat(0x20)).between(b'a', b'f') | self.between(b'0', b'9')
    }

    /// Its bytes, with each that `is_escape` replaced by the one that its `high` and `low` digits spell.
    #[inline(always)]
    pub fn with_escapes(self, is_escape: u8x16, high: Self, low: Self) -> [u8; 16] {
        let value = |digit: Self| (digit.0 & u8x16::splat(15)) + (digit.between(b'A', b'z') & u8x16::splat(9));
        let sixteens = (0..4).fold(value(high), |sum, _| sum + sum);
        (is_escape & (sixteens | value(low)) | !is_escape & self.0).to_array()
    }

    /// What a name may have without quotes.
    #[inline(always)]
    pub fn name(self) -> u8x16 {
        self.printed_name() | self.is(b'$')
    }

    /// What a name is printed with without quotes.
    #[inline(always)]
    pub fn printed_name(self) -> u8x16 {
        self.word() | self.between(b'-', b'.')
    }

    /// What the name of metadata may have.
    #[inline(always)]
    pub fn metadata_name(self) -> u8x16 {
        self.name() | self.is(b'\\')
    }

    /// What a string is printed with without an escape.
    #[inline(always)]
    pub fn plain(self) -> u8x16 {
        self.between(b' ', b'~') & !(self.is(b'"') | self.is(b'\\'))
    }

    /// Anything but the end of a line, or the zero that may be the end of the text.
    #[inline(always)]
    pub fn within_line(self) -> u8x16 {
        !(self.is(b'\n') | self.is(b'\r') | self.is(0))
    }

    /// A sigil or a newline.
    #[inline(always)]
    pub fn stop(self) -> u8x16 {
        self.is(b'!') | self.is(b'%') | self.is(b'@') | self.is(b'\n')
    }

    #[inline(always)]
    pub fn space(self) -> u8x16 {
        self.is(b' ') | self.is(b'\n') | self.is(b'\t') | self.is(b'\r')
    }
}

/// The `N` bytes at `offset`, with zeros past the end of the text.
#[inline(always)]
pub fn bytes_at<const N: usize>(text: &[u8], offset: usize) -> [u8; N] {
    #[cold]
    #[inline(never)]
    fn padded(text: &[u8], offset: usize) -> u128 {
        // The printer comes here for the end of every name, so two loads that may overlap take the place of a loop.
        let rest = text.get(offset..).unwrap_or_default();
        if let (Some(&first), Some(&last)) = (rest.first_chunk(), rest.last_chunk()) {
            u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << (8 * (rest.len() - 8))
        } else if let (Some(&first), Some(&last)) = (rest.first_chunk(), rest.last_chunk()) {
            (u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (rest.len() - 4)))
                .into()
        } else {
            rest.iter().rfold(0, |word, &byte| word << 8 | u128::from(byte))
        }
    }
    // Text is under 4 GiB. Saying so spares a test for overflow.
    let start = offset as u32 as usize;
    match text.get(start..start + N).and_then(<[u8]>::first_chunk) {
        Some(bytes) => *bytes,
        // As a number it comes back in registers, so the usual case need not go by way of the stack either.
        None => *padded(text, offset).to_le_bytes().first_chunk().expect("a window has at most 16 bytes"),
    }
}

/// Where the run of characters of `class` that starts at `offset` ends.
#[inline(always)]
pub fn run_end(text: &[u8], mut offset: usize, class: impl Fn(Window) -> u8x16) -> usize {
    loop {
        let length = class(Window::at(text, offset)).to_bitmask().trailing_ones() as usize;
        offset += length;
        if length < 16 {
            return offset;
        }
    }
}

#[inline(always)]
pub fn is_word(byte: u8) -> bool {
    const WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
            byte += 1;
        }
        table
    };
    WORD[usize::from(byte)]
}
