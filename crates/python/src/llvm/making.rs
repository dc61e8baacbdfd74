//! Making the types, constants, globals and metadata of a module.

use super::arguments::{GlobalArg, NodeArg, TypeArg, ValueArg, keyword};
use super::global::checked_name;
use super::handle::Access;
use super::state::State;
use super::types::{struct_body, suited};
use super::{Module, metadata};
use crate::data::{Many, Object, Text};
use crate::error::mistake;
use irloom::llvm::intrinsics::Intrinsic;
use irloom::llvm::{self, FlagBehavior, GlobalKind, Linkage, Origin, Variable, typing};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyTuple};

/// The largest number of an address space.
const LAST_ADDRESS_SPACE: u32 = (1 << 24) - 1;

/// `name`, unless a global has it.
fn free_name<'a>(state: &State, name: &'a [u8]) -> PyResult<&'a [u8]> {
    match state.module().find_global(name) {
        Some(_) => Err(mistake(format!("`@{}` exists already", name.escape_ascii()))),
        None => checked_name(name),
    }
}

#[pymethods]
impl Module {
    /// The type that `text` spells, such as `i32`, `[4 x %pair]` or `void (ptr, ...)`.
    #[pyo3(name = "type")]
    fn ty(this: &Bound<'_, Self>, text: TypeArg) -> Object {
        this.change(this.py(), |state| state.names.ty(state.module(), &text))
    }

    /// `result (parameters)`
    #[pyo3(signature = (result, parameters, *, variadic = false))]
    fn function_type(this: &Bound<'_, Self>, result: TypeArg, parameters: Many<TypeArg>, variadic: bool) -> Object {
        this.change(this.py(), |state| {
            let result = suited(state, &[result], "a result", typing::is_valid_result)?[0];
            let parameters = suited(state, &parameters.0, "a parameter", typing::is_valid_param)?;
            let ty = state.module().types.function(result, &parameters, variadic);
            state.names.bounded(ty, &[&[result], &parameters[..]].concat())
        })
    }

    /// `{ fields }`
    #[pyo3(signature = (fields, *, packed = false))]
    fn struct_type(this: &Bound<'_, Self>, fields: Many<TypeArg>, packed: bool) -> Object {
        this.change(this.py(), |state| {
            let body = struct_body(state, &fields.0, packed)?;
            let fields = body.fields.clone();
            state.names.bounded(state.module().types.intern(&llvm::Type::Struct(body)), &fields)
        })
    }

    /// Adds a named struct. Without `fields` it is opaque until `Type.define` gives them.
    #[pyo3(signature = (name, fields = None, *, packed = false))]
    fn add_struct(this: &Bound<'_, Self>, name: Text, fields: Option<Many<TypeArg>>, packed: bool) -> Object {
        this.change(this.py(), |state| {
            let body = fields.map(|fields| struct_body(state, &fields.0, packed)).transpose()?;
            let ty = state.add_struct(checked_name(&name)?)?;
            body.zip(state.module().types.named(ty)).map(|(body, named)| named.define(Some(body), Origin::NONE));
            Ok(ty)
        })
    }

    /// The constant for a Python value: a number, `bytes`, a list, `None` for zero, `"undef"` or `"poison"`.
    ///
    /// Any other `str` is the text of a constant with its type, such as `ptr getelementptr (i8, ptr @table, i64 4)`.
    #[pyo3(signature = (value, r#type = None))]
    fn constant(this: &Bound<'_, Self>, value: ValueArg, r#type: Option<TypeArg>) -> Object {
        this.change(this.py(), |state| {
            let ty = r#type.map(|ty| state.names.ty(state.module(), &ty)).transpose()?;
            Ok(state.constant_key(state.names.typed_constant(state.module(), &value, ty)?))
        })
    }

