define i64 @accesses(ptr %p, <2 x i64> %v, i8 %mask) {
  %a = call <2 x i64> @llvm.x86.sse41.movntdqa(ptr %p)
  %b = call <2 x i64> @llvm.x86.avx512.mask.load.q.128(ptr %p, <2 x i64> %a, i8 %mask)
  call void @llvm.x86.avx512.mask.storeu.q.128(ptr %p, <2 x i64> %b, i8 -1)
  call void @llvm.x86.avx512.mask.compress.store.q.128(ptr %p, <2 x i64> %v, i8 %mask)
  %c = call <4 x i64> @llvm.x86.avx2.vbroadcasti128(ptr %p)
  %time = call i64 @llvm.x86.rdtscp(ptr %p)
  %carry = call i8 @llvm.x86.addcarry.u64(i8 0, i64 %time, i64 1, ptr %p)
  %sum = call i64 @llvm.x86.sse42.crc32.64.8(i64 %time, i8 %carry)
  ret i64 %sum
}
