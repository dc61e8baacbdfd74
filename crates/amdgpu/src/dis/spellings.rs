//! The text of instructions that were printed lately. Compiled code repeats most of its instructions.

/// How many are kept. The table should fit a core's own cache.
const PLACES: usize = 1 << 13;
const LONGEST_CODE: usize = 12;
const LONGEST_TEXT: usize = 82;

#[derive(Clone, Copy)]
struct Spelling {
    code: [u8; LONGEST_CODE],
    size: u8,
    length: u8,
    text: [u8; LONGEST_TEXT],
}

#[derive(Default)]
pub struct Spellings(Vec<Spelling>);

/// An instruction of one word is found by that word, and a longer one by its first two.
#[inline]
fn place(code: &[u8; LONGEST_CODE], is_long: bool) -> usize {
    let words = u64::from_le_bytes(*code.first_chunk().expect("there are three words"));
    let key = if is_long { words } else { words << 32 };
    ((key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - PLACES.ilog2())) as usize
}

impl Spellings {
    /// Appends the text for the instruction that `rest` starts with, if it is known, and returns its size.
    #[inline]
    pub fn recall(&self, rest: &[u8], out: &mut Vec<u8>) -> Option<usize> {
        let code = rest.first_chunk()?;
        let number = |code: &[u8; LONGEST_CODE]| {
            u128::from_le_bytes(std::array::from_fn(|index| code.get(index).copied().unwrap_or(0)))
        };
        let matches =
            |known: &&Spelling| known.size != 0 && (number(&known.code) ^ number(code)) << (128 - 8 * known.size) == 0;
        let known =
            self.0.get(place(code, false)).filter(matches).or_else(|| self.0.get(place(code, true)).filter(matches))?;
        // A copy of fixed length is quicker than one of the right length.
        let end = out.len() + usize::from(known.length);
        out.extend_from_slice(&known.text);
        out.truncate(end);
        Some(known.size.into())
    }

    /// Notes that the first `size` bytes of `rest` are spelled `text`.
    #[inline]
    pub fn keep(&mut self, rest: &[u8], size: usize, text: &[u8]) {
        let Some(&code) = rest.first_chunk().filter(|_| size <= LONGEST_CODE && text.len() <= LONGEST_TEXT) else {
            return;
        };
        if self.0.is_empty() {
            self.0 = vec![Spelling { code, size: 0, length: 0, text: [0; LONGEST_TEXT] }; PLACES];
        }
        let known = &mut self.0[place(&code, size > 4)];
        (known.code, known.size, known.length) = (code, size as u8, text.len() as u8);
        known.text[..text.len()].copy_from_slice(text);
    }
}
