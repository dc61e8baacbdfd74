; Blocks, dominance, phis and branches.

; ---
define void @f() {
  %a = add i8 %b, 1
; ^ error[not-dominated]: `%b` is used before it is defined
  %b = add i8 1, 1
; ^ defined here
  ret void
}

; ---
define void @f() {
  %a = add i8 %a, 1
; ^ error[not-dominated]: `%a` is used in its own definition, as only a phi can be
  ret void
}

; ---
define void @f(i1 %c) {
  br i1 %c, label %yes, label %end
yes:
  %a = add i8 1, 1
; ^ defined here
  br label %end
end:
  %b = add i8 %a, 1
; ^ error[not-dominated]: `%a` is not defined on every path to this use
  ret void
}

; --- valid: anything goes where control never comes
define void @f() {
  ret void
dead:
  %a = add i8 %a, %b
  %b = add i8 %a, 1
  br label %dead
}

; ---
define void @f() {
entry:
; ^ the entry block
  br label %entry
; ^ error[entry-block]: nothing can branch to the entry block
}

; ---
define void @f() {
entry:
  br label %b
b:
  %a = add i8 1, 1
  %p = phi i8 [ 1, %entry ]
; ^ error[bad-phi]: phis must come before the other instructions of their block
  ret void
}

; ---
define void @f(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
; ^ one from here has none
  br label %b
b:
  %p = phi i8 [ 1, %entry ]
; ^ error[bad-phi]: this phi needs an entry for each edge into its block
  ret void
}

; ---
define void @f() {
entry:
  br label %b
b:
; ^ this block
  %p = phi i8 [ 1, %entry ], [ 2, %b ]
; ^ error[bad-phi]: this phi has an entry for a block that does not branch here
  ret void
}

; ---
define void @f() {
entry:
; ^ this block
  br label %b
b:
  %p = phi i8 [ 1, %entry ], [ 1, %entry ]
; ^ error[bad-phi]: this phi has more entries for a block than that has edges here
  ret void
}

; ---
define void @f(i1 %c) {
entry:
; ^ this block
  br i1 %c, label %b, label %b
b:
  %p = phi i8 [ 1, %entry ], [ 2, %entry ]
; ^ error[bad-phi]: this phi has two different values for one block
  ret void
}

; ---
define void @f(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = add i8 1, 1
; ^ defined here
  br label %b
b:
  %p = phi i8 [ %x, %entry ], [ %x, %a ]
; ^ error[not-dominated]: `%x` is not defined on every path to the block that it comes from
  ret void
}

; ---
define void @f() {
entry:
  br label %b
b:
  %p = phi token [ none, %entry ]
; ^ error[bad-phi]: a phi cannot have the type `token`
  ret void
}

; ---
define void @f() {
; ^ declared here
  ret i8 0
; ^ error[return-type]: the function returns `void`, not `i8`
}

; ---
define void @f() {
  br i8 0, label %a, label %a
; ^ error[operand-type]: the condition of `br` must be `i1`, not `i8`
a:
  ret void
}

; ---
define void @f() {
  indirectbr i8 0, []
; ^ error[operand-type]: the address of `indirectbr` must be a pointer, not `i8`
}

; ---
define void @f() {
  switch float 0.0, label %a []
; ^ error[operand-type]: `switch` needs an integer, not `float`
a:
  ret void
}

; ---
define void @f() {
  switch i8 0, label %a [ i16 1, label %a ]
; ^ error[switch-case]: each case must be a number of type `i8`
a:
  ret void
}

; ---
define void @f() {
  switch i8 0, label %a [ i8 -1, label %a i8 255, label %a ]
; ^ error[switch-case]: the case -1 is given twice
a:
  ret void
}

; ---
define i8 @f(i8 %a) naked { ret i8 %a }
; ^ error[bad-operand]: a `naked` function cannot use its arguments
