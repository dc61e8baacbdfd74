//! The types that operations take and give. Readers use these rules to type results, and the verifier to check them.

use crate::{ConstId, Constant, ConstantKind, Constants, Expr, Module, Opcode, Seen, TargetType, Type, TypeId, Types};
use irloom_base::limits;

/// Whether a cast of `opcode` can take `from` to `to`.
pub fn is_valid_cast(types: &Types, opcode: Opcode, from: TypeId, to: TypeId) -> bool {
    use Opcode::*;
    let (source, target) = (types.scalar(from), types.scalar(to));
    let same_shape = types.vector_shape(from) == types.vector_shape(to);
    let narrows = |source: Option<u32>, target: Option<u32>| target.is_some() && source > target;
    match opcode {
        BitCast => match (types.address_space(source), types.address_space(target)) {
            (None, None) => {
                (from == to && !types.is_aggregate(from) && types.is_first_class(from))
                    || types.primitive_bits(from).is_some_and(|bits| Some(bits) == types.primitive_bits(to))
            }
            // A pointer and a vector of one pointer may stand for each other.
            (first, second) => {
                first == second
                    && types.vector_shape(from).unwrap_or((1, false)) == types.vector_shape(to).unwrap_or((1, false))
            }
        },
        _ if !same_shape => false,
        Trunc => narrows(types.int_bits(source), types.int_bits(target)),
        ZExt | SExt => narrows(types.int_bits(target), types.int_bits(source)),
        FpTrunc => narrows(source.float_bits(), target.float_bits()),
        FpExt => narrows(target.float_bits(), source.float_bits()),
        FpToUi | FpToSi => source.is_float() && types.is_int(target),
        UiToFp | SiToFp => types.is_int(source) && target.is_float(),
        PtrToInt | PtrToAddr => types.is_ptr(source) && types.is_int(target),
        IntToPtr => types.is_int(source) && types.is_ptr(target),
        AddrSpaceCast => types.is_ptr(source) && types.is_ptr(target) && source != target,
        _ => false,
    }
}

/// The member of `aggregate` that the indices of an `extractvalue` or `insertvalue` reach.
pub fn member_at(types: &Types, aggregate: TypeId, indices: &[u32]) -> Option<TypeId> {
    indices.iter().try_fold(aggregate, |outer, &index| {
        let is_inside = types.is_aggregate(outer) && u64::from(index) < types.member_count(outer)?;
        types.member(outer, index.into()).filter(|_| is_inside)
    })
}

/// The result of `getelementptr` on `base`: a vector of pointers if any index is a vector.
#[inline]
pub fn address_type(types: &Types, base: TypeId, mut indices: impl Iterator<Item = TypeId>) -> TypeId {
    match indices.find(|&index| types.is_vector(index)) {
        Some(shape) if !types.is_vector(base) => types.shaped_like(shape, base),
        _ => base,
    }
}

/// The type that a `getelementptr` on `element` ends at. `indices` are those after the first, each with its id if
/// it is a constant. On failure, gives the position of the index that reaches nothing.
#[inline]
pub fn indexed_type(
    module: &Module,
    element: TypeId,
    indices: impl Iterator<Item = Option<ConstId>>,
) -> Result<TypeId, usize> {
    let (types, constants) = (&module.types, &module.constants);
    indices.enumerate().try_fold(element, |outer, (position, index)| {
        let field = || {
            let index = index.filter(|&index| !matches!(types.vector_shape(constants[index].ty), Some((_, true))))?;
            let index = constants.splat_value(types, index).filter(|&index| constants[index].ty == TypeId::I32)?;
            types.member(outer, constants.as_u64(types, index)?)
        };
        match types[outer] {
            Type::Array { element, .. } | Type::Vector { element, .. } => Ok(element),
            _ => field().ok_or(position),
        }
    })
}

