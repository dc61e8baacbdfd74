//! Functions.

use super::Data;
use super::arguments::{BlockArg, ValueArg};
use super::attributes::{Change, Target, convention_name, convention_named, dictionary};
use super::code::Code;
use super::global::{Global, checked_name, optional_string};
use super::handle::{Access, Handle, Key, Local, Ref};
use super::slots::Slot;
use super::state::State;
use crate::data::{Many, Object, Record, Text, record};
use crate::error::mistake;
use crate::graph::Graph;
use irloom::llvm::analysis::reverse_postorder;
use irloom::llvm::{self, BlockId, ConstId, EntityRef, InstId, Value};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use rustc_hash::FxHashSet;

static LOOP: Record = Record::new("irloom.llvm", "Loop");

/// A function. A notebook shows its control flow.
#[pyclass(frozen, extends = Global, module = "irloom.llvm")]
pub struct Function(pub Handle<Slot>);

fn function_mut(global: &mut llvm::Global) -> &mut llvm::Function {
    global.function_mut().expect("a function stays one")
}

fn parameter_count(module: &llvm::Module, global: &llvm::Global) -> usize {
    module.types.function_parts(global.value_type).map_or(0, |parts| parts.1.len())
}

pub fn change_attributes(state: &mut State, function: Slot, change: &Change, target: Target) -> PyResult<()> {
    let (module, global) = (state.module(), state.global(function)?);
    let old = &global.function().expect("a function stays one").attrs;
    let new = change.on_list(module, old, target, parameter_count(module, global))?;
    state.global_mut(function).map(|global| function_mut(global).attrs = new)
}

impl Function {
    fn get<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&State, &llvm::Function) -> D + Send) -> Object {
        self.0.get(py, |state, global| global.function().map(|function| ask(state, function)))
    }

    fn code<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(Code<'_>) -> D + Send) -> Object {
        let slot = self.0.key;
        self.0.change(py, |state| state.load(slot).and_then(|()| Ok(ask(state.code(slot)?).into())))
    }

    /// The local that `find` chooses in the settled body.
    fn nth(&self, py: Python<'_>, find: impl FnOnce(&llvm::Body) -> Option<Value> + Send) -> Object {
        let slot = self.0.key;
        self.0.set(py, |state| state.load(slot))?;
        self.0.read(py, |state| {
            let found = state.global(slot)?.body().and_then(find);
            found
                .map(|local| state.local_key(slot, local))
                .ok_or_else(|| PyIndexError::new_err("there is no such part"))
        })
    }

    fn constant(&self, py: Python<'_>, field: fn(&llvm::Function) -> Option<ConstId>) -> Object {
        self.get(py, |state, function| field(function).map(|constant| state.constant_key(constant)))
    }

    fn set_constant(
        &self,
        py: Python<'_>,
        value: Option<ValueArg>,
        field: fn(&mut llvm::Function) -> &mut Option<ConstId>,
    ) -> PyResult<()> {
        self.0.assign_made(
            py,
            |state, _| value.map(|value| state.names.constant(state.module(), &value, None)).transpose(),
            |global, constant| *field(function_mut(global)) = constant,
        )
    }
}

#[pymethods]
impl Function {
    /// Its arguments.
    #[getter]
    fn arguments(&self, py: Python<'_>) -> Object {
        self.code(py, |code| {
            code.keys((0..parameter_count(code.module, &code.module[code.id]) as u32).map(Value::argument))
        })
    }

    /// Its blocks as they are now, the entry first. A declaration has none.
    #[getter]
    fn blocks(&self, py: Python<'_>) -> Object {
        self.code(py, |code| code.keys(code.blocks()))
    }

    /// The instructions of all its blocks, as they are now.
    #[getter]
    fn instructions(&self, py: Python<'_>) -> Object {
        self.code(py, |code| code.keys(code.insts()))
    }

