//! The rules that tie an instruction's operands to one another.

mod dual;
mod matrix;
mod memory;
mod selection;

pub(super) use matrix::matrix_words;
pub(super) use memory::address_words;

use super::encode::{Dialect, Reader};
use super::operand::register_size;
use super::{Instruction, Operand, What, register};
use crate::syntax::Fault;
use crate::table::{Encoding, Family, Role, Traits, Type};
use crate::target::{Has, Target};
use irloom_base::Span;
use std::borrow::Cow;

/// A rule that does not hold: where the operand starts, the code, the rule, and the way out.
struct Broken(u32, &'static str, Cow<'static, str>, Cow<'static, str>);

type Checked = Result<(), Box<Broken>>;

#[cold]
fn broken(
    operand: &Operand,
    code: &'static str,
    rule: impl Into<Cow<'static, str>>,
    help: impl Into<Cow<'static, str>>,
) -> Checked {
    Err(Box::new(Broken(operand.at, code, rule.into(), help.into())))
}

struct Rules<'r> {
    it: &'r Instruction,
    target: &'r Target,
    dialect: Dialect,
}

/// Checks the instruction that was just read.
#[inline]
pub(super) fn check(reader: &mut Reader) -> Result<(), Box<Fault>> {
    if reader.instruction.form.family == Family::Export {
        pack_export(reader.instruction);
    }
    let rules = Rules { it: reader.instruction, target: reader.target, dialect: reader.dialect };
    rules.all().map_err(|broken| {
        let Broken(at, code, message, help) = *broken;
        let span = super::explain::operand_span(reader.text, at as usize).unwrap_or(Span::at(at));
        Box::new(Fault { span, code, message, help, expected: None })
    })
}

/// A compressed export is written `v0, v0, v1, v1`, but holds its two registers in the first two fields.
fn pack_export(it: &mut Instruction) {
    if it.value(Role::Compressed) == 0 {
        return;
    }
    let [first, _, second, _] = [1, 2, 3, 4].map(|index| it.operands[index]);
    it.operands[2] = Operand { slot: it.operands[2].slot, ..first };
    it.operands[4] = Operand { slot: it.operands[4].slot, ..second };
    let enabled = |operand: Operand| if operand.what == What::Register { 3 } else { 0 };
    it.words[0] = it.words[0] & !15 | enabled(first) | enabled(second) << 2;
    it.words[1] = u32::from(first.code & 255 | (second.code & 255) << 8);
}

