//! Garbage collection: roots, statepoints and their projections.

use super::Use;
use crate::body::{CallSite, Walk};
use crate::finding::{Explain, Verdict};
use crate::functions::Prototype;
use irloom_llvm_ir::attribute::{Access, Location, Memory};
use irloom_llvm_ir::{AttrKind, CallingConvention, Opcode, Type, Value};

const STATEPOINT: &str = "experimental.gc.statepoint";
/// A statepoint's arguments before those that it passes on: id, patch bytes, callee, their count and flags.
const HEADER_ARGUMENTS: usize = 5;
const ALL_FLAGS: u64 = 3;

pub fn root(walk: &mut Walk, call: &Use) -> Verdict {
    let slot = walk.defined_by(walk.uncast_value(call.arguments[0]), Opcode::Alloca);
    let slot = need!(slot, IntrinsicArgument, "argument 1 of `llvm.gcroot` must be an `alloca`");
    let metadata =
        need!(call.arguments[1].as_constant(), IntrinsicArgument, "argument 2 of `llvm.gcroot` must be a constant");
    let fits = walk.types.is_ptr(slot.element_type()) || !walk.module.constants.is_zero(metadata);
    require!(
        fits,
        IntrinsicArgument,
        "a root that is not a pointer needs a description, so argument 2 cannot be `null`"
    );
    Ok(())
}

pub fn patchpoint(walk: &mut Walk, call: &Use) -> Verdict {
    let fits = call.signature.convention != CallingConvention::ANY_REG
        || !(walk.types.is_aggregate(call.inst.ty)
            || matches!(walk.types[call.inst.ty], Type::Void | Type::Token | Type::Label));
    require!(fits, IntrinsicUse, "with `anyregcc`, the result of a patchpoint must fit in a register");
    Ok(())
}

/// The type of the function that a statepoint calls.
fn wrapped_type<'m>(walk: &Walk<'_, 'm>, statepoint: &CallSite<'m>) -> Option<Prototype<'m>> {
    walk.prototype(walk.argument_sets(statepoint, 2).iter().find_map(|set| set.ty(AttrKind::ElementType))?).ok()
}

pub fn statepoint<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    let allowed = walk
        .function_sets(call)
        .map(|set| set.int(AttrKind::Memory).unwrap_or(Memory::everywhere(Access::ReadWrite).0));
    let memory = Memory(allowed[0] & allowed[1]);
    let fits =
        memory.0 & Memory::everywhere(Access::Write).0 != 0 && memory.with(Location::Argument, Access::None).0 != 0;
    require!(fits, Statepoint, "a statepoint may move any object, so its `memory` cannot be narrowed so far");
    require!(
        walk.signed_number(call.arguments[1]) >= Some(0),
        Statepoint,
        "the number of bytes to patch cannot be negative"
    );
    require!(
        walk.immediate(call, 4)? <= ALL_FLAGS,
        Statepoint,
        "the flags of a statepoint must be from 0 to {ALL_FLAGS}"
    );

    let callee = need!(
        wrapped_type(walk, call),
        Statepoint,
        "the callee of a statepoint needs its function type in `elementtype`"
    );
    let (count, fixed) = (walk.immediate(call, 3)? as usize, callee.params.len());
    let fits = count == fixed || (callee.variadic && count > fixed);
    require!(fits, Statepoint, "the statepoint says that it passes {count} arguments, but its callee takes {fixed}");
    let fits = !callee.variadic || walk.types[callee.result] == Type::Void;
    require!(fits, Statepoint, "a variadic callee of a statepoint must return `void`");
    let split = call.arguments[HEADER_ARGUMENTS..].split_at_checked(count);
    let split = split.filter(|(_, rest)| rest.len() == 2 && rest.iter().all(|&zero| walk.number(zero) == Some(0)));
    let (passed, _) =
        need!(split, Statepoint, "the {count} arguments that a statepoint passes must be followed by just two zeros");
    for (position, (&argument, &wanted)) in (HEADER_ARGUMENTS..).zip(passed.iter().zip(callee.params)) {
        require!(
            walk.type_of(argument) == wanted,
            Statepoint,
            "argument {} must be {}, as the callee takes that",
            position + 1,
            walk.show(wanted)
        );
        let fits = !callee.variadic || !walk.argument_sets(call, position)[0].has(AttrKind::StructRet);
        require!(fits, Statepoint, "an argument for a variadic callee cannot be `sret`");
    }
    for user in walk.users_of(call.id) {
        let is_projection =
            matches!(walk.intrinsic_at(user), Some("experimental.gc.result" | "experimental.gc.relocate"));
        if !is_projection {
            let fault = fault!(Statepoint, "only `gc.result` and `gc.relocate` can use the token of a statepoint");
            return Err(fault.about(walk.at(user)).see(walk.at(call.id), "the statepoint"));
        }
    }
    Ok(())
}

/// The statepoint whose token this is. There is none for a token that optimisation has left undefined.
fn statepoint_of<'m>(walk: &mut Walk<'_, 'm>, token: Value) -> Verdict<Option<CallSite<'m>>> {
    if walk.is_undefined(token) {
        return Ok(None);
    }
    let mut source = token.as_inst();
    if let Some(pad) = source.filter(|&pad| walk.body[pad].opcode == Opcode::LandingPad) {
        let invoking = walk.only_predecessor(walk.body.block_of(pad));
        source = walk.body.terminator(need!(invoking, Statepoint, "the landing pad of a statepoint cannot be shared"));
    }
    let site = source
        .filter(|&source| walk.intrinsic_at(source) == Some(STATEPOINT))
        .and_then(|source| walk.call_site(source));
    Ok(Some(need!(site, Statepoint, "the token must come from a statepoint")))
}

pub fn result<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    let is_unwinding = walk.defined_by(call.arguments[0], Opcode::LandingPad).is_some();
    require!(!is_unwinding, Statepoint, "a statepoint that unwinds has no result");
    if let Some(callee) = statepoint_of(walk, call.arguments[0])?.and_then(|statepoint| wrapped_type(walk, &statepoint))
    {
        let fits = callee.result == call.inst.ty;
        require!(
            fits,
            Statepoint,
            "the statepoint's callee returns {}, not {}",
            walk.show(callee.result),
            walk.show(call.inst.ty)
        );
    }
    Ok(())
}

pub fn relocate<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    let ty = call.inst.ty;
    require!(walk.is_pointers(ty), Statepoint, "`gc.relocate` gives pointers, not {}", walk.show(ty));
    let Some(statepoint) = statepoint_of(walk, call.arguments[0])? else { return Ok(()) };
    let live = walk.bundle(&statepoint, "gc-live").unwrap_or(statepoint.arguments);
    let pick = |position| -> Verdict<Value> {
        let value = live.get(walk.immediate(call, position)? as usize);
        Ok(*need!(
            value,
            Statepoint,
            "argument {} must be below {}, the number of live values",
            position + 1,
            live.len()
        ))
    };
    let (_base, derived) = (pick(1)?, pick(2)?);
    let old = walk.type_of(derived);
    let fits = walk.types.scalar(old) == walk.types.scalar(ty) && walk.types.is_vector(old) == walk.types.is_vector(ty);
    require!(fits, Statepoint, "relocating {} cannot give {}", walk.show(old), walk.show(ty));
    let manages_only_space_1 = matches!(&walk.module.strings[walk.function.gc], b"statepoint-example" | b"coreclr");
    let fits = !manages_only_space_1 || walk.types.address_space(walk.types.scalar(ty)) == Some(1);
    require!(fits, Statepoint, "this collector moves only pointers of address space 1");
    Ok(())
}
