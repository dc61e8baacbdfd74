//! A whole MLIR file.

use super::attribute::AttrSpec;
use super::operation::ops_named;
use super::state::State;
use super::types::TypeSpec;
use super::{Data, tables, tensor};
use crate::data::{self, Object, Reduced, Text};
use crate::error::{diagnostics, refused, refused_in};
use crate::file::{in_memory, is_text_path, save};
use crate::work::Shared;
use irloom::mlir::{self, Ir, Op, PrintOptions, Printer, ResourceValue, WriteOptions};
use irloom::{Family, File, Finding, Loaded};
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyIterator};

use std::path::PathBuf;

/// The contents of an MLIR file. `Module()` has one empty `builtin.module`.
#[pyclass(frozen, module = "irloom.mlir")]
pub struct Module {
    pub(super) state: Shared<State>,
    remarks: Vec<Finding>,
}

impl Module {
    pub fn loaded(loaded: Loaded<mlir::Module>, file: File) -> Self {
        Self { state: Shared::new(State::new(loaded.value, file)), remarks: loaded.remarks }
    }
}

fn get<D: Into<Data>>(module: &Bound<'_, Module>, ask: impl FnOnce(&mlir::Module) -> D + Send) -> Object {
    module.get().state.read(module.py(), |state| Ok(ask(state.module()).into()))?.within(module)
}

/// The `builtin.module` that holds everything else, if there is one.
fn root(module: &mlir::Module) -> Option<Op> {
    let only = module.ir.ops(Ir::TOP).next().filter(|&first| module.ir.next_op(first).is_none());
    only.filter(|&op| module.op_name(op) == b"builtin.module")
}

fn body(module: &mlir::Module) -> mlir::Block {
    let first_block = |op| module.ir.blocks(*module.ir.regions(op).first()?).first().copied();
    root(module).and_then(first_block).unwrap_or(Ir::TOP)
}

fn bytecode(state: &State, version: Option<u8>, producer: Option<String>) -> PyResult<mlir::Bytecode> {
    if version > Some(mlir::NEWEST_VERSION) {
        return Err(PyValueError::new_err(format!("the newest version of bytecode is {}", mlir::NEWEST_VERSION)));
    }
    let (report, bytecode) = mlir::verify_and_write(state.module(), &WriteOptions { version, producer });
    state.file.locate(report).map_err(refused)?;
    state.checked(bytecode)
}

#[pymethods]
impl Module {
    #[new]
    fn new(py: Python<'_>) -> PyResult<Self> {
        crate::work::released(py, || {
            let file = File::from_bytes("<module>", []).map_err(refused)?;
            let module = mlir::parse(b"", &mlir::ReadOptions::default()).map_err(|report| refused_in(&file, report))?;
            Ok(Self { state: Shared::new(State::new(module, file)), remarks: Vec::new() })
        })
    }

    /// The warnings and notes of the reader.
    #[getter]
    fn remarks(&self) -> data::Data {
        diagnostics(&self.remarks)
    }

    /// The tool and release that the module is for, such as `MLIR22.1.8`.
    #[getter]
    fn producer(this: &Bound<'_, Self>) -> Object {
        get(this, |module| module.producer().to_owned())
    }

    /// The version of the bytecode that it was read from.
    #[getter]
    fn bytecode_version(this: &Bound<'_, Self>) -> Object {
        get(this, mlir::Module::bytecode_version)
    }

    /// The outermost operation, which is nearly always a `builtin.module`.
    #[getter]
    fn operation(this: &Bound<'_, Self>) -> Object {
        get(this, |module| module.ir.ops(Ir::TOP).next())
    }

    /// The block of the outermost `builtin.module`, or else that of the file itself.
    #[getter]
    fn body(this: &Bound<'_, Self>) -> Object {
        get(this, body)
    }

    /// The data that is kept beside the operations, by its owner and its key. This copies it.
    #[getter]
    fn resources(this: &Bound<'_, Self>) -> Object {
        get(this, |module| {
            let bytes = |string| module.context.bytes(string);
            Data::dict(module.resources.iter().map(|resource| {
                let value = match &resource.value {
                    ResourceValue::Blob { data, .. } => Data::Bytes(data.to_vec()),
                    ResourceValue::Bool(flag) => (*flag).into(),
                    ResourceValue::String(string) => bytes(*string).into(),
                    ResourceValue::Elided => Data::None,
                };
                ((bytes(resource.owner), bytes(resource.key)), value)
            }))
        })
    }

