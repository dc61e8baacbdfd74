define <2 x i64> @mve(i32 %n, <2 x i64> %addresses) {
  %lanes = call <4 x i1> @llvm.arm.mve.vctp64(i32 %n)
  %loaded = call <2 x i64> @llvm.arm.mve.vldr.gather.base.predicated.v2i64.v2i64.v4i1(<2 x i64> %addresses, i32 8, <4 x i1> %lanes)
  ret <2 x i64> %loaded
}

define <2 x float> @neon(<8 x i8> %a, <2 x float> %sum) {
  %zeros = tail call <8 x i8> @llvm.arm.neon.vclz.v8i8(<8 x i8> %a)
  %more = tail call <8 x i8> @llvm.arm.neon.vqaddu.v8i8(<8 x i8> %a, <8 x i8> %zeros)
  %dot = call <2 x float> @llvm.aarch64.neon.bfdot.v2f32.v8i8(<2 x float> %sum, <8 x i8> %a, <8 x i8> %more)
  ret <2 x float> %dot
}

define <vscale x 4 x i32> @sve(<vscale x 4 x i1> %active, ptr %p) {
  %pair = call <vscale x 8 x i32> @llvm.aarch64.sve.ld2.nxv8i32(<vscale x 4 x i1> %active, ptr %p)
  %second = call <vscale x 4 x i32> @llvm.aarch64.sve.tuple.get.nxv4i32.nxv8i32(<vscale x 8 x i32> %pair, i32 1)
  ret <vscale x 4 x i32> %second
}

declare <2 x i64> @llvm.arm.mve.vldr.gather.base.predicated.v2i64.v2i64.v4i1(<2 x i64>, i32, <4 x i1>)
