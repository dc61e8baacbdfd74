; Calls, bundles, inline assembly and tail calls.

; ---
define void @f() {
  call amdgpu_kernel void null()
; ^ error[calling-convention]: `amdgpu_kernel` functions cannot be called
  ret void
}

; ---
define void @f() {
  call void null(token none)
; ^ error[bad-call]: only an intrinsic can take or return `token`
  ret void
}

; ---
define void @f() {
  call void null(<2147483648 x i64> poison)
; ^ error[bad-call]: `<2147483648 x i64>` is too highly aligned to pass
  ret void
}

; ---
define void @f() {
  call void null() speculatable
; ^ error[attribute-position]: a call can be `speculatable` only if its callee is
  ret void
}

; ---
define void @f() {
  call void null(i8 nonnull 0)
; ^ error[attribute-type]: `nonnull` is for a pointer, but parameter 1 is `i8`
  ret void
}

; ---
define void @f() {
  call void (...) null(ptr sret(i8) null)
; ^ error[attribute-position]: only the first or second fixed parameter can be `sret`
  ret void
}

; ---
define void @f() {
  call void (...) null(ptr inalloca(i8) null, i8 0)
; ^ error[attribute-position]: only the last parameter can be `inalloca`
  ret void
}

; ---
define void @f() {
  %a = alloca i8
; ^ it comes from here
  call void null(ptr inalloca(i8) %a)
; ^ error[bad-call]: an `inalloca` argument must come from `alloca inalloca`
  ret void
}

; ---
declare void @llvm.trap()
define void @f() {
  call void null(ptr @llvm.trap)
; ^ error[intrinsic-use]: the intrinsic `@llvm.trap` has no address, and can only be called
  ret void
}

; ---
define void @f() {
  callbr void @f() to label %a []
; ^ error[bad-call]: `callbr` can only call inline assembly and `llvm.amdgcn.kill`
a:
  ret void
}

; ---
define void @f() {
  callbr void @llvm.amdgcn.kill(i1 true) to label %a [label %a]
; ^ error[bad-call]: the indirect target must start with `unreachable`
a:
; ^ the target
  ret void
}

; ---
define void @f() {
  call void null() [ "deopt"(), "deopt"() ]
; ^ error[bad-bundle]: a call can have only one "deopt" bundle
  ret void
}

; ---
define void @f() {
  call void null() [ "cfguardtarget"() ]
; ^ error[bad-bundle]: a "cfguardtarget" bundle has one input, not 0
  ret void
}

; ---
define void @f() {
  call void null() [ "funclet"(token none) ]
; ^ error[bad-bundle]: a "funclet" bundle takes a `catchpad` or a `cleanuppad`
  ret void
}

; ---
define void @f() {
  call void null() [ "kcfi"(i64 1) ]
; ^ error[bad-bundle]: a "kcfi" bundle takes an `i32` number
  ret void
}

; ---
define void @f() {
  call void null() [ "ptrauth"(i32 0, i32 0) ]
; ^ error[bad-bundle]: the discriminator in a "ptrauth" bundle must be `i64`
  ret void
}

; ---
define void @f() {
  call void @f() [ "ptrauth"(i32 0, i64 0) ]
; ^ error[bad-bundle]: only an indirect call can have a "ptrauth" bundle
  ret void
}

; ---
define void @f() {
  %a = call ptr null() [ "clang.arc.attachedcall"(ptr @f) ]
; ^ error[bad-bundle]: an attached call must be one of Objective-C's retainAutoreleasedReturnValue, claimAutoreleasedReturnValue, unsafeClaimAutoreleasedReturnValue
  ret void
}

; ---
define void @f() {
  call void null(ptr preallocated(i8) null)
; ^ error[bad-preallocated]: a `preallocated` argument needs either a "preallocated" bundle or `musttail`
  ret void
}

