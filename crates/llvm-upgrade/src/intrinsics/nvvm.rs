//! Old intrinsics of NVIDIA's GPUs.

use super::rewrite::Rewrite;
use super::rule::{Rule, adapt, expand, rename};
use super::shapes::{forward, refit};
use irloom_llvm_ir::{Align, Flags, KindId, Opcode, Ordering, Predicate, RmwOp, TypeId, Value};

pub const RULES: &[Rule] = &[
    // Arithmetic that every target has.
    adapt("brev{32,64}", "bitreverse", refit),
    adapt("popc.i", "ctpop", refit),
    adapt("clz.i", "ctlz", refit).typed(|old| old.with_params([old.result, TypeId::I1])),
    expand("popc.ll", |r| count_bits(r, "ctpop", &[r.arg(0)?])),
    expand("clz.ll", |r| count_bits(r, "ctlz", &[r.arg(0)?, r.zero(TypeId::I1)])),
    rename("(m{ax,in}).{s,i,ll}", "s$"),
    rename("(m{ax,in}).u{s,i,ll}", "u$"),
    expand("abs.{i,ll}", absolute),
    expand("h2f", |r| forward(r, "convert.from.fp16").map(|float| r.named("h2f", float))),
    expand("tanh.approx.f32", |r| forward(r, "tanh").and_then(|call| r.flagged(call, Flags::AFN))),
    expand("bitcast.{f2i,i2f,d2ll,ll2d}", |r| r.bitcast(r.arg(0)?, r.ty)),
    expand("rotate.b{32,64}", |r| rotate(r, "fshl", r.arg(1)?)),
    expand("rotate.right.b64", |r| rotate(r, "fshr", r.arg(1)?)),
    expand("swap.lo.hi.b64", |r| rotate(r, "fshl", r.int(TypeId::I64, 32))),
    // These have become overloaded.
    expand("(fabs{,.ftz}).{f,d} (ex2.approx{,.ftz}).{f,d,f16x2}", |r| forward(r, &format!("nvvm.{}", r.stem)))
        .even_if_current(),
    // `bfloat` was passed as an integer.
    expand("abs.bf16{,x2}", |r| on_bfloats(r, "nvvm.fabs")),
    expand(
        "neg.bf16{,x2} fma.rn{,.ftz}{,.relu,.sat}.bf16{,x2} fm{ax,in}{,.ftz}{,.nan}{,.xorsign.abs}.bf16{,x2}",
        |r| on_bfloats(r, r.name),
    ),
    // Memory.
    expand(
        "ptr.gen.to.{global,shared,constant,local,param}.* ptr.{global,shared,constant,local,param}.to.gen.*",
        |r| r.cast(Opcode::AddrSpaceCast, r.arg(0)?, r.ty),
    ),
    expand("ldg.global.{i,f,p}.*", load_invariant),
    expand("atomic.load.add.f{32,64}.*", |r| r.atomic(RmwOp::FAdd, r.exactly()?, "", Ordering::SeqCst)),
    expand("atomic.load.inc.32.*", |r| r.atomic(RmwOp::UIncWrap, r.exactly()?, "", Ordering::SeqCst)),
    expand("atomic.load.dec.32.*", |r| r.atomic(RmwOp::UDecWrap, r.exactly()?, "", Ordering::SeqCst)),
    // The shared memory of a cluster has got an address space of its own, and tensor copies one more operand.
    adapt("mapa.shared.cluster cp.async.bulk.{global.to.shared.cluster,shared.cta.to.cluster}", "nvvm.$", refit),
    adapt("cp.async.bulk.tensor.g2s.{tile.1,tile.2,tile.3,tile.4,tile.5,im2col.3,im2col.4,im2col.5}d", "nvvm.$", refit),
    // Barriers.
    expand("barrier0", |r| r.intrinsic("nvvm.barrier.cta.sync.aligned.all", r.ty, &[r.zero(TypeId::I32)])),
    expand("barrier.n bar.sync", |r| forward(r, "nvvm.barrier.cta.sync.aligned.all")),
    expand("barrier", |r| forward(r, "nvvm.barrier.cta.sync.aligned.count")),
    expand("barrier.sync", |r| forward(r, "nvvm.barrier.cta.sync.all")),
    expand("barrier.sync.cnt", |r| forward(r, "nvvm.barrier.cta.sync.count")),
    expand("barrier0.({and,or})", |r| reduce_at_barrier(r, TypeId::I1)),
    expand("barrier0.(popc)", |r| reduce_at_barrier(r, TypeId::I32)),
];

const GLOBAL: u32 = 1;

/// A count of the bits of an `i64` was an `i32`.
fn count_bits(r: &mut Rewrite<'_>, name: &str, args: &[Value]) -> Option<Value> {
    let count = r.intrinsic(name, TypeId::I64, args).map(|count| r.named(name, count))?;
    r.cast(Opcode::Trunc, count, r.ty).map(|count| r.named(format!("{name}.trunc"), count))
}

fn absolute(r: &mut Rewrite<'_>) -> Option<Value> {
    let [value] = r.exactly()?;
    let negated = r.binary(Opcode::Sub, r.try_int(r.ty, 0)?, value).map(|negated| r.named("neg", negated))?;
    let is_positive = r.compare_with(Predicate::SGE, value, 0).map(|test| r.named("abs.cond", test))?;
    r.select(is_positive, value, negated).map(|absolute| r.named("abs", absolute))
}

fn rotate(r: &mut Rewrite<'_>, name: &str, amount: Value) -> Option<Value> {
    let (value, amount) = (r.arg(0)?, r.cast(Opcode::ZExt, amount, r.ty)?);
    r.intrinsic(name, r.ty, &[value, value, amount])
}

fn on_bfloats(r: &mut Rewrite<'_>, name: &str) -> Option<Value> {
    let ty = if r.name.ends_with("x2") { r.types().vector(2, TypeId::BFLOAT) } else { TypeId::BFLOAT };
    let args: Vec<_> = r.args.clone().into_iter().map(|argument| r.bitcast(argument, ty)).collect::<Option<_>>()?;
    let result = r.intrinsic(name, ty, &args)?;
    r.bitcast(result, r.ty)
}

fn load_invariant(r: &mut Rewrite<'_>) -> Option<Value> {
    let [pointer, bytes] = r.exactly()?;
    let align = Align::from_bytes(r.number(bytes)?.max(1))?;
    let pointer = r.cast(Opcode::AddrSpaceCast, pointer, r.types().ptr(GLOBAL))?;
    let load = r.load(r.ty, pointer, align)?;
    r.attach(load, KindId::INVARIANT_LOAD, &[])
}

fn reduce_at_barrier(r: &mut Rewrite<'_>, result: TypeId) -> Option<Value> {
    let vote = r.compare_with(Predicate::NE, r.arg(0)?, 0)?;
    let name = format!("nvvm.barrier.cta.red.{}.aligned.all", r.stem);
    let reduced = r.intrinsic(&name, result, &[r.zero(TypeId::I32), vote])?;
    r.cast(Opcode::ZExt, reduced, r.ty)
}
