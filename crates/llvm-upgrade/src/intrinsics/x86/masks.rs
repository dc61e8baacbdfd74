//! The masks of AVX-512, which were integers with a bit for each lane, and the old operations on them.

use crate::intrinsics::rewrite::Rewrite;
use crate::intrinsics::rule::{Rule, expand};
use irloom_llvm_ir::{Opcode, Predicate, TypeId, Value};

pub const RULES: &[Rule] = &[
    expand("avx512.kand.w", |r| logic(r, false, Opcode::And)),
    expand("avx512.kandn.w", |r| logic(r, true, Opcode::And)),
    expand("avx512.kor.w", |r| logic(r, false, Opcode::Or)),
    expand("avx512.kxor.w", |r| logic(r, false, Opcode::Xor)),
    expand("avx512.kxnor.w", |r| logic(r, true, Opcode::Xor)),
    expand("avx512.knot.w", |r| {
        let lanes = to_lanes(r, r.arg(0)?, 16)?;
        r.not(lanes).and_then(|inverse| r.bitcast(inverse, r.ty))
    }),
    expand("avx512.kortestz.w", |r| test_union(r, 0)),
    expand("avx512.kortestc.w", |r| test_union(r, -1)),
    expand("avx512.kunpck.{bw,wd,dq}", join_low_halves),
    expand("avx512.cvtmask2{b,w,d,q}.*", |r| {
        let lanes = to_lanes(r, r.arg(0)?, r.lanes(r.ty)?)?;
        r.cast(Opcode::SExt, lanes, r.ty).map(|vector| r.named("vpmovm2", vector))
    }),
    expand("avx512.cvt{b,w,d,q}2mask.*", |r| {
        r.compare_with(Predicate::SLT, r.arg(0)?, 0).and_then(|signs| to_integer(r, signs))
    }),
    expand("avx512.broadcastm{b,w}.*", |r| {
        r.cast(Opcode::ZExt, r.arg(0)?, r.types().scalar(r.ty)).and_then(|element| r.splat(element, r.ty))
    })
    .even_if_current(),
    expand("avx512.mask.move.s{s,d}", move_scalar),
    expand("avx512.mask.({compress,expand}).{b,w,d,q,ps,pd}.*", |r| {
        let [vector, inactive, mask] = r.exactly()?;
        let lanes = to_lanes(r, mask, r.lanes(r.ty)?)?;
        r.intrinsic(&format!("x86.avx512.mask.{}", r.stem), r.ty, &[vector, inactive, lanes])
    }),
];

/// The first `len` bits of a mask, as a vector.
pub fn to_lanes(r: &mut Rewrite<'_>, mask: Value, len: u32) -> Option<Value> {
    let bits = r.types().int_bits(r.type_of(mask)).filter(|&bits| bits >= len)?;
    let all = r.bitcast(mask, r.types().vector(bits, TypeId::I1))?;
    if bits == len { Some(all) } else { r.low_lanes(all, len).map(|low| r.named("extract", low)) }
}

/// A vector of bits as a mask, which has at least eight.
pub fn to_integer(r: &mut Rewrite<'_>, mut lanes: Value) -> Option<Value> {
    let len = r.lanes_of(lanes)?;
    if len < 8 {
        let pick = |lane| if lane < len { lane } else { len + lane % len };
        lanes = r.shuffle(lanes, r.zero(r.type_of(lanes)), 8, pick)?;
    }
    r.bitcast(lanes, r.types().int(len.max(8)))
}

/// The mask of the lanes that pass a test and that the call's last operand lets through.
pub fn masked_test(r: &mut Rewrite<'_>, mut passed: Value) -> Option<Value> {
    let mask = *r.args.last()?;
    if !r.is_all_ones(mask) {
        let allowed = to_lanes(r, mask, r.lanes_of(passed)?)?;
        passed = r.binary(Opcode::And, passed, allowed)?;
    }
    to_integer(r, passed)
}

/// The lanes of `active` where the mask is set, and elsewhere those of `inactive`, or zero for a `maskz` intrinsic.
pub fn blend(r: &mut Rewrite<'_>, mask: Value, active: Value, inactive: Value) -> Option<Value> {
    if r.is_all_ones(mask) {
        return Some(active);
    }
    let ty = r.type_of(active);
    let condition = match r.lanes(ty) {
        Some(len) => to_lanes(r, mask, len)?,
        None => to_lanes(r, mask, 8).and_then(|lanes| r.first_lane(lanes))?,
    };
    r.select(condition, active, if r.name.starts_with("x86.avx512.maskz.") { r.zero(ty) } else { inactive })
}

/// An operation on the first `N` operands. The inactive lanes, a mask and a rounding mode may follow them.
pub fn masked<const N: usize>(
    r: &mut Rewrite<'_>,
    operation: impl FnOnce(&mut Rewrite<'_>, [Value; N]) -> Option<Value>,
) -> Option<Value> {
    let result = operation(r, *r.args.first_chunk()?)?;
    apply_mask(r, result, N)
}

/// Masks the result of an operation on the first `count` operands, as [`masked`] does.
pub fn apply_mask(r: &mut Rewrite<'_>, result: Value, count: usize) -> Option<Value> {
    match *r.args.get(count..)? {
        [] => Some(result),
        [inactive, mask] | [inactive, mask, _] => blend(r, mask, result, inactive),
        _ => None,
    }
}

/// The rounding mode at `position`, unless there is none or it is the one in force.
pub fn explicit_rounding(r: &Rewrite<'_>, position: usize) -> Option<Value> {
    const CURRENT_DIRECTION: u64 = 4;
    r.arg(position).filter(|&mode| r.number(mode) != Some(CURRENT_DIRECTION))
}

fn both_as_lanes(r: &mut Rewrite<'_>) -> Option<[Value; 2]> {
    let [first, second] = r.exactly()?;
    let len = r.bits(r.type_of(first))?;
    Some([to_lanes(r, first, len)?, to_lanes(r, second, len)?])
}

fn logic(r: &mut Rewrite<'_>, inverts_first: bool, opcode: Opcode) -> Option<Value> {
    let [first, second] = both_as_lanes(r)?;
    let first = if inverts_first { r.not(first)? } else { first };
    r.binary(opcode, first, second).and_then(|lanes| to_integer(r, lanes))
}

fn test_union(r: &mut Rewrite<'_>, expected: i64) -> Option<Value> {
    let union = logic(r, false, Opcode::Or)?;
    r.compare_with(Predicate::EQ, union, expected).and_then(|holds| r.cast(Opcode::ZExt, holds, r.ty))
}

fn join_low_halves(r: &mut Rewrite<'_>) -> Option<Value> {
    let [high, low] = both_as_lanes(r)?;
    let len = r.lanes_of(low)?;
    let (high, low) = (r.low_lanes(high, len / 2)?, r.low_lanes(low, len / 2)?);
    r.shuffle(low, high, len, |lane| lane).and_then(|lanes| r.bitcast(lanes, r.ty))
}

fn move_scalar(r: &mut Rewrite<'_>) -> Option<Value> {
    let [upper, active, inactive, mask] = r.exactly()?;
    let bit = r.binary_with(Opcode::And, mask, 1)?;
    let is_set = r.compare_with(Predicate::NE, bit, 0)?;
    let (active, inactive) = (r.first_lane(active)?, r.first_lane(inactive)?);
    r.select(is_set, active, inactive).and_then(|element| r.with_first_lane(upper, element))
}
