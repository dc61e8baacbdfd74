//! The instructions of exception handling.

use super::parser::{Parse, Parser};
use irloom_llvm_ir::{Inst, Opcode, Type, TypeId};
use irloom_llvm_upgrade::OldForm;

impl Parser<'_> {
    pub fn exception_handling(&mut self, opcode: Opcode) -> Parse<Inst> {
        if opcode == Opcode::LandingPad {
            return self.landing_pad();
        }
        let is_return = matches!(opcode, Opcode::CleanupRet | Opcode::CatchRet);
        self.expect_word(if is_return { "from" } else { "within" })?;
        if self.peek() != b'%' && (!self.at_word("none") || opcode == Opcode::CatchPad) && !is_return {
            return self.expected("the pad that this one lies within");
        }
        self.operand(TypeId::TOKEN)?;
        let inst = Inst::new(opcode, if is_return { TypeId::VOID } else { TypeId::TOKEN });
        match opcode {
            Opcode::CleanupRet => self.unwind_target().map(|_| inst),
            Opcode::CatchRet => self.expect_word("to").and_then(|()| self.label_operand()).map(|()| inst),
            Opcode::CatchSwitch => {
                self.list(*b"[]", Self::label_operand)?;
                self.unwind_target().map(|present| inst.with_unwind_target(present))
            }
            _ => self.list(*b"[]", Self::typed_argument).map(|()| inst),
        }
    }

    /// `unwind to caller` or `unwind label %block`. Says whether it was the latter.
    fn unwind_target(&mut self) -> Parse<bool> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            self.expect_word("caller").map(|()| false)
        } else {
            self.label_operand().map(|()| true)
        }
    }

    fn landing_pad(&mut self) -> Parse<Inst> {
        let ty = self.ty()?;
        if self.at_word("personality") {
            self.old_form(self.pos, OldForm::PersonalityOnPad)?;
            self.expect_word("personality")?;
            self.patterns.is_one_off = true;
            self.old_personality = Some(self.typed_constant()?);
        }
        let inst = Inst::new(Opcode::LandingPad, ty).with_cleanup(self.eat_word("cleanup"));
        loop {
            let (at, is_filter) = (self.pos, self.eat_word("filter"));
            if !is_filter && !self.eat_word("catch") {
                return Ok(inst);
            }
            let clause = self.typed_constant()?;
            if matches!(self.module.types[self.module.constants[clause].ty], Type::Array { .. }) != is_filter {
                return self.fail(at, "landingpad-clause", "`filter` takes an array, and `catch` anything else");
            }
            self.operands.push(clause.into());
        }
    }
}
