; A C++ function, `loom::weave(int)`, and a `main` that prints what it returns.
@format = private constant [4 x i8] c"%d\0A\00"

define i32 @_ZN4loom5weaveEi(i32 %threads) {
entry:
  %is_empty = icmp sle i32 %threads, 0
  br i1 %is_empty, label %fail, label %weave

fail:
  call void @abort()
  unreachable

weave:
  %crossings = mul nsw i32 %threads, %threads
  ret i32 %crossings
}

define i32 @main() {
entry:
  %crossings = call i32 @_ZN4loom5weaveEi(i32 12)
  %length = call i32 (ptr, ...) @printf(ptr @format, i32 %crossings)
  ret i32 0
}

declare void @abort() noreturn
declare i32 @printf(ptr, ...)
