//! Old intrinsics of AMDGPU.

use super::rewrite::Rewrite;
use super::rule::{Declared, Rule, adapt, expand, rename};
use super::shapes::fitted_arguments;
use irloom_llvm_ir::{Flags, KindId, Ordering, RmwOp, TypeId, Value};

pub const RULES: &[Rule] = &[
    rename("alignbit", "fshr"),
    rename("ldexp.*", "ldexp"),
    expand("atomic.inc.*", |r| atomic(r, RmwOp::UIncWrap)),
    expand("atomic.dec.*", |r| atomic(r, RmwOp::UDecWrap)),
    expand("atomic.cond.sub.*", |r| atomic(r, RmwOp::USubCond)),
    expand("atomic.csub.*", |r| atomic(r, RmwOp::USubSat)),
    expand("{ds,global.atomic,flat.atomic}.fadd*", |r| atomic(r, RmwOp::FAdd)),
    expand("{ds,global.atomic,flat.atomic}.fmin*", |r| atomic(r, RmwOp::FMin)),
    expand("{ds,global.atomic,flat.atomic}.fmax*", |r| atomic(r, RmwOp::FMax)),
    adapt("(wmma.i32.16x16x64.iu8).*", "amdgcn.$", unclamped).when(|old| old.params.len() == 7).typed(with_clamp),
    adapt("(swmmac.i32.16x16x128.iu8).*", "amdgcn.$", unclamped).when(|old| old.params.len() == 8).typed(with_clamp),
];

const FLAT: u32 = 0;
const LOCAL: u32 = 3;
const PRIVATE: i64 = 5;

/// The operands were a pointer and a value, and for some then an ordering, a scope and whether it is volatile.
fn atomic(r: &mut Rewrite<'_>, operation: RmwOp) -> Option<Value> {
    let (pointer, mut value) = (r.arg(0)?, r.arg(1)?);
    let space = r.types().address_space(r.type_of(pointer))?;
    // Vectors of `bfloat` were passed as integers.
    if r.lanes(r.ty).is_some() && r.types().scalar(r.ty) == TypeId::I16 {
        value = r.bitcast(value, r.types().shaped_like(r.ty, TypeId::BFLOAT))?;
    }
    let ordering = match r.arg(2).and_then(|ordering| r.number(ordering)) {
        Some(2) => Ordering::Monotonic,
        Some(4) => Ordering::Acquire,
        Some(5) => Ordering::Release,
        Some(6) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    };
    let access = r.atomic(operation, [pointer, value], "agent", ordering)?;
    if r.arg(4).is_some_and(|volatile| r.number(volatile) != Some(0)) {
        r.flagged(access, Flags::VOLATILE)?;
    }
    // These say what the machine instructions took for granted.
    if space != LOCAL {
        r.attach(access, r.module.metadata.kinds.intern(b"amdgpu.no.fine.grained.memory"), &[])?;
        if operation == RmwOp::FAdd && r.ty == TypeId::FLOAT {
            r.attach(access, r.module.metadata.kinds.intern(b"amdgpu.ignore.denormal.mode"), &[])?;
        }
    }
    if space == FLAT {
        r.attach(access, KindId::NOALIAS_ADDRSPACE, &[PRIVATE, PRIVATE + 1])?;
    }
    r.bitcast(access, r.ty)
}

fn with_clamp(old: &Declared<'_>) -> Option<TypeId> {
    old.with_params(old.params.iter().copied().chain([TypeId::I1]))
}

fn unclamped(r: &mut Rewrite<'_>) -> Option<Value> {
    let args = fitted_arguments(r)?;
    r.call_successor_alike(&args, r.signature.attrs.clone())
}
