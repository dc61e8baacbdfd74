//! Integers of any width.

use irloom_base::Emit;
use num_bigint::{BigInt, Sign};

/// An integer of any size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Integer(Repr);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Repr {
    Small(i64),
    /// Never a value that fits `Small`.
    Big(Box<BigInt>),
}

impl From<i64> for Integer {
    fn from(value: i64) -> Self {
        Self(Repr::Small(value))
    }
}

impl From<BigInt> for Integer {
    fn from(value: BigInt) -> Self {
        Self(i64::try_from(&value).map_or_else(|_| Repr::Big(Box::new(value)), Repr::Small))
    }
}

impl Integer {
    /// The value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Small(value) => Some(value),
            Repr::Big(_) => None,
        }
    }

    /// The value.
    pub fn to_big(&self) -> BigInt {
        match &self.0 {
            Repr::Small(value) => BigInt::from(*value),
            Repr::Big(value) => (**value).clone(),
        }
    }

    /// The value of the low `width` bits of the little-endian `bytes`. Missing bytes count as zero.
    #[inline]
    pub(crate) fn from_bits(bytes: &[u8], width: u32, signed: bool) -> Self {
        let bytes = &bytes[..bytes.len().min(width.div_ceil(8) as usize)];
        if width <= 64 {
            let raw = bytes.iter().rev().fold(0u64, |raw, &byte| raw << 8 | u64::from(byte));
            let top = raw.checked_shl(64 - width).unwrap_or(0);
            let spare = (64 - width).min(63);
            return match (signed, i64::try_from(top >> spare)) {
                (true, _) => Self::from(top as i64 >> spare),
                (false, Ok(small)) => Self::from(small),
                (false, Err(_)) => Self::from(BigInt::from(raw)),
            };
        }
        Self::from_many_bits(bytes, width, signed)
    }

    fn from_many_bits(bytes: &[u8], width: u32, signed: bool) -> Self {
        let mut value = BigInt::from_bytes_le(Sign::Plus, bytes);
        (u64::from(width)..value.bits()).for_each(|bit| value.set_bit(bit, false));
        if signed && value.bit(u64::from(width) - 1) {
            value -= BigInt::from(1) << width;
        }
        value.into()
    }

    /// Appends the low `width` bits in two's complement, little-endian, padded with zeros to whole bytes.
    #[inline(always)]
    pub(crate) fn put_bits(&self, width: u32, out: &mut Vec<u8>) {
        let end = out.len() + width.div_ceil(8) as usize;
        match &self.0 {
            Repr::Small(value) => out.extend_from_slice(&value.to_le_bytes()),
            Repr::Big(value) => out.extend(value.to_signed_bytes_le()),
        }
        out.resize(end, if self.is_negative() { 0xFF } else { 0 });
        if !width.is_multiple_of(8) {
            out[end - 1] &= (1 << (width % 8)) - 1;
        }
    }

    #[inline]
    pub(crate) fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(value) => *value < 0,
            Repr::Big(value) => value.sign() == Sign::Minus,
        }
    }

    /// How many bits the value needs besides a sign.
    #[inline]
    pub(crate) fn magnitude_bits(&self) -> u64 {
        match &self.0 {
            Repr::Small(value) => u64::from(64 - (value ^ (value >> 63)).leading_zeros()),
            Repr::Big(value) if self.is_negative() => (!&**value).bits(),
            Repr::Big(value) => value.bits(),
        }
    }

    #[inline]
    pub(crate) fn put_decimal(&self, out: &mut Vec<u8>) {
        match &self.0 {
            Repr::Small(value) => out.put_int(*value),
            Repr::Big(value) => out.put(&value.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_survive_at_every_width() {
        for width in [1, 4, 8, 63, 64, 65, 128, 131] {
            let mut bytes = Vec::new();
            Integer::from(-1).put_bits(width, &mut bytes);
            assert_eq!(Integer::from_bits(&bytes, width, true), Integer::from(-1));
            assert_eq!(Integer::from_bits(&bytes, width, false).to_big(), (BigInt::from(1) << width) - 1);
        }
        assert_eq!(Integer::from_bits(&[], 0, true), Integer::from(0));
    }
}
