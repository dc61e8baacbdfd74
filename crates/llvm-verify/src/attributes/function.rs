//! The attributes of a function or a call as a whole.

use super::{Position, Site, check_exclusive, check_position};
use crate::checker::Checker;
use crate::finding::Verdict;
use crate::functions::Prototype;
use irloom_llvm_ir::attribute::{ALLOC_KINDS, Access, AllocSize, Location, Memory, VScaleRange};
use irloom_llvm_ir::{AttrKind as A, AttrSet, Function, Global, TypeId, UnnamedAddr};

const EXCLUSIVE: [u128; 4] = [
    A::mask(&[A::NoInline, A::AlwaysInline]),
    A::mask(&[A::OptimizeNone, A::OptimizeForDebugging, A::OptimizeForSize]),
    A::mask(&[A::OptimizeNone, A::OptimizeForDebugging, A::MinSize]),
    A::mask(&[A::SanitizeRealtime, A::SanitizeRealtimeBlocking]),
];

/// How many of `words` the number in `allockind` has.
pub(super) fn count_alloc_kinds(number: u64, words: &[&str]) -> usize {
    ALLOC_KINDS.iter().filter(|(word, bit)| number & bit != 0 && words.contains(word)).count()
}

impl Checker<'_> {
    /// The rules that depend on nothing but the set.
    pub(super) fn check_function_set(&self, set: &AttrSet) -> Verdict {
        check_position(set, Position::Function)?;
        check_exclusive(set.kinds(), &EXCLUSIVE, Position::Function)?;
        require!(
            !set.has(A::OptimizeNone) || set.has(A::NoInline),
            AttributeConflict,
            "`optnone` needs `noinline` too"
        );
        if let Some(number) = set.int(A::AllocKind) {
            require!(number >> ALLOC_KINDS.len() == 0, AttributeValue, "{number} is no set of kinds for `allockind`");
            let count = |words: &[&str]| count_alloc_kinds(number, words);
            let has_one_job = count(&["alloc", "realloc", "free"]) == 1;
            require!(has_one_job, AttributeValue, "`allockind` must have just one of `alloc`, `realloc` and `free`");
            let is_plain_free = count(&["free"]) == 0 || count(&["uninitialized", "zeroed", "aligned"]) == 0;
            require!(is_plain_free, AttributeValue, "in `allockind`, `free` must stand alone");
            require!(
                count(&["uninitialized", "zeroed"]) < 2,
                AttributeValue,
                "memory cannot be both `uninitialized` and `zeroed`"
            );
        }
        if let Some(VScaleRange { min, max }) = set.int(A::VScaleRange).map(VScaleRange::decode) {
            let fits = min.is_power_of_two() && (max == 0 || (max.is_power_of_two() && min <= max));
            require!(fits, AttributeValue, "`vscale_range` needs powers of two in rising order, not {min} and {max}");
        }
        self.check_string_attributes(set)
    }

    /// The rules that tie the set to the parameters.
    pub(super) fn check_function_set_against(&self, set: &AttrSet, site: Site) -> Verdict {
        if let Some(AllocSize { size, count }) = set.int(A::AllocSize).map(AllocSize::decode) {
            require!(count != Some(size), AttributeValue, "`allocsize` cannot name one parameter twice");
            for index in [size].into_iter().chain(count) {
                let is_integer = site.prototype.params.get(index as usize).is_some_and(|&ty| self.types.is_int(ty));
                require!(
                    is_integer,
                    AttributeValue,
                    "`allocsize` names {index}, where no integer parameter is (it counts from 0)"
                );
            }
        }
        if let Some(Access::None | Access::Read) =
            set.int(A::Memory).map(|memory| Memory(memory).at(Location::Argument))
        {
            let is_writable = site.attrs.params().iter().any(|&param| self.module.attrs[param].has(A::Writable));
            require!(
                !is_writable,
                AttributeConflict,
                "a parameter is `writable`, but `memory` allows no write through it"
            );
        }
        Ok(())
    }

    /// The rules for a function that do not hold for a call.
    pub fn check_definition_attributes(&self, global: &Global, function: &Function, prototype: Prototype) -> Verdict {
        let set = &self.module.attrs[function.attrs.function];
        require!(!set.has(A::Builtin), AttributePosition, "`builtin` is only for calls");
        let undefines_zt0 = self.facts.zt0_undef.is_some_and(|key| set.strings().any(|(other, _)| other == key));
        require!(!undefines_zt0, AttributePosition, "\"aarch64_zt0_undef\" is only for calls");
        let is_unnamed = global.unnamed_addr == Some(UnnamedAddr::Global);
        require!(!set.has(A::JumpTable) || is_unnamed, AttributeConflict, "`jumptable` needs `unnamed_addr` too");
        for param in function.attrs.params().iter().map(|&param| &self.module.attrs[param]) {
            require!(!param.has(A::ElementType), AttributePosition, "`elementtype` is only for calls");
            let fits = !param.has(A::StructRet) || prototype.result == TypeId::VOID;
            require!(fits, AttributeConflict, "a function with an `sret` parameter must return `void`");
        }
        Ok(())
    }
}
