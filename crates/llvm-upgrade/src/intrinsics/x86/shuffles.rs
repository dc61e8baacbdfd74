//! What has become `shufflevector`.
//!
//! Most instructions work on each 128 bits by themselves, which are called a group here.

use super::masks::{apply_mask, masked};
use crate::intrinsics::rewrite::Rewrite;
use crate::intrinsics::rule::{Rule, expand};
use irloom_llvm_ir::{TypeId, Value};

pub const RULES: &[Rule] = &[
    // Broadcasts.
    expand("avx512.mask.pbroadcast.* avx512.pbroadcast{d.i32,q.i64}.512", |r| {
        masked(r, |r, [element]| r.splat(element, r.ty))
    }),
    expand("avx2.vbroadcast.* avx{2,512}.pbroadcast{b,w,d,q}.{128,256,512} avx512.mask.broadcast.s*", |r| {
        masked(r, |r, [vector]| r.swizzle(vector, r.lanes(r.ty)?, |_| 0))
    }),
    expand("avx512.mask.broadcast{f,i}{32x4,32x8,64x2,64x4}.*", |r| {
        let len = r.lanes_of(r.arg(0)?)?;
        one(r, |lane| lane % len)
    }),
    // Fixed patterns.
    expand("avx512.mask.mov{d,sl}dup.*", |r| one(r, |lane| lane & !1)),
    expand("avx512.mask.movshdup.*", |r| one(r, |lane| lane | 1)),
    expand("avx512.mask.{,p}unpckl*", |r| interleave(r, 0)),
    expand("avx512.mask.{,p}unpckh*", |r| interleave(r, 1)),
    // An immediate chooses each lane.
    expand("{sse2,avx512.mask}.pshuf.d.* {avx,avx512.mask}.vpermil.*", |r| permute(r, Shape::of(r)?.group, |_| true)),
    expand("avx512.mask.perm.d{f,i}.*", |r| permute(r, 4, |_| true)),
    expand("{sse2,avx512.mask}.pshufl.w.*", |r| permute(r, 4, |lane| lane % 8 < 4)),
    expand("{sse2,avx512.mask}.pshufh.w.*", |r| permute(r, 4, |lane| lane % 8 >= 4)),
    expand("sse41.{pblendw,blendps,blendpd} avx.blend.p* avx2.pblend{w,d}.*", |r| {
        two(r, |lane, control, Shape { len, .. }| lane + (control >> (lane % 8) & 1) * len)
    }),
    expand("avx512.mask.shuf.p*", |r| {
        two(r, |lane, control, Shape { len, group }| {
            let source = if lane % group < group / 2 { 0 } else { len };
            source + lane - lane % group + field(control, lane, group)
        })
    }),
    // An immediate chooses groups.
    expand("avx512.mask.shuf.{f,i}*", |r| {
        two(r, |lane, control, Shape { len, group }| {
            let source = if lane < len / 2 { 0 } else { len };
            source + field(control, lane / group, len / group) * group + lane % group
        })
    }),
    expand("avx.vperm2f128.* avx2.vperm2i128", choose_halves),
    expand("avx.vextractf128.* avx2.vextracti128 avx512.mask.vextract*", extract),
    expand("avx.vinsertf128.* avx2.vinserti128 avx512.mask.insert*", insert),
    // Shifts by whole lanes.
    expand("avx512.mask.valign.*", |r| {
        let len = r.lanes(r.ty)?;
        let shift = control(r, 2)? % len;
        masked(r, |r, [high, low, _]| r.shuffle(low, high, len, |lane| lane + shift).map(|v| r.named("palignr", v)))
    }),
    expand("avx512.mask.palignr.*", align_bytes),
    expand("{sse2,avx2}.ps({l,r})l.dq", |r| shift_bytes(r, control(r, 1)? / 8)),
    expand("{sse2,avx2}.ps({l,r})l.dq.bs avx512.ps({l,r})l.dq.512", |r| shift_bytes(r, control(r, 1)?)),
];

const GROUP_BYTES: u32 = 16;

/// How many lanes the result has, and how many of them make a group.
#[derive(Clone, Copy)]
struct Shape {
    len: u32,
    group: u32,
}

impl Shape {
    fn of(r: &Rewrite<'_>) -> Option<Self> {
        let (len, group) = (r.lanes(r.ty)?, GROUP_BYTES * 8 / r.bits(r.types().scalar(r.ty))?);
        (group > 0 && len.is_multiple_of(group)).then_some(Self { len, group })
    }
}

fn control(r: &Rewrite<'_>, position: usize) -> Option<u32> {
    r.number(r.arg(position)?).map(|number| number as u32)
}

/// The field of an 8-bit `control` that makes the choice of this `index`, among `choices`. The fields repeat.
fn field(control: u32, index: u32, choices: u32) -> u32 {
    (control >> (index * choices.ilog2() % 8)) % choices
}

