//! Types, values and nodes as Python passes them.

use super::handle::{Key, Local, Ref, noun};
use super::state::{Slot, Slots};
use super::{Module, metadata, types, value};
use crate::data::Text;
use crate::error::{erased, foreign, mistake, refused_text};
use crate::handle::Held;
use irloom::base::parallel::lock;
use irloom::llvm::text::{self, describe_type};
use irloom::llvm::{self, BlockId, BuildError, Builder, ConstId, GlobalId, NodeId, Type, TypeId, Value, typing};
use num_bigint::BigInt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyInt, PyList, PyString, PyTuple};
use rustc_hash::FxHashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// How deep the lists of an argument may nest. One that holds itself ends here.
const DEEPEST: u32 = 32;

/// Tells modules apart without the GIL.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity(u64);

/// The id of a part, and the module that it is in.
#[derive(Clone, Copy)]
pub struct Claim<K>(Identity, K);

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

/// How deep a type nests, and how many parts its text has.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: u32,
    parts: u64,
}

/// Turns arguments into the ids of one module.
pub struct Names {
    pub identity: Identity,
    pub slots: Slots,
    spelled_types: Mutex<FxHashMap<Vec<u8>, TypeId>>,
    /// For the types that were made of others. The readers bound the rest.
    extents: FxHashMap<TypeId, Extent>,
}

impl Names {
    pub fn new() -> Self {
        static MODULES: AtomicU64 = AtomicU64::new(0);
        let (slots, spelled_types, extents) = Default::default();
        Self { identity: Identity(MODULES.fetch_add(1, Ordering::Relaxed)), slots, spelled_types, extents }
    }

    pub fn own<K>(&self, Claim(module, key): Claim<K>, what: &str) -> PyResult<K> {
        if module == self.identity { Ok(key) } else { Err(foreign(what, "module")) }
    }

    pub fn node(&self, node: NodeArg) -> PyResult<NodeId> {
        self.own(node, "node")
    }

    pub fn optional_node(&self, node: Option<NodeArg>) -> PyResult<Option<NodeId>> {
        node.map(|node| self.node(node)).transpose()
    }

    pub fn global(&self, global: GlobalArg) -> PyResult<GlobalId> {
        self.slots.id(self.own(global, "global")?)
    }

    pub fn ty(&self, module: &llvm::Module, ty: &TypeArg) -> PyResult<TypeId> {
        let text = match ty {
            TypeArg::Known(ty) => return self.own(*ty, "type"),
            TypeArg::Spelled(text) => &text.0,
        };
        let mut known = lock(&self.spelled_types);
        if let Some(&ty) = known.get(text) {
            return Ok(ty);
        }
        let ty = text::parse_type(module, text).map_err(|report| refused_text(text, report))?;
        known.insert(text.clone(), ty);
        Ok(ty)
    }

    pub fn types(&self, module: &llvm::Module, types: &[TypeArg]) -> PyResult<Vec<TypeId>> {
        types.iter().map(|ty| self.ty(module, ty)).collect()
    }

    /// Gives back a type that has just been made of `members`, unless it could not be printed and read again.
    pub fn bounded(&mut self, ty: TypeId, members: &[TypeId]) -> PyResult<TypeId> {
        const MOST: Extent = Extent { depth: irloom::base::limits::NESTING / 2, parts: 1 << 24 };
        let inner = members.iter().map(|member| self.extents.get(member).copied().unwrap_or_default());
        let extent = inner.fold(Extent::default(), |all, one| Extent {
            depth: all.depth.max(one.depth + 1),
            parts: all.parts + one.parts + 1,
        });
        if extent.depth > MOST.depth || extent.parts > MOST.parts {
            return Err(mistake(format!("a type may nest {} deep, and have {} parts", MOST.depth, MOST.parts)));
        }
        self.extents.insert(ty, extent);
        Ok(ty)
    }

    pub fn operand(&self, module: &llvm::Module, value: Ref) -> PyResult<Value> {
        Ok(match value {
            Ref::Local(local) => local.id,
            Ref::Constant(constant) => constant.into(),
            Ref::Global(slot) => module[self.slots.id(slot)?].address().into(),
        })
    }

