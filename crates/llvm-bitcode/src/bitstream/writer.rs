//! Writing blocks and records.

use super::{
    CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, FIRST_ABBREVIATION, MORE_CHUNKS, Op, SET_BLOCK, UNABBREVIATED,
};

/// For each byte, its number as a character of names, or 64.
const CHAR6_NUMBERS: [u8; 256] = {
    let (mut numbers, mut number) = ([64; 256], 0);
    while number < 64 {
        numbers[CHAR6[number] as usize] = number as u8;
        number += 1;
    }
    numbers
};

/// The low 45 bits of `value` in nine chunks of six, each with its top bit clear: in fours, in pairs, and then singly.
#[inline(always)]
fn in_chunks(value: u64) -> u64 {
    let mut bits = value & 0o3777777 | (value << 4) & 0o377777700000000 | (value << 8) & 0o370000000000000000;
    bits = bits & 0o370000177700001777 | (bits << 2) & 0o1777000017770000;
    bits & 0o370037003700370037 | (bits << 1) & 0o3700370037003700
}

/// A block that has been started.
#[derive(Debug)]
#[must_use]
pub struct OpenBlock {
    start: usize,
    outer: (u8, u64),
}

/// Bits that are being written.
#[derive(Clone, Debug)]
pub struct Stream {
    bytes: Vec<u8>,
    /// The bits that do not yet fill eight bytes, and how many they are.
    pending: u64,
    used: u32,
    /// The width of an abbreviation's number in the open block, and the number of the next that it defines.
    width: u8,
    next_abbreviation: u64,
}

impl Default for Stream {
    fn default() -> Self {
        Self::within(2)
    }
}

impl Stream {
    /// For a part of a block whose abbreviations' numbers have `width` bits, to be [appended](Self::append) to it.
    pub fn within(width: u8) -> Self {
        Self { bytes: Vec::new(), pending: 0, used: 0, width, next_abbreviation: FIRST_ABBREVIATION }
    }

