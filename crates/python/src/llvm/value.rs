//! What all values have.

use super::arguments::ValueArg;
use super::code::Code;
use super::handle::{Access, Handle, Key, Local, Ref};
use super::state::State;
use super::{Data, Module};
use crate::data::{Object, Record, Reduced, Text, record, short_repr};
use crate::error::mistake;
use irloom::llvm::text::Excerpt;
use irloom::llvm::{self, ConstId, EntityRef, GlobalKind, TypeId, ValueKind};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

static USE: Record = Record::new("irloom.llvm", "Use");

/// Anything that can be an operand. Two handles are equal when they stand for the same value.
#[pyclass(frozen, subclass, eq, hash, module = "irloom.llvm")]
#[derive(PartialEq, Hash)]
pub struct Value(pub Handle<Ref>);

/// The constant that a value is, unless it is local.
pub fn constant_of(state: &State, value: Ref) -> PyResult<ConstId> {
    state.names.operand(state.module(), value)?.as_constant().ok_or_else(|| mistake("this is not a constant"))
}

fn type_of(state: &State, value: Ref) -> PyResult<TypeId> {
    let Ref::Local(local) = value else { return Ok(state.module().constants[constant_of(state, value)?].ty) };
    let Code { module, body, id, .. } = local.code(state)?;
    match (local.id.kind(), module.types.function_parts(module[id].value_type)) {
        // A declaration has no body to ask.
        (ValueKind::Argument(position), Some((_, params, _))) => Ok(params[position as usize]),
        _ => Ok(body.type_of(local.id, module)),
    }
}

/// A value of the settled module as an operand, without its type.
fn reference(state: &State, value: Ref) -> PyResult<String> {
    Ok(match value.live(state)? {
        Ref::Global(slot) => state.text(Excerpt::GlobalName(state.names.slots.id(slot)?)),
        Ref::Constant(constant) => {
            let ty = state.text(Excerpt::Type(type_of(state, value)?));
            let text = state.text(Excerpt::Constant(constant));
            text.strip_prefix(&ty).unwrap_or(&text).trim_start().into()
        }
        Ref::Local(local) => match local.id.kind() {
            ValueKind::Argument(position) if state.is_declaration(local.function)? => format!("%{position}"),
            _ => state.text(Excerpt::Value(state.names.slots.id(local.function)?, state.in_module(local))),
        },
    })
}

fn text(state: &State, value: Ref) -> PyResult<String> {
    let excerpt = match value.live(state)? {
        Ref::Global(slot) => Excerpt::Global(state.names.slots.id(slot)?),
        Ref::Constant(constant) => Excerpt::Constant(constant),
        Ref::Local(local) => match (state.names.slots.id(local.function)?, state.in_module(local).kind()) {
            (function, ValueKind::Inst(inst)) => Excerpt::Inst(function, inst),
            (function, ValueKind::Block(block)) => Excerpt::Block(function, block),
            _ => {
                return Ok(format!(
                    "{} {}",
                    state.text(Excerpt::Type(type_of(state, value)?)),
                    reference(state, value)?
                ));
            }
        },
    };
    Ok(state.text(excerpt))
}

fn summary(state: &State, value: Ref) -> PyResult<String> {
    match value {
        Ref::Global(slot) => {
            let ty = state.text(Excerpt::Type(state.global(slot)?.value_type));
            Ok(format!("{}: {ty}", reference(state, value)?))
        }
        Ref::Local(local) if local.id.as_block().is_some() => reference(state, value),
        _ => text(state, value),
    }
}

fn replace_uses(state: &mut State, old: Ref, new: &ValueArg) -> PyResult<()> {
    let ty = type_of(state, old)?;
    let Ref::Local(old) = old else {
        let new = state.names.constant(state.module(), new, Some(ty))?;
        return match (old, state.constant_key(new)) {
            (Ref::Global(old), Key::Global(new, _)) => state.replace_global(old, new),
            _ => Err(mistake("a global can be replaced by a global, and no other constant can be")),
        };
    };
    let mut site = state.site(old.function)?;
    let new = site.value(new, ty)?;
    site.run(|b| b.replace_uses(old.id, new))
}

/// The function of `irloom.llvm` that finds a value of the settled module again, the function that holds the value if
/// one does, and the other arguments.
fn place(state: &State, value: Ref) -> PyResult<(&'static str, Option<Key>, Vec<Data>)> {
    let listed = |function, list: &str, position: usize| Ok(("_part", function, vec![list.into(), position.into()]));
    match value.live(state)? {
        Ref::Local(local) => {
            let function = Some(state.global_key(state.names.slots.id(local.function)?));
            match state.in_module(local).kind() {
                ValueKind::Inst(inst) => listed(function, "instructions", inst.index()),
                ValueKind::Block(block) => listed(function, "blocks", block.index()),
                ValueKind::Argument(position) => listed(function, "arguments", position as usize),
                _ => Err(PyTypeError::new_err("a metadata operand cannot be pickled; pickle its instruction")),
            }
        }
        Ref::Global(slot) => {
            let (id, kind) = (state.names.slots.id(slot)?, &state.global(slot)?.kind);
            let name = state.module().name(id);
            // Reading may correct the name of an intrinsic.
            if !name.is_empty() && !name.starts_with(b"llvm.") {
                return Ok(("_named", None, vec![name.into()]));
            }
            // Files keep the order of the globals within each kind, and no more.
            let earlier = state.globals().take_while(|global| global.0 != id);
            listed(None, list_of(kind), earlier.filter(|global| list_of(&global.1.kind) == list_of(kind)).count())
        }
        Ref::Constant(_) => Err(PyTypeError::new_err("a constant cannot be pickled; pickle its text or its user")),
    }
}

