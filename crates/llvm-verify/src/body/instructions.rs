//! The types that each instruction takes and gives.

use super::Walk;
use crate::checker::Checker;
use crate::finding::Verdict;
use irloom_llvm_ir::{BlockId, ConstantKind, Flags, Inst, InstId, Opcode, TypeId, Value, typing};

/// What a cast does, for the message when it cannot.
fn cast_rule(opcode: Opcode) -> &'static str {
    use Opcode::*;
    match opcode {
        Trunc => "it makes integers narrower",
        ZExt | SExt => "it makes integers wider",
        FpTrunc => "it makes floating-point values narrower",
        FpExt => "it makes floating-point values wider",
        FpToUi | FpToSi => "it turns floating-point values into integers",
        UiToFp | SiToFp => "it turns integers into floating-point values",
        PtrToInt | PtrToAddr => "it turns pointers into integers",
        IntToPtr => "it turns integers into pointers",
        AddrSpaceCast => "it moves pointers to another address space",
        _ => "it keeps the size, takes no aggregates, and turns pointers only into pointers of their address space",
    }
}

impl Checker<'_> {
    pub fn check_cast(&self, opcode: Opcode, from: TypeId, to: TypeId) -> Verdict {
        if !typing::is_valid_cast(self.types, opcode, from, to) {
            let keeps_shape = opcode == Opcode::BitCast || self.same_shape(from, to);
            let rule = if keeps_shape { cast_rule(opcode) } else { "it keeps the number of elements" };
            refuse!(Cast, "`{opcode}` cannot turn {} into {}: {rule}", self.show(from), self.show(to));
        }
        if opcode == Opcode::PtrToAddr
            && let Some(bits) = self.address_bits(from)
        {
            let fits = self.types.int_bits(self.types.scalar(to)) == Some(bits);
            require!(fits, Cast, "`ptrtoaddr` must give the address at its full width, which is {bits} bits");
        }
        Ok(())
    }

    #[inline]
    pub fn check_result(&self, opcode: Opcode, found: TypeId, wanted: TypeId) -> Verdict {
        require!(found == wanted, ResultType, "this `{opcode}` gives {}, not {}", self.show(wanted), self.show(found));
        Ok(())
    }
}