    /// Declares a function of a type such as `i32 (ptr, ...)`, or gives the one that has that name and type.
    ///
    /// `Function.add_block` makes it a definition.
    #[pyo3(signature = (name, r#type, *, linkage = None))]
    fn add_function(this: &Bound<'_, Self>, name: Text, r#type: TypeArg, linkage: Option<&str>) -> Object {
        let linkage = super::global::optional_keyword(linkage, "linkage", Linkage::from_keyword)?;
        this.change(this.py(), |state| {
            let (ty, module) = (state.names.ty(state.module(), &r#type)?, state.module_mut()?);
            let id = module.declare_function(checked_name(&name)?, ty).map_err(mistake)?;
            module[id].linkage = linkage.unwrap_or(module[id].linkage);
            Ok(state.global_key(id))
        })
    }

    /// The declaration of the intrinsic `name`, such as `llvm.smax`, for the types that choose its variant.
    #[pyo3(signature = (name, types = Many::default()), text_signature = "($self, name, types=())")]
    fn intrinsic(this: &Bound<'_, Self>, name: &str, types: Many<TypeArg>) -> Object {
        let intrinsic = keyword(name, "intrinsic", |name| Intrinsic::find(name))?;
        this.change(this.py(), |state| {
            let types = state.names.types(state.module(), &types.0)?;
            let id = intrinsic.declare(state.module_mut()?, &types).ok_or_else(|| {
                mistake(format!("`{intrinsic}` has no such variant; it takes {} types", intrinsic.overload_count()))
            })?;
            Ok(state.global_key(id))
        })
    }

    /// Adds a global variable. Without an `initializer`, which is what `constant` takes, it is a declaration.
    #[pyo3(signature = (name, r#type, initializer = None, *, constant = false, linkage = "external", address_space = None))]
    fn add_variable(
        this: &Bound<'_, Self>,
        name: Text,
        r#type: TypeArg,
        initializer: Option<ValueArg>,
        constant: bool,
        linkage: &str,
        address_space: Option<u32>,
    ) -> Object {
        let linkage = keyword(linkage, "linkage", Linkage::from_keyword)?;
        if address_space > Some(LAST_ADDRESS_SPACE) {
            return Err(mistake(format!("the last address space is {LAST_ADDRESS_SPACE}")));
        }
        this.change(this.py(), |state| {
            let (name, ty) =
                (free_name(state, &name)?, suited(state, &[r#type], "a variable", typing::is_valid_field)?[0]);
            let initializer = initializer.map(|value| state.names.typed_constant(state.module(), &value, Some(ty)));
            let variable =
                Variable { initializer: initializer.transpose()?, is_constant: constant, ..Variable::default() };
            let module = state.module_mut()?;
            let space = address_space.unwrap_or(module.data_layout.globals_space);
            let id = module.add_global_in(space, name, ty, GlobalKind::Variable(variable));
            module[id].linkage = linkage;
            Ok(state.global_key(id))
        })
    }

    /// Adds a private constant that holds `text` and a zero byte.
    fn add_string(this: &Bound<'_, Self>, text: &Bound<'_, PyAny>) -> Object {
        let text = text.cast::<PyBytes>().map_or_else(|_| text.extract(), |bytes| Ok(Text(bytes.as_bytes().into())))?;
        this.change(this.py(), |state| {
            let address = state.module_mut()?.add_c_string(&*text);
            Ok(state.constant_key(address))
        })
    }

    /// Adds another name for `target`. With `resolves`, it is an ifunc of that function type, which `target` chooses.
    #[pyo3(signature = (name, target, *, resolves = None))]
    fn add_alias(this: &Bound<'_, Self>, name: Text, target: GlobalArg, resolves: Option<TypeArg>) -> Object {
        this.change(this.py(), |state| {
            let (name, module) = (free_name(state, &name)?, state.module());
            let target = &module[state.names.global(target)?];
            let (ty, kind) = match resolves {
                Some(ty) => (state.names.ty(module, &ty)?, GlobalKind::IFunc(target.address())),
                None => (target.value_type, GlobalKind::Alias(target.address())),
            };
            let space = module.address_space(target);
            let id = state.module_mut()?.add_global_in(space, name, ty, kind);
            Ok(state.global_key(id))
        })
    }

    /// `!{operands}`. Each is a node, a `str`, `None`, a list, or what `constant` takes.
    #[pyo3(signature = (operands, *, distinct = false))]
    fn metadata(this: &Bound<'_, Self>, operands: Many<ValueArg>, distinct: bool) -> Object {
        this.change(this.py(), |state| metadata::make_tuple(state, &operands.0, distinct))
    }

    /// A node of debug info, such as `node("DIFile", filename="a.c", directory="")`, with the fields of the text.
    #[pyo3(signature = (kind, /, *, distinct = false, **fields))]
    fn node(this: &Bound<'_, Self>, kind: &str, distinct: bool, fields: Option<&Bound<'_, PyDict>>) -> Object {
        let fields: Vec<(String, ValueArg)> = fields.map_or(Ok(Vec::new()), |fields| fields.items().extract())?;
        this.change(this.py(), |state| metadata::make_node(state, kind, distinct, &fields))
    }

    /// A `DIExpression` of numbers and of names such as `DW_OP_deref`.
    #[pyo3(signature = (*elements))]
    fn expression(this: &Bound<'_, Self>, elements: &Bound<'_, PyTuple>) -> Object {
        let elements: Vec<ValueArg> = elements.extract()?;
        this.change(this.py(), |state| metadata::make_expression(state, &elements))
    }

    /// Makes `nodes` the named list `name`, or removes that with `None`.
    fn set_named_metadata(this: &Bound<'_, Self>, name: Text, nodes: Option<Many<NodeArg>>) -> PyResult<()> {
        this.set(this.py(), |state| {
            let nodes =
                nodes.map(|nodes| nodes.0.into_iter().map(|node| state.names.node(node)).collect::<PyResult<_>>());
            let (nodes, module) = (nodes.transpose()?, state.module_mut()?);
            let name = Some(module.strings.intern(&*name)).filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| mistake("a list needs a name"))?;
            let lists = &mut module.metadata.named;
            let place =
                lists.iter().position(|list| list.name == name).map_or(lists.len()..lists.len(), |at| at..at + 1);
            lists.splice(place, nodes.map(|nodes| llvm::NamedNode { name, nodes, origin: Origin::NONE }));
            Ok(())
        })
    }

    /// Sets a module flag. `behavior` says what linking does with two of that name, such as `warning` or `max`.
    #[pyo3(signature = (name, value, behavior = "error"))]
    fn set_flag(this: &Bound<'_, Self>, name: Text, value: ValueArg, behavior: &str) -> PyResult<()> {
        let behavior = keyword(behavior, "behavior of a flag", FlagBehavior::from_keyword)?;
        this.set(this.py(), |state| {
            let value = metadata::make_operand(state, &value)?;
            state.module_mut().map(|module| module.set_flag(behavior, &*name, value))
        })
    }
}
