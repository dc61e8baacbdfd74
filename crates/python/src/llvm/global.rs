//! Variables, aliases, and what they share with functions.

use super::Data;
use super::arguments::{NodeArg, ValueArg, keyword};
use super::attributes::{Change, dictionary};
use super::constant::Constant;
use super::handle::{Access, Handle};
use super::metadata::attachments;
use super::slots::Slot;
use super::state::State;
use crate::data::{Object, Text};
use crate::error::mistake;
use irloom::llvm::attribute::Positions;
use irloom::llvm::{
    self, Align, CodeModel, DllStorage, GlobalKind, Linkage, Sanitizers, Selection, StringId, ThreadLocal, UnnamedAddr,
    Visibility,
};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

pub fn checked_name(name: &[u8]) -> PyResult<&[u8]> {
    if name.contains(&0) { Err(mistake("a name cannot hold a zero byte")) } else { Ok(name) }
}

pub fn optional_keyword<T>(word: Option<&str>, what: &str, look_up: fn(&[u8]) -> Option<T>) -> PyResult<Option<T>> {
    word.map(|word| keyword(word, what, look_up)).transpose()
}

pub fn optional_string(state: &State, string: StringId) -> Option<Data> {
    (!string.is_empty()).then(|| state.string(string))
}

impl Handle<Slot> {
    pub fn get<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&State, &llvm::Global) -> D + Send) -> Object {
        let slot = self.key;
        self.peek(py, |state| Ok(ask(state, state.global(slot)?)))
    }

    pub fn assign(&self, py: Python<'_>, set: impl FnOnce(&mut llvm::Global) + Send) -> PyResult<()> {
        self.assign_made(py, |_, _| Ok(()), |global, ()| set(global))
    }

    /// Stores in the global what `make` makes with the help of the module.
    pub fn assign_made<T>(
        &self,
        py: Python<'_>,
        make: impl FnOnce(&State, &llvm::Global) -> PyResult<T> + Send,
        set: impl FnOnce(&mut llvm::Global, T) + Send,
    ) -> PyResult<()> {
        let slot = self.key;
        self.set(py, |state| {
            let made = make(state, state.global(slot)?)?;
            state.global_mut(slot).map(|global| set(global, made))
        })
    }

    pub fn assign_string(
        &self,
        py: Python<'_>,
        text: Option<Text>,
        set: fn(&mut llvm::Global, StringId),
    ) -> PyResult<()> {
        self.assign_made(py, |state, _| Ok(state.module().strings.intern(&*text.unwrap_or_default())), set)
    }
}

/// A function, a variable, an alias or an ifunc. As a value it is its address.
#[pyclass(frozen, subclass, extends = Constant, module = "irloom.llvm")]
pub struct Global(pub Handle<Slot>);

#[pymethods]
impl Global {
    /// The type of what lies at its address. For a function that is its function type.
    #[getter]
    fn value_type(&self, py: Python<'_>) -> Object {
        self.0.get(py, |_, global| global.value_type)
    }

    /// Its source name if it is a Rust or C++ symbol, and otherwise its `name`.
    #[getter]
    fn demangled_name(&self, py: Python<'_>) -> Object {
        let slot = self.0.key;
        self.0.change(py, |state| {
            let name = &state.module().strings[state.global(slot)?.name()];
            Ok(llvm::demangle(name).map_or_else(|| name.into(), Data::from))
        })
    }

    /// Whether another module has to define it.
    #[getter]
    fn is_declaration(&self, py: Python<'_>) -> Object {
        let slot = self.0.key;
        self.0.peek(py, |state| state.is_declaration(slot))
    }

    /// How it meets others of its name, such as `external`, `internal` or `linkonce_odr`.
    #[getter]
    fn linkage(&self, py: Python<'_>) -> Object {
        self.0.get(py, |_, global| global.linkage.keyword())
    }

    #[setter]
    fn set_linkage(&self, py: Python<'_>, word: &str) -> PyResult<()> {
        let linkage = keyword(word, "linkage", Linkage::from_keyword)?;
        self.0.assign(py, |global| {
            global.linkage = linkage;
            if linkage.is_local() {
                (global.visibility, global.dll_storage) = (Visibility::Default, None);
            }
        })
    }

