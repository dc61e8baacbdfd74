//! Describing a program to a debugger.

use super::Module;
use super::arguments::{GlobalArg, NodeArg};
use super::handle::{Access, Handle};
use super::names::Names;
use crate::data::{Many, Object};
use crate::error::mistake;
use crate::handle::Held;
use irloom::llvm::{self, BuildError, DebugMember, NodeId};
use pyo3::prelude::*;

/// A compile unit that is being made. Sizes and offsets are in bits. `Module.node` makes what this does not.
#[pyclass(frozen, module = "irloom.llvm")]
pub struct DebugInfo(Handle<usize>);

impl DebugInfo {
    /// Runs `work` with what `resolve` makes of the handles among the arguments.
    fn make<A, T: Into<super::Data>>(
        &self,
        py: Python<'_>,
        resolve: impl FnOnce(&Names) -> PyResult<A> + Send,
        work: impl FnOnce(&mut llvm::DebugInfo, &mut llvm::Module, A) -> Result<T, BuildError> + Send,
    ) -> Object {
        let unit = self.0.key;
        self.0.change(py, |state| {
            let resolved = resolve(&state.names)?;
            state.with_debug_unit(unit, |unit, module| work(unit, module, resolved))
        })
    }
}

fn one(node: NodeArg) -> impl FnOnce(&Names) -> PyResult<NodeId> {
    move |names| names.node(node)
}

fn two(first: NodeArg, second: NodeArg) -> impl FnOnce(&Names) -> PyResult<(NodeId, NodeId)> {
    move |names| Ok((names.node(first)?, names.node(second)?))
}

fn none(_: &Names) -> PyResult<()> {
    Ok(())
}

#[pymethods]
impl DebugInfo {
    /// Adds a compile unit to `module`, and the module flags that debug info needs.
    #[new]
    #[pyo3(signature = (module, file, directory = "", *, language = "DW_LANG_C11", producer = "irloom"))]
    fn new(module: &Bound<'_, Module>, file: &str, directory: &str, language: &str, producer: &str) -> PyResult<Self> {
        let unit = module.get().state.change(module.py(), |state| {
            let unit =
                llvm::DebugInfo::new(state.module_mut()?, language, file, directory, producer).map_err(mistake)?;
            Ok(state.add_debug_unit(unit))
        })?;
        Ok(Self(Held::new(module, unit)))
    }

    /// The `DICompileUnit`.
    #[getter]
    fn unit(&self, py: Python<'_>) -> Object {
        self.make(py, none, |unit, _, ()| Ok(unit.unit))
    }

    /// The `DIFile`.
    #[getter]
    fn file(&self, py: Python<'_>) -> Object {
        self.make(py, none, |unit, _, ()| Ok(unit.file))
    }

    /// A number or the like, with an `encoding` such as `DW_ATE_signed`.
    fn basic_type(&self, py: Python<'_>, name: &str, size: u64, encoding: &str) -> Object {
        self.make(py, none, |unit, module, ()| unit.basic_type(module, name, size, encoding))
    }

    /// A pointer to `target`, or to `void`.
    fn pointer_type(&self, py: Python<'_>, target: Option<NodeArg>) -> Object {
        self.make(py, |names| names.optional_node(target), |unit, module, target| unit.pointer_type(module, target))
    }

