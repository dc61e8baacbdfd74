//! The records of instructions.

use super::abbreviations::FUNCTION;
use super::function::FunctionWriter;
use crate::codes::{
    BUNDLE_METADATA, alloca_bit, binary_code, call_bit, cast_code, encode_flags, encode_signed, function as code,
};
use irloom_llvm_ir::{Atomic, Body, Call, EntityRef, Flags, Inst, Opcode, TailKind, Type, TypeId, Value, ValueKind};

impl FunctionWriter<'_> {
    /// The number of an operand that has to be a value. The verifier lets some be a block or metadata.
    #[inline(always)]
    fn value_number(&mut self, value: Value) -> u32 {
        if !matches!(value.kind(), ValueKind::Inst(_) | ValueKind::Constant(_) | ValueKind::Argument(_)) {
            self.has_stray_operand = true;
        }
        self.number(value)
    }

    /// The number of an operand's type. The plan may lack that of a block or of metadata.
    #[inline]
    pub fn type_number(&mut self, body: &Body, value: Value) -> u64 {
        let number = self.plan.types.number(body.type_of(value, self.module));
        self.has_stray_operand |= number.is_none();
        number.unwrap_or(0).into()
    }

    /// A value, counted back from the next.
    #[inline(always)]
    pub fn push_value(&mut self, value: Value) {
        let number = self.value_number(value);
        self.fields.push(self.next.wrapping_sub(number).into());
    }

    /// The same, followed by its type if it is still to come.
    #[inline(always)]
    fn push_typed(&mut self, body: &Body, value: Value) {
        let number = self.value_number(value);
        self.fields.push(self.next.wrapping_sub(number).into());
        if number >= self.next {
            let ty = self.type_number(body, value);
            self.fields.push(ty);
        }
    }

    #[inline(always)]
    fn push_type(&mut self, ty: TypeId) {
        self.fields.push(self.plan.ty(ty));
    }

    /// Blocks, or values by their numbers from the module's first.
    #[inline(always)]
    fn push_numbers(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.fields.push(self.number(value).into()));
    }

    /// The flags, which are left out when there are none.
    #[inline(always)]
    fn push_flags(&mut self, inst: Inst) {
        if !inst.flags.is_empty() {
            self.fields.push(encode_flags(inst.opcode, inst.flags));
        }
    }

    fn push_ordering(&mut self, atomic: Atomic) {
        self.fields.extend([atomic.ordering as u64, self.plan.scopes.number(&atomic.scope)]);
    }

    #[inline(always)]
    pub fn instruction(&mut self, body: &Body, inst: Inst) {
        use Opcode::*;
        let (operands, atomic) = (body.operands(inst), body.atomic(inst));
        let (align, volatile) = (u64::from(inst.align().log2()) + 1, u64::from(inst.flags.contains(Flags::VOLATILE)));
        self.fields.clear();
        let code = match (inst.opcode, operands) {
            (Load | Store, &[.., pointer]) => {
                self.push_typed(body, pointer);
                if inst.opcode == Load {
                    self.push_type(inst.ty)
                } else {
                    self.push_typed(body, operands[0])
                }
                self.fields.extend([align, volatile]);
                atomic.into_iter().for_each(|atomic| self.push_ordering(atomic));
                [[code::LOAD, code::ATOMIC_LOAD], [code::STORE, code::ATOMIC_STORE]][usize::from(inst.opcode == Store)]
                    [usize::from(atomic.is_some())]
            }
            (GetElementPtr, _) => {
                self.fields.extend([encode_flags(inst.opcode, inst.flags), self.plan.ty(inst.element_type())]);
                operands.iter().for_each(|&operand| self.push_typed(body, operand));
                code::GEP
            }
            (Br, &[condition, yes, no]) => {
                self.push_numbers(&[yes, no]);
                self.push_value(condition);
                code::BR
            }
            (Br, target) => {
                self.push_numbers(target);
                code::BR
            }
            (opcode, &[left, right]) if opcode.is_binary() || matches!(opcode, ICmp | FCmp) => {
                self.push_typed(body, left);
                self.push_value(right);
                self.fields.push(if opcode.is_binary() { binary_code(opcode) } else { inst.predicate().code().into() });
                self.push_flags(inst);
                if opcode.is_binary() { code::BINARY } else { code::COMPARE }
            }
            (opcode, &[value]) if opcode.is_cast() => {
                self.push_typed(body, value);
                self.fields.extend([self.plan.ty(inst.ty), cast_code(opcode)]);
                self.push_flags(inst);
                code::CAST
            }
            (Alloca, &[count]) => {
                let marks = (alloca_bit::INALLOCA * u64::from(inst.is_inalloca()))
                    | (alloca_bit::SWIFTERROR * u64::from(inst.is_swifterror()));
                let bits = align & 0x1f | align >> 5 << 8 | marks | alloca_bit::EXPLICIT_TYPE;
                let (count_type, count) = (self.type_number(body, count), self.value_number(count));
                self.fields.extend([self.plan.ty(inst.element_type()), count_type, count.into(), bits]);
                self.fields.extend(
                    self.module
                        .types
                        .address_space(inst.ty)
                        .filter(|&space| space != self.module.data_layout.alloca_space)
                        .map(u64::from),
                );
                code::ALLOCA
            }
            (Phi, _) => {
                self.push_type(inst.ty);
                for &[value, block] in operands.as_chunks().0 {
                    let number = self.value_number(value);
                    self.fields
                        .extend([encode_signed(i64::from(self.next) - i64::from(number)), self.number(block).into()]);
                }
                self.push_flags(inst);
                code::PHI
            }
            _ if let Some(call) = body.call(inst, &self.module.signatures) => self.call(body, inst, call),
            (CmpXchg | AtomicRmw, &[pointer, value, ref new @ ..]) if let Some(atomic) = atomic => {
                [pointer, value].into_iter().for_each(|operand| self.push_typed(body, operand));
                if let &[new] = new {
                    self.push_value(new)
                } else {
                    self.fields.push(atomic.operation as u64)
                }
                self.fields.push(volatile);
                self.push_ordering(atomic);
                self.fields.extend(
                    [atomic.failure as u64, atomic.weak.into()]
                        .into_iter()
                        .filter(|_| inst.opcode == CmpXchg)
                        .chain([align]),
                );
                if inst.opcode == CmpXchg { code::CMPXCHG } else { code::ATOMICRMW }
            }
            _ => self.rarer_instruction(body, inst),
        };
        FUNCTION.write(&mut self.stream, code, &self.fields);
    }

    #[inline(never)]
    fn rarer_instruction(&mut self, body: &Body, inst: Inst) -> u32 {
        use Opcode::*;
        let operands = body.operands(inst);
        match (inst.opcode, operands) {
            (Select | InsertElement | ShuffleVector, &[a, b, c]) => {
                let [first, second, third] = if inst.opcode == Select { [b, c, a] } else { [a, b, c] };
                self.push_typed(body, first);
                self.push_value(second);
                self.push_typed(body, third);
            }
            (Switch | IndirectBr | VaArg, &[value, ref rest @ ..]) => {
                let ty = self.type_number(body, value);
                self.fields.push(ty);
                self.push_value(value);
                if inst.opcode == VaArg { self.push_type(inst.ty) } else { self.push_numbers(rest) }
            }
            (CleanupRet | CatchRet | CatchSwitch, &[pad, ref blocks @ ..]) => {
                self.push_value(pad);
                self.fields.extend(
                    (inst.opcode == CatchSwitch)
                        .then(|| blocks.len().saturating_sub(inst.has_unwind_target().into()) as u64),
                );
                self.push_numbers(blocks);
            }
            (CatchPad | CleanupPad, &[parent, ref arguments @ ..]) => {
                self.push_value(parent);
                self.fields.push(arguments.len() as u64);
                arguments.iter().for_each(|&argument| self.push_typed(body, argument));
            }
            (LandingPad, clauses) => {
                self.fields.extend([self.plan.ty(inst.ty), inst.is_cleanup().into(), clauses.len() as u64]);
                for &clause in clauses {
                    self.fields.push(
                        matches!(self.module.types[body.type_of(clause, self.module)], Type::Array { .. }).into(),
                    );
                    self.push_typed(body, clause);
                }
            }
            _ => {
                operands.iter().for_each(|&operand| self.push_typed(body, operand));
                self.fields.extend(
                    body.indices(inst).iter().map(|&index| u64::from(index)).chain((inst.opcode == FNeg).then_some(0)),
                );
                body.atomic(inst).into_iter().for_each(|atomic| self.push_ordering(atomic));
            }
        }
        self.push_flags(inst);
        match inst.opcode {
            Ret => code::RET,
            Resume => code::RESUME,
            Switch => code::SWITCH,
            IndirectBr => code::INDIRECT_BR,
            Select => code::SELECT,
            ExtractElement => code::EXTRACT_ELEMENT,
            InsertElement => code::INSERT_ELEMENT,
            ShuffleVector => code::SHUFFLE,
            ExtractValue => code::EXTRACT_VALUE,
            InsertValue => code::INSERT_VALUE,
            FNeg => code::UNARY,
            Freeze => code::FREEZE,
            Fence => code::FENCE,
            VaArg => code::VA_ARG,
            LandingPad => code::LANDING_PAD,
            CleanupRet => code::CLEANUP_RET,
            CatchRet => code::CATCH_RET,
            CatchSwitch => code::CATCH_SWITCH,
            CatchPad => code::CATCH_PAD,
            CleanupPad => code::CLEANUP_PAD,
            _ => code::UNREACHABLE,
        }
    }

    /// An operand that may be metadata, whose number counts back from the next value as if it were one.
    fn push_metadata(&mut self, body: &Body, operand: Value) {
        self.fields.push(self.next.wrapping_sub(self.metadata_number(body, operand) as u32).into());
    }

    fn call(&mut self, body: &Body, inst: Inst, call: Call<'_>) -> u32 {
        let is_metadata = |operand: Value| !operand.is_local() && operand.as_constant().is_none();
        for (tag, inputs) in call.bundles() {
            self.fields.push(self.plan.bundle_tags.number(&tag));
            for &input in inputs {
                self.fields.extend(is_metadata(input).then_some(BUNDLE_METADATA));
                if is_metadata(input) { self.push_metadata(body, input) } else { self.push_typed(body, input) }
            }
            self.stream.record(code::BUNDLE, &self.fields);
            self.fields.clear();
        }
        let (signature, flags) = (call.signature, encode_flags(inst.opcode, inst.flags));
        let convention = u64::from(signature.convention.0);
        self.fields.push(self.plan.signature_lists[inst.signature().index()].into());
        let code = match (inst.opcode, call.targets) {
            (Opcode::Invoke, targets) => {
                self.fields.push(convention | call_bit::INVOKE_EXPLICIT_TYPE);
                self.push_numbers(targets);
                code::INVOKE
            }
            (Opcode::CallBr, &[default, ref indirect @ ..]) => {
                self.fields.extend([
                    convention << 1 | call_bit::EXPLICIT_TYPE,
                    self.number(default).into(),
                    indirect.len() as u64,
                ]);
                self.push_numbers(indirect);
                code::CALL_BR
            }
            _ => {
                let tail = inst.tail().map_or(0, |tail| match tail {
                    TailKind::Tail => call_bit::TAIL,
                    TailKind::MustTail => call_bit::TAIL | call_bit::MUST_TAIL,
                    TailKind::NoTail => call_bit::NO_TAIL,
                });
                self.fields.push(
                    convention << 1 | tail | call_bit::EXPLICIT_TYPE | if flags == 0 { 0 } else { call_bit::HAS_FLAGS },
                );
                self.push_flags(inst);
                code::CALL
            }
        };
        self.push_type(signature.ty);
        self.push_typed(body, call.callee);
        let params = self.module.types.function_parts(signature.ty).map_or(0, |parts| parts.1.len());
        for (position, &argument) in call.arguments.iter().enumerate() {
            match () {
                () if position >= params => self.push_typed(body, argument),
                () if is_metadata(argument) => self.push_metadata(body, argument),
                () => self.push_value(argument),
            }
        }
        code
    }
}