    /// The bits so far, padded to a whole number of words.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    /// Appends the low `width` bits of `value`, whose other bits are zero. The width is less than 64.
    #[inline(always)]
    pub fn fixed(&mut self, value: u64, width: u8) {
        self.pending |= value << self.used;
        self.used += u32::from(width);
        if self.used >= 64 {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes());
            self.used -= 64;
            self.pending = value >> (u32::from(width) - self.used);
        }
    }

    /// Appends `value` in chunks of `width` bits.
    #[inline(always)]
    pub fn vbr(&mut self, mut value: u64, width: u8) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..self.used.next_multiple_of(32) as usize / 8]);
        (self.pending, self.used) = (0, 0);
    }

    /// Appends the bits of `other`. If that has blocks or blobs, this has to be at the end of a block too.
    pub fn append(&mut self, other: &Self) {
        if self.used == 0 {
            self.bytes.extend_from_slice(&other.bytes);
        } else {
            self.bytes.reserve(other.bytes.len());
            other.bytes.as_chunks().0.iter().for_each(|&word| self.fixed(u32::from_le_bytes(word).into(), 32));
        }
        self.fixed(other.pending & 0xffff_ffff, other.used.min(32) as u8);
        self.fixed(other.pending >> 32, other.used.saturating_sub(32) as u8);
    }

    /// Writes a block of kind `id`, whose abbreviations' numbers have `width` bits.
    pub fn block(&mut self, id: u32, width: u8, contents: impl FnOnce(&mut Self)) {
        let open = self.enter(id, width);
        contents(self);
        self.leave(open);
    }

    /// Starts such a block.
    pub fn enter(&mut self, id: u32, width: u8) -> OpenBlock {
        self.fixed(ENTER_BLOCK, self.width);
        self.vbr(id.into(), 8);
        self.vbr(width.into(), 4);
        self.align();
        self.bytes.extend([0; 4]);
        let open = OpenBlock { start: self.bytes.len(), outer: (self.width, self.next_abbreviation) };
        (self.width, self.next_abbreviation) = (width, FIRST_ABBREVIATION);
        open
    }

    /// Ends the block that was started last.
    pub fn leave(&mut self, OpenBlock { start, outer }: OpenBlock) {
        self.fixed(END_BLOCK, self.width);
        self.align();
        let words = ((self.bytes.len() - start) / 4) as u32;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        (self.width, self.next_abbreviation) = outer;
    }

    /// Defines an abbreviation for the open block, and gives its number. The block must not inherit any.
    pub fn define(&mut self, ops: &[Op]) -> u64 {
        self.fixed(DEFINE_ABBREVIATION, self.width);
        self.vbr(ops.len() as u64, 5);
        for &op in ops {
            let (kind, width) = match op {
                Op::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Op::Fixed(width) => (1, Some(width)),
                Op::Vbr(width) => (2, Some(width)),
                Op::Array => (3, None),
                Op::Char6 => (4, None),
                Op::Blob => (5, None),
            };
            self.fixed(kind << 1, 4);
            width.into_iter().for_each(|width| self.vbr(width.into(), 5));
        }
        self.next_abbreviation += 1;
        self.next_abbreviation - 1
    }

    /// In a block of information, defines the abbreviations that every block of kind `id` starts with.
    pub fn define_for(&mut self, id: u32, abbreviations: &[&[Op]]) {
        self.record(SET_BLOCK, &[id.into()]);
        abbreviations.iter().for_each(|ops| _ = self.define(ops));
    }

    /// The number of the abbreviation at `index` of those that a block starts with.
    pub const fn inherited(index: usize) -> u64 {
        FIRST_ABBREVIATION + index as u64
    }

    /// Writes a record with no abbreviation.
    pub fn record(&mut self, code: u32, fields: &[u64]) {
        self.unabbreviated(code, fields);
    }

    fn unabbreviated(&mut self, code: u32, fields: &[impl Copy + Into<u64>]) {
        self.start_unabbreviated(code, fields.len());
        fields.iter().for_each(|&field| self.vbr(field.into(), 6));
    }

    /// The same for a table of data, whose fields are long or vary in length: this takes no branch for each chunk.
    pub fn long_record(&mut self, code: u32, fields: impl ExactSizeIterator<Item = u64>) {
        self.start_unabbreviated(code, fields.len());
        self.bytes.reserve(fields.len());
        for mut field in fields {
            if field >> 45 != 0 {
                self.fixed(in_chunks(field) | MORE_CHUNKS, 54);
                field >>= 45;
            }
            let width = 6 * ((field | 1).ilog2() as u8 / 5 + 1);
            self.fixed(in_chunks(field) | MORE_CHUNKS >> (60 - width), width);
        }
    }

    fn start_unabbreviated(&mut self, code: u32, count: usize) {
        self.fixed(UNABBREVIATED, self.width);
        self.vbr(code.into(), 6);
        self.vbr(count as u64, 6);
    }

    /// Writes a record with the first of `abbreviations` that can hold it, or else with none.
    #[inline]
    pub fn record_as<'o>(
        &mut self,
        abbreviations: impl IntoIterator<Item = (u64, &'o [Op])>,
        code: u32,
        fields: &[impl Copy + Into<u64>],
    ) {
        for (number, ops) in abbreviations {
            let (length, pending, used) = (self.bytes.len(), self.pending, self.used);
            if self.abbreviated(number, ops, code, fields).is_some() {
                return;
            }
            self.bytes.truncate(length);
            (self.pending, self.used) = (pending, used);
        }
        self.unabbreviated(code, fields);
    }

    #[inline(always)]
    fn abbreviated(&mut self, number: u64, ops: &[Op], code: u32, fields: &[impl Copy + Into<u64>]) -> Option<()> {
        let (scalars, element) = match ops {
            [_, scalars @ .., Op::Array, element] => (scalars, Some(*element)),
            [_, scalars @ ..] if scalars.len() == fields.len() => (scalars, None),
            _ => return None,
        };
        let (fields, elements) = fields.split_at_checked(scalars.len())?;
        self.fixed(number, self.width);
        self.scalar(ops[0], code.into())?;
        scalars.iter().zip(fields).try_for_each(|(&op, &field)| self.scalar(op, field.into()))?;
        let Some(op) = element else { return Some(()) };
        self.vbr(elements.len() as u64, 6);
        let (sevens, rest) = if op == Op::Fixed(8) { elements.as_chunks::<7>() } else { (&[][..], elements) };
        for seven in sevens {
            let seven = seven.map(Into::into);
            (seven.iter().fold(0, |any, byte| any | byte) < 256).then_some(())?;
            self.fixed(seven.iter().rfold(0, |word, byte| word << 8 | byte), 56);
        }
        rest.iter().try_for_each(|&element| self.scalar(op, element.into()))
    }

    #[inline(always)]
    fn scalar(&mut self, op: Op, value: u64) -> Option<()> {
        match op {
            Op::Vbr(width) => self.vbr(value, width),
            Op::Fixed(width) if value >> width == 0 => self.fixed(value, width),
            Op::Literal(literal) if literal == value => {}
            Op::Char6 => self.fixed((*CHAR6_NUMBERS.get(value as usize).filter(|&&number| number < 64)?).into(), 6),
            _ => return None,
        }
        Some(())
    }

    /// Writes a record of `fields` and then the bytes of `parts`, with an abbreviation that it defines for that.
    pub fn blob_record(&mut self, code: u32, fields: &[u64], parts: &[&[u8]]) {
        let ops: Vec<_> =
            [Op::Literal(code.into())].into_iter().chain(fields.iter().map(|_| Op::Vbr(6))).chain([Op::Blob]).collect();
        let number = self.define(&ops);
        self.fixed(number, self.width);
        fields.iter().for_each(|&field| self.vbr(field, 6));
        self.vbr(parts.iter().map(|part| part.len() as u64).sum(), 6);
        self.align();
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }
}