    /// Another name for a type.
    fn typedef(&self, py: Python<'_>, name: &str, line: u32, r#type: NodeArg) -> Object {
        self.make(py, one(r#type), |unit, module, ty| unit.typedef(module, name, line, ty))
    }

    /// An array of `size` in all, with one count for each dimension.
    fn array_type(&self, py: Python<'_>, element: NodeArg, size: u64, counts: Many<i64>) -> Object {
        self.make(py, one(element), |unit, module, element| unit.array_type(module, element, size, &counts.0))
    }

    /// A struct. `set_members` gives its members later, so that they can point to it.
    fn struct_type(&self, py: Python<'_>, name: &str, line: u32, size: u64) -> Object {
        self.make(py, none, |unit, module, ()| unit.struct_type(module, name, line, size))
    }

    /// Gives a struct its members, each as `(name, line, type, size, offset)`.
    fn set_members(
        &self,
        py: Python<'_>,
        structure: NodeArg,
        members: Many<(String, u32, NodeArg, u64, u64)>,
    ) -> Object {
        let resolve = |names: &Names| {
            let members = members.0.iter().map(|&(ref name, line, ty, size, offset)| {
                Ok(DebugMember { name, line, ty: names.node(ty)?, size, offset })
            });
            Ok((names.node(structure)?, members.collect::<PyResult<Vec<_>>>()?))
        };
        self.make(py, resolve, |unit, module, (structure, members)| unit.set_members(module, structure, &members))
    }

    /// An enumeration of the basic type `base`, with each value as `(name, number)`.
    fn enum_type(&self, py: Python<'_>, name: &str, line: u32, base: NodeArg, values: Many<(String, i64)>) -> Object {
        let values: Vec<_> = values.0.iter().map(|(name, number)| (name.as_str(), *number)).collect();
        self.make(py, one(base), |unit, module, base| unit.enum_type(module, name, line, base, &values))
    }

    /// The type of a function. A `result` of `None` is `void`.
    fn function_type(&self, py: Python<'_>, result: Option<NodeArg>, parameters: Many<NodeArg>) -> Object {
        let resolve = |names: &Names| {
            let parameters = parameters.0.iter().map(|&node| names.node(node)).collect::<PyResult<Vec<_>>>()?;
            Ok((names.optional_node(result)?, parameters))
        };
        self.make(py, resolve, |unit, module, (result, parameters)| unit.function_type(module, result, &parameters))
    }

    /// Describes the definition of `function`, and gives the scope of its code.
    fn function(&self, py: Python<'_>, function: GlobalArg, name: &str, line: u32, r#type: NodeArg) -> Object {
        let resolve = |names: &Names| Ok((names.global(function)?, names.node(r#type)?));
        self.make(py, resolve, |unit, module, (function, ty)| unit.function(module, function, name, line, ty))
    }

    /// A scope inside another.
    #[pyo3(signature = (scope, line, column = 0))]
    fn lexical_block(&self, py: Python<'_>, scope: NodeArg, line: u32, column: u32) -> Object {
        self.make(py, one(scope), |unit, module, scope| unit.lexical_block(module, scope, line, column))
    }

    /// A local variable, for `Builder.debug_declare` or `Builder.debug_value`.
    fn variable(&self, py: Python<'_>, scope: NodeArg, name: &str, line: u32, r#type: NodeArg) -> Object {
        self.make(py, two(scope, r#type), |unit, module, (scope, ty)| unit.variable(module, scope, name, line, ty))
    }

    /// The same, for the parameter at `index`, which counts from zero.
    fn parameter(&self, py: Python<'_>, scope: NodeArg, index: u32, name: &str, line: u32, r#type: NodeArg) -> Object {
        self.make(py, two(scope, r#type), |unit, module, (scope, ty)| {
            unit.parameter(module, scope, index, name, line, ty)
        })
    }

    /// A label, for `Builder.debug_label`.
    fn label(&self, py: Python<'_>, scope: NodeArg, name: &str, line: u32) -> Object {
        self.make(py, one(scope), |unit, module, scope| unit.label(module, scope, name, line))
    }

    /// Describes a global variable.
    fn global_variable(&self, py: Python<'_>, variable: GlobalArg, name: &str, line: u32, r#type: NodeArg) -> Object {
        let resolve = |names: &Names| Ok((names.global(variable)?, names.node(r#type)?));
        self.make(py, resolve, |unit, module, (variable, ty)| unit.global(module, variable, name, line, ty))
    }
}
