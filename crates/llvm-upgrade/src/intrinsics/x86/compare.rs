//! Comparisons and tests.

use super::masks::{masked_test, to_integer, to_lanes};
use super::unmasked::successor_giving;
use crate::intrinsics::rewrite::Rewrite;
use crate::intrinsics::rule::{Rule, adapt, expand};
use crate::intrinsics::shapes::succeed;
use irloom_llvm_ir::{Opcode, Predicate, TypeId, Value};

pub const RULES: &[Rule] = &[
    // The result is a vector.
    expand("{sse2,avx2}.pcmp({eq,gt}).*", |r| extended(r, r.stem, true)),
    expand("xop.vpcom{,u}{b,w,d,q}", |r| extended(r, coded(r, XOP_RELATIONS)?, !r.name.contains('u'))),
    expand("xop.vpcom({lt,le,gt,ge,eq,ne,false,true}){b,w,d,q}", |r| extended(r, r.stem, true)),
    expand("xop.vpcom({lt,le,gt,ge,eq,ne,false,true})u{b,w,d,q}", |r| extended(r, r.stem, false)),
    // The result is a mask.
    expand("avx512.mask.pcmp({eq,gt}).*", |r| to_mask(r, r.stem, true)),
    expand("avx512.mask.cmp.{b,w,d,q}.*", |r| to_mask(r, coded(r, AVX512_RELATIONS)?, true)),
    expand("avx512.mask.ucmp.*", |r| to_mask(r, coded(r, AVX512_RELATIONS)?, false)),
    expand("avx512.ptestm.*", |r| common_bits(r, Predicate::NE)),
    expand("avx512.ptestnm.*", |r| common_bits(r, Predicate::EQ)),
    expand("avx512.mask.(fpclass).p* avx512.mask.(vpshufbitqmb).*", |r| {
        let [a, b, _] = r.exactly()?;
        successor_giving(r, truth_type(r)?, r.stem, &[a, b]).and_then(|passed| masked_test(r, passed))
    }),
    adapt("avx512.mask.cmp.p{s,d}.{128,256,512}", "x86.$", |r| {
        let mut args = r.args.clone();
        *args.get_mut(3)? = to_lanes(r, r.arg(3)?, r.lanes_of(r.arg(0)?)?)?;
        succeed(r, &args).and_then(|passed| to_integer(r, passed))
    }),
    expand("avx512.(cmp.p{s,d}.{128,256,512})", |r| {
        let (operands, rounding) = r.args.split_at_checked(3)?;
        let args = [operands, &[r.int(truth_type(r)?, -1)], rounding].concat();
        r.intrinsic(&format!("x86.avx512.mask.{}", r.stem), r.ty, &args)
    }),
];

const XOP_RELATIONS: [&str; 8] = ["lt", "le", "gt", "ge", "eq", "ne", "false", "true"];
const AVX512_RELATIONS: [&str; 8] = ["eq", "lt", "le", "false", "ne", "ge", "gt", "true"];

/// The relation that the third operand chooses. Processors read its low three bits.
fn coded(r: &Rewrite<'_>, relations: [&'static str; 8]) -> Option<&'static str> {
    Some(relations[(r.number(r.arg(2)?)? % 8) as usize])
}

/// A bit for each lane of the first operand.
fn truth_type(r: &Rewrite<'_>) -> Option<TypeId> {
    Some(r.types().vector(r.lanes_of(r.arg(0)?)?, TypeId::I1))
}

fn compare(r: &mut Rewrite<'_>, relation: &str, is_signed: bool) -> Option<Value> {
    let keyword = match relation {
        "false" | "true" => return Some(r.int(truth_type(r)?, (relation == "true").into())),
        "eq" | "ne" => relation.to_owned(),
        _ => format!("{}{relation}", if is_signed { 's' } else { 'u' }),
    };
    r.compare(Predicate::from_keyword(Opcode::ICmp, keyword.as_bytes())?, r.arg(0)?, r.arg(1)?)
}

fn extended(r: &mut Rewrite<'_>, relation: &str, is_signed: bool) -> Option<Value> {
    compare(r, relation, is_signed).and_then(|passed| r.cast(Opcode::SExt, passed, r.ty))
}

fn to_mask(r: &mut Rewrite<'_>, relation: &str, is_signed: bool) -> Option<Value> {
    compare(r, relation, is_signed).and_then(|passed| masked_test(r, passed))
}

fn common_bits(r: &mut Rewrite<'_>, predicate: Predicate) -> Option<Value> {
    let common = r.binary(Opcode::And, r.arg(0)?, r.arg(1)?)?;
    r.compare_with(predicate, common, 0).and_then(|passed| masked_test(r, passed))
}