    /// `default`, `hidden` or `protected`.
    #[getter]
    fn visibility(&self, py: Python<'_>) -> Object {
        self.0.get(py, |_, global| global.visibility.keyword())
    }

    #[setter]
    fn set_visibility(&self, py: Python<'_>, word: &str) -> PyResult<()> {
        let visibility = keyword(word, "visibility", Visibility::from_keyword)?;
        self.0.assign(py, |global| global.visibility = visibility)
    }

    /// `dllimport`, `dllexport` or `None`.
    #[getter]
    fn dll_storage(&self, py: Python<'_>) -> Object {
        self.0.get(py, |_, global| global.dll_storage.map(DllStorage::keyword))
    }

    #[setter]
    fn set_dll_storage(&self, py: Python<'_>, word: Option<&str>) -> PyResult<()> {
        let storage = optional_keyword(word, "DLL storage class", DllStorage::from_keyword)?;
        self.0.assign(py, |global| global.dll_storage = storage)
    }

    /// How it is reached if it is thread-local, such as `generaldynamic`, and otherwise `None`.
    #[getter]
    fn thread_local(&self, py: Python<'_>) -> Object {
        self.0.get(py, |_, global| global.thread_local.map(ThreadLocal::keyword))
    }

    #[setter]
    fn set_thread_local(&self, py: Python<'_>, word: Option<&str>) -> PyResult<()> {
        let model = optional_keyword(word, "thread-local model", ThreadLocal::from_keyword)?;
        self.0.assign(py, |global| global.thread_local = model)
    }

    /// `unnamed_addr`, `local_unnamed_addr` or `None`.
    #[getter]
    fn unnamed_addr(&self, py: Python<'_>) -> Object {
        self.0.get(py, |_, global| global.unnamed_addr.map(UnnamedAddr::keyword))
    }

    #[setter]
    fn set_unnamed_addr(&self, py: Python<'_>, word: Option<&str>) -> PyResult<()> {
        let scope = optional_keyword(word, "kind of `unnamed_addr`", UnnamedAddr::from_keyword)?;
        self.0.assign(py, |global| global.unnamed_addr = scope)
    }

    /// Whether it is marked `dso_local`, or its linkage or visibility makes it so.
    #[getter]
    fn is_dso_local(&self, py: Python<'_>) -> Object {
        self.0.get(py, |_, global| global.dso_local || global.is_implicitly_dso_local())
    }

    #[setter]
    fn set_is_dso_local(&self, py: Python<'_>, is_local: bool) -> PyResult<()> {
        self.0.assign(py, |global| global.dso_local = is_local)
    }

    /// Its alignment in bytes, if it states one.
    #[getter]
    fn align(&self, py: Python<'_>) -> Object {
        self.0.get(py, |_, global| global.align.map(Align::bytes))
    }

    #[setter]
    fn set_align(&self, py: Python<'_>, bytes: Option<u64>) -> PyResult<()> {
        let checked =
            |bytes| Align::from_bytes(bytes).ok_or_else(|| mistake("an alignment is a power of two up to 2^32"));
        let align = bytes.map(checked).transpose()?;
        self.0.assign(py, |global| global.align = align)
    }

    /// Its section, if it names one.
    #[getter]
    fn section(&self, py: Python<'_>) -> Object {
        self.0.get(py, |state, global| optional_string(state, global.section))
    }

    #[setter]
    fn set_section(&self, py: Python<'_>, name: Option<Text>) -> PyResult<()> {
        self.0.assign_string(py, name, |global, name| global.section = name)
    }

    /// Its partition, if it names one.
    #[getter]
    fn partition(&self, py: Python<'_>) -> Object {
        self.0.get(py, |state, global| optional_string(state, global.partition))
    }

    #[setter]
    fn set_partition(&self, py: Python<'_>, name: Option<Text>) -> PyResult<()> {
        self.0.assign_string(py, name, |global, name| global.partition = name)
    }

