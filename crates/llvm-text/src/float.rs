//! The text spells `half`, `bfloat` and `float` as the `double` of the same value.

use irloom_base::Emit;
use irloom_llvm_ir::TypeId;
use num_bigint::BigUint;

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
    let ((sign, exponent, fraction), magnitude) = (split(double), f64::from_bits(double).abs());
    let (digits, power) = match (exponent, fraction) {
        (SPECIAL, _) => return None,
        (0, 0) => (0, 0),
        (0, _) => six_digits(fraction, 1 - BIAS - FRACTION as i32),
        _ if is_surely_longer(magnitude, exponent as i32 - BIAS) => return None,
        _ => six_digits(fraction | 1 << FRACTION, exponent as i32 - BIAS - FRACTION as i32),
    };
    let read_back =
        times_power_of_ten(digits as f64, power - 5).or_else(|| format!("{digits}e{}", power - 5).parse().ok());
    (read_back? == magnitude).then_some(())?;
    let digit = |place: u32| b'0' + (digits / 10u64.pow(place) % 10) as u8;
    out.put(if sign == 1 { "-" } else { "" });
    out.extend([digit(5), b'.', digit(4), digit(3), digit(2), digit(1), digit(0), b'0', b'e']);
    out.put(if power < 0 { "-" } else { "+" });
    out.put(if power.abs() < 10 { "0" } else { "" });
    out.put_int(power.abs());
    Some(())
}

/// The product, rounded once, if a double holds that power exactly.
fn times_power_of_ten(number: f64, power: i32) -> Option<f64> {
    const EXACT: [f64; 23] = {
        let (mut powers, mut index) = ([1.0; 23], 1);
        while index < powers.len() {
            powers[index] = powers[index - 1] * 10.0;
            index += 1;
        }
        powers
    };
    EXACT.get(power.unsigned_abs() as usize).map(|factor| if power < 0 { number / factor } else { number * factor })
}

/// Whether a number near `2^exponent` plainly has more than six digits, as most in a table of measurements have.
fn is_surely_longer(number: f64, exponent: i32) -> bool {
    // This leaves six to eight digits before the point.
    let scaled = times_power_of_ten(number, 6 - ((exponent * 1233) >> 12));
    scaled.is_some_and(|scaled| (scaled - (scaled + 0.5) as u64 as f64).abs() > 1e-4)
}

/// The first six digits of `significand * 2^power`, and the power of ten of the first.
///
/// LLVM cuts the number down to about twenty bits before it rounds, so a number just below a round one, such as
/// the double nearest to 1e-6, keeps its nines. That decides which form is printed.
fn six_digits(significand: u64, power: i32) -> (u64, i32) {
    let (odd, power) = (significand >> significand.trailing_zeros(), power + significand.trailing_zeros() as i32);
    let (factor, tens) = if power >= 0 { (2u8, 0) } else { (5, power) };
    let cut = |bits: u64| bits.saturating_sub(20) as u32 * 59 / 196;
    let narrow = u128::from(factor).checked_pow(power.unsigned_abs()).and_then(|scale| scale.checked_mul(odd.into()));
    let (kept, cut) = match narrow.map(|whole| (whole, cut(u64::from(whole.ilog2() + 1)))) {
        Some((whole, cut)) => ((whole / 10u128.pow(cut)) as u64, cut),
        None => {
            let whole = BigUint::from(factor).pow(power.unsigned_abs()) * odd;
            let cut = cut(whole.bits());
            (u64::try_from(whole / BigUint::from(10u8).pow(cut)).unwrap_or(u64::MAX / 2), cut)
        }
    };
    let (length, tens) = (kept.max(1).ilog10() + 1, tens + cut as i32);
    let digits = if length > 6 { (kept / 10u64.pow(length - 7) + 5) / 10 } else { kept.max(1) * 10u64.pow(6 - length) };
    if digits == 1_000_000 { (100_000, tens + length as i32) } else { (digits, tens + length as i32 - 1) }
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
