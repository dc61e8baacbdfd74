//! The table of types, which also remembers what typed pointers pointed to.

use super::fields::{Fields, Read, bytes};
use crate::bitstream::{Block, malformed, unknown};
use crate::codes::{SIMPLE_TYPES, ty as code};
use crate::file::{Failure, each_record};
use irloom_base::limits;
use irloom_llvm_ir::{Module, Origin, StringId, StructBody, TargetType, Type, TypeId, TypeList, typing};
use rustc_hash::FxHashSet;

/// A type as the file has it: an entry of its table, behind some number of `*`.
///
/// Old records leave out the types that follow from a typed pointer, so each value keeps this beside its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape(u32);

impl Shape {
    pub const UNKNOWN: Self = Self(ENTRY_MASK);

    #[inline(always)]
    pub fn pointer(self) -> Self {
        Self(self.0.saturating_add(STAR))
    }
}

const STAR: u32 = 1 << 28;
const ENTRY_MASK: u32 = STAR - 1;

/// A type, in both forms.
#[derive(Clone, Copy, Debug)]
pub struct Typed {
    pub ty: TypeId,
    pub shape: Shape,
}

impl From<TypeId> for Typed {
    #[inline(always)]
    fn from(ty: TypeId) -> Self {
        Self { ty, shape: Shape::UNKNOWN }
    }
}

#[derive(Default)]
pub struct TypeTable {
    types: Vec<TypeId>,
    /// The entries inside each entry: what a typed pointer points to, or those of `Types::children`.
    children: Vec<Box<[u32]>>,
    /// How much of each is spelled out wherever it is printed.
    sizes: Vec<u32>,
    pub has_typed_pointers: bool,
}

/// No type is spelled with more parts than this. Sharing could otherwise make a small table print without end.
const LARGEST: u32 = 1 << 20;

impl TypeTable {
    #[inline(always)]
    pub fn get(&self, field: u64) -> Read<Typed> {
        let ty = *self.types.get(field as usize).ok_or(malformed!("a record names a type that is not defined"))?;
        Ok(Typed { ty, shape: Shape(field as u32) })
    }

    #[inline(always)]
    pub fn next(&self, fields: &mut Fields<'_>) -> Read<Typed> {
        self.get(fields.next()?)
    }

    /// What is inside `shape` at `position`, or as far as there is anything. What is not known stays as it is:
    /// a vector of addresses and the pair from `cmpxchg` are kept as their element.
    #[inline]
    pub fn child(&self, shape: Shape, position: usize) -> Shape {
        let children = self.children.get(shape.0 as usize).filter(|_| self.has_typed_pointers);
        children.and_then(|children| children.get(position).or(children.last())).map_or(shape, |&child| Shape(child))
    }

    /// What a typed pointer, or a vector of them, points to.
    pub fn pointee(&self, module: &Module, mut shape: Shape) -> Read<Typed> {
        let is = |shape: Shape, test: fn(&Type) -> bool| {
            self.types.get(shape.0 as usize).is_some_and(|&ty| test(&module.types[ty]))
        };
        if is(shape, |ty| matches!(ty, Type::Vector { .. })) {
            shape = self.child(shape, 0);
        }
        let pointee = match shape.0.checked_sub(STAR) {
            Some(fewer) if fewer >= STAR => return Ok(Typed { ty: TypeId::PTR, shape: Shape(fewer) }),
            Some(entry) => Some(entry),
            None => self
                .children
                .get(shape.0 as usize)
                .filter(|_| is(shape, |ty| matches!(ty, Type::Ptr(_))))
                .and_then(|children| children.first().copied()),
        };
        self.get(pointee.ok_or(malformed!("a record leaves out a type that no pointer gives"))?.into())
    }

    pub fn read(module: &Module, block: Block<'_>) -> Result<Self, Failure> {
        let (mut table, span) = (Self::default(), block.span());
        let (mut name, mut names, mut depths) = (Vec::new(), FxHashSet::default(), Vec::new());
        each_record(block, &mut Vec::new(), |code, fields, _| {
            match code {
                code::COUNT => return Ok(()),
                code::NAME => {
                    name = bytes(fields);
                    return Ok(());
                }
                _ => {}
            }
            let (ty, children) =
                table.entry(module, code, Fields(fields), &mut || module.strings.intern(std::mem::take(&mut name)))?;
            if module.types.named(ty).is_some_and(|named| !named.name.is_empty() && !names.insert(named.name)) {
                return Err(malformed!("two structs have one name"));
            }
            let is_leaf = module.types.is_ptr(ty) || module.types.named(ty).is_some();
            let inside = children.iter().filter(|_| !is_leaf).map(|&child| child as usize);
            depths.push(inside.clone().map(|child| depths[child] + 1).max().unwrap_or(0));
            table.sizes.push(inside.fold(1, |size: u32, child| size.saturating_add(table.sizes[child])));
            table.types.push(ty);
            table.children.push(children.iter().map(|&child| child as u32).collect());
            let is_within = depths.last() <= Some(&limits::NESTING)
                && table.sizes.last() <= Some(&LARGEST)
                && table.types.len() < ENTRY_MASK as usize;
            if is_within { Ok(()) } else { Err(malformed!("a type is nested too deep")) }
        })?;
        match table.children.iter().flatten().all(|&child| (child as usize) < table.types.len()) {
            true => Ok(table),
            false => Err(Failure::in_block(span, malformed!("a pointer points to a type that is not defined"))),
        }
    }

