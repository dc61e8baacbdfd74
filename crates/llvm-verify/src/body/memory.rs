//! Stack space, addresses, loads, stores and atomics.

use super::{Has, Walk};
use crate::checker::Checker;
use crate::finding::{Explain, Verdict};
use crate::type_facts::Holds;
use irloom_llvm_ir::{Arch, Atomic, ConstId, Inst, Opcode, Ordering, RmwOp, Type, TypeId, Value, typing};

/// Where the stack lies on AMD's GPUs.
const AMDGPU_PRIVATE_SPACE: u32 = 5;

impl Checker<'_> {
    /// Checks a `getelementptr`. Each index is its type, with its id if it is a constant.
    #[inline]
    pub fn check_indices(
        &mut self,
        element: TypeId,
        base: TypeId,
        indices: impl Iterator<Item = (TypeId, Option<ConstId>)> + Clone,
        result: TypeId,
    ) -> Verdict {
        require!(
            self.is_pointers(base),
            OperandType,
            "`getelementptr` starts from a pointer, not from {}",
            self.show(base)
        );
        let mut shape = base;
        for (ty, _) in indices.clone().filter(|&(ty, _)| ty != TypeId::I32 && ty != TypeId::I64) {
            require!(self.is_ints(ty), Index, "an index must be an integer, not {}", self.show(ty));
            if self.types.is_vector(ty) {
                let fits = !self.types.is_vector(shape) || self.same_shape(shape, ty);
                require!(fits, Index, "{} and {} differ in length", self.show(shape), self.show(ty));
                shape = self.types.shaped_like(ty, self.types.scalar(base));
            }
        }
        if let Err(position) = typing::indexed_type(self.module, element, indices.skip(1).map(|(_, id)| id)) {
            let fault = fault!(Index, "index {} reaches no member of {}", position + 2, self.show(element));
            return Err(fault.help("the first index steps over whole values; a struct's index is an `i32` constant"));
        }
        self.check_result(Opcode::GetElementPtr, result, shape)
    }
}

impl Walk<'_, '_> {
    pub(super) fn check_alloca(&mut self, inst: Inst) -> Verdict {
        let ([count], ty) = (self.operands(inst)?, inst.element_type());
        self.sized(ty, "alloca")?;
        require!(
            !self.holds(ty, Holds::NOT_LOCAL),
            Alloca,
            "{} holds a target type that cannot lie on the stack",
            self.show(ty)
        );
        let found = self.type_of(count);
        require!(
            self.types.is_int(found),
            OperandType,
            "the count of `alloca` must be an integer, not {}",
            self.show(found)
        );
        let space = need!(
            self.types.address_space(inst.ty),
            ResultType,
            "`alloca` gives a pointer, not {}",
            self.show(inst.ty)
        );
        let fits = !matches!(self.facts.arch, Arch::AmdGcn | Arch::R600) || space == AMDGPU_PRIVATE_SPACE;
        require!(fits, Alloca, "on AMDGPU the stack is in address space {AMDGPU_PRIVATE_SPACE}, not {space}");
        if inst.is_swifterror() {
            self.has |= Has::SWIFT_ERROR;
            require!(
                self.types.is_ptr(ty) && self.number(count) == Some(1),
                SwiftError,
                "a `swifterror` slot holds just one pointer"
            );
        }
        Ok(())
    }

    pub(super) fn check_address(&mut self, inst: Inst) -> Verdict {
        let (&base, indices) =
            need!(self.body.operands(inst).split_first(), Operand, "`getelementptr` needs a pointer");
        let element = inst.element_type();
        if self.sized(element, "getelementptr")?.is_scalable {
            require!(
                self.types.fields(element).is_none(),
                Index,
                "the fields of {} have no fixed offsets",
                self.show(element)
            );
        }
        let (base, module, body) = (self.type_of(base), self.module, self.body);
        let indices = indices.iter().map(|&index| (body.type_of(index, module), index.as_constant()));
        self.check_indices(element, base, indices, inst.ty)
    }

