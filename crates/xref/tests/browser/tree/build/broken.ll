define i32 @first(i32 %a) {
  %b = add i32 %a, %missing
  ret i32 %b
}

define i32 @second(i32 %a) {
  %b = add i32 %c, 1
  %c = add i32 %a, 1
  ret i32 %b
}