    /// The type of its result.
    #[getter]
    fn result_type(&self, py: Python<'_>) -> Object {
        self.0.get(py, |state, global| state.module().types.function_parts(global.value_type).map(|parts| parts.0))
    }

    /// Its calling convention, such as `ccc` or `amdgpu_kernel`.
    #[getter]
    fn calling_convention(&self, py: Python<'_>) -> Object {
        self.get(py, |state, function| convention_name(state, function.convention))
    }

    #[setter]
    fn set_calling_convention(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        let convention = convention_named(name)?;
        self.0.assign(py, |global| function_mut(global).convention = convention)
    }

    /// Its own attributes, by name. A flag is `True`, a plain number or a type is that, and any other value is text.
    #[getter]
    fn attributes(&self, py: Python<'_>) -> Object {
        self.get(py, |state, function| dictionary(state, function.attrs.function))
    }

    /// The attributes of its result, by name.
    #[getter]
    fn result_attributes(&self, py: Python<'_>) -> Object {
        self.get(py, |state, function| dictionary(state, function.attrs.result))
    }

    /// The name of its garbage collector, if it has one.
    #[getter]
    fn gc(&self, py: Python<'_>) -> Object {
        self.get(py, |state, function| optional_string(state, function.gc))
    }

    #[setter]
    fn set_gc(&self, py: Python<'_>, name: Option<Text>) -> PyResult<()> {
        self.0.assign_string(py, name, |global, name| function_mut(global).gc = name)
    }

    /// The function that handles its exceptions.
    #[getter]
    fn personality(&self, py: Python<'_>) -> Object {
        self.constant(py, |function| function.personality)
    }

    #[setter]
    fn set_personality(&self, py: Python<'_>, value: Option<ValueArg>) -> PyResult<()> {
        self.set_constant(py, value, |function| &mut function.personality)
    }

    /// The data that lies before its entry point.
    #[getter]
    fn prefix(&self, py: Python<'_>) -> Object {
        self.constant(py, |function| function.prefix)
    }

    #[setter]
    fn set_prefix(&self, py: Python<'_>, value: Option<ValueArg>) -> PyResult<()> {
        self.set_constant(py, value, |function| &mut function.prefix)
    }

    /// The data that lies at its entry point.
    #[getter]
    fn prologue(&self, py: Python<'_>) -> Object {
        self.constant(py, |function| function.prologue)
    }

    #[setter]
    fn set_prologue(&self, py: Python<'_>, value: Option<ValueArg>) -> PyResult<()> {
        self.set_constant(py, value, |function| &mut function.prologue)
    }

    /// The globals that it calls directly, each once, in the order of their first calls.
    #[getter]
    fn callees(&self, py: Python<'_>) -> Object {
        self.code(py, |code| {
            let (calls, mut seen) = (code.insts().into_iter().map(|inst| code.body[inst]), FxHashSet::default());
            let callees =
                calls.filter_map(|inst| code.module.global_at(code.body.call(inst, &code.module.signatures)?.callee));
            Data::tuple(callees.filter(|&callee| seen.insert(callee)).map(|callee| code.state.global_key(callee)))
        })
    }

    /// The instructions that call it directly, in any function.
    #[getter]
    fn call_sites(&self, py: Python<'_>) -> Object {
        let slot = self.0.key;
        self.0.change(py, |state| {
            let mut calls = Vec::new();
            for (function, one) in state.uses(Ref::Global(slot))? {
                if one.position == 0 && state.code(function)?.body[one.user].opcode.is_call() {
                    calls.push(Key::Local(Local { function, id: one.user.into() }));
                }
            }
            Ok(Data::tuple(calls))
        })
    }

    /// Its reachable blocks, each before its successors except along an edge that closes a cycle.
    fn reverse_postorder(&self, py: Python<'_>) -> Object {
        let slot = self.0.key;
        self.0.change(py, |state| {
            state.load(slot).and_then(|()| state.commit_all())?;
            let order = state.global(slot)?.body().map(reverse_postorder).unwrap_or_default();
            Ok(Data::tuple(order.into_iter().map(|block| state.local_key(slot, block))))
        })
    }

