source_filename = "sum.c"
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

%pair = type { i8, i64 }

$_ZN4math3sumEPii = comdat any

@greeting = private unnamed_addr constant [3 x i8] c"hi\00", align 1
@table = global [2 x %pair] [%pair { i8 -1, i64 2 }, %pair zeroinitializer], section "tables"
@second = global ptr getelementptr inbounds ([2 x %pair], ptr @table, i64 0, i64 1)
@other = alias i32 (ptr, i32), ptr @_ZN4math3sumEPii

declare void @trace(ptr noundef, ...)

define linkonce_odr noundef i32 @_ZN4math3sumEPii(ptr align 4 captures(none) %items, i32 %count) #0 comdat !dbg !3 {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %address = getelementptr inbounds i32, ptr %items, i32 %i
  %item = load atomic volatile i32, ptr %address syncscope("agent") acquire, align 4, !range !9
  %sum = add nuw nsw i32 %total, %item, !dbg !7
    #dbg_value(i32 %sum, !5, !DIExpression(DW_OP_plus_uconst, 1), !8)
  tail call void (ptr, ...) @trace(ptr nonnull @greeting, i32 %sum) [ "note"(i32 7) ], !dbg !8
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done

done:
  ret i32 %sum
}

define i32 @main() {
  %1 = call i32 @_ZN4math3sumEPii(ptr @table, i32 2)
  switch i32 %1, label %2 [ i32 3, label %3 ]
2:
  ret i32 1
3:
  ret i32 0
}

attributes #0 = { nounwind memory(argmem: read) "target-cpu"="x86-64" }

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "sum.c", directory: "/src")
!3 = distinct !DISubprogram(name: "sum", file: !2, line: 3, type: !10, spFlags: DISPFlagDefinition, unit: !1)
!4 = distinct !DISubprogram(name: "plus", file: !2, line: 1, type: !10, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocalVariable(name: "total", scope: !3, type: !6)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DILocation(line: 1, column: 30, scope: !4, inlinedAt: !8)
!8 = !DILocation(line: 5, column: 9, scope: !3)
!9 = !{i32 0, i32 100}
!10 = !DISubroutineType(types: !{})
