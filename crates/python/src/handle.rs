//! Handles to the parts of a module.

use crate::data::Object;
use crate::error;
use pyo3::PyClass;
use pyo3::prelude::*;
use pyo3::pyclass::boolean_struct::True;
use std::hash::{Hash, Hasher};

/// The class of a family's modules.
pub trait Owner: PyClass<Frozen = True> + Sync {
    /// The id of any of its parts.
    type Key;

    /// Makes the handle for a part.
    fn handle(owner: &Bound<'_, Self>, key: Self::Key) -> Object;
}

/// A part of a module, which keeps that alive. Two are equal when they are the same part of the same module.
pub struct Held<M, K> {
    pub owner: Py<M>,
    pub key: K,
}

impl<M, K: Copy> Held<M, K> {
    #[inline]
    pub fn new(owner: &Bound<'_, M>, key: K) -> Self {
        Self { owner: owner.clone().unbind(), key }
    }

    /// The id, if the part belongs to `owner`. `what` names the part in the error.
    pub fn key_in(&self, owner: &Py<M>, what: &str) -> PyResult<K> {
        if self.owner.is(owner) { Ok(self.key) } else { Err(error::foreign(what, "module")) }
    }
}

impl<M, K: PartialEq> PartialEq for Held<M, K> {
    fn eq(&self, other: &Self) -> bool {
        self.owner.is(&other.owner) && self.key == other.key
    }
}

impl<M, K: Hash> Hash for Held<M, K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.owner.as_ptr(), &self.key).hash(state);
    }
}
