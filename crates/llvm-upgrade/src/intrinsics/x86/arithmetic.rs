//! Arithmetic, logic and rotations.

use super::masks::{apply_mask, blend, explicit_rounding, masked};
use super::unmasked::successor;
use crate::intrinsics::rewrite::Rewrite;
use crate::intrinsics::rule::{Rule, expand};
use irloom_llvm_ir::Opcode::{self, AShr, Add, And, FAdd, FDiv, FMul, FSub, Mul, Or, Shl, Sub, Xor};
use irloom_llvm_ir::{TypeId, Value};

pub const RULES: &[Rule] = &[
    // Integers.
    expand("avx512.mask.padd.*", |r| lanewise(r, Add)),
    expand("avx512.mask.psub.*", |r| lanewise(r, Sub)),
    expand("avx512.mask.pmull.*", |r| lanewise(r, Mul)),
    expand("{sse2,avx2,avx512,avx512.mask}.p({add,sub})s.*", |r| on_pairs(r, &format!("s{}.sat", r.stem))),
    expand("{sse2,avx2,avx512.mask}.p({add,sub})us.*", |r| on_pairs(r, &format!("u{}.sat", r.stem))),
    expand("{sse2,sse41,avx2,avx512.mask}.p(m{ax,in})s*", |r| on_pairs(r, &format!("s{}", r.stem))),
    expand("{sse2,sse41,avx2,avx512.mask}.p(m{ax,in})u*", |r| on_pairs(r, &format!("u{}", r.stem))),
    expand("ssse3.pabs.{b,w,d}.128 {avx2,avx512.mask}.pabs.*", |r| without_poison(r, "abs")),
    expand("avx512.mask.lzcnt.*", |r| without_poison(r, "ctlz")),
    expand("sse41.pmuldq {avx2,avx512,avx512.mask}.pmul.dq.*", |r| {
        multiply_low_halves(r, |r, lanes| r.binary_with(Shl, lanes, 32).and_then(|high| r.binary_with(AShr, high, 32)))
    }),
    expand("{sse2,avx2,avx512,avx512.mask}.pmulu.dq.*", |r| {
        multiply_low_halves(r, |r, lanes| r.binary_with(And, lanes, u32::MAX.into()))
    }),
    // Logic.
    expand("avx512.mask.{,p}and.*", |r| logic(r, false, And)),
    expand("avx512.mask.{,p}andn.*", |r| logic(r, true, And)),
    expand("avx512.mask.{,p}or.*", |r| logic(r, false, Or)),
    expand("avx512.mask.{,p}xor.*", |r| logic(r, false, Xor)),
    expand("xop.vpcmov{,.256}", choose_bits),
    // Rotations, and shifts of two vectors side by side.
    expand("xop.vprot* avx512{,.mask}.prol{,v}.*", |r| masked(r, |r, [a, by]| funnel(r, "fshl", a, a, by))),
    expand("avx512{,.mask}.pror{,v}.*", |r| masked(r, |r, [a, by]| funnel(r, "fshr", a, a, by))),
    expand("avx512{,.mask}.vpsh({l,r})d.* avx512.mask{,z}.vpsh({l,r})dv.*", shift_pair),
    // Floating point.
    expand("avx512.mask.({add,sub,mul,div}).p{s,d}.512", |r| {
        masked(r, |r, [a, b]| successor(r, r.stem, &[a, b, r.arg(4)?]))
    }),
    expand("avx512.mask.({add,sub,mul,div}).p*", |r| lanewise(r, float_opcode(r.stem))),
    expand("sse.({add,sub,mul,div}).ss sse2.({add,sub,mul,div}).sd", on_first_lanes),
    expand("sse.sqrt.ps {sse2,avx,avx512.mask}.sqrt.p*", |r| {
        masked(r, |r, [a]| match explicit_rounding(r, 3) {
            Some(rounding) => successor(r, "sqrt", &[a, rounding]),
            None => r.intrinsic("sqrt", r.ty, &[a]),
        })
    }),
    expand("sse.sqrt.ss sse2.sqrt.sd", |r| {
        let [vector] = r.exactly()?;
        let element = r.first_lane(vector)?;
        r.intrinsic("sqrt", r.type_of(element), &[element]).and_then(|root| r.with_first_lane(vector, root))
    }),
];

