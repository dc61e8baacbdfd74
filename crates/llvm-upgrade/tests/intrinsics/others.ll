%sum = type { i32, i1 }

define i64 @operands(ptr %to, ptr %from, i64 %n, <4 x float> %v) {
  %slot = alloca i64
  call void @llvm.lifetime.start.p0(i64 8, ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i32 8, i1 false)
  %zeros = call i64 @llvm.ctlz.i64(i64 %n)
  %mixed = call i64 @llvm.riscv.sm4ed.i64(i64 %zeros, i64 %n, i8 2)
  %fused = call <4 x float> @llvm.wasm.fma.v4f32(<4 x float> %v, <4 x float> %v, <4 x float> %v)
  %named = call %sum @llvm.uadd.with.overflow.i32(i32 1, i32 2)
  ret i64 %mixed
}
