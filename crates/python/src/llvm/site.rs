//! The Rust builder, with Python's arguments.

use super::arguments::{BlockArg, Claim, TypeArg, ValueArg};
use super::handle::{Key, Local, Ref, noun};
use super::names::Names;
use super::slots::Slot;
use crate::error::{erased, foreign, mistake};
use irloom::llvm::{BlockId, BuildError, Builder, TypeId, Value};
use pyo3::prelude::*;
use std::ops::{Deref, DerefMut};

/// A builder on one function, which takes Python's arguments. It dereferences to the Rust one.
pub struct Site<'a> {
    pub builder: Builder<'a>,
    pub names: &'a Names,
    pub function: Slot,
}

impl Site<'_> {
    /// Runs a step of the Rust builder.
    pub fn run<T>(&mut self, step: impl FnOnce(&mut Builder<'_>) -> Result<T, BuildError>) -> PyResult<T> {
        step(&mut self.builder).map_err(mistake)
    }

    pub fn key(&self, local: impl Into<Value>) -> Key {
        Key::Local(Local { function: self.function, id: local.into() })
    }

    pub fn ty(&self, ty: &TypeArg) -> PyResult<TypeId> {
        self.names.ty(self.module, ty)
    }

    pub fn type_of(&self, value: impl Into<Value>) -> PyResult<TypeId> {
        self.builder.type_of(value).map_err(mistake)
    }

    fn here<T: Into<Value> + Copy>(&self, local: Local<T>) -> PyResult<T> {
        let what = noun(local.id.into());
        if local.function != self.function {
            return Err(foreign(what, "function"));
        }
        self.builder.type_of(local.id).map(|_| local.id).map_err(|_| erased(what))
    }

    /// A block or an instruction, which has to be in this function.
    pub fn local<T: Into<Value> + Copy>(&self, local: Claim<Local<T>>) -> PyResult<T> {
        self.here(self.names.own(local, noun(local.1.id.into()))?)
    }

    pub fn blocks(&self, blocks: &[BlockArg]) -> PyResult<Vec<BlockId>> {
        blocks.iter().map(|&block| self.local(block)).collect()
    }

    pub fn optional_block(&self, block: Option<BlockArg>) -> PyResult<Option<BlockId>> {
        block.map(|block| self.local(block)).transpose()
    }

    /// The operand that `value` is or stands for, where one of type `hint` is wanted.
    pub fn value(&mut self, value: &ValueArg, hint: impl Into<Option<TypeId>>) -> PyResult<Value> {
        let hint = hint.into();
        let is_metadata = hint == Some(TypeId::METADATA);
        let found = match value {
            ValueArg::Node(node) => return Ok(self.names.node(*node)?.into()),
            ValueArg::Text(text) if is_metadata => return Ok(self.module.strings.intern(&**text).into()),
            ValueArg::Known(known) => match self.names.own(*known, "value")? {
                Ref::Local(local) => self.here(local)?,
                other => self.names.operand(self.module, other)?,
            },
            _ => self.names.constant(self.module, value, hint.filter(|_| !is_metadata))?.into(),
        };
        if is_metadata && self.type_of(found)? != TypeId::METADATA {
            self.run(|b| b.as_metadata(found))
        } else {
            Ok(found)
        }
    }

    pub fn values(&mut self, values: &[ValueArg]) -> PyResult<Vec<Value>> {
        values.iter().map(|value| self.value(value, None)).collect()
    }

    /// Two operands of one type, which a Python value takes from the other.
    pub fn pair(&mut self, first: &ValueArg, second: &ValueArg) -> PyResult<(Value, Value)> {
        if first.is_literal() && !second.is_literal() {
            return self.pair(second, first).map(|(second, first)| (first, second));
        }
        let first = self.value(first, None)?;
        Ok((first, self.value(second, self.type_of(first)?)?))
    }
}

impl<'a> Deref for Site<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Site<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