/// A fixed shuffle of one vector.
fn one(r: &mut Rewrite<'_>, pick: impl Fn(u32) -> u32) -> Option<Value> {
    masked(r, |r, [vector]| r.shuffle(vector, vector, r.lanes(r.ty)?, pick))
}

/// A shuffle of two vectors under an immediate.
fn two(r: &mut Rewrite<'_>, pick: fn(u32, u32, Shape) -> u32) -> Option<Value> {
    let (shape, control) = (Shape::of(r)?, control(r, 2)?);
    masked(r, |r, [a, b, _]| r.shuffle(a, b, shape.len, |lane| pick(lane, control, shape)))
}

/// Each lane that `moves` is chosen from its own run of `run` lanes.
fn permute(r: &mut Rewrite<'_>, run: u32, moves: fn(u32) -> bool) -> Option<Value> {
    let control = control(r, 1)?;
    let pick = |lane| if moves(lane) { lane - lane % run + field(control, lane, run) } else { lane };
    masked(r, |r, [vector, _]| r.shuffle(vector, vector, r.lanes(r.ty)?, pick))
}

/// Alternates the lanes of the low (0) or high (1) half of each group of two vectors.
fn interleave(r: &mut Rewrite<'_>, half: u32) -> Option<Value> {
    let Shape { len, group } = Shape::of(r)?;
    let pick = |lane| lane % 2 * len + lane - lane % group + (half * group + lane % group) / 2;
    masked(r, |r, [a, b]| r.shuffle(a, b, len, pick))
}

/// Four bits choose each half of the result: which half, of which operand, or zero.
fn choose_halves(r: &mut Rewrite<'_>) -> Option<Value> {
    let ([a, b, _], Shape { len, group }, control) = (r.exactly()?, Shape::of(r)?, control(r, 2)?);
    let source = |bits: u32| if bits & 8 != 0 { r.zero(r.ty) } else { [a, b][(bits >> 1 & 1) as usize] };
    r.shuffle(source(control), source(control >> 4), len, |lane| {
        let half = lane / group % 2;
        half * len + (control >> (4 * half) & 1) * group + lane % group
    })
}

/// The first lane of the part of `whole` that the operand at `position` chooses.
fn part_start(r: &Rewrite<'_>, whole: TypeId, part: u32, position: usize) -> Option<u32> {
    Some(control(r, position)?.checked_rem(r.lanes(whole)? / part)? * part)
}

fn extract(r: &mut Rewrite<'_>) -> Option<Value> {
    masked(r, |r, [whole, _]| {
        let len = r.lanes(r.ty)?;
        let start = part_start(r, r.type_of(whole), len, 1)?;
        r.shuffle(whole, whole, len, |lane| start + lane)
    })
}

fn insert(r: &mut Rewrite<'_>) -> Option<Value> {
    masked(r, |r, [whole, part, _]| {
        let (len, part_len) = (r.lanes(r.ty)?, r.lanes_of(part)?);
        let start = part_start(r, r.ty, part_len, 2)?;
        let part = r.swizzle(part, len, |lane| lane.min(part_len))?;
        let pick = |lane| if (start..start + part_len).contains(&lane) { len + lane - start } else { lane };
        r.shuffle(whole, part, len, pick)
    })
}

/// Each group of `high` and that of `low` side by side, shifted down by at most a group.
fn slide(r: &mut Rewrite<'_>, high: Value, low: Value, bytes: u32) -> Option<Value> {
    let len = r.lanes_of(low)?;
    let pick =
        |lane| if lane % GROUP_BYTES + bytes < GROUP_BYTES { lane + bytes } else { len + lane + bytes - GROUP_BYTES };
    r.shuffle(low, high, len, pick)
}

fn align_bytes(r: &mut Rewrite<'_>) -> Option<Value> {
    let (&[high, low], zero) = (r.args.first_chunk()?, r.lanes(r.ty).map(|_| r.zero(r.ty))?);
    let slid = match control(r, 2)? {
        bytes @ ..=GROUP_BYTES => slide(r, high, low, bytes)?,
        bytes if bytes < 2 * GROUP_BYTES => slide(r, zero, high, bytes - GROUP_BYTES)?,
        // LLVM drops the mask here, and so the inactive lanes.
        _ => return Some(zero),
    };
    r.named("palignr", slid);
    apply_mask(r, slid, 3)
}

fn shift_bytes(r: &mut Rewrite<'_>, count: u32) -> Option<Value> {
    let ty = r.types().vector(r.lanes(r.ty)? * 8, TypeId::I8);
    let (bytes, zero) = (r.bitcast(r.arg(0)?, ty).map(|bytes| r.named("cast", bytes))?, r.zero(ty));
    let shifted = match r.stem {
        _ if count >= GROUP_BYTES => zero,
        "l" => slide(r, bytes, zero, GROUP_BYTES - count)?,
        _ => slide(r, zero, bytes, count)?,
    };
    r.bitcast(shifted, r.ty).map(|shifted| r.named("cast", shifted))
}
