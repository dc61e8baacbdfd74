//! Intrinsics on numbers.

use super::Use;
use crate::body::Walk;
use crate::finding::Verdict;

fn element_bits(walk: &Walk, call: &Use) -> u32 {
    walk.types.int_bits(walk.types.scalar(call.inst.ty)).unwrap_or(0)
}

pub fn byte_swap(walk: &mut Walk, call: &Use) -> Verdict {
    let bits = element_bits(walk, call);
    require!(bits.is_multiple_of(16), IntrinsicArgument, "`llvm.bswap` needs a multiple of 16 bits, not {bits}");
    Ok(())
}

pub fn three_way(walk: &mut Walk, call: &Use) -> Verdict {
    let name = call.intrinsic;
    require!(element_bits(walk, call) >= 2, IntrinsicArgument, "`{name}` gives -1, 0 or 1, which needs two bits");
    let fits = walk.same_shape(call.inst.ty, walk.argument_type(call, 0));
    require!(fits, IntrinsicArgument, "the result of `{name}` must have as many elements as its arguments");
    Ok(())
}

pub fn scale(walk: &mut Walk, call: &Use) -> Verdict {
    let sign_bits = u32::from(call.intrinsic.name().starts_with('s'));
    let most = element_bits(walk, call).saturating_sub(sign_bits);
    require!(
        walk.immediate(call, 2)? <= most.into(),
        IntrinsicArgument,
        "the scale of this `{}` can be at most {most}",
        call.intrinsic
    );
    Ok(())
}

pub fn scalars(walk: &mut Walk, call: &Use) -> Verdict {
    let has_vector = walk.types.is_vector(call.inst.ty) || walk.types.is_vector(walk.argument_type(call, 0));
    require!(!has_vector, IntrinsicArgument, "`{}` does not work on vectors", call.intrinsic);
    Ok(())
}

pub fn register_count(walk: &mut Walk, call: &Use) -> Verdict {
    require!(
        walk.immediate(call, 0)?.is_multiple_of(8),
        IntrinsicArgument,
        "the number of registers must be a multiple of 8"
    );
    Ok(())
}
