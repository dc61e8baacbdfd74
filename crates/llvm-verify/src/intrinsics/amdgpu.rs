//! The intrinsics of AMD's GPUs.

use super::Use;
use crate::body::Walk;
use crate::finding::Verdict;
use irloom_llvm_ir::{AttrKind, CallingConvention, TypeId, Value, ValueKind};

const FLAT_SPACE: u32 = 0;
const GLOBAL_SPACE: u32 = 1;
/// The region, local, private and 32-bit constant address spaces, and those of buffers.
const SPACES_OUTSIDE_GLOBAL_MEMORY: [u32; 7] = [2, 3, 5, 6, 7, 8, 9];

/// The bits of an element in each format of a scaled matrix: FP8, BF8, FP6, BF6 and FP4.
const FORMAT_BITS: [u32; 5] = [8, 8, 6, 6, 4];

/// Whether `value` is a parameter of the calling function, and if so whether it is `inreg`.
fn is_scalar_parameter(walk: &Walk, value: Value) -> Option<bool> {
    if let ValueKind::Argument(position) = value.kind() {
        Some(walk.parameter_has(position, AttrKind::InReg))
    } else {
        None
    }
}

pub fn chain<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    require!(
        walk.argument_has(call, 2, AttrKind::InReg),
        IntrinsicArgument,
        "argument 3 goes into SGPRs, so it must be `inreg`"
    );
    require!(
        !walk.argument_has(call, 3, AttrKind::InReg),
        IntrinsicArgument,
        "argument 4 goes into VGPRs, so it cannot be `inreg`"
    );
    let fits = walk.next(call.id).is_some_and(|next| walk.is_dead_end(next));
    require!(fits, IntrinsicUse, "`llvm.amdgcn.cs.chain` does not return, so `unreachable` has to come next");
    Ok(())
}

pub fn exec_input(walk: &mut Walk, call: &Use) -> Verdict {
    let fits = is_scalar_parameter(walk, call.arguments[0]) == Some(true);
    require!(
        fits,
        IntrinsicArgument,
        "argument 1 of `{}` must be an `inreg` parameter of this function",
        call.intrinsic
    );
    Ok(())
}

pub fn inactive_lanes<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    let fits =
        is_scalar_parameter(walk, call.arguments[1]) == Some(false) && !walk.argument_has(call, 1, AttrKind::InReg);
    require!(
        fits,
        IntrinsicArgument,
        "argument 2 of `{}` must be a parameter of this function, with no `inreg`",
        call.intrinsic
    );
    Ok(())
}

/// The callee gets the mask of active lanes where the intrinsic gets the callee.
pub fn whole_wave<'m>(walk: &mut Walk<'_, 'm>, call: &Use<'_, 'm>) -> Verdict {
    let callee = walk.module.global_at(call.arguments[0]).map(|id| &walk.module[id]);
    let callee = callee.and_then(|global| Some((global.value_type, global.function()?)));
    let callee = callee.filter(|(_, function)| function.convention == CallingConvention::AMDGPU_GFX_WHOLE_WAVE);
    let (ty, function) = need!(callee, IntrinsicArgument, "argument 1 must name an `amdgpu_gfx_whole_wave` function");
    let params = walk.prototype(ty)?.params;
    require!(
        params.len() == call.arguments.len(),
        IntrinsicArgument,
        "the call needs an argument for each of the callee's parameters"
    );
    for (position, &wanted) in params.iter().enumerate().skip(1) {
        let is_scalar = walk.module.attrs[function.attrs.param(position)].has(AttrKind::InReg);
        let fits = walk.argument_type(call, position) == wanted
            && walk.argument_has(call, position, AttrKind::InReg) == is_scalar;
        require!(
            fits,
            IntrinsicArgument,
            "argument {} must agree with the callee's parameter in type and `inreg`",
            position + 1
        );
    }
    Ok(())
}

pub fn prefetch(walk: &mut Walk, call: &Use) -> Verdict {
    let space = walk.types.address_space(walk.argument_type(call, 0)).unwrap_or(FLAT_SPACE);
    require!(
        !SPACES_OUTSIDE_GLOBAL_MEMORY.contains(&space),
        IntrinsicArgument,
        "address space {space} cannot be prefetched"
    );
    Ok(())
}

pub fn cooperative(walk: &mut Walk, call: &Use) -> Verdict {
    let fits = matches!(walk.types.address_space(walk.argument_type(call, 0)), Some(FLAT_SPACE | GLOBAL_SPACE));
    require!(fits, IntrinsicArgument, "a cooperative atomic works on address space 0 or 1");
    let scope = call.arguments.last().and_then(|scope| scope.as_node()).map(|scope| walk.metadata.get(scope));
    let fits = scope.is_some_and(|scope| scope.operands().len() == 1 && scope.operand_at(0).as_string().is_some());
    require!(
        fits || walk.metadata.is_damaged,
        IntrinsicArgument,
        "the last argument of a cooperative atomic is its scope, as `!{{!\"name\"}}`"
    );
    Ok(())
}

pub fn mfma(walk: &mut Walk, call: &Use) -> Verdict {
    [(0, 3), (1, 4)].into_iter().try_for_each(|(matrix, format)| check_scaled_matrix(walk, call, matrix, format, 1))
}

pub fn wmma(walk: &mut Walk, call: &Use) -> Verdict {
    [(1, 0), (3, 2)].into_iter().try_for_each(|(matrix, format)| check_scaled_matrix(walk, call, matrix, format, 2))
}

/// A lane holds `registers_per_bit` registers of a matrix for each bit of an element.
fn check_scaled_matrix(walk: &Walk, call: &Use, matrix: usize, format: usize, registers_per_bit: u32) -> Verdict {
    let bits = FORMAT_BITS.get(walk.immediate(call, format)? as usize);
    let least = need!(bits, IntrinsicArgument, "argument {} is a format, from 0 to 4", format + 1) * registers_per_bit;
    let mut sizes = FORMAT_BITS.iter().map(|bits| bits * registers_per_bit).filter(|&size| size >= least);
    let fits = sizes.any(|size| walk.argument_type(call, matrix) == walk.types.vector(size, TypeId::I32));
    require!(
        fits,
        IntrinsicArgument,
        "in its format, argument {} must be `<{least} x i32>`, or the vector of a wider format",
        matrix + 1
    );
    Ok(())
}
