//! The rules that tie an instruction's operands to one another.

use super::encode::{Dialect, Reader};
use super::operand::register_size;
use super::symbolic::{cache_policy, dpp};
use super::{Instruction, Marks, Operand, What, get_bit, register};
use crate::syntax::Fault;
use crate::table::{Banks, Encoding, Family, Flags, Image, Kind, Role, Traits, Type};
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

    /// `op_sel` and its like.
    fn selections(&self) -> Checked {
        let form = self.it.form;
        if self.it.find(Role::OpSel).is_none() && self.it.find(Role::Negate).is_none() {
            return Ok(());
        }
        let lists = self.it.operands().iter().filter(|operand| operand.slot.kind == Kind::BitList);
        for list in lists.filter(|list| list.what != What::Absent) {
            let (name, slot) = (list.slot.name.get(), list.slot);
            let unheld =
                list.value & !i64::from(slot.field.held()) & !(i64::from(self.it.accumulates_halves(slot)) << 2);
            let refused = match slot.role {
                Role::Negate if form.is(Traits::DOT | Traits::WMMA) => list.value & 7 & !i64::from(slot.limit),
                Role::OpSel if form.is(Traits::DOT) && !form.is(Traits::PACKED) && self.target.generation >= 11 => {
                    list.value & 3
                }
                Role::OpSel if self.it.mnemonic().starts_with("v_permlane") => list.value & !3,
                Role::OpSel | Role::OpSelHi if form.is(Traits::DOT) && self.target.has(Has::GFX940) => {
                    list.value | i64::from(slot.role == Role::OpSelHi)
                }
                _ => 0,
            } | if self.dialect == Dialect::Exact && slot.role != Role::OpSelHi { unheld } else { 0 };
            if refused != 0 {
                let rule = format!("this instruction cannot set element {} of `{name}`", refused.trailing_zeros());
                return broken(list, "op-sel", rule, "the elements count from 0: the sources, then the destination");
            }
        }
        self.halves()?;
        self.packed_scalars()
    }

    /// A register's `.l` or `.h` is the same bit as its element of `op_sel`.
    fn halves(&self) -> Checked {
        let Some(list) = self.it.find(Role::OpSel).filter(|list| list.value != 0) else { return Ok(()) };
        let mut selected = [0; 5];
        list.slot.field.deposit(list.value as u32, &mut selected);
        let halves =
            self.it.operands().iter().filter(|operand| operand.slot.is(Flags::HALF) && operand.vector().is_some());
        for half in halves.filter(|half| half.slot.high != crate::table::NO_BIT) {
            if half.marks.contains(Marks::HIGH) != get_bit(&selected, half.slot.high) {
                return broken(
                    half,
                    "op-sel",
                    "`op_sel` selects the other half of this register",
                    "leave `op_sel` out",
                );
            }
        }
        Ok(())
    }

    fn packed_scalars(&self) -> Checked {
        if !self.it.form.is(Traits::PACKED_F32) || self.target.generation < 12 {
            return Ok(());
        }
        for (role, element) in [Role::Src0, Role::Src1, Role::Src2].into_iter().zip(0..) {
            if let Some(source) = self
                .it
                .find(role)
                .filter(|source| source.is_scalar_register() && source.code != register::null(self.target))
                && (!register::trap_codes(self.target).contains(&source.code) || self.dialect == Dialect::Exact)
                && (self.it.value(Role::OpSel) | self.it.value(Role::OpSelHi)) >> element & 1 == 1
            {
                let help = "clear its elements of `op_sel` and `op_sel_hi`, or copy the pair to VGPRs";
                return broken(source, "op-sel", "a packed operation reads only the low word of a scalar pair", help);
            }
        }
        Ok(())
    }

    fn sdwa(&self) -> Checked {
        const WHOLE: i64 = 6;
        let form = self.it.form;
        match (self.it.find(Role::DstSel), self.it.find(Role::Src0)) {
            (Some(selection), _) if form.is(Traits::WHOLE_DESTINATION) && selection.value != WHOLE => broken(
                selection,
                "sdwa",
                "an accumulating instruction writes its whole destination",
                "use `dst_sel:DWORD`",
            ),
            (_, Some(source)) if source.vector().is_none() && self.it.mnemonic().starts_with("v_movrels") => {
                broken(source, "sdwa", "this source is indexed by `m0`, so it must be a VGPR", "")
            }
            _ => Ok(()),
        }
    }

    fn dpp(&self) -> Checked {
        if let Some(source) = self.it.find(Role::Src0)
            && self.it.form.is(Traits::DOUBLE_UNIT)
            && !self.target.has(Has::DOUBLE_DPP)
            && (source.slot.size == 2 || self.dialect == Dialect::Exact)
        {
            let rule = format!("on {} the double-precision unit has no DPP", self.target.name());
            return broken(source, "dpp", rule, "move the source with `v_mov_b32` first");
        }
        if let Some(control) = self.it.of_kind(Kind::DppControl)
            && self.it.form.is(Traits::DOUBLE_UNIT)
            && self.target.has(Has::DOUBLE_DPP)
            && control.value & !15 != dpp::ROW_SHARE
        {
            let name = if self.target.generation >= 10 { "row_share" } else { "row_newbcast" };
            let help = "move the source with `v_mov_b32` first";
            return broken(control, "dpp", format!("the double-precision unit has `{name}` as its only control"), help);
        }
        match self.it.find(Role::Src1) {
            Some(source) if source.vector().is_none() && !self.target.has(Has::SCALAR_DPP_SOURCE) => broken(
                source,
                "dpp",
                "with DPP, the second source must be a VGPR before gfx1150",
                "copy it to one first",
            ),
            _ => Ok(()),
        }
    }

    fn matrix(&self) -> Checked {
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

    fn dual_banks(&self) -> Checked {
        let (it, form) = (self.it, self.it.form);
        let wide = form.is(Traits::WIDE);
        let constant_at =
            |from: u8| it.operands().get(usize::from(from)).is_some_and(|next| next.slot.kind == Kind::Literal);
        // The destination and the three sources of one half, as the register file sees them.
        let half = |roles: [Role; 4], accumulates| {
            let [result, first, second, third] = roles.map(|role| it.find(role));
            match () {
                () if form.is(accumulates) => [result, first, second, result],
                () if constant_at(it.roles[roles[1] as usize]) => [result, first, None, second],
                () => [result, first, second, third],
            }
        };
        let x = half([Role::Dst, Role::Src0, Role::Src1, Role::Src2], Traits::ACCUMULATES_X);
        let y = half([Role::DstY, Role::Src0Y, Role::Src1Y, Role::Src2Y], Traits::ACCUMULATES_Y);
        for (index, pair) in x.into_iter().zip(y).enumerate() {
            let (Some(x), Some(y)) = pair else { continue };
            let (Some(a), Some(b)) = (x.vector(), y.vector()) else { continue };
            let (a_size, b_size) = (u16::from(x.slot.size), u16::from(y.slot.size));
            let banks = if index == 0 || index == 3 && !wide { 2 } else { 4 };
            let shared = (a..a + a_size).any(|a| (b..b + b_size).any(|b| a % banks == b % banks));
            let excused = (a, a_size) == (b, b_size) && self.target.has(Has::GFX1250)
                || form.is(Traits::TWO_MOVES) && self.target.generation >= 12;
            match index {
                0 if wide && a < b + b_size && b < a + a_size => {
                    return broken(y, "dual-banks", "the two halves write the same register", "give each its own");
                }
                0 if !wide && shared => {
                    return broken(
                        y,
                        "dual-banks",
                        "one destination must be even and the other odd",
                        "renumber one of them",
                    );
                }
                1.. if shared && !excused => {
                    let rule = format!(
                        "`v{a}` and `v{b}` lie in one bank, which only one half can read as source {}",
                        index - 1
                    );
                    return broken(y, "dual-banks", rule, format!("their numbers must differ modulo {banks}"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn data_banks(&self) -> Checked {
        let is_data =
            |operand: &&Operand| operand.slot.banks.contains(Banks::ACCUMULATOR) && operand.what == What::Register;
        let mut data = self.it.operands().iter().filter(is_data);
        let first = data.next().map(|first| first.code >> 8);
        data.find(|other| Some(other.code >> 8) != first).map_or(Ok(()), |other| {
            broken(other, "accumulator", "the data and the result must all be VGPRs or all be accumulators", "")
        })
    }

    fn returning(&self) -> Checked {
        let form = self.it.form;
        match self.it.operands().last().filter(|last| form.is(Traits::ATOMIC) && last.slot.kind == Kind::CachePolicy) {
            Some(policy) if (policy.value & cache_policy::RETURN != 0) != form.is(Traits::RETURNS) => {
                let name = cache_policy::return_name(form, self.target);
                let rule = format!("an atomic operation has `{name}` exactly when it has a destination");
                broken(policy, "cache-policy", rule, "give both for the old value, or neither")
            }
            _ => Ok(()),
        }
    }

    fn image(&self) -> Checked {
        let (it, image) = (self.it, self.it.image());
        let address = it.operands().iter().find(|operand| operand.slot.role == Role::Address);
        let Some(address) = address else { return Ok(()) };
        let Some(dmask) = it.find(Role::Dmask) else {
            if it.find(Role::A16).is_some_and(|a16| (a16.value != 0) != image.contains(Image::A16)) {
                return broken(address, "image-address", "the size of this address does not agree with `a16`", "");
            }
            return Ok(());
        };
        let wanted = it.image_data_words(self.target);
        if let Some(data) = it.find(Role::Data).filter(|data| data.slot.size != wanted) {
            let rule = format!("the modifiers call for {wanted} data registers, not {}", data.slot.size);
            let help =
                "each bit of `dmask` takes one (a gather takes four), `d16` packs two in one, and `tfe` adds one";
            return broken(data, "image-data", rule, help);
        }
        let (given, listed) = (address_words(it.form), address.slot.is(Flags::OPENS));
        if let Some(wanted) = it.image_address_words(self.target)
            && given != wanted
            && (listed || !matches!((wanted, given), (5..=7, 8) | (13.., 16)))
        {
            let rule = format!("`dim` and `a16` call for {wanted} address registers, not {given}");
            return broken(
                address,
                "image-address",
                rule,
                "offset, bias, comparison, gradients, coordinates and level each count",
            );
        }
        if it.form.is(Traits::ATOMIC) && !matches!(dmask.value & 15, 1 | 3 | 15) {
            return broken(dmask, "image-data", "an atomic operation takes a `dmask` of 0x1, 0x3 or 0xf", "");
        } else if image.contains(Image::GATHER) && (dmask.value & 15).count_ones() != 1 {
            return broken(dmask, "image-data", "a gather reads one channel, so `dmask` must have one bit", "");
        }
        match it.of_kind(Kind::Dimension) {
            Some(dimension) if image.contains(Image::MSAA) && dimension.value < 6 => broken(
                dimension,
                "image-address",
                "this instruction reads multisampled images",
                "use `2D_MSAA` or `2D_MSAA_ARRAY`",
            ),
            _ => Ok(()),
        }
    }
}

/// The size of all the addresses of an image instruction.
pub(super) fn address_words(form: &crate::table::Form) -> u8 {
    form.slots().filter(|slot| slot.role == Role::Address).map(|slot| slot.size).sum()
}

/// How many registers a matrix takes in the format that the modifier `format` gives it.
pub(super) fn matrix_words(it: &Instruction, format: Role) -> u8 {
    let bits = match it.value(format) {
        2 | 3 => 6,
        4 => 4,
        _ => 8,
    };
    if it.form.is(Traits::WMMA) { 2 * bits } else { bits }
}
