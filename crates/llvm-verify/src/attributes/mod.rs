//! The attributes of functions and calls.

mod function;
mod strings;
mod value;
mod vector_variant;

pub use strings::SWITCHES;
pub use value::ALL_FP_CLASSES;

use crate::checker::{Checker, Shared};
use crate::finding::{Subject, Verdict};
use crate::functions::Prototype;
use irloom_llvm_ir::attribute::Positions;
use irloom_llvm_ir::{AttrKind, AttrList, AttrSet, TypeId, typing};
use std::fmt;

/// What has the attributes, or is called with them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Function,
    Intrinsic,
    InlineAsm,
}

/// The attributes of a function or a call, with the types that they stand beside.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub attrs: &'a AttrList,
    pub prototype: Prototype<'a>,
    pub holder: Holder,
    /// The types of a call's variadic arguments.
    pub extra: &'a [TypeId],
}

/// Where a set of attributes stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Function,
    Result,
    Param(usize),
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Function => f.write_str("a function"),
            Self::Result => f.write_str("the result"),
            Self::Param(position) => write!(f, "parameter {}", position + 1),
        }
    }
}

/// The kind of the lowest of some bits.
pub fn first_kind(bits: u128) -> Option<AttrKind> {
    if bits == 0 { None } else { AttrKind::from_code(bits.trailing_zeros().into()) }
}

const fn allowed_at(position: Positions) -> u128 {
    let (mut bits, mut index) = (0, 0);
    while index < AttrKind::ALL.len() {
        if AttrKind::ALL[index].positions().contains(position) {
            bits |= AttrKind::ALL[index].bit();
        }
        index += 1;
    }
    bits
}

/// The attributes that at most one parameter may have.
const UNIQUE: u128 = {
    use AttrKind::*;
    AttrKind::mask(&[Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError])
};

fn check_position(set: &AttrSet, position: Position) -> Verdict {
    let allowed = match position {
        Position::Function => const { allowed_at(Positions::FUNCTION) },
        Position::Result => const { allowed_at(Positions::RESULT) },
        Position::Param(_) => const { allowed_at(Positions::PARAM) },
    };
    first_kind(set.kinds() & !allowed)
        .map_or(Ok(()), |kind| refuse!(AttributePosition, "`{kind}` cannot stand on {position}"))
}

/// Text gives a variable its attributes as a group, which can hold only those of a function and an alignment.
pub fn check_variable_set(set: &AttrSet) -> Verdict {
    let allowed = const { allowed_at(Positions::FUNCTION) | AttrKind::mask(&[AttrKind::Alignment]) };
    first_kind(set.kinds() & !allowed)
        .map_or(Ok(()), |kind| refuse!(AttributePosition, "`{kind}` cannot stand on a variable"))
}

/// Refuses a set that has two attributes of one group.
fn check_exclusive(kinds: u128, groups: &[u128], position: Position) -> Verdict {
    for present in groups.iter().map(|group| kinds & group).filter(|present| present & present.wrapping_sub(1) != 0) {
        if let (Some(first), Some(second)) = (first_kind(present), first_kind(present & (present - 1))) {
            refuse!(AttributeConflict, "{position} cannot be both `{first}` and `{second}`");
        }
    }
    Ok(())
}

impl Checker<'_> {
    /// Checks each position by itself, and then the list as a whole. Returns whether all is well.
    pub fn check_attributes(&mut self, subject: Subject, site: Site) -> bool {
        let (sets, Site { attrs, prototype, .. }) = (&self.module.attrs, site);
        let mut is_sound = true;
        if !attrs.function.is_empty() {
            let set = &sets[attrs.function];
            is_sound = self.run(subject, |checker| {
                checker.once(Shared::FunctionAttributes(attrs.function), |checker| checker.check_function_set(set))?;
                checker.check_function_set_against(set, site)?;
                checker.check_string_attributes_against(attrs.function, prototype)
            });
        }
        let params = prototype.params.iter().chain(site.extra).zip(attrs.params());
        let params = params.enumerate().map(|(position, (&ty, &set))| (Position::Param(position), ty, set));
        for (position, ty, set) in [(Position::Result, prototype.result, attrs.result)].into_iter().chain(params) {
            if !set.is_empty() {
                is_sound &= self.run(subject, |checker| checker.check_value_set(&sets[set], position, ty));
            }
        }
        is_sound && self.run(subject, |checker| checker.check_parameter_list(site))
    }

    fn check_parameter_list(&self, Site { attrs, prototype, holder, extra }: Site) -> Verdict {
        use AttrKind::*;
        let (count, mut seen) = (prototype.params.len() + extra.len(), 0);
        require!(attrs.params().len() <= count, AttributePosition, "there are attributes after the last parameter");
        for (index, (&set, &ty)) in attrs.params().iter().zip(prototype.params.iter().chain(extra)).enumerate() {
            let (set, is_fixed) = (&self.module.attrs[set], index < prototype.params.len());
            if set.kinds() & const { UNIQUE | AttrKind::mask(&[ImmArg, ElementType, InAlloca]) } == 0 {
                continue;
            }
            let unique = if is_fixed { UNIQUE } else { AttrKind::mask(&[Nest, Returned]) };
            if let Some(kind) = first_kind(set.kinds() & unique & seen) {
                refuse!(AttributeConflict, "only one parameter can be `{kind}`");
            }
            seen |= set.kinds();
            if is_fixed {
                require!(
                    !set.has(ImmArg) || holder == Holder::Intrinsic,
                    AttributePosition,
                    "`immarg` is only for intrinsics"
                );
                let fits = !set.has(ElementType) || holder != Holder::Function;
                require!(fits, AttributePosition, "`elementtype` is only for calls of intrinsics and inline assembly");
            }
            // A statepoint's variadic arguments are the fixed ones of the function that it wraps.
            if set.has(StructRet) && (is_fixed || holder != Holder::Intrinsic) {
                require!(
                    is_fixed && index < 2,
                    AttributePosition,
                    "only the first or second fixed parameter can be `sret`"
                );
            }
            if set.has(InAlloca) {
                let last = if is_fixed { prototype.params.len() } else { count };
                require!(index + 1 == last, AttributePosition, "only the last parameter can be `inalloca`");
            }
            if set.has(Returned) && !self.is_reinterpretable(ty, prototype.result) {
                let [ty, result] = [ty, prototype.result].map(|ty| self.show(ty));
                refuse!(AttributeType, "a `returned` parameter of type {ty} cannot be the result, which is {result}");
            }
        }
        Ok(())
    }

    fn is_reinterpretable(&self, from: TypeId, to: TypeId) -> bool {
        let is_register = |ty| self.types.is_vector(ty) || ty == TypeId::X86_AMX;
        let bitcast = || typing::is_valid_cast(self.types, irloom_llvm_ir::Opcode::BitCast, from, to);
        from == to || (is_register(from) && is_register(to) && bitcast())
    }
}
