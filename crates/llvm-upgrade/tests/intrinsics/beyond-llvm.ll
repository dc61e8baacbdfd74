; LLVM 22 refuses these, which earlier releases wrote.
define i1 @resumed(ptr %frame) {
  %resumed = call i1 @llvm.coro.end(ptr %frame, i1 true, token none)
  ret i1 %resumed
}

define i32 @exclusive(i16* %p) {
  %value = tail call i32 @llvm.arm.ldrex.p0i16(i16* %p)
  ret i32 %value
}

declare i32 @llvm.arm.ldrex.p0i16(i16*)

define <8 x i64> @broadcast(i64 %n) {
  %all = call <8 x i64> @llvm.x86.avx512.pbroadcastq.i64.512(i64 %n)
  ret <8 x i64> %all
}
