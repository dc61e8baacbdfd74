; Debug info that LLVM does not read.

; ---
define void @f() !dbg !{} { ret void }
; ^ error[debug-version]: LLVM drops debug info unless the module flag "Debug Info Version" is 3

; ---
define void @f(ptr %p) {
  #dbg_declare(ptr %p, !{}, !DIExpression(), !{})
; ^ error[debug-version]: LLVM drops debug info unless the module flag "Debug Info Version" is 3
  ret void
}

; ---
!llvm.dbg.cu = !{}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 2}
; ^ error[debug-version]: this debug info has version 2, and LLVM keeps only version 3

; --- valid: an old version with no debug info
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 2}