/// The result of a constant expression other than a cast or `getelementptr`, if its operands suit it.
pub fn expression_type(module: &Module, expr: &Expr) -> Option<TypeId> {
    let (types, constants) = (&module.types, &module.constants);
    let (operands, indices) = match expr.opcode {
        Opcode::ExtractValue => expr.operands.split_at_checked(1)?,
        Opcode::InsertValue => expr.operands.split_at_checked(2)?,
        _ => (&expr.operands[..], &[][..]),
    };
    let operand_types: Vec<TypeId> = operands.iter().map(|&operand| constants[operand].ty).collect();
    let indices = indices.iter().map(|&index| constants.as_u64(types, index)?.try_into().ok());
    let indices: Vec<u32> = indices.collect::<Option<_>>()?;
    operation_type(module, expr.opcode, &operand_types, operands.last().copied(), &indices)
}

/// The result of an operation whose operands decide it, if they suit it. `mask` is that of a `shufflevector`, and
/// `indices` are those of an `extractvalue` or `insertvalue`.
pub fn operation_type(
    module: &Module,
    opcode: Opcode,
    operands: &[TypeId],
    mask: Option<ConstId>,
    indices: &[u32],
) -> Option<TypeId> {
    use Opcode::*;
    let types = &module.types;
    let member = |aggregate: TypeId| member_at(types, aggregate, indices).filter(|_| !indices.is_empty());
    let is_number = |ty: TypeId| match opcode {
        FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp => types.scalar(ty).is_float(),
        opcode => types.is_int(types.scalar(ty)) || (opcode == ICmp && types.is_ptr(types.scalar(ty))),
    };
    match (opcode, operands) {
        (FNeg, &[value]) if is_number(value) => Some(value),
        (opcode, &[left, right]) if opcode.is_binary() && left == right && is_number(left) => Some(left),
        (ICmp | FCmp, &[left, right]) if left == right && is_number(left) => Some(types.shaped_like(left, TypeId::I1)),
        (Select, &[condition, yes, no]) if yes == no => {
            (condition == TypeId::I1 || condition == types.shaped_like(yes, TypeId::I1)).then_some(yes)
        }
        (ExtractElement, &[vector, index]) if types.is_vector(vector) && types.is_int(index) => {
            Some(types.scalar(vector))
        }
        (InsertElement, &[vector, element, index]) if types.is_vector(vector) && types.is_int(index) => {
            (types.scalar(vector) == element).then_some(vector)
        }
        (ShuffleVector, &[first, second, shape]) if first == second && is_valid_mask(module, first, mask?) => {
            Some(types.shaped_like(shape, types.scalar(first)))
        }
        (ExtractValue, &[aggregate]) => member(aggregate),
        (InsertValue, &[aggregate, value]) => (member(aggregate)? == value).then_some(aggregate),
        _ => None,
    }
}

/// The result of a constant `getelementptr`, or what is wrong with its operands.
pub fn address_expression_type(module: &Module, expr: &Expr) -> Result<TypeId, &'static str> {
    let (types, constants) = (&module.types, &module.constants);
    let (&base, indices) = expr.operands.split_first().ok_or("it has no base")?;
    let index_types = || indices.iter().map(|&index| constants[index].ty);
    let ty = address_type(types, constants[base].ty, index_types());
    if !types.is_ptr(types.scalar(ty)) {
        Err("its base has to be a pointer, or a vector of them")
    } else if !index_types().all(|index| types.is_int(types.scalar(index))) {
        Err("each index has to be an integer, or a vector of them")
    } else if index_types().any(|index| types.is_vector(index) && types.vector_shape(index) != types.vector_shape(ty)) {
        Err("its vectors differ in length")
    } else {
        indexed_type(module, expr.element_type, indices.iter().skip(1).map(|&index| Some(index)))
            .map(|_| ty)
            .or(Err("an index reaches no member"))
    }
}

/// Whether `mask` can shuffle two vectors of type `source`.
pub fn is_valid_mask(module: &Module, source: TypeId, mask: ConstId) -> bool {
    let (types, constants) = (&module.types, &module.constants);
    let Constant { ty, kind } = &constants[mask];
    let (Some((len, scalable)), Some((_, mask_is_scalable))) = (types.vector_shape(source), types.vector_shape(*ty))
    else {
        return false;
    };
    let chooses = |&lane: &ConstId| {
        constants.is_undefined(lane) || constants.as_u64(types, lane).is_some_and(|at| at < 2 * u64::from(len))
    };
    let lanes_suit = match kind {
        ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison => true,
        ConstantKind::Splat(_) | ConstantKind::Aggregate(_) => !scalable && kind.operands().iter().all(chooses),
        _ => false,
    };
    lanes_suit && scalable == mask_is_scalable && types.scalar(*ty) == TypeId::I32
}

