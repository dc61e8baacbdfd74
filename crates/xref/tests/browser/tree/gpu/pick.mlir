"builtin.module"() ({
  "builtin.module"() <{sym_name = "pick"}> ({
    "func.func"() <{function_type = (i1) -> (), sym_name = "pick"}> ({
    ^bb0(%flag: i1):
      "my.branch"(%flag)[^left, ^right] : (i1) -> () loc(#loc1)
    ^left:
      "func.return"() : () -> ()
    ^right:
      "func.return"() : () -> ()
    }) : () -> ()
  }) : () -> ()
}) : () -> ()
#loc1 = loc("src/sum.c":5:3)
