//! Calls of inline assembly, against its constraints.

use super::constraints::{self, Constraint, Kind};
use super::{CallSite, Walk};
use crate::finding::Verdict;
use crate::functions::Prototype;
use irloom_llvm_ir::{AttrKind, InlineAsm, Opcode, TypeId};

impl<'m> Walk<'_, 'm> {
    pub(super) fn check_inline_asm(&self, site: &CallSite<'m>, prototype: Prototype, asm: &InlineAsm) -> Verdict {
        require!(
            asm.ty == prototype.ty,
            InlineAsm,
            "the assembly has the type {}, and is called with another",
            self.show(asm.ty)
        );
        require!(!prototype.variadic, InlineAsm, "inline assembly cannot be variadic");
        let all = constraints::parse(&self.module.strings[asm.constraints])
            .map_err(|position| fault!(InlineAsm, "constraint {} is malformed", position + 1))?;
        check_order(&all)?;

        let outputs = all.iter().filter(|one| one.kind == Kind::Output && !one.is_indirect).count();
        let fits = match (outputs, self.types.fields(prototype.result)) {
            (0, _) => prototype.result == TypeId::VOID,
            (1, fields) => fields.is_none(),
            (_, fields) => fields.is_some_and(|fields| fields.len() == outputs),
        };
        require!(
            fits,
            InlineAsm,
            "the result {} does not suit the number of outputs, {outputs}",
            self.show(prototype.result)
        );

        let taking = all.iter().filter(|one| one.has_argument());
        let (wanted, given) = (taking.clone().count(), site.arguments.len());
        require!(wanted == given, InlineAsm, "the constraints take {wanted} arguments, but the call has {given}");
        for (position, (constraint, &ty)) in taking.zip(prototype.params).enumerate() {
            let (number, has_type) = (position + 1, self.argument_has(site, position, AttrKind::ElementType));
            if constraint.is_indirect {
                let fits = self.types.is_ptr(ty) && has_type;
                require!(fits, InlineAsm, "argument {number} is indirect, so it must be a pointer with `elementtype`");
            } else {
                require!(!has_type, InlineAsm, "argument {number} is not indirect, so it cannot have `elementtype`");
            }
        }

        let labels = all.iter().filter(|one| one.kind == Kind::Label).count();
        if site.inst.opcode == Opcode::CallBr {
            let targets = site.targets.len().saturating_sub(1);
            require!(
                labels == targets,
                InlineAsm,
                "there are {labels} label constraints for {targets} indirect targets"
            );
            require!(!asm.can_unwind, InlineAsm, "the assembly of a `callbr` cannot unwind");
        } else {
            require!(labels == 0, InlineAsm, "only `callbr` can have label constraints");
        }
        Ok(())
    }
}

fn check_order(all: &[Constraint]) -> Verdict {
    let stage = |one: &Constraint| match one.kind {
        Kind::Output => 0,
        Kind::Input | Kind::Label => 1,
        Kind::Clobber => 2,
    };
    require!(
        all.is_sorted_by_key(stage),
        InlineAsm,
        "the constraints must be outputs, then inputs and labels, then clobbers"
    );
    Ok(())
}
