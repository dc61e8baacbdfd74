//! The arguments of functions.

use super::attributes::{Change, Target, dictionary};
use super::function::change_attributes;
use super::handle::{Access, Handle, Local, Position};
use super::value::Value;
use crate::data::{Object, Text};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// An argument of a function.
#[pyclass(frozen, extends = Value, module = "irloom.llvm")]
pub struct Argument(pub Handle<Local<Position>>);

impl Argument {
    fn change_attributes(&self, py: Python<'_>, change: Change) -> PyResult<()> {
        let Local { function, id } = self.0.key;
        self.0.set(py, |state| change_attributes(state, function, &change, Target::Argument(id.0)))
    }
}

#[pymethods]
impl Argument {
    /// The function that takes it.
    #[getter]
    fn function(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, _| code.state.global_key(code.id))
    }

    /// Its position, from zero.
    #[getter]
    fn index(&self) -> u32 {
        self.0.key.id.0
    }

    /// Its attributes, by name.
    #[getter]
    fn attributes(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, position| {
            code.module[code.id]
                .function()
                .map(|function| dictionary(code.state, function.attrs.param(position.0 as usize)))
        })
    }

    /// Adds the attributes that `text` spells, such as `noundef align 8`.
    fn add_attributes(&self, py: Python<'_>, text: Text) -> PyResult<()> {
        self.change_attributes(py, Change::Add(text))
    }

    /// Removes the attributes with these names, if it has them.
    #[pyo3(signature = (*names))]
    fn remove_attributes(&self, names: &Bound<'_, PyTuple>) -> PyResult<()> {
        self.change_attributes(names.py(), Change::Remove(names.extract()?))
    }
}
