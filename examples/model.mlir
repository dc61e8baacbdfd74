// Scales a vector by weights, in MLIR's generic form.
"builtin.module"() ({
  "func.func"() <{function_type = (tensor<4xf32>) -> tensor<4xf32>, sym_name = "scale"}> ({
  ^bb0(%input: tensor<4xf32>):
    %weights = "arith.constant"() <{value = dense<[0.5, 1.0, 2.0, 4.0]> : tensor<4xf32>}> : () -> tensor<4xf32>
    %scaled = "arith.mulf"(%input, %weights) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "func.return"(%scaled) : (tensor<4xf32>) -> ()
  }) : () -> ()
}) : () -> ()
