//! The escapes in strings and names.

use crate::chars::Window;
use irloom_base::parallel;

/// About how much of a long string one thread decodes at a time.
const PIECE_BYTES: usize = 128 << 10;

/// Replaces `\\` and `\XX` by their bytes. Any other backslash stands for itself.
pub fn unescape(text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len() + 16);
    if text.len() <= PIECE_BYTES {
        decode(text, &mut bytes);
    } else {
        let pieces = pieces(text, PIECE_BYTES);
        let written = parallel::write_in_order(&mut bytes, pieces.len(), || (), |(), at, out| decode(pieces[at], out));
        written.expect("a vector takes all that is written");
    }
    bytes
}

/// Cuts `text` into pieces of at least `size` bytes, and never within an escape.
fn pieces(mut text: &[u8], size: usize) -> Vec<&[u8]> {
    let next = || {
        let end = (size..text.len()).find(|&end| !text[end - 2..end].contains(&b'\\')).unwrap_or(text.len());
        text.split_off(..end).filter(|piece| !piece.is_empty())
    };
    std::iter::from_fn(next).collect()
}

/// Fills `out`, which is empty.
fn decode(text: &[u8], out: &mut Vec<u8>) {
    out.resize(text.len() + 16, 0);
    let (bytes, mut from, mut count, mut carried_digits) = (&mut out[..], 0, 0, 0);
    while from < text.len() {
        // Binary data has escapes at random, so a whole window is decoded, and its digits dropped, without a branch.
        let [window, high, low] = [0, 1, 2].map(|ahead| Window::at(text, from + ahead));
        let is_escape = window.is(b'\\') & high.hex_digit() & low.hex_digit();
        let other_backslashes = (window.is(b'\\') & !is_escape).to_bitmask();
        let length = (other_backslashes | 1 << 16).trailing_zeros();
        let escapes = is_escape.to_bitmask() & ((1 << length) - 1);
        let digits = carried_digits | escapes << 1 | escapes << 2;
        let (decoded, is_kept) = (window.with_escapes(is_escape, high, low), !digits & ((1 << length) - 1));
        for (&half, is_kept) in decoded.as_chunks().0.iter().zip(is_kept.to_le_bytes()) {
            let packing = &PACKINGS[usize::from(is_kept)];
            bytes[count..count + 8].copy_from_slice(&packing.close_up(half));
            count += packing.count;
        }
        carried_digits = digits >> 16;
        if other_backslashes == 0 {
            from += 16;
        } else {
            (bytes[count], count) = (b'\\', count + 1);
            from += length as usize + 1;
            from += usize::from(text.get(from) == Some(&b'\\'));
        }
    }
    out.truncate(count - (from - text.len()));
}

/// How to close up some of eight bytes: the kept ones move down by one, two and four places in turn.
#[derive(Clone, Copy)]
struct Packing {
    kept: u64,
    moving: [u64; 3],
    count: usize,
}

/// By the bits of the bytes that are kept.
static PACKINGS: [Packing; 256] = {
    let mut all = [Packing { kept: 0, moving: [0; 3], count: 0 }; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (bits, lane) = (index / 8, index % 8);
        if bits >> lane & 1 == 1 {
            all[bits].keep(lane);
        }
        index += 1;
    }
    all
};

impl Packing {
    const fn keep(&mut self, lane: usize) {
        let (distance, mut step) = (lane - self.count, 0);
        while step < 3 {
            if distance >> step & 1 == 1 {
                self.moving[step] |= 0xFF << (8 * (lane - distance % (1 << step)));
            }
            step += 1;
        }
        self.kept |= 0xFF << (8 * lane);
        self.count += 1;
    }

    #[inline(always)]
    fn close_up(&self, lanes: [u8; 8]) -> [u8; 8] {
        let step = |word: u64, (&moving, bits): (&u64, u32)| word & !moving | (word & moving) >> bits;
        self.moving.iter().zip([8, 16, 32]).fold(u64::from_le_bytes(lanes) & self.kept, step).to_le_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_choice_of_bytes_is_closed_up() {
        for (bits, packing) in PACKINGS.iter().enumerate() {
            let lanes = packing.close_up([1, 2, 3, 4, 5, 6, 7, 8]);
            assert_eq!(lanes[..packing.count], Vec::from_iter((1..=8).filter(|lane| bits >> (lane - 1) & 1 == 1)));
        }
    }

    #[test]
    fn no_cut_changes_a_string() {
        let text = br"\00\fF\\41x\\\\\7e\4\zz".repeat(9);
        for size in 2..40 {
            assert_eq!(Vec::from_iter(pieces(&text, size).into_iter().flat_map(unescape)), unescape(&text));
        }
        assert_eq!(unescape(&br"a\0A".repeat(PIECE_BYTES)), b"a\n".repeat(PIECE_BYTES));
    }

    #[test]
    fn escapes_become_bytes() {
        assert_eq!(unescape(br"a\\b\41\4\zz\"), b"a\\bA\\4\\zz\\");
        for padding in 0..40 {
            let (plain, escaped) = ("x".repeat(padding), br"\00\fF\\41\7e".repeat(9));
            let wanted = [plain.as_bytes(), &b"\0\xff\\41~".repeat(9)].concat();
            assert_eq!(unescape(&[plain.as_bytes(), &escaped].concat()), wanted);
        }
    }
}
