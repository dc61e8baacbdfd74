; Garbage collection.
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)

; ---
define void @f() {
  %a = alloca ptr
  call void @llvm.gcroot(ptr %a, ptr null)
; ^ error[intrinsic-use]: `llvm.gcroot` needs a function that names its `gc`
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %a = alloca i8
  call void @llvm.gcroot(ptr %a, ptr null)
; ^ error[intrinsic-argument]: a root that is not a pointer needs a description, so argument 2 cannot be `null`
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr null, i32 0, i32 0, i32 0, i32 0)
; ^ error[bad-statepoint]: the callee of a statepoint needs its function type in `elementtype`
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 -1, ptr elementtype(void ()) null, i32 0, i32 0, i32 0, i32 0)
; ^ error[bad-statepoint]: the number of bytes to patch cannot be negative
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 0, i32 4, i32 0, i32 0)
; ^ error[bad-statepoint]: the flags of a statepoint must be from 0 to 3
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 1, i32 0, i8 0, i32 0, i32 0)
; ^ error[bad-statepoint]: the statepoint says that it passes 1 arguments, but its callee takes 0
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (i16)) null, i32 1, i32 0, i8 0, i32 0, i32 0)
; ^ error[bad-statepoint]: argument 6 must be `i16`, as the callee takes that
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 0, i32 0, i32 0, i32 1, i8 0)
; ^ error[bad-statepoint]: the 0 arguments that a statepoint passes must be followed by just two zeros
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 0, i32 0, i32 0, i32 0) memory(read)
; ^ error[bad-statepoint]: a statepoint may move any object, so its `memory` cannot be narrowed so far
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 0, i32 0, i32 0, i32 0)
; ^ the statepoint
  %u = freeze token %t
; ^ error[bad-statepoint]: only `gc.result` and `gc.relocate` can use the token of a statepoint
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i8 ()) null, i32 0, i32 0, i32 0, i32 0)
  call i16 @llvm.experimental.gc.result(token %t)
; ^ error[bad-statepoint]: the statepoint's callee returns `i8`, not `i16`
  ret void
}

; ---
define void @f() gc "statepoint-example" {
  call ptr addrspace(1) @llvm.experimental.gc.relocate(token none, i32 0, i32 0)
; ^ error[bad-statepoint]: the token must come from a statepoint
  ret void
}

; ---
define void @f(ptr addrspace(1) %p) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p) ]
  call ptr addrspace(1) @llvm.experimental.gc.relocate(token %t, i32 0, i32 1)
; ^ error[bad-statepoint]: argument 3 must be below 1, the number of live values
  ret void
}

; ---
define void @f(ptr addrspace(1) %p) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p) ]
  call ptr @llvm.experimental.gc.relocate(token %t, i32 0, i32 0)
; ^ error[bad-statepoint]: relocating `ptr addrspace(1)` cannot give `ptr`
  ret void
}

; ---
define void @f(ptr %p) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr %p) ]
  call ptr @llvm.experimental.gc.relocate(token %t, i32 0, i32 0)
; ^ error[bad-statepoint]: this collector moves only pointers of address space 1
  ret void
}

; ---
declare ptr @llvm.experimental.gc.get.pointer.base.p0.p1(ptr addrspace(1))
; ^ error[intrinsic-signature]: this intrinsic takes one pointer, and gives its base or its offset from that