    /// Only a pointer can name a type that comes later, so no type can contain itself.
    fn entry<'f>(
        &mut self,
        module: &Module,
        code: u32,
        mut fields: Fields<'f>,
        name: &mut dyn FnMut() -> StringId,
    ) -> Read<(TypeId, &'f [u64])> {
        let types = &module.types;
        let list = |fields: &[u64], is_valid: &dyn Fn(TypeId) -> bool| -> Read<TypeList> {
            fields
                .iter()
                .map(|&field| {
                    Some(self.get(field)?.ty)
                        .filter(|&ty| is_valid(ty))
                        .ok_or(malformed!("a type holds one that it cannot"))
                })
                .collect()
        };
        let space = |field: u64| {
            u32::try_from(field)
                .ok()
                .filter(|space| space >> 24 == 0)
                .ok_or(malformed!("an address space is too large"))
        };
        let (ty, children): (_, &[u64]) = match code {
            code::INT => {
                let bits = Some(fields.next()?).filter(|bits| (1..=limits::INTEGER_BITS.into()).contains(bits));
                (Type::Int(bits.ok_or(malformed!("an integer has an impossible width"))? as u32), &[])
            }
            code::POINTER => (Type::Ptr(space(fields.next()?)?), &[]),
            code::TYPED_POINTER => {
                self.has_typed_pointers = true;
                let pointee = fields.take(1)?;
                (Type::Ptr(space(fields.or_zero())?), pointee)
            }
            code::X86_MMX => (Type::Vector { len: 1, element: TypeId::I64, scalable: false }, &[]),
            code::ARRAY => {
                let (len, element) = (fields.next()?, fields.take(1)?);
                (
                    Type::Array { len, element: list(element, &|ty| typing::is_valid_array_element(types, ty))?[0] },
                    element,
                )
            }
            code::VECTOR => {
                let len = u32::try_from(fields.next()?)
                    .ok()
                    .filter(|&len| len > 0)
                    .ok_or(malformed!("a vector has an impossible length"))?;
                let element = fields.take(1)?;
                (
                    Type::Vector {
                        len,
                        element: list(element, &|ty| typing::is_valid_vector_element(module, ty))?[0],
                        scalable: fields.or_zero() != 0,
                    },
                    element,
                )
            }
            code::FUNCTION | code::OLD_FUNCTION => {
                let variadic = fields.take(if code == code::FUNCTION { 1 } else { 2 })?[0] != 0;
                let (children, result) =
                    (fields.0, list(fields.take(1)?, &|ty| typing::is_valid_result(types, ty))?[0]);
                (
                    Type::Function {
                        result,
                        params: list(fields.0, &|ty| !matches!(types[ty], Type::Void | Type::Function { .. }))?,
                        variadic,
                    },
                    children,
                )
            }
            code::STRUCT | code::NAMED_STRUCT | code::OPAQUE => {
                let packed = fields.next()? != 0;
                let body = StructBody { fields: list(fields.0, &|ty| typing::is_valid_field(types, ty))?, packed };
                if code == code::STRUCT {
                    (Type::Struct(body), fields.0)
                } else {
                    let ty = types.new_struct(name());
                    types
                        .named(ty)
                        .map(|named| named.define((code == code::NAMED_STRUCT).then_some(body), Origin::NONE));
                    return Ok((ty, fields.0));
                }
            }
            code::TARGET => {
                let children = fields.counted()?;
                let integers = fields.0.iter().map(|&integer| integer as u32).collect();
                (
                    Type::Target(TargetType { name: name(), types: list(children, &|_| true)?, integers }.into()),
                    children,
                )
            }
            _ => {
                return SIMPLE_TYPES
                    .iter()
                    .find(|row| row.0 == code)
                    .map(|row| (row.1, &[][..]))
                    .ok_or(unknown!("type record", code));
            }
        };
        Ok((types.intern(&ty), children))
    }
}
