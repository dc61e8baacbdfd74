//! The rules of MFMA and WMMA.

use super::{Checked, Rules, broken};
use crate::isa::{Dialect, Instruction, What};
use crate::table::{Role, Traits};
use crate::target::Has;

impl Rules<'_> {
    pub(super) fn matrix(&self) -> Checked {
        let it = self.it;
        if it.form.is(Traits::SIZED_BY_FORMAT) {
            for (source, format) in [(Role::Src0, Role::FormatA), (Role::Src1, Role::FormatB)] {
                let wanted = matrix_words(it, format);
                if let Some(source) = it.find(source).filter(|source| source.slot.size != wanted) {
                    let rule = format!("in format {} this matrix takes {wanted} registers", it.value(format));
                    return broken(
                        source,
                        "matrix-size",
                        rule,
                        "formats 0 and 1 have 8 bits, 2 and 3 have 6, and 4 has 4",
                    );
                }
            }
        }
        if !it.form.is(Traits::MATRIX) {
            return Ok(());
        }
        match (it.find(Role::Dst), it.find(Role::Src0), it.find(Role::Src2)) {
            (_, Some(source), None) if source.is_scalar_register() && !self.target.has(Has::GFX90A) => broken(
                source,
                "accumulator",
                "before gfx90a, an accumulator cannot take a scalar register",
                "go through a VGPR",
            ),
            (_, _, Some(sum)) if sum.what == What::Inline && self.target.has(Has::MFMA_CONSTANT_BUG) => broken(
                sum,
                "mfma",
                "on this target an MFMA misreads a constant here",
                "write it to the accumulators first",
            ),
            (Some(result), _, Some(sum))
                if sum.what == What::Register
                    && result.slot.size > 4
                    && (self.dialect == Dialect::Exact || !it.form.is(Traits::SIZED_BY_FORMAT))
                    && (1..result.slot.size.into()).contains(&result.code.abs_diff(sum.code)) =>
            {
                let help = "use the very same registers, or none of them";
                broken(sum, "mfma", "this operand overlaps the destination in part", help)
            }
            _ => Ok(()),
        }
    }
}

/// How many registers a matrix takes in the format that the modifier `format` gives it.
pub fn matrix_words(it: &Instruction, format: Role) -> u8 {
    let bits = match it.value(format) {
        2 | 3 => 6,
        4 => 4,
        _ => 8,
    };
    if it.form.is(Traits::WMMA) { 2 * bits } else { bits }
}
