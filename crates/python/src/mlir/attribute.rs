//! Attributes, as Python values and back.

use super::state::State;
use super::tensor::{self, number};
use super::types::{Type, TypeSpec};
use super::{Data, Module, handle_class};
use crate::data::{Object, Text};
use crate::error::{mistake, refused_text};
use irloom::mlir::{self, Attr, AttrKind, Context, DYNAMIC, Encoded, Field, Location, Number, TypeKind};
use num_bigint::BigInt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

/// How deep the lists and dictionaries of an argument may nest. One that holds itself ends here.
const DEEPEST: u32 = 32;

handle_class! {
    /// An attribute or a location.
    Attribute(Attr)
}

/// The fields of a dialect's attribute or type, by name.
pub fn fields(context: &Context, encoded: &Encoded) -> Data {
    Data::dict(encoded.encoding.field_names().zip(encoded.fields.iter().map(|value| field(context, value))))
}

fn field(context: &Context, value: &Field) -> Data {
    match value {
        Field::Absent => Data::None,
        Field::Integer(number) => (*number).into(),
        Field::Float(bits) => f64::from_bits(*bits).into(),
        Field::String(string) => context.bytes(*string).into(),
        Field::Attr(attr) | Field::Typed(attr, _) => (*attr).into(),
        Field::Type(ty) => (*ty).into(),
        Field::Blob(blob) => Data::Bytes(blob.to_vec()),
        Field::List(items) => Data::tuple(items.iter().map(|item| field(context, item))),
    }
}

fn location(context: &Context, location: &Location) -> Data {
    match location {
        Location::Unknown => Data::Dict(Vec::new()),
        Location::File(range) => Data::dict([
            ("file", Data::from(context.bytes(range.file))),
            ("line", range.start.0.into()),
            ("column", range.start.1.into()),
            ("end_line", range.end.0.into()),
            ("end_column", range.end.1.into()),
        ]),
        Location::Name { name, child } => {
            Data::dict([("name", Data::from(context.bytes(*name))), ("child", (*child).into())])
        }
        Location::CallSite { callee, caller } => Data::dict([("callee", *callee), ("caller", *caller)]),
        Location::Fused { metadata, parts } => {
            Data::dict([("metadata", Data::from(*metadata)), ("parts", Data::tuple(parts.iter().copied()))])
        }
    }
}

fn value(state: &State, attr: Attr) -> PyResult<Data> {
    let (module, context) = (state.module(), &state.module().context);
    let known = |size: i64| (size != DYNAMIC).then_some(size);
    if let Some(elements) = module.elements(attr) {
        return Ok(tensor::values(elements));
    }
    Ok(match context.attr(context.unwrapped(attr)) {
        AttrKind::Integer { .. } | AttrKind::Float { .. } => {
            context.number(context.unwrapped(attr)).map(|(scalar, value)| number(scalar, value)).into()
        }
        AttrKind::Unit | AttrKind::Dense { .. } | AttrKind::DenseArray { .. } => Data::None,
        AttrKind::String(text) => (**text).into(),
        AttrKind::TypedString(text, _) => context.bytes(*text).into(),
        AttrKind::DenseResource { .. } => Data::None,
        AttrKind::Type(ty) => (*ty).into(),
        AttrKind::Array(items) => Data::tuple(items.iter().copied()),
        AttrKind::Dictionary(entries) => Data::dict(entries.iter().map(|&(name, value)| (context.bytes(name), value))),
        AttrKind::SymbolRef { root, nested } => {
            let inner = nested.iter().filter_map(|&inner| match context.attr(inner) {
                AttrKind::SymbolRef { root, .. } => Some(root),
                _ => None,
            });
            [root].into_iter().chain(inner).map(|&name| context.bytes(name)).collect::<Vec<_>>().join(&b"::"[..])[..]
                .into()
        }
        AttrKind::DenseStrings { ty, strings } => match (&**strings, context.ty(*ty).element_count()) {
            ([only], Some(count)) => Data::Repeated(Box::new(context.bytes(*only).into()), count),
            _ => Data::tuple(strings.iter().map(|&string| context.bytes(string))),
        },
        AttrKind::Sparse { indices, values, .. } => Data::dict([("indices", *indices), ("values", *values)]),
        AttrKind::Strided { offset, strides } => Data::dict([
            ("offset", known(*offset).into()),
            ("strides", Data::tuple(strides.iter().copied().map(known))),
        ]),
        AttrKind::Distinct { referenced, .. } => (*referenced).into(),
        AttrKind::Location(place) => location(context, place),
        AttrKind::Encoded(encoded) => fields(context, encoded),
        AttrKind::Opaque(opaque) => Data::Bytes(opaque.data.to_vec()),
        _ => state.checked(context.attr_text(attr))?.into(),
    })
}

