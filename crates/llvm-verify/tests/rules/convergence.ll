; Convergence control tokens.

; ---
define void @f() {
  %t = call token @llvm.experimental.convergence.entry()
; ^ error[bad-convergence]: the `entry` intrinsic needs a `convergent` function
  ret void
}

; ---
define void @f() {
  %t = call token @llvm.experimental.convergence.loop()
; ^ error[bad-convergence]: the `loop` intrinsic needs a "convergencectrl" bundle
  ret void
}

; ---
define void @f() {
  call void null() convergent [ "convergencectrl"(token none) ]
; ^ error[bad-convergence]: a convergence token must come from an `llvm.experimental.convergence` intrinsic
  ret void
}

; ---
define void @f() {
  %t = call token @llvm.experimental.convergence.anchor()
; ^ this does
  call void null() convergent
; ^ error[bad-convergence]: either all of a function's convergent calls use tokens, or none does
  ret void
}

; ---
define void @f() {
  %t = call token @llvm.experimental.convergence.anchor()
; ^ this comes before it
  %u = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
; ^ error[bad-convergence]: the `loop` intrinsic must be the first convergent call of its block
  ret void
}

; ---
define void @f() {
  %t = call token @llvm.experimental.convergence.anchor()
  %u = call token @llvm.experimental.convergence.anchor()
; ^ the token
  call void null() convergent [ "convergencectrl"(token %t) ]
  call void null() convergent [ "convergencectrl"(token %u) ]
; ^ error[bad-convergence]: the region of this token was ended by a use of an older one
  ret void
}

; ---
define void @f() {
  %t = call token @llvm.experimental.convergence.anchor()
; ^ the token
  br label %a
a:
  call void null() convergent [ "convergencectrl"(token %t) ]
; ^ error[bad-convergence]: in a cycle, only the `loop` intrinsic can use a token from outside
  br label %a
}

; ---
define void @f() {
  %t = call token @llvm.experimental.convergence.anchor()
; ^ the token
  br label %a
a:
  br label %b
b:
  %u = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
; ^ error[bad-convergence]: the `loop` intrinsic must be in the one block where its cycle is entered
  br label %a
}

; --- valid: a loop with a heart
define void @f() {
  %t = call token @llvm.experimental.convergence.anchor()
  br label %a
a:
  %u = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
  call void null() convergent [ "convergencectrl"(token %u) ]
  br label %a
}
