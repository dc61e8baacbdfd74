//! From what Python passes to the ids of one module.

use super::arguments::{Claim, GlobalArg, NodeArg, TypeArg, ValueArg};
use super::handle::Ref;
use super::slots::Slots;
use crate::error::{foreign, mistake, refused_text};
use irloom::base::parallel::lock;
use irloom::llvm::text::{self, describe_type};
use irloom::llvm::{self, ConstId, GlobalId, NodeId, Type, TypeId, Value, typing};
use num_bigint::BigInt;
use pyo3::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// Tells modules apart without the GIL.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity(u64);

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
