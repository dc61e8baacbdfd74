define <8 x float> @by_immediates(<8 x float> %a, <8 x float> %b, <4 x float> %half, i8 %mask) {
  %c = call <8 x float> @llvm.x86.avx.vpermil.ps.256(<8 x float> %a, i8 27)
  %d = call <8 x float> @llvm.x86.avx.blend.ps.256(<8 x float> %c, <8 x float> %b, i32 5)
  %e = call <8 x float> @llvm.x86.avx.vperm2f128.ps.256(<8 x float> %d, <8 x float> %b, i8 -125)
  %f = call <8 x float> @llvm.x86.avx.vinsertf128.ps.256(<8 x float> %e, <4 x float> %half, i8 1)
  %g = call <8 x float> @llvm.x86.avx512.mask.shuf.ps.256(<8 x float> %f, <8 x float> %a, i32 22, <8 x float> %b, i8 %mask)
  %h = call <8 x float> @llvm.x86.avx512.mask.shuf.f32x4.256(<8 x float> %g, <8 x float> %a, i32 1, <8 x float> %b, i8 -1)
  %i = call <8 x float> @llvm.x86.avx512.mask.unpckh.ps.256(<8 x float> %h, <8 x float> %a, <8 x float> %b, i8 -1)
  ret <8 x float> %i
}

; A name that is taken gets a number.
define <2 x i64> @by_bytes(<2 x i64> %cast) {
  %left = call <2 x i64> @llvm.x86.sse2.psll.dq(<2 x i64> %cast, i32 24)
  %right = call <2 x i64> @llvm.x86.sse2.psrl.dq.bs(<2 x i64> %left, i32 5)
  ret <2 x i64> %right
}
