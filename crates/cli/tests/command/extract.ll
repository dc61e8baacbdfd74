$_ZN4loom5weaveEi = comdat any
$pair = comdat any

@text = private constant [3 x i8] c"hi\00"
@count = internal global i32 0, !dbg !5
@labels = internal constant [1 x ptr] [ptr blockaddress(@jumps, %there)]
@unused = global i32 1
@llvm.used = appending global [1 x ptr] [ptr @unused], section "llvm.metadata"

@other_name = alias void (), ptr @helper
@other_count = alias i32, ptr @count

define internal void @top() !dbg !3 {
  call void @other_name(), !dbg !4
  call void @helper(), !dbg !4
  store ptr @text, ptr @other_count
  ret void
}

define internal void @helper() {
  store i32 1, ptr @count
  ret void
}

define void @jumps(ptr %to) {
  indirectbr ptr %to, [label %there]
there:
  ret void
}

define ptr @table() {
  ret ptr @labels
}

define linkonce_odr void @_ZN4loom5weaveEi(i32 %n) comdat {
  ret void
}

define linkonce_odr void @_ZN4loom5weaveEv() comdat($pair) {
  ret void
}

define linkonce_odr void @pair() comdat {
  ret void
}

define void @_ZN4loom4spin17h0123456789abcdefE() {
  ret void
}

define void @_RNvC4loom4card() {
  ret void
}

define i8 @broken() {
  ret void
}

declare void @elsewhere()

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !{!5})
!1 = !DIFile(filename: "loom.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "top", file: !1, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
!6 = distinct !DIGlobalVariable(name: "count", scope: !0, type: !7, isLocal: true, isDefinition: true)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
