//! Floats in decimal, with the digits that MLIR prints.
//!
//! Those are not always the nearest ones, so no library for printing floats gives them: the exact expansion is cut
//! off after about as many bits as the wanted digits need, and only what is left is rounded.

use irloom_base::Emit;
use smallvec::SmallVec;

/// The most zeros that are written to place the point, before an exponent is used.
const MOST_ZEROS: i32 = 3;

/// The exact value of a finite `f64`, as a whole number times a power of ten.
pub(super) struct Expansion {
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
    (0..power.div_ceil(most)).map(move |step| BASE.pow(most.min(power - step * most)))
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

    /// Appends the sign and up to `precision` digits, of which the last is no zero unless it is the only one. Gives
    /// where the digits start, and the power of ten that the first stands for. `precision` is at most 36.
    fn put_digits(&self, precision: usize, out: &mut Vec<u8>) -> (usize, i32) {
        // 59/196 is just under the logarithm of 2.
        let cut = self.whole.bits().saturating_sub((precision as u32 * 196).div_ceil(59)) * 59 / 196;
        let mut kept = Limbs(SmallVec::from_slice(&self.whole.0));
        factors::<10>(cut).for_each(|factor| kept.divide(factor));
        out.put(if self.negative { "-" } else { "" });
        let start = out.len();
        match *kept.0 {
            [] => out.push(b'0'),
            [only] => out.put_int(only),
            [low, high, ..] => out.put_int(u128::from(high) << 64 | u128::from(low)),
        }
        let mut power = self.exponent + cut as i32 + (out.len() - start) as i32 - 1;
        let rounds_up = out.get(start + precision).is_some_and(|&next| next >= b'5');
        out.truncate(start + precision);
        let vanishing = if rounds_up { b'9' } else { b'0' };
        let length = out[start..].iter().rposition(|&digit| digit != vanishing).map_or(1, |last| last + 1);
        out.truncate(start + length);
        match &mut out[start + length - 1] {
            _ if !rounds_up => {}
            last @ b'9' => (*last, power) = (b'1', power + 1),
            last => *last += 1,
        }
        (start, power)
    }

    /// Appends six digits and a zero, as in `1.500000e+00`.
    pub fn put_short(&self, out: &mut Vec<u8>) {
        let (start, power) = self.put_digits(6, out);
        out.resize(start + 7, b'0');
        out.insert(start + 1, b'.');
        out.put(if power < 0 { "e-" } else { "e+" });
        out.put(if power.abs() < 10 { "0" } else { "" });
        out.put_int(power.abs());
    }

    /// Appends up to `precision` digits, as in `0.949999988` or `1.0E-7`. Says no, and leaves part of it, where that
    /// would be a whole number without a point.
    pub fn put_long(&self, precision: usize, out: &mut Vec<u8>) -> bool {
        let (start, power) = self.put_digits(precision, out);
        let zeros_after = power + 1 - (out.len() - start) as i32;
        if power < -MOST_ZEROS || zeros_after > MOST_ZEROS || power >= precision as i32 {
            out.resize(out.len().max(start + 2), b'0');
            out.insert(start + 1, b'.');
            out.put(if power < 0 { "E" } else { "E+" });
            out.put_int(power);
        } else if zeros_after >= 0 {
            return false;
        } else {
            (power..0).for_each(|_| out.insert(start, b'0'));
            out.insert(start + 1 + power.max(0) as usize, b'.');
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rustc_apfloat::Float;
    use rustc_apfloat::ieee::Double;

    #[test]
    fn digits_agree_with_the_port_of_llvms_floats() {
        let scrambled = (1..3000u64).map(|index| index.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let random = scrambled.flat_map(|bits| {
            [f64::from_bits(bits), f32::from_bits(bits as u32).into(), ((bits % 99_999) as f32 / 1e3).into()]
        });
        let round = (-25..25).flat_map(|power| [1.0, 1.5, 9.999_999_9, 1234.0].map(|it| it * 10f64.powi(power)));
        for value in random.chain(round).chain([-0.0, f64::MAX, 5e-324]).filter(|value| value.is_finite()) {
            let (expansion, reference) = (Expansion::of(value), Double::from_bits(value.to_bits().into()));
            let mut out = Vec::new();
            expansion.put_short(&mut out);
            assert_eq!(String::from_utf8_lossy(&out), format!("{reference:#0$.6}", 0));
            for precision in [2, 5, 9, 17, 21, 36] {
                out.clear();
                let long = expansion.put_long(precision, &mut out).then(|| String::from_utf8_lossy(&out).into());
                assert_eq!(long, Some(format!("{reference:.precision$}")).filter(|text| text.contains('.')));
            }
        }
    }
}
