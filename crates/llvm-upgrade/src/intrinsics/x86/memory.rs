//! Loads and stores.

use super::masks::to_lanes;
use crate::intrinsics::rewrite::Rewrite;
use crate::intrinsics::rule::{Rule, expand};
use irloom_llvm_ir::{Align, AttrList, KindId, Opcode, TypeId, Value};

pub const RULES: &[Rule] = &[
    expand("{sse,sse2,avx}.storeu.*", |r| r.store(r.arg(1)?, r.arg(0)?, Align::ONE)),
    expand("sse2.storel.dq", |r| {
        let halves = r.bitcast(r.arg(1)?, r.types().vector(2, TypeId::I64)).map(|halves| r.named("cast", halves))?;
        r.first_lane(halves).and_then(|low| r.store(low, r.arg(0)?, Align::ONE))
    }),
    // Past the cache.
    expand("{sse41,avx2,avx512}.movntdqa", |r| {
        r.load(r.ty, r.arg(0)?, r.natural_alignment(r.ty)?).and_then(|load| nontemporal(r, load))
    }),
    expand("avx.movnt.* avx512.storent.*", |r| {
        let [pointer, vector] = r.exactly()?;
        r.store(vector, pointer, r.natural_alignment(r.type_of(vector))?).and_then(|store| nontemporal(r, store))
    }),
    expand("sse4a.movnt.s{s,d}", |r| {
        let element = r.first_lane(r.arg(1)?).map(|element| r.named("extractelement", element))?;
        r.store(element, r.arg(0)?, Align::ONE).and_then(|store| nontemporal(r, store))
    }),
    // Broadcasts.
    expand("avx{,512}.vbroadcast.s{s,d}{,.256,.512}", broadcast_element),
    expand("avx.vbroadcastf128.* avx2.vbroadcasti128", |r| {
        let len = r.lanes(r.ty).filter(|&len| len > 1)?;
        let half = r.load(r.types().vector(len / 2, r.types().scalar(r.ty)), r.arg(0)?, Align::ONE)?;
        r.swizzle(half, len, |lane| lane % (len / 2))
    }),
    // With masks.
    expand("avx512.mask.store.ss", |r| {
        r.binary_with(Opcode::And, r.arg(2)?, 1).and_then(|first| masked_store(r, first, Align::ONE))
    }),
    expand("avx512.mask.store.*", |r| masked_store(r, r.arg(2)?, r.natural_alignment(r.type_of(r.arg(1)?))?)),
    expand("avx512.mask.storeu.*", |r| masked_store(r, r.arg(2)?, Align::ONE)),
    expand("avx512.mask.load.*", |r| masked_load(r, r.natural_alignment(r.ty)?)),
    expand("avx512.mask.loadu.*", |r| masked_load(r, Align::ONE)),
    expand("avx512.mask.expand.load.*", |r| {
        let [pointer, inactive, mask] = r.exactly()?;
        let lanes = to_lanes(r, mask, r.lanes(r.ty)?)?;
        r.intrinsic("masked.expandload", r.ty, &[pointer, lanes, inactive])
    }),
    expand("avx512.mask.compress.store.*", |r| {
        let [pointer, vector, mask] = r.exactly()?;
        let lanes = to_lanes(r, mask, r.lanes_of(vector)?)?;
        r.intrinsic("masked.compressstore", r.ty, &[vector, pointer, lanes])
    }),
];

fn nontemporal(r: &mut Rewrite<'_>, access: Value) -> Option<Value> {
    r.attach(access, KindId::NONTEMPORAL, &[1])
}

fn broadcast_element(r: &mut Rewrite<'_>) -> Option<Value> {
    let (len, ty) = (r.lanes(r.ty)?, r.types().scalar(r.ty));
    let element = r.load(ty, r.arg(0)?, r.abi_alignment(ty)?)?;
    (0..len).try_fold(r.poison(r.ty), |vector, lane| r.insert_element(vector, element, r.int(TypeId::I32, lane.into())))
}

/// Calls a generic masked access, whose pointer is the argument at `pointer`.
fn access(r: &mut Rewrite<'_>, name: &str, args: [Value; 3], pointer: usize, align: Align) -> Option<Value> {
    let callee = r.declare(name, r.ty, &args)?;
    r.call_with(callee, &args, r.with_alignment(AttrList::default(), pointer, Some(align)))
}

fn masked_store(r: &mut Rewrite<'_>, mask: Value, align: Align) -> Option<Value> {
    let [pointer, vector, _] = r.exactly()?;
    if r.is_all_ones(mask) {
        return r.store(vector, pointer, align);
    }
    let lanes = to_lanes(r, mask, r.lanes_of(vector)?)?;
    access(r, "masked.store", [vector, pointer, lanes], 1, align)
}

fn masked_load(r: &mut Rewrite<'_>, align: Align) -> Option<Value> {
    let [pointer, inactive, mask] = r.exactly()?;
    if r.is_all_ones(mask) {
        return r.load(r.ty, pointer, align);
    }
    let lanes = to_lanes(r, mask, r.lanes(r.ty)?)?;
    access(r, "masked.load", [pointer, lanes, inactive], 0, align)
}
