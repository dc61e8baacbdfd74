//! The floating-point formats, and their conversion to and from `f64`.

use irloom_base::Emit;
use irloom_base::decimal::Expansion;
use rustc_apfloat::ieee::{Double, Quad, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

/// What a format does with its largest bit patterns.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Top {
    /// The last exponent is for infinities and NaNs.
    Ieee,
    /// The last pattern is NaN.
    Nan,
    /// All are numbers, and the pattern of negative zero is NaN.
    NanForNegativeZero,
    /// All are numbers.
    Finite,
    /// There is no sign and no zero, and the last pattern is NaN.
    PowersOfTwo,
}

struct Format {
    name: &'static str,
    width: u32,
    fraction: u32,
    bias: i32,
    top: Top,
}

macro_rules! formats {
    ($($kind:ident $name:literal $width:literal $fraction:literal $bias:literal $top:ident)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        impl FloatKind {
            /// Every format, in the order of their bytecode codes.
            pub const ALL: &[Self] = &[$(Self::$kind),*];
        }

        const FORMATS: &[Format] =
            &[$(Format { name: $name, width: $width, fraction: $fraction, bias: $bias, top: Top::$top }),*];
    };
}

formats! {
    BF16 "bf16" 16 7 127 Ieee
    F16 "f16" 16 10 15 Ieee
    F32 "f32" 32 23 127 Ieee
    F64 "f64" 64 52 1023 Ieee
    F80 "f80" 80 63 16383 Ieee
    F128 "f128" 128 112 16383 Ieee
    TF32 "tf32" 19 10 127 Ieee
    F8E5M2 "f8E5M2" 8 2 15 Ieee
    F8E4M3 "f8E4M3" 8 3 7 Ieee
    F8E4M3FN "f8E4M3FN" 8 3 7 Nan
    F8E5M2FNUZ "f8E5M2FNUZ" 8 2 16 NanForNegativeZero
    F8E4M3FNUZ "f8E4M3FNUZ" 8 3 8 NanForNegativeZero
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8 3 11 NanForNegativeZero
    F8E3M4 "f8E3M4" 8 4 3 Ieee
    F4E2M1FN "f4E2M1FN" 4 1 1 Finite
    F6E2M3FN "f6E2M3FN" 6 3 1 Finite
    F6E3M2FN "f6E3M2FN" 6 2 3 Finite
    F8E8M0FNU "f8E8M0FNU" 8 0 127 PowersOfTwo
}

/// Arithmetic for the formats narrower than `f64`, all of whose values are exact in it.
impl Format {
    fn sign(&self) -> u64 {
        if self.top == Top::PowersOfTwo { 0 } else { 1 << (self.width - 1) }
    }

    fn all_ones(&self) -> u64 {
        ((1 << self.width) - 1) & !self.sign()
    }

    fn largest(&self) -> u64 {
        match self.top {
            Top::Ieee => self.all_ones() - (1 << self.fraction),
            Top::Nan | Top::PowersOfTwo => self.all_ones() - 1,
            Top::NanForNegativeZero | Top::Finite => self.all_ones(),
        }
    }

    fn widen(&self, bits: u64) -> f64 {
        let magnitude = bits & self.all_ones();
        let (exponent, fraction) = ((magnitude >> self.fraction) as i32, magnitude & ((1 << self.fraction) - 1));
        let value = match self.top {
            Top::Ieee if magnitude == self.largest() + 1 => f64::INFINITY,
            Top::NanForNegativeZero if bits == self.sign() => f64::NAN,
            _ if magnitude > self.largest() => f64::NAN,
            Top::PowersOfTwo => power_of_two(exponent - self.bias),
            _ => {
                let significand = fraction | u64::from(exponent > 0) << self.fraction;
                significand as f64 * power_of_two(exponent.max(1) - self.bias - self.fraction as i32)
            }
        };
        if bits & self.sign() == 0 { value } else { -value }
    }

    fn narrow(&self, value: f64) -> u64 {
        let lowest = i32::from(self.top != Top::PowersOfTwo) - self.bias;
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(lowest, 1000);
        let significand = nearest_whole(value.abs() * power_of_two(self.fraction as i32 - exponent));
        // The significand's leading bit adds one to the exponent field, and a carry out of it adds another.
        let magnitude = (((exponent - lowest) as u64) << self.fraction).saturating_add(significand);
        let magnitude = magnitude.saturating_sub(u64::from(self.top == Top::PowersOfTwo));
        let sign = if value.is_sign_negative() { self.sign() } else { 0 };
        match self.top {
            Top::NanForNegativeZero if magnitude == 0 => 0,
            Top::NanForNegativeZero if magnitude > self.largest() => self.sign(),
            Top::Finite => sign | magnitude.min(self.largest()),
            Top::Ieee if value.is_nan() => sign | self.all_ones(),
            _ => sign | magnitude.min(self.largest() + 1),
        }
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Rounds half to even below 2^52, from where on an `f64` has no fraction. `round_ties_even` is a library call.
fn nearest_whole(magnitude: f64) -> u64 {
    (magnitude + power_of_two(52)).abs().to_bits() - power_of_two(52).to_bits()
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
    From::from_bits(bits).convert(&mut false).value.to_bits()
}

impl FloatKind {
    const fn format(self) -> &'static Format {
        &FORMATS[self as usize]
    }

    /// How text writes the type.
    pub const fn name(self) -> &'static str {
        self.format().name
    }

