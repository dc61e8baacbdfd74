//! Reading blocks and records.

use super::{
    CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, FIRST_ABBREVIATION, Fault, MORE_CHUNKS, Op, SET_BLOCK,
    UNABBREVIATED, malformed,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A record may have this many fields that take no bits. That bounds the work that a bit can cause.
const MOST_OPS: u64 = 256;

/// From this many fields on, a record is most likely a table of data, whose fields are long or vary in length.
const LONG_RECORD: usize = 64;

/// A place in the bits. Past the end they are zero, so a reader need only look at its place after each record.
#[derive(Clone, Copy)]
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(self) -> u64 {
        #[cold]
        fn near_end(rest: &[u8]) -> u64 {
            rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
        }
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => near_end(self.bytes.get(start..).unwrap_or_default()),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    fn fixed(&mut self, width: u8) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += usize::from(width);
        value
    }

    #[inline(always)]
    fn vbr(&mut self, width: u8) -> u64 {
        let (more, mut word) = (1 << (width - 1), self.peek());
        let (mut value, mut shift, mut used) = (word & (more - 1), 0u32, width);
        while word & more != 0 {
            (word, shift) = (word >> width, shift.wrapping_add(u32::from(width) - 1));
            if used + width > 57 {
                self.position += usize::from(used);
                (word, used) = (self.peek(), 0);
            }
            value |= (word & (more - 1)).checked_shl(shift).unwrap_or(0);
            used += width;
        }
        self.position += usize::from(used);
        value
    }

    /// Reads `count` fields in chunks of six bits, nine chunks at a time and without a branch for each.
    #[inline(never)]
    fn long_record<T>(mut self, count: usize, fields: &mut Vec<T>, kept: impl Fn(u64) -> T) -> Self {
        fields.extend((0..count).map(|_| {
            let (mut value, mut shift) = (0, 0);
            loop {
                let word = self.peek();
                let length = (!word & MORE_CHUNKS | 1 << 53).trailing_zeros() + 1;
                self.position += length as usize;
                // The five low bits of each chunk close up: in pairs, in fours, and then all.
                let mut bits = word & !MORE_CHUNKS & ((1 << length) - 1);
                bits = bits & 0o370037003700370037 | (bits & 0o3700370037003700) >> 1;
                bits = bits & 0o370000177700001777 | (bits & 0o1777000017770000) >> 2;
                bits = bits & 0o3777777 | (bits & 0o377777700000000) >> 4 | (bits & 0o370000000000000000) >> 8;
                value |= bits.checked_shl(shift).unwrap_or(0);
                if !word & MORE_CHUNKS != 0 {
                    return kept(value);
                }
                shift = shift.saturating_add(45);
            }
        }));
        self
    }

    /// The same, keeping the `N` low bytes of each field.
    fn packed_record<const N: usize>(self, count: usize) -> (Vec<u8>, Self) {
        let mut elements = Vec::new();
        let rest = self
            .long_record(count, &mut elements, |field| std::array::from_fn::<_, N, _>(|at| (field >> (8 * at)) as u8));
        (elements.into_flattened(), rest)
    }

    /// Reads `count` fields of `width` bits, which is at most eight.
    fn bytes(&mut self, count: usize, width: u8) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(count);
        while width == 8 && bytes.len() + 7 <= count {
            bytes.extend_from_slice(&self.fixed(56).to_le_bytes()[..7]);
        }
        bytes.extend((bytes.len()..count).map(|_| self.fixed(width) as u8));
        bytes
    }

    #[inline(always)]
    fn scalar(&mut self, op: Op) -> u64 {
        match op {
            Op::Vbr(width) => self.vbr(width),
            Op::Fixed(width) => self.fixed(width),
            Op::Literal(value) => value,
            _ => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    /// A plain loop, because `for_each` is not always inlined, and the position then lives in memory.
    #[inline(always)]
    fn scalars(&mut self, ops: impl Iterator<Item = Op>, fields: &mut Vec<u64>) {
        for op in ops {
            fields.push(self.scalar(op));
        }
    }

    /// Reads the elements of an array, with one loop for each way of storing them.
    #[inline(always)]
    fn array(mut self, op: Op, count: usize, fields: &mut Vec<u64>) -> Self {
        match op {
            Op::Fixed(width) => fields.extend((0..count).map(|_| self.fixed(width))),
            Op::Char6 => fields.extend((0..count).map(|_| self.scalar(Op::Char6))),
            _ => self.scalars(std::iter::repeat_n(op, count), fields),
        }
        self
    }

    /// A count of things that take at least `bits_each`, and so must fit before `end`.
    #[inline(always)]
    fn count(&mut self, bits_each: usize, end: usize) -> Result<usize, Fault> {
        let count = usize::try_from(self.vbr(6))
            .ok()
            .filter(|count| count.saturating_mul(bits_each) <= end.saturating_sub(self.position));
        count.ok_or(malformed!("a record is longer than its block"))
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[derive(Clone, Debug)]
struct Abbreviation {
    code: Op,
    scalars: SmallVec<[Op; 6]>,
    /// `Blob`, or the elements of an array.
    tail: Option<Op>,
}

/// The abbreviations that every block of a kind starts with.
#[derive(Clone, Debug, Default)]
pub struct BlockInfo(FxHashMap<u32, Vec<Abbreviation>>);

impl BlockInfo {
    /// No abbreviations, as for the blocks at the top level.
    pub fn none() -> &'static Self {
        static NONE: BlockInfo = BlockInfo(FxHashMap::with_hasher(rustc_hash::FxBuildHasher));
        &NONE
    }

    /// Reads a block of information.
    pub fn read(bytes: &[u8], span: BlockSpan) -> Result<Self, Fault> {
        let (mut info, mut fields, mut kind) = (Self::default(), Vec::new(), None);
        let mut block = Block::open(bytes, span, Self::none());
        loop {
            let entry = block.next(&mut fields)?;
            if !block.own.is_empty() {
                info.0
                    .entry(kind.ok_or(malformed!("an abbreviation is for no block"))?)
                    .or_default()
                    .append(&mut block.own);
            }
            match entry {
                Entry::Record(SET_BLOCK) => kind = fields.first().map(|&kind| kind as u32),
                Entry::End => return Ok(info),
                _ => {}
            }
        }
    }
}

/// Where a block lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockSpan {
    /// Its kind; see [`codes::block`](crate::codes::block).
    pub id: u32,
    /// The offset in bytes of its contents.
    pub start: usize,
    /// The offset after them.
    pub end: usize,
    width: u8,
}

/// What comes next in a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A record with this code.
    Record(u32),
    /// Another block, which has been stepped over.
    Block(BlockSpan),
    /// Nothing.
    End,
}

