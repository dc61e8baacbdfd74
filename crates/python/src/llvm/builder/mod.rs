//! Adding instructions.

#![allow(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]

mod calls;
mod control;
mod memory;
mod values;

use super::arguments::{BlockArg, InstArg, NodeArg, ValueArg, keyword};
use super::block::Block;
use super::handle::{Access, Handle};
use super::instruction::{FlagsArg, Instruction};
use super::site::Site;
use super::slots::Slot;
use crate::data::{Many, Object, Text};
use crate::handle::Held;
use irloom::base::parallel::lock;
use irloom::llvm::{NodeId, Position, RecordKind, TypeId, Value};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use std::sync::Mutex;

/// Adds instructions to one function, and checks each. A call that raises has added nothing.
///
/// An operand is a `Value`, or what `Module.constant` takes: a Python number gets the type that its place needs.
/// A type is a `Type` or its text. `flags` are keywords such as `"nuw nsw"`, and `name` is that of the result.
#[pyclass(frozen, module = "irloom.llvm")]
pub struct Builder {
    function: Handle<Slot>,
    /// Where the next instruction goes, and its `!dbg`. It is locked only under the module's lock.
    cursor: Mutex<(Option<Position>, Option<NodeId>)>,
}

impl Builder {
    fn with<D: Into<super::Data>>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Site<'_>) -> PyResult<D> + Send,
    ) -> Object {
        let (function, cursor) = (self.function.key, &self.cursor);
        self.function.change(py, |state| {
            let (mut site, mut cursor) = (state.site(function)?, lock(cursor));
            site.position = cursor.0;
            site.run(|b| b.set_location(cursor.1))?;
            let result = work(&mut site)?;
            *cursor = (site.position, site.location());
            Ok(result)
        })
    }

    /// Adds the instruction that `make` makes, and takes it back if `finish` or the name fails.
    fn add_finished(
        &self,
        py: Python<'_>,
        name: Option<Text>,
        make: impl FnOnce(&mut Site<'_>) -> PyResult<Value> + Send,
        finish: impl FnOnce(&mut Site<'_>, Value) -> PyResult<()> + Send,
    ) -> Object {
        self.with(py, |site| {
            let inst = make(site)?;
            let finished = finish(site, inst).and_then(|()| match name.filter(|name| !name.is_empty()) {
                Some(name) => site.run(|b| b.set_name(inst, &*name)).map(drop),
                None => Ok(()),
            });
            finished.inspect_err(|_| _ = site.erase(inst)).map(|()| site.key(inst))
        })
    }

    fn emit(
        &self,
        py: Python<'_>,
        name: Option<Text>,
        make: impl FnOnce(&mut Site<'_>) -> PyResult<Value> + Send,
    ) -> Object {
        self.add_finished(py, name, make, |_, _| Ok(()))
    }

    fn add_flagged(
        &self,
        py: Python<'_>,
        (name, flags): (Option<Text>, Option<FlagsArg>),
        make: impl FnOnce(&mut Site<'_>) -> PyResult<Value> + Send,
    ) -> Object {
        self.add_finished(py, name, make, |site, inst| set_flags(site, inst, flags))
    }
}

fn set_flags(site: &mut Site<'_>, inst: Value, flags: Option<FlagsArg>) -> PyResult<()> {
    flags.map_or(Ok(()), |flags| site.run(|b| b.set_flags(inst, flags.0)).map(drop))
}

/// Where to build.
#[pymethods]
impl Builder {
    /// Starts at the end of a block, or just before an instruction.
    #[new]
    fn new(at: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = at.py();
        let on =
            |owner: &Py<_>, function| Self { function: Held::new(owner.bind(py), function), cursor: Mutex::default() };
        if let Ok(Block(block)) = at.cast().map(Bound::get) {
            let builder = on(&block.owner, block.key.function);
            builder.position_at_end(py, block.into()).map(|_| builder)
        } else if let Ok(Instruction(inst)) = at.cast().map(Bound::get) {
            let builder = on(&inst.owner, inst.key.function);
            builder.position_before(py, inst.into()).map(|_| builder)
        } else {
            Err(PyTypeError::new_err("a builder starts at a Block or an Instruction"))
        }
    }

    /// The function that it builds.
    #[getter]
    fn function(&self, py: Python<'_>) -> Object {
        let slot = self.function.key;
        self.function.peek(py, |state| Ok(state.global_key(state.names.slots.id(slot)?)))
    }

    /// The block where the next instruction goes.
    #[getter]
    fn block(&self, py: Python<'_>) -> Object {
        self.with(py, |site| site.run(|b| b.current_block()).map(|block| site.key(block)))
    }

    /// The `DILocation` that new instructions get.
    #[getter]
    fn location(&self, py: Python<'_>) -> Object {
        self.with(py, |site| Ok(site.location()))
    }

    #[setter]
    fn set_location(&self, py: Python<'_>, node: Option<NodeArg>) -> PyResult<()> {
        self.with(py, |site| site.names.optional_node(node).and_then(|node| site.run(|b| b.set_location(node))))
            .map(drop)
    }

    /// Goes on at the end of `block`.
    fn position_at_end(&self, py: Python<'_>, block: BlockArg) -> Object {
        self.with(py, |site| site.local(block).and_then(|block| site.run(|b| b.position_at_end(block))))
    }

    /// Goes on before all that `block` holds, where a `phi` belongs.
    fn position_at_start(&self, py: Python<'_>, block: BlockArg) -> Object {
        self.with(py, |site| site.local(block).and_then(|block| site.run(|b| b.position_at_start(block))))
    }

    /// Goes on at the first place in `block` where any instruction may stand: after its phis and its pad.
    fn position_after_phis(&self, py: Python<'_>, block: BlockArg) -> Object {
        self.with(py, |site| site.local(block).and_then(|block| site.run(|b| b.position_after_phis(block))))
    }

    /// Goes on before `instruction`, with its source location.
    fn position_before(&self, py: Python<'_>, instruction: InstArg) -> Object {
        self.with(py, |site| site.local(instruction).and_then(|inst| site.run(|b| b.position_before(inst))))
    }

    /// Goes on after `instruction`, with its source location.
    fn position_after(&self, py: Python<'_>, instruction: InstArg) -> Object {
        self.with(py, |site| site.local(instruction).and_then(|inst| site.run(|b| b.position_after(inst))))
    }

    /// Moves an instruction of this function to the builder's position.
    fn move_here(&self, py: Python<'_>, instruction: InstArg) -> Object {
        self.with(py, |site| site.local(instruction).and_then(|inst| site.run(|b| b.move_here(inst))))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let slot = self.function.key;
        let name = self.function.peek(py, |state| Ok(state.string(state.global(slot)?.name())));
        name.map_or_else(|_| "<Builder (erased)>".into(), |name| format!("<Builder in @{name}>"))
    }
}

/// Debug info.
#[pymethods]
impl Builder {
    /// Gives new instructions this line and column of `scope`.
    #[pyo3(signature = (scope, line, column = 0))]
    fn locate(&self, py: Python<'_>, scope: NodeArg, line: u32, column: u32) -> Object {
        self.with(py, |site| site.names.node(scope).and_then(|scope| site.run(|b| b.locate(scope, line, column))))
    }

    /// `#dbg_declare`: `variable` lives at `address`.
    fn debug_declare(&self, py: Python<'_>, address: ValueArg, variable: NodeArg) -> Object {
        self.with(py, |site| {
            let (address, variable) = (site.value(&address, None)?, site.names.node(variable)?);
            site.run(|b| b.debug_declare(address, variable))
        })
    }

    /// `#dbg_value`: from here on, `variable` is `value`.
    fn debug_value(&self, py: Python<'_>, value: ValueArg, variable: NodeArg) -> Object {
        self.with(py, |site| {
            let (value, variable) = (site.value(&value, None)?, site.names.node(variable)?);
            site.run(|b| b.debug_value(value, variable))
        })
    }

    /// `#dbg_label`
    fn debug_label(&self, py: Python<'_>, label: NodeArg) -> Object {
        self.with(py, |site| site.names.node(label).and_then(|label| site.run(|b| b.debug_label(label))))
    }

    /// Any debug record, such as `dbg_assign`, with the operands of the text but for the source location.
    fn debug_record(&self, py: Python<'_>, kind: &str, operands: Many<ValueArg>) -> Object {
        let kind = keyword(kind, "kind of debug record", RecordKind::from_keyword)?;
        self.with(py, |site| {
            let operands =
                operands.0.iter().map(|one| site.value(one, TypeId::METADATA)).collect::<PyResult<Vec<_>>>()?;
            site.run(|b| b.debug_record(kind, &operands))
        })
    }
}
