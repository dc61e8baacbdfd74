//! The ordinary instructions that rules make. Operations on constants are folded.

use super::rewrite::Rewrite;
use irloom_llvm_ir::layout::Layouts;
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::{
    Align, Atomic, AttrKind, AttrList, Attribute, ConstId, ConstantKind, Expr, Flags, Inst, KindId, Md, Opcode,
    Ordering, Predicate, RmwOp, TypeId, Value, typing,
};

/// No old intrinsic had a longer vector, and a rule's work grows with the length.
const MOST_LANES: u32 = 64;

/// Types and constants.
impl Rewrite<'_> {
    /// The length of a fixed vector type.
    pub fn lanes(&self, ty: TypeId) -> Option<u32> {
        let (len, is_scalable) = self.types().vector_shape(ty)?;
        (!is_scalable && (1..=MOST_LANES).contains(&len)).then_some(len)
    }

    pub fn lanes_of(&self, value: Value) -> Option<u32> {
        self.lanes(self.type_of(value))
    }

    /// The width of a number, or of a whole fixed vector.
    pub fn bits(&self, ty: TypeId) -> Option<u32> {
        let (bits, is_scalable) = self.types().primitive_bits(ty)?;
        bits.try_into().ok().filter(|&bits| bits > 0 && !is_scalable)
    }

    /// The unsigned value of an integer constant.
    pub fn number(&self, value: Value) -> Option<u64> {
        self.module.constants.as_u64(self.types(), value.as_constant()?)
    }

    pub fn is_all_ones(&self, value: Value) -> bool {
        value.as_constant().and_then(|constant| self.module.constants.as_i64(constant)) == Some(-1)
    }

    /// `value` of an integer type, or in each lane of a vector of integers.
    pub fn int(&self, ty: TypeId, value: i64) -> Value {
        self.module.constants.int(self.types(), ty, value).into()
    }

    /// The same, for a type that need not be one of those.
    pub fn try_int(&self, ty: TypeId, value: i64) -> Option<Value> {
        self.types().is_int(self.types().scalar(ty)).then(|| self.int(ty, value))
    }

    pub fn zero(&self, ty: TypeId) -> Value {
        self.module.constants.zero(self.types(), ty).into()
    }

    pub fn poison(&self, ty: TypeId) -> Value {
        self.module.constants.poison(ty).into()
    }
}

