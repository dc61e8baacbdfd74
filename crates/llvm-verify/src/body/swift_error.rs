//! `swifterror` slots, which live in a register and so have no address to pass around.

use super::{Has, Walk};
use crate::finding::{Explain, Verdict};
use irloom_llvm_ir::{AttrKind, InstId, Opcode, Value, ValueKind};

impl Walk<'_, '_> {
    pub(super) fn is_swift_error(&self, value: Value) -> bool {
        match value.kind() {
            ValueKind::Argument(position) => self.parameter_has(position, AttrKind::SwiftError),
            _ => self.defined_by(value, Opcode::Alloca).is_some_and(|alloca| alloca.is_swifterror()),
        }
    }

    /// Whether a parameter of the function itself has an attribute.
    pub fn parameter_has(&self, position: u32, kind: AttrKind) -> bool {
        self.module.attrs[self.function.attrs.param(position as usize)].has(kind)
    }

    pub(super) fn check_swift_errors(&mut self) {
        let mut positions = 0..self.function.attrs.params().len() as u32;
        if self.has.contains(Has::SWIFT_ERROR)
            || positions.any(|position| self.parameter_has(position, AttrKind::SwiftError))
        {
            self.body.insts().for_each(|(id, _)| self.run_at(id, |walk| walk.check_swift_error_uses(id)));
        }
    }

    fn check_swift_error_uses(&self, id: InstId) -> Verdict {
        let inst = self.body[id];
        for (index, &slot) in
            self.body.operands(inst).iter().enumerate().filter(|&(_, &slot)| self.is_swift_error(slot))
        {
            let fault = match (inst.opcode, self.call_site(id)) {
                (Opcode::Load, _) => continue,
                (Opcode::Store, _) if index == 1 => continue,
                (Opcode::Call | Opcode::Invoke, Some(site)) => match index.checked_sub(1) {
                    Some(position)
                        if position < site.arguments.len()
                            && !self.argument_has(&site, position, AttrKind::SwiftError) =>
                    {
                        fault!(SwiftError, "argument {index} is a `swifterror` slot, and must be marked so")
                    }
                    _ => continue,
                },
                _ => fault!(SwiftError, "a `swifterror` slot can only be loaded from, stored to or passed on"),
            };
            return Err(slot.as_inst().into_iter().fold(fault, |fault, alloca| fault.see(self.at(alloca), "the slot")));
        }
        Ok(())
    }
}
