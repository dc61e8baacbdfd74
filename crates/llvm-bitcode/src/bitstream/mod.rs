//! The container beneath bitcode: nested blocks of records, each a code and a list of numbers.

mod reader;
mod writer;

pub(crate) use reader::string_lengths;
pub use reader::{Block, BlockInfo, BlockSpan, Entry};
pub use writer::{OpenBlock, Stream};

use std::fmt;

/// How one field of an abbreviated record is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Not at all: it is always this.
    Literal(u64),
    /// In this many bits.
    Fixed(u8),
    /// In chunks of this many bits, each of which says whether another follows.
    Vbr(u8),
    /// As one of the 64 characters of names.
    Char6,
    /// All the other fields, after their count, each as the next and last `Op` says.
    Array,
    /// As bytes, after their count.
    Blob,
}

// What a block can hold besides abbreviated records.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// The record of the block of information that says which block the next abbreviations are for.
const SET_BLOCK: u32 = 1;

/// In nine chunks of six bits, the bits that say whether another follows.
const MORE_CHUNKS: u64 = 0o404040404040404040;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// Why something cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It breaks the format, in this way.
    Malformed(&'static &'static str),
    /// It has this kind of thing with this number, which may be of a later release.
    Unknown(&'static &'static str, u32),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(why) => f.write_str(why),
            Self::Unknown(what, number) => write!(f, "{what} {number} is not known"),
        }
    }
}

impl std::error::Error for Fault {}

/// A [`Fault::Malformed`].
macro_rules! malformed {
    ($why:literal) => {
        $crate::bitstream::Fault::Malformed(&$why)
    };
}

/// A [`Fault::Unknown`].
macro_rules! unknown {
    ($what:literal, $number:expr) => {
        $crate::bitstream::Fault::Unknown(&$what, u32::try_from($number).unwrap_or(u32::MAX))
    };
}

pub(crate) use {malformed, unknown};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_record_has_the_bits_of_any_other() {
        let fields: Vec<u64> =
            (0..64).flat_map(|bit| [1 << bit, u64::MAX >> bit, 0x9e37_79b9_7f4a_7c15 >> bit]).collect();
        let (mut long, mut plain) = (Stream::default(), Stream::default());
        long.long_record(9, fields.iter().copied());
        plain.record(9, &fields);
        assert_eq!(long.into_bytes(), plain.into_bytes());
    }

    #[test]
    fn records_come_back_with_and_without_abbreviations() {
        const NAME: &[Op] = &[Op::Literal(7), Op::Vbr(4), Op::Array, Op::Char6];
        let records: [(u32, Vec<u64>); 4] = [
            (7, vec![u64::MAX, b'a'.into(), b'_'.into()]),
            (7, vec![1, b'?'.into()]),
            (9, (0..64).flat_map(|bit| [1 << bit, u64::MAX >> bit, 0x9e37_79b9_7f4a_7c15 >> bit]).collect()),
            (1, vec![]),
        ];
        let mut stream = Stream::default();
        stream.block(12, 3, |stream| {
            let name = stream.define(NAME);
            records.iter().for_each(|(code, fields)| stream.record_as([(name, NAME)], *code, fields));
        });
        let (bytes, info, mut fields) = (stream.into_bytes(), BlockInfo::default(), Vec::new());
        let Ok(Entry::Block(span)) = Block::top_level(&bytes, 0).next(&mut fields) else {
            panic!("a block comes first")
        };
        let mut block = Block::open(&bytes, span, &info);
        for (code, wanted) in records {
            assert_eq!((block.next(&mut fields), &fields), (Ok(Entry::Record(code)), &wanted));
        }
        assert_eq!(block.next(&mut fields), Ok(Entry::End));
    }
}