/// Arithmetic and casts.
impl Rewrite<'_> {
    /// The folded value of `inst`, or else the instruction itself.
    fn fold_or_push(&mut self, inst: Inst, operands: &[Value]) -> Value {
        if let Some(constants) = operands.iter().map(|operand| operand.as_constant()).collect::<Option<Vec<ConstId>>>()
        {
            let predicate = matches!(inst.opcode, Opcode::ICmp | Opcode::FCmp).then(|| inst.predicate());
            let expr = Expr { predicate, ..Expr::new(inst.opcode, &constants) };
            let folded = self.module.constants.expr(self.types(), inst.ty, expr);
            if !self.has_retired_expression(folded) {
                return folded.into();
            }
        }
        self.push(inst, operands)
    }

    /// Whether a constant, or a lane of it, is an expression that LLVM 22 does not have.
    fn has_retired_expression(&self, constant: ConstId) -> bool {
        let constants = &self.module.constants;
        let is_retired =
            |&id: &ConstId| matches!(&constants[id].kind, ConstantKind::Expr(expr) if !Expr::is_current(expr.opcode));
        is_retired(&constant) || constants[constant].kind.operands().iter().any(is_retired)
    }

    fn common_type(&self, left: Value, right: Value) -> Option<TypeId> {
        Some(self.type_of(left)).filter(|&ty| ty == self.type_of(right))
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        let ty = self.common_type(left, right)?;
        let (element, takes_floats) = (self.types().scalar(ty), opcode.keyword().starts_with('f'));
        let suits = if takes_floats { element.is_float() } else { self.types().is_int(element) };
        suits.then(|| self.fold_or_push(Inst::new(opcode, ty), &[left, right]))
    }

    /// An operation on integers whose right operand is a number.
    pub fn binary_with(&mut self, opcode: Opcode, left: Value, right: i64) -> Option<Value> {
        self.binary(opcode, left, self.try_int(self.type_of(left), right)?)
    }

    pub fn not(&mut self, value: Value) -> Option<Value> {
        self.binary_with(Opcode::Xor, value, -1)
    }

    /// `fneg`, or `value` itself unless `wanted`.
    pub fn negate_if(&mut self, wanted: bool, value: Value) -> Option<Value> {
        let ty = Some(self.type_of(value)).filter(|&ty| self.types().scalar(ty).is_float())?;
        Some(if wanted { self.fold_or_push(Inst::new(Opcode::FNeg, ty), &[value]) } else { value })
    }

    /// `icmp`
    pub fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<Value> {
        let ty = self.common_type(left, right).filter(|&ty| self.types().is_int(self.types().scalar(ty)))?;
        Some(self.fold_or_push(Inst::compare(predicate, self.types().shaped_like(ty, TypeId::I1)), &[left, right]))
    }

    pub fn compare_with(&mut self, predicate: Predicate, left: Value, right: i64) -> Option<Value> {
        self.compare(predicate, left, self.try_int(self.type_of(left), right)?)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let ty = self.common_type(yes, no)?;
        let suits = self.type_of(condition) == self.types().shaped_like(ty, TypeId::I1);
        suits.then(|| self.fold_or_push(Inst::new(Opcode::Select, ty), &[condition, yes, no]))
    }

    /// A cast, or `value` itself if it has type `to` already.
    pub fn cast(&mut self, opcode: Opcode, value: Value, to: TypeId) -> Option<Value> {
        match self.type_of(value) {
            from if from == to => Some(value),
            from => typing::is_valid_cast(self.types(), opcode, from, to)
                .then(|| self.fold_or_push(Inst::new(opcode, to), &[value])),
        }
    }

    pub fn bitcast(&mut self, value: Value, to: TypeId) -> Option<Value> {
        self.cast(Opcode::BitCast, value, to)
    }

    /// The cast that the two types call for. An integer that grows is extended with `extension`.
    pub fn convert(&mut self, value: Value, to: TypeId, extension: Opcode) -> Option<Value> {
        let types = self.types();
        let opcode = match (types.int_bits(self.type_of(value)), types.int_bits(to)) {
            (Some(from), Some(to)) if from > to => Opcode::Trunc,
            (Some(_), Some(_)) => extension,
            _ if types.is_ptr(to) => Opcode::AddrSpaceCast,
            _ => Opcode::BitCast,
        };
        self.cast(opcode, value, to)
    }
}

/// Vectors and structs.
impl Rewrite<'_> {
    /// The vector of `len` lanes, each of which `pick` takes from `first` followed by `second`.
    pub fn shuffle(&mut self, first: Value, second: Value, len: u32, pick: impl Fn(u32) -> u32) -> Option<Value> {
        let (ty, types) = (self.common_type(first, second).filter(|_| len > 0)?, self.types());
        let (limit, constants) = (2 * self.lanes(ty)?, &self.module.constants);
        let index = |index: u32| (index < limit).then(|| constants.int(types, TypeId::I32, index.into()));
        let indices: Vec<_> = (0..len).map(pick).map(index).collect::<Option<_>>()?;
        let mask = constants.aggregate(types, types.vector(len, TypeId::I32), &indices);
        let inst = Inst::new(Opcode::ShuffleVector, types.vector(len, types.scalar(ty)));
        Some(self.fold_or_push(inst, &[first, second, mask.into()]))
    }

    /// A shuffle whose second operand is `poison`.
    pub fn swizzle(&mut self, vector: Value, len: u32, pick: impl Fn(u32) -> u32) -> Option<Value> {
        self.shuffle(vector, self.poison(self.type_of(vector)), len, pick)
    }

    /// The first `len` lanes.
    pub fn low_lanes(&mut self, vector: Value, len: u32) -> Option<Value> {
        if self.lanes_of(vector)? == len { Some(vector) } else { self.shuffle(vector, vector, len, |lane| lane) }
    }

    pub fn splat(&mut self, element: Value, ty: TypeId) -> Option<Value> {
        let len = self.lanes(ty)?;
        let first = self.insert_element(self.poison(ty), element, self.zero(TypeId::I64))?;
        self.named(".splatinsert", first);
        self.swizzle(first, len, |_| 0).map(|all| self.named(".splat", all))
    }

    pub fn extract_element(&mut self, vector: Value, index: Value) -> Option<Value> {
        let element = self.lanes_of(vector).map(|_| self.types().scalar(self.type_of(vector)))?;
        Some(self.fold_or_push(Inst::new(Opcode::ExtractElement, element), &[vector, index]))
    }

    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Option<Value> {
        let ty = self.type_of(vector);
        let suits = self.lanes(ty).is_some() && self.types().scalar(ty) == self.type_of(element);
        suits.then(|| self.fold_or_push(Inst::new(Opcode::InsertElement, ty), &[vector, element, index]))
    }

    pub fn first_lane(&mut self, vector: Value) -> Option<Value> {
        self.extract_element(vector, self.zero(TypeId::I64))
    }

    pub fn with_first_lane(&mut self, vector: Value, element: Value) -> Option<Value> {
        self.insert_element(vector, element, self.zero(TypeId::I64))
    }

    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Option<Value> {
        let ty = typing::member_at(self.types(), self.type_of(aggregate), &[index])?;
        let inst = self.body().with_indices(Inst::new(Opcode::ExtractValue, ty), &[index]);
        Some(self.push(inst, &[aggregate]))
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Option<Value> {
        let ty = Some(self.type_of(aggregate))
            .filter(|&ty| typing::member_at(self.types(), ty, &[index]) == Some(self.type_of(member)))?;
        let inst = self.body().with_indices(Inst::new(Opcode::InsertValue, ty), &[index]);
        Some(self.push(inst, &[aggregate, member]))
    }
}

