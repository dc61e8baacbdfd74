//! `irloom.mlir`

mod attribute;
mod block;
mod module;
mod operation;
mod state;
mod symbols;
mod tables;
mod tensor;
mod types;
mod value;

pub use module::Module;

use crate::data::Object;
use crate::handle::{Held, Owner};
use irloom::mlir::{self, Attr, Op};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use state::{Part, State};

type Data = crate::data::Data<Key>;
type Handle<K> = Held<Module, K>;

macro_rules! parts {
    ($($variant:ident($id:ty) => $class:ty,)*) => {
        /// The id of any part of a module.
        pub enum Key {
            $($variant($id),)*
        }

        $(impl From<$id> for Data {
            fn from(id: $id) -> Self {
                Self::Part(Key::$variant(id))
            }
        })*

        impl Owner for Module {
            type Key = Key;

            fn handle(owner: &Bound<'_, Self>, key: Key) -> Object {
                match key {
                    $(Key::$variant(id) => <$class>::from(Held::new(owner, id)).into_py_any(owner.py()),)*
                }
            }
        }

        pub fn fill(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_class::<$class>()?;)*
            module.add_function(wrap_pyfunction!(tensor::float_table, module)?)?;
            module.add_class::<Module>()
        }
    };
}

parts! {
    Op(Op) => operation::Operation,
    Region(mlir::Region) => block::Region,
    Block(mlir::Block) => block::Block,
    Value(mlir::Value) => value::Value,
    Attr(Attr) => attribute::Attribute,
    Type(mlir::Type) => types::Type,
}

impl<K: Part> Handle<K> {
    /// Answers a brief question about the part, unless it has been erased.
    fn get<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&mlir::Module, K) -> D + Send) -> Object {
        let key = self.key;
        let data = self.owner.get().state.peek(py, |state| Ok(ask(state.module(), state.live(key)?).into()))?;
        data.within(self.owner.bind(py))
    }

    /// The same with the GIL released.
    fn read<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&State, K) -> PyResult<D> + Send) -> Object {
        let key = self.key;
        self.owner.get().state.read(py, |state| Ok(ask(state, state.live(key)?)?.into()))?.within(self.owner.bind(py))
    }

    /// Changes the part, unless it has been erased.
    fn change<D: Into<Data>>(&self, py: Python<'_>, work: impl FnOnce(&mut State, K) -> PyResult<D> + Send) -> Object {
        let key = self.key;
        let data = self.owner.get().state.change(py, |state| Ok(work(state, state.live(key)?)?.into()))?;
        data.within(self.owner.bind(py))
    }

    /// The id of another part, which has to be of the same module.
    fn sibling<P: Part>(&self, other: &Handle<P>) -> PyResult<P> {
        other.key_in(&self.owner, P::NAME)
    }

    /// `<Class text>`, which never raises.
    fn repr(&self, py: Python<'_>, class: &str, text: impl FnOnce(&State, K) -> PyResult<String> + Send) -> String {
        let key = self.key;
        let text = self.owner.get().state.read(py, |state| match state.live(key) {
            Ok(key) => text(state, key),
            Err(_) => Ok("(erased)".into()),
        });
        crate::data::short_repr(class, text.as_deref().unwrap_or("(too large to show)"))
    }
}

/// Declares the class of a handle.
macro_rules! handle_class {
    ($(#[$doc:meta])* $class:ident($id:ty)) => {
        $(#[$doc])*
        #[pyclass(frozen, eq, hash, module = "irloom.mlir")]
        #[derive(PartialEq, Hash)]
        pub struct $class(pub super::Handle<$id>);

        impl From<super::Handle<$id>> for $class {
            fn from(handle: super::Handle<$id>) -> Self {
                Self(handle)
            }
        }
    };
}
use handle_class;
