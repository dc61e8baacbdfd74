; Landing pads and funclets.

; ---
define void @f() {
; ^ this has none
  resume i8 0
; ^ error[bad-pad]: `resume` needs a function that has a `personality`
}

; ---
define void @f() personality ptr null {
  invoke void null() to label %a unwind label %a
; ^ error[bad-unwind]: `invoke` must unwind to a block that starts with `landingpad`, `catchswitch` or `cleanuppad`
a:
; ^ it unwinds to here
  ret void
}

; ---
define void @f() personality ptr null {
  %l = landingpad i8 cleanup
; ^ error[bad-pad]: `landingpad` cannot be in the entry block
  ret void
}

; ---
define void @f() personality ptr null {
  br label %a
; ^ reached from here
a:
  %l = landingpad i8 cleanup
; ^ error[bad-unwind]: a `landingpad` can be reached only when an `invoke` unwinds
  ret void
}

; ---
define void @f() personality ptr null {
  invoke void null() to label %a unwind label %b
a:
  ret void
b:
  %l = landingpad i8
; ^ error[bad-pad]: `landingpad` needs `cleanup` or a clause
  ret void
}

; ---
define void @f() personality ptr null {
  invoke void null() to label %a unwind label %b
a:
  ret void
b:
  %l = landingpad i8 catch i8 0
; ^ error[bad-pad]: `catch` takes a pointer, and `filter` an array of them
  ret void
}

; ---
define void @f() personality ptr null {
  invoke void null() to label %a unwind label %b
a:
  resume i16 0
; ^ settled here
b:
  %l = landingpad i8 cleanup
; ^ error[bad-pad]: the exceptions of this function are `i16`, not `i8`
  ret void
}

; ---
define void @f() personality ptr null {
  %x = invoke i8 null() to label %a unwind label %b
; ^ defined here
a:
  ret void
b:
  %l = landingpad i8 cleanup
  resume i8 %x
; ^ error[not-dominated]: `%x` is used on a path where its `invoke` has not returned
}

; ---
define void @f(i1 %c) personality ptr null {
  br i1 %c, label %try, label %a
try:
  %x = invoke i8 null() to label %a unwind label %b
; ^ defined here
a:
  resume i8 %x
; ^ error[not-dominated]: `%x` is used on a path where its `invoke` has not returned
b:
  %l = landingpad i8 cleanup
  ret void
}

; ---
define void @f() personality ptr null {
  cleanupret from none unwind to caller
; ^ error[bad-pad]: `cleanupret` must return from a `cleanuppad`
}

; ---
define void @f() personality ptr null {
  ret void
a:
  %s = catchswitch within none [label %b] unwind to caller
; ^ error[bad-pad]: a `catchswitch` needs one or more handlers, each starting with `catchpad`
b:
  ret void
}

; ---
define void @f() personality ptr null {
  ret void
a:
  %c = cleanuppad within %c []
; ^ error[bad-pad]: this pad is within itself
  unreachable
}

; ---
define void @f() personality ptr null {
  ret void
a:
  %c = cleanuppad within none []
; ^ the pad
  cleanupret from %c unwind label %a
; ^ error[bad-unwind]: a pad cannot handle an exception from within itself
}

; ---
define void @f() personality ptr null {
  ret void
a:
  %c = cleanuppad within none []
; ^ error[bad-unwind]: an exception that leaves this pad comes round to it again
  cleanupret from %c unwind label %b
b:
  %d = cleanuppad within none []
  cleanupret from %d unwind label %a
}

; ---
define void @f() personality ptr null {
  invoke void null() to label %a unwind label %c
a:
  ret void
b:
  %p = cleanuppad within none []
; ^ defined here
  unreachable
c:
  %q = cleanuppad within %p []
; ^ error[not-dominated]: `%p` is not defined on every path to this use
  unreachable
}

; ---
define void @f() personality ptr null {
  ret void
a:
  %c = cleanuppad within none []
  invoke void null() [ "funclet"(token %c) ] to label %on unwind label %b
; ^ this unwinds to another
on:
  cleanupret from %c unwind to caller
; ^ error[bad-unwind]: all exceptions that leave a pad must go to one place
b:
  %d = cleanuppad within none []
  unreachable
}

; ---
define void @f() personality ptr null {
  ret void
a:
  %s = catchswitch within none [label %h] unwind to caller
; ^ the `catchswitch`
h:
  %c = catchpad within %s []
  invoke void null() [ "funclet"(token %c) ] to label %on unwind label %b
; ^ error[bad-unwind]: an exception that leaves a handler must go where its `catchswitch` sends it
on:
  unreachable
b:
  %d = cleanuppad within none []
  unreachable
}

; ---
define void @f() personality ptr null {
  ret void
a:
  %c = cleanuppad within none []
  %x = freeze token %c
; ^ error[bad-pad]: `freeze` cannot use the token of a pad
  unreachable
}

; ---
declare i32 @__CxxFrameHandler3(...)
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void null() to label %a unwind label %b
a:
  ret void
b:
  %c = cleanuppad within none []
  call void @llvm.objc.release(ptr null)
; ^ error[bad-bundle]: this becomes a real call in a funclet, so it needs a "funclet" bundle
  unreachable
}
