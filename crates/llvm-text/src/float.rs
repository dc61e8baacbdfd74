//! The text spells `half`, `bfloat` and `float` as the `double` of the same value.

use irloom_base::decimal::{Expansion, times_power_of_ten};
use irloom_llvm_ir::TypeId;

const FRACTION: u32 = 52;
const BIAS: i32 = 1023;
const SPECIAL: u64 = 0x7ff;

/// The bits of the exponent and of the fraction.
fn format(ty: TypeId) -> Option<(u32, u32)> {
    match ty {
        TypeId::HALF => Some((5, 10)),
        TypeId::BFLOAT => Some((8, 7)),
        TypeId::FLOAT => Some((8, 23)),
        _ => None,
    }
}

fn split(double: u64) -> (u64, u64, u64) {
    (double >> 63, double >> FRACTION & SPECIAL, double & ((1 << FRACTION) - 1))
}

/// The bits in `ty` of a double, unless that would lose any. Unlike the processor's, this keeps a NaN as it is.
pub fn narrow(double: u64, ty: TypeId) -> Option<u64> {
    let Some((exponent_bits, fraction_bits)) = format(ty) else { return Some(double) };
    let (sign, exponent, fraction) = split(double);
    let (special, dropped) = ((1 << exponent_bits) - 1, FRACTION - fraction_bits);
    let (exponent, significand, dropped) = match exponent as i32 - BIAS + special / 2 {
        _ if exponent == SPECIAL => (special, fraction, dropped),
        _ if exponent == 0 => (0, fraction, FRACTION),
        biased if biased >= special => return None,
        biased @ 1.. => (biased, fraction, dropped),
        biased => (0, fraction | 1 << FRACTION, dropped + (1 - biased) as u32),
    };
    (significand.trailing_zeros() >= dropped)
        .then(|| (sign << exponent_bits | exponent as u64) << fraction_bits | significand >> dropped)
}

/// The double that spells a `float`.
pub fn widen(bits: u32) -> u64 {
    let single = f32::from_bits(bits);
    if single.is_nan() {
        u64::from(bits >> 31) << 63 | SPECIAL << FRACTION | u64::from(bits & 0x7f_ffff) << 29
    } else {
        f64::from(single).to_bits()
    }
}

/// The form `1.250000e+02`, if LLVM's six digits of the number read back as the same.
pub fn put_decimal(out: &mut Vec<u8>, double: u64) -> Option<()> {
    let (value, exponent) = (f64::from_bits(double), split(double).1);
    if exponent == SPECIAL || is_surely_longer(value.abs(), exponent as i32 - BIAS) {
        return None;
    }
    let short = Expansion::of(value).short();
    (short.value() == value).then(|| short.put(out))
}

/// Whether a number near `2^exponent` plainly has more than six digits, as most in a table of measurements have.
fn is_surely_longer(number: f64, exponent: i32) -> bool {
    // This leaves six to eight digits before the point.
    let scaled = times_power_of_ten(number, 6 - ((exponent * 1233) >> 12));
    scaled.is_some_and(|scaled| (scaled - (scaled + 0.5) as u64 as f64).abs() > 1e-4)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decimal(double: u64) -> Option<String> {
        let mut out = Vec::new();
        put_decimal(&mut out, double).map(|()| String::from_utf8(out).unwrap())
    }

    #[test]
    fn no_number_of_six_digits_is_taken_for_a_longer_one() {
        for (digits, power) in
            (100_000..1_000_000).step_by(997).flat_map(|digits| (-40..40).map(move |power| (digits, power)))
        {
            let number: f64 = format!("{digits}e{power}").parse().unwrap();
            assert!(!is_surely_longer(number, split(number.to_bits()).1 as i32 - BIAS), "{number}");
            assert!(decimal(number.to_bits()).is_none_or(|text| text.parse() == Ok(number)), "{number}");
        }
    }

    #[test]
    fn floats_survive_the_way_through_a_double() {
        for bits in (0..=u32::MAX).step_by(65_521).chain([1, 0x7f80_0001, 0xffc0_0000, 0x0080_0000]) {
            assert_eq!(narrow(widen(bits), TypeId::FLOAT), Some(bits.into()), "{bits:#x}");
        }
    }

    #[test]
    fn only_exact_values_narrow() {
        let half = |value: f64| narrow(value.to_bits(), TypeId::HALF);
        assert_eq!([half(1.0), half(-65504.0), half(2f64.powi(-24))], [Some(0x3c00), Some(0xfbff), Some(1)]);
        assert_eq!([half(0.1), half(65536.0), half(2f64.powi(-25)), half(1e-300), half(5e-324)], [None; 5]);
    }

    #[test]
    fn six_digits_are_used_only_when_they_are_enough() {
        let shown = |value: f64| decimal(value.to_bits());
        assert_eq!(shown(-0.0).unwrap(), "-0.000000e+00");
        assert_eq!(shown(0.1).unwrap(), "1.000000e-01");
        assert_eq!(shown(123456e100).unwrap(), "1.234560e+105");
        assert_eq!([shown(1234567.0), shown(1e-6), shown(f64::INFINITY)], [None, None, None]);
    }
}
