//! Which rules hold for which intrinsic.

use super::Rule::{self, *};
use super::{amdgpu, assume, frames, numbers, pointers, statepoints, vectors};
use crate::attributes::ALL_FP_CLASSES;
use irloom_llvm_ir::CallingConvention as Cc;
use irloom_llvm_ir::Opcode::*;

const FLOAT_TESTS: &[&str] =
    &["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];
const INT_TESTS: &[&str] = &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const ROUNDINGS: &[&str] =
    &["round.dynamic", "round.tonearest", "round.tonearestaway", "round.downward", "round.upward", "round.towardzero"];
const FIXED_ROUNDINGS: &[&str] = ROUNDINGS.split_at(1).1;

const ROUNDS: Rule = OneOf(-2, ROUNDINGS);
const TRAPS: Rule = OneOf(-1, &["fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"]);

#[rustfmt::skip]
const CHAIN_CALLERS: &[Cc] = &[
    Cc::AMDGPU_CS_CHAIN, Cc::AMDGPU_CS_CHAIN_PRESERVE,
    Cc::AMDGPU_CS, Cc::AMDGPU_ES, Cc::AMDGPU_GS, Cc::AMDGPU_HS, Cc::AMDGPU_LS, Cc::AMDGPU_VS,
];
const CHAIN_FUNCTIONS: &[Cc] = CHAIN_CALLERS.split_at(2).0;

/// The rules of the intrinsic `name`, which has neither `llvm.` nor overloads.
pub fn rules(name: &str) -> &'static [Rule] {
    if let Some(operation) = name.strip_prefix("experimental.constrained.") {
        return constrained(operation);
    }
    match name.split_once('.') {
        Some(("vp", operation)) => predicated(operation),
        Some(("aarch64" | "amdgcn" | "arm" | "nvvm" | "wasm", _)) => of_target(name),
        _ => generic(name),
    }
}

fn generic(name: &str) -> &'static [Rule] {
    match name {
        "assume" => &[Custom(assume::bundles)],
        "experimental.noalias.scope.decl" => &[Custom(pointers::scope_declaration)],
        "coro.id" => &[Custom(pointers::coroutine_info)],
        "init.trampoline" => &[Custom(pointers::trampoline)],
        "invariant.start" => &[Custom(pointers::invariant_size)],
        "lifetime.start" | "lifetime.end" => &[Custom(pointers::lifetime)],
        "experimental.memset.pattern" => &[Custom(pointers::pattern)],
        "memcpy.element.unordered.atomic" | "memmove.element.unordered.atomic" | "memset.element.unordered.atomic" => {
            &[Custom(pointers::atomic_elements)]
        }
        "prefetch" => &[AtMost(1, 1), AtMost(2, 3), AtMost(3, 1)],
        "preserve.array.access.index" | "preserve.struct.access.index" => &[ElementType(0)],
        "ptrmask" => &[Custom(pointers::mask)],
        "reloc.none" => &[Custom(pointers::symbol_name)],
        "thread.pointer" => &[Custom(pointers::thread_pointer)],
        "threadlocal.address" => &[Custom(pointers::thread_local)],

        "bswap" => &[Custom(numbers::byte_swap)],
        "fptrunc.round" => &[OneOf(1, FIXED_ROUNDINGS)],
        "is.fpclass" => &[AtMost(1, ALL_FP_CLASSES)],
        "lrint" | "llrint" | "lround" | "llround" => &[Converts(FpToSi)],
        "scmp" | "ucmp" => &[Custom(numbers::three_way)],
        "smul.fix" | "smul.fix.sat" | "sdiv.fix" | "sdiv.fix.sat" | "umul.fix" | "umul.fix.sat" | "udiv.fix"
        | "udiv.fix.sat" => &[Custom(numbers::scale)],

        "experimental.get.vector.length" => &[Custom(vectors::factor)],
        "experimental.vector.match" => &[Ints(0), Custom(vectors::needles)],
        "experimental.vp.splice" => &[Custom(vectors::predicated_splice)],
        "get.active.lane.mask" => &[Custom(vectors::lane_mask)],
        "matrix.multiply" => &[Custom(vectors::matrix_product)],
        "matrix.transpose" => &[Custom(vectors::matrix_transpose)],
        "matrix.column.major.load" | "matrix.column.major.store" => &[Custom(vectors::matrix_access)],
        "stepvector" => &[Custom(vectors::steps)],
        "vector.extract" | "vector.insert" => &[Custom(vectors::part)],
        "vector.partial.reduce.add" | "vector.partial.reduce.fadd" => &[Custom(vectors::partial_reduction)],
        "vector.reduce.fadd" | "vector.reduce.fmul" => &[Floats(1)],
        "vector.reduce.fmax" | "vector.reduce.fmin" => &[Floats(0)],
        "vector.reduce.add" | "vector.reduce.mul" | "vector.reduce.and" | "vector.reduce.or" | "vector.reduce.xor"
        | "vector.reduce.smax" | "vector.reduce.smin" | "vector.reduce.umax" | "vector.reduce.umin" => &[Ints(0)],
        "vector.splice.left" | "vector.splice.right" => &[Custom(vectors::splice)],

        "call.preallocated.setup" => &[Custom(frames::preallocated_setup)],
        "call.preallocated.arg" | "call.preallocated.teardown" => &[Custom(frames::preallocated_use)],
        "callbr.landingpad" => &[Custom(frames::branch_landing)],
        "eh.exceptioncode" | "eh.exceptionpointer" => &[Custom(frames::exception_of_handler)],
        "experimental.deoptimize" => &[Custom(frames::deoptimization_state), Custom(frames::deoptimize)],
        "experimental.guard" => &[Custom(frames::deoptimization_state)],
        "experimental.convergence.entry" | "experimental.convergence.anchor" | "experimental.convergence.loop" => {
            &[ControlsConvergence]
        }
        "get.dynamic.area.offset" => &[Custom(frames::dynamic_area)],
        "localescape" => &[Custom(frames::escape)],
        "localrecover" => &[Custom(frames::recover)],
        "stackprotector" => &[Custom(frames::protector)],
        "va_start" => &[Custom(frames::variadic)],

        "gcread" | "gcwrite" => &[Collected],
        "gcroot" => &[Custom(statepoints::root), Collected],
        "experimental.gc.statepoint" => &[Invocable, Collected, Custom(statepoints::statepoint)],
        "experimental.gc.result" => &[Collected, Custom(statepoints::result)],
        "experimental.gc.relocate" => &[Custom(statepoints::relocate)],
        "experimental.patchpoint" => &[Invocable, Custom(statepoints::patchpoint)],

        "donothing"
        | "experimental.patchpoint.void"
        | "coro.resume"
        | "coro.destroy"
        | "coro.await.suspend.void"
        | "coro.await.suspend.bool"
        | "coro.await.suspend.handle"
        | "seh.try.begin"
        | "seh.try.end"
        | "seh.scope.begin"
        | "seh.scope.end" => &[Invocable],
        _ => &[],
    }
}

