define float @amdgpu(ptr %flat, ptr addrspace(3) %local, float %x) {
  %count = call i32 @llvm.amdgcn.atomic.inc.i32.p3(ptr addrspace(3) %local, i32 9, i32 2, i32 0, i1 true)
  %old = call float @llvm.amdgcn.flat.atomic.fadd.f32.p0.f32(ptr %flat, float %x)
  %scaled = call float @llvm.amdgcn.ldexp.f32(float %old, i32 %count)
  ret float %scaled
}

define i16 @nvvm(ptr %p, i16 %half) {
  %word = call i64 @llvm.nvvm.ldg.global.i.i64.p0(ptr %p, i32 8)
  %zeros = call i32 @llvm.nvvm.clz.ll(i64 %word)
  %any = call i32 @llvm.nvvm.barrier0.or(i32 %zeros)
  %negated = call i16 @llvm.nvvm.neg.bf16(i16 %half)
  ret i16 %negated
}
