; Stack space, addresses, accesses and atomics.

; ---
%t = type opaque
define void @f() {
  %a = alloca %t
; ^ error[unsized-type]: `alloca` needs a type that has a size, and `%t` has none
  ret void
}

; ---
define void @f() {
  %a = alloca i8, float 1.0
; ^ error[operand-type]: the count of `alloca` must be an integer, not `float`
  ret void
}

; ---
define void @f() {
  %a = alloca target("amdgcn.named.barrier", 0)
; ^ error[bad-alloca]: `target("amdgcn.named.barrier", 0)` holds a target type that cannot lie on the stack
  ret void
}

; ---
target triple = "amdgcn-amd-amdhsa"
define void @f() {
  %a = alloca i8, addrspace(0)
; ^ error[bad-alloca]: on AMDGPU the stack is in address space 5, not 0
  ret void
}

; ---
define void @f() {
  %a = load i8, i64 0
; ^ error[operand-type]: the address of `load` must be a pointer, not `i64`
  ret void
}

; ---
define void @f() {
  store token none, ptr null
; ^ error[unsized-type]: `store` needs a type that has a size, and `token` has none
  ret void
}

; ---
define void @f() {
  %a = getelementptr i8, i64 0, i64 1
; ^ error[operand-type]: `getelementptr` starts from a pointer, not from `i64`
  ret void
}

; ---
define void @f() {
  %a = getelementptr i8, ptr null, float 1.0
; ^ error[bad-index]: an index must be an integer, not `float`
  ret void
}

; ---
define void @f() {
  %a = getelementptr { i8 }, ptr null, i32 0, i32 1
; ^ error[bad-index]: index 2 reaches no member of `{ i8 }`
  ret void
}

; ---
define void @f() {
  %a = getelementptr { i8 }, ptr null, i32 0, i64 0
; ^ error[bad-index]: index 2 reaches no member of `{ i8 }`
  ret void
}

; ---
define void @f() {
  %a = getelementptr i8, <2 x ptr> poison, <4 x i64> poison
; ^ error[bad-index]: `<2 x ptr>` and `<4 x i64>` differ in length
  ret void
}

; ---
define void @f() {
  %a = getelementptr { <vscale x 1 x i8> }, ptr null, i32 1
; ^ error[bad-index]: the fields of `{ <vscale x 1 x i8> }` have no fixed offsets
  ret void
}

; ---
define void @f() {
  %a = load atomic i8, ptr null release, align 1
; ^ error[bad-atomic]: a `load` cannot be `release`
  ret void
}

; ---
define void @f() {
  store atomic i8 0, ptr null acq_rel, align 1
; ^ error[bad-atomic]: a `store` cannot be `acq_rel`
  ret void
}

; ---
define void @f() {
  %a = load atomic { i8 }, ptr null acquire, align 1
; ^ error[bad-atomic]: an atomic access takes numbers and pointers, not `{ i8 }`
  ret void
}

; ---
define void @f() {
  %a = load atomic i24, ptr null acquire, align 1
; ^ error[bad-atomic]: an atomic access must be a power of two bytes wide, not 24 bits
  ret void
}

; ---
define void @f() {
  fence monotonic
; ^ error[bad-atomic]: `fence` cannot be `monotonic`
  ret void
}

; ---
define void @f() {
  %a = cmpxchg ptr null, i8 0, i8 1 seq_cst release
; ^ error[bad-atomic]: a `cmpxchg` that fails only reads, so that ordering cannot be `release`
  ret void
}

; ---
define void @f() {
  %a = cmpxchg ptr null, float 0.0, float 1.0 seq_cst seq_cst
; ^ error[bad-atomic]: `cmpxchg` works on an integer or a pointer, not on `float`
  ret void
}

; ---
define void @f() {
  %a = atomicrmw add ptr null, i8 1 unordered
; ^ error[bad-atomic]: `atomicrmw` cannot be `unordered`
  ret void
}

; ---
define void @f() {
  %a = atomicrmw fadd ptr null, i8 1 seq_cst
; ^ error[bad-atomic]: `atomicrmw fadd` works on a floating-point value or a fixed vector of them, not on `i8`
  ret void
}

; ---
define void @f() {
  %a = alloca swifterror i8
; ^ error[bad-swifterror]: a `swifterror` slot holds just one pointer
  ret void
}

; ---
define void @f() {
  %a = alloca swifterror ptr
; ^ the slot
  store ptr %a, ptr null
; ^ error[bad-swifterror]: a `swifterror` slot can only be loaded from, stored to or passed on
  ret void
}

; ---
define void @f(ptr swifterror %a) {
  call void null(ptr %a)
; ^ error[bad-swifterror]: argument 1 is a `swifterror` slot, and must be marked so
  ret void
}

; ---
define void @f(ptr %a) {
  call void null(ptr swifterror %a)
; ^ error[bad-swifterror]: argument 1 must be a `swifterror` alloca or parameter
  ret void
}
