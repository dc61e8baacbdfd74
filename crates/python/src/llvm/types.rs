//! Types, and their sizes.

use super::arguments::TypeArg;
use super::handle::{Access, Handle};
use super::state::State;
use super::{Data, Module};
use crate::data::{Many, Object, short_repr};
use crate::error::mistake;
use irloom::llvm::layout::{Layout, Layouts};
use irloom::llvm::text::{Excerpt, describe_type};
use irloom::llvm::{self, Origin, StructBody, TypeId, Types, typing};
use pyo3::prelude::*;

/// A type. A property that does not apply to its kind is `None`, or empty.
#[pyclass(frozen, eq, hash, module = "irloom.llvm")]
#[derive(PartialEq, Hash)]
pub struct Type(pub Handle<TypeId>);

/// `types`, if `is_valid` holds for each. `role` says what they are for.
pub fn suited(
    state: &State,
    types: &[TypeArg],
    role: &str,
    is_valid: fn(&Types, TypeId) -> bool,
) -> PyResult<Vec<TypeId>> {
    let (module, types) = (state.module(), state.names.types(state.module(), types)?);
    match types.iter().find(|&&ty| !is_valid(&module.types, ty)) {
        Some(&ty) => Err(mistake(format!("`{}` cannot be {role}", describe_type(module, ty)))),
        None => Ok(types),
    }
}

pub fn struct_body(state: &State, fields: &[TypeArg], packed: bool) -> PyResult<StructBody> {
    Ok(StructBody { fields: suited(state, fields, "a field", typing::is_valid_field)?.into(), packed })
}

/// Whether a value of one of `members` would hold a value of `whole`.
fn holds(types: &Types, members: &[TypeId], whole: TypeId) -> bool {
    let (mut pending, mut seen) = (members.to_vec(), rustc_hash::FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if seen.insert(ty) {
            pending.extend(types.children(ty).chain(types.fields(ty).into_iter().flatten().copied()));
        }
    }
    seen.contains(&whole)
}

impl Type {
    fn get<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&State, &Types, TypeId) -> D + Send) -> Object {
        let ty = self.0.key;
        self.0.peek(py, |state| Ok(ask(state, &state.module().types, ty)))
    }

    fn layout<D: Into<Data>>(&self, py: Python<'_>, ask: fn(Layout) -> D) -> Object {
        let ty = self.0.key;
        self.0.change(py, |state| Ok(Layouts::new(state.module()).of(ty).map(ask)))
    }

    fn wrapped(
        &self,
        py: Python<'_>,
        role: &str,
        is_valid: fn(&llvm::Module, TypeId) -> bool,
        whole: llvm::Type,
    ) -> Object {
        let ty = self.0.key;
        self.0.change(py, |state| {
            if !is_valid(state.module(), ty) {
                return Err(mistake(format!(
                    "`{}` cannot be the element of {role}",
                    describe_type(state.module(), ty)
                )));
            }
            state.names.bounded(state.module().types.intern(&whole), &[ty])
        })
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        let ty = self.0.key;
        self.0.owner.get().state.change(py, |state| Ok(state.plain_text(Excerpt::Type(ty))))
    }
}

#[pymethods]
impl Type {
    /// The module that it belongs to.
    #[getter]
    fn module(&self) -> &Py<Module> {
        &self.0.owner
    }

