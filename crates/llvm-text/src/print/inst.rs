//! Instructions. An invalid one is printed with whatever operands it has.

use super::printer::Printer;
use irloom_base::Emit;
use irloom_llvm_ir::{Atomic, Body, Inst, Opcode, Type, TypeId, Value};

/// What starts each further line of an instruction.
pub const CONTINUATION: &str = "\n          ";

impl Printer<'_> {
    #[inline(always)]
    pub fn instruction(&mut self, body: &Body, inst: Inst) {
        use Opcode::*;
        let (operands, atomic) = (body.operands(inst), body.atomic(inst));
        if let Some(call) = body.call(inst, &self.module.signatures) {
            return self.call(body, inst, call);
        }
        self.put(inst.opcode.keyword());
        if let Some(atomic) = atomic {
            self.put_if(matches!(inst.opcode, Load | Store), " atomic");
            self.put_if(atomic.weak, " weak");
        }
        self.flags(inst.flags);
        match (inst.opcode, operands) {
            (Load | GetElementPtr, _) => {
                self.put(" ");
                self.ty(if inst.opcode == Load { inst.ty } else { inst.element_type() });
                self.put(",");
                self.typed_operands(body, operands);
            }
            (Alloca, _) => self.alloca(body, inst),
            (ICmp | FCmp, &[left, right]) => {
                self.put(" ");
                self.put(inst.predicate().keyword());
                self.pair(body, left, right);
            }
            (opcode, &[left, right]) if opcode.is_binary() => self.pair(body, left, right),
            (opcode, _) if opcode.is_cast() || opcode == VaArg => {
                self.typed_operands(body, operands);
                self.put(if opcode == VaArg { ", " } else { " to " });
                self.ty(inst.ty);
            }
            (Ret, []) => self.put(" void"),
            (Phi, _) => self.phi(body, inst.ty, operands),
            (Switch, [_, _, cases @ ..]) => {
                self.typed_operands(body, &operands[..2]);
                self.put(" [");
                for case in cases.chunks(2) {
                    self.put("\n   ");
                    self.typed_operands(body, case);
                }
                self.put("\n  ]");
            }
            (IndirectBr, [_, targets @ ..]) => {
                self.typed_operands(body, &operands[..1]);
                self.bracketed_operands(body, ", [", targets);
            }
            (ShuffleVector, &[_, _, mask]) if let Some(mask) = mask.as_constant() => {
                self.typed_operands(body, &operands[..2]);
                self.put(", ");
                self.mask(mask);
            }
            (LandingPad | CleanupRet | CatchRet | CatchSwitch | CatchPad | CleanupPad, _) => {
                self.exception_handling(body, inst)
            }
            _ => {
                if let Some(atomic) = atomic.filter(|_| inst.opcode == AtomicRmw) {
                    self.put(" ");
                    self.put(atomic.operation.keyword());
                }
                self.typed_operands(body, operands);
                for &index in body.indices(inst) {
                    self.put(", ");
                    self.out.put_int(index);
                }
            }
        }
        if let Some(atomic) = atomic {
            self.orderings(inst.opcode, atomic);
        }
        if matches!(inst.opcode, Load | Store | CmpXchg | AtomicRmw) {
            self.alignment(inst);
        }
    }

    /// ` T a, T b…`
    #[inline]
    fn typed_operands(&mut self, body: &Body, operands: &[Value]) {
        self.put_if(!operands.is_empty(), " ");
        self.separated(", ", operands, |this, &operand| this.typed_value(body, operand));
    }

    pub fn bracketed_operands(&mut self, body: &Body, open: &str, operands: &[Value]) {
        self.put(open);
        self.separated(", ", operands, |this, &operand| this.typed_value(body, operand));
        self.put("]");
    }

    /// ` T a, b`
    #[inline]
    fn pair(&mut self, body: &Body, left: Value, right: Value) {
        self.put(" ");
        self.typed_value(body, left);
        self.put(", ");
        self.value(body, right);
    }

    #[inline(always)]
    fn alignment(&mut self, inst: Inst) {
        self.put(", align ");
        self.out.put_int(inst.align().bytes());
    }

    fn alloca(&mut self, body: &Body, inst: Inst) {
        let constants = &self.module.constants;
        self.put_if(inst.is_inalloca(), " inalloca");
        self.put_if(inst.is_swifterror(), " swifterror");
        self.put(" ");
        self.ty(inst.element_type());
        let is_one = |count: &Value| {
            count
                .as_constant()
                .is_some_and(|count| constants[count].ty == TypeId::I32 && constants.as_i64(count) == Some(1))
        };
        if !body.operands(inst).iter().all(is_one) {
            self.put(",");
            self.typed_operands(body, body.operands(inst));
        }
        self.alignment(inst);
        self.address_space(", ", inst.ty != TypeId::PTR, self.module.types.address_space(inst.ty).unwrap_or(0));
    }

    fn phi(&mut self, body: &Body, ty: TypeId, operands: &[Value]) {
        self.put(" ");
        self.ty(ty);
        self.put(" ");
        self.separated(", ", operands.as_chunks().0, |this, &[value, block]| {
            this.put("[ ");
            this.value(body, value);
            this.put(", ");
            this.value(body, block);
            this.put(" ]");
        });
    }

    fn orderings(&mut self, opcode: Opcode, atomic: Atomic) {
        self.optional_string(" syncscope(", atomic.scope);
        self.put(if atomic.scope.is_empty() { " " } else { ") " });
        self.put(atomic.ordering.keyword());
        if opcode == Opcode::CmpXchg {
            self.put(" ");
            self.put(atomic.failure.keyword());
        }
    }

    fn exception_handling(&mut self, body: &Body, inst: Inst) {
        if inst.opcode == Opcode::LandingPad {
            return self.landing_pad(body, inst);
        }
        let Some((&pad, mut rest)) = body.operands(inst).split_first() else { return };
        self.put(if inst.ty == TypeId::VOID { " from " } else { " within " });
        self.value(body, pad);
        let unwind = match inst.opcode {
            Opcode::CleanupRet => rest.first(),
            Opcode::CatchSwitch => {
                let unwind = if inst.has_unwind_target() { rest.split_off_last() } else { None };
                self.bracketed_operands(body, " [", rest);
                unwind
            }
            Opcode::CatchRet => {
                self.put(" to");
                return self.typed_operands(body, rest);
            }
            _ => return self.bracketed_operands(body, " [", rest),
        };
        self.put(" unwind ");
        match unwind {
            Some(&target) => self.typed_value(body, target),
            None => self.put("to caller"),
        }
    }

    fn landing_pad(&mut self, body: &Body, inst: Inst) {
        self.put(" ");
        self.ty(inst.ty);
        if inst.is_cleanup() {
            self.put(CONTINUATION);
            self.put("cleanup");
        }
        for &clause in body.operands(inst) {
            self.put(CONTINUATION);
            self.put(if let Type::Array { .. } = self.module.types[body.type_of(clause, self.module)] {
                "filter "
            } else {
                "catch "
            });
            self.typed_value(body, clause);
        }
    }
}
