//! A module of LLVM IR: its properties, and finding its parts.

use super::handle::Access;
use super::names::Identity;
use super::state::{State, Store};
use super::value::list_of;
use super::{Data, metadata};
use crate::data::{self, Object, Text};
use crate::error::{diagnostics, mistake, refused};
use crate::work::Shared;
use irloom::llvm;
use irloom::llvm::layout::DataLayout;
use irloom::{File, Finding, Loaded};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyString;

/// A module of LLVM IR. `module[name]` is the global with that name.
#[pyclass(frozen, mapping, module = "irloom.llvm")]
pub struct Module {
    pub(super) state: Shared<State>,
    pub(super) identity: Identity,
    pub(super) remarks: Vec<Finding>,
}

impl Module {
    pub fn loaded(loaded: Loaded<llvm::Module>, file: File) -> Self {
        Self { remarks: loaded.remarks, ..Self::of(loaded.value, file) }
    }

    pub fn lazy(module: llvm::LazyModule, file: File) -> Self {
        Self::stored(Store::Lazy(module), file)
    }

    pub(super) fn of(module: llvm::Module, file: File) -> Self {
        Self::stored(Store::Whole(module.into()), file)
    }

    fn stored(module: Store, file: File) -> Self {
        let state = State::new(module, file);
        Self { identity: state.names.identity, state: Shared::new(state), remarks: Vec::new() }
    }

    /// Works on the module with every edit in it, with the GIL released.
    pub(super) fn settled<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&State) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        match self.state.read(py, |state| if state.is_settled() { work(state).map(Ok) } else { Ok(Err(work)) })? {
            Ok(result) => Ok(result),
            Err(work) => self.state.rework(py, |state| state.settle().and_then(|()| work(state))),
        }
    }
}

fn globals_in(module: &Bound<'_, Module>, list: &str) -> Object {
    module.peek(module.py(), |state| {
        let listed = state.globals().filter(|(_, global)| list_of(&global.kind) == list);
        Ok(Data::tuple(listed.map(|(id, _)| state.global_key(id))))
    })
}

#[pymethods]
impl Module {
    #[new]
    #[pyo3(signature = (name = "", *, triple = "", data_layout = ""))]
    fn new(name: &str, triple: &str, data_layout: &str) -> PyResult<Self> {
        let mut module = llvm::Module::for_target(triple, data_layout).map_err(mistake)?;
        module.source_filename = (!name.is_empty()).then(|| name.into());
        Ok(Self::of(module, File::from_bytes(if name.is_empty() { "<module>" } else { name }, []).map_err(refused)?))
    }

    /// The warnings and notes of the reader, such as which release's syntax it met.
    #[getter]
    fn remarks(&self) -> data::Data {
        diagnostics(&self.remarks)
    }

