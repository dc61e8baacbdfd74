; Attributes of parameters, results and functions.

; ---
declare void @f(i8 nonnull)
; ^ error[attribute-type]: `nonnull` is for a pointer, but parameter 1 is `i8`

; ---
declare signext ptr @f()
; ^ error[attribute-type]: `signext` is for an integer, but the result is `ptr`

; ---
declare noundef void @f()
; ^ error[attribute-type]: `noundef` is for a value, but the result is `void`

; ---
declare void @f(i8 align 4)
; ^ error[attribute-type]: `align` is for a pointer or a vector of them, but parameter 1 is `i8`

; ---
declare void @f(i8 nofpclass(nan))
; ^ error[attribute-type]: `nofpclass` is for floating-point values, but parameter 1 is `i8`

; --- valid: floats in arrays and structs
declare void @f([2 x <2 x float>] nofpclass(nan), { half, half } nofpclass(inf))

; ---
declare void @f(i8 range(i16 0, 1))
; ^ error[attribute-type]: a `range` of `i16` cannot stand on `i8`

; ---
declare void @f(i8 zeroext signext)
; ^ error[attribute-conflict]: parameter 1 cannot be both `signext` and `zeroext`

; ---
declare void @f(ptr byval(i8) inreg)
; ^ error[attribute-conflict]: parameter 1 cannot be both `byval` and `inreg`

; --- valid: a result in a register
declare void @f(ptr sret(i8) inreg)

; ---
declare void @f(ptr readonly writable)
; ^ error[attribute-conflict]: parameter 1 cannot be both `readonly` and `writable`

; ---
%t = type opaque
declare void @f(ptr byval(%t))
; ^ error[unsized-type]: `byval` needs a type that has a size, and `%t` has none

; ---
declare void @f(ptr byref([4294967296 x i8]))
; ^ error[attribute-value]: a `byref` argument must be smaller than 4 GiB

; ---
declare void @f(ptr byval(target("amdgcn.named.barrier", 0)))
; ^ error[attribute-value]: `target("amdgcn.named.barrier", 0)` holds a target type that cannot be copied to the stack

; ---
declare void @f(i8 immarg)
; ^ error[attribute-position]: `immarg` is only for intrinsics

; ---
declare void @llvm.mine(i8 immarg noundef)
; ^ error[attribute-conflict]: parameter 1 is `immarg`, so its only other attribute can be `range`

; ---
declare void @llvm.mine(ptr elementtype(i8))
; ^ error[attribute-position]: `elementtype` is only for calls

; ---
declare void @f(ptr nest, ptr nest)
; ^ error[attribute-conflict]: only one parameter can be `nest`

; ---
declare void @f(i8, i8, ptr sret(i8))
; ^ error[attribute-position]: only the first or second fixed parameter can be `sret`

; ---
declare void @f(ptr inalloca(i8), i8)
; ^ error[attribute-position]: only the last parameter can be `inalloca`

; ---
declare i8 @f(i16 returned)
; ^ error[attribute-type]: a `returned` parameter of type `i16` cannot be the result, which is `i8`

; ---
declare void @f() noinline alwaysinline
; ^ error[attribute-conflict]: a function cannot be both `alwaysinline` and `noinline`

; ---
declare void @f() optnone
; ^ error[attribute-conflict]: `optnone` needs `noinline` too

; ---
declare void @f() noinline optnone minsize
; ^ error[attribute-conflict]: a function cannot be both `minsize` and `optnone`

; ---
declare void @f() jumptable
; ^ error[attribute-conflict]: `jumptable` needs `unnamed_addr` too

; ---
declare void @f(ptr writable) memory(read)
; ^ error[attribute-conflict]: a parameter is `writable`, but `memory` allows no write through it

; ---
declare ptr @f(ptr) allocsize(0)
; ^ error[attribute-value]: `allocsize` names 0, where no integer parameter is (it counts from 0)

; ---
declare void @f() allockind("alloc,free")
; ^ error[attribute-value]: `allockind` must have just one of `alloc`, `realloc` and `free`