/// Whether `ty` is floating point: a number or a vector, or arrays or a plain struct of one such type.
pub fn is_made_of_floats(types: &Types, mut ty: TypeId) -> bool {
    match &types[ty] {
        Type::Struct(body) if body.fields.iter().all(|field| *field == body.fields[0]) => {
            ty = body.fields.first().copied().unwrap_or(ty)
        }
        _ => {
            while let Type::Array { element, .. } = types[ty] {
                ty = element;
            }
        }
    }
    types.scalar(ty).is_float()
}

/// For each way in which a struct under `roots` contains itself, the struct whose definition closes that circle.
pub fn recursive_structs(types: &Types, roots: impl DoubleEndedIterator<Item = TypeId>) -> Vec<TypeId> {
    let (mut entered, mut left, mut open_structs, mut found) =
        (Seen::default(), Seen::default(), Vec::new(), Vec::new());
    let mut pending: Vec<_> = roots.rev().map(|root| (root, false)).collect();
    while let Some((ty, is_leaving)) = pending.pop() {
        if is_leaving {
            left.is_new(ty);
            open_structs.pop_if(|&mut open| open == ty);
        } else if entered.is_new(ty) {
            open_structs.extend(types.named(ty).map(|_| ty));
            pending.push((ty, true));
            pending.extend(types.children(ty).map(|child| (child, false)));
        } else if !left.contains(ty) {
            found.extend(open_structs.last());
        }
    }
    found
}

/// Whether `ty` can be a field of a struct.
pub fn is_valid_field(types: &Types, ty: TypeId) -> bool {
    !matches!(types[ty], Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Function { .. })
}

/// Whether `ty` can be the element of an array.
pub fn is_valid_array_element(types: &Types, ty: TypeId) -> bool {
    is_valid_field(types, ty) && ty != TypeId::X86_AMX
}

/// Whether `ty` can be the element of a vector.
pub fn is_valid_vector_element(module: &Module, ty: TypeId) -> bool {
    match &module.types[ty] {
        Type::Int(_) | Type::Ptr(_) => true,
        Type::Target(target) => target_properties(module, target).contains(TargetProperties::VECTOR_ELEMENT),
        _ => ty.is_float(),
    }
}

/// Whether a function type can have `ty` as its result.
pub fn is_valid_result(types: &Types, ty: TypeId) -> bool {
    !matches!(types[ty], Type::Label | Type::Metadata | Type::Function { .. })
}

/// Whether a function type can have `ty` as a parameter.
pub fn is_valid_param(types: &Types, ty: TypeId) -> bool {
    !matches!(types[ty], Type::Void | Type::Label | Type::Function { .. })
}

/// Whether text or bitcode can spell `ty`, if they can spell the types inside it.
pub fn is_well_formed(module: &Module, ty: TypeId) -> bool {
    let types = &module.types;
    match types[ty] {
        Type::Int(bits) => (1..=limits::INTEGER_BITS).contains(&bits),
        Type::Ptr(space) => space < 1 << 24,
        Type::Array { element, .. } => is_valid_array_element(types, element),
        Type::Vector { len, element, .. } => len > 0 && is_valid_vector_element(module, element),
        Type::Function { result, ref params, .. } => {
            is_valid_result(types, result) && params.iter().all(|&param| is_valid_param(types, param))
        }
        _ => types.fields(ty).unwrap_or_default().iter().all(|&field| is_valid_field(types, field)),
    }
}

