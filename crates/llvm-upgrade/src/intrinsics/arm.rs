//! Old intrinsics of ARM and AArch64.

use super::rewrite::Rewrite;
use super::rule::{Declared, Rule, adapt, expand, rename};
use super::shapes::{refit, succeed};
use irloom_llvm_ir::{AttrKind, AttrList, Attribute, Opcode, Type, TypeId, Value};

pub const ARM: &[Rule] = &[
    adapt("thread.pointer", "thread.pointer", refit),
    adapt("rbit.*", "bitreverse", refit),
    adapt("({ldrex,ldaex,strex,stlex}).p*", "arm.$", mark_pointee).when(has_pointee),
    // NEON
    adapt("neon.vcnt.*", "ctpop", refit),
    adapt("neon.vclz.*", "ctlz", refit).typed(|old| old.with_params([old.result, TypeId::I1])),
    rename("neon.vq({add,sub})s.*", "s$.sat"),
    rename("neon.vq({add,sub})u.*", "u$.sat"),
    rename("neon.vrinta.*", "round"),
    rename("neon.vrintm.*", "floor"),
    rename("{neon,mve}.vrintn.*", "roundeven").even_if_current(),
    rename("neon.vrintp.*", "ceil"),
    rename("neon.vrintx.*", "rint"),
    rename("neon.vrintz.*", "trunc"),
    adapt("(neon.vst{1,2,3,4}{,lane}).*", "arm.$", refit).when(|old| old.is_misnamed),
    adapt("(neon.bfdot).{v2f32.v8i8,v4f32.v16i8} (neon.bf{mmla,mlalb,mlalt}).v4f32.v16i8", "arm.$", refit)
        .even_if_current()
        .typed(on_bfloats),
    // In MVE and CDE, two lanes of 64 bits had a predicate of four.
    expand("mve.vctp64", two_lane_predicate),
    expand("(mve.{mull.int,vqdmull}.predicated).v2i64.v4i32.v4i1", two_lane_operation).even_if_current(),
    expand(
        "(cde.vcx{1,2,3}q{,a}.predicated).* (mve.{vldr.gather,vstr.scatter}.{base,base.wb,offset}.predicated).*",
        two_lane_operation,
    )
    .when(|old| old.name.ends_with(".v2i64.v4i1")),
];

pub const AARCH64: &[Rule] = &[
    adapt("thread.pointer", "thread.pointer", refit),
    adapt("{,neon.}rbit.*", "bitreverse", refit),
    adapt("({ldxr,ldaxr,stxr,stlxr}).p*", "aarch64.$", mark_pointee).when(has_pointee),
    // NEON
    rename("neon.frintn.*", "roundeven"),
    rename("neon.addp.*", "aarch64.neon.faddp").when(gives_floats),
    adapt("(neon.bfdot).{v2f32.v8i8,v4f32.v16i8} (neon.bf{mmla,mlalb,mlalt}).v4f32.v16i8", "aarch64.$", refit)
        .even_if_current()
        .typed(on_bfloats),
    expand("neon.bfcvt", |r| r.cast(Opcode::FpTrunc, r.arg(0)?, TypeId::BFLOAT)),
    expand("neon.bfcvtn", |r| {
        let low = narrow_to_bfloats(r, r.arg(0)?)?;
        r.shuffle(low, r.zero(r.type_of(low)), 8, |lane| lane)
    }),
    expand("neon.bfcvtn2", |r| {
        let (low, high) = (r.swizzle(r.arg(0)?, 4, |lane| lane)?, narrow_to_bfloats(r, r.arg(1)?)?);
        r.shuffle(low, high, 8, |lane| lane)
    }),
    // SVE
    rename("sve.rev.nxv*", "vector.reverse"),
    rename("sve.addqv.*", "aarch64.sve.faddqv").when(gives_floats),
    adapt("sve.bf{dot,mlalb,mlalt}.lane", "aarch64.$.v2", refit),
    expand("sve.fcvt{,nt}.bf16f32", convert_under_wider_predicate),
    // A tuple was one long vector.
    adapt("sve.tuple.get.*", "vector.extract", |r| {
        succeed(r, &[r.arg(0)?, part_offset(r, r.ty, r.number(r.arg(1)?)?)?])
    })
    .typed(|old| old.with_params([*old.params.first()?, TypeId::I64])),
    adapt("sve.tuple.set.*", "vector.insert", |r| {
        let [tuple, index, part] = r.exactly()?;
        insert_part(r, tuple, part, r.number(index)?).map(|tuple| r.inherit_name(tuple))
    })
    .typed(|old| old.with_params([old.result, *old.params.last()?, TypeId::I64]))
    .last(),
    adapt("sve.tuple.create{2,3,4}.*", "vector.insert", |r| join_parts(r, r.args.len(), |r, index| r.arg(index)))
        .typed(|old| old.with_params([old.result, *old.params.last()?, TypeId::I64])),
    adapt("(sve.ld{2,3,4}).nxv*", "aarch64.$.sret", load_tuple).typed(with_tuple_result),
];

fn gives_floats(old: &Declared<'_>) -> bool {
    old.module.types.is_vector(old.result) && old.module.types.scalar(old.result).is_float()
}

