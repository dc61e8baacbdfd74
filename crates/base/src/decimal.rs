//! Floats in decimal, with the digits that LLVM and MLIR print.
//!
//! Those are not always the nearest ones, so no library for printing floats gives them: the exact expansion is cut
//! off after about as many bits as the wanted digits need, and only what is left is rounded.

use crate::Emit;
use smallvec::SmallVec;

static POWERS_OF_TEN: [u128; 39] = {
    let (mut powers, mut index) = ([1; 39], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// `number` times ten to the `power`, rounded once, if an `f64` holds that power of ten exactly.
#[inline]
pub fn times_power_of_ten(number: f64, power: i32) -> Option<f64> {
    const EXACT: [f64; 23] = {
        let (mut powers, mut index) = ([1.0; 23], 0);
        while index < powers.len() {
            powers[index] = POWERS_OF_TEN[index] as f64;
            index += 1;
        }
        powers
    };
    EXACT.get(power.unsigned_abs() as usize).map(|factor| if power < 0 { number / factor } else { number * factor })
}

/// The exact value of a finite `f64`, as a whole number times a power of ten.
pub struct Expansion {
    negative: bool,
    whole: Limbs,
    exponent: i32,
}

/// A whole number, lowest word first, with no zero word at the top.
#[derive(Clone, Default)]
struct Limbs(SmallVec<[u64; 6]>);

/// Factors that each fit a word, and whose product is `BASE` to the `power`.
fn factors<const BASE: u64>(power: u32) -> impl Iterator<Item = u64> {
    let most = const { u64::MAX.ilog(BASE) };
    (0..power.div_ceil(most)).map(move |step| {
        // Five to a power is ten to that power without the twos.
        let power = most.min(power - step * most);
        if BASE == 2 { 1 << power } else { (POWERS_OF_TEN[power as usize] >> if BASE == 5 { power } else { 0 }) as u64 }
    })
}

impl Limbs {
    fn multiply(&mut self, factor: u64) {
        let mut carry = 0;
        for limb in &mut self.0 {
            let product = u128::from(*limb) * u128::from(factor) + u128::from(carry);
            (*limb, carry) = (product as u64, (product >> 64) as u64);
        }
        if carry != 0 {
            self.0.push(carry);
        }
    }

    fn divide(&mut self, divisor: u64) {
        let mut remainder = 0;
        for limb in self.0.iter_mut().rev() {
            let quotient = ((u128::from(remainder) << 64 | u128::from(*limb)) / u128::from(divisor)) as u64;
            (*limb, remainder) = (quotient, limb.wrapping_sub(quotient.wrapping_mul(divisor)));
        }
        if self.0.last() == Some(&0) {
            self.0.pop();
        }
    }

    fn bits(&self) -> u32 {
        self.0.last().map_or(0, |top| 64 * self.0.len() as u32 - top.leading_zeros())
    }
}

impl Expansion {
    /// The expansion of `value`.
    #[inline]
    pub fn of(value: f64) -> Self {
        let (field, fraction) = ((value.abs().to_bits() >> 52) as i32, value.to_bits() & ((1 << 52) - 1));
        let significand = fraction | u64::from(field > 0) << 52;
        let mut expansion = Self { negative: value.is_sign_negative(), whole: Limbs::default(), exponent: 0 };
        if significand != 0 {
            let twos = field.max(1) - 1075 + significand.trailing_zeros() as i32;
            expansion.whole.0.push(significand >> significand.trailing_zeros());
            expansion.exponent = twos.min(0);
            // A half is five tenths.
            factors::<5>(twos.min(0).unsigned_abs()).for_each(|factor| expansion.whole.multiply(factor));
            factors::<2>(twos.max(0).unsigned_abs()).for_each(|factor| expansion.whole.multiply(factor));
        }
        expansion
    }

    /// The first `precision` digits, from 1 to 36, and the power of ten that the first stands for.
    #[inline]
    pub fn digits(&self, precision: usize) -> (u128, i32) {
        // 59/196 is just under the logarithm of 2.
        let cut = self.whole.bits().saturating_sub((precision as u32 * 196).div_ceil(59)) * 59 / 196;
        let mut kept = Limbs(SmallVec::from_slice(&self.whole.0));
        factors::<10>(cut).for_each(|factor| kept.divide(factor));
        let kept = kept.0.iter().rev().fold(0, |kept, &limb| kept << 64 | u128::from(limb));
        let Some(length) = kept.checked_ilog10().map(|log| log as usize + 1) else { return (0, 0) };
        let digits = match length.checked_sub(precision) {
            Some(surplus) => (kept + POWERS_OF_TEN[surplus] / 2) / POWERS_OF_TEN[surplus],
            None => kept * POWERS_OF_TEN[precision - length],
        };
        let power = self.exponent + (cut as usize + length) as i32;
        if digits == POWERS_OF_TEN[precision] { (POWERS_OF_TEN[precision - 1], power) } else { (digits, power - 1) }
    }

    /// The first six digits, which both languages try first.
    #[inline]
    pub fn short(&self) -> Short {
        let (digits, power) = self.digits(6);
        Short { negative: self.negative, digits: digits as u32, power }
    }
}

/// A number of six digits.
#[derive(Clone, Copy)]
pub struct Short {
    negative: bool,
    digits: u32,
    power: i32,
}

impl Short {
    /// The `f64` that its text is read as.
    #[inline]
    pub fn value(self) -> f64 {
        let parsed = || format!("{}e{}", self.digits, self.power - 5).parse().unwrap_or(f64::NAN);
        let magnitude = times_power_of_ten(self.digits.into(), self.power - 5).unwrap_or_else(parsed);
        if self.negative { -magnitude } else { magnitude }
    }

    /// Appends the digits and a zero, as in `1.500000e+00`.
    #[inline]
    pub fn put(self, out: &mut Vec<u8>) {
        let digit = |place: u32| b'0' + (self.digits / 10u32.pow(place) % 10) as u8;
        out.put(if self.negative { "-" } else { "" });
        out.extend([digit(5), b'.', digit(4), digit(3), digit(2), digit(1), digit(0), b'0', b'e']);
        out.put(if self.power < 0 { "-" } else { "+" });
        out.put(if self.power.abs() < 10 { "0" } else { "" });
        out.put_int(self.power.abs());
    }
}
