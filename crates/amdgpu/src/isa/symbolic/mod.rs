//! The operands with a small language of their own. Each file reads and prints one of them.

pub mod cache_policy;
pub mod counters;
pub mod dpp;
pub mod format;
pub mod graphics;
pub mod hardware_register;
pub mod image;
pub mod message;
pub mod swizzle;
pub mod version;

use super::encode::Reader;
use crate::syntax::Parsed;
use crate::table::Slot;
use irloom_base::Emit;

pub const PARAMETERS: &[&str] = &["p10", "p20", "p0"];
const INDEX_MODES: &[&str] = &["SRC0", "SRC1", "SRC2", "DST"];

/// The names of a [`Kind::Choice`](crate::table::Kind::Choice), in the order of their values.
pub fn choices(slot: &Slot) -> &'static [&'static str] {
    match slot.name.get() {
        "dst_unused" => &["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"],
        "matrix_a_fmt" | "matrix_b_fmt" => {
            &["MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6", "MATRIX_FMT_BF6", "MATRIX_FMT_FP4"]
        }
        "matrix_a_scale" | "matrix_b_scale" => &["MATRIX_SCALE_ROW0", "MATRIX_SCALE_ROW1"],
        "matrix_a_scale_fmt" | "matrix_b_scale_fmt" => {
            &["MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3", "MATRIX_SCALE_FMT_E4M3"]
        }
        _ => &["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"],
    }
}

/// Prints `count` numbers of `width` bits each, the lowest first, with commas between.
pub fn print_elements(value: i64, count: u32, width: u32, out: &mut Vec<u8>) {
    for index in 0..count {
        out.put(if index == 0 { "" } else { "," });
        out.put_int(value >> (index * width) & ((1 << width) - 1));
    }
}

/// Prints `[1,0,1]`.
pub fn print_list(value: i64, count: u32, width: u32, out: &mut Vec<u8>) {
    out.push(b'[');
    print_elements(value, count, width, out);
    out.push(b']');
}

pub fn print_index_mode(value: i64, out: &mut Vec<u8>) {
    if value >> INDEX_MODES.len() != 0 {
        return super::constant::print_hex(value as u64, out);
    }
    let modes: Vec<_> =
        INDEX_MODES.iter().zip(0..).filter(|(_, bit)| value >> bit & 1 == 1).map(|(name, _)| *name).collect();
    out.put(&format!("gpr_idx({})", modes.join(",")));
}

impl Reader<'_, '_> {
    pub(super) fn index_mode(&mut self) -> Parsed<i64> {
        if !self.text.eat_pair("gpr_idx", b'(') {
            return self.text.bounded(self.scope, "the index mode", 0, 15);
        }
        let mut modes = 0;
        while if modes == 0 { self.text.peek() != b')' } else { self.text.eat(b',') } {
            let start = self.text.at;
            let mode = 1 << self.text.choice("an index mode", INDEX_MODES)?;
            if modes & mode != 0 {
                return self.repeated(start);
            }
            modes |= mode;
        }
        self.text.expect(b')').map(|()| modes)
    }

    #[cold]
    fn repeated<T>(&mut self, start: usize) -> Parsed<T> {
        self.text.fail(start, "repeated", "this is given twice")
    }
}
