define <4 x i32> @integers(<4 x i32> %a, <4 x i32> %b, i8 %mask, i32 %n) {
  %max = call <4 x i32> @llvm.x86.sse41.pmaxud(<4 x i32> %a, <4 x i32> %b)
  %sum = call <4 x i32> @llvm.x86.avx512.mask.padd.d.128(<4 x i32> %max, <4 x i32> %b, <4 x i32> %a, i8 %mask)
  %all = call <4 x i32> @llvm.x86.avx512.mask.pandn.d.128(<4 x i32> %sum, <4 x i32> %b, <4 x i32> %a, i8 -1)
  %turned = call <4 x i32> @llvm.x86.avx512.prol.d.128(<4 x i32> %all, i32 %n)
  %shifted = call <4 x i32> @llvm.x86.avx512.mask.psll.di.128(<4 x i32> %turned, i32 3, <4 x i32> %a, i8 %mask)
  %dot = call <4 x i32> @llvm.x86.avx512.vpdpbusd.128(<4 x i32> %shifted, <4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %dot
}

define <4 x float> @floats(<4 x float> %a, <4 x float> %b, <4 x i32> %n, i8 %mask) {
  %c = call <4 x float> @llvm.x86.sse2.cvtdq2ps(<4 x i32> %n)
  %d = call <4 x float> @llvm.x86.fma.vfnmsub.ps(<4 x float> %a, <4 x float> %b, <4 x float> %c)
  %e = call <4 x float> @llvm.x86.avx512.mask3.vfmsub.ss(<4 x float> %a, <4 x float> %b, <4 x float> %d, i8 %mask, i32 8)
  %f = call <4 x float> @llvm.x86.avx512.maskz.vfmaddsub.ps.128(<4 x float> %a, <4 x float> %b, <4 x float> %e, i8 %mask)
  ret <4 x float> %f
}

define i16 @masks(<2 x i64> %a, <2 x i64> %b, i8 %mask, i16 %k) {
  %below = call i8 @llvm.x86.avx512.mask.ucmp.q.128(<2 x i64> %a, <2 x i64> %b, i32 1, i8 %mask)
  %wide = zext i8 %below to i16
  %both = call i16 @llvm.x86.avx512.kunpck.bw(i16 %wide, i16 %k)
  ret i16 %both
}
