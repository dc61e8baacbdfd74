//! Appending text to a byte buffer without `fmt`, which is several times slower.

/// The pieces that printers append to their buffers.
pub trait Emit {
    /// Appends `text`.
    fn put(&mut self, text: &str);
    /// Appends an integer in decimal.
    fn put_int(&mut self, value: impl itoa::Integer);
    /// Appends at least `digits` hexadecimal digits, in lower case.
    fn put_hex(&mut self, value: u64, digits: usize);
    /// Appends at least `digits` hexadecimal digits, in upper case.
    fn put_upper_hex(&mut self, value: u64, digits: usize);
}

impl Emit for Vec<u8> {
    #[inline]
    fn put(&mut self, text: &str) {
        self.extend_from_slice(text.as_bytes());
    }

    #[inline]
    fn put_int(&mut self, value: impl itoa::Integer) {
        self.put(itoa::Buffer::new().format(value));
    }

    #[inline]
    fn put_hex(&mut self, value: u64, digits: usize) {
        put_nibbles(self, value, digits, b"0123456789abcdef");
    }

    #[inline]
    fn put_upper_hex(&mut self, value: u64, digits: usize) {
        put_nibbles(self, value, digits, b"0123456789ABCDEF");
    }
}

#[inline]
fn put_nibbles(out: &mut Vec<u8>, value: u64, digits: usize, alphabet: &[u8; 16]) {
    let needed = (value | 1).ilog2() as usize / 4 + 1;
    let nibble = |index: usize| value.checked_shr(4 * index as u32).unwrap_or(0) as usize & 15;
    out.extend((0..needed.max(digits)).rev().map(|index| alphabet[nibble(index)]));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hexadecimal_is_padded_but_never_cut() {
        let mut out = Vec::new();
        out.put_hex(0, 0);
        out.put_hex(0xabc, 2);
        out.put_upper_hex(0xf, 4);
        assert_eq!(out, b"0abc000F");
    }
}
