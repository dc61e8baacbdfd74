//! Intrinsics that live on with other types or operands.

use crate::intrinsics::rewrite::Rewrite;
use crate::intrinsics::rule::{Rule, adapt, expand, rename};
use crate::intrinsics::shapes::{refit, succeed};
use irloom_llvm_ir::{Align, Opcode, TypeId, Value};

pub const RULES: &[Rule] = &[
    rename("seh.recoverfp", "eh.recoverfp"),
    // The immediate was an `i32`.
    adapt("sse41.{insertps,dpps,dppd,mpsadbw} avx.dp.ps.256 avx2.mpsadbw", "x86.$", refit)
        .when(|old| old.params.len() == 3 && old.params[2] == TypeId::I32),
    // Vectors had other elements.
    adapt("{avx2,avx512,avx10}.vpdp{b,w}{ss,su,us,uu}d{,s}.{128,256,512}", "x86.$", refit),
    adapt("avx512bf16.{cvtne2ps2bf16,cvtneps2bf16,mask.cvtneps2bf16,dpbf16ps}.{128,256,512}", "x86.$", refit),
    adapt("xop.vpermil2p{s,d}{,.256}", "x86.$", refit),
    adapt("sse41.ptest{c,z,nzc}", "x86.$", |r| {
        let ([a, b], integers) = (r.exactly()?, r.types().vector(2, TypeId::I64));
        let mut cast = |floats| r.bitcast(floats, integers).map(|cast| r.named("cast", cast));
        let args = [cast(a)?, cast(b)?];
        succeed(r, &args)
    }),
    // The first operand was ignored.
    adapt("xop.vfrcz.s{s,d}", "x86.$", |r| succeed(r, &[r.arg(1)?])).when(|old| old.params.len() == 2),
    // The second result was stored.
    adapt("rdtscp", "x86.$", |r| succeed(r, &[]).and_then(|results| store_second(r, results, r.arg(0)?)))
        .when(|old| old.params.len() == 1),
    expand("(addcarry){,x}.u{32,64} (subborrow).u{32,64}", |r| {
        let [carry, a, b, pointer] = r.exactly()?;
        let (name, ty) = (format!("x86.{}.{}", r.stem, r.bits(r.type_of(a))?), [r.ty, r.type_of(a)]);
        r.intrinsic(&name, r.types().structure(&ty), &[carry, a, b]).and_then(|both| store_second(r, both, pointer))
    }),
    // The upper half of a checksum is always zero.
    expand("sse42.crc32.64.8", |r| {
        let sum = r.cast(Opcode::Trunc, r.arg(0)?, TypeId::I32)?;
        let sum = r.intrinsic("x86.sse42.crc32.32.8", TypeId::I32, &[sum, r.arg(1)?])?;
        r.cast(Opcode::ZExt, sum, r.ty)
    }),
];

/// Stores the second of two results, and gives the first.
fn store_second(r: &mut Rewrite<'_>, results: Value, pointer: Value) -> Option<Value> {
    let second = r.extract_value(results, 1)?;
    r.store(second, pointer, Align::ONE)?;
    r.extract_value(results, 0)
}