impl<'m> Walk<'_, 'm> {
    /// Checks anything but the phis that start a block.
    #[inline]
    pub(super) fn check_instruction(&mut self, block: BlockId, id: InstId, inst: Inst) -> Verdict {
        use Opcode::*;
        self.check_flags(inst)?;
        let result = match inst.opcode {
            Load => return self.check_load(inst),
            GetElementPtr => return self.check_address(inst),
            Alloca => return self.check_alloca(inst),
            Call | Invoke | CallBr => return self.check_call(block, id, inst),
            LandingPad => return self.check_landing_pad(block, id, inst),
            Phi => refuse!(Phi, "phis must come before the other instructions of their block"),
            Store => self.check_store(inst).map(|()| TypeId::VOID),
            Fence => self.check_fence(inst).map(|()| TypeId::VOID),
            CmpXchg => self.check_compare_exchange(inst),
            AtomicRmw => self.check_read_modify_write(inst),

            Br => self.check_branch(inst).map(|()| TypeId::VOID),
            Ret => self.check_return(inst).map(|()| TypeId::VOID),
            Switch => self.check_switch(inst).map(|()| TypeId::VOID),
            IndirectBr => self.check_indirect_branch(inst).map(|()| TypeId::VOID),
            Unreachable => self.operands(inst).map(|[]| TypeId::VOID),
            Resume => self.check_resume(id, inst).map(|()| TypeId::VOID),
            CatchRet | CleanupRet => self.check_funclet_return(inst).map(|()| TypeId::VOID),
            CatchSwitch | CatchPad | CleanupPad => self.check_funclet_pad(block, id, inst).map(|()| TypeId::TOKEN),

            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor => {
                self.check_uniform::<2>(inst, "integers", Checker::is_ints)
            }
            FAdd | FSub | FMul | FDiv | FRem => {
                self.check_uniform::<2>(inst, "floating-point values", Checker::is_floats)
            }
            FNeg => self.check_uniform::<1>(inst, "floating-point values", Checker::is_floats),
            ICmp | FCmp => self.check_compare(inst),
            Trunc | ZExt | SExt | FpToUi | FpToSi | UiToFp | SiToFp | FpTrunc | FpExt | PtrToInt | PtrToAddr
            | IntToPtr | BitCast | AddrSpaceCast => {
                let [value] = self.operands(inst)?;
                return self.check_cast(inst.opcode, self.type_of(value), inst.ty);
            }
            Select => self.check_select(inst),
            Freeze => self.operands(inst).map(|[value]| self.type_of(value)),
            VaArg => self.check_va_arg(inst),
            ExtractElement | InsertElement => self.check_element_access(inst),
            ShuffleVector => self.check_shuffle(inst),
            ExtractValue | InsertValue => self.check_member_access(inst),
        };
        if matches!(inst.opcode, VaArg | Resume) {
            let is_value = self.body.operands(inst).iter().all(|&operand| self.type_of(operand) != TypeId::METADATA);
            require!(is_value, OperandType, "`{}` cannot take metadata", inst.opcode);
        }
        require!(inst.ty != TypeId::METADATA, ResultType, "an instruction cannot give `metadata`");
        self.check_result(inst.opcode, inst.ty, result?)
    }

    #[inline]
    pub(super) fn check_flags(&self, inst: Inst) -> Verdict {
        let Inst { opcode, flags, ty, .. } = inst;
        require!(opcode.allowed_flags().contains(flags), Flags, "`{opcode}` has a flag that is for other instructions");
        if flags.intersects(Flags::FAST) && matches!(opcode, Opcode::Call | Opcode::Phi | Opcode::Select) {
            require!(
                irloom_llvm_ir::typing::is_made_of_floats(self.types, ty),
                Flags,
                "fast-math flags need a floating-point result, not {}",
                self.show(ty)
            );
        }
        Ok(())
    }

    /// The one type of all the operands, which has to pass `fits`.
    #[inline]
    fn check_uniform<const N: usize>(
        &self,
        inst: Inst,
        what: &str,
        fits: impl Fn(&Checker<'m>, TypeId) -> bool,
    ) -> Verdict<TypeId> {
        let operands = self.operands::<N>(inst)?;
        let ty = self.same_type(inst, operands[0], operands[N - 1])?;
        require!(fits(self, ty), OperandType, "`{}` works on {what}, not on {}", inst.opcode, self.show(ty));
        Ok(ty)
    }

    #[inline]
    pub(super) fn same_type(&self, inst: Inst, first: Value, second: Value) -> Verdict<TypeId> {
        let (first, second, opcode) = (self.type_of(first), self.type_of(second), inst.opcode);
        require!(
            first == second,
            OperandType,
            "`{opcode}` needs values of one type, not {} and {}",
            self.show(first),
            self.show(second)
        );
        Ok(first)
    }

    fn check_compare(&self, inst: Inst) -> Verdict<TypeId> {
        require!(
            inst.predicate().opcode() == inst.opcode,
            Flags,
            "`{}` has the other comparison's predicate",
            inst.opcode
        );
        let ty = if inst.opcode == Opcode::ICmp {
            self.check_uniform::<2>(inst, "integers and pointers", |checker, ty| {
                checker.is_ints(ty) || checker.is_pointers(ty)
            })?
        } else {
            self.check_uniform::<2>(inst, "floating-point values", Checker::is_floats)?
        };
        Ok(self.types.shaped_like(ty, TypeId::I1))
    }

    fn check_select(&self, inst: Inst) -> Verdict<TypeId> {
        let [condition, yes, no] = self.operands(inst)?;
        let (condition, ty) = (self.type_of(condition), self.same_type(inst, yes, no)?);
        require!(ty != TypeId::TOKEN, OperandType, "`select` cannot choose between tokens");
        let fits = condition == TypeId::I1 || condition == self.types.shaped_like(ty, TypeId::I1);
        require!(fits, OperandType, "a condition of {} cannot select {}", self.show(condition), self.show(ty));
        Ok(ty)
    }

    fn check_va_arg(&self, inst: Inst) -> Verdict<TypeId> {
        self.operands::<1>(inst)?;
        require!(self.types.is_first_class(inst.ty), ResultType, "`va_arg` cannot give {}", self.show(inst.ty));
        Ok(inst.ty)
    }

    fn check_element_access(&self, inst: Inst) -> Verdict<TypeId> {
        let (opcode, (vector, element, index)) = match inst.opcode {
            Opcode::ExtractElement => (inst.opcode, self.operands(inst).map(|[vector, index]| (vector, None, index))?),
            _ => (inst.opcode, self.operands(inst).map(|[vector, element, index]| (vector, Some(element), index))?),
        };
        let (vector, index) = (self.type_of(vector), self.type_of(index));
        require!(
            self.types.is_vector(vector),
            OperandType,
            "`{opcode}` works on a vector, not on {}",
            self.show(vector)
        );
        require!(
            self.types.is_int(index),
            Index,
            "the index of `{opcode}` must be an integer, not {}",
            self.show(index)
        );
        let Some(element) = element.map(|element| self.type_of(element)) else { return Ok(self.types.scalar(vector)) };
        let fits = element == self.types.scalar(vector);
        require!(fits, OperandType, "{} cannot be an element of {}", self.show(element), self.show(vector));
        Ok(vector)
    }

    fn check_shuffle(&self, inst: Inst) -> Verdict<TypeId> {
        let [first, second, mask] = self.operands(inst)?;
        let (ty, mask_type) = (self.same_type(inst, first, second)?, self.type_of(mask));
        let (len, scalable) = need!(
            self.types.vector_shape(ty),
            OperandType,
            "`shufflevector` works on vectors, not on {}",
            self.show(ty)
        );
        let fits = self.types.scalar(mask_type) == TypeId::I32
            && self.types.vector_shape(mask_type).is_some_and(|shape| shape.1 == scalable);
        require!(fits, OperandType, "{} cannot be the mask for {}", self.show(mask_type), self.show(ty));
        let picks = match mask.as_constant().map(|mask| self.constant(mask)) {
            Some(ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison) => &[],
            _ if scalable => {
                refuse!(Index, "the mask for scalable vectors must be `zeroinitializer`, `undef` or `poison`")
            }
            Some(kind @ (ConstantKind::Aggregate(_) | ConstantKind::Splat(_))) => kind.operands(),
            _ => refuse!(Index, "the mask of `shufflevector` must be a constant vector"),
        };
        let count = 2 * u64::from(len);
        let fits =
            |&pick| self.module.constants.is_undefined(pick) || self.unsigned(pick).is_some_and(|pick| pick < count);
        require!(picks.iter().all(fits), Index, "each element of the mask must be below {count}, or `poison`");
        Ok(self.types.shaped_like(mask_type, self.types.scalar(ty)))
    }

    fn check_member_access(&self, inst: Inst) -> Verdict<TypeId> {
        let (aggregate, value) = match inst.opcode {
            Opcode::ExtractValue => self.operands(inst).map(|[aggregate]| (aggregate, None))?,
            _ => self.operands(inst).map(|[aggregate, value]| (aggregate, Some(value)))?,
        };
        let (aggregate, indices) = (self.type_of(aggregate), self.body.indices(inst));
        let member = typing::member_at(self.types, aggregate, indices).filter(|_| !indices.is_empty());
        let member = need!(member, Index, "the indices {indices:?} reach no member of {}", self.show(aggregate));
        let Some(found) = value.map(|value| self.type_of(value)) else { return Ok(member) };
        require!(found == member, OperandType, "the member is {}, not {}", self.show(member), self.show(found));
        Ok(aggregate)
    }
}