#[pymethods]
impl Attribute {
    /// What it is, such as `integer`, `array` or `dense`. The manual lists the kinds, with the `value` of each.
    #[getter]
    fn kind(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, attr| match module.context.attr(module.context.unwrapped(attr)) {
            AttrKind::Unit => "unit",
            AttrKind::Integer { .. } => "integer",
            AttrKind::Float { .. } => "float",
            AttrKind::String(_) | AttrKind::TypedString(..) => "string",
            AttrKind::Type(_) => "type",
            AttrKind::Array(_) => "array",
            AttrKind::Dictionary(_) => "dictionary",
            AttrKind::SymbolRef { .. } => "symbol",
            AttrKind::DenseArray { .. } => "dense_array",
            AttrKind::Dense { .. } | AttrKind::DenseStrings { .. } => "dense",
            AttrKind::DenseResource { .. } => "dense_resource",
            AttrKind::Sparse { .. } => "sparse",
            AttrKind::AffineMap(_) => "affine_map",
            AttrKind::IntegerSet(_) => "integer_set",
            AttrKind::Strided { .. } => "strided",
            AttrKind::Distinct { .. } => "distinct",
            AttrKind::Location(_) => "location",
            AttrKind::Encoded(_) | AttrKind::Text(_) => "dialect",
            _ => "opaque",
        })
    }

    /// The type of a number or a tensor. For an `array<…>` it is that of the elements.
    #[getter(r#type)]
    fn ty(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, attr| module.context.attr_type(module.context.unwrapped(attr)))
    }

    /// What it holds, as a Python value. Attributes within it stay `Attribute`s, and a tensor is a flat tuple.
    #[getter]
    fn value(&self, py: Python<'_>) -> Object {
        self.0.read(py, value)
    }

    /// The numbers of a tensor or an `array<…>`, as a read-only NumPy array that shares the module's memory.
    ///
    /// Elements that NumPy has no type for, such as `bf16`, `i4` and packed `i1`, are converted, which copies them.
    /// With `raw` they are the unsigned integers that hold their bits.
    #[pyo3(signature = (*, raw = false))]
    fn numpy(&self, py: Python<'_>, raw: bool) -> Object {
        tensor::to_numpy(py, &self.0, raw)
    }

    #[pyo3(signature = (dtype = None, copy = None))]
    fn __array__<'py>(&self, py: Python<'py>, dtype: Option<Py<PyAny>>, copy: Option<bool>) -> Object {
        py.import("irloom._arrays")?
            .call_method1("as_requested", (self.numpy(py, false)?, dtype, copy))
            .map(Bound::unbind)
    }

    fn __str__(&self, py: Python<'_>) -> Object {
        self.0.read(py, |state, attr| state.checked(state.module().context.attr_text(attr)))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        const MOST_BYTES_SHOWN: usize = 256;
        self.0.repr(py, "Attribute", |state, attr| {
            let (module, context) = (state.module(), &state.module().context);
            match (module.element_data(attr), context.attr_type(context.unwrapped(attr))) {
                (Some(data), Some(ty)) if data.len() > MOST_BYTES_SHOWN => {
                    Ok(format!("{} bytes of {}", data.len(), state.checked(context.type_text(ty))?))
                }
                _ => state.checked(context.attr_text(attr)),
            }
        })
    }
}

pub fn checked_name(name: &str) -> PyResult<&str> {
    if name.is_empty() { Err(mistake("the name of an attribute cannot be empty")) } else { Ok(name) }
}

/// An attribute as an argument.
pub enum AttrSpec {
    Known(Attr),
    Spelled(String),
    Integer(BigInt, TypeSpec),
    Float(f64, TypeSpec),
    String(Text),
    Type(mlir::Type),
    Array(Vec<Self>),
    Dictionary(Vec<(String, Self)>),
    Dense(TypeSpec, Vec<u8>),
}

impl AttrSpec {
    pub fn new(owner: &Py<Module>, value: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::nested(owner, value, 0)
    }

    /// The same, with the type of a number or a tensor.
    pub fn typed(owner: &Py<Module>, value: &Bound<'_, PyAny>, ty: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let Some(ty) = ty.map(|ty| TypeSpec::new(owner, ty)).transpose()? else { return Self::new(owner, value) };
        match Self::new(owner, value)? {
            Self::Integer(number, _) => Ok(Self::Integer(number, ty)),
            Self::Float(number, _) => Ok(Self::Float(number, ty)),
            Self::Dense(_, data) => Ok(Self::Dense(ty, data)),
            _ => Err(PyTypeError::new_err("only a number or a NumPy array takes a type")),
        }
    }

