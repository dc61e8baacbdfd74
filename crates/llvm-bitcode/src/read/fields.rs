//! The fields of one record, taken from the front.

use crate::bitstream::{Fault, malformed};
use crate::codes::decode_signed;
use irloom_llvm_ir::Align;
use num_bigint::{BigInt, Sign};
use smallvec::SmallVec;

pub type Read<T> = Result<T, Fault>;

pub const TOO_SHORT: Fault = malformed!("a record has too few fields");

#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [u64]);

impl<'a> Fields<'a> {
    #[inline(always)]
    pub fn next(&mut self) -> Read<u64> {
        self.optional().ok_or(TOO_SHORT)
    }

    /// The next field, which older releases may leave out.
    #[inline(always)]
    pub fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    #[inline(always)]
    pub fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, count: u64) -> Read<&'a [u64]> {
        self.0.split_off(..usize::try_from(count).unwrap_or(usize::MAX)).ok_or(TOO_SHORT)
    }

    /// The fields after a count of them.
    pub fn counted(&mut self) -> Read<&'a [u64]> {
        let count = self.next()?;
        self.take(count)
    }

    /// The fields up to a zero, as bytes.
    pub fn c_string(&mut self) -> Read<Text> {
        let text = self.take(self.0.iter().position(|&field| field == 0).ok_or(TOO_SHORT)? as u64)?;
        self.next().map(|_| short_text(text))
    }

    /// A name in the string table, by its offset and length.
    pub fn name<'t>(&mut self, table: &'t [u8]) -> Read<&'t [u8]> {
        let (start, length) = (self.next()? as usize, self.next()? as usize);
        let name = table.get(start..start.saturating_add(length));
        as_name(name.ok_or(malformed!("a name lies outside the string table"))?)
    }

    /// The two bounds of a range of integers of `bits` bits.
    pub fn range(&mut self, bits: u64) -> Read<[BigInt; 2]> {
        if bits <= 64 {
            return Ok([decode_signed(self.next()?).into(), decode_signed(self.next()?).into()]);
        }
        let words = self.next()?;
        Ok([wide_integer(self.take(words & 0xffff_ffff)?), wide_integer(self.take(words >> 32)?)])
    }
}

/// Text cannot spell a name that holds a NUL.
pub fn as_name(bytes: &[u8]) -> Read<&[u8]> {
    if bytes.contains(&0) { Err(malformed!("a name holds a NUL byte")) } else { Ok(bytes) }
}

/// The bytes of a name, which mostly need no allocation.
pub type Text = SmallVec<[u8; 64]>;

pub fn short_text(fields: &[u64]) -> Text {
    let mut text = Text::from_elem(0, fields.len());
    text.iter_mut().zip(fields).for_each(|(byte, &field)| *byte = field as u8);
    text
}

pub fn bytes(fields: &[u64]) -> Vec<u8> {
    fields.iter().map(|&field| field as u8).collect()
}

/// The unsigned number whose words, lowest first, are each stored as a signed one.
pub fn wide_integer(words: &[u64]) -> BigInt {
    BigInt::from_bytes_le(
        Sign::Plus,
        &words.iter().flat_map(|&word| decode_signed(word).to_le_bytes()).collect::<Vec<_>>(),
    )
}

/// An alignment is one more than its exponent, with zero for none.
#[inline(always)]
pub fn alignment(field: u64) -> Read<Option<Align>> {
    field
        .checked_sub(1)
        .map(|exponent| Align::from_log2(exponent).ok_or(malformed!("an alignment is too large")))
        .transpose()
}

/// The entry of `table` that `field` numbers from one, with zero for none.
pub fn optional_entry<T>(table: &[T], field: u64) -> Read<Option<&T>> {
    field
        .checked_sub(1)
        .map(|index| table.get(index as usize).ok_or(malformed!("a record names something that is not defined")))
        .transpose()
}
