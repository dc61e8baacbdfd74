//! Conversions.

use super::masks::{explicit_rounding, masked};
use crate::intrinsics::rewrite::Rewrite;
use crate::intrinsics::rule::{Rule, expand};
use irloom_llvm_ir::Opcode::{self, FpExt, SExt, SiToFp, Trunc, UiToFp, ZExt};
use irloom_llvm_ir::{TypeId, Value};

pub const RULES: &[Rule] = &[
    expand("{sse41,avx2,avx512.mask}.pmovsx*", |r| extend(r, SExt)),
    expand("{sse41,avx2,avx512.mask}.pmovzx*", |r| extend(r, ZExt)),
    expand("avx512.mask.pmov.{qd,wb}.{256,512}", |r| masked(r, |r, [wide]| r.cast(Trunc, wide, r.ty))),
    expand(
        "sse2.cvtdq2p{s,d} avx.cvtdq2.p{s,d}.256 avx512.mask.cvt{dq2ps,dq2pd,qq2pd}.* avx512.mask.cvtqq2ps.{256,512}",
        |r| integers_to_floats(r, SiToFp),
    ),
    expand("avx512.mask.cvtu{dq2ps,dq2pd,qq2pd}.* avx512.mask.cvtuqq2ps.{256,512}", |r| integers_to_floats(r, UiToFp)),
    expand("sse2.cvtps2pd avx.cvt.ps2.pd.256 avx512.mask.cvtps2pd.{128,256}", |r| {
        masked(r, |r, [floats]| {
            let floats = r.low_lanes(floats, r.lanes(r.ty)?)?;
            r.cast(FpExt, floats, r.ty).map(|doubles| r.named("cvtps2pd", doubles))
        })
    }),
    expand("{,avx512.mask.}vcvtph2ps.{128,256}", |r| {
        masked(r, |r, [bits]| {
            let bits = r.low_lanes(bits, r.lanes(r.ty)?)?;
            let halves = r.bitcast(bits, r.types().shaped_like(r.ty, TypeId::HALF))?;
            r.cast(FpExt, halves, r.ty).map(|floats| r.named("cvtph2ps", floats))
        })
    }),
    // Only the first lane changes.
    expand("sse.cvtsi{,64}2ss sse2.cvtsi{,64}2sd", |r| into_first_lane(r, SiToFp, r.arg(1)?)),
    expand("avx512.cvtusi2sd", |r| into_first_lane(r, UiToFp, r.arg(1)?)),
    expand("sse2.cvtss2sd", |r| r.first_lane(r.arg(1)?).and_then(|float| into_first_lane(r, FpExt, float))),
];

fn extend(r: &mut Rewrite<'_>, opcode: Opcode) -> Option<Value> {
    masked(r, |r, [narrow]| r.swizzle(narrow, r.lanes(r.ty)?, |lane| lane).and_then(|low| r.cast(opcode, low, r.ty)))
}

fn integers_to_floats(r: &mut Rewrite<'_>, opcode: Opcode) -> Option<Value> {
    masked(r, |r, [integers]| {
        let integers = r.low_lanes(integers, r.lanes(r.ty)?)?;
        match explicit_rounding(r, 3) {
            Some(rounding) => r.intrinsic(&format!("x86.avx512.{opcode}.round"), r.ty, &[integers, rounding]),
            None => r.cast(opcode, integers, r.ty).map(|floats| r.named("cvt", floats)),
        }
    })
}

fn into_first_lane(r: &mut Rewrite<'_>, opcode: Opcode, value: Value) -> Option<Value> {
    let element = r.cast(opcode, value, r.types().scalar(r.ty))?;
    r.with_first_lane(r.arg(0)?, element)
}
