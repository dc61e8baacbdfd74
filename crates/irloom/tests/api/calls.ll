declare void @log()

define void @main(ptr %hook) personality ptr null !dbg !3 {
  call void @log(), !dbg !7
  call void %hook()
  call void asm "nop", ""()
  invoke void dso_local_equivalent @log() to label %done unwind label %failed
done:
  ret void
failed:
  %caught = landingpad i8 cleanup
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "main.c", directory: "/src")
!3 = distinct !DISubprogram(name: "main", file: !2, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DIFile(filename: "warn.h", directory: "/src")
!5 = distinct !DISubprogram(name: "warn", file: !4, spFlags: DISPFlagDefinition, unit: !1)
!6 = distinct !DILexicalBlock(scope: !5, file: !4)
!7 = !DILocation(line: 3, column: 5, scope: !6, inlinedAt: !8)
!8 = distinct !DILocation(line: 20, column: 1, scope: !3)
