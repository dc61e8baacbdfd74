//! Intrinsics that are tied to a function's frame or its control flow.

use super::Use;
use crate::body::{Has, Walk};
use crate::finding::{Explain, Verdict};
use irloom_llvm_ir::{AttrKind, BlockId, Body, GlobalId, InstId, Opcode, TypeId};
use rustc_hash::FxHashMap;

pub fn variadic(walk: &mut Walk, _: &Use) -> Verdict {
    require!(walk.prototype.variadic, IntrinsicUse, "only a variadic function can call `llvm.va_start`");
    Ok(())
}

pub fn protector(walk: &mut Walk, call: &Use) -> Verdict {
    let is_slot = walk.defined_by(walk.uncast_value(call.arguments[1]), Opcode::Alloca).is_some();
    require!(is_slot, IntrinsicArgument, "argument 2 of `llvm.stackprotector` must be an `alloca`");
    Ok(())
}

pub fn dynamic_area(walk: &mut Walk, call: &Use) -> Verdict {
    let layout = &walk.module.data_layout;
    let bits = layout.pointer(layout.alloca_space).bits;
    let fits = walk.types.int_bits(call.inst.ty) == Some(bits);
    require!(fits, IntrinsicArgument, "`{}` must give `i{bits}`, as wide as a pointer to the stack", call.intrinsic);
    Ok(())
}

pub fn escape(walk: &mut Walk, call: &Use) -> Verdict {
    require!(call.block == BlockId::ENTRY, IntrinsicUse, "`llvm.localescape` must be in the entry block");
    require!(!walk.has.contains(Has::ESCAPE), IntrinsicUse, "a function can call `llvm.localescape` only once");
    walk.has |= Has::ESCAPE;
    let is_static = |id: InstId| {
        let inst = walk.body[id];
        let has_fixed_size = matches!(walk.body.operands(inst), &[count] if walk.number(count).is_some());
        inst.opcode == Opcode::Alloca && has_fixed_size && !inst.is_inalloca() && walk.body[BlockId::ENTRY].contains(id)
    };
    for &argument in call.arguments {
        let is_null = argument.as_constant().is_some_and(|constant| walk.module.constants.is_zero(constant));
        let fits = is_null || walk.uncast_value(argument).as_inst().is_some_and(is_static);
        require!(fits, IntrinsicArgument, "`llvm.localescape` takes `alloca`s of fixed size in the entry block");
    }
    Ok(())
}

fn escape_counts(walk: &Walk) -> FxHashMap<GlobalId, usize> {
    let module = walk.module;
    let escape = module.find_global("llvm.localescape");
    let count = |body: &Body| {
        let mut calls = body.insts().filter_map(|(_, inst)| body.call(inst, &module.signatures));
        calls.find(|call| escape.is_some() && module.global_at(call.callee) == escape).map(|call| call.arguments.len())
    };
    module.globals().filter_map(|(id, global)| Some((id, count(global.body()?)?))).collect()
}

pub fn recover(walk: &mut Walk, call: &Use) -> Verdict {
    let parent = walk.function_behind(call.arguments[0]).filter(|&id| walk.module[id].body().is_some());
    let parent =
        need!(parent, IntrinsicArgument, "argument 1 of `llvm.localrecover` must be a function of this module");
    let count = walk.facts.escapes.get_or_init(|| escape_counts(walk)).get(&parent).copied().unwrap_or(0);
    let fits = walk.immediate(call, 2)? < count as u64;
    require!(
        fits,
        IntrinsicArgument,
        "the index must be below {count}, as that many slots escape from {}",
        walk.show_global(parent)
    );
    Ok(())
}

pub fn exception_of_handler(walk: &mut Walk, call: &Use) -> Verdict {
    require!(
        walk.defined_by(call.arguments[0], Opcode::CatchPad).is_some(),
        IntrinsicArgument,
        "`{}` takes a `catchpad`",
        call.intrinsic
    );
    Ok(())
}

pub fn branch_landing(walk: &mut Walk, call: &Use) -> Verdict {
    let branch = call.arguments[0].as_inst().filter(|&id| walk.body[id].opcode == Opcode::CallBr);
    let branch = need!(branch, IntrinsicArgument, "`llvm.callbr.landingpad` takes the result of a `callbr`");
    let is_indirect_target =
        walk.call_at(branch).is_some_and(|branch| branch.targets.iter().skip(1).any(|&to| to == call.block.into()));
    let fits = is_indirect_target
        && walk.only_predecessor(call.block).is_some()
        && walk.body[call.block].insts().next() == Some(call.id);
    require!(
        fits,
        IntrinsicUse,
        "`llvm.callbr.landingpad` must start an indirect target that only its `callbr` leads to"
    );
    Ok(())
}

pub fn deoptimization_state<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    require!(walk.bundle(call, "deopt").is_some(), IntrinsicUse, "`{}` needs a \"deopt\" bundle", call.intrinsic);
    Ok(())
}

pub fn deoptimize(walk: &mut Walk, call: &Use) -> Verdict {
    let (name, result) = (call.intrinsic, walk.prototype.result);
    require!(call.inst.ty == result, IntrinsicUse, "`{name}` must give {}, as its caller does", walk.show(result));
    let ret = walk.next(call.id).map(|next| walk.body[next]).filter(|next| next.opcode == Opcode::Ret);
    let fits = ret.is_some_and(|ret| result == TypeId::VOID || walk.body.operands(ret) == [call.id.into()]);
    require!(fits, IntrinsicUse, "the result of `{name}` must be returned at once");
    Ok(())
}

pub fn preallocated_use<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    let name = call.intrinsic;
    let is_set_up = walk.result_of(call.arguments[0], "call.preallocated.setup").is_some();
    require!(is_set_up, Preallocated, "`{name}` takes a token of `llvm.call.preallocated.setup`");
    let fits = call.inst.ty == TypeId::VOID || walk.call_has(call, AttrKind::Preallocated);
    require!(fits, Preallocated, "a call of `{name}` must be marked `preallocated`");
    Ok(())
}

pub fn preallocated_setup(walk: &mut Walk, call: &Use) -> Verdict {
    let (count, mut is_spent) = (walk.immediate(call, 0)?, false);
    walk.users_of(call.id).into_iter().try_for_each(|user| {
        check_setup_user(walk, call.id, count, user, &mut is_spent)
            .about(walk.at(user))
            .see(walk.at(call.id), "set up here")
    })
}

fn check_setup_user(walk: &Walk, setup: InstId, count: u64, user: InstId, is_spent: &mut bool) -> Verdict {
    let user = need!(walk.call_site(user), Preallocated, "only a call can use the token of a preallocation");
    match walk.intrinsic_at(user.id) {
        Some("call.preallocated.teardown") => {}
        Some("call.preallocated.arg") => {
            let fits = user.arguments.get(1).and_then(|&index| walk.number(index)).is_some_and(|index| index < count);
            require!(fits, Preallocated, "the index must be a number below {count}, the number of arguments set up");
        }
        _ => {
            require!(!std::mem::replace(is_spent, true), Preallocated, "a preallocation serves only one call");
            let marked = (0..user.arguments.len())
                .filter(|&position| walk.argument_has(&user, position, AttrKind::Preallocated))
                .count();
            require!(
                marked > 0 && marked as u64 == count,
                Preallocated,
                "{count} arguments are set up, but {marked} are `preallocated`"
            );
            let fits = walk.bundle(&user, "preallocated").is_some_and(|inputs| inputs.first() == Some(&setup.into()));
            require!(fits, Preallocated, "a call takes the token of a preallocation in its \"preallocated\" bundle");
        }
    }
    Ok(())
}