/// Reads the entries of one block.
pub struct Block<'a> {
    bits: Bits<'a>,
    span: BlockSpan,
    inherited: &'a [Abbreviation],
    own: Vec<Abbreviation>,
    entry_start: usize,
    /// The bytes of the last record that had any.
    pub blob: &'a [u8],
    /// The records that may give their fields in `packed` instead, as so many bytes each. That takes less memory.
    pub(crate) packed_codes: &'static [u32],
    pub(crate) packed_width: usize,
    pub(crate) packed: Option<Vec<u8>>,
}

impl<'a> Block<'a> {
    /// For the block at `span` of `bytes`.
    pub fn open(bytes: &'a [u8], span: BlockSpan, info: &'a BlockInfo) -> Self {
        Self::new(bytes, span, info.0.get(&span.id).map_or(&[], Vec::as_slice))
    }

    /// For what follows the magic number, from `start` on. It has blocks, and no end of its own.
    pub fn top_level(bytes: &'a [u8], start: usize) -> Self {
        Self::new(bytes, BlockSpan { id: u32::MAX, start, end: bytes.len(), width: 2 }, &[])
    }

    fn new(bytes: &'a [u8], span: BlockSpan, inherited: &'a [Abbreviation]) -> Self {
        let position = span.start * 8;
        let (own, blob, packed_codes, packed) = Default::default();
        Self {
            bits: Bits { bytes, position },
            span,
            inherited,
            own,
            entry_start: position,
            blob,
            packed_codes,
            packed_width: 1,
            packed,
        }
    }

    /// Where the block lies.
    pub fn span(&self) -> BlockSpan {
        self.span
    }

    /// The offset in bytes of the entry that was read last.
    pub fn offset(&self) -> usize {
        self.entry_start / 8
    }