; ---
declare void @f() allockind("free,zeroed")
; ^ error[attribute-value]: in `allockind`, `free` must stand alone

; ---
declare void @f() allockind("alloc,zeroed,uninitialized")
; ^ error[attribute-value]: memory cannot be both `uninitialized` and `zeroed`

; ---
declare void @f() vscale_range(4, 2)
; ^ error[attribute-value]: `vscale_range` needs powers of two in rising order, not 4 and 2

; ---
declare void @f() "frame-pointer"="some"
; ^ error[attribute-value]: "frame-pointer" must be one of "all", "non-leaf", "non-leaf-no-reserve", "none", "reserved", not "some"

; ---
declare void @f(i8 "no-jump-tables"="yes")
; ^ error[attribute-value]: "no-jump-tables" must be one of "true", "false", not "yes"

; ---
declare void @f() "warn-stack-size"="-1"
; ^ error[attribute-value]: "warn-stack-size" must be an unsigned number, not "-1"

; ---
declare void @f() "patchable-function-entry-section"
; ^ error[attribute-value]: "patchable-function-entry-section" must be a name, not ""

; ---
declare void @f() "denormal-fp-math"="ieee,zero"
; ^ error[attribute-value]: "denormal-fp-math" must be one or two of "ieee", "preserve-sign", "positive-zero", "dynamic", not "ieee,zero"

; ---
declare void @f() "target-features"="+sse,avx"
; ^ error[attribute-value]: "target-features" must be a list of features that each start with + or -, not "+sse,avx"

; ---
declare void @f() "target-features"="+sse,"
; ^ error[attribute-value]: "target-features" must be a list of features that each start with + or -, not "+sse,"

; ---
declare void @f() "sign-return-address-key"="a_key"
; ^ error[attribute-conflict]: "sign-return-address-key" needs "sign-return-address" too

; ---
declare void @f() "aarch64_in_za" "aarch64_out_za"
; ^ error[attribute-conflict]: a function cannot be both "aarch64_in_za" and "aarch64_out_za"

; ---
declare void @f() "aarch64_zt0_undef"
; ^ error[attribute-position]: "aarch64_zt0_undef" is only for calls

; ---
declare void @f(ptr, ...) "modular-format"="printf,1,3,a,b"
; ^ error[attribute-value]: the third part of "modular-format" must be a number from 1 to 2

; --- valid: a modular format
declare void @f(ptr, ...) "modular-format"="printf,1,2,a,b"

; ---
declare void @f(ptr, ...) "modular-format"="printf,1,0,a,b"
; ^ error[attribute-value]: the third part of "modular-format" must be a number from 1 to 2

; ---
declare ptr @f() "alloc-variant-zeroed"="g"
; ^ error[attribute-value]: the "alloc-variant-zeroed" must have `zeroed` in its `allockind`
declare ptr @g()
; ^ the variant is here

; ---
declare ptr @f() "alloc-variant-zeroed"="g" "alloc-family"="a"
; ^ error[attribute-value]: the "alloc-variant-zeroed" must have the same "alloc-family"
declare ptr @g() allockind("alloc,zeroed") "alloc-family"="b"
; ^ the variant is here

; ---
declare ptr @f() "alloc-variant-zeroed"="g" "alloc-family"="a"
; ^ error[attribute-value]: the "alloc-variant-zeroed" must have the same "alloc-family"
declare ptr @g() allockind("alloc,zeroed")
; ^ the variant is here

; --- valid: a vector variant
declare void @f(float, ptr) "vector-function-abi-variant"="_ZGVnN4vl8a16_f(g)"

; ---
declare void @f(float) "vector-function-abi-variant"="_ZGV_LLVM_N4v_f"
; ^ error[attribute-value]: "_ZGV_LLVM_N4v_f" does not name a vector variant of this function

; ---
declare void @f(float) "vector-function-abi-variant"="_ZGVnN4vv_f"
; ^ error[attribute-value]: "_ZGVnN4vv_f" does not name a vector variant of this function
