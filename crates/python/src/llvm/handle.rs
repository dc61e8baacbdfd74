//! The ids that handles hold, and the ways from a handle to its module.

use super::code::Code;
use super::site::Site;
use super::slots::Slot;
use super::state::State;
use super::{Data, Module, argument, block, constant, function, global, instruction, metadata, types, value};
use crate::data::Object;
use crate::error::erased;
use crate::handle::{Held, Owner};
use irloom::llvm::{BlockId, ConstId, InstId, NodeId, TypeId, Value, ValueKind};
use pyo3::prelude::*;
use pyo3::{IntoPyObjectExt, PyClass, PyClassInitializer};

pub type Handle<K> = Held<Module, K>;

/// A part of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Local<T> {
    pub function: Slot,
    pub id: T,
}

/// Any value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ref {
    Local(Local<Value>),
    Constant(ConstId),
    Global(Slot),
}

/// The position of an argument.
#[derive(Clone, Copy)]
pub struct Position(pub u32);

impl From<Position> for Value {
    fn from(position: Position) -> Self {
        Self::argument(position.0)
    }
}

#[derive(Clone, Copy)]
pub enum Class {
    Function,
    Variable,
    Alias,
}

/// Any part of a module, with all that is needed to choose the class of its handle.
#[derive(Clone, Copy)]
pub enum Key {
    Local(Local<Value>),
    Constant(ConstId),
    Global(Slot, Class),
    Type(TypeId),
    Node(NodeId),
}

impl From<Key> for Data {
    fn from(key: Key) -> Self {
        Self::Part(key)
    }
}

impl From<TypeId> for Data {
    fn from(ty: TypeId) -> Self {
        Self::Part(Key::Type(ty))
    }
}

impl From<NodeId> for Data {
    fn from(node: NodeId) -> Self {
        Self::Part(Key::Node(node))
    }
}

impl Owner for Module {
    type Key = Key;

    #[inline]
    fn handle(owner: &Bound<'_, Self>, key: Key) -> Object {
        fn object<T: PyClass>(owner: &Bound<'_, Module>, parts: PyClassInitializer<T>) -> Object {
            Ok(Py::new(owner.py(), parts)?.into_any())
        }
        let base = |value| PyClassInitializer::from(value::Value(Held::new(owner, value)));
        let constant = |value| base(value).add_subclass(constant::Constant(Held::new(owner, value)));
        match key {
            Key::Local(local @ Local { function, id }) => {
                let base = base(Ref::Local(local));
                match id.kind() {
                    ValueKind::Inst(id) => {
                        let held = Held::new(owner, Local::<InstId> { function, id });
                        object(owner, base.add_subclass(instruction::Instruction(held)))
                    }
                    ValueKind::Block(id) => {
                        let held = Held::new(owner, Local::<BlockId> { function, id });
                        object(owner, base.add_subclass(block::Block(held)))
                    }
                    ValueKind::Argument(position) => {
                        let held = Held::new(owner, Local { function, id: Position(position) });
                        object(owner, base.add_subclass(argument::Argument(held)))
                    }
                    _ => object(owner, base.add_subclass(value::MetadataValue(Held::new(owner, local)))),
                }
            }
            Key::Constant(id) => object(owner, constant(Ref::Constant(id))),
            Key::Global(slot, class) => {
                let held = || Held::new(owner, slot);
                let base = constant(Ref::Global(slot)).add_subclass(global::Global(held()));
                match class {
                    Class::Function => object(owner, base.add_subclass(function::Function(held()))),
                    Class::Variable => object(owner, base.add_subclass(global::Variable(held()))),
                    Class::Alias => object(owner, base.add_subclass(global::Alias(held()))),
                }
            }
            Key::Type(ty) => types::Type(Held::new(owner, ty)).into_py_any(owner.py()),
            Key::Node(node) => metadata::Node(Held::new(owner, node)).into_py_any(owner.py()),
        }
    }
}

/// The ways into a module, from itself and from each of its handles.
pub trait Access {
    fn owner(&self) -> &Py<Module>;

    /// Answers a brief question.
    #[inline]
    fn peek<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&State) -> PyResult<D> + Send) -> Object {
        let owner = self.owner().bind(py);
        owner.get().state.peek(py, |state| ask(state).map(Into::into))?.within(owner)
    }

    /// Answers a question about the settled module, with the GIL released.
    fn read<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&State) -> PyResult<D> + Send) -> Object {
        let owner = self.owner().bind(py);
        owner.get().settled(py, |state| ask(state).map(Into::into))?.within(owner)
    }

    /// Changes the module, or asks what it may have to work out first.
    fn change<D: Into<Data>>(&self, py: Python<'_>, work: impl FnOnce(&mut State) -> PyResult<D> + Send) -> Object {
        let owner = self.owner().bind(py);
        owner.get().state.change(py, |state| work(state).map(Into::into))?.within(owner)
    }

    /// The same, with no result.
    fn set(&self, py: Python<'_>, work: impl FnOnce(&mut State) -> PyResult<()> + Send) -> PyResult<()> {
        self.owner().get().state.change(py, work)
    }
}

impl<K> Access for Handle<K> {
    fn owner(&self) -> &Py<Module> {
        &self.owner
    }
}

impl Access for Bound<'_, Module> {
    fn owner(&self) -> &Py<Module> {
        self.as_unbound()
    }
}

pub fn noun(value: Value) -> &'static str {
    match value.kind() {
        ValueKind::Inst(_) => "instruction",
        ValueKind::Block(_) => "block",
        ValueKind::Argument(_) => "argument",
        _ => "value",
    }
}

impl<T: Into<Value> + Copy> Local<T> {
    /// The code that it is in, unless it has been erased.
    #[inline]
    pub fn code(self, state: &State) -> PyResult<Code<'_>> {
        let value = self.id.into();
        state.code(self.function).ok().filter(|code| code.has(value)).ok_or_else(|| erased(noun(value)))
    }

    pub fn as_ref(self) -> Ref {
        Ref::Local(Local { function: self.function, id: self.id.into() })
    }
}

impl Ref {
    /// Itself, unless it has been erased.
    pub fn live(self, state: &State) -> PyResult<Self> {
        match self {
            Self::Local(local) => local.code(state).map(|_| self),
            Self::Global(slot) => state.global(slot).map(|_| self),
            Self::Constant(_) => Ok(self),
        }
    }
}

impl<T: Into<Value> + Copy + Send + Sync> Handle<Local<T>> {
    /// Answers a brief question about the local.
    #[inline]
    pub fn get<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(Code<'_>, T) -> D + Send) -> Object {
        let local = self.key;
        self.peek(py, |state| Ok(ask(local.code(state)?, local.id)))
    }

    /// Edits its function.
    pub fn edit<D: Into<Data>>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Site<'_>, T) -> PyResult<D> + Send,
    ) -> Object {
        let local = self.key;
        self.change(py, |state| {
            local.code(state)?;
            work(&mut state.site(local.function)?, local.id)
        })
    }
}
