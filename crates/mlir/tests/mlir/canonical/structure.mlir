#di_composite_type = #llvm.di_composite_type<tag = DW_TAG_array_type, name = "row", flags = "Public|Vector", elements = #llvm.di_subrange<count = 4 : i64>, #llvm.di_subrange<count = 2 : i64>>
#di_file = #llvm.di_file<"a.c" in "/src">
#loc = loc(unknown)
"builtin.module"() ({
  "func.func"() <{function_type = (i32, !llvm.ptr) -> i32, sym_name = "count"}> ({
  ^bb0(%arg0: i32 loc(unknown), %arg1: !llvm.ptr loc(unknown)):
    %0 = "arith.constant"() <{value = 0 : i32}> : () -> i32 loc(#loc)
    "cf.br"(%0)[^bb2] : (i32) -> () loc(#loc)
  ^bb1:  // pred: ^bb2
    %1 = "arith.addi"(%3, %arg0) <{overflowFlags = #arith.overflow<nsw>}> : (i32, i32) -> i32 loc(#loc)
    %2:2 = "demo.split"(%1) : (i32) -> (i32, (i32) -> ()) loc(#loc)
    "demo.graph"() ({
      "demo.use"(%5, %2#0) : (i1, i32) -> () loc(#loc)
      %5 = "demo.define"() : () -> i1 loc(#loc)
    }, {
    }, {
    ^bb0:
    }) : () -> () loc(#loc)
    "cf.br"(%2#0)[^bb2] : (i32) -> () loc(#loc)
  ^bb2(%3: i32 loc(unknown)):  // 2 preds: ^bb0, ^bb1
    %4 = "arith.cmpi"(%3, %arg0) <{predicate = 2 : i64}> : (i32, i32) -> i1 loc(#loc)
    "cf.cond_br"(%4)[^bb1, ^bb4] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> () loc(#loc)
  ^bb3:  // no predecessors
    "cf.br"()[^bb4] : () -> () loc(#loc)
  ^bb4:  // 2 preds: ^bb2, ^bb3
    "func.return"(%3) : (i32) -> () loc(#loc)
  }) : () -> () loc(#loc)
  "func.func"() <{function_type = (!quant.uniform<i8:f32, 5.000000e-01:3>) -> (), sym_name = "quantized", sym_visibility = "private"}> ({
  }) {demo.expression = #llvm.di_expression<[DW_OP_LLVM_fragment(0, 8), DW_OP_deref]>, demo.file = #di_file, demo.type = #di_composite_type} : () -> () loc(#loc)
}) : () -> () loc(#loc)