fn float_opcode(operation: &str) -> Opcode {
    match operation {
        "add" => FAdd,
        "sub" => FSub,
        "mul" => FMul,
        _ => FDiv,
    }
}

fn lanewise(r: &mut Rewrite<'_>, opcode: Opcode) -> Option<Value> {
    masked(r, |r, [a, b]| r.binary(opcode, a, b))
}

fn on_pairs(r: &mut Rewrite<'_>, intrinsic: &str) -> Option<Value> {
    masked(r, |r, [a, b]| r.intrinsic(intrinsic, r.ty, &[a, b]))
}

/// Calls an intrinsic whose second operand would make an edge case poison.
fn without_poison(r: &mut Rewrite<'_>, intrinsic: &str) -> Option<Value> {
    masked(r, |r, [a]| r.intrinsic(intrinsic, r.ty, &[a, r.zero(TypeId::I1)]))
}

fn multiply_low_halves(r: &mut Rewrite<'_>, extend: fn(&mut Rewrite<'_>, Value) -> Option<Value>) -> Option<Value> {
    masked(r, |r, [a, b]| {
        let (a, b) = (r.bitcast(a, r.ty)?, r.bitcast(b, r.ty)?);
        let (a, b) = (extend(r, a)?, extend(r, b)?);
        r.binary(Mul, a, b)
    })
}

/// Logic on the bits of integers or floats.
fn logic(r: &mut Rewrite<'_>, inverts_first: bool, opcode: Opcode) -> Option<Value> {
    let integers = r.types().shaped_like(r.ty, r.types().int(r.bits(r.types().scalar(r.ty))?));
    masked(r, |r, [a, b]| {
        let a = r.bitcast(a, integers)?;
        let (a, b) = (if inverts_first { r.not(a)? } else { a }, r.bitcast(b, integers)?);
        r.binary(opcode, a, b).and_then(|bits| r.bitcast(bits, r.ty))
    })
}

fn choose_bits(r: &mut Rewrite<'_>) -> Option<Value> {
    let [yes, no, selector] = r.exactly()?;
    let inverse = r.not(selector)?;
    let (yes, no) = (r.binary(And, yes, selector)?, r.binary(And, no, inverse)?);
    r.binary(Or, yes, no)
}

/// A funnel shift, by a vector of amounts or by one for all lanes.
fn funnel(r: &mut Rewrite<'_>, intrinsic: &str, high: Value, low: Value, mut amount: Value) -> Option<Value> {
    if r.type_of(amount) != r.ty {
        let element = r.convert(amount, r.types().scalar(r.ty), Opcode::ZExt)?;
        amount = r.splat(element, r.ty)?;
    }
    r.intrinsic(intrinsic, r.ty, &[high, low, amount])
}

fn shift_pair(r: &mut Rewrite<'_>) -> Option<Value> {
    let &[a, b, amount] = r.args.first_chunk()?;
    let shifted = if r.stem == "l" { funnel(r, "fshl", a, b, amount) } else { funnel(r, "fshr", b, a, amount) }?;
    if let Some([.., mask]) = r.exactly::<4>() { blend(r, mask, shifted, a) } else { apply_mask(r, shifted, 3) }
}

fn on_first_lanes(r: &mut Rewrite<'_>) -> Option<Value> {
    let ([a, b], first) = (r.exactly()?, r.zero(TypeId::I32));
    let (left, right) = (r.extract_element(a, first)?, r.extract_element(b, first)?);
    r.binary(float_opcode(r.stem), left, right).and_then(|element| r.insert_element(a, element, first))
}