/// Memory.
impl Rewrite<'_> {
    /// The alignment that the data layout gives a type.
    pub fn abi_alignment(&self, ty: TypeId) -> Option<Align> {
        Some(Layouts::new(self.module).of(ty)?.abi)
    }

    /// The alignment that equals a type's size.
    pub fn natural_alignment(&self, ty: TypeId) -> Option<Align> {
        Align::from_bytes(Layouts::new(self.module).of(ty)?.store_size())
    }

    fn pointer(&self, value: Value) -> Option<Value> {
        self.types().is_ptr(self.type_of(value)).then_some(value)
    }

    pub fn load(&mut self, ty: TypeId, pointer: Value, align: Align) -> Option<Value> {
        Some(self.push(Inst::new(Opcode::Load, ty).with_align(align), &[self.pointer(pointer)?]))
    }

    pub fn store(&mut self, value: Value, pointer: Value, align: Align) -> Option<Value> {
        Some(self.push(Inst::new(Opcode::Store, TypeId::VOID).with_align(align), &[value, self.pointer(pointer)?]))
    }

    /// `atomicrmw`. An empty `scope` is the whole system.
    pub fn atomic(&mut self, operation: RmwOp, operands: [Value; 2], scope: &str, ordering: Ordering) -> Option<Value> {
        let (pointer, ty) = (self.pointer(operands[0])?, self.type_of(operands[1]));
        let atomic = Atomic { operation, ..Atomic::new(self.module.strings.intern(scope), ordering) };
        let inst = Inst::new(Opcode::AtomicRmw, ty).with_align(self.natural_alignment(ty)?);
        let inst = self.body().with_atomic(inst, atomic);
        Some(self.push(inst, &[pointer, operands[1]]))
    }

    /// `attrs` with `attribute` on a parameter, in place of any other of `kind`.
    pub fn with_param(&self, mut attrs: AttrList, position: usize, kind: AttrKind, new: Option<Attribute>) -> AttrList {
        let (sets, strings) = (&self.module.attrs, &self.module.strings);
        let rest = sets.filtered(attrs.param(position), |attribute| attribute.kind() != Some(kind), strings);
        attrs.set_param(position, sets.with(rest, new, strings));
        attrs
    }

    /// `attrs` with an alignment, or none, for a pointer.
    pub fn with_alignment(&self, attrs: AttrList, position: usize, align: Option<Align>) -> AttrList {
        let attribute = align.map(|align| Attribute::Int(AttrKind::Alignment, align.bytes()));
        self.with_param(attrs, position, AttrKind::Alignment, attribute)
    }
}

/// What qualifies a new instruction.
impl Rewrite<'_> {
    /// Attaches a tuple of `i32` constants.
    pub fn attach(&mut self, value: Value, kind: KindId, numbers: &[i64]) -> Option<Value> {
        let number = |&number: &i64| Md::from(self.module.constants.int(self.types(), TypeId::I32, number));
        let tuple = Draft::tuple(numbers.iter().map(number));
        let node = self.module.metadata.push(&tuple);
        self.body().set_attachment(value.as_inst()?, kind, Some(node));
        Some(value)
    }

    pub fn flagged(&mut self, value: Value, flags: Flags) -> Option<Value> {
        let (id, body) = (value.as_inst()?, self.body());
        let inst = body[id].with_flags(flags);
        body.set_inst(id, inst);
        Some(value)
    }
}