    #[inline]
    fn check_pointer(&self, inst: Inst, address: Value) -> Verdict {
        let ty = self.type_of(address);
        let fits = ty == TypeId::PTR || self.types.is_ptr(ty);
        require!(fits, OperandType, "the address of `{}` must be a pointer, not {}", inst.opcode, self.show(ty));
        Ok(())
    }

    #[inline]
    pub(super) fn check_load(&mut self, inst: Inst) -> Verdict {
        let [address] = self.operands(inst)?;
        self.check_access(inst, address, inst.ty, Ordering::Release)
    }

    #[inline]
    pub(super) fn check_store(&mut self, inst: Inst) -> Verdict {
        let [value, address] = self.operands(inst)?;
        self.check_access(inst, address, self.type_of(value), Ordering::Acquire)
    }

    /// Checks a load or a store. `other_way` is the ordering that only the other of the two can have.
    #[inline]
    fn check_access(&mut self, inst: Inst, address: Value, ty: TypeId, other_way: Ordering) -> Verdict {
        self.check_pointer(inst, address)?;
        self.sized(ty, inst.opcode.keyword())?;
        let Some(Atomic { ordering, .. }) = self.body.atomic(inst) else { return Ok(()) };
        require!(
            ordering != other_way && ordering != Ordering::AcqRel,
            Atomic,
            "a `{}` cannot be `{ordering}`",
            inst.opcode
        );
        let fits = self.is_ints(ty) || self.is_floats(ty) || self.is_pointers(ty);
        require!(fits, Atomic, "an atomic access takes numbers and pointers, not {}", self.show(ty));
        self.check_atomic_size(ty)
    }

    fn check_atomic_size(&mut self, ty: TypeId) -> Verdict {
        let bits = self.sized(ty, "atomic")?.bits;
        require!(
            bits >= 8 && bits.is_power_of_two(),
            Atomic,
            "an atomic access must be a power of two bytes wide, not {bits} bits"
        );
        Ok(())
    }

    fn ordered(&self, inst: Inst) -> Verdict<Atomic> {
        let atomic = self.body.atomic(inst).filter(|atomic| atomic.ordering != Ordering::Unordered);
        Ok(need!(atomic, Atomic, "`{}` cannot be `unordered`", inst.opcode))
    }

    pub(super) fn check_fence(&self, inst: Inst) -> Verdict {
        self.operands::<0>(inst)?;
        require!(self.ordered(inst)?.ordering != Ordering::Monotonic, Atomic, "`fence` cannot be `monotonic`");
        Ok(())
    }

    pub(super) fn check_compare_exchange(&mut self, inst: Inst) -> Verdict<TypeId> {
        let [address, expected, new] = self.operands(inst)?;
        let (failure, ty) = (self.ordered(inst)?.failure, self.same_type(inst, expected, new)?);
        let fits = matches!(failure, Ordering::Monotonic | Ordering::Acquire | Ordering::SeqCst);
        require!(fits, Atomic, "a `cmpxchg` that fails only reads, so that ordering cannot be `{failure}`");
        self.check_pointer(inst, address)?;
        let fits = self.types.is_int(ty) || self.types.is_ptr(ty);
        require!(fits, Atomic, "`cmpxchg` works on an integer or a pointer, not on {}", self.show(ty));
        self.check_atomic_size(ty)?;
        Ok(self.types.structure(&[ty, TypeId::I1]))
    }

    pub(super) fn check_read_modify_write(&mut self, inst: Inst) -> Verdict<TypeId> {
        use RmwOp::*;
        let [address, value] = self.operands(inst)?;
        let (operation, ty) = (self.ordered(inst)?.operation, self.type_of(value));
        self.check_pointer(inst, address)?;
        let (fits, what) = match operation {
            Xchg => (self.types.is_int(ty) || ty.is_float() || self.types.is_ptr(ty), "a number or a pointer"),
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum => {
                let is_scalable = matches!(self.types[ty], Type::Vector { scalable: true, .. });
                (self.is_floats(ty) && !is_scalable, "a floating-point value or a fixed vector of them")
            }
            _ => (self.types.is_int(ty), "an integer"),
        };
        require!(fits, Atomic, "`atomicrmw {operation}` works on {what}, not on {}", self.show(ty));
        self.check_atomic_size(ty)?;
        Ok(ty)
    }
}
