//! Masked intrinsics that have become a `select` around an intrinsic without a mask.

use super::masks::{apply_mask, blend, masked};
use crate::intrinsics::rewrite::Rewrite;
use crate::intrinsics::rule::{Rule, expand};
use irloom_llvm_ir::{Opcode, TypeId, Value};

pub const RULES: &[Rule] = &[
    expand("avx512.mask.(conflict).*", |r| call(r, r.stem, 1)),
    expand("avx512.mask.(cvt{,t}p{s,d}2dq).256 avx512.mask.(cvttps2dq).128 avx512.mask.(cvtpd2ps).256", |r| {
        call(r, r.stem, 1)
    }),
    expand(
        "avx512.mask.(pack{ss,us}{wb,dw}).* avx512.mask.({pavg,pshuf.b,pmul.hr.sw,pmulh,pmulhu,pmultishift.qb}).*
         avx512.mask.({pmaddubs.w,pmaddw.d,vpermilvar}).* avx512.mask.(permvar.{sf,si,df,di,hi,qi}).*",
        |r| call(r, r.stem, 2),
    ),
    expand("avx512.mask.(m{ax,in}).p*", |r| {
        masked(r, |r, [a, b]| successor(r, r.stem, &[a, b].into_iter().chain(r.arg(4)).collect::<Vec<_>>()))
    }),
    expand("avx512.mask.(dbpsadbw).*", |r| call(r, r.stem, 3)),
    expand("avx512.mask.(ps{ll,rl,ra})v*", |r| call(r, &format!("{}v", r.stem), 2)),
    expand("avx512.mask.(ps{ll,rl,ra}){,i}.*", shift),
    // The first operand of these is also the inactive lanes.
    expand("avx512.mask{,z}.(pternlog).* avx512.mask{,z}.(vpmadd52{h,l}.uq).*", |r| accumulate(r, r.args.clone())),
    expand("avx512.mask{,z}.(vpdpbusd{,s}).*", |r| dot_product(r, TypeId::I8)),
    expand("avx512.mask{,z}.(vpdpwssd{,s}).*", |r| dot_product(r, TypeId::I16)),
    expand("avx512.mask.vpermi2var.*", |r| permute_two(r, 0, 1)),
    expand("avx512.mask{,z}.vpermt2var.*", |r| permute_two(r, 1, 0)),
];

const EXTENSIONS: [&str; 7] = ["avx512", "avx2", "avx", "sse2", "sse", "ssse3", "sse41"];

/// What the extensions before AVX-512 call an operation, where they differ.
const SYNONYMS: [(&str, &str); 8] = [
    ("cvtpd2dq", "cvt.pd2dq"),
    ("cvtpd2ps", "cvt.pd2.ps"),
    ("cvttpd2dq", "cvtt.pd2dq"),
    ("cvttps2dq", "cvtt.ps2dq"),
    ("permvar.sf", "permps"),
    ("permvar.si", "permd"),
    ("pmaddubs.w", "pmadd.ub.sw"),
    ("pmaddw.d", "pmadd.wd"),
];

/// Calls today's intrinsic for an operation, with the call's type of result.
pub fn successor(r: &mut Rewrite<'_>, operation: &str, args: &[Value]) -> Option<Value> {
    successor_giving(r, r.ty, operation, args)
}

/// Finds the intrinsic by its types. Its name is an extension and the operation, then perhaps the kind of element
/// and the width of the first operand.
pub fn successor_giving(r: &mut Rewrite<'_>, result: TypeId, operation: &str, args: &[Value]) -> Option<Value> {
    let vector = r.type_of(*args.first()?);
    let elements: &[&str] = match r.types().scalar(vector) {
        TypeId::I8 => &["", ".b", ".qi"],
        TypeId::I16 => &["", ".w", ".hi"],
        TypeId::I32 => &["", ".d"],
        TypeId::I64 => &["", ".q"],
        TypeId::FLOAT => &["", ".ps"],
        _ => &["", ".pd"],
    };
    let (width, synonym) = (format!(".{}", r.bits(vector)?), SYNONYMS.iter().find(|row| row.0 == operation));
    let spellings = || std::iter::once(operation).chain(synonym.map(|row| row.1));
    let stems = EXTENSIONS.iter().flat_map(|extension| spellings().map(move |name| format!("x86.{extension}.{name}")));
    let mut names = stems
        .flat_map(|stem| elements.iter().map(move |element| stem.clone() + element))
        .flat_map(|name| [name.clone() + &width, name]);
    names.find_map(|name| r.intrinsic(&name, result, args))
}

/// Passes on the first `count` operands.
fn call(r: &mut Rewrite<'_>, operation: &str, count: usize) -> Option<Value> {
    let args = r.args.get(..count)?.to_vec();
    successor(r, operation, &args).and_then(|result| apply_mask(r, result, count))
}

/// A shift of all lanes by one amount, which is a number or stands in a vector.
fn shift(r: &mut Rewrite<'_>) -> Option<Value> {
    masked(r, |r, [vector, amount]| match r.cast(Opcode::ZExt, amount, TypeId::I32) {
        Some(number) => successor(r, &format!("{}i", r.stem), &[vector, number]),
        None => successor(r, r.stem, &[vector, amount]),
    })
}

fn accumulate(r: &mut Rewrite<'_>, mut args: Vec<Value>) -> Option<Value> {
    let mask = args.pop()?;
    successor(r, r.stem, &args).and_then(|sum| blend(r, mask, sum, args[0]))
}

/// The factors were passed with the type of the sum.
fn dot_product(r: &mut Rewrite<'_>, element: TypeId) -> Option<Value> {
    let [sum, a, b, mask] = r.exactly()?;
    let factor = r.types().vector(r.lanes(r.ty)? * 32 / r.bits(element)?, element);
    let args = vec![sum, r.bitcast(a, factor)?, r.bitcast(b, factor)?, mask];
    accumulate(r, args)
}

/// The operands at `table` and 2 are the tables. The one at 1 is the inactive lanes, even if it is the `indices`.
fn permute_two(r: &mut Rewrite<'_>, table: usize, indices: usize) -> Option<Value> {
    let args @ [_, inactive, second_table, mask] = r.exactly()?;
    let permuted = successor(r, "vpermi2var", &[args[table], args[indices], second_table])?;
    r.bitcast(inactive, r.ty).and_then(|inactive| blend(r, mask, permuted, inactive))
}
