//! Values on their way to and from Python.

use crate::handle::Owner;
use num_bigint::BigInt;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyList, PyString, PyTuple};
use std::convert::Infallible;

/// What most methods return. The stubs say which type it has.
pub type Object = PyResult<Py<PyAny>>;

/// What `__reduce__` returns: a function, and the arguments from which it makes the object again.
pub type Reduced<'py, Arguments> = PyResult<(Bound<'py, PyAny>, Arguments)>;

/// A result that needs no GIL. `K` is the id of a part of a module, which becomes a handle.
pub enum Data<K = Infallible> {
    None,
    Bool(bool),
    Int(i64),
    BigInt(BigInt),
    Float(f64),
    Complex(f64, f64),
    /// A `str`. Bytes that are not UTF-8 become lone surrogates, as in file names.
    Text(Vec<u8>),
    Bytes(Vec<u8>),
    /// So many zero bytes. Python makes them, and so raises if they are too many.
    ZeroBytes(u64),
    Tuple(Vec<Self>),
    /// A tuple with one value so many times. Python makes it, and so raises if it is too large.
    Repeated(Box<Self>, u64),
    List(Vec<Self>),
    /// A list that has the value at each of these positions.
    Coded(Vec<Self>, Vec<u32>),
    Dict(Vec<(Self, Self)>),
    Record(&'static Record, Vec<Self>),
    Part(K),
}

/// A class that is written in Python, such as a named tuple.
pub struct Record {
    module: &'static str,
    name: &'static str,
    class: PyOnceLock<Py<PyAny>>,
}

impl Record {
    pub const fn new(module: &'static str, name: &'static str) -> Self {
        Self { module, name, class: PyOnceLock::new() }
    }

    pub fn get<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyAny>> {
        self.class.import(py, self.module, self.name)
    }
}

/// Makes a [`Data::Record`] of fields of any types.
macro_rules! record {
    ($class:expr, $($field:expr),+ $(,)?) => {
        $crate::data::Data::Record(&$class, vec![$($field.into()),+])
    };
}
pub(crate) use record;

impl<K> Data<K> {
    pub fn tuple(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::Tuple(items.into_iter().map(Into::into).collect())
    }

    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn dict(entries: impl IntoIterator<Item = (impl Into<Self>, impl Into<Self>)>) -> Self {
        Self::Dict(entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }

    /// The Python value, with handles into `owner`.
    pub fn within<M: Owner<Key = K>>(self, owner: &Bound<'_, M>) -> Object {
        self.convert(owner.py(), &|key| M::handle(owner, key))
    }

    fn convert(self, py: Python<'_>, handle: &dyn Fn(K) -> Object) -> Object {
        let all =
            |items: Vec<Self>| items.into_iter().map(|item| item.convert(py, handle)).collect::<PyResult<Vec<_>>>();
        match self {
            Self::None => Ok(py.None()),
            Self::Bool(flag) => flag.into_py_any(py),
            Self::Int(number) => number.into_py_any(py),
            Self::BigInt(number) => number.into_py_any(py),
            Self::Float(number) => number.into_py_any(py),
            Self::Complex(real, imaginary) => pyo3::types::PyComplex::from_doubles(py, real, imaginary).into_py_any(py),
            Self::Text(text) => match PyString::from_bytes(py, &text) {
                Ok(string) => string.into_py_any(py),
                Err(_) => PyBytes::new(py, &text).call_method1("decode", ESCAPED).map(Bound::unbind),
            },
            Self::Bytes(bytes) => PyBytes::new(py, &bytes).into_py_any(py),
            Self::ZeroBytes(count) => py.get_type::<PyBytes>().call1((count,)).map(Bound::unbind),
            Self::Tuple(items) => PyTuple::new(py, all(items)?)?.into_py_any(py),
            Self::Repeated(item, count) => PyTuple::new(py, [item.convert(py, handle)?])?.mul(count).map(Bound::unbind),
            Self::List(items) => PyList::new(py, all(items)?)?.into_py_any(py),
            Self::Coded(values, codes) => {
                let values = all(values)?;
                PyList::new(py, codes.iter().map(|&code| &values[code as usize]))?.into_py_any(py)
            }
            Self::Dict(entries) => {
                let dict = PyDict::new(py);
                for (key, value) in entries {
                    dict.set_item(key.convert(py, handle)?, value.convert(py, handle)?)?;
                }
                dict.into_py_any(py)
            }
            Self::Record(class, fields) => class.get(py)?.call1(PyTuple::new(py, all(fields)?)?).map(Bound::unbind),
            Self::Part(key) => handle(key),
        }
    }
}

impl<'py> IntoPyObject<'py> for Data {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(self.convert(py, &|never| match never {})?.into_bound(py))
    }
}

macro_rules! conversions {
    ($($from:ty => |$value:pat_param| $into:expr;)*) => {$(
        impl<K> From<$from> for Data<K> {
            fn from($value: $from) -> Self {
                $into
            }
        }
    )*};
}

conversions! {
    () => |()| Self::None;
    bool => |flag| Self::Bool(flag);
    u8 => |number| Self::Int(number.into());
    u32 => |number| Self::Int(number.into());
    i64 => |number| Self::Int(number);
    u64 => |number| i128::from(number).into();
    usize => |number| (number as u64).into();
    i128 => |number| number.try_into().map_or_else(|_| Self::BigInt(number.into()), Self::Int);
    BigInt => |number| (&number).try_into().map_or(Self::BigInt(number), Self::Int);
    f64 => |number| Self::Float(number);
    &str => |text| Self::Text(text.into());
    String => |text| Self::Text(text.into());
    &[u8] => |text| Self::Text(text.into());
}

impl<K, T: Into<Self>> From<Option<T>> for Data<K> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl<K, A: Into<Self>, B: Into<Self>> From<(A, B)> for Data<K> {
    fn from((first, second): (A, B)) -> Self {
        Self::Tuple(vec![first.into(), second.into()])
    }
}

const ESCAPED: (&str, &str) = ("utf-8", "surrogateescape");

/// The bytes of a `str`, which are those that [`Data::Text`] made it of.
#[derive(Clone, Default)]
pub struct Text(pub Vec<u8>);

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let string = object.cast::<PyString>()?;
        Ok(Self(match string.to_str() {
            Ok(text) => text.into(),
            Err(_) => string.call_method1("encode", ESCAPED)?.cast::<PyBytes>()?.as_bytes().into(),
        }))
    }
}

impl std::ops::Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// The items of any iterable but a string.
pub struct Many<T>(pub Vec<T>);

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Many<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            return Err(pyo3::exceptions::PyTypeError::new_err("expected several items, not a str"));
        }
        let mut items = Vec::new();
        for item in object.try_iter()? {
            items.push(item?.extract().map_err(Into::into)?);
        }
        Ok(Self(items))
    }
}

/// `<Class text>`, on one line of moderate length.
pub fn short_repr(class: &str, text: &str) -> String {
    const LONGEST: usize = 100;
    let shown: String = text.chars().take_while(|&letter| letter != '\n').take(LONGEST).collect();
    format!("<{class} {shown}{}>", if shown.len() < text.len() { "…" } else { "" })
}
