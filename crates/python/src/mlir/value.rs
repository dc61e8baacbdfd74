//! The results of operations and the arguments of blocks.

use super::state::State;
use super::types::TypeSpec;
use super::{Data, handle_class};
use crate::data::Object;
use irloom::mlir::{self, Ir, Owner};
use pyo3::prelude::*;

handle_class! {
    /// The result of an operation, or the argument of a block.
    Value(mlir::Value)
}

/// An operation's results have numbers in a row, and a block's arguments rising ones.
fn position(ir: &Ir, value: mlir::Value) -> Option<usize> {
    match ir.owner(value) {
        Owner::Op(op) => value.as_u32().checked_sub(ir.results(op).next()?.as_u32()).map(|place| place as usize),
        Owner::Block(block) => {
            ir.arguments(block).binary_search_by_key(&value.as_u32(), |argument| argument.value.as_u32()).ok()
        }
    }
}

#[pymethods]
impl Value {
    /// Its type.
    #[getter(r#type)]
    fn ty(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, value| module.ir.value_type(value))
    }

    #[setter(r#type)]
    fn set_ty(&self, ty: &Bound<'_, PyAny>) -> PyResult<()> {
        let spec = TypeSpec::new(&self.0.owner, ty)?;
        let set = |state: &mut State, value| spec.make(state).map(|ty| state.module_mut().ir.set_type(value, ty));
        self.0.change(ty.py(), set).map(drop)
    }

    /// The operation or block that defines it.
    #[getter]
    fn owner(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, value| match module.ir.owner(value) {
            Owner::Op(op) => Data::from(op),
            Owner::Block(block) => block.into(),
        })
    }

    /// Its position among its owner's results or arguments.
    #[getter]
    fn index(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, value| position(&module.ir, value))
    }

    /// Each operation that uses it, with the position of the operand.
    #[getter]
    fn uses(&self, py: Python<'_>) -> Object {
        self.0.read(py, |state, value| Ok(Data::tuple(state.uses(value))))
    }

    /// Makes every operation that uses it use `other`.
    fn replace_uses_with(&self, py: Python<'_>, other: &Self) -> Object {
        let other = self.0.sibling(&other.0)?;
        self.0.change(py, |state, value| state.live(other).map(|other| state.replace_uses(value, other)))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        self.0.repr(py, "Value", |state, value| {
            let (module, position) = (state.module(), position(&state.module().ir, value).unwrap_or_default());
            let ty = state.checked(module.context.type_text(module.ir.value_type(value)))?;
            Ok(match module.ir.owner(value) {
                Owner::Op(op) => format!("result {position} of {}: {ty}", module.op_name(op).escape_ascii()),
                Owner::Block(block) => format!("argument {position} of ^bb{}: {ty}", module.ir.block_index(block)),
            })
        })
    }
}
