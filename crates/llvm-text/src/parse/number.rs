//! Integer and floating-point literals.

use super::parser::{Parse, Parser};
use crate::float::narrow;
use irloom_base::limits;
use irloom_llvm_ir::{ConstId, ConstantKind, EntityRef, TypeId};
use num_bigint::BigInt;

/// No integer type holds a number of more digits.
const MOST_DIGITS: usize = limits::INTEGER_BITS as usize / 3;

/// How many integer constants a thread remembers.
pub const RECENT_INTS: usize = 512;

/// A number as it is written.
pub enum Literal {
    Int(i64),
    WideInt(Box<BigInt>),
    /// A double, which also spells the narrower formats.
    Double(u64),
    /// `0xH…` and its like, with the one type that it can have.
    Bits(TypeId, u64, u64),
}

impl Parser<'_> {
    #[inline(always)]
    pub fn at_number(&self) -> bool {
        matches!(self.peek(), b'0'..=b'9' | b'-' | b'+') || self.starts_with("u0x") || self.starts_with("s0x")
    }

    #[inline(always)]
    pub fn literal(&mut self) -> Parse<Literal> {
        let is_negative = self.peek() == b'-';
        let start = self.pos + usize::from(is_negative);
        match self.digits_at(start) {
            (Some(magnitude @ ..=0x7fff_ffff_ffff_ffff), end)
                if end > start && !matches!(self.byte(end), b'.' | b'x') =>
            {
                self.move_to(end);
                Ok(Literal::Int(if is_negative { -(magnitude as i64) } else { magnitude as i64 }))
            }
            _ => self.other_literal(),
        }
    }

    #[inline(never)]
    fn other_literal(&mut self) -> Parse<Literal> {
        let (at, text) = (self.pos, &self.text[self.pos..]);
        let run =
            |start: usize, test: fn(&u8) -> bool| start + text[start..].iter().take_while(|byte| test(byte)).count();
        let (literal, length) = match text {
            [b'0', b'x', rest @ ..] => {
                let format = rest.first().copied().filter(|letter| b"HRKLM".contains(letter));
                let start = 2 + usize::from(format.is_some());
                let end = run(start, u8::is_ascii_hexdigit);
                (hexadecimal_float(format, &text[start..end]), end)
            }
            [sign @ (b'u' | b's'), b'0', b'x', ..] => {
                let end = run(3, u8::is_ascii_hexdigit);
                let value = BigInt::parse_bytes(&text[3..end], 16);
                // A signed one is as wide as its highest set bit, unless it has no leading zero to show that.
                let signed = |value: BigInt| {
                    if *sign == b's' && value.bits() > 0 { &value - (BigInt::from(1) << value.bits()) } else { value }
                };
                (value.map(|value| Literal::WideInt(signed(value).into())), end)
            }
            _ => {
                let start = usize::from(matches!(text.first(), Some(b'-' | b'+')));
                let mut end = run(start, u8::is_ascii_digit);
                if end == start {
                    return self.expected("a number");
                } else if text.get(end) != Some(&b'.') {
                    let value = (end <= MOST_DIGITS && text[0] != b'+').then(|| decimal(&text[start..end]));
                    (value.map(|value| Literal::WideInt(if start > 0 { -value } else { value }.into())), end)
                } else {
                    end = run(end + 1, u8::is_ascii_digit);
                    if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] = text[end..] {
                        end = run(end + 2, u8::is_ascii_digit);
                    }
                    let value = str::from_utf8(&text[..end]).ok().and_then(|text| text.parse::<f64>().ok());
                    (value.map(|value| Literal::Double(value.to_bits())), end)
                }
            }
        };
        self.bump(length);
        literal.ok_or_else(|| self.report(at, "syntax", "this number is malformed, or has too many digits"))
    }

    pub fn big_integer(&mut self) -> Parse<BigInt> {
        let at = self.pos;
        match self.literal()? {
            Literal::Int(value) => Ok(value.into()),
            Literal::WideInt(value) => Ok(*value),
            _ => self.fail(at, "syntax", "expected an integer, found a floating-point number"),
        }
    }

    #[inline(never)]
    pub fn integer_between(&mut self, min: i128, max: i128) -> Parse<i128> {
        let at = self.pos;
        let value = i128::try_from(self.big_integer()?).ok().filter(|value| (min..=max).contains(value));
        value.ok_or_else(|| self.report(at, "out-of-range", format_args!("this number has to be from {min} to {max}")))
    }

    #[inline]
    pub fn signed(&mut self, min: i64, max: i64) -> Parse<i64> {
        let start = **self;
        match self.literal()? {
            Literal::Int(value) if (min..=max).contains(&value) => Ok(value),
            _ => {
                **self = start;
                self.integer_between(min.into(), max.into()).map(|value| value as i64)
            }
        }
    }

    /// `value` of the integer type `ty`.
    #[inline(always)]
    pub fn int(&mut self, ty: TypeId, value: i64) -> ConstId {
        let recent = &mut self.memory.ints[(value as usize).wrapping_add(61 * ty.index()) % RECENT_INTS];
        match *recent {
            Some((known, known_type, constant)) if (known, known_type) == (value, ty) => constant,
            _ => {
                // Generated code may have another number on each line, and filing all those patterns would not repay.
                self.patterns.is_one_off |= value.unsigned_abs() >= RECENT_INTS as u64;
                recent.insert((value, ty, self.module.constants.int(&self.module.types, ty, value))).2
            }
        }
    }

    /// A literal of type `ty`.
    #[inline]
    pub fn number(&mut self, ty: TypeId) -> Parse<ConstId> {
        let (at, constants, types) = (self.pos, &self.module.constants, &self.module.types);
        match self.literal()? {
            Literal::Int(value) if types.is_int(ty) => Ok(self.int(ty, value)),
            Literal::WideInt(value) if types.is_int(ty) => Ok(constants.big_int(types, ty, *value)),
            literal => self.float_bits(at, literal, ty).map(|bits| constants.intern(ty, ConstantKind::Float(bits))),
        }
    }

    /// The low bits of a literal of type `ty`.
    #[inline]
    pub fn number_bits(&mut self, ty: TypeId) -> Parse<u64> {
        let at = self.pos;
        match self.literal()? {
            Literal::Int(value) if !ty.is_float() => Ok(value as u64),
            Literal::WideInt(value) if !ty.is_float() => {
                Ok(u64::try_from(*value & BigInt::from(u64::MAX)).unwrap_or(0))
            }
            literal => self.float_bits(at, literal, ty).map(|bits| bits as u64),
        }
    }

    fn float_bits(&mut self, at: usize, literal: Literal, ty: TypeId) -> Parse<u128> {
        let why = match (literal, ty) {
            (Literal::Bits(format, high, low), _) if format == ty => {
                return Ok(u128::from(high) << 64 | u128::from(low));
            }
            (Literal::Double(bits), TypeId::HALF | TypeId::BFLOAT | TypeId::FLOAT | TypeId::DOUBLE) => {
                match narrow(bits, ty) {
                    Some(bits) => return Ok(bits.into()),
                    None => "it would have to be rounded; write the exact value, or its bits in hexadecimal",
                }
            }
            (Literal::Int(_) | Literal::WideInt(_), _) if ty.is_float() => "it has no decimal point",
            (Literal::Int(_) | Literal::WideInt(_), _) => "it is an integer",
            _ if ty.is_float() => "it is written in the form of another format",
            _ => "it is a floating-point number",
        };
        self.fail(at, "constant-type", format_args!("this cannot have type `{}`: {why}", self.show(ty)))
    }
}