    /// The constant that `value` is or stands for. A Python value gets the type `hint`, if there is one.
    pub fn constant(&self, module: &llvm::Module, value: &ValueArg, hint: Option<TypeId>) -> PyResult<ConstId> {
        let (constants, types) = (&module.constants, &module.types);
        let holds_values = |&ty: &TypeId| typing::is_valid_field(types, ty) && types.is_first_class(ty);
        let made = match (value, hint) {
            (ValueArg::Known(value), _) => {
                let constant = self.operand(module, self.own(*value, "value")?)?.as_constant();
                return constant.ok_or_else(|| mistake("a constant is needed here"));
            }
            (ValueArg::Node(_), _) => return Err(mistake("a constant is needed here, not metadata")),
            (ValueArg::Text(word), Some(ty)) if word.0 == b"poison" => holds_values(&ty).then(|| constants.poison(ty)),
            (ValueArg::Text(word), Some(ty)) if word.0 == b"undef" => holds_values(&ty).then(|| constants.undef(ty)),
            (ValueArg::Text(spelled), _) => {
                return text::parse_constant(module, spelled).map_err(|report| refused_text(spelled, report));
            }
            (ValueArg::Null, Some(TypeId::TOKEN)) => Some(constants.zero(types, TypeId::TOKEN)),
            (ValueArg::Null, _) => hint.or(Some(TypeId::PTR)).filter(holds_values).map(|ty| constants.zero(types, ty)),
            (ValueArg::Bool(flag), _) => integer(module, hint.unwrap_or(TypeId::I1), &u8::from(*flag).into()),
            (ValueArg::Int(number), Some(ty)) => integer(module, ty, number),
            (ValueArg::Int(number), None) => {
                integer(module, if i32::try_from(number).is_ok() { TypeId::I32 } else { TypeId::I64 }, number)
            }
            (ValueArg::Float(number), _) => constants.float(types, hint.unwrap_or(TypeId::DOUBLE), *number),
            (ValueArg::Bytes(bytes), _) => return Ok(constants.bytes(types, bytes.clone())),
            (ValueArg::List(items), Some(ty)) if types.member_count(ty) == Some(items.len() as u64) => {
                let member = |(index, item)| self.typed_constant(module, item, types.member(ty, index));
                Some(constants.aggregate(types, ty, &(0..).zip(items).map(member).collect::<PyResult<Vec<_>>>()?))
            }
            (ValueArg::List(_), Some(_)) => None,
            (ValueArg::List(_), None) => return Err(mistake("a list needs a type to become a constant")),
        };
        let wanted = || hint.map_or_else(|| "i64".into(), |ty| describe_type(module, ty));
        made.ok_or_else(|| mistake(format!("this value does not fit the type `{}`", wanted())))
    }

    /// The same, but the constant has to have the type `wanted`.
    pub fn typed_constant(&self, module: &llvm::Module, value: &ValueArg, wanted: Option<TypeId>) -> PyResult<ConstId> {
        let constant = self.constant(module, value, wanted)?;
        let found = module.constants[constant].ty;
        match wanted.filter(|&wanted| wanted != found).map(|ty| describe_type(module, ty)) {
            Some(wanted) => Err(mistake(format!("this has to be `{wanted}`, not `{}`", describe_type(module, found)))),
            None => Ok(constant),
        }
    }
}

/// `number` in a type of numbers, or in each element of a vector. It has to fit, as a signed or an unsigned one.
fn integer(module: &llvm::Module, ty: TypeId, number: &BigInt) -> Option<ConstId> {
    let (constants, types) = (&module.constants, &module.types);
    let element = types.scalar(ty);
    let Type::Int(bits) = types[element] else { return constants.float(types, ty, number.to_string().parse().ok()?) };
    let needed = if number.sign() == num_bigint::Sign::Minus { (!number).bits() + 1 } else { number.bits() };
    let constant = (needed <= bits.into()).then(|| constants.big_int(types, element, number.clone()))?;
    Some(if element == ty { constant } else { constants.splat(ty, constant) })
}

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
