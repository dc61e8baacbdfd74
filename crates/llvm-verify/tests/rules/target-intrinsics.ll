; The rules of the targets' own intrinsics.

; ---
define void @f() {
  call i64 @llvm.aarch64.ldxr(ptr null)
; ^ error[intrinsic-argument]: argument 1 of `llvm.aarch64.ldxr` needs an `elementtype`
  ret void
}

; ---
define void @f() {
  call i32 @llvm.arm.strex(i32 0, ptr null)
; ^ error[intrinsic-argument]: argument 2 of `llvm.arm.strex` needs an `elementtype`
  ret void
}

; ---
define void @f() {
  call void @llvm.aarch64.prefetch(ptr null, i32 0, i32 0, i32 2, i32 0)
; ^ error[intrinsic-argument]: argument 4 of `llvm.aarch64.prefetch` must be from 0 to 1
  ret void
}

; ---
define void @f() {
  call void @llvm.aarch64.range.prefetch(ptr null, i32 0, i32 2, i64 0)
; ^ error[intrinsic-argument]: argument 3 of `llvm.aarch64.range.prefetch` must be from 0 to 1
  ret void
}

; ---
define void @f() {
  call void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 25)
; ^ error[intrinsic-argument]: the number of registers must be a multiple of 8
  ret void
}

; ---
define void @f() {
  call void @llvm.nvvm.tensormap.replace.fill.mode(ptr null, i32 2)
; ^ error[intrinsic-argument]: argument 2 must be from 0 to 1, not 2
  ret void
}

; ---
define void @f() {
  call void @llvm.x86.tilestored64.internal(i16 0, i16 0, ptr null, i64 0, x86_amx undef)
; ^ error[intrinsic-argument]: an `x86_amx` argument cannot be a constant
  ret void
}

; ---
define void @f() {
  call i32 @llvm.amdgcn.set.inactive.chain.arg(i32 0, i32 0)
; ^ error[intrinsic-use]: `ccc` functions cannot call `llvm.amdgcn.set.inactive.chain.arg`
  ret void
}

; ---
define amdgpu_cs_chain void @f(i32 inreg %a) {
  call i32 @llvm.amdgcn.set.inactive.chain.arg(i32 0, i32 %a)
; ^ error[intrinsic-argument]: argument 2 of `llvm.amdgcn.set.inactive.chain.arg` must be a parameter of this function, with no `inreg`
  ret void
}

; ---
declare void @llvm.amdgcn.cs.chain.p0.i32.i32.i32(ptr, i32, i32, i32, i32, ...)
define amdgpu_cs void @f() {
  call void (ptr, i32, i32, i32, i32, ...) @llvm.amdgcn.cs.chain.p0.i32.i32.i32(ptr null, i32 0, i32 inreg 0, i32 0, i32 0)
; ^ error[intrinsic-use]: `llvm.amdgcn.cs.chain` does not return, so `unreachable` has to come next
  ret void
}

; ---
define void @f(i32 %a) {
  call void @llvm.amdgcn.init.exec.from.input(i32 %a, i32 0)
; ^ error[intrinsic-argument]: argument 1 of `llvm.amdgcn.init.exec.from.input` must be an `inreg` parameter of this function
  ret void
}

; ---
define void @f() {
  call void @llvm.amdgcn.s.prefetch.data(ptr addrspace(3) null, i32 0)
; ^ error[intrinsic-argument]: address space 3 cannot be prefetched
  ret void
}

; ---
define void @f() {
  call void @llvm.amdgcn.s.prefetch.data(ptr addrspace(6) null, i32 0)
; ^ error[intrinsic-argument]: address space 6 cannot be prefetched
  ret void
}

; ---
define void @f() {
  call i32 @llvm.amdgcn.cooperative.atomic.load.32x4B(ptr addrspace(3) null, i32 0, metadata !{!"agent"})
; ^ error[intrinsic-argument]: a cooperative atomic works on address space 0 or 1
  ret void
}

; ---
define void @f() {
  call i32 @llvm.amdgcn.cooperative.atomic.load.32x4B(ptr null, i32 0, metadata !{})
; ^ error[intrinsic-argument]: the last argument of a cooperative atomic is its scope, as `!{!"name"}`
  ret void
}

; ---
declare amdgpu_gfx_whole_wave i32 @g(i1, i32)
declare i32 @llvm.amdgcn.call.whole.wave.i32.p0(ptr, ...)
define void @f() {
  call i32 (ptr, ...) @llvm.amdgcn.call.whole.wave.i32.p0(ptr @g, i32 inreg 0)
; ^ error[intrinsic-argument]: argument 2 must agree with the callee's parameter in type and `inreg`
  ret void
}

; ---
define void @f() {
  call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<6 x i32> poison, <8 x i32> poison, <4 x float> poison, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0)
; ^ error[intrinsic-argument]: in its format, argument 1 must be `<8 x i32>`, or the vector of a wider format
  ret void
}

; ---
define void @f() {
  call <8 x float> @llvm.amdgcn.wmma.f32.16x16x128.f8f6f4(i32 5, <16 x i32> poison, i32 0, <16 x i32> poison, i16 0, <8 x float> poison)
; ^ error[intrinsic-argument]: argument 1 is a format, from 0 to 4
  ret void
}

; --- valid: a narrow format in a wide vector
define void @f() {
  call <8 x float> @llvm.amdgcn.wmma.f32.16x16x128.f8f6f4(i32 4, <12 x i32> poison, i32 2, <12 x i32> poison, i16 0, <8 x float> poison)
  ret void
}
