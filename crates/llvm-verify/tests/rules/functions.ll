; The headers of functions.

; ---
declare void @f(token)
; ^ error[function-type]: only an intrinsic can take or return `token`

; ---
declare x86_amx @f()
; ^ error[function-type]: only an intrinsic can take or return `x86_amx`

; ---
declare void @f(metadata)
; ^ error[function-type]: only an intrinsic can take or return `metadata`

; ---
define void @llvm.mine() { ret void }
; ^ error[intrinsic-use]: a name that starts with `llvm.` can be declared, but not defined

; ---
declare void @f() personality ptr null
; ^ error[bad-pad]: only a definition can have a personality

; ---
declare fastcc void @f(...)
; ^ error[calling-convention]: `fastcc` functions cannot be variadic

; ---
declare amdgpu_kernel i8 @f()
; ^ error[calling-convention]: `amdgpu_kernel` functions must return `void`

; ---
declare amdgpu_ps void @f(ptr sret(i8))
; ^ error[calling-convention]: `amdgpu_ps` functions cannot take parameter 1 as `sret`

; ---
declare amdgpu_kernel void @f(ptr byval(i8))
; ^ error[calling-convention]: `amdgpu_kernel` functions cannot take parameter 1 as `byval`

; ---
declare amdgpu_kernel void @f(ptr byref(i8))
; ^ error[calling-convention]: `amdgpu_kernel` functions cannot take parameter 1 as `byref`

; --- valid: a SPIR kernel takes copies
declare spir_kernel void @f(ptr byval(i8))

; ---
declare x86_intrcc void @f(ptr)
; ^ error[calling-convention]: the first parameter of `x86_intrcc` functions must be `byval`

; ---
declare amdgpu_gfx_whole_wave void @f(i1 inreg)
; ^ error[calling-convention]: the first parameter of `amdgpu_gfx_whole_wave` functions must be an `i1` without `inreg`

; ---
declare i8 @llvm.experimental.deoptimize.i8(...)
; ^ this has another
declare preserve_mostcc i16 @llvm.experimental.deoptimize.i16(...)
; ^ error[calling-convention]: all variants of `llvm.experimental.deoptimize` must have one calling convention

; ---
declare !prof !{!"function_entry_count", i64 1} void @f()
; ^ error[metadata-place]: a declaration cannot have `!prof`

; ---
define void @f() !prof !{!"function_entry_count"} { ret void }
; ^ error[bad-profile]: an entry count needs a number
; ^ attached here

; ---
define void @f() !prof !{!"branch_weights", i32 1} { ret void }
; ^ error[bad-profile]: a function's `!prof` starts with !"function_entry_count", !"synthetic_function_entry_count" or !"unknown"
; ^ attached here

; ---
define void @f() !prof !{!"unknown", !""} { ret void }
; ^ error[bad-profile]: !"unknown" must be followed by just the name of the pass that lost the profile
; ^ attached here

; ---
define void @f() !kcfi_type !{i64 1} { ret void }
; ^ error[bad-metadata]: `!kcfi_type` must hold one `i32`
; ^ attached here

; ---
define void @f() !kcfi_type !{i32 1} !kcfi_type !{i32 2} { ret void }
; ^ error[metadata-place]: a function can have only one `!kcfi_type`