    /// Its natural loops, each before those around it.
    fn loops(&self, py: Python<'_>) -> Object {
        let slot = self.0.key;
        self.0.change(py, |state| {
            if state.is_declaration(slot)? {
                return Ok(Data::Tuple(Vec::new()));
            }
            let (state, flow) = state.flow(slot)?;
            let (loops, key) = (&flow.loops, |block: BlockId| state.local_key(slot, block));
            Ok(Data::tuple(loops.iter().map(|(id, one)| -> Data {
                record!(
                    LOOP,
                    key(one.header),
                    Data::tuple(loops.blocks(id).map(key)),
                    Data::tuple(one.latches.iter().copied().map(key)),
                    loops.around(one.header).count(),
                    one.parent.map(|parent| key(loops[parent].header)),
                )
            })))
        })
    }

    /// Adds an empty block after the others. The first makes a declaration a definition.
    #[pyo3(signature = (name = Text::default()), text_signature = "($self, name='')")]
    fn add_block(&self, py: Python<'_>, name: Text) -> Object {
        let slot = self.0.key;
        self.0.change(py, |state| {
            let mut site = state.site(slot)?;
            let block = site.append_block(checked_name(&name)?);
            Ok(site.key(block))
        })
    }

    /// Removes blocks that no other branches to, and their entries in phis.
    ///
    /// Their values become `poison` wherever else they are used. Without any block, the function is a declaration.
    fn erase_blocks(&self, py: Python<'_>, blocks: Many<BlockArg>) -> PyResult<()> {
        let slot = self.0.key;
        self.0.set(py, |state| {
            let mut site = state.site(slot)?;
            let blocks = site.blocks(&blocks.0)?;
            site.run(|b| b.erase_blocks(&blocks))
        })
    }

    /// Adds the attributes that `text` spells: `on` the `"function"`, its `"result"` or an argument's index.
    #[pyo3(signature = (text, *, on = Target::Function), text_signature = "($self, text, *, on='function')")]
    fn add_attributes(&self, py: Python<'_>, text: Text, on: Target) -> PyResult<()> {
        let slot = self.0.key;
        self.0.set(py, |state| change_attributes(state, slot, &Change::Add(text), on))
    }

    /// Removes the attributes with these names, if it has them.
    #[pyo3(signature = (*names, on = Target::Function), text_signature = "($self, *names, on='function')")]
    fn remove_attributes(&self, names: &Bound<'_, PyTuple>, on: Target) -> PyResult<()> {
        let (slot, change) = (self.0.key, Change::Remove(names.extract()?));
        self.0.set(names.py(), |state| change_attributes(state, slot, &change, on))
    }

    /// Its control flow. Without `code`, the blocks show only their names.
    #[pyo3(signature = (*, code = true))]
    fn graph(&self, py: Python<'_>, code: bool) -> PyResult<Graph> {
        let slot = self.0.key;
        self.0.set(py, |state| state.load(slot))?;
        self.0.owner.get().settled(py, |state| {
            let graph =
                irloom::graph::Graph::of_llvm_with(state.module(), state.excerpts(), state.names.slots.id(slot)?);
            Ok(Graph::new(graph.ok_or_else(|| mistake("a declaration has no control flow"))?, code))
        })
    }

    /// One of `instructions`, without listing them all.
    fn _instruction(&self, py: Python<'_>, position: usize) -> Object {
        self.nth(py, |body| (position < body.insts().len()).then(|| InstId::new(position).into()))
    }

    /// One of `blocks`, likewise.
    fn _block(&self, py: Python<'_>, position: usize) -> Object {
        self.nth(py, |body| (position < body.blocks().len()).then(|| BlockId::new(position).into()))
    }

    fn _repr_svg_(&self, py: Python<'_>) -> Option<String> {
        self.graph(py, true).ok()?._repr_svg_(py)
    }
}
