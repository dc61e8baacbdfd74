//! Intrinsics on pointers and memory.

use super::Use;
use crate::body::Walk;
use crate::finding::Verdict;
use irloom_llvm_ir::{AttrKind, ConstantKind, KindId, Opcode};

pub fn lifetime(walk: &mut Walk, call: &Use) -> Verdict {
    let object = call.arguments[0];
    let fits = walk.defined_by(object, Opcode::Alloca).is_some()
        || walk.is_constant(object, |kind| *kind == ConstantKind::Poison);
    require!(fits, IntrinsicArgument, "`{}` takes an `alloca` itself, or `poison`", call.intrinsic);
    Ok(())
}

pub fn invariant_size(walk: &mut Walk, call: &Use) -> Verdict {
    let fits = walk.signed_number(call.arguments[0]).is_some_and(|size| size >= -1);
    require!(
        fits,
        IntrinsicArgument,
        "the size for `llvm.invariant.start` cannot be below -1, which stands for unknown"
    );
    Ok(())
}

pub fn pattern(walk: &mut Walk, call: &Use) -> Verdict {
    let ty = walk.argument_type(call, 1);
    walk.sized(ty, "llvm.experimental.memset.pattern").map(drop)
}

pub fn atomic_elements<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    let size = walk.immediate(call, 3)?;
    require!(size.is_power_of_two(), IntrinsicArgument, "the size of an element must be a power of two, not {size}");
    for position in (0..2).filter(|&position| walk.types.is_ptr(walk.argument_type(call, position))) {
        let fits = walk.argument_sets(call, position)[0].int(AttrKind::Alignment).is_some_and(|align| align >= size);
        require!(
            fits,
            IntrinsicArgument,
            "argument {} needs an `align` of at least {size}, the size of an element",
            position + 1
        );
    }
    Ok(())
}

pub fn mask(walk: &mut Walk, call: &Use) -> Verdict {
    let (pointer, mask) = (walk.argument_type(call, 0), walk.argument_type(call, 1));
    let bits = need!(
        walk.address_bits(pointer),
        IntrinsicArgument,
        "`llvm.ptrmask` works on pointers, not on {}",
        walk.show(pointer)
    );
    let wanted = walk.types.shaped_like(pointer, walk.types.int(bits));
    require!(mask == wanted, IntrinsicArgument, "the mask for {} must be {}", walk.show(pointer), walk.show(wanted));
    Ok(())
}

pub fn thread_pointer(walk: &mut Walk, call: &Use) -> Verdict {
    let space = walk.module.data_layout.globals_space;
    let fits = walk.types.address_space(call.inst.ty) == Some(space);
    require!(
        fits,
        IntrinsicArgument,
        "`llvm.thread.pointer` points into the address space of globals, which is {space}"
    );
    Ok(())
}

pub fn thread_local(walk: &mut Walk, call: &Use) -> Verdict {
    let fits = walk.module.global_at(call.arguments[0]).is_some_and(|id| walk.module[id].thread_local.is_some())
        || walk.is_constant(call.arguments[0], |kind| *kind == ConstantKind::Unresolved);
    require!(fits, IntrinsicArgument, "`llvm.threadlocal.address` takes a global that is `thread_local`");
    Ok(())
}

pub fn trampoline(walk: &mut Walk, call: &Use) -> Verdict {
    require!(
        walk.function_behind(call.arguments[1]).is_some(),
        IntrinsicArgument,
        "argument 2 of `llvm.init.trampoline` must name a function"
    );
    Ok(())
}

pub fn symbol_name(walk: &mut Walk, call: &Use) -> Verdict {
    require!(
        walk.word(call.arguments[0]).is_some(),
        IntrinsicArgument,
        "`llvm.reloc.none` takes a symbol's name as a string"
    );
    Ok(())
}

pub fn coroutine_info(walk: &mut Walk, call: &Use) -> Verdict {
    let info = walk.uncast_value(call.arguments[3]);
    let table = walk.module.global_at(info).map(|id| &walk.module[id]).filter(|global| !walk.is_interposable(global));
    let table = table
        .and_then(|global| global.variable())
        .filter(|variable| variable.is_constant && !variable.externally_initialized);
    let is_table = table.and_then(|variable| variable.initializer).is_some_and(|value| {
        matches!(walk.constant(value), ConstantKind::Aggregate(_))
            && walk.types.is_aggregate(walk.module.constants[value].ty)
    });
    let fits = is_table || walk.is_constant(info, |kind| *kind == ConstantKind::Zero);
    require!(
        fits,
        IntrinsicArgument,
        "argument 4 of `llvm.coro.id` must be `null`, or a constant that holds a struct or an array"
    );
    Ok(())
}

pub fn scope_declaration(walk: &mut Walk, call: &Use) -> Verdict {
    if walk.metadata.is_damaged {
        return Ok(());
    }
    let list = call.arguments[0].as_node().filter(|&list| walk.metadata.get(list).operands().len() == 1);
    let list = need!(list, AliasScope, "`{}` takes a list of just one scope", call.intrinsic);
    let user = walk.at(call.id);
    walk.check_contents(user, KindId::ALIAS_SCOPE, list, call.inst.ty)
}