    /// The name of its comdat and how the linker chooses there, such as `("f", "any")`.
    #[getter]
    fn comdat(&self, py: Python<'_>) -> Object {
        self.0.get(py, |state, global| {
            let comdat = &state.module().comdats[global.comdat?];
            Some((state.string(comdat.name), comdat.selection.keyword()))
        })
    }

    #[setter]
    fn set_comdat(&self, py: Python<'_>, comdat: Option<(Text, String)>) -> PyResult<()> {
        let slot = self.0.key;
        let Some((name, selection)) = comdat else { return self.0.assign(py, |global| global.comdat = None) };
        let selection = keyword(&selection, "selection kind", Selection::from_keyword)?;
        self.0.set(py, |state| {
            state.global(slot)?;
            let id = state.comdat(checked_name(&name)?, selection)?;
            state.global_mut(slot).map(|global| global.comdat = Some(id))
        })
    }

    /// Its attachments by kind. Of several with one kind this has the last, and `attachments` has all.
    #[getter]
    fn metadata(&self, py: Python<'_>) -> Object {
        self.0.get(py, |state, global| attachments(state.module(), &global.attachments))
    }

    /// The kind and the node of each of its attachments.
    #[getter]
    fn attachments(&self, py: Python<'_>) -> Object {
        self.0.get(py, |state, global| {
            Data::tuple(global.attachments.iter().map(|one| (state.module().metadata.kinds.name(one.kind), one.node)))
        })
    }

    /// The globals that hold its address anywhere in their code or their value. Metadata does not count.
    #[getter]
    fn referrers(&self, py: Python<'_>) -> Object {
        let slot = self.0.key;
        self.0.change(py, |state| {
            let referrers = state.referrers(slot)?.into_iter();
            let ids = referrers.map(|slot| state.names.slots.id(slot)).collect::<PyResult<Vec<_>>>()?;
            Ok(Data::tuple(ids.into_iter().map(|id| state.global_key(id))))
        })
    }

    /// Makes `node` its only attachment of `kind`, or removes those with `None`.
    fn set_metadata(&self, py: Python<'_>, kind: Text, node: Option<NodeArg>) -> PyResult<()> {
        let make = |state: &State, _: &llvm::Global| match &*kind {
            b"" => Err(mistake("an attachment needs the name of its kind")),
            kind => Ok((state.module().metadata.kinds.intern(kind), state.names.optional_node(node)?)),
        };
        self.0.assign_made(py, make, |global, (kind, node)| global.set_attachment(kind, node))
    }

    /// Removes it from the module. Raises `BuildError` while another global refers to it.
    fn erase(&self, py: Python<'_>) -> PyResult<()> {
        let slot = self.0.key;
        self.0.set(py, |state| state.erase_global(slot))
    }
}

/// A global variable or constant.
#[pyclass(frozen, extends = Global, module = "irloom.llvm")]
pub struct Variable(pub Handle<Slot>);

fn variable_mut(global: &mut llvm::Global) -> &mut llvm::Variable {
    let GlobalKind::Variable(variable) = &mut global.kind else { unreachable!("a variable stays one") };
    variable
}

impl Variable {
    fn get<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&State, &llvm::Variable) -> D + Send) -> Object {
        self.0.get(py, |state, global| global.variable().map(|variable| ask(state, variable)))
    }

    fn change_attributes(&self, py: Python<'_>, change: Change) -> PyResult<()> {
        let make = |state: &State, global: &llvm::Global| {
            let old = global.variable().map(|variable| variable.attrs).unwrap_or_default();
            change.on_set(state.module(), old, Positions::FUNCTION)
        };
        self.0.assign_made(py, make, |global, attrs| variable_mut(global).attrs = attrs)
    }
}

#[pymethods]
impl Variable {
    /// Its first value. A declaration has none.
    #[getter]
    fn initializer(&self, py: Python<'_>) -> Object {
        self.get(py, |state, variable| variable.initializer.map(|constant| state.constant_key(constant)))
    }

