//! Regions and blocks.

use super::attribute::{AttrSpec, Attribute};
use super::operation::{Operation, blocks_in, location_in, values_in};
use super::types::TypeSpec;
use super::value::Value;
use super::{Data, handle_class};
use crate::data::{Many, Object, Text};
use crate::error::mistake;
use irloom::mlir::{self, Attr, Ir, NewOp};
use pyo3::prelude::*;
use pyo3::types::PyDict;

handle_class! {
    /// A list of blocks that an operation holds.
    Region(mlir::Region)
}

#[pymethods]
impl Region {
    /// Its blocks, the entry first.
    #[getter]
    fn blocks(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, region| Data::tuple(module.ir.blocks(region).iter().copied()))
    }

    /// The operation that holds it.
    #[getter]
    fn operation(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, region| module.ir.region_op(region))
    }

    /// Adds a block after the others, with arguments of these types.
    #[pyo3(signature = (types = Many::default()), text_signature = "($self, types=())")]
    fn add_block(&self, py: Python<'_>, types: Many<Bound<'_, PyAny>>) -> Object {
        let types = TypeSpec::all(&self.0.owner, types)?;
        self.0.change(py, |state, region| {
            let (types, ir) = (TypeSpec::make_all(types, state)?, &mut state.module_mut().ir);
            let block = ir.add_block(region);
            types.into_iter().for_each(|ty| _ = ir.add_argument(block, ty, Attr::UNKNOWN_LOCATION));
            Ok(block)
        })
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        self.0.repr(py, "Region", |state, region| Ok(format!("of {} blocks", state.module().ir.blocks(region).len())))
    }
}

handle_class! {
    /// A list of operations, with arguments.
    Block(mlir::Block)
}

#[pymethods]
impl Block {
    /// Its operations, in order.
    #[getter]
    fn operations(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, block| Data::tuple(module.ir.ops(block)))
    }

    /// Its arguments.
    #[getter]
    fn arguments(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, block| Data::tuple(module.ir.arguments(block).iter().map(|argument| argument.value)))
    }

    /// The region that it is in. The block of the file itself is in none.
    #[getter]
    fn region(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, block| module.ir.parent_region(block).filter(|_| block != Ir::TOP))
    }

    /// Adds an argument after the others.
    fn add_argument(&self, r#type: &Bound<'_, PyAny>) -> Object {
        let spec = TypeSpec::new(&self.0.owner, r#type)?;
        self.0.change(r#type.py(), |state, block| {
            if block == Ir::TOP {
                return Err(mistake("the file's own block takes no arguments"));
            }
            let ty = spec.make(state)?;
            Ok(state.module_mut().ir.add_argument(block, ty, Attr::UNKNOWN_LOCATION))
        })
    }

    /// Makes an operation at the end of the block, or else just `before` one of its operations.
    ///
    /// `results` are types, `attributes` has what `Module.attribute` takes, and `regions` is how many empty regions
    /// it gets.
    #[pyo3(
        signature = (
            name, operands = Many::default(), results = Many::default(), attributes = None, *,
            successors = Many::default(), regions = 0, location = None, before = None
        ),
        text_signature = "($self, name, operands=(), results=(), attributes=None, *, successors=(), regions=0, \
            location=None, before=None)"
    )]
    #[allow(clippy::too_many_arguments, reason = "they are Python's keyword arguments")]
    fn add(
        &self,
        py: Python<'_>,
        name: Text,
        operands: Many<PyRef<'_, Value>>,
        results: Many<Bound<'_, PyAny>>,
        attributes: Option<&Bound<'_, PyDict>>,
        successors: Many<PyRef<'_, Block>>,
        regions: u16,
        location: Option<&Attribute>,
        before: Option<&Operation>,
    ) -> Object {
        let owner = &self.0.owner;
        let (operands, successors) = (values_in(owner, operands)?, blocks_in(owner, successors)?);
        let results = TypeSpec::all(owner, results)?;
        let attributes = attributes.map(|entries| AttrSpec::entries(owner, entries, 0)).transpose()?;
        let location = location.map_or(Ok(Attr::UNKNOWN_LOCATION), |location| self.0.sibling(&location.0))?;
        let before = before.map(|before| self.0.sibling(&before.0)).transpose()?;
        self.0.change(py, |state, block| {
            state.all_live(&operands).and(state.all_live(&successors)).and(state.all_live(before.as_slice()))?;
            if before.is_some_and(|before| state.module().ir.parent_block(before) != Some(block)) {
                return Err(mistake("`before` is in another block"));
            } else if !name.contains(&b'.') || name.starts_with(b".") || name.contains(&0) {
                return Err(mistake("the name of an operation is its dialect's, a dot and its own"));
            }
            let (location, result_types) =
                (location_in(state.module(), location)?, TypeSpec::make_all(results, state)?);
            let attributes = AttrSpec::make_entries(attributes.unwrap_or_default(), state)?;
            let module = state.module_mut();
            let (name, regions) = (module.context.add_op_name(&*name), regions.into());
            let new = NewOp {
                name,
                location,
                operands: &operands,
                result_types: &result_types,
                successors: &successors,
                regions,
            };
            let op = module.ir.append(block, new);

            if before.is_some() {
                module.ir.move_to(op, block, before);
            }
            attributes.into_iter().for_each(|(key, value)| state.set_attribute(op, &key, Some(value)));
            state.note_operands(op);
            Ok(op)
        })
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        self.0.repr(py, "Block", |state, block| {
            let ir = &state.module().ir;
            Ok(format!("^bb{} of {} operations", ir.block_index(block), ir.ops(block).count()))
        })
    }
}
