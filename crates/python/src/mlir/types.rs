//! Types.

use super::attribute::fields;
use super::state::State;
use super::{Data, Module, handle_class};
use crate::data::{Many, Object};
use crate::error::refused_text;
use irloom::mlir::{self, Context, DYNAMIC, Scalar, Signedness, TypeKind};
use pyo3::prelude::*;

handle_class! {
    /// A type. What does not apply to its kind is `None`.
    Type(mlir::Type)
}

/// A type as an argument: a `Type`, or its text.
pub enum TypeSpec {
    Known(mlir::Type),
    Spelled(String),
}

impl TypeSpec {
    pub fn new(owner: &Py<Module>, object: &Bound<'_, PyAny>) -> PyResult<Self> {
        match object.cast::<Type>() {
            Ok(ty) => ty.get().0.key_in(owner, "type").map(Self::Known),
            Err(_) => object.extract().map(Self::Spelled),
        }
    }

    pub fn all(owner: &Py<Module>, objects: Many<Bound<'_, PyAny>>) -> PyResult<Vec<Self>> {
        objects.0.iter().map(|object| Self::new(owner, object)).collect()
    }

    pub fn make(self, state: &mut State) -> PyResult<mlir::Type> {
        match self {
            Self::Known(ty) => Ok(ty),
            Self::Spelled(text) => {
                state.module_mut().context.parse_type(&text).map_err(|error| refused_text(text.as_bytes(), *error))
            }
        }
    }

    pub fn make_all(specs: Vec<Self>, state: &mut State) -> PyResult<Vec<mlir::Type>> {
        specs.into_iter().map(|spec| spec.make(state)).collect()
    }
}

impl Type {
    fn look<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&Context, &TypeKind) -> D + Send) -> Object {
        self.0.get(py, |module, ty| ask(&module.context, module.context.ty(ty)))
    }
}

#[pymethods]
impl Type {
    /// `integer`, `index`, `float`, `complex`, `tuple`, `function`, `tensor`, `memref`, `vector`, `none`, `dialect`,
    /// or `opaque` for bytes that no table explains.
    #[getter]
    fn kind(&self, py: Python<'_>) -> Object {
        self.look(py, |_, kind| match kind {
            TypeKind::None => "none",
            TypeKind::Index => "index",
            TypeKind::Integer { .. } => "integer",
            TypeKind::Float(_) => "float",
            TypeKind::Complex(_) => "complex",
            TypeKind::Tuple(_) => "tuple",
            TypeKind::Function { .. } => "function",
            TypeKind::Tensor { .. } | TypeKind::UnrankedTensor(_) => "tensor",
            TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. } => "memref",
            TypeKind::Vector { .. } => "vector",
            TypeKind::Encoded(_) | TypeKind::Text(_) => "dialect",
            _ => "opaque",
        })
    }

    /// The bits in an integer, an index or a float.
    #[getter]
    fn width(&self, py: Python<'_>) -> Object {
        self.0.get(py, |module, ty| module.context.scalar(ty).map(Scalar::width))
    }

    /// `signless`, `signed` or `unsigned`, for an integer.
    #[getter]
    fn signedness(&self, py: Python<'_>) -> Object {
        self.look(py, |_, kind| match kind {
            TypeKind::Integer { signedness: Signedness::Signless, .. } => Some("signless"),
            TypeKind::Integer { signedness: Signedness::Signed, .. } => Some("signed"),
            TypeKind::Integer { signedness: Signedness::Unsigned, .. } => Some("unsigned"),
            _ => None,
        })
    }

    /// The dimensions of a ranked tensor, a memref or a vector, with `None` for a dynamic one.
    #[getter]
    fn shape(&self, py: Python<'_>) -> Object {
        let dimension = |&size: &i64| (size != DYNAMIC).then_some(size);
        self.look(py, |_, kind| kind.shaped().map(|(shape, _)| Data::tuple(shape.iter().map(dimension))))
    }

    /// The type of the elements of a tensor, memref or vector, or of each half of a complex number.
    #[getter]
    fn element(&self, py: Python<'_>) -> Object {
        self.look(py, |_, kind| match *kind {
            TypeKind::Complex(element) | TypeKind::UnrankedTensor(element) => Some(element),
            TypeKind::UnrankedMemRef { element, .. } => Some(element),
            _ => kind.shaped().map(|shaped| shaped.1),
        })
    }

    /// What else it is made of, by name: the `inputs` and `results` of a function, the `members` of a tuple, the
    /// `encoding` of a tensor, the `layout` and `space` of a memref, which dimensions of a vector are `scalable`, or
    /// the fields that a dialect's table describes.
    #[getter]
    fn fields(&self, py: Python<'_>) -> Object {
        let list = |types: &[mlir::Type]| Data::tuple(types.iter().copied());
        self.look(py, |context, kind| match kind {
            TypeKind::Function { inputs, results } => {
                Data::dict([("inputs", list(inputs)), ("results", list(results))])
            }
            TypeKind::Tuple(members) => Data::dict([("members", list(members))]),
            TypeKind::Tensor { encoding, .. } => Data::dict([("encoding", *encoding)]),
            TypeKind::MemRef { layout, space, .. } => Data::dict([("layout", Some(*layout)), ("space", *space)]),
            TypeKind::UnrankedMemRef { space, .. } => Data::dict([("space", *space)]),
            TypeKind::Vector { scalable, .. } => Data::dict([("scalable", Data::tuple(scalable.iter().copied()))]),
            TypeKind::Encoded(encoded) => fields(context, encoded),
            _ => Data::Dict(Vec::new()),
        })
    }

    fn __str__(&self, py: Python<'_>) -> Object {
        self.0.read(py, |state, ty| state.checked(state.module().context.type_text(ty)))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        self.0.repr(py, "Type", |state, ty| state.checked(state.module().context.type_text(ty)))
    }
}