fn constrained(operation: &str) -> &'static [Rule] {
    match operation {
        "fcmp" | "fcmps" => &[OneOf(2, FLOAT_TESTS), TRAPS],
        "fpext" => &[Converts(FpExt), TRAPS],
        "fptrunc" => &[Converts(FpTrunc), ROUNDS, TRAPS],
        "fptosi" | "fptoui" => &[Converts(FpToSi), TRAPS],
        "sitofp" | "uitofp" => &[Converts(SiToFp), ROUNDS, TRAPS],
        "lrint" | "llrint" => &[Custom(numbers::scalars), ROUNDS, TRAPS],
        "lround" | "llround" => &[Custom(numbers::scalars), TRAPS],
        "ceil" | "floor" | "round" | "roundeven" | "trunc" | "maximum" | "minimum" | "maxnum" | "minnum" => &[TRAPS],
        _ => &[ROUNDS, TRAPS],
    }
}

fn predicated(operation: &str) -> &'static [Rule] {
    match operation {
        "fcmp" => &[OneOf(2, FLOAT_TESTS)],
        "icmp" => &[OneOf(2, INT_TESTS)],
        "is.fpclass" => &[AtMost(1, ALL_FP_CLASSES)],
        "trunc" => &[Converts(Trunc)],
        "zext" | "sext" => &[Converts(ZExt)],
        "fptrunc" => &[Converts(FpTrunc)],
        "fpext" => &[Converts(FpExt)],
        "fptosi" | "fptoui" | "lrint" | "llrint" => &[Converts(FpToSi)],
        "sitofp" | "uitofp" => &[Converts(SiToFp)],
        "ptrtoint" => &[Converts(PtrToInt)],
        "inttoptr" => &[Converts(IntToPtr)],
        _ => &[],
    }
}

fn of_target(name: &str) -> &'static [Rule] {
    match name {
        "aarch64.ldxr" | "aarch64.ldaxr" | "arm.ldrex" | "arm.ldaex" => &[ElementType(0)],
        "aarch64.stxr" | "aarch64.stlxr" | "arm.strex" | "arm.stlex" => &[ElementType(1)],
        "aarch64.prefetch" => &[AtMost(1, 1), AtMost(2, 3), AtMost(3, 1), AtMost(4, 1)],
        "aarch64.range.prefetch" => &[AtMost(1, 1), AtMost(2, 1)],

        "amdgcn.call.whole.wave" => &[Custom(amdgpu::whole_wave)],
        "amdgcn.cs.chain" => &[CalledFrom(CHAIN_CALLERS), Custom(amdgpu::chain)],
        "amdgcn.init.exec.from.input" => &[Custom(amdgpu::exec_input)],
        "amdgcn.s.prefetch.data" => &[Custom(amdgpu::prefetch)],
        "amdgcn.set.inactive.chain.arg" => &[CalledFrom(CHAIN_FUNCTIONS), Custom(amdgpu::inactive_lanes)],
        "amdgcn.mfma.scale.f32.16x16x128.f8f6f4" | "amdgcn.mfma.scale.f32.32x32x64.f8f6f4" => &[Custom(amdgpu::mfma)],
        "amdgcn.wmma.f32.16x16x128.f8f6f4"
        | "amdgcn.wmma.scale.f32.16x16x128.f8f6f4"
        | "amdgcn.wmma.scale16.f32.16x16x128.f8f6f4" => &[Custom(amdgpu::wmma)],
        _ if name.starts_with("amdgcn.cooperative.atomic.") => &[Custom(amdgpu::cooperative)],

        "nvvm.setmaxnreg.inc.sync.aligned.u32" | "nvvm.setmaxnreg.dec.sync.aligned.u32" => {
            &[Custom(numbers::register_count)]
        }
        "wasm.throw" | "wasm.rethrow" => &[Invocable],
        _ => &[],
    }
}
