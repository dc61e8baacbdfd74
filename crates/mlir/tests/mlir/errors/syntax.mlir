#broken = affine_map<(d) -> (d * d)> // affine
!twice = i32
!twice = i64 // redefinition
"builtin.module"() ({
  %a = "demo.a"() {x = 256 : i8} : () -> i32 // number
  %b = "demo.b"(%a) {x = #broken} : (i32) -> i33x // unknown-type
  "demo.c"(%a, %b) {x = 1, x = 2} : (i32, i32) -> () // duplicate-key
  "demo.d"() {x = dense<[1, 2]> : tensor<3xi32>} : () -> () // elements
  "demo.e"() {x = dense<[[1], 2]> : tensor<2x1xi32>} : () -> () // elements
  "demo.f"() {x = #nowhere} : () -> () // undefined-alias
  "demo.g"() {x = "open} : () -> () // syntax
  "demo.h"() {x = #demo.body<(]>} : () -> () // syntax
  "demo.i"() {x = 1 : f32} : () -> () // number
  "demo.j"() {x = #irloom.opaque<"demo", "0x01">} : () -> () // opaque-value
  "demo.k"() <{x = }> ({ // syntax
  ^entry(%p: oops, %q: i32): // unknown-type
    "demo.l"(%p, %q, %r) : (i32, i32, i32) -> () // undefined-value
  }) : () -> ()
  "demo.m"(%a) : () -> () // operand-count
  %c:2 = "demo.n"() : () -> i32 // result-count
  "demo.o"() : () -> memref<2xf32, affine_map<(i, j) -> (i)>> // memref-layout
  "demo.p"() : () -> tensor<2xtuple<>> // element-type
  "demo.q"() : () -> () loc(#missing) // undefined-alias
}) : () -> ()
