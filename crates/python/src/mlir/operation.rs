//! Operations.

use super::attribute::{AttrSpec, Attribute, checked_name};
use super::block::Block;
use super::state::{Part, State};
use super::value::Value;
use super::{Data, Handle, Module, handle_class};
use crate::data::{Many, Object, Text};
use crate::error::mistake;
use crate::graph::Graph;
use irloom::mlir::{self, Attr, AttrKind, Ir, Op, Str, Walk};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyIterator;

handle_class! {
    /// An operation. `op[name]` reads, sets and deletes its properties and attributes.
    Operation(Op)
}

pub fn ops_named(module: &mlir::Module, walk: Walk<'_>, name: Option<Text>) -> Data {
    Data::tuple(walk.ops().filter(|&op| name.as_deref().is_none_or(|name| module.op_name(op) == name)))
}

/// The attributes of `op` and then its properties.
pub fn entries(module: &mlir::Module, op: Op) -> impl Iterator<Item = (Str, Attr)> {
    let dictionaries = [Some(module.ir.attributes(op)), module.ir.properties(op)].into_iter().flatten();
    dictionaries.flat_map(|dictionary| module.context.dictionary(dictionary)).copied()
}

pub fn values_in(owner: &Py<Module>, values: Many<PyRef<'_, Value>>) -> PyResult<Vec<mlir::Value>> {
    values.0.iter().map(|value| value.0.key_in(owner, "value")).collect()
}

pub fn blocks_in(owner: &Py<Module>, blocks: Many<PyRef<'_, Block>>) -> PyResult<Vec<mlir::Block>> {
    blocks.0.iter().map(|block| block.0.key_in(owner, "block")).collect()
}

pub fn location_in(module: &mlir::Module, attr: Attr) -> PyResult<Attr> {
    match module.context.attr(attr) {
        AttrKind::Location(_) => Ok(attr),
        _ => Err(mistake("this attribute is not a location")),
    }
}

fn move_to(state: &mut State, op: Op, block: mlir::Block, before: Option<Op>) -> PyResult<()> {
    let ir = &state.module().ir;
    let holder = ir.parent_region(block).and_then(|region| ir.region_op(region));
    if holder.is_some_and(|holder| ir.is_within(holder, op)) {
        return Err(mistake("an operation cannot be moved into itself"));
    } else if before != Some(op) {
        state.module_mut().ir.move_to(op, block, before);
    }
    Ok(())
}

impl Operation {
    fn move_beside(&self, py: Python<'_>, other: &Handle<Op>, next: fn(&Ir, Op) -> Option<Op>) -> Object {
        let other = self.0.sibling(other)?;
        self.0.change(py, |state, op| {
            let ir = &state.module().ir;
            let block = ir.parent_block(other).ok_or_else(|| crate::error::erased(Op::NAME))?;
            move_to(state, op, block, next(ir, other))
        })
    }
}

#[pymethods]
impl Operation {
    /// The module that it belongs to.
    #[getter]
    fn module(&self) -> &Py<Module> {
        &self.0.owner
    }

