; As LLVM 3.4 wrote it. `irloom dis` prints it as LLVM 22 would.
%pair = type { i32, i32 }

define i32 @second(%pair* nocapture %p) readonly {
  %field = getelementptr inbounds %pair* %p, i64 0, i32 1
  %value = load i32* %field, !range !0
  ret i32 %value
}

!0 = metadata !{i32 0, i32 10}
