; Attachments, named metadata and module flags.

; ---
define void @f() {
  store i8 0, ptr null, !range !{i8 0, i8 1}
; ^ error[metadata-place]: `!range` is for `load`, `call`, `invoke`, not for `store`
  ret void
}

; ---
define void @f() {
  %a = load i8, ptr null, !range !{i8 0}
; ^ error[bad-range]: a list of ranges holds one or more pairs of bounds, not 1 values
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load i8, ptr null, !range !{i16 0, i16 1}
; ^ error[bad-range]: each bound must be an integer of the type `i8`
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load i8, ptr null, !range !{i8 1, i8 1}
; ^ error[bad-range]: a range cannot start and end at 1
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load i8, ptr null, !range !{i8 0, i8 5, i8 4, i8 9}
; ^ error[bad-range]: two of these ranges overlap
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load i8, ptr null, !range !{i8 0, i8 5, i8 5, i8 9}
; ^ error[bad-range]: two of these ranges touch, and must be written as one
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load i8, ptr null, !range !{i8 6, i8 9, i8 0, i8 5}
; ^ error[bad-range]: the ranges must be in the order of their signed starts
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load i8, ptr null, !range !{i8 0, i8 2, i8 4, i8 6, i8 8, i8 1}
; ^ error[bad-range]: two of these ranges overlap
; ^ used here
  ret void
}

; --- valid: a range that wraps round
define void @f() {
  %a = load i8, ptr null, !range !{i8 0, i8 2, i8 8, i8 -3}
  ret void
}

; ---
define void @f() {
  %a = load i8, ptr null, !noalias.addrspace !{i8 0, i8 1}
; ^ error[bad-range]: each bound must be an integer of the type `i32`
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load i8, ptr null, !nonnull !{}
; ^ error[metadata-place]: `!nonnull` needs a result that is a pointer
  ret void
}

; ---
define void @f() {
  %a = load ptr, ptr null, !nonnull !{i8 0}
; ^ error[bad-metadata]: `!nonnull` must hold nothing
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load ptr, ptr null, !align !{i64 3}
; ^ error[bad-metadata]: `!align` must hold one `i64`, a power of two up to 2^32
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load ptr, ptr null, !dereferenceable !{i32 4}
; ^ error[bad-metadata]: `!dereferenceable` must hold one `i64`
; ^ used here
  ret void
}

; ---
define void @f() {
  %a = load ptr, ptr null, !nofree !{}
; ^ error[metadata-place]: `!nofree` is for `inttoptr`, not for `load`
  ret void
}

; ---
define void @f() {
  %a = add i8 0, 0, !fpmath !{float 1.0}
; ^ error[metadata-place]: `!fpmath` needs a floating-point result
  ret void
}

; ---
define void @f() {
  %a = fadd float 0.0, 0.0, !fpmath !{float -1.0}
; ^ error[bad-metadata]: `!fpmath` must hold one `float`, finite and above zero
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !captures !{!"address"}
; ^ error[metadata-place]: `!captures` needs a store of a pointer
  ret void
}

; ---
define void @f() {
  store ptr null, ptr null, !captures !{!"none"}
; ^ error[bad-metadata]: `!captures` must hold one or more of the words that `captures(…)` takes, as strings
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !llvm.access.group !{!{}}
; ^ error[bad-metadata]: `!llvm.access.group` must hold groups, each a `distinct !{}`
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !annotation !{}
; ^ error[bad-metadata]: `!annotation` must hold one or more strings or tuples of strings
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !mmra !{!"a"}
; ^ error[bad-metadata]: `!mmra` must hold two strings, or a list of such pairs
; ^ used here
  ret void
}

; ---
define void @f() {
  call void null() memory(none), !mmra !{!"a", !"b"}
; ^ error[metadata-place]: `!mmra` needs an instruction that touches memory
  ret void
}

; ---
define void @f() {
  call void null(), !callsite !{}
; ^ error[bad-metadata]: `!callsite` must hold one or more integers
; ^ used here
  ret void
}

; ---
define void @f() {
  call void null(), !memprof !{!{!{i64 1}, !"cold", !{i64 1}}}
; ^ error[bad-metadata]: `!memprof` must hold one or more nodes, each with a stack of integers, a string, and any pairs of integers
; ^ used here
  ret void
}

; ---
define void @f() {
  call void null(), !callee_type !{!{i64 0, !"a"}}
; ^ error[bad-metadata]: `!callee_type` must hold nodes like `!{i64 0, !"TYPE.generalized"}`
; ^ used here
  ret void
}

