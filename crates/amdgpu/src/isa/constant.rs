//! Constants: which are inline, and what becomes of the others as a literal.

use crate::table::Type;
use crate::target::{Has, Target};
use irloom_base::Emit;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Status};

const FIRST_FLOAT: u16 = 240;

/// The inline floats in the order of their codes: as text, and as half, bfloat, single and double.
const FLOATS: [(&str, u16, u16, u32, u64); 9] = [
    ("0.5", 0x3800, 0x3f00, 0x3f00_0000, 0x3fe0 << 48),
    ("-0.5", 0xb800, 0xbf00, 0xbf00_0000, 0xbfe0 << 48),
    ("1.0", 0x3c00, 0x3f80, 0x3f80_0000, 0x3ff0 << 48),
    ("-1.0", 0xbc00, 0xbf80, 0xbf80_0000, 0xbff0 << 48),
    ("2.0", 0x4000, 0x4000, 0x4000_0000, 0x4000 << 48),
    ("-2.0", 0xc000, 0xc000, 0xc000_0000, 0xc000 << 48),
    ("4.0", 0x4400, 0x4080, 0x4080_0000, 0x4010 << 48),
    ("-4.0", 0xc400, 0xc080, 0xc080_0000, 0xc010 << 48),
    ("0.15915494", 0x3118, 0x3e22, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

impl Type {
    /// The bits of one value that an integer has to fit.
    pub(super) fn bits(self) -> u32 {
        match self {
            Self::I16 | Self::F16 | Self::Bf16 => 16,
            Self::I64 | Self::F64 => 64,
            _ => 32,
        }
    }

    /// The bits of the inline float with this index.
    fn float(self, index: usize) -> i64 {
        let (_, half, brain, single, double) = FLOATS[index];
        match self {
            Self::F16 | Self::PairF16 => half.into(),
            Self::SplatF16 => i64::from(half) * 0x1_0001,
            Self::Bf16 | Self::PairBf16 => brain.into(),
            Self::I16 | Self::B32 | Self::PairI16 => single.into(),
            Self::I64 | Self::F64 => double as i64,
        }
    }

    /// `value` without the bits that the operand ignores, with a sign and without.
    #[inline]
    fn narrow(self, value: i64) -> (i64, i64) {
        match self {
            Self::F16 | Self::Bf16 => ((value as i16).into(), (value as u16).into()),
            Self::I64 | Self::F64 => (value, value),
            _ => ((value as i32).into(), (value as u32).into()),
        }
    }

    /// The code of the inline constant with these bits.
    #[inline]
    pub(super) fn inline_code(self, target: &Target, value: i64) -> Option<u16> {
        match self.narrow(value) {
            (small @ 0..=64, _) => Some(128 + small as u16),
            (small @ -16..0, _) => Some(192 + -small as u16),
            (_, bits) => {
                let count = FLOATS.len() - usize::from(!target.has(Has::INVERSE_2PI));
                (0..count).find(|&index| self.float(index) == bits).map(|index| FIRST_FLOAT + index as u16)
            }
        }
    }

    /// The bits of the inline constant with this code.
    pub(super) fn inline_value(self, code: u16) -> Option<i64> {
        match code {
            128..=192 => Some(i64::from(code) - 128),
            193..=208 => Some(192 - i64::from(code)),
            FIRST_FLOAT..=248 => Some(self.float(usize::from(code - FIRST_FLOAT))),
            _ => None,
        }
    }

    /// The bits of `value` in this type, unless it overflows or underflows there.
    pub(super) fn convert(self, value: f64) -> Option<i64> {
        fn to<F: Float>(value: f64) -> Option<i64>
        where
            Double: FloatConvert<F>,
        {
            let result = FloatConvert::<F>::convert(Double::from_bits(value.to_bits().into()), &mut false);
            (!result.status.intersects(Status::OVERFLOW | Status::UNDERFLOW)).then(|| result.value.to_bits() as i64)
        }
        match self {
            Self::I64 | Self::F64 => Some(value.to_bits() as i64),
            // 1/2π is cut off as a bfloat, not rounded.
            Self::Bf16 | Self::PairBf16 if value == 0.159_154_94 => Some(self.float(8)),
            Self::Bf16 | Self::PairBf16 => to::<BFloat>(value),
            Self::F16 | Self::PairF16 | Self::SplatF16 => to::<Half>(value),
            Self::I16 => to::<Half>(value).and(to::<Single>(value)),
            Self::B32 | Self::PairI16 => to::<Single>(value),
        }
    }
}

/// Whether `value` fits `bits` bits, with a sign or without.
#[inline]
pub fn fits(value: i64, bits: u32) -> bool {
    bits >= 64 || (-1 << (bits - 1)..1 << bits).contains(&value)
}

pub fn print_inline(ty: Type, code: u16, out: &mut Vec<u8>) {
    match code {
        248 if ty.bits() == 64 => out.put("0.15915494309189532"),
        FIRST_FLOAT.. => out.put(FLOATS[usize::from(code - FIRST_FLOAT)].0),
        _ => out.put_int(ty.inline_value(code).unwrap_or_default()),
    }
}

/// What a 16-bit integer operand reads when it is given an inline float.
pub fn inline_half(code: u16) -> Option<u16> {
    FLOATS.get(usize::from(code.wrapping_sub(FIRST_FLOAT))).map(|row| row.1)
}

pub fn print_hex(value: u64, out: &mut Vec<u8>) {
    out.put("0x");
    out.put_hex(value, 1);
}