/// Converts by halves, as digit by digit would take time that grows with the square of the length.
fn decimal(digits: &[u8]) -> BigInt {
    if digits.len() <= 1000 {
        return BigInt::parse_bytes(digits, 10).unwrap_or_default();
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    decimal(high) * BigInt::from(10).pow(low.len() as u32) + decimal(low)
}

fn hexadecimal_float(format: Option<u8>, digits: &[u8]) -> Option<Literal> {
    let value = |digits: &[u8]| {
        digits
            .iter()
            .try_fold(0u64, |value, &digit| Some(value.checked_mul(16)? | u64::from(char::from(digit).to_digit(16)?)))
    };
    let halves = |first: usize| digits.split_at_checked(first).unwrap_or((&[], digits));
    Some(match format.filter(|_| !digits.is_empty()) {
        None => Literal::Double(value(digits).filter(|_| !digits.is_empty())?),
        Some(b'H') => Literal::Bits(TypeId::HALF, 0, value(digits)? & 0xffff),
        Some(b'R') => Literal::Bits(TypeId::BFLOAT, 0, value(digits)? & 0xffff),
        Some(b'K') => {
            let (high, low) = digits.split_at(digits.len().min(4));
            Literal::Bits(TypeId::X86_FP80, value(high)?, value(low)?)
        }
        // These two have their low half first. LLVM reads no further than 32 digits.
        Some(letter) => {
            let (low, high) = halves(16);
            let high = &high[..high.len().min(16)];
            Literal::Bits(if letter == b'L' { TypeId::FP128 } else { TypeId::PPC_FP128 }, value(high)?, value(low)?)
        }
    })
}
