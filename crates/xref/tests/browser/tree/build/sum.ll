; The sum of the squares of some values.
source_filename = "src/sum.c"

define i32 @sum(ptr %values, i32 %count) #0 !dbg !3 {
entry:
  %empty = icmp sle i32 %count, 0, !dbg !5
  br i1 %empty, label %done, label %loop, !dbg !5

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %added, %loop ]
  %place = getelementptr i32, ptr %values, i32 %i, !dbg !6
  %value = load i32, ptr %place, align 4, !dbg !6
  %squared = call i32 @square(i32 %value), !dbg !6
  %added = add nsw i32 %total, %squared, !dbg !6
  %next = add nuw nsw i32 %i, 1, !dbg !5
  %more = icmp slt i32 %next, %count, !dbg !5
  br i1 %more, label %loop, label %done, !dbg !5

done:
  %result = phi i32 [ 0, %entry ], [ %added, %loop ]
  ret i32 %result, !dbg !7
}

define i32 @_ZN4math5twiceEi(i32 %value) {
  %result = shl i32 %value, 1
  ret i32 %result
}

declare i32 @square(i32)

attributes #0 = { nounwind "frame-pointer"="all" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "src/sum.c", directory: "/built/elsewhere")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "sum", scope: !1, file: !1, line: 4, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 6, column: 3, scope: !3)
!6 = !DILocation(line: 7, column: 11, scope: !3)
!7 = !DILocation(line: 8, column: 3, scope: !3)