/// The width of the integer in a suffix such as `p0i16`.
fn pointee_bits(name: &str) -> Option<u32> {
    name.rsplit_once(".p")?.1.split_once('i')?.1.parse().ok().filter(|bits| (1..=64).contains(bits))
}

fn has_pointee(old: &Declared<'_>) -> bool {
    !old.is_strict && pointee_bits(old.name).is_some()
}

/// An exclusive access took its width from the type of its pointer, which is the last operand.
fn mark_pointee(r: &mut Rewrite<'_>) -> Option<Value> {
    let pointee = Attribute::Type(AttrKind::ElementType, r.types().int(pointee_bits(r.name)?));
    let attrs =
        r.with_param(r.signature.attrs.clone(), r.args.len().checked_sub(1)?, AttrKind::ElementType, Some(pointee));
    r.call_successor_alike(&r.args.clone(), attrs).map(|call| r.inherit_name(call))
}

/// The factors were passed as bytes.
fn on_bfloats(old: &Declared<'_>) -> Option<TypeId> {
    let types = &old.module.types;
    let factor = types.vector(types.vector_shape(old.result)?.0.checked_mul(2)?, TypeId::BFLOAT);
    old.with_params([old.result, factor, factor])
}

fn narrow_to_bfloats(r: &mut Rewrite<'_>, floats: Value) -> Option<Value> {
    r.cast(Opcode::FpTrunc, floats, r.types().vector(4, TypeId::BFLOAT))
}

/// The same predicate of MVE for another number of lanes.
fn recast_predicate(r: &mut Rewrite<'_>, predicate: Value, lanes: u32) -> Option<Value> {
    let bits = r.intrinsic("arm.mve.pred.v2i", TypeId::I32, &[predicate])?;
    r.intrinsic("arm.mve.pred.i2v", r.types().vector(lanes, TypeId::I1), &[bits])
}

fn two_lane_predicate(r: &mut Rewrite<'_>) -> Option<Value> {
    let predicate = r.intrinsic(r.name, r.types().vector(2, TypeId::I1), &[r.arg(0)?])?;
    r.named_alike(predicate);
    recast_predicate(r, predicate, 4)
}

fn two_lane_operation(r: &mut Rewrite<'_>) -> Option<Value> {
    let (mut args, predicate) = (r.args.clone(), r.types().vector(4, TypeId::I1));
    let position = args.iter().position(|&argument| r.type_of(argument) == predicate)?;
    args[position] = recast_predicate(r, args[position], 2)?;
    r.intrinsic(&format!("arm.{}", r.stem), r.ty, &args).map(|call| r.named_alike(call))
}

/// The predicate was for the lanes of the result, and is now for those of the source.
fn convert_under_wider_predicate(r: &mut Rewrite<'_>) -> Option<Value> {
    let [inactive, predicate, source] = r.exactly()?;
    let bytes = r.types().intern(&Type::Vector { len: 16, element: TypeId::I1, scalable: true });
    let predicate = r.intrinsic("aarch64.sve.convert.to.svbool", bytes, &[predicate])?;
    let wider = r.types().shaped_like(r.type_of(source), TypeId::I1);
    let predicate = r.intrinsic("aarch64.sve.convert.from.svbool", wider, &[predicate])?;
    r.intrinsic(&format!("{}.v2", r.name), r.ty, &[inactive, predicate, source]).map(|call| r.named_alike(call))
}

/// The first lane of a tuple's part.
fn part_offset(r: &Rewrite<'_>, part: TypeId, index: u64) -> Option<Value> {
    Some(r.int(TypeId::I64, index.wrapping_mul(r.types().vector_shape(part)?.0.into()) as i64))
}

fn insert_part(r: &mut Rewrite<'_>, tuple: Value, part: Value, index: u64) -> Option<Value> {
    r.intrinsic("vector.insert", r.ty, &[tuple, part, part_offset(r, r.type_of(part), index)?])
}

fn join_parts(
    r: &mut Rewrite<'_>,
    count: usize,
    part: impl Fn(&mut Rewrite<'_>, usize) -> Option<Value>,
) -> Option<Value> {
    let tuple = (0..count).try_fold(r.poison(r.ty), |tuple, index| {
        let part = part(r, index)?;
        insert_part(r, tuple, part, index as u64)
    })?;
    Some(r.inherit_name(tuple))
}

/// The type of a load whose result is a struct of the parts, each with the predicate's length.
fn with_tuple_result(old: &Declared<'_>) -> Option<TypeId> {
    let types = &old.module.types;
    let part =
        types.shaped_like(*old.params.first().filter(|_| types.is_vector(old.result))?, types.scalar(old.result));
    let count = old.name.strip_prefix("aarch64.sve.ld")?.get(..1)?.parse().ok()?;
    Some(types.function(types.structure(&vec![part; count]), old.params, false))
}

fn load_tuple(r: &mut Rewrite<'_>) -> Option<Value> {
    let parts = r.call_successor(&r.args.clone(), AttrList::default())?;
    join_parts(r, r.types().fields(r.type_of(parts))?.len(), |r, index| r.extract_value(parts, index as u32))
}