; ---
define void @f() {
  %t = call token @llvm.call.preallocated.setup(i32 2)
; ^ set up here
  call void null(ptr preallocated(i8) null) [ "preallocated"(token %t) ]
; ^ error[bad-preallocated]: 2 arguments are set up, but 1 are `preallocated`
  ret void
}

; ---
define void @f() {
  %t = call token @llvm.call.preallocated.setup(i32 1)
; ^ set up here
  %a = call ptr @llvm.call.preallocated.arg(token %t, i32 1) preallocated(i8)
; ^ error[bad-preallocated]: the index must be a number below 1, the number of arguments set up
  ret void
}

; ---
define void @f() {
  call void asm "", "~memory"()
; ^ error[bad-inline-asm]: constraint 1 is malformed
  ret void
}

; ---
define void @f() {
  call void asm "", "r,"(i8 0)
; ^ error[bad-inline-asm]: constraint 2 is malformed
  ret void
}

; ---
define void @f() {
  call void asm "", "0"(i8 0)
; ^ error[bad-inline-asm]: constraint 1 is malformed
  ret void
}

; ---
define void @f() {
  %a = call i8 asm "", "=r,0,0"(i8 0, i8 0)
; ^ error[bad-inline-asm]: constraint 3 is malformed
  ret void
}

; ---
define void @f() {
  %a = call i8 asm "", "r,=r"(i8 0)
; ^ error[bad-inline-asm]: the constraints must be outputs, then inputs and labels, then clobbers
  ret void
}

; ---
define void @f() {
  call { i8 } asm "", "=r"()
; ^ error[bad-inline-asm]: the result `{ i8 }` does not suit the number of outputs, 1
  ret void
}

; ---
define void @f() {
  call void asm "", "r"()
; ^ error[bad-inline-asm]: the constraints take 1 arguments, but the call has 0
  ret void
}

; ---
define void @f() {
  call void asm "", "=*m"(ptr null)
; ^ error[bad-inline-asm]: argument 1 is indirect, so it must be a pointer with `elementtype`
  ret void
}

; ---
define void @f() {
  call void asm "", "r"(ptr elementtype(i8) null)
; ^ error[bad-inline-asm]: argument 1 is not indirect, so it cannot have `elementtype`
  ret void
}

; ---
define void @f() {
  call void asm "", "!i"()
; ^ error[bad-inline-asm]: only `callbr` can have label constraints
  ret void
}

; ---
define void @f() {
  callbr void asm "", ""() to label %a [label %a]
; ^ error[bad-inline-asm]: there are 0 label constraints for 1 indirect targets
a:
  ret void
}

; ---
define void @f() {
  musttail call void asm "", ""()
; ^ error[bad-musttail]: inline assembly cannot be a `musttail` call
  ret void
}

; ---
define void @f() {
; ^ the caller
  musttail call void null(i8 0)
; ^ error[bad-musttail]: a `musttail` call must have the caller's parameter types
  ret void
}

; ---
define void @f() {
; ^ the caller
  musttail call fastcc void null()
; ^ error[bad-musttail]: a `musttail` call must have the caller's calling convention
  ret void
}

; ---
define void @f(i8 %a) {
; ^ the caller
  musttail call void null(i8 inreg %a)
; ^ error[bad-musttail]: a `musttail` call must pass parameter 1 in the way that the caller got it
  ret void
}

; ---
define void @f() {
  musttail call void null()
; ^ error[bad-musttail]: `ret` must follow a `musttail` call
  unreachable
}

; ---
define i8 @f() {
  %a = musttail call i8 null()
; ^ error[bad-musttail]: the result of a `musttail` call must be returned
  ret i8 0
; ^ this returns another value
}

; ---
define tailcc void @f() {
; ^ the caller
  musttail call tailcc void null(i8 inreg 0)
; ^ error[bad-musttail]: neither side of a `tailcc` `musttail` call can have a parameter that is `inreg`
  ret void
}
