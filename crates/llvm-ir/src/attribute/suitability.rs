//! Which types can have which attributes.

use super::AttrKind::{self, *};
use crate::{Type, TypeId, Types};

/// Some attributes, and the types that can have them.
#[derive(Clone, Copy, Debug)]
pub struct TypeRule {
    /// The [`bit`](AttrKind::bit) of each.
    pub kinds: u128,
    /// Whether a type can have them.
    pub suits: fn(&Types, TypeId) -> bool,
    /// Those types, in words.
    pub description: &'static str,
}

const fn rule(kinds: &[AttrKind], suits: fn(&Types, TypeId) -> bool, description: &'static str) -> TypeRule {
    TypeRule { kinds: AttrKind::mask(kinds), suits, description }
}

const FOR_POINTERS: u128 =
    AttrKind::mask(&[ByVal, InAlloca, Preallocated, Nest, ByRef, StructRet, ElementType, SwiftError])
        | AttrKind::mask(&[NoAlias, NonNull, ReadNone, ReadOnly, Writable, Captures, Initializes, AllocatedPointer])
        | AttrKind::mask(&[Dereferenceable, DereferenceableOrNull, DeadOnUnwind, DeadOnReturn]);

/// The attributes that only some types can have.
pub const TYPE_RULES: [TypeRule; 6] = [
    TypeRule { kinds: FOR_POINTERS, suits: |types, ty| types.is_ptr(ty), description: "a pointer" },
    rule(&[ZExt, SExt, AllocAlign], |types, ty| types.is_int(ty), "an integer"),
    rule(&[Alignment], |types, ty| types.is_ptr(types.scalar(ty)), "a pointer or a vector of them"),
    rule(&[Range], |types, ty| types.is_int(types.scalar(ty)), "an integer or a vector of them"),
    rule(&[NoFPClass], crate::typing::is_made_of_floats, "floating-point values"),
    rule(&[NoUndef], |types, ty| types[ty] != Type::Void, "a value"),
];
