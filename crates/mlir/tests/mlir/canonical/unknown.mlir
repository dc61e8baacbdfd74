#alias_scope_domain = #llvm.alias_scope_domain<id = distinct[0]<>, description = "pool">
#alias_scope = #llvm.alias_scope<id = "near", domain = #alias_scope_domain>
"builtin.module"() ({
  "demo.op"() <{size = 4 : i32}> {extra, id = distinct[0]<>, scope = #alias_scope} : () -> () loc(#loc)
  "func.func"() <{function_type = () -> (), invented = 1 : i8, sym_name = "f"}> ({
  }) : () -> () loc(#loc)
  "dotless"() {splat = dense<1.0> : !demo.matrix<2x2xf32>} : () -> () loc(#loc)
}) : () -> () loc(#loc)
#loc = loc(unknown)

{-#
  external_resources: {
    tool: {
      flag: true,
      text: "\30x is no blob",
      blob: "0x001000000102"
    }
  }
#-}