; ---
define void @f() {
  call void null(), !alloc_token !{!"a"}
; ^ error[bad-metadata]: `!alloc_token` must hold a string and an integer
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !noalias !{!"a"}
; ^ error[bad-alias-scope]: a list of alias scopes holds only nodes
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !noalias !{!{!"scope"}}
; ^ error[bad-alias-scope]: an alias scope holds a name or itself, its domain, and perhaps a description
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !alias.scope !{!{!"scope", !{i8 0}}}
; ^ error[bad-alias-scope]: an alias domain holds a name or itself, and perhaps a description
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !prof !{!"branch_weights", i32 1}
; ^ error[bad-profile]: `store` does not branch, so it has no weights
; ^ used here
  ret void
}

; ---
define void @f() {
  call void null(), !prof !{!"branch_weights", i32 1, i32 2}
; ^ error[bad-profile]: this `call` has 1 weights, not 2
; ^ used here
  ret void
}

; ---
define void @f() {
  call void null(), !prof !{!"branch_weights", null}
; ^ error[bad-profile]: a branch weight must be an integer
; ^ used here
  ret void
}

; --- valid: weights from a hint
define void @f() {
  call void null(), !prof !{!"branch_weights", !"expected", i32 1}
  ret void
}

; ---
define void @f() {
  call void null(), !prof !{!"VP", i32 3, i64 1, i64 1, i64 1}
; ^ error[bad-profile]: the kind of a value profile is from 0 to 2
; ^ used here
  ret void
}

; ---
define void @f() {
  call void null(), !prof !{!"VP", i32 0, i64 1}
; ^ error[bad-profile]: a value profile holds its kind, a total, and pairs of a value and its count
; ^ used here
  ret void
}

; ---
define void @f() {
  store i8 0, ptr null, !prof !{!"VP", i32 0, i64 1, i64 1, i64 1}
; ^ error[bad-profile]: a value profile of kind 0 is only for calls
; ^ used here
  ret void
}

; ---
define void @f() {
  call void null(), !prof !{!"guess"}
; ^ error[bad-profile]: an instruction's `!prof` starts with !"branch_weights", !"VP" or !"unknown"
; ^ used here
  ret void
}

; ---
define void @f() {
  call void null(), !llvm.loop !{!{!"llvm.loop.estimated_trip_count", i64 1}}
; ^ error[bad-metadata]: an estimated trip count is one integer of at most 32 bits
  ret void
}

; ---
!llvm.ident = !{!0}
; ^ listed here
!0 = !{i8 0}
; ^ error[bad-metadata]: an entry of `!llvm.ident` holds one string

; ---
!llvm.errno.tbaa = !{}
; ^ error[bad-tbaa]: `!llvm.errno.tbaa` needs one or more access tags

; ---
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"a"}
; ^ error[bad-module-flag]: a module flag holds a behaviour, a name and a value

; ---
!llvm.module.flags = !{!0}
!0 = !{i32 9, !"a", i32 0}
; ^ error[bad-module-flag]: the behaviour of a module flag is an integer from 1 to 8

; ---
!llvm.module.flags = !{!0}
!0 = !{i32 1, i32 0, i32 0}
; ^ error[bad-module-flag]: the name of a module flag is a string

; ---
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"a", i32 0}
; ^ set here too
!1 = !{i32 1, !"a", i32 1}
; ^ error[bad-module-flag]: the module flag "a" is set twice

; ---
!llvm.module.flags = !{!0}
!0 = !{i32 8, !"a", i32 -1}
; ^ error[bad-module-flag]: linking takes the least "a", so it cannot be negative

; ---
!llvm.module.flags = !{!0}
!0 = !{i32 5, !"a", i32 0}
; ^ error[bad-module-flag]: linking appends to "a", so its value must be a node

; ---
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"wchar_size", !"4"}
; ^ error[bad-module-flag]: the value of "wchar_size" must be an integer

; ---
!llvm.module.flags = !{!0}
!0 = !{i32 3, !"a", !{!"b", i32 1}}
; ^ error[bad-module-flag]: this requires the module flag "b", which is not set

; ---
!llvm.module.flags = !{!0, !1}
!0 = !{i32 3, !"a", !{!"b", i32 1}}
; ^ error[bad-module-flag]: this requires another value of "b"
!1 = !{i32 1, !"b", i32 2}
; ^ set here

; ---
!llvm.module.flags = !{!0}
!0 = !{i32 5, !"CG Profile", !{!{null, null, null}}}
; ^ error[bad-module-flag]: each edge of "CG Profile" holds two functions or `null`s, and a count

; ---
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"aarch64-elf-pauthabi-version", i32 1}
; ^ error[bad-module-flag]: "aarch64-elf-pauthabi-platform" and "aarch64-elf-pauthabi-version" can only be set together
