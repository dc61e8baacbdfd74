%outer = "demo.outer"() : () -> i32
"func.func"() <{function_type = () -> (), sym_name = "f"}> ({
  "demo.use"(%outer) : (i32) -> () // not-isolated
  "demo.use"(%late) : (i32) -> () // dominance
  %late = "demo.define"() : () -> i32
  %late = "demo.define"() : () -> i32 // redefinition
  "demo.use"(%late) : (i64) -> () // type-mismatch
  "demo.use"(%late#1) : (i32) -> () // undefined-value
  %own = "demo.holder"() ({
    "demo.use"(%own) : (i32) -> () // dominance
    %inner = "demo.define"() : () -> i32
  }) : () -> i32
  "demo.use"(%inner) : (i32) -> () // undefined-value
  "demo.branch"()[^left, ^right] : () -> ()
^left:
  %left = "demo.define"() : () -> i32
  "func.return"() : () -> () // terminator-not-last
  "demo.branch"()[^join, ^nowhere] : () -> () // undefined-block
^right:
  "demo.branch"()[^join] : () -> ()
^dead:
  "demo.use"(%left) : (i32) -> ()
  "demo.branch"()[^join] : () -> ()
^join:
  "demo.use"(%late, %left) : (i32, i32) -> () // dominance
  %last = "arith.constant"() <{value = 1 : i32}> : () -> i32 // no-terminator
}) : () -> ()
"demo.loop"() ({
^entry:
  "demo.branch"()[^entry] : () -> () // successor
}) : () -> ()
"func.func"() <{function_type = () -> (), sym_name = "g"}> ({ // no-terminator
^empty:
}) : () -> ()