/// The property of `Module` that lists the globals of a kind.
pub fn list_of(kind: &GlobalKind) -> &'static str {
    match kind {
        GlobalKind::Variable(_) => "variables",
        GlobalKind::Function(_) => "functions",
        GlobalKind::Alias(_) => "aliases",
        GlobalKind::IFunc(_) => "ifuncs",
    }
}

#[pymethods]
impl Value {
    /// The module that it belongs to.
    #[getter]
    fn module(&self) -> &Py<Module> {
        &self.0.owner
    }

    /// Its type. That of a global is a pointer: see `Global.value_type`.
    #[getter(r#type)]
    fn ty(&self, py: Python<'_>) -> Object {
        let value = self.0.key;
        self.0.peek(py, |state| type_of(state, value))
    }

    /// Its name, without `%` or `@`. It is empty for a constant and for a value that has only a number.
    ///
    /// Setting a name that is taken gives it a suffix.
    #[getter]
    fn name(&self, py: Python<'_>) -> Object {
        let value = self.0.key;
        self.0.peek(py, |state| match value {
            Ref::Local(local) => {
                let body = local.code(state)?.body;
                let is_absent =
                    matches!(local.id.kind(), ValueKind::Argument(at) if at as usize >= body.argument_types().len());
                Ok(if is_absent { "".into() } else { body.name(local.id).into() })
            }
            Ref::Global(slot) => Ok(state.string(state.global(slot)?.name())),
            Ref::Constant(_) => Ok("".into()),
        })
    }

    #[setter]
    fn set_name(&self, py: Python<'_>, name: Text) -> PyResult<()> {
        let value = self.0.key;
        self.0.set(py, |state| match value.live(state)? {
            Ref::Local(local) => state.site(local.function)?.run(|b| b.set_name(local.id, &*name)).map(drop),
            Ref::Global(slot) => {
                let (id, name) = (state.names.slots.id(slot)?, super::global::checked_name(&name)?);
                let module = state.module_mut()?;
                module.rename_global(id, module.strings.intern(name));
                Ok(())
            }
            Ref::Constant(_) => Err(mistake("a constant cannot have a name")),
        })
    }

    /// How the text writes it as an operand, without its type: `%5`, `@main` or `42`.
    #[getter]
    fn reference(&self, py: Python<'_>) -> Object {
        let value = self.0.key;
        self.0.read(py, |state| reference(state, value))
    }

    /// Each operand of an instruction that is this value, in any function.
    #[getter]
    fn uses(&self, py: Python<'_>) -> Object {
        let value = self.0.key;
        self.0.change(py, |state| {
            let uses = state.uses(value.live(state)?)?.into_iter();
            Ok(Data::tuple(uses.map(|(function, one)| -> Data {
                record!(USE, Key::Local(Local { function, id: one.user.into() }), one.position)
            })))
        })
    }

    /// Whether it has been erased. Anything else raises `HandleError` then.
    #[getter]
    fn is_erased(&self, py: Python<'_>) -> Object {
        let value = self.0.key;
        self.0.peek(py, |state| Ok(value.live(state).is_err()))
    }

    /// Makes everything that uses it use `other`. An `other` that uses it, as a check or a wrapper does, goes on so.
    ///
    /// A global can be replaced only by a global, and then in constants and metadata too.
    fn replace_uses_with(&self, py: Python<'_>, other: ValueArg) -> PyResult<()> {
        let value = self.0.key;
        self.0.set(py, |state| replace_uses(state, value, &other))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, Bound<'py, PyTuple>> {
        let (owner, value) = (self.0.owner.bind(py), self.0.key);
        let (finder, function, others) = owner.get().settled(py, |state| place(state, value))?;
        let parent =
            function.map_or_else(|| Ok(owner.clone().into_any().unbind()), |key| Data::from(key).within(owner));
        let arguments = [parent].into_iter().chain(others.into_iter().map(|one| one.within(owner)));
        Ok((py.import("irloom.llvm")?.getattr(finder)?, PyTuple::new(py, arguments.collect::<PyResult<Vec<_>>>()?)?))
    }

    fn __str__(&self, py: Python<'_>) -> Object {
        let value = self.0.key;
        if let Ref::Global(slot) = value {
            self.0.set(py, |state| state.load(slot))?;
        }
        self.0.read(py, |state| text(state, value))
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        let (held, value) = (&this.get().0, this.get().0.key);
        let text = held.owner.get().settled(this.py(), |state| summary(state, value));
        Ok(short_repr(&this.get_type().name()?.to_string(), text.as_deref().unwrap_or("(erased)")))
    }
}

/// An operand of type `metadata`, as some intrinsics and debug records take.
#[pyclass(frozen, extends = Value, module = "irloom.llvm")]
pub struct MetadataValue(pub Handle<Local<llvm::Value>>);

/// What is inside an operand of type `metadata`.
pub fn unwrapped(code: Code<'_>, value: llvm::Value) -> Data {
    match value.kind() {
        ValueKind::Node(node) => node.into(),
        ValueKind::String(text) => code.state.string(text),
        ValueKind::Wrapped => code.body.wrapped(value).first().map(|&inner| code.key(inner)).into(),
        ValueKind::ArgList => code.keys(code.body.wrapped(value).iter().copied()),
        _ => code.key(value).into(),
    }
}

#[pymethods]
impl MetadataValue {
    /// The node, the string, the value or the tuple of values inside it.
    #[getter]
    fn value(&self, py: Python<'_>) -> Object {
        self.0.get(py, unwrapped)
    }
}
