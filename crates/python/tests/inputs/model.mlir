"builtin.module"() ({
  "func.func"() <{function_type = (tensor<2x?xf32>, i1) -> tensor<2x2xf32>, sym_name = "forward"}> ({
  ^bb0(%input: tensor<2x?xf32>, %skip: i1):
    %weights = "arith.constant"() <{value = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>}> : () -> tensor<2x2xf32>
    "cf.cond_br"(%skip)[^bb2, ^bb1] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb1:
    %product = "demo.matmul"(%input, %weights) {bias = dense_resource<bias> : tensor<2xi16>, tile = [4, 8]}
      : (tensor<2x?xf32>, tensor<2x2xf32>) -> tensor<2x2xf32> loc("model.py":7:3)
    "func.return"(%product) : (tensor<2x2xf32>) -> ()
  ^bb2:
    "func.return"(%weights) : (tensor<2x2xf32>) -> ()
  }) : () -> ()
}) : () -> ()

{-#
  dialect_resources: {builtin: {bias: "0x020000000500FAFF"}}
#-}