    fn nested(owner: &Py<Module>, value: &Bound<'_, PyAny>, depth: u32) -> PyResult<Self> {
        let spelled = |text: &str| TypeSpec::Spelled(text.into());
        Ok(if let Ok(attribute) = value.cast::<Attribute>() {
            Self::Known(attribute.get().0.key_in(owner, "attribute")?)
        } else if let Ok(ty) = value.cast::<Type>() {
            Self::Type(ty.get().0.key_in(owner, "type")?)
        } else if value.is_none() {
            Self::Known(Attr::UNIT)
        } else if value.is_instance_of::<PyInt>() {
            Self::Integer(value.extract()?, spelled(if value.is_instance_of::<PyBool>() { "i1" } else { "i64" }))
        } else if value.is_instance_of::<PyFloat>() {
            Self::Float(value.extract()?, spelled("f64"))
        } else if value.is_instance_of::<PyString>() {
            Self::String(value.extract()?)
        } else if depth == DEEPEST {
            return Err(mistake(format!("lists and dictionaries may nest {DEEPEST} deep")));
        } else if let Ok(entries) = value.cast::<PyDict>() {
            Self::Dictionary(Self::entries(owner, entries, depth + 1)?)
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            Self::Array(value.try_iter()?.map(|item| Self::nested(owner, &item?, depth + 1)).collect::<PyResult<_>>()?)
        } else if value.hasattr("__array__")? {
            let (ty, data) = tensor::from_numpy(value)?;
            Self::Dense(TypeSpec::Spelled(ty), data)
        } else {
            return Err(PyTypeError::new_err(format!("a {} cannot be an attribute", value.get_type().name()?)));
        })
    }

    pub fn entries(owner: &Py<Module>, entries: &Bound<'_, PyDict>, depth: u32) -> PyResult<Vec<(String, Self)>> {
        let entry = |(name, value): (Bound<'_, PyAny>, _)| {
            Ok((checked_name(name.extract()?)?.into(), Self::nested(owner, &value, depth)?))
        };
        entries.copy()?.iter().map(entry).collect()
    }

    pub fn make_entries(entries: Vec<(String, Self)>, state: &mut State) -> PyResult<Vec<(String, Attr)>> {
        entries.into_iter().map(|(name, spec)| Ok((name, spec.make(state)?))).collect()
    }

    pub fn make(self, state: &mut State) -> PyResult<Attr> {
        let kind = match self {
            Self::Known(attr) => return Ok(attr),
            Self::Spelled(text) => {
                let parsed = state.module_mut().context.parse_attr(&text);
                return parsed.map_err(|error| refused_text(text.as_bytes(), *error));
            }
            Self::Integer(number, ty) => {
                let (ty, context) = (ty.make(state)?, &state.module().context);
                // The parser knows the range of each type.
                let point = if matches!(context.ty(ty), TypeKind::Float(_)) { ".0" } else { "" };
                return Self::Spelled(format!("{number}{point} : {}", state.checked(context.type_text(ty))?))
                    .make(state);
            }
            Self::Float(number, ty) => {
                let ty = ty.make(state)?;
                let TypeKind::Float(kind) = *state.module().context.ty(ty) else {
                    return Err(mistake("a float needs a floating-point type"));
                };
                Number::Float(kind, kind.round(number)).into_attr(ty)
            }
            Self::String(text) => return Ok(state.module_mut().context.add_string(&*text).into()),
            Self::Type(ty) => AttrKind::Type(ty),
            Self::Array(items) => {
                AttrKind::Array(items.into_iter().map(|item| item.make(state)).collect::<PyResult<_>>()?)
            }
            Self::Dictionary(entries) => {
                let (entries, context) = (Self::make_entries(entries, state)?, &mut state.module_mut().context);
                AttrKind::Dictionary(
                    entries.into_iter().map(|(name, value)| (context.add_string(name), value)).collect(),
                )
            }
            Self::Dense(ty, data) => {
                let (ty, length) = (ty.make(state)?, data.len());
                let dense = state.module_mut().context.add_dense(ty, data);
                return dense.ok_or_else(|| mistake(format!("this type does not hold {length} bytes of numbers")));
            }
        };
        Ok(state.module_mut().context.add_attr(kind))
    }
}