    /// The number of bits in a value.
    pub const fn width(self) -> u32 {
        self.format().width
    }

    /// The `f64` nearest to a value of this format.
    pub fn to_f64(self, bits: u128) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits as u64),
            Self::F80 => f64::from_bits(convert::<X87DoubleExtended, Double>(bits) as u64),
            Self::F128 => f64::from_bits(convert::<Quad, Double>(bits) as u64),
            _ => self.format().widen(bits as u64),
        }
    }

    /// The bits of the value of this format that is nearest to `value`.
    pub fn round(self, value: f64) -> u128 {
        match self {
            Self::F64 => value.to_bits().into(),
            Self::F80 => convert::<Double, X87DoubleExtended>(value.to_bits().into()),
            Self::F128 => convert::<Double, Quad>(value.to_bits().into()),
            _ => self.format().narrow(value).into(),
        }
    }

    /// Appends a value as MLIR spells it, and says whether that is in decimal.
    ///
    /// MLIR reads decimals by way of `f64`, so what that would change is written as bits in hexadecimal.
    pub(crate) fn put(self, bits: u128, out: &mut Vec<u8>) -> bool {
        let (value, start) = (self.to_f64(bits), out.len());
        if value.is_finite() && self.round(value) == bits {
            let exact = Expansion::of(value);
            let short = exact.short();
            if self.round(short.value()) == bits {
                short.put(out);
                let as_quad = || str::from_utf8(&out[start..]).ok()?.parse::<Quad>().ok();
                if self.width() <= 64 || as_quad().is_some_and(|read| read.to_bits() == Self::F128.round(value)) {
                    return true;
                }
                out.truncate(start);
            }
            out.put(if value.is_sign_negative() { "-" } else { "" });
            if put_long(&exact, 2 + (self.format().fraction as usize + 1) * 59 / 196, out) {
                return true;
            }
            out.truncate(start);
        }
        out.put(&format!("0x{bits:X}"));
        false
    }
}

/// Appends up to `precision` digits, as in `0.949999988` or `1.0E-7`. Says no, and leaves part of it, where that would
/// be a whole number without a point.
fn put_long(exact: &Expansion, precision: usize, out: &mut Vec<u8>) -> bool {
    /// The most zeros that are written to place the point, before an exponent is used.
    const MOST_ZEROS: i32 = 3;
    let (start, (digits, power)) = (out.len(), exact.digits(precision));
    match u64::try_from(digits) {
        Ok(narrow) => out.put_int(narrow),
        Err(_) => out.put_int(digits),
    }
    let length = out[start..].iter().rposition(|&digit| digit != b'0').map_or(1, |last| last + 1);
    out.truncate(start + length);
    let zeros_after = power + 1 - length as i32;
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

#[cfg(test)]
mod tests {
    use super::*;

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
            expansion.short().put(&mut out);
            let short = String::from_utf8(out.clone()).unwrap();
            assert_eq!(short, format!("{reference:#0$.6}", 0));
            assert_eq!(short.parse(), Ok(expansion.short().value()));
            for precision in [2, 5, 9, 17, 21, 36] {
                out.clear();
                let long = put_long(&expansion, precision, &mut out).then(|| String::from_utf8_lossy(&out).into());
                assert_eq!(long, Some(format!("{:.precision$}", reference.abs())).filter(|text| text.contains('.')));
            }
        }
    }

    #[test]
    fn every_finite_value_of_a_narrow_format_survives_f64() {
        for &kind in FloatKind::ALL.iter().filter(|kind| kind.width() <= 19) {
            for bits in (0..1 << kind.width()).filter(|&bits| !kind.to_f64(bits).is_nan()) {
                assert_eq!(kind.round(kind.to_f64(bits)), bits, "{kind:?}");
            }
        }
    }

    #[test]
    fn narrowing_agrees_with_the_hardware() {
        for value in [0.1, -1e-40, 1e-46, 3.4028235e38, 3.5e38, 1e300, 16_777_217.0, -0.0] {
            assert_eq!(FloatKind::F32.round(value), u128::from((value as f32).to_bits()), "{value}");
        }
        assert_eq!(FloatKind::F8E4M3FN.to_f64(0x7E), 448.0);
        assert_eq!(FloatKind::F4E2M1FN.round(100.0), 0b0111);
    }

    #[test]
    fn decimals_are_as_short_as_mlir_makes_them() {
        let spell = |kind: FloatKind, value: f64| {
            let mut out = Vec::new();
            kind.put(kind.round(value), &mut out);
            String::from_utf8(out).unwrap()
        };
        assert_eq!(spell(FloatKind::F32, 0.0), "0.000000e+00");
        assert_eq!(spell(FloatKind::F32, 0.95), "0.949999988");
        assert_eq!(spell(FloatKind::F64, 1e-5), "1.000000e-05");
        assert_eq!(spell(FloatKind::F32, 16_777_216.0), "0x4B800000");
        assert_eq!(spell(FloatKind::F16, f64::INFINITY), "0x7C00");
    }
}
