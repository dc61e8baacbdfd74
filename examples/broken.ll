; Two mistakes, which `irloom check` reports in one run.
define i64 @twice(i32 %x) {
  %double = add i32 %same, %x
  %same = add i32 %x, 0
  ret i32 %double
}
