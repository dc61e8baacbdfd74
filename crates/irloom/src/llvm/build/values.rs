//! Constants, and the instructions that compute a value from their operands alone.

use super::{Builder, Built, require};
use irloom_llvm_ir::{BlockId, BuildError, Inst, Opcode, Predicate, TypeId, Value, typing};

/// Constants. [`Constants`](irloom_llvm_ir::Constants) has the others.
impl Builder<'_> {
    /// `value`, wrapped to the width of an integer type. For a vector of integers, each element is that.
    pub fn int(&self, ty: TypeId, value: i64) -> Built {
        let types = &self.module.types;
        require!(types.is_int(types.scalar(self.known_type(ty)?)), "{} is no integer type", self.show(ty));
        Ok(self.module.constants.int(types, ty, value).into())
    }

    /// The number of a floating-point type that is nearest to `value`. For a vector, each element is that.
    pub fn float(&self, ty: TypeId, value: f64) -> Built {
        let number = self.module.constants.float(&self.module.types, self.known_type(ty)?, value);
        number.map(Value::from).ok_or_else(|| BuildError::new(format!("{} is no floating-point type", self.show(ty))))
    }

    /// Zero, `null`, `none` or `zeroinitializer`.
    pub fn zero(&self, ty: TypeId) -> Built {
        Ok(self.module.constants.zero(&self.module.types, self.value_type(ty)?).into())
    }

    /// `poison`
    pub fn poison(&self, ty: TypeId) -> Built {
        Ok(self.module.constants.poison(self.value_type(ty)?).into())
    }

    /// `blockaddress(…)` of a block of this function.
    pub fn block_address(&mut self, block: BlockId) -> Built {
        let block = self.block(block)?;
        Ok(self.module.block_address(self.function, self.editor, block).into())
    }

    /// `metadata TYPE value`, as some intrinsics take it.
    pub fn as_metadata(&mut self, value: impl Into<Value>) -> Built {
        let value = value.into();
        self.value_type(self.type_of(value)?)?;
        Ok(self.editor.wrap(value))
    }

    /// `ty`, if a value that is computed or stored can have it.
    pub(super) fn value_type(&self, ty: TypeId) -> Built<TypeId> {
        let fits = self.module.types.is_first_class(self.known_type(ty)?);
        require!(fits && ty != TypeId::LABEL && ty != TypeId::METADATA, "no value can be {} here", self.show(ty));
        Ok(ty)
    }
}

macro_rules! shorthands {
    ($($name:ident => $opcode:ident,)*) => {$(
        #[doc = concat!("`", stringify!($name), "`")]
        pub fn $name(&mut self, left: impl Into<Value>, right: impl Into<Value>) -> Built {
            self.binary(Opcode::$opcode, left, right)
        }
    )*};
}

