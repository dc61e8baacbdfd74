//! The rules for selecting parts of registers and other lanes: `op_sel`, SDWA and DPP.

use super::{Checked, Rules, broken};
use crate::isa::symbolic::dpp;
use crate::isa::{Dialect, Marks, What, get_bit, register};
use crate::table::{Flags, Kind, NO_BIT, Role, Traits};
use crate::target::Has;

impl Rules<'_> {
    /// `op_sel` and its like.
    pub(super) fn selections(&self) -> Checked {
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
        for half in halves.filter(|half| half.slot.high != NO_BIT) {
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

    pub(super) fn sdwa(&self) -> Checked {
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

    pub(super) fn dpp(&self) -> Checked {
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
}
