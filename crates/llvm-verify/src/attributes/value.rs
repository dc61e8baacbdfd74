//! The attributes of one parameter or result.

use super::{Position, check_exclusive, check_position, first_kind};
use crate::checker::Checker;
use crate::finding::Verdict;
use crate::type_facts::{Holds, LARGEST_ALIGNMENT};
use irloom_llvm_ir::AttrKind::{self, *};
use irloom_llvm_ir::attribute::{TYPE_RULES, TypeRule};
use irloom_llvm_ir::{AttrSet, Attribute, TypeId};

/// The ways to pass an argument. `sret` may be in a register.
const PASSING: u128 = AttrKind::mask(&[ByVal, InAlloca, Preallocated, Nest, ByRef]);

const EXCLUSIVE: [u128; 7] = [
    PASSING | StructRet.bit(),
    PASSING | InReg.bit(),
    AttrKind::mask(&[InAlloca, ReadOnly]),
    AttrKind::mask(&[StructRet, Returned]),
    AttrKind::mask(&[ZExt, SExt]),
    AttrKind::mask(&[ReadNone, ReadOnly, WriteOnly]),
    AttrKind::mask(&[ReadNone, ReadOnly, Writable]),
];

/// Every class of floating-point value.
pub const ALL_FP_CLASSES: u64 = irloom_llvm_ir::attribute::FP_CLASSES[0].1;

impl Checker<'_> {
    pub(super) fn check_value_set(&mut self, set: &AttrSet, position: Position, ty: TypeId) -> Verdict {
        let kinds = set.kinds();
        check_position(set, position)?;
        for TypeRule { kinds: group, suits, description: what } in TYPE_RULES {
            if let Some(kind) = first_kind(kinds & group).filter(|_| !suits(self.types, ty)) {
                refuse!(AttributeType, "`{kind}` is for {what}, but {position} is {}", self.show(ty));
            }
        }
        check_exclusive(kinds, &EXCLUSIVE, position)?;
        if set.has(ImmArg) {
            let is_alone = set.attributes().len() == 1 + usize::from(set.has(Range));
            require!(is_alone, AttributeConflict, "{position} is `immarg`, so its only other attribute can be `range`");
        }
        set.attributes().iter().try_for_each(|attribute| self.check_payload(attribute, ty))
    }

    fn check_payload(&mut self, attribute: &Attribute, ty: TypeId) -> Verdict {
        match *attribute {
            Attribute::Type(kind @ (ByVal | ByRef | InAlloca | Preallocated), pointee) => {
                self.check_pointee(kind, pointee)?
            }
            Attribute::Type(kind, TypeId::VOID) => refuse!(AttributeValue, "the type of `{kind}` cannot be `void`"),
            Attribute::Int(Alignment, bytes) => {
                let fits = bytes.is_power_of_two() && bytes <= LARGEST_ALIGNMENT;
                require!(fits, AttributeValue, "an alignment must be a power of two up to 2^32, not {bytes}");
            }
            Attribute::Int(NoFPClass, classes) => {
                require!(
                    (1..=ALL_FP_CLASSES).contains(&classes),
                    AttributeValue,
                    "{classes} is no set of classes for `nofpclass`"
                );
            }
            Attribute::Range(lower, upper) => {
                let found = self.module.constants[lower].ty;
                let fits = found == self.types.scalar(ty) && found == self.module.constants[upper].ty;
                require!(fits, AttributeType, "a `range` of {} cannot stand on {}", self.show(found), self.show(ty));
                let fits = lower != upper || self.module.constants.is_zero(lower);
                require!(fits, AttributeValue, "the bounds of a `range` can be equal only if both are 0");
            }
            Attribute::Int(Captures, parts) => {
                // Each upper bit of a pair stands for more than the lower one, and so needs that too.
                require!(parts >> 1 & !parts & 0x55 == 0, AttributeValue, "{parts} is no set of parts for `captures`");
            }
            Attribute::Initializes(ref ranges) => {
                let bounds = ranges.iter().flat_map(|&(start, end)| [start, end]);
                let fits = !ranges.is_empty() && bounds.is_sorted_by(|earlier, later| earlier < later);
                require!(fits, AttributeValue, "`initializes` needs ranges that are in order, apart and not empty");
            }
            Attribute::String(key, value) => self.check_switch_attribute(key, value)?,
            _ => {}
        }
        Ok(())
    }

    fn check_pointee(&mut self, kind: AttrKind, pointee: TypeId) -> Verdict {
        let size = self.sized(pointee, kind.keyword())?.alloc_size();
        require!(size < LARGEST_ALIGNMENT, AttributeValue, "a `{kind}` argument must be smaller than 4 GiB");
        let fits = kind != ByVal || !self.holds(pointee, Holds::NOT_LOCAL);
        require!(fits, AttributeValue, "{} holds a target type that cannot be copied to the stack", self.show(pointee));
        Ok(())
    }
}