/// Arithmetic, comparisons and casts. [`set_flags`](Self::set_flags) adds `nsw`, `fast` and their like.
impl Builder<'_> {
    fn result_of(&self, opcode: Opcode, operands: &[Value], indices: &[u32]) -> Built<TypeId> {
        let types = operands.iter().map(|&operand| self.type_of(operand)).collect::<Built<Vec<_>>>()?;
        let mask = operands.last().and_then(|mask| mask.as_constant());
        typing::operation_type(self.module, opcode, &types, mask, indices).ok_or_else(|| {
            let types = types.iter().map(|&ty| self.show(ty)).collect::<Vec<_>>().join(", ");
            BuildError::new(match opcode {
                Opcode::ExtractValue | Opcode::InsertValue => format!("`{opcode}` cannot take {types} at {indices:?}"),
                Opcode::ShuffleVector => format!("`{opcode}` cannot take {types}, or its mask is out of range"),
                _ => format!("`{opcode}` cannot take {types}"),
            })
        })
    }

    fn operation(&mut self, opcode: Opcode, operands: &[Value], indices: &[u32]) -> Built {
        let inst = Inst::new(opcode, self.value_type(self.result_of(opcode, operands, indices)?)?);
        let inst = if indices.is_empty() { inst } else { self.editor.with_indices(inst, indices) };
        self.push(inst, operands)
    }

    /// Any instruction that [is binary](Opcode::is_binary).
    pub fn binary(&mut self, opcode: Opcode, left: impl Into<Value>, right: impl Into<Value>) -> Built {
        require!(opcode.is_binary(), "`{opcode}` is no binary operation");
        self.operation(opcode, &[left.into(), right.into()], &[])
    }

    shorthands! {
        add => Add, sub => Sub, mul => Mul, udiv => UDiv, sdiv => SDiv, urem => URem, srem => SRem,
        shl => Shl, lshr => LShr, ashr => AShr, and => And, or => Or, xor => Xor,
        fadd => FAdd, fsub => FSub, fmul => FMul, fdiv => FDiv, frem => FRem,
    }

    /// `fneg`
    pub fn fneg(&mut self, value: impl Into<Value>) -> Built {
        self.operation(Opcode::FNeg, &[value.into()], &[])
    }

    /// `icmp` or `fcmp`, as `predicate` says.
    pub fn compare(&mut self, predicate: Predicate, left: impl Into<Value>, right: impl Into<Value>) -> Built {
        let operands = [left.into(), right.into()];
        self.push(Inst::compare(predicate, self.result_of(predicate.opcode(), &operands, &[])?), &operands)
    }

    /// Any instruction that [is a cast](Opcode::is_cast).
    pub fn cast(&mut self, opcode: Opcode, value: impl Into<Value>, to: TypeId) -> Built {
        let value = value.into();
        let (from, to) = (self.type_of(value)?, self.value_type(to)?);
        let is_valid = typing::is_valid_cast(&self.module.types, opcode, from, to);
        require!(is_valid, "`{opcode}` cannot turn {} into {}", self.show(from), self.show(to));
        self.push(Inst::new(opcode, to), &[value])
    }

    /// `select`
    pub fn select(&mut self, condition: impl Into<Value>, yes: impl Into<Value>, no: impl Into<Value>) -> Built {
        self.operation(Opcode::Select, &[condition.into(), yes.into(), no.into()], &[])
    }

    /// `freeze`
    pub fn freeze(&mut self, value: impl Into<Value>) -> Built {
        let value = value.into();
        self.push(Inst::new(Opcode::Freeze, self.value_type(self.type_of(value)?)?), &[value])
    }
}

/// Vectors and aggregates.
impl Builder<'_> {
    /// `extractelement`
    pub fn extract_element(&mut self, vector: impl Into<Value>, index: impl Into<Value>) -> Built {
        self.operation(Opcode::ExtractElement, &[vector.into(), index.into()], &[])
    }

    /// `insertelement`
    pub fn insert_element(
        &mut self,
        vector: impl Into<Value>,
        element: impl Into<Value>,
        index: impl Into<Value>,
    ) -> Built {
        self.operation(Opcode::InsertElement, &[vector.into(), element.into(), index.into()], &[])
    }

    /// `shufflevector`. `mask` is a constant vector of `i32`.
    pub fn shuffle_vector(
        &mut self,
        first: impl Into<Value>,
        second: impl Into<Value>,
        mask: impl Into<Value>,
    ) -> Built {
        self.operation(Opcode::ShuffleVector, &[first.into(), second.into(), mask.into()], &[])
    }

    /// `extractvalue`
    pub fn extract_value(&mut self, aggregate: impl Into<Value>, indices: &[u32]) -> Built {
        self.operation(Opcode::ExtractValue, &[aggregate.into()], indices)
    }

    /// `insertvalue`
    pub fn insert_value(&mut self, aggregate: impl Into<Value>, member: impl Into<Value>, indices: &[u32]) -> Built {
        self.operation(Opcode::InsertValue, &[aggregate.into(), member.into()], indices)
    }
}
