//! The table of types, which also remembers what typed pointers pointed to.

use super::fields::{Fields, Read, as_name, short_text};
use crate::bitstream::{Block, Fault, malformed, unknown};
use crate::codes::{SIMPLE_TYPES, ty as code};
use crate::file::{Failure, each_record, room_for_fields};
use irloom_base::{limits, memory};
use irloom_llvm_ir::{Module, Origin, Seen, StringId, StructBody, TargetType, Type, TypeId, TypeList, typing};
use std::ops::Range;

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

struct TypeEntry {
    /// Its part of [`TypeTable::children`].
    children: Range<u32>,
    /// How deep it nests, and how many parts it has, where it is spelled out.
    depth: u32,
    size: u32,
}

#[derive(Default)]
pub struct TypeTable {
    /// One is missing only while the table is being read.
    types: Vec<Option<TypeId>>,
    entries: Vec<TypeEntry>,
    /// The entries inside each entry: what a typed pointer points to, or those of `Types::children`.
    children: Vec<u32>,
    pub has_typed_pointers: bool,
}

const UNDEFINED: Fault = malformed!("a record names a type that is not defined");

fn is_named(code: u32) -> bool {
    matches!(code, code::NAMED_STRUCT | code::OPAQUE)
}

/// Shows `visit` the index, the code, the fields and the name of each entry.
fn each_type(
    module: &Module,
    block: Block<'_>,
    mut visit: impl FnMut(usize, u32, Fields<'_>, StringId) -> Read<()>,
) -> Result<(), Failure> {
    let (mut count, mut name) = (0, StringId::EMPTY);
    each_record(block, &mut room_for_fields(), |code, fields, _| {
        match code {
            code::COUNT => {}
            code::NAME => name = module.strings.intern(short_text(fields)),
            _ => {
                visit(count, code, Fields(fields), std::mem::take(&mut name))?;
                count += 1;
            }
        }
        Ok(())
    })
}

/// No type is spelled with more parts than this. Sharing could otherwise make a small table print without end.
const LARGEST: u32 = 1 << 20;

impl TypeTable {
    #[inline(always)]
    pub fn get(&self, field: u64) -> Read<Typed> {
        let ty = self.types.get(field as usize).copied().flatten().ok_or(UNDEFINED)?;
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
        let children = if self.has_typed_pointers { self.children_of(shape) } else { &[] };
        children.get(position).or(children.last()).map_or(shape, |&child| Shape(child))
    }

    fn children_of(&self, shape: Shape) -> &[u32] {
        let part = |entry: &TypeEntry| &self.children[entry.children.start as usize..entry.children.end as usize];
        self.entries.get(shape.0 as usize).map_or(&[], part)
    }

    /// What a typed pointer, or a vector of them, points to.
    pub fn pointee(&self, module: &Module, mut shape: Shape) -> Read<Typed> {
        let is = |shape: Shape, test: fn(&Type) -> bool| {
            self.get(shape.0.into()).is_ok_and(|entry| test(&module.types[entry.ty]))
        };
        if is(shape, |ty| matches!(ty, Type::Vector { .. })) {
            shape = self.child(shape, 0);
        }
        let pointee = match shape.0.checked_sub(STAR) {
            Some(fewer) if fewer >= STAR => return Ok(Typed { ty: TypeId::PTR, shape: Shape(fewer) }),
            Some(entry) => Some(entry),
            None => self.children_of(shape).first().copied().filter(|_| is(shape, |ty| matches!(ty, Type::Ptr(_)))),
        };
        self.get(pointee.ok_or(malformed!("a record leaves out a type that no pointer gives"))?.into())
    }

    /// Reads the block that `open` gives.
    pub fn read<'a>(module: &Module, open: impl Fn() -> Block<'a>) -> Result<Self, Failure> {
        let (mut table, mut names, mut has_looked_ahead) = (Self::default(), Seen::default(), false);
        each_type(module, open(), |index, code, fields, name| {
            if is_named(code) && !as_name(&module.strings[name])?.is_empty() && !names.is_new(name) {
                return Err(malformed!("two structs have one name"));
            }
            match table.define(module, index, code, fields, name) {
                Err(UNDEFINED) if !std::mem::replace(&mut has_looked_ahead, true) => {
                    table.add_later_structs(module, open()).map_err(|failure| failure.fault)?;
                    table.define(module, index, code, fields, name)
                }
                outcome => outcome,
            }
        })?;
        let all = table.types.iter().flatten().copied();
        let fault = if table.children.iter().any(|&child| child as usize >= table.entries.len()) {
            malformed!("a pointer points to a type that is not defined")
        } else if has_looked_ahead && !typing::recursive_structs(&module.types, all).is_empty() {
            malformed!("a struct contains itself")
        } else {
            return Ok(table);
        };
        Err(Failure::in_block(open().span(), fault))
    }

    /// Only a named struct can be used before its record, and only typed pointers ever called for that.
    fn add_later_structs(&mut self, module: &Module, block: Block<'_>) -> Result<(), Failure> {
        each_type(module, block, |index, code, _, name| {
            if index == self.types.len() {
                self.types.push(is_named(code).then(|| module.types.new_struct(name)));
            }
            Ok(())
        })
    }

    fn define(&mut self, module: &Module, index: usize, code: u32, fields: Fields<'_>, name: StringId) -> Read<()> {
        let (ty, children) = self.entry(module, index, code, fields, name)?;
        let is_leaf = is_named(code) || module.types.is_ptr(ty);
        let inside = children.iter().filter(|_| !is_leaf).filter_map(|&child| self.entries.get(child as usize));
        let (depth, size) = inside.fold((0, 1), |(depth, size): (u32, u32), inner| {
            (depth.max(inner.depth + 1), size.saturating_add(inner.size))
        });
        if depth > limits::NESTING || size > LARGEST || self.children.len().max(index) >= ENTRY_MASK as usize {
            return Err(malformed!("a type is nested too deep"));
        }
        self.types.resize(self.types.len().max(index + 1), None);
        self.types[index] = Some(ty);
        let start = self.children.len() as u32;
        memory::make_room(&mut self.children, children.len());
        self.children.extend(children.iter().map(|&child| child.try_into().unwrap_or(u32::MAX)));
        memory::push(&mut self.entries, TypeEntry { children: start..self.children.len() as u32, depth, size });
        Ok(())
    }

    fn entry<'f>(
        &mut self,
        module: &Module,
        index: usize,
        code: u32,
        mut fields: Fields<'f>,
        name: StringId,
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
                    let ty = self.get(index as u64).map_or_else(|_| types.new_struct(name), |ahead| ahead.ty);
                    types
                        .named(ty)
                        .map(|named| named.define((code == code::NAMED_STRUCT).then_some(body), Origin::NONE));
                    return Ok((ty, fields.0));
                }
            }
            code::TARGET => {
                let children = fields.counted()?;
                let integers = fields.0.iter().map(|&integer| integer as u32).collect();
                (Type::Target(TargetType { name, types: list(children, &|_| true)?, integers }.into()), children)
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
