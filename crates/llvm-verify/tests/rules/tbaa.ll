; Type-based alias analysis.
!90 = !{!"root"}
!91 = !{!"int", !90, i64 0}
!92 = !{!"float", !90, i64 0}
!93 = !{!"pair", !91, i64 0, !92, i64 4}
!95 = !{!90, i64 4, !"int"}

; --- valid: a field
define void @f() {
  store i8 0, ptr null, !tbaa !{!93, !92, i64 4}
  ret void
}

; ---
define void @f() {
  fence seq_cst, !tbaa !{!91, !91, i64 0}
; ^ error[metadata-place]: `!tbaa` is for `load`, `store`, `call`, `va_arg`, `atomicrmw`, `cmpxchg`, not for `fence`
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!91, null, i64 0}
; ^ error[bad-tbaa]: an access tag starts with two nodes, the base type and the access type
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!91, !91, i64 0, i64 2}
; ^ error[bad-tbaa]: whether the memory is constant must be 0 or 1
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!93, !93, i64 0}
; ^ error[bad-tbaa]: the access type must be a scalar whose parents lead to a root
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!93, !92, i64 0}
; ^ error[bad-tbaa]: the access type does not lie at this offset in the base type
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!93, !92, i64 5}
; ^ error[bad-tbaa]: the offset of this access points into the middle of a scalar
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!93, !92, i32 4}
; ^ error[bad-tbaa]: the offset of this access is not as wide as those of its types
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!{!"s", !91, i64 4, !92, i64 0}, !91, i64 4}
; ^ error[bad-tbaa]: the fields of a type must be in the order of their offsets
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!{!"s", !91, i64 4, !92}, !91, i64 4}
; ^ error[bad-tbaa]: each field of this type must have 2 operands
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!{!"s", !91, i64 4, !92, i64 8}, !91, i64 0}
; ^ error[bad-tbaa]: the offset of this access lies before the first field
; ^ used here
  ret void
}

; ---
!0 = !{!"s", !0, i64 0, !91, i64 4}
define void @f() {
  store i8 0, ptr null, !tbaa !{!0, !91, i64 0}
; ^ error[bad-tbaa]: the types on the way to this access contain each other
; ^ used here
  ret void
}

; --- valid: the sized form
define void @f() {
  store i8 0, ptr null, !tbaa !{!{!90, i64 8, !"s", !95, i64 4, i64 4}, !95, i64 4, i64 4}
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !tbaa !{!95, !95, i64 0}
; ^ error[bad-tbaa]: this access tag must have 4 or 5 operands
; ^ used here
  ret void
}
