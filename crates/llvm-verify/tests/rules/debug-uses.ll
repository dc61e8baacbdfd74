; Debug info on globals and instructions.
!llvm.module.flags = !{!99}
!llvm.dbg.cu = !{!90}
!90 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a.c", directory: ""))
!91 = distinct !DISubprogram(name: "f", unit: !90, spFlags: DISPFlagDefinition)
!92 = distinct !DISubprogram(name: "g", unit: !90, spFlags: DISPFlagDefinition)
!93 = !DILocation(scope: !91)
!94 = !DILocation(scope: !92)
!95 = !DILocalVariable(name: "a", arg: 1, scope: !91, type: !DIBasicType(size: 32))
!99 = !{i32 2, !"Debug Info Version", i32 3}

; ---
@g = global i8 0, !dbg !91
; ^ error[debug-attachment]: the `!dbg` of a variable must be a `!DIGlobalVariableExpression`

; ---
declare !dbg !91 void @f()
; ^ error[debug-attachment]: the `!dbg` of a declaration cannot be `distinct`

; ---
define void @f() !dbg !{} { ret void }
; ^ error[debug-attachment]: the `!dbg` of a definition must be a `distinct !DISubprogram`

; ---
define void @f() !dbg !91 { ret void }
; ^ the other function
define void @g() !dbg !91 { ret void }
; ^ error[debug-attachment]: two functions cannot share a `!DISubprogram`

; ---
define void @f() !dbg !91 {
  ret void, !dbg !{}
; ^ error[debug-attachment]: the `!dbg` of an instruction must be a `!DILocation`
}

; ---
define void @f() !dbg !91 {
  ret void, !dbg !94
; ^ error[debug-location]: this source location lies in another function
}

; --- valid: inlined code
define void @f() !dbg !91 {
  ret void, !dbg !DILocation(scope: !92, inlinedAt: !93)
}

; ---
define void @f() !dbg !91 {
  ret void, !llvm.loop !{null, !94}
; ^ error[debug-location]: this source location lies in another function
}

; ---
define void @f() !dbg !91 {
  ret void, !mine !{!93}
; ^ error[debug-location]: a `!DILocation` cannot stand in this kind of attachment
}

; ---
define void @f() !dbg !91 {
  ret void, !dbg !DILocation(scope: !91, atomGroup: 1, atomRank: 1)
; ^ error[debug-location]: an `atomGroup:` needs a subprogram that has `keyInstructions: true`
}

; ---
define void @f() !dbg !91 {
  call void @f()
; ^ error[debug-location]: caller and callee both have debug info, so this call needs a `!dbg`
  ret void
}

; ---
define void @f() !dbg !91 {
  ret void, !DIAssignID !0
; ^ error[debug-attachment]: `!DIAssignID` is for `alloca`, `store` and calls of intrinsics
}
!0 = distinct !DIAssignID()

; --- valid: intrinsics that assign
define void @f() !dbg !91 {
  call void @llvm.memset(ptr null, i8 0, i32 0, i1 false), !DIAssignID !0
  call void @llvm.masked.store(<1 x i8> poison, ptr null, <1 x i1> poison), !DIAssignID !0
  ret void
}
!0 = distinct !DIAssignID()

; ---
define void @f() !dbg !91 {
  #dbg_assign(i32 0, !95, !DIExpression(), !0, ptr null, !DIExpression(), !93)
; ^ error[debug-record]: a `#dbg_assign` must be in the function of the instruction that it describes
  ret void
}
define void @g() {
  store i8 0, ptr null, !DIAssignID !0
; ^ the instruction
  ret void
}
!0 = distinct !DIAssignID()

; ---
define void @f() !dbg !91 {
  #dbg_value(!"a", !95, !DIExpression(), !93)
; ^ error[debug-record]: a debug record describes a value, or `!{}` for one that is gone
  ret void
}

; ---
define void @f() !dbg !91 {
  #dbg_value(i32 0, !91, !DIExpression(), !93)
; ^ error[debug-record]: the variable of a debug record must be a `!DILocalVariable`
  ret void
}

; ---
define void @f() !dbg !91 {
  #dbg_declare(float 0.0, !95, !DIExpression(), !93)
; ^ error[debug-record]: `#dbg_declare` takes an address, not `float`
  ret void
}

; --- valid: a value that is declared
define void @f() !dbg !91 {
  #dbg_declare_value(float 0.0, !95, !DIExpression(), !93)
  ret void
}

; ---
define void @f() !dbg !91 {
  #dbg_value(i32 0, !95, !DIExpression(), !DILocation(scope: !92, inlinedAt: !93))
; ^ error[debug-record]: the source location of a debug record must lie in the subprogram of what it describes
  ret void
}

; ---
define void @f() !dbg !91 {
  #dbg_value(i32 0, !95, !DIExpression(DW_OP_LLVM_fragment, 16, 32), !93)
; ^ error[debug-expression]: a fragment of 32 bits at 16 runs past its variable of 32
  ret void
}

; ---
define void @f() !dbg !91 {
  #dbg_value(i32 0, !95, !DIExpression(DW_OP_LLVM_entry_value, 1), !93)
; ^ error[debug-expression]: before code generation, only a `swiftasync` parameter has an entry value
  ret void
}

; ---
define void @f() !dbg !91 {
  #dbg_value(i32 0, !95, !DIExpression(), !93)
; ^ the other
  #dbg_value(i32 0, !DILocalVariable(name: "b", arg: 1, scope: !91), !DIExpression(), !93)
; ^ error[debug-record]: two variables both say that they are parameter 1
  ret void
}

; ---
define void @f() !dbg !91 {
  #dbg_label(!95, !93)
; ^ error[debug-record]: the label of a debug record must be a `!DILabel`
  ret void
}

; ---
define void @f() !dbg !91 {
entry:
  br label %a
a:
  #dbg_value(i32 0, !95, !DIExpression(), !93)
; ^ error[bad-phi]: a debug record cannot stand before a phi
  %p = phi i8 [ 0, %entry ]
  ret void
}