    /// Its full name, such as `func.call`.
    #[getter]
    fn name(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| Data::from(module.op_name(op)))
    }

    /// The name that it defines as a symbol, as a function does.
    #[getter]
    fn symbol(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| Data::from(module.symbol_name(op)))
    }

    /// The values that it uses.
    #[getter]
    fn operands(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| Data::tuple(module.ir.operands(op).iter().copied()))
    }

    #[setter]
    fn set_operands(&self, py: Python<'_>, values: Many<PyRef<'_, Value>>) -> PyResult<()> {
        let values = values_in(&self.0.owner, values)?;
        let set = |state: &mut State, op| {
            state.all_live(&values)?;
            state.module_mut().ir.set_operands(op, &values);
            state.note_operands(op);
            Ok(())
        };
        self.0.change(py, set).map(drop)
    }

    /// The values that it defines.
    #[getter]
    fn results(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| Data::tuple(module.ir.results(op)))
    }

    /// The blocks that it may pass control to.
    #[getter]
    fn successors(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| Data::tuple(module.ir.successors(op).iter().copied()))
    }

    #[setter]
    fn set_successors(&self, py: Python<'_>, blocks: Many<PyRef<'_, Block>>) -> PyResult<()> {
        let blocks = blocks_in(&self.0.owner, blocks)?;
        let set =
            |state: &mut State, op| state.all_live(&blocks).map(|()| state.module_mut().ir.set_successors(op, &blocks));
        self.0.change(py, set).map(drop)
    }

    /// The regions that it holds.
    #[getter]
    fn regions(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| Data::tuple(module.ir.regions(op).iter().copied()))
    }

    /// Its attributes and its properties, by name.
    #[getter]
    fn attributes(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| {
            Data::dict(entries(module, op).map(|(name, value)| (module.context.bytes(name), value)))
        })
    }

    /// Its properties as one attribute: a dictionary, or opaque when no table describes them.
    #[getter]
    fn properties(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| module.ir.properties(op))
    }

    /// Where it comes from.
    #[getter]
    fn location(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| module.ir.location(op))
    }

    #[setter]
    fn set_location(&self, py: Python<'_>, location: &Attribute) -> PyResult<()> {
        let location = self.0.sibling(&location.0)?;
        let set = |state: &mut State, op| {
            location_in(state.module(), location).map(|location| state.module_mut().ir.set_location(op, location))
        };
        self.0.change(py, set).map(drop)
    }

    /// The block that it is in.
    #[getter]
    fn block(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| module.ir.parent_block(op))
    }

    /// The operation that it is directly within.
    #[getter]
    fn parent(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, op| module.ir.parent_op(op))
    }

    /// Whether it has been erased. Anything else raises `HandleError` then.
    #[getter]
    fn is_erased(&self, py: Python<'_>) -> PyResult<bool> {
        let op = self.0.key;
        self.0.owner.get().state.peek(py, |state| Ok(!op.is_in(&state.module().ir)))
    }

    /// Itself and every operation within it, or those called `name`.
    #[pyo3(signature = (name = None))]
    fn walk<'py>(&self, py: Python<'py>, name: Option<Text>) -> PyResult<Bound<'py, PyIterator>> {
        self.0.get(py, |module, op| ops_named(module, module.ir.walk_op(op), name))?.bind(py).try_iter()
    }

    /// The property or attribute `name`, or `None`.
    fn get(&self, py: Python<'_>, name: &str) -> Object {
        self.0.get(py, |module, op| module.attribute(op, name))
    }

    fn __getitem__(&self, py: Python<'_>, name: &str) -> Object {
        Some(self.get(py, name)?).filter(|found| !found.is_none(py)).ok_or_else(|| PyKeyError::new_err(name.to_owned()))
    }

    fn __contains__(&self, py: Python<'_>, name: &str) -> PyResult<bool> {
        Ok(!self.get(py, name)?.is_none(py))
    }

    fn __setitem__(&self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let (name, spec) = (checked_name(name)?, AttrSpec::new(&self.0.owner, value)?);
        let set = |state: &mut State, op| spec.make(state).map(|attr| state.set_attribute(op, name, Some(attr)));
        self.0.change(value.py(), set).map(drop)
    }

    fn __delitem__(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        let delete = |state: &mut State, op| {
            state.module().attribute(op, name).ok_or_else(|| PyKeyError::new_err(name.to_owned()))?;
            state.set_attribute(op, name, None);
            Ok(())
        };
        self.0.change(py, delete).map(drop)
    }

    /// Moves it to just before `other`.
    fn move_before(&self, py: Python<'_>, other: &Self) -> Object {
        self.move_beside(py, &other.0, |_, other| Some(other))
    }

    /// Moves it to just after `other`.
    fn move_after(&self, py: Python<'_>, other: &Self) -> Object {
        self.move_beside(py, &other.0, Ir::next_op)
    }

    /// Moves it to the end of `block`.
    fn move_to_end(&self, py: Python<'_>, block: &Block) -> Object {
        let block = self.0.sibling(&block.0)?;
        self.0.change(py, |state, op| move_to(state, op, state.live(block)?, None))
    }

    /// Removes it, with all that is within it. Raises `BuildError` while something else uses one of its results.
    fn erase(&self, py: Python<'_>) -> Object {
        self.0.change(py, |state, op| {
            let module = state.module();
            let mut uses = module.ir.results(op).flat_map(|result| state.uses(result));
            if let Some((user, _)) = uses.find(|&(user, _)| !module.ir.is_within(user, op)) {
                return Err(mistake(format!("`{}` still uses its result", module.op_name(user).escape_ascii())));
            }
            state.module_mut().ir.erase(op);
            Ok(())
        })
    }

    /// The control flow of its regions. Without `code`, the blocks show only their names.
    #[pyo3(signature = (*, code = true))]
    fn graph(&self, py: Python<'_>, code: bool) -> PyResult<Graph> {
        let op = self.0.key;
        self.0.owner.get().state.read(py, |state| {
            let op = state.live(op)?;
            state.with_printer(|printer| {
                Graph::new(irloom::graph::Graph::of_mlir_with(state.module(), printer, op), code)
            })
        })
    }

    /// What a notebook shows: the graph of a function.
    fn _repr_svg_(&self, py: Python<'_>) -> Option<String> {
        let op = self.0.key;
        let is_function = self.0.owner.get().state.peek(py, |state| {
            let (module, ir) = (state.module(), &state.module().ir);
            let has_body = ir.regions(op).iter().any(|&region| !ir.blocks(region).is_empty());
            Ok(has_body && module.attribute(op, "function_type").is_some())
        });
        is_function.ok()?.then(|| self.graph(py, true).ok()?._repr_svg_(py))?
    }

    fn __str__(&self, py: Python<'_>) -> Object {
        self.0.read(py, |state, op| state.with_printer(|printer| printer.op_text(op)).map(Data::Text))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        self.0.repr(py, "Operation", |state, op| {
            let module = state.module();
            let symbol = module.symbol_name(op).map(|name| format!(" @{}", String::from_utf8_lossy(name)));
            Ok(String::from_utf8_lossy(module.op_name(op)).into_owned() + &symbol.unwrap_or_default())
        })
    }
}