    /// `int`, `float` (of any width), `ptr`, `array`, `vector`, `struct`, `function`, `target`, `void`, `label`,
    /// `metadata`, `token` or `x86_amx`.
    #[getter]
    fn kind(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| match types[ty] {
            llvm::Type::Int(_) => Some("int"),
            llvm::Type::Ptr(_) => Some("ptr"),
            llvm::Type::Array { .. } => Some("array"),
            llvm::Type::Vector { .. } => Some("vector"),
            llvm::Type::Struct(_) | llvm::Type::Named(_) => Some("struct"),
            llvm::Type::Function { .. } => Some("function"),
            llvm::Type::Target(_) => Some("target"),
            _ if ty.is_float() => Some("float"),
            _ => ty.keyword(),
        })
    }

    /// The name of a named struct or of a target type.
    #[getter]
    fn name(&self, py: Python<'_>) -> Object {
        self.get(py, |state, types, ty| match &types[ty] {
            llvm::Type::Target(target) => Some(state.string(target.name)),
            _ => types.named(ty).map(|named| state.string(named.name)),
        })
    }

    /// The bits in an integer or a floating-point number.
    #[getter]
    fn width(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| types.int_bits(ty).or(ty.float_bits()))
    }

    /// The address space of a pointer.
    #[getter]
    fn address_space(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| types.address_space(ty))
    }

    /// The type of the elements of an array or a vector.
    #[getter]
    fn element(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| match types[ty] {
            llvm::Type::Array { element, .. } | llvm::Type::Vector { element, .. } => Some(element),
            _ => None,
        })
    }

    /// How many members an array, a struct or a vector has. For a scalable vector that is the least.
    #[getter]
    fn count(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| types.member_count(ty).or(types.vector_shape(ty).map(|shape| shape.0.into())))
    }

    /// Whether it is a vector whose length is a multiple of `vscale`.
    #[getter]
    fn is_scalable(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| types.vector_shape(ty).is_some_and(|shape| shape.1))
    }

    /// The fields of a struct.
    #[getter]
    fn fields(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| Data::tuple(types.fields(ty).into_iter().flatten().copied()))
    }

    /// Whether it is a struct with no padding.
    #[getter]
    fn is_packed(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| types.struct_body(ty).is_some_and(|body| body.packed))
    }

    /// Whether it is a named struct whose fields are not known.
    #[getter]
    fn is_opaque(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| types.named(ty).is_some_and(|named| named.body().is_none()))
    }

    /// The result of a function type.
    #[getter]
    fn result(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| types.function_parts(ty).map(|parts| parts.0))
    }

    /// The parameters of a function type, or the types among those of a target type.
    #[getter]
    fn parameters(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| match &types[ty] {
            llvm::Type::Function { params, .. } => Data::tuple(params.iter().copied()),
            llvm::Type::Target(target) => Data::tuple(target.types.iter().copied()),
            _ => Data::Tuple(Vec::new()),
        })
    }

    /// The integers among the parameters of a target type.
    #[getter]
    fn integers(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| match &types[ty] {
            llvm::Type::Target(target) => Data::tuple(target.integers.iter().copied()),
            _ => Data::Tuple(Vec::new()),
        })
    }

    /// Whether it is a function type that takes more arguments than its parameters.
    #[getter]
    fn is_variadic(&self, py: Python<'_>) -> Object {
        self.get(py, |_, types, ty| types.function_parts(ty).is_some_and(|parts| parts.2))
    }

    /// The bytes from one element of an array to the next, under the module's data layout.
    #[getter]
    fn size(&self, py: Python<'_>) -> Object {
        self.layout(py, Layout::alloc_size)
    }

    /// The bytes that a store writes.
    #[getter]
    fn store_size(&self, py: Python<'_>) -> Object {
        self.layout(py, Layout::store_size)
    }

    /// The alignment that the ABI requires, in bytes.
    #[getter]
    fn align(&self, py: Python<'_>) -> Object {
        self.layout(py, |layout| layout.abi.bytes())
    }

    /// The offset in bytes of each field of a struct.
    #[getter]
    fn offsets(&self, py: Python<'_>) -> Object {
        let ty = self.0.key;
        self.0.change(py, |state| Ok(Data::tuple(Layouts::new(state.module()).field_offsets(ty).unwrap_or_default())))
    }

    /// `[count x self]`
    fn array(&self, py: Python<'_>, count: u64) -> Object {
        let whole = llvm::Type::Array { len: count, element: self.0.key };
        self.wrapped(py, "an array", |module, ty| typing::is_valid_array_element(&module.types, ty), whole)
    }

    /// `<count x self>`, or `<vscale x count x self>`.
    #[pyo3(signature = (count, *, scalable = false))]
    fn vector(&self, py: Python<'_>, count: u32, scalable: bool) -> Object {
        if count == 0 {
            return Err(mistake("a vector needs at least one element"));
        }
        let whole = llvm::Type::Vector { len: count, element: self.0.key, scalable };
        self.wrapped(py, "a vector", typing::is_valid_vector_element, whole)
    }

    /// Gives its fields to a struct that `Module.add_struct` made without any.
    #[pyo3(signature = (fields, *, packed = false))]
    fn define(&self, py: Python<'_>, fields: Many<TypeArg>, packed: bool) -> PyResult<()> {
        let ty = self.0.key;
        self.0.set(py, |state| {
            let (body, types) = (struct_body(state, &fields.0, packed)?, &state.module_mut()?.types);
            if holds(types, &body.fields, ty) {
                return Err(mistake("a struct cannot hold itself"));
            }
            let is_defined = types.named(ty).is_some_and(|named| named.define(Some(body), Origin::NONE));
            if is_defined { Ok(()) } else { Err(mistake("only a new struct can be given its fields, and only once")) }
        })
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.text(py)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(short_repr("Type", &self.text(py)?))
    }
}