    /// Reads the next entry. The fields of a record replace the contents of `fields`.
    #[inline(always)]
    pub fn next(&mut self, fields: &mut Vec<u64>) -> Result<Entry, Fault> {
        let end = self.span.end * 8;
        loop {
            let mut bits = self.bits;
            self.entry_start = bits.position;
            fields.clear();
            let code = match bits.fixed(self.span.width) {
                UNABBREVIATED => {
                    let (code, count) = (bits.vbr(6), bits.count(6, end)?);
                    match count {
                        ..LONG_RECORD => bits.scalars(std::iter::repeat_n(Op::Vbr(6), count), fields),
                        _ if self.packed_codes.contains(&(code as u32)) => {
                            let read = [
                                Bits::packed_record::<1>,
                                Bits::packed_record::<2>,
                                Bits::packed_record::<4>,
                                Bits::packed_record::<8>,
                            ];
                            (*self.packed.insert(Vec::new()), bits) =
                                read[self.packed_width.ilog2() as usize](bits, count);
                        }
                        _ => bits = bits.long_record(count, fields, |field| field),
                    }
                    code
                }
                id @ FIRST_ABBREVIATION.. => {
                    let index = (id - FIRST_ABBREVIATION) as usize;
                    let abbreviation = self.inherited.get(index).or_else(|| self.own.get(index - self.inherited.len()));
                    let abbreviation =
                        abbreviation.ok_or(malformed!("a record has an abbreviation that is not defined"))?;
                    let code = bits.scalar(abbreviation.code);
                    bits.scalars(abbreviation.scalars.iter().copied(), fields);
                    match abbreviation.tail {
                        None => {}
                        Some(Op::Blob) => (self.blob, bits) = blob(bits, end)?,
                        Some(Op::Fixed(width @ ..=8))
                            if fields.is_empty()
                                && self.packed_width == 1
                                && self.packed_codes.contains(&(code as u32)) =>
                        {
                            let count = bits.count(width.into(), end)?;
                            self.packed = Some(bits.bytes(count, width));
                        }
                        Some(op) => {
                            let count = bits.count(1, end)?;
                            bits = bits.array(op, count, fields);
                        }
                    }
                    code
                }
                id => {
                    self.bits = bits;
                    match self.structure(id)? {
                        Some(entry) => return Ok(entry),
                        None => continue,
                    }
                }
            };
            self.bits = bits;
            return if bits.position <= end {
                Ok(Entry::Record(code.min(u32::MAX.into()) as u32))
            } else {
                Err(malformed!("a record runs past the end of its block"))
            };
        }
    }

    /// Anything but a record. An abbreviation is no entry.
    #[inline(never)]
    fn structure(&mut self, id: u64) -> Result<Option<Entry>, Fault> {
        let bits = &mut self.bits;
        match id {
            END_BLOCK => {
                bits.align();
                if bits.position == self.span.end * 8 {
                    Ok(Some(Entry::End))
                } else {
                    Err(malformed!("a block does not end where it said"))
                }
            }
            ENTER_BLOCK => {
                let (id, width) = (bits.vbr(8), bits.vbr(4));
                bits.align();
                let (words, start) = (bits.fixed(32) as usize, bits.position / 8);
                let end = start + 4 * words;
                if end > self.span.end {
                    return Err(malformed!("a block runs past the end of what holds it; the file may be cut short"));
                } else if !(2..=32).contains(&width) {
                    return Err(malformed!("a block has an impossible width"));
                }
                bits.position = end * 8;
                Ok(Some(Entry::Block(BlockSpan { id: id.min(u32::MAX.into()) as u32, start, end, width: width as u8 })))
            }
            _ => {
                debug_assert_eq!(id, DEFINE_ABBREVIATION);
                self.own.push(abbreviation(bits).ok_or(malformed!("an abbreviation is malformed"))?);
                Ok(None)
            }
        }
    }
}

fn blob(mut bits: Bits<'_>, end: usize) -> Result<(&[u8], Bits<'_>), Fault> {
    let length = bits.count(8, end)?;
    bits.align();
    let blob = bits
        .bytes
        .get(bits.position / 8..bits.position / 8 + length)
        .ok_or(malformed!("a record is longer than its block"))?;
    bits.position += 8 * length;
    bits.align();
    Ok((blob, bits))
}

fn abbreviation(bits: &mut Bits<'_>) -> Option<Abbreviation> {
    let count = Some(bits.vbr(5)).filter(|&count| count <= MOST_OPS)?;
    let mut op = || {
        if bits.fixed(1) == 1 {
            return Some(Op::Literal(bits.vbr(8)));
        }
        match bits.fixed(3) {
            kind @ (1 | 2) => match (kind, bits.vbr(5)) {
                (_, 0) => Some(Op::Literal(0)),
                (1, width @ ..=32) => Some(Op::Fixed(width as u8)),
                (_, width @ 2..=32) => Some(Op::Vbr(width as u8)),
                _ => None,
            },
            kind => [Op::Array, Op::Char6, Op::Blob].get((kind as usize).checked_sub(3)?).copied(),
        }
    };
    let ops: SmallVec<[Op; 16]> = (0..count).map(|_| op()).collect::<Option<_>>()?;
    let (scalars, tail) = match &ops[..] {
        [scalars @ .., Op::Array, element] if !matches!(element, Op::Array | Op::Blob) => (scalars, Some(*element)),
        [scalars @ .., Op::Blob] => (scalars, Some(Op::Blob)),
        scalars => (scalars, None),
    };
    let (&code, rest) =
        scalars.split_first().filter(|_| !scalars.iter().any(|op| matches!(op, Op::Array | Op::Blob)))?;
    Some(Abbreviation { code, scalars: SmallVec::from_slice(rest), tail })
}

/// The lengths that start a blob of metadata strings.
pub(crate) fn string_lengths(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let mut bits = Bits { bytes, position: 0 };
    std::iter::from_fn(move || (bits.position < bytes.len() * 8).then(|| bits.vbr(6)))
}
