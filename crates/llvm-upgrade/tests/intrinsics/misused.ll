define void @misused(<4 x i32> %v, i8 %n, i32 %address) {
  %variable = call <4 x i32> @llvm.x86.sse2.pshuf.d(<4 x i32> %v, i8 %n)
  %too.few = call <4 x i32> @llvm.x86.avx512.mask.psub.d.128(<4 x i32> %v)
  %no.pointer = call i32 @llvm.amdgcn.atomic.dec.i32(i32 %address, i32 1)
  ret void
}
