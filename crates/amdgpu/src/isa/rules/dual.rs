//! The register banks of dual instructions.

use super::{Checked, Rules, broken};
use crate::table::{Kind, Role, Traits};
use crate::target::Has;

impl Rules<'_> {
    pub(super) fn dual_banks(&self) -> Checked {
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
}