    /// Every operation, or those called `name`, each before those within it. The module may be changed meanwhile.
    #[pyo3(signature = (name = None))]
    fn walk<'py>(this: &Bound<'py, Self>, name: Option<Text>) -> PyResult<Bound<'py, PyIterator>> {
        get(this, |module| ops_named(module, module.ir.walk(), name))?.bind(this.py()).try_iter()
    }

    /// The outermost operation that defines the symbol `name`, such as a function.
    fn __getitem__(this: &Bound<'_, Self>, name: Text) -> Object {
        let found = this.get().state.change(this.py(), |state| Ok(state.symbol(&name)))?;
        Data::from(found.ok_or_else(|| PyKeyError::new_err(String::from_utf8_lossy(&name).into_owned()))?).within(this)
    }

    fn __contains__(&self, py: Python<'_>, name: Text) -> PyResult<bool> {
        self.state.change(py, |state| Ok(state.symbol(&name).is_some()))
    }

    /// The type that `text` spells, such as `tensor<2x?xf32>`.
    #[pyo3(name = "type")]
    fn ty(this: &Bound<'_, Self>, text: &Bound<'_, PyAny>) -> Object {
        let spec = TypeSpec::new(this.as_unbound(), text)?;
        Data::from(this.get().state.change(this.py(), |state| spec.make(state))?).within(this)
    }

    /// The attribute for a Python value: a `bool`, number, `str`, `Type`, list, `dict`, or NumPy array.
    ///
    /// A number has the type `type`, by default `i64` or `f64`.
    #[pyo3(signature = (value, r#type = None))]
    fn attribute(this: &Bound<'_, Self>, value: &Bound<'_, PyAny>, r#type: Option<&Bound<'_, PyAny>>) -> Object {
        let spec = AttrSpec::typed(this.as_unbound(), value, r#type)?;
        Data::from(this.get().state.change(this.py(), |state| spec.make(state))?).within(this)
    }

    /// The attribute that `text` spells, such as `affine_map<(d0) -> (d0)>` or `loc("a.py":1:2)`.
    fn parse_attribute(this: &Bound<'_, Self>, text: String) -> Object {
        Data::from(this.get().state.change(this.py(), |state| AttrSpec::Spelled(text).make(state))?).within(this)
    }

    /// Makes the location of every operation and argument unknown.
    fn strip_locations(&self, py: Python<'_>) -> PyResult<()> {
        self.state.rework(py, |state| {
            state.module_mut().ir.strip_locations();
            Ok(())
        })
    }

    /// Raises `Error` unless the rules that hold in every dialect are met.
    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.state.read(py, |state| state.file.locate(mlir::verify(state.module())).map(drop).map_err(refused))
    }

    /// The generic text form. The module need not be valid.
    #[pyo3(signature = (*, locations = true, aliases = true))]
    fn to_text(&self, py: Python<'_>, locations: bool, aliases: bool) -> PyResult<data::Data> {
        self.state.read(py, |state| {
            let printer = state.checked(Printer::new(state.module(), PrintOptions { locations, aliases }))?;
            in_memory(|out| printer.write_to(out)).map(data::Data::Text)
        })
    }

    /// Verifies the module, and gives its bytecode. By default that is for the version and release that were read.
    #[pyo3(signature = (*, version = None, producer = None))]
    fn to_bytes(&self, py: Python<'_>, version: Option<u8>, producer: Option<String>) -> PyResult<Vec<u8>> {
        self.state.read(py, |state| Ok(bytecode(state, version, producer)?.to_vec()))
    }

    /// Writes text to a name that ends in `.mlir`, and verified bytecode to any other. It appears whole or not at all.
    #[pyo3(signature = (path, *, version = None, producer = None))]
    fn write(&self, py: Python<'_>, path: PathBuf, version: Option<u8>, producer: Option<String>) -> PyResult<()> {
        self.state.read(py, |state| {
            if is_text_path(&path, Family::Mlir) {
                let printer = state.checked(Printer::new(state.module(), PrintOptions::default()))?;
                return save(&path, Some(&state.file), |out| printer.write_to(out));
            }
            let bytecode = bytecode(state, version, producer)?;
            save(&path, Some(&state.file), |out| bytecode.write_to(out))
        })
    }

    /// The columns `name` and `count`, with the most frequent operation first.
    fn operation_counts(&self, py: Python<'_>) -> PyResult<data::Data> {
        self.state.read(py, |state| Ok(tables::operation_counts(state.module())))
    }

    /// A row for each operation, in the order of `walk`.
    ///
    /// The columns are `name`, `symbol` (its own, or the nearest around it), `parent` (a row, or -1), `operands`,
    /// `results`, `type` (of the first result), `file` and `line`.
    fn operation_table(&self, py: Python<'_>) -> PyResult<data::Data> {
        self.state.read(py, |state| Ok(tables::operations(state.module())))
    }

    /// Every `dense` and `dense_resource` attribute that an operation has, as `(operation, name, attribute)`.
    fn tensors(this: &Bound<'_, Self>) -> Object {
        get(this, tensor::all)
    }

    /// A module that shares nothing that can change with this one.
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        let state = self.state.read(py, |state| Ok(State::new(state.module().clone(), state.file.clone())))?;
        Ok(Self { state: Shared::new(state), remarks: self.remarks.clone() })
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py)
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.copy(memo.py())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Bound<'py, PyBytes>,)> {
        let bytes = self
            .state
            .read(py, |state| Ok(state.checked(mlir::write(state.module(), &WriteOptions::default()))?.to_vec()))?;
        Ok((py.import("irloom.mlir")?.getattr("parse")?, (PyBytes::new(py, &bytes),)))
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<data::Data> {
        self.to_text(py, false, true)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        self.state.read(py, |state| {
            Ok(format!("<mlir.Module {}: {} operations>", state.file.name(), state.module().ir.walk().ops().count()))
        })
    }
}
