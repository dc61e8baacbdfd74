//! Types, values and nodes as Python passes them.

use super::handle::{Local, Ref};
use super::names::Identity;
use super::slots::Slot;
use super::{Module, metadata, types, value};
use crate::data::Text;
use crate::error::mistake;
use crate::handle::Held;
use irloom::llvm::{self, BlockId, NodeId, TypeId};
use num_bigint::BigInt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyInt, PyList, PyString, PyTuple};

/// How deep the lists of an argument may nest. One that holds itself ends here.
const DEEPEST: u32 = 32;

/// The id of a part, and the module that it is in.
#[derive(Clone, Copy)]
pub struct Claim<K>(pub Identity, pub K);

impl<K: Copy> From<&Held<Module, K>> for Claim<K> {
    fn from(held: &Held<Module, K>) -> Self {
        Self(held.owner.get().identity, held.key)
    }
}

macro_rules! claims {
    ($($name:ident = $id:ty, from $class:ty;)*) => {$(
        pub type $name = Claim<$id>;

        impl FromPyObject<'_, '_> for $name {
            type Error = PyErr;

            fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
                Ok((&object.cast::<$class>()?.get().0).into())
            }
        }
    )*};
}

claims! {
    NodeArg = NodeId, from metadata::Node;
    BlockArg = Local<BlockId>, from super::block::Block;
    InstArg = Local<llvm::InstId>, from super::instruction::Instruction;
    GlobalArg = Slot, from super::global::Global;
}

/// A `Type`, or its text.
#[derive(Clone)]
pub enum TypeArg {
    Known(Claim<TypeId>),
    Spelled(Text),
}

impl FromPyObject<'_, '_> for TypeArg {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.cast::<types::Type>() {
            Ok(ty) => Ok(Self::Known((&ty.get().0).into())),
            Err(_) if object.is_instance_of::<PyString>() => object.extract().map(Self::Spelled),
            Err(_) => Err(unsuitable(&object, "a type")),
        }
    }
}

/// A `Value`, a `Node`, or a Python value that stands for a constant.
pub enum ValueArg {
    Known(Claim<Ref>),
    Node(NodeArg),
    Null,
    Bool(bool),
    Int(BigInt),
    Float(f64),
    Text(Text),
    Bytes(Vec<u8>),
    List(Vec<Self>),
}

fn unsuitable(object: &Bound<'_, PyAny>, wanted: &str) -> PyErr {
    object
        .get_type()
        .name()
        .map_or_else(|error| error, |name| PyTypeError::new_err(format!("a {name} is not {wanted}")))
}

impl ValueArg {
    fn nested(object: &Bound<'_, PyAny>, depth: u32) -> PyResult<Self> {
        Ok(if let Ok(value) = object.cast::<value::Value>() {
            Self::Known((&value.get().0).into())
        } else if let Ok(flag) = object.cast::<PyBool>() {
            Self::Bool(flag.is_true())
        } else if object.is_instance_of::<PyInt>() {
            Self::Int(object.extract::<i64>().map(BigInt::from).or_else(|_| object.extract())?)
        } else if object.is_instance_of::<PyFloat>() {
            Self::Float(object.extract()?)
        } else if object.is_instance_of::<PyString>() {
            Self::Text(object.extract()?)
        } else if object.is_none() {
            Self::Null
        } else if let Ok(node) = object.cast::<metadata::Node>() {
            Self::Node((&node.get().0).into())
        } else if let Ok(bytes) = object.cast::<PyBytes>() {
            Self::Bytes(bytes.as_bytes().into())
        } else if depth == DEEPEST {
            return Err(mistake(format!("lists may nest {DEEPEST} deep")));
        } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
            Self::List(object.try_iter()?.map(|item| Self::nested(&item?, depth + 1)).collect::<PyResult<_>>()?)
        } else if object.hasattr("tolist")? {
            Self::nested(&object.call_method0("tolist")?, depth + 1)?
        } else {
            return Err(unsuitable(object, "a value"));
        })
    }

    /// Whether it takes its type from where it is used.
    pub fn is_literal(&self) -> bool {
        !matches!(self, Self::Known(_))
    }
}

impl FromPyObject<'_, '_> for ValueArg {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Self::nested(&object, 0)
    }
}

/// The value of a table of keywords that `word` spells.
pub fn keyword<T>(word: &str, what: &str, look_up: impl FnOnce(&[u8]) -> Option<T>) -> PyResult<T> {
    look_up(word.as_bytes()).ok_or_else(|| mistake(format!("`{word}` is no {what}")))
}
