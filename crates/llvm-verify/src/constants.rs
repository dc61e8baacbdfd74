//! The forms of constants and types.

use crate::checker::Checker;
use crate::facts::Role;
use crate::finding::{Subject, Verdict};
use irloom_llvm_ir::{BlockId, ConstId, ConstantKind, Expr, Opcode, TypeId, typing};
use rustc_hash::FxHashSet;
use std::ops::Range;

impl Checker<'_> {
    /// Notes the constants of a batch that have a fault.
    pub fn check_constants(&mut self, batch: Range<usize>) {
        for &id in &self.facts.compound[batch] {
            if self.check_constant(id).is_err() {
                self.results.faulty_constants.push(id);
            }
        }
    }

    /// Reports each at its first user. One that nothing uses does not count.
    pub fn report_constants(&mut self, faulty: &FxHashSet<ConstId>) {
        let (mut seen, mut pending) = (FxHashSet::default(), Vec::new());
        let mut search = |checker: &mut Self, user: Subject, root: ConstId| {
            pending.push(root);
            while let Some(constant) = pending.pop() {
                if seen.insert(constant) {
                    pending.extend(checker.constant(constant).operands());
                    if faulty.contains(&constant) {
                        checker.run(user, |checker| checker.check_constant(constant));
                    }
                }
            }
        };
        for (id, global) in self.module.globals() {
            global.constants().for_each(|constant| search(self, Subject::Global(id), constant));
            let Some(body) = global.body() else { continue };
            for (inst, details) in body.insts() {
                let constants = body.operands(details).iter().filter_map(|operand| operand.as_constant());
                constants.for_each(|constant| search(self, Subject::Inst(id, inst), constant));
            }
        }
    }

    /// Reports each type that no text could spell at its first user. Only a module that was built can have one.
    pub fn check_types(&mut self) {
        let (module, mut seen) = (self.module, FxHashSet::default());
        if module.types.iter().all(|(ty, _)| typing::is_well_formed(module, ty)) {
            return;
        }
        for (id, global) in module.globals() {
            let mut pending = vec![(Subject::Global(id), global.value_type)];
            for (body, (inst, details)) in
                global.body().into_iter().flat_map(|body| body.insts().map(move |one| (body, one)))
            {
                let has_element = matches!(details.opcode, Opcode::Alloca | Opcode::GetElementPtr);
                let operands = body.operands(details).iter().map(|&operand| body.type_of(operand, module));
                let types = operands.chain([details.ty]).chain(has_element.then(|| details.element_type()));
                pending.extend(types.map(|ty| (Subject::Inst(id, inst), ty)));
            }
            pending.reverse();
            while let Some((user, ty)) = pending.pop() {
                if seen.insert(ty) {
                    pending.extend(module.types.children(ty).map(|child| (user, child)));
                    self.run(user, |checker| {
                        let (is_valid, shown) = (typing::is_well_formed(module, ty), || checker.show(ty));
                        match user {
                            Subject::Global(_) => require!(is_valid, GlobalType, "{} is no valid type", shown()),
                            _ => require!(is_valid, OperandType, "{} is no valid type", shown()),
                        }
                        Ok(())
                    });
                }
            }
        }
    }

    fn check_constant(&mut self, id: ConstId) -> Verdict {
        let (ty, kind) = (self.module.constants[id].ty, self.constant(id));
        let suits = typing::form_suits_type(self.module, &self.module.constants[id]);
        require!(suits, Constant, "a constant does not have the form of its type, {}", self.show(ty));
        kind.operands().iter().try_for_each(|&operand| self.check_is_value(operand))?;
        match kind {
            ConstantKind::Expr(expr) => self.check_expression(ty, expr),
            ConstantKind::PtrAuth(parts) => self.check_signed_pointer(ty, *parts),
            ConstantKind::BlockAddress(_, block) => {
                require!(*block != BlockId::ENTRY, EntryBlock, "the address of an entry block cannot be taken");
                Ok(())
            }
            ConstantKind::Aggregate(members) => {
                let count = self.types.member_count(ty);
                require!(
                    count == Some(members.len() as u64),
                    Constant,
                    "{} cannot have {} members",
                    self.show(ty),
                    members.len()
                );
                (0..).zip(members).try_for_each(|(index, &member)| {
                    let found = self.module.constants[member].ty;
                    let fits = self.types.member(ty, index) == Some(found);
                    require!(fits, Constant, "member {index} of {} cannot be {}", self.show(ty), self.show(found));
                    Ok(())
                })
            }
            _ => Ok(()),
        }
    }

    /// Refuses the constants that are no ordinary values.
    #[inline]
    pub fn check_is_value(&self, constant: ConstId) -> Verdict {
        match self.facts.role(constant) {
            Role::Plain => Ok(()),
            Role::InlineAsm => refuse!(InlineAsm, "inline assembly has no address, and can only be called"),
            Role::SpecialList => {
                refuse!(SpecialGlobal, "a list such as `@llvm.used` is for the linker, and cannot be used")
            }
            Role::Intrinsic(index) => {
                let name = self.show_global(self.facts.intrinsics[index as usize].global);
                refuse!(IntrinsicUse, "the intrinsic {name} has no address, and can only be called")
            }
        }
    }

    fn check_expression(&mut self, ty: TypeId, expr: &Expr) -> Verdict {
        let constants = &self.module.constants;
        match (expr.opcode, &expr.operands[..]) {
            (opcode, &[value]) if opcode.is_cast() => self.check_cast(opcode, constants[value].ty, ty),
            (Opcode::GetElementPtr, &[base, ref indices @ ..]) if !indices.is_empty() => {
                let indices = indices.iter().map(|&index| (constants[index].ty, Some(index)));
                self.sized(expr.element_type, "getelementptr")?;
                require!(
                    expr.in_range.is_none_or(|(start, end)| start < end),
                    Constant,
                    "`inrange` has to end after it starts"
                );
                self.check_indices(expr.element_type, constants[base].ty, indices, ty)
            }
            _ => Ok(()),
        }
    }

    fn check_signed_pointer(
        &self,
        ty: TypeId,
        [pointer, key, discriminator, address, symbol]: [ConstId; 5],
    ) -> Verdict {
        let constants = &self.module.constants;
        let is_pointer = |part: ConstId| self.types.is_ptr(constants[part].ty);
        require!(
            is_pointer(pointer) && constants[pointer].ty == ty,
            Constant,
            "`ptrauth` signs a pointer of its own type"
        );
        require!(self.int_width(key) == Some(32), Constant, "the key of `ptrauth` must be an `i32` number");
        require!(
            self.int_width(discriminator) == Some(64),
            Constant,
            "the discriminator of `ptrauth` must be an `i64` number"
        );
        require!(is_pointer(address), Constant, "the address discriminator of `ptrauth` must be a pointer");
        let is_symbol =
            matches!(self.constant(symbol), ConstantKind::Global(_) | ConstantKind::Zero | ConstantKind::Unresolved);
        require!(
            is_pointer(symbol) && is_symbol,
            Constant,
            "the deactivation symbol of `ptrauth` must be a global or `null`"
        );
        Ok(())
    }
}
