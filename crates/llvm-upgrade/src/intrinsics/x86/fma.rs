//! Fused multiplication and addition. In a stem, `n` negates the product and `sub` the addend.

use super::masks::{blend, explicit_rounding};
use super::unmasked::successor;
use crate::intrinsics::rewrite::Rewrite;
use crate::intrinsics::rule::{Rule, expand};
use irloom_llvm_ir::Value;

pub const RULES: &[Rule] = &[
    expand("{fma,avx512.mask,avx512.maskz,avx512.mask3}.vf({,n}m{add,sub}).p*", packed),
    expand("avx512.mask{,z,3}.vf({,n}m{add,sub}).s{s,d}", masked_scalar),
    expand("avx512.mask{,z,3}.vfm({addsub,subadd}).p*", alternating),
    expand("fma.vfmsubadd.p*", |r| {
        let [a, b, c] = r.exactly()?;
        r.negate_if(true, c).and_then(|c| r.intrinsic(&r.name.replace("subadd", "addsub"), r.ty, &[a, b, c]))
    }),
    expand("fma.vf({,n}m{add,sub}).s{s,d}", |r| scalar(r, r.arg(0)?)),
    expand("fma4.vf(madd).s{s,d}", |r| scalar(r, r.zero(r.ty))),
];

const MASK: usize = 3;
const ROUNDING: usize = 4;

/// The operand whose lanes stand where the mask is clear.
fn inactive_position(r: &Rewrite<'_>) -> usize {
    if r.name.starts_with("x86.avx512.mask3.") { 2 } else { 0 }
}

fn apply_mask(r: &mut Rewrite<'_>, result: Value) -> Option<Value> {
    r.arg(MASK).map_or(Some(result), |mask| blend(r, mask, result, r.arg(inactive_position(r))?))
}

/// Negates what the stem says. The product's sign goes to the first factor, unless that `must_stay`.
fn signed(r: &mut Rewrite<'_>, [a, b, c]: [Value; 3], must_stay: bool) -> Option<[Value; 3]> {
    let negates_product = r.stem.starts_with('n');
    let (a, b) = (r.negate_if(negates_product && !must_stay, a)?, r.negate_if(negates_product && must_stay, b)?);
    Some([a, b, r.negate_if(r.stem.ends_with("sub"), c)?])
}

fn signed_operands(r: &mut Rewrite<'_>) -> Option<[Value; 3]> {
    signed(r, *r.args.first_chunk()?, r.name.starts_with("x86.avx512.mask."))
}

fn first_lanes(r: &mut Rewrite<'_>, [a, b, c]: [Value; 3]) -> Option<[Value; 3]> {
    Some([r.first_lane(a)?, r.first_lane(b)?, r.first_lane(c)?])
}

fn fused(r: &mut Rewrite<'_>, operands @ [a, b, c]: [Value; 3]) -> Option<Value> {
    let ty = r.type_of(a);
    match explicit_rounding(r, ROUNDING) {
        None => r.intrinsic("fma", ty, &operands),
        Some(mode) if ty == r.ty => successor(r, "vfmadd", &[a, b, c, mode]),
        Some(mode) => r.intrinsic(&format!("x86.avx512.vfmadd.f{}", r.bits(ty)?), ty, &[a, b, c, mode]),
    }
}

fn packed(r: &mut Rewrite<'_>) -> Option<Value> {
    let operands = signed_operands(r)?;
    fused(r, operands).and_then(|result| apply_mask(r, result))
}

/// Only the first lane is computed. The others are those of `upper`.
fn scalar(r: &mut Rewrite<'_>, upper: Value) -> Option<Value> {
    let elements = first_lanes(r, r.exactly()?)?;
    let elements = signed(r, elements, true)?;
    fused(r, elements).and_then(|element| r.with_first_lane(upper, element))
}

fn masked_scalar(r: &mut Rewrite<'_>) -> Option<Value> {
    let (operands, position) = (signed_operands(r)?, inactive_position(r));
    let (elements, upper) = (first_lanes(r, operands)?, r.arg(position)?);
    let result = fused(r, elements)?;
    let is_negated = position == 2 && r.stem.ends_with("sub");
    let inactive = if is_negated { r.first_lane(upper)? } else { elements[position] };
    blend(r, r.arg(MASK)?, result, inactive).and_then(|element| r.with_first_lane(upper, element))
}

/// Even lanes subtract and odd ones add, or for `subadd` the reverse.
fn alternating(r: &mut Rewrite<'_>) -> Option<Value> {
    let (&[a, b, c], is_reversed) = (r.args.first_chunk()?, r.stem == "subadd");
    let result = if let Some(mode) = r.arg(ROUNDING) {
        let c = r.negate_if(is_reversed, c)?;
        successor(r, "vfmaddsub", &[a, b, c, mode])?
    } else {
        let (sums, negated) = (fused(r, [a, b, c])?, r.negate_if(true, c)?);
        let (differences, len) = (fused(r, [a, b, negated])?, r.lanes(r.ty)?);
        let (even, odd) = if is_reversed { (sums, differences) } else { (differences, sums) };
        r.shuffle(even, odd, len, |lane| lane + lane % 2 * len)?
    };
    apply_mask(r, result)
}
