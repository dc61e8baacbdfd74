; The types of operands.

; ---
define void @f() {
  %a = add float 1.0, 1.0
; ^ error[operand-type]: `add` works on integers, not on `float`
  ret void
}

; ---
define void @f() {
  %a = fneg i8 1
; ^ error[operand-type]: `fneg` works on floating-point values, not on `i8`
  ret void
}

; ---
define void @f() {
  %a = icmp eq float 1.0, 1.0
; ^ error[operand-type]: `icmp` works on integers and pointers, not on `float`
  ret void
}

; ---
define void @f() {
  %a = fcmp oeq i8 1, 1
; ^ error[operand-type]: `fcmp` works on floating-point values, not on `i8`
  ret void
}

; ---
define void @f() {
  %a = trunc i8 1 to i16
; ^ error[bad-cast]: `trunc` cannot turn `i8` into `i16`: it makes integers narrower
  ret void
}

; ---
define void @f() {
  %a = zext <2 x i8> poison to <4 x i16>
; ^ error[bad-cast]: `zext` cannot turn `<2 x i8>` into `<4 x i16>`: it keeps the number of elements
  ret void
}

; ---
define void @f() {
  %a = bitcast ptr null to i64
; ^ error[bad-cast]: `bitcast` cannot turn `ptr` into `i64`: it keeps the size, takes no aggregates, and turns pointers only into pointers of their address space
  ret void
}

; ---
define void @f() {
  %a = addrspacecast ptr null to ptr
; ^ error[bad-cast]: `addrspacecast` cannot turn `ptr` into `ptr`: it moves pointers to another address space
  ret void
}

; ---
define void @f() {
  %a = ptrtoaddr ptr null to i32
; ^ error[bad-cast]: `ptrtoaddr` must give the address at its full width, which is 64 bits
  ret void
}

; ---
define void @f() {
  %a = select i1 true, i8 1, i16 1
; ^ error[operand-type]: `select` needs values of one type, not `i8` and `i16`
  ret void
}

; ---
define void @f() {
  %a = select <2 x i1> poison, i8 1, i8 1
; ^ error[operand-type]: a condition of `<2 x i1>` cannot select `i8`
  ret void
}

; ---
define void @f() {
  %a = select i1 true, token none, token none
; ^ error[operand-type]: `select` cannot choose between tokens
  ret void
}

; ---
define void @f() {
  %a = select fast i1 true, i8 1, i8 1
; ^ error[bad-flags]: fast-math flags need a floating-point result, not `i8`
  ret void
}

; ---
define void @f() {
  %a = extractelement i8 1, i32 0
; ^ error[operand-type]: `extractelement` works on a vector, not on `i8`
  ret void
}

; ---
define void @f() {
  %a = extractelement <2 x i8> poison, float 0.0
; ^ error[bad-index]: the index of `extractelement` must be an integer, not `float`
  ret void
}

; ---
define void @f() {
  %a = insertelement <2 x i8> poison, i16 1, i32 0
; ^ error[operand-type]: `i16` cannot be an element of `<2 x i8>`
  ret void
}

; ---
define void @f() {
  %a = shufflevector <2 x i8> poison, <2 x i8> poison, <2 x i32> <i32 0, i32 4>
; ^ error[bad-index]: each element of the mask must be below 4, or `poison`
  ret void
}

; ---
define void @f() {
  %a = shufflevector <2 x i8> poison, <2 x i8> poison, <2 x i64> poison
; ^ error[operand-type]: `<2 x i64>` cannot be the mask for `<2 x i8>`
  ret void
}

; ---
define void @f(<2 x i32> %m) {
  %a = shufflevector <2 x i8> poison, <2 x i8> poison, <2 x i32> %m
; ^ error[bad-index]: the mask of `shufflevector` must be a constant vector
  ret void
}

; ---
define void @f() {
  %a = shufflevector <vscale x 2 x i8> poison, <vscale x 2 x i8> poison, <vscale x 2 x i32> splat (i32 1)
; ^ error[bad-index]: the mask for scalable vectors must be `zeroinitializer`, `undef` or `poison`
  ret void
}
