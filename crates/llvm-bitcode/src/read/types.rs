//! The table of types, which also remembers what typed pointers pointed to.

use super::fields::{Fields, Read, bytes};
use crate::bitstream::{Block, malformed, unknown};
use crate::codes::{SIMPLE_TYPES, ty as code};
use crate::file::{Failure, each_record};
use irloom_base::limits;
use irloom_llvm_ir::{Module, Origin, StringId, StructBody, TargetType, Type, TypeId, TypeList, typing};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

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
    /// One is missing only while the table is being read.
    types: Vec<Option<TypeId>>,
    /// The entries inside each entry: what a typed pointer points to, or those of `Types::children`.
    children: Vec<Box<[u32]>>,
    pub has_typed_pointers: bool,
}

/// No type is spelled with more parts than this. Sharing could otherwise make a small table print without end.
const LARGEST: u32 = 1 << 20;

impl TypeTable {
    #[inline(always)]
    pub fn get(&self, field: u64) -> Read<Typed> {
        let ty = self
            .types
            .get(field as usize)
            .copied()
            .flatten()
            .ok_or(malformed!("a record names a type that is not defined"))?;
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
            self.get(shape.0.into()).is_ok_and(|entry| test(&module.types[entry.ty]))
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
        let (mut records, mut name, mut names) = (Vec::new(), StringId::EMPTY, FxHashSet::default());
        // Only a named struct can be used before its record, so those are made first.
        each_record(block, &mut Vec::new(), |code, fields, _| {
            match code {
                code::COUNT => {}
                code::NAME => name = module.strings.intern(bytes(fields)),
                code::NAMED_STRUCT | code::OPAQUE if !name.is_empty() && !names.insert(name) => {
                    return Err(malformed!("two structs have one name"));
                }
                _ => {
                    let name = std::mem::take(&mut name);
                    table
                        .types
                        .push(matches!(code, code::NAMED_STRUCT | code::OPAQUE).then(|| module.types.new_struct(name)));
                    records.push((code, SmallVec::<[u64; 6]>::from(fields), name));
                }
            }
            Ok(())
        })?;
        table.define_all(module, &records).map_err(|fault| Failure::in_block(span, fault))?;
        Ok(table)
    }

    fn define_all(&mut self, module: &Module, records: &[(u32, SmallVec<[u64; 6]>, StringId)]) -> Read<()> {
        // How deep each type nests, and how many parts it has, where it is spelled out.
        let mut extents: Vec<(u32, u32)> = Vec::new();
        for (index, (code, fields, name)) in records.iter().enumerate() {
            let (ty, children) = self.entry(module, index, *code, Fields(fields), *name)?;
            let is_leaf = module.types.is_ptr(ty) || module.types.named(ty).is_some();
            let inside = children.iter().filter(|_| !is_leaf).filter_map(|&child| extents.get(child as usize));
            let (depth, size) = inside.fold((0, 1), |(depth, size): (u32, u32), inner| {
                (depth.max(inner.0 + 1), size.saturating_add(inner.1))
            });
            if depth > limits::NESTING || size > LARGEST || index >= ENTRY_MASK as usize {
                return Err(malformed!("a type is nested too deep"));
            } else if children.iter().any(|&child| child >= records.len() as u64) {
                return Err(malformed!("a pointer points to a type that is not defined"));
            }
            extents.push((depth, size));
            self.types[index] = Some(ty);
            self.children.push(children.iter().map(|&child| child as u32).collect());
        }
        let cycles = typing::recursive_structs(&module.types, self.types.iter().flatten().copied());
        if cycles.is_empty() { Ok(()) } else { Err(malformed!("a struct contains itself")) }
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
                    let ty = self.get(index as u64)?.ty;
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