impl Rules<'_> {
    #[inline]
    fn all(&self) -> Checked {
        let form = self.it.form;
        if self.it.literal_words > 0 {
            self.literals()?;
        }
        match form.family {
            Family::Scalar if form.is(Traits::NULL_ONLY) => self.null_only(),
            Family::Vector => self.vector(),
            Family::Dual => self.constant_bus().and_then(|()| self.dual_banks()),
            Family::Interpolation if form.is(Traits::WIDE) => self.constant_bus(),
            Family::Interpolation => self.selections(),
            Family::Ds => self.data_banks(),
            Family::Flat => self.data_banks().and_then(|()| self.returning()),
            Family::Image => self.image(),
            _ => Ok(()),
        }
    }

    /// The operands that are scalar registers or literals.
    #[inline]
    fn scalars(&self) -> impl Iterator<Item = &Operand> {
        let rests = std::iter::successors(Some(self.it.scalars), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| &self.it.operands[rest.trailing_zeros() as usize])
    }

    fn literals(&self) -> Checked {
        let mut literals = self.scalars().filter(|operand| operand.is_literal());
        let Some(first) = literals.next() else { return Ok(()) };
        if self.it.form.is(Traits::WIDE) && !self.target.has(Has::VOP3_LITERAL) {
            let rule = format!("on {} the 64-bit encoding takes no literal", self.target.name());
            return broken(first, "literal", rule, "move the value to a register first, or use an inline constant");
        }
        let differs = |other: &&Operand| {
            let bits = first.slot.ty.bits().max(other.slot.ty.bits());
            let word = |it: &Operand| {
                if it.slot.ty == Type::F64 && (it.what, it.code) == (What::Literal, super::LITERAL_32) {
                    it.value >> 32
                } else {
                    it.value
                }
            };
            [first.what, other.what].contains(&What::Symbolic)
                || first.code != other.code && (first.value != other.value || first.code != super::LITERAL_64)
                || (word(first) ^ word(other)) << (64 - if first.code == super::LITERAL_64 { 64 } else { bits.min(32) })
                    != 0
        };
        literals.find(differs).map_or(Ok(()), |other| {
            let help =
                "move one of them to a register first; only -16 to 64, ±0.5, ±1, ±2, ±4 and 1/2π need no literal";
            broken(other, "literal", "an instruction has room for one literal, and this is a second", help)
        })
    }

    fn null_only(&self) -> Checked {
        match self.it.operands().first() {
            Some(first) if self.target.generation >= 11 && first.code != register::null(self.target) => {
                broken(first, "operand", "from gfx11 on, this operand must be `null`", "give the count as the constant")
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn vector(&self) -> Checked {
        let form = self.it.form;
        if self.it.scalars != 0 {
            self.constant_bus()?;
        }
        if form.encoding == Encoding::E32 {
            return Ok(());
        }
        self.selections()?;
        match form.encoding {
            Encoding::Sdwa => self.sdwa(),
            Encoding::Dpp | Encoding::E64Dpp => self.dpp(),
            _ if form.is(Traits::MATRIX | Traits::WMMA) => self.matrix(),
            _ => Ok(()),
        }
    }

    fn constant_bus(&self) -> Checked {
        let (form, target) = (self.it.form, self.target);
        let is_narrow =
            form.is(Traits::NARROW_BUS) && (!target.has(Has::GFX1250) || self.it.mnemonic() == "v_lshlrev_b64");
        let limit = if target.generation >= 10 && !is_narrow { 2 } else { 1 };
        let mut read = [(0, 0); 8];
        let implied = match form {
            _ if form.is(Traits::READS_VCC) => Some((register::VCC, 2)),
            _ => form.is(Traits::READS_M0).then(|| (register::m0(target), 1)),
        };
        let mut count = implied.map_or(0, |register| {
            read[0] = register;
            1
        });
        for operand in self.scalars().filter(|operand| operand.slot.role != Role::Dst) {
            let size = register_size(operand.slot, target);
            let value = match operand.code {
                _ if operand.is_literal() => (operand.code, size.max(1)),
                register::LDS_DIRECT => {
                    self.lds_direct(operand)?;
                    continue;
                }
                code if code == register::null(target) => continue,
                code if code == register::m0(target)
                    && form.is(Traits::WRITES_LANE)
                    && operand.slot.role == Role::Src1 =>
                {
                    continue;
                }
                code @ 235.. => (code, 0),
                code => (code, size),
            };
            if read[..count].contains(&value) {
                continue;
            } else if count >= limit {
                let most = ["one scalar register or literal", "two scalar registers or literals"][limit - 1];
                let counted = if implied.is_some() { ", and its `vcc` or `m0` counts" } else { "" };
                let rule = format!("on {} this instruction reads at most {most}{counted}", target.name());
                return broken(operand, "constant-bus", rule, "copy this operand to a VGPR first, with `v_mov_b32`");
            }
            read[count] = value;
            count += 1;
        }
        Ok(())
    }

    fn lds_direct(&self, operand: &Operand) -> Checked {
        let form = self.it.form;
        let rule = if self.target.generation >= 11 || self.target.has(Has::GFX90A) {
            "this target has no `lds_direct`"
        } else if form.encoding == Encoding::Sdwa || form.is(Traits::REVERSED) {
            "`lds_direct` does not go with SDWA, or with swapped sources"
        } else if operand.slot.role != Role::Src0 {
            "only the first source can be `lds_direct`"
        } else {
            return Ok(());
        };
        broken(operand, "lds-direct", rule, "load the value into a VGPR first")
    }
}
