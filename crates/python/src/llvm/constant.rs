//! Constants.

use super::Data;
use super::handle::{Access, Handle, Ref};
use super::instruction::flag_words;
use super::state::State;
use super::value::{Value, constant_of};
use crate::data::{Object, Record, record};
use irloom::llvm::{self, ConstId, ConstantKind, Expr, Module, Opcode, Type, TypeId};
use pyo3::prelude::*;

static INLINE_ASM: Record = Record::new("irloom.llvm", "InlineAsm");

/// A constant, the address of a global, or inline assembly.
#[pyclass(frozen, subclass, extends = Value, module = "irloom.llvm")]
pub struct Constant(pub Handle<Ref>);

fn number(module: &Module, id: ConstId) -> Option<Data> {
    let constants = &module.constants;
    match constants[id].kind {
        ConstantKind::Int(value) if constants[id].ty == TypeId::I1 => Some((value != 0).into()),
        ConstantKind::Int(value) => Some(value.into()),
        ConstantKind::WideInt(ref value) => Some((**value).clone().into()),
        ConstantKind::Float(_) => constants.as_f64(&module.types, id).map(Data::from),
        _ => None,
    }
}

/// A number as itself, and anything else as a handle.
fn member(state: &State, id: Option<ConstId>) -> Data {
    id.map(|id| number(state.module(), id).unwrap_or_else(|| state.constant_key(id).into())).into()
}

fn value(state: &State, id: ConstId) -> Data {
    let module = state.module();
    let (llvm::Constant { ty, kind }, types) = (&module.constants[id], &module.types);
    let nth = |index| member(state, module.constants.member(types, id, index));
    match (kind, &types[*ty], types.member_count(*ty)) {
        (ConstantKind::Data(bytes), Type::Array { element: TypeId::I8, .. }, _) => Data::Bytes(bytes.to_vec()),
        (ConstantKind::Zero, &Type::Array { element: TypeId::I8, len }, _) => Data::ZeroBytes(len),
        (ConstantKind::Zero | ConstantKind::Splat(_), Type::Array { .. } | Type::Vector { .. }, Some(count @ 1..)) => {
            Data::Repeated(Box::new(nth(0)), count)
        }
        (ConstantKind::Zero | ConstantKind::Data(_) | ConstantKind::Aggregate(_), _, Some(count)) => {
            Data::tuple((0..count).map(nth))
        }
        (ConstantKind::InlineAsm(asm), ..) => record!(
            INLINE_ASM,
            asm.ty,
            state.string(asm.template),
            state.string(asm.constraints),
            asm.has_side_effects,
            asm.aligns_stack,
            asm.is_intel,
            asm.can_unwind,
        ),
        _ => number(module, id).into(),
    }
}

impl Constant {
    fn look<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&State, ConstId) -> D + Send) -> Object {
        let constant = self.0.key;
        self.0.peek(py, |state| Ok(ask(state, constant_of(state, constant)?)))
    }

    fn expression<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(Option<&Expr>) -> D + Send) -> Object {
        self.look(py, |state, id| match &state.module().constants[id].kind {
            ConstantKind::Expr(expression) => ask(Some(expression)),
            _ => ask(None),
        })
    }
}

#[pymethods]
impl Constant {
    /// `int`, `float`, `zero` (`null` too), `undef`, `poison`, `aggregate`, `global`, `expression`, `inline_asm`,
    /// `blockaddress`, `dso_local_equivalent`, `no_cfi` or `ptrauth`.
    #[getter]
    fn kind(&self, py: Python<'_>) -> Object {
        self.look(py, |state, id| match state.module().constants[id].kind {
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => "int",
            ConstantKind::Float(_) => "float",
            ConstantKind::Zero => "zero",
            ConstantKind::Undef => "undef",
            ConstantKind::Poison => "poison",
            ConstantKind::Data(_) | ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => "aggregate",
            ConstantKind::Global(_) => "global",
            // Only a reader leaves an address unresolved, or `Builder.block_address` until the next commit.
            ConstantKind::BlockAddress(..) | ConstantKind::Unresolved => "blockaddress",
            ConstantKind::DsoLocalEquivalent(_) => "dso_local_equivalent",
            ConstantKind::NoCfi(_) => "no_cfi",
            ConstantKind::PtrAuth(_) => "ptrauth",
            ConstantKind::Expr(_) => "expression",
            ConstantKind::InlineAsm(_) => "inline_asm",
        })
    }

    /// A signed `int` (a `bool` for `i1`), a `float`, `bytes` for an array of `i8`, an `InlineAsm`, or else `None`.
    ///
    /// Any other aggregate is a tuple, in which what is not a number stays a `Constant`.
    #[getter]
    fn value(&self, py: Python<'_>) -> Object {
        self.look(py, value)
    }

    /// The bits of an integer or a floating-point number, as an unsigned `int`.
    #[getter]
    fn bits(&self, py: Python<'_>) -> Object {
        self.look(py, |state, id| match state.module().constants[id].kind {
            ConstantKind::Float(bits) => Some(bits.into()),
            _ => state.module().constants.as_unsigned(&state.module().types, id),
        })
    }

    /// The constants directly inside it. Arrays and vectors of plain numbers have only a `value`.
    #[getter]
    fn operands(&self, py: Python<'_>) -> Object {
        self.look(py, |state, id| {
            Data::tuple(state.module().constants[id].kind.operands().iter().map(|&inner| state.constant_key(inner)))
        })
    }

    /// What an expression does, such as `getelementptr`.
    #[getter]
    fn opcode(&self, py: Python<'_>) -> Object {
        self.expression(py, |expression| expression.map(|expression| expression.opcode.keyword()))
    }

    /// The keywords that qualify an expression.
    #[getter]
    fn flags<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let words =
            self.expression(py, |found| Data::tuple(flag_words(found.map(|it| it.flags).unwrap_or_default())))?;
        py.get_type::<pyo3::types::PyFrozenSet>().call1((words,))
    }

    /// The type that a `getelementptr` expression indexes.
    #[getter]
    fn element_type(&self, py: Python<'_>) -> Object {
        self.expression(py, |found| found.filter(|it| it.opcode == Opcode::GetElementPtr).map(|it| it.element_type))
    }

    /// The block of a `blockaddress`.
    #[getter]
    fn block(&self, py: Python<'_>) -> Object {
        let constant = self.0.key;
        self.0.change(py, |state| {
            state.commit_all()?;
            let module = state.module();
            let ConstantKind::BlockAddress(function, block) = module.constants[constant_of(state, constant)?].kind
            else {
                return Ok(None);
            };
            let function = module.global_at(function).map(|id| state.names.slots.slot(id));
            function.map(|function| state.load(function).map(|()| state.local_key(function, block))).transpose()
        })
    }
}