    /// `source_filename`
    #[getter]
    fn source_filename(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| Ok(Data::from(state.module().source_filename.as_deref())))
    }

    #[setter]
    fn set_source_filename(this: &Bound<'_, Self>, name: Option<Text>) -> PyResult<()> {
        this.set(this.py(), |state| {
            state.module_mut()?.source_filename = name.map(|name| name.0);
            Ok(())
        })
    }

    /// `target triple`
    #[getter]
    fn triple(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| Ok(Data::from(&state.module().triple.text[..])))
    }

    #[setter]
    fn set_triple(this: &Bound<'_, Self>, triple: Text) -> PyResult<()> {
        this.set(this.py(), |state| {
            state.module_mut()?.triple.text = triple.0;
            Ok(())
        })
    }

    /// `target datalayout`
    #[getter(data_layout)]
    fn layout(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| Ok(Data::from(state.module().data_layout.text())))
    }

    #[setter(data_layout)]
    fn set_layout(this: &Bound<'_, Self>, text: Text) -> PyResult<()> {
        this.set(this.py(), |state| {
            state.module_mut()?.data_layout = DataLayout::parse(&text).map_err(mistake)?;
            Ok(())
        })
    }

    /// The lines of `module asm`.
    #[getter]
    fn inline_asm(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| Ok(Data::from(&state.module().inline_asm[..])))
    }

    #[setter]
    fn set_inline_asm(this: &Bound<'_, Self>, mut text: Text) -> PyResult<()> {
        text.0.extend(text.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
        this.set(this.py(), |state| {
            state.module_mut()?.inline_asm = text.0;
            Ok(())
        })
    }

    /// Its functions, declarations included, as they are now.
    #[getter]
    fn functions(this: &Bound<'_, Self>) -> Object {
        globals_in(this, "functions")
    }

    /// Its global variables.
    #[getter]
    fn variables(this: &Bound<'_, Self>) -> Object {
        globals_in(this, "variables")
    }

    /// Its aliases.
    #[getter]
    fn aliases(this: &Bound<'_, Self>) -> Object {
        globals_in(this, "aliases")
    }

    /// Its ifuncs.
    #[getter]
    fn ifuncs(this: &Bound<'_, Self>) -> Object {
        globals_in(this, "ifuncs")
    }

    /// Its named structs, in the order of their names.
    #[getter]
    fn structs(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| {
            let (types, strings) = (&state.module().types, &state.module().strings);
            let named = types.iter().filter_map(|(ty, _)| Some((&strings[types.named(ty)?.name], ty)));
            Ok(Data::tuple(named.collect::<std::collections::BTreeSet<_>>().into_iter().map(|(_, ty)| ty)))
        })
    }

    /// Its named lists of nodes, such as `llvm.dbg.cu`.
    #[getter]
    fn named_metadata(this: &Bound<'_, Self>) -> Object {
        this.read(this.py(), |state| {
            let lists = state.module().metadata.named.iter();
            Ok(Data::dict(lists.map(|list| (state.string(list.name), Data::tuple(list.nodes.iter().copied())))))
        })
    }

    /// The values of its module flags, by name.
    #[getter]
    fn flags(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| {
            let flags = state.module().flags();
            Ok(Data::dict(flags.map(|(_, name, value)| (state.string(name), metadata::operand(state, value)))))
        })
    }

    /// Every instruction, one function at a time.
    fn instructions<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("irloom.llvm")?.call_method1("_instructions", (this,))
    }

    /// The global called `name`, or `None`.
    fn get(this: &Bound<'_, Self>, name: Text) -> Object {
        this.peek(this.py(), |state| Ok(state.module().find_global(&*name).map(|id| state.global_key(id))))
    }

    fn __getitem__(this: &Bound<'_, Self>, name: &Bound<'_, PyString>) -> Object {
        let found = Some(Self::get(this, name.extract()?)?).filter(|found| !found.is_none(this.py()));
        found.ok_or_else(|| PyKeyError::new_err(name.clone().unbind()))
    }

    fn __contains__(this: &Bound<'_, Self>, name: Text) -> PyResult<bool> {
        Ok(!Self::get(this, name)?.is_none(this.py()))
    }

    /// The function with the symbol `name`, or else the only defined one with that demangled name.
    ///
    /// Raises `KeyError` if there is none, or several.
    fn function(this: &Bound<'_, Self>, name: Text) -> Object {
        let exact = |state: &State| {
            let id = state.module().find_global(&*name).filter(|&id| state.module()[id].function().is_some());
            Ok(id.map(|id| state.global_key(id)))
        };
        Some(this.peek(this.py(), exact)?).filter(|found| !found.is_none(this.py())).map(Ok).unwrap_or_else(|| {
            this.read(this.py(), |state| {
                let found = llvm::find_function(state.module(), &*name);
                let explain = |error: irloom::Diagnostic| [vec![error.message], error.help].concat().join("; ");
                let id = found.map_err(|report| {
                    PyKeyError::new_err(report.diagnostics.into_iter().map(explain).collect::<String>())
                })?;
                state.module()[id].function().ok_or_else(|| PyKeyError::new_err("this is an alias, not a function"))?;
                Ok(state.global_key(id))
            })
        })
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        self.state.peek(py, |state| {
            let count = |list| state.globals().filter(|(_, global)| list_of(&global.kind) == list).count();
            Ok(format!(
                "<llvm.Module {}: {} functions, {} variables>",
                state.file.name(),
                count("functions"),
                count("variables")
            ))
        })
    }
}
