#distinct = distinct[0]<4 : i8>
#map = affine_map<(d0, d1)[s0] -> (d0 - d1 * 2 + s0 - 1, -d0, (d0 + d1) floordiv 4, d0 mod s0, d1 ceildiv 3, d0 - (d1 + s0))>
#map1 = affine_map<(d0) -> (d0 * 2)>
#set = affine_set<(d0)[s0] : (d0 >= 0, -d0 + s0 - 1 >= 0, d0 mod 2 == 0)>
"builtin.module"() <{sym_name = "attributes"}> ({
  "demo.numbers"() {a = true, b = -128 : i8, c = 255 : ui8, d = -1 : si1, e = 18446744073709551615 : ui64, f = -170141183460469231731687303715884105728 : i128, g = 7 : index, h = 0 : i0, i = [1, 2.500000e+00, 3 : i32, 0x7FF0000000000000 : f64, 0.949999988 : f32, -0.000000e+00 : bf16, 1.000000e+10 : f32, 1.500000e+00 : f80, 0.100000000000000005551115123125782702 : f128, 0x7E00 : f16], j = [1.500000e+00 : tf32, 4.480000e+02 : f8E4M3FN, 5.000000e-01 : f8E5M2FNUZ, 6.000000e+00 : f4E2M1FN, 4.000000e+00 : f8E8M0FNU]} : () -> () loc(#loc8)
  "demo.names"() {a = "q\22\\\0A\00\C3\A9", b = "typed" : i32, c = @x::@"y z"::@w, d, "e f" = {}, g = [[], [unit]]} : () -> () loc(#loc4)
  "demo.elements"() {a = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>, b = dense<1.500000e+00> : vector<4xf32>, c = dense<[true, false, true, true, false, false, true, false, true]> : tensor<9xi1>, d = dense<[(1.000000e+00,2.000000e+00), (3.000000e+00,4.000000e+00)]> : tensor<2xcomplex<f64>>, e = dense<> : tensor<0x3xi8>, f = dense<["a", "b"]> : tensor<2x!demo.string>, g = dense<[-8, 7]> : tensor<2xi4>, h = dense<true> : tensor<3xi1>, i = sparse<[[0, 1], [2, 3]], [1.500000e+00, 2.500000e+00]> : tensor<3x4xf32>, j = sparse<> : tensor<3xi32>, k = array<i1: true, false>, l = array<f32: 1.000000e+00>, m = array<i64>, n = dense_resource<weights> : tensor<3xi16>, o = dense_resource<__elided__> : tensor<2xf32>, p = dense<"0x000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F202122232425262728292A2B2C2D2E2F303132333435363738393A3B3C3D3E3F404142434445464748494A4B4C4D4E4F505152535455565758595A5B5C5D5E5F6061626364"> : tensor<101xi8>} : () -> () loc(#loc5)
  "demo.affine"() {a = #map, b = #set, c = strided<[?, 1], offset: ?>, d = distinct[1]<>, e = #distinct, f = distinct[1]<>} : () -> () loc(#loc5)
  "demo.types"() {a = [none, index, si8, complex<f32>, tuple<>, tuple<i1, (i8) -> ((i8) -> ())>, tensor<f32>, tensor<0x?xf32, "enc">, tensor<*xi8>, memref<2x?xf32>, memref<2xf32, #map1, 3>, memref<4xi8, strided<[2], offset: 1>>, memref<*xf32, "space">, vector<2x[4]xf16>, vector<f32>], b = !demo.pair<"x>", (a) -> [b]>, c = #demo<anything {goes}>, d = #demo.typed : i32} : () -> () loc(#loc5)
}) : () -> () loc(#loc)
#loc = loc("<stdin>":2:1)
#loc1 = loc("a.py":1:2)
#loc2 = loc("b.py":3:4 to :9)
#loc3 = loc("c.py":5:6 to 7:8)
#loc4 = loc("named")
#loc5 = loc(unknown)
#loc6 = loc("callee"(#loc1))
#loc7 = loc(fused<"why">[#loc2, #loc3])
#loc8 = loc(callsite(#loc6 at #loc7))

{-#
  dialect_resources: {
    builtin: {
      weights: "0x080000000A0014001E00"
    }
  }
#-}