    #[setter]
    fn set_initializer(&self, py: Python<'_>, value: Option<ValueArg>) -> PyResult<()> {
        let make = |state: &State, global: &llvm::Global| {
            value.map(|value| state.names.typed_constant(state.module(), &value, Some(global.value_type))).transpose()
        };
        self.0.assign_made(py, make, |global, constant| variable_mut(global).initializer = constant)
    }

    /// Whether it is `constant` rather than `global`.
    #[getter]
    fn is_constant(&self, py: Python<'_>) -> Object {
        self.get(py, |_, variable| variable.is_constant)
    }

    #[setter]
    fn set_is_constant(&self, py: Python<'_>, is_constant: bool) -> PyResult<()> {
        self.0.assign(py, |global| variable_mut(global).is_constant = is_constant)
    }

    /// Whether it is marked `externally_initialized`.
    #[getter]
    fn is_externally_initialized(&self, py: Python<'_>) -> Object {
        self.get(py, |_, variable| variable.externally_initialized)
    }

    #[setter]
    fn set_is_externally_initialized(&self, py: Python<'_>, is_marked: bool) -> PyResult<()> {
        self.0.assign(py, |global| variable_mut(global).externally_initialized = is_marked)
    }

    /// Its own code model, such as `large`, if it has one.
    #[getter]
    fn code_model(&self, py: Python<'_>) -> Object {
        self.get(py, |_, variable| variable.code_model.map(CodeModel::keyword))
    }

    #[setter]
    fn set_code_model(&self, py: Python<'_>, word: Option<&str>) -> PyResult<()> {
        let model = optional_keyword(word, "code model", CodeModel::from_keyword)?;
        self.0.assign(py, |global| variable_mut(global).code_model = model)
    }

    /// Its keywords for the sanitizers, such as `no_sanitize_address`.
    #[getter]
    fn sanitizers(&self, py: Python<'_>) -> Object {
        self.get(py, |_, variable| {
            Data::tuple(Sanitizers::KEYWORDS.iter().filter(|row| variable.sanitizers.contains(row.1)).map(|row| row.0))
        })
    }

    /// Its attributes, by name.
    #[getter]
    fn attributes(&self, py: Python<'_>) -> Object {
        self.get(py, |state, variable| dictionary(state, variable.attrs))
    }

    /// Adds the attributes that `text` spells, such as `"bss-section"="zeros"`.
    fn add_attributes(&self, py: Python<'_>, text: Text) -> PyResult<()> {
        self.change_attributes(py, Change::Add(text))
    }

    /// Removes the attributes with these names, if it has them.
    #[pyo3(signature = (*names))]
    fn remove_attributes(&self, names: &Bound<'_, PyTuple>) -> PyResult<()> {
        self.change_attributes(names.py(), Change::Remove(names.extract()?))
    }
}

/// An alias or an ifunc.
#[pyclass(frozen, extends = Global, module = "irloom.llvm")]
pub struct Alias(pub Handle<Slot>);

#[pymethods]
impl Alias {
    /// Whether it is an ifunc, which calls its `target` to choose a function when the program is loaded.
    #[getter]
    fn is_ifunc(&self, py: Python<'_>) -> Object {
        self.0.get(py, |_, global| matches!(global.kind, GlobalKind::IFunc(_)))
    }

    /// The address that it is another name for, or the resolver of an ifunc.
    #[getter]
    fn target(&self, py: Python<'_>) -> Object {
        self.0.get(py, |state, global| global.constants().next().map(|target| state.constant_key(target)))
    }

    #[setter]
    fn set_target(&self, py: Python<'_>, target: ValueArg) -> PyResult<()> {
        let make = |state: &State, global: &llvm::Global| {
            let old = global.constants().next().map(|old| state.module().constants[old].ty);
            state.names.typed_constant(state.module(), &target, old)
        };
        self.0.assign_made(py, make, |global, new| {
            if let GlobalKind::Alias(target) | GlobalKind::IFunc(target) = &mut global.kind {
                *target = new;
            }
        })
    }
}