/// Whether a constant has a form that its type can have.
#[inline]
pub fn form_suits_type(module: &Module, constant: &Constant) -> bool {
    let (types, ty) = (&module.types, constant.ty);
    match (&constant.kind, &types[ty]) {
        (ConstantKind::Int(_) | ConstantKind::WideInt(_), form) => matches!(form, Type::Int(_)),
        (ConstantKind::Float(_), _) => ty.is_float(),
        (ConstantKind::Data(bytes), &Type::Array { len, element }) => {
            Constants::packed_width(element).and_then(|width| len.checked_mul(width as u64)) == Some(bytes.len() as u64)
        }
        (&ConstantKind::Splat(lane), &Type::Vector { element, .. }) => module.constants[lane].ty == element,
        (ConstantKind::Data(_) | ConstantKind::Splat(_), _) => false,
        (ConstantKind::Zero, Type::Target(target)) => {
            target_properties(module, target).contains(TargetProperties::ZERO)
        }
        (ConstantKind::Zero | ConstantKind::Undef | ConstantKind::Poison, _) => {
            types.is_first_class(ty) && !matches!(ty, TypeId::LABEL | TypeId::METADATA)
        }
        (
            &(ConstantKind::BlockAddress(global, _)
            | ConstantKind::DsoLocalEquivalent(global)
            | ConstantKind::NoCfi(global)),
            _,
        ) => module.constants[global].ty == ty,
        _ => true,
    }
}

bitflags::bitflags! {
    /// What can be done with a target type.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct TargetProperties: u8 {
        /// It has a `zeroinitializer`.
        const ZERO = 1;
        /// A global variable can hold it.
        const GLOBAL = 2;
        /// `alloca` can make room for it.
        const LOCAL = 4;
        /// A vector can hold it.
        const VECTOR_ELEMENT = 8;
        /// It has the restrictions of `token`.
        const TOKEN_LIKE = 16;
    }
}

/// What can be done with a target type.
pub fn target_properties(module: &Module, target: &TargetType) -> TargetProperties {
    target_facts(module, target).1
}

/// The ordinary type that a target type is laid out as. It is `void` for one that has no size.
pub fn target_layout(module: &Module, target: &TargetType) -> TypeId {
    target_facts(module, target).0
}

fn target_facts(module: &Module, target: &TargetType) -> (TypeId, TargetProperties) {
    use TargetProperties as P;
    let (types, stored) = (&module.types, P::GLOBAL | P::LOCAL);
    let integer = |index: usize| u64::from(target.integers.get(index).copied().unwrap_or(0));
    let scalable = |len: u64, element| types.intern(&Type::Vector { len: len as u32, element, scalable: true });
    match &module.strings[target.name] {
        b"spirv.Image" | b"spirv.SignedImage" => (TypeId::PTR, stored),
        b"spirv.Type" if integer(1) > 0 && integer(2) > 0 => {
            (types.array(integer(1) * 8 / integer(2), types.int(integer(2) as u32)), stored)
        }
        b"spirv.Type" => (TypeId::I32, stored),
        b"spirv.IntegralConstant" | b"spirv.Literal" => (TypeId::VOID, P::empty()),
        b"spirv.Padding" | b"dx.Padding" => (types.array(integer(0), TypeId::I8), P::GLOBAL),
        name if name.starts_with(b"spirv.") => (TypeId::PTR, stored | P::ZERO),
        name if name.starts_with(b"dx.") => (TypeId::PTR, stored | P::TOKEN_LIKE),
        b"aarch64.svcount" => (scalable(16, TypeId::I1), P::ZERO | P::LOCAL),
        b"riscv.vector.tuple" => {
            let part = target.types.first().and_then(|&part| types.vector_shape(part)).map_or(0, |shape| shape.0);
            (scalable(u64::from(part.max(8)) * integer(0), TypeId::I8), P::ZERO | P::LOCAL)
        }
        b"amdgcn.named.barrier" => (types.vector(4, TypeId::I32), P::GLOBAL),
        b"llvm.test.vectorelement" => (TypeId::I32, P::LOCAL | P::VECTOR_ELEMENT),
        _ => (TypeId::VOID, P::empty()),
    }
}

/// How many type and integer parameters a target type of this name must have, if that is fixed.
pub fn target_parameter_counts(name: &[u8]) -> Option<(usize, usize)> {
    match name {
        b"aarch64.svcount" => Some((0, 0)),
        b"riscv.vector.tuple" => Some((1, 1)),
        b"amdgcn.named.barrier" => Some((0, 1)),
        _ => None,
    }
}
