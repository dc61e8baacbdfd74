//! Intrinsics on vectors and matrices.

use super::Use;
use crate::body::Walk;
use crate::finding::Verdict;
use irloom_llvm_ir::attribute::VScaleRange;
use irloom_llvm_ir::{AttrKind, TypeId};

/// The least length of a vector, and whether it is scalable.
fn shape(walk: &Walk, ty: TypeId) -> (u64, bool) {
    walk.types.vector_shape(ty).map_or((1, false), |(len, scalable)| (len.into(), scalable))
}

/// How many elements the result has at least, given the function's `vscale_range`.
fn least_length(walk: &Walk, call: &Use) -> u64 {
    let (len, scalable) = shape(walk, call.inst.ty);
    let range = walk.module.attrs[walk.function.attrs.function].int(AttrKind::VScaleRange).filter(|_| scalable);
    len * range.map_or(1, |range| VScaleRange::decode(range).min.into())
}

fn check_same_elements(walk: &Walk, call: &Use, first: TypeId, second: TypeId) -> Verdict {
    let fits = walk.types.scalar(first) == walk.types.scalar(second);
    require!(
        fits,
        IntrinsicArgument,
        "`{}` needs one type of element, not {} and {}",
        call.intrinsic,
        walk.show(first),
        walk.show(second)
    );
    Ok(())
}

pub fn splice(walk: &mut Walk, call: &Use) -> Verdict {
    let most = least_length(walk, call).saturating_sub(call.intrinsic.name().ends_with("left").into());
    require!(
        walk.immediate(call, 2)? <= most,
        IntrinsicArgument,
        "the offset of this `{}` can be at most {most}",
        call.intrinsic
    );
    Ok(())
}

pub fn predicated_splice(walk: &mut Walk, call: &Use) -> Verdict {
    let len = i128::from(least_length(walk, call));
    let fits = walk.signed_number(call.arguments[2]).is_some_and(|offset| (-len..len).contains(&offset.into()));
    require!(fits, IntrinsicArgument, "the offset of this `{}` must be from -{len} to {}", call.intrinsic, len - 1);
    Ok(())
}

pub fn factor(walk: &mut Walk, call: &Use) -> Verdict {
    let fits = walk.signed_number(call.arguments[1]).is_some_and(|factor| factor > 0);
    require!(fits, IntrinsicArgument, "the vectorisation factor must be above zero");
    Ok(())
}

pub fn lane_mask(walk: &mut Walk, call: &Use) -> Verdict {
    require!(
        walk.types.scalar(call.inst.ty) == TypeId::I1,
        IntrinsicArgument,
        "`{}` gives a vector of `i1`",
        call.intrinsic
    );
    Ok(())
}

pub fn steps(walk: &mut Walk, call: &Use) -> Verdict {
    let fits = walk.types.int_bits(walk.types.scalar(call.inst.ty)).is_some_and(|bits| bits >= 8);
    require!(fits, IntrinsicArgument, "`llvm.stepvector` gives integers of at least 8 bits");
    Ok(())
}

pub fn needles(walk: &mut Walk, call: &Use) -> Verdict {
    let needles = walk.argument_type(call, 1);
    require!(!shape(walk, needles).1, IntrinsicArgument, "the values to search for cannot be a scalable vector");
    check_same_elements(walk, call, walk.argument_type(call, 0), needles)
}

pub fn part(walk: &mut Walk, call: &Use) -> Verdict {
    let (whole, last) = (walk.argument_type(call, 0), call.arguments.len() - 1);
    let part = if last == 2 { walk.argument_type(call, 1) } else { call.inst.ty };
    check_same_elements(walk, call, whole, part)?;
    let ((len, scalable), (part_len, part_scalable), index) =
        (shape(walk, whole), shape(walk, part), walk.immediate(call, last)?);
    require!(
        index.is_multiple_of(part_len),
        IntrinsicArgument,
        "the index must be a multiple of {part_len}, the length of the part"
    );
    let fits = scalable != part_scalable || index.saturating_add(part_len) <= len;
    require!(fits, IntrinsicArgument, "{} at index {index} runs past the end of {}", walk.show(part), walk.show(whole));
    Ok(())
}

pub fn partial_reduction(walk: &mut Walk, call: &Use) -> Verdict {
    let [sums, values] = [0, 1].map(|position| shape(walk, walk.argument_type(call, position)).0);
    require!(
        values.is_multiple_of(sums),
        IntrinsicArgument,
        "{values} values cannot be shared evenly among {sums} sums"
    );
    Ok(())
}

/// Checks that a vector holds a matrix of numbers, whose dimensions are in two of the arguments.
fn check_matrix(walk: &Walk, call: &Use, ty: TypeId, rows: usize, columns: usize) -> Verdict {
    require!(
        walk.is_ints(ty) || walk.is_floats(ty),
        IntrinsicArgument,
        "a matrix holds numbers, which {} does not",
        walk.show(ty)
    );
    let (rows, columns) = (walk.immediate(call, rows)?, walk.immediate(call, columns)?);
    let fits = rows.checked_mul(columns) == Some(shape(walk, ty).0);
    require!(fits, IntrinsicArgument, "{} is not a matrix of {rows} by {columns}", walk.show(ty));
    Ok(())
}

pub fn matrix_product(walk: &mut Walk, call: &Use) -> Verdict {
    let (left, right) = (walk.argument_type(call, 0), walk.argument_type(call, 1));
    [(left, 2, 3), (right, 3, 4), (call.inst.ty, 2, 4)].into_iter().try_for_each(|(ty, rows, columns)| {
        check_matrix(walk, call, ty, rows, columns)?;
        check_same_elements(walk, call, ty, call.inst.ty)
    })
}

pub fn matrix_transpose(walk: &mut Walk, call: &Use) -> Verdict {
    check_matrix(walk, call, call.inst.ty, 1, 2)
}

/// A load or a store. Both end in the stride, whether it is volatile, the rows and the columns.
pub fn matrix_access(walk: &mut Walk, call: &Use) -> Verdict {
    let ty = if call.inst.ty == TypeId::VOID { walk.argument_type(call, 0) } else { call.inst.ty };
    let stride = call.arguments.len() - 4;
    check_matrix(walk, call, ty, stride + 2, stride + 3)?;
    if let Some(distance) = walk.number(call.arguments[stride]) {
        let is_narrow = walk.types.int_bits(walk.argument_type(call, stride)).is_some_and(|bits| bits <= 64);
        require!(is_narrow, IntrinsicArgument, "the stride can have at most 64 bits");
        require!(
            distance >= walk.immediate(call, stride + 2)?,
            IntrinsicArgument,
            "the stride cannot be less than the number of rows"
        );
    }
    Ok(())
}
