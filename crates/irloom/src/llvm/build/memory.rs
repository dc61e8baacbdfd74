//! The instructions that touch memory. Each takes its alignment from the data layout.

use super::{Builder, Built, require};
use irloom_llvm_ir::layout::{Layout, Layouts};
use irloom_llvm_ir::{Align, Atomic, BuildError, Inst, Opcode, Ordering, RmwOp, StringId, TypeId, Value, typing};

/// Memory. [`set_align`](Self::set_align), [`set_flags`](Self::set_flags) and [`set_atomic`](Self::set_atomic) give
/// the rest.
impl Builder<'_> {
    fn layout(&self, ty: TypeId) -> Built<Layout> {
        let layout = Layouts::new(self.module).of(self.known_type(ty)?);
        layout.ok_or_else(|| BuildError::new(format!("{} has no size", self.show(ty))))
    }

    pub(super) fn pointer(&self, value: impl Into<Value>) -> Built {
        let value = value.into();
        let ty = self.type_of(value)?;
        require!(self.module.types.is_ptr(ty), "an address has to be a pointer, not {}", self.show(ty));
        Ok(value)
    }

    /// `alloca` of one `ty`.
    pub fn alloca(&mut self, ty: TypeId) -> Built {
        self.alloca_array(ty, self.int(TypeId::I32, 1)?)
    }

    /// `alloca` of `count` times `ty`.
    pub fn alloca_array(&mut self, ty: TypeId, count: impl Into<Value>) -> Built {
        let (count, types) = (count.into(), &self.module.types);
        require!(types.is_int(self.type_of(count)?), "the count of `alloca` has to be an integer");
        let inst = Inst::new(Opcode::Alloca, types.ptr(self.module.data_layout.alloca_space));
        self.push(inst.with_element_type(ty).with_align(self.layout(ty)?.preferred), &[count])
    }

    /// `load`
    pub fn load(&mut self, ty: TypeId, pointer: impl Into<Value>) -> Built {
        self.push(Inst::new(Opcode::Load, ty).with_align(self.layout(ty)?.abi), &[self.pointer(pointer)?])
    }

    /// `store`
    pub fn store(&mut self, value: impl Into<Value>, pointer: impl Into<Value>) -> Built {
        let value = value.into();
        let inst = Inst::new(Opcode::Store, TypeId::VOID).with_align(self.layout(self.type_of(value)?)?.abi);
        self.push(inst, &[value, self.pointer(pointer)?])
    }

    /// `getelementptr`
    pub fn gep(&mut self, element: TypeId, base: impl Into<Value>, indices: &[Value]) -> Built {
        let (base, types) = (base.into(), &self.module.types);
        let index_types = indices.iter().map(|&index| self.type_of(index)).collect::<Built<Vec<_>>>()?;
        let ty = typing::address_type(types, self.type_of(base)?, index_types.iter().copied());
        require!(types.is_ptr(types.scalar(ty)), "`getelementptr` cannot start from {}", self.show(ty));
        require!(index_types.iter().all(|&index| types.is_int(types.scalar(index))), "an index has to be an integer");
        let inner = indices.iter().skip(1).map(|index| index.as_constant());
        typing::indexed_type(self.module, self.known_type(element)?, inner).map_err(|position| {
            BuildError::new(format!("index {} reaches nothing in {}", position + 1, self.show(element)))
        })?;
        self.push(Inst::new(Opcode::GetElementPtr, ty).with_element_type(element), &[&[base], indices].concat())
    }

    /// `getelementptr inbounds nuw` of one field of the struct at `pointer`.
    pub fn field_address(&mut self, structure: TypeId, pointer: impl Into<Value>, field: u32) -> Built {
        use irloom_llvm_ir::Flags;
        let indices = [self.int(TypeId::I32, 0)?, self.int(TypeId::I32, field.into())?];
        let address = self.gep(structure, pointer, &indices)?;
        self.set_flags(address, Flags::INBOUNDS | Flags::NUW)
    }

    /// `va_arg`
    pub fn va_arg(&mut self, list: impl Into<Value>, ty: TypeId) -> Built {
        self.push(Inst::new(Opcode::VaArg, self.value_type(ty)?), &[self.pointer(list)?])
    }

    /// `fence`
    pub fn fence(&mut self, ordering: Ordering) -> Built {
        let inst = self.editor.with_atomic(Inst::new(Opcode::Fence, TypeId::VOID), system_wide(ordering));
        self.push(inst, &[])
    }

    /// `cmpxchg`
    pub fn cmpxchg(
        &mut self,
        pointer: impl Into<Value>,
        expected: impl Into<Value>,
        new: impl Into<Value>,
        success: Ordering,
        failure: Ordering,
    ) -> Built {
        let expected = expected.into();
        let ty = self.type_of(expected)?;
        let operands = [self.pointer(pointer)?, expected, self.typed(new, ty, "the new value of `cmpxchg`")?];
        let align = self.natural_align(ty)?;
        let inst = Inst::new(Opcode::CmpXchg, self.module.types.structure(&[ty, TypeId::I1])).with_align(align);
        let inst = self.editor.with_atomic(inst, Atomic { failure, ..system_wide(success) });
        self.push(inst, &operands)
    }

    /// `atomicrmw`
    pub fn atomic_rmw(
        &mut self,
        operation: RmwOp,
        pointer: impl Into<Value>,
        value: impl Into<Value>,
        ordering: Ordering,
    ) -> Built {
        let operands = [self.pointer(pointer)?, value.into()];
        let ty = self.type_of(operands[1])?;
        let inst = Inst::new(Opcode::AtomicRmw, ty).with_align(self.natural_align(ty)?);
        let inst = self.editor.with_atomic(inst, Atomic { operation, ..system_wide(ordering) });
        self.push(inst, &operands)
    }

    fn natural_align(&self, ty: TypeId) -> Built<Align> {
        let align = Align::from_bytes(self.layout(ty)?.store_size());
        align.ok_or_else(|| BuildError::new(format!("{} cannot be atomic: its size is no power of two", self.show(ty))))
    }
}

fn system_wide(ordering: Ordering) -> Atomic {
    Atomic::new(StringId::EMPTY, ordering)
}
