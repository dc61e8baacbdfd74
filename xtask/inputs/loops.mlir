// Several dialects in their own syntax, which MLIR 19 and 22 both read.
#shift = affine_map<(i)[n] -> (i + n - 1)>

memref.global "private" constant @table : memref<2x2xf32> = dense<[[1.0, 0.1], [-2.5, 3.0e10]]>

func.func private @quantized(
  !quant.uniform<u8<1:7>:f32, 0.123456789:3>, !quant.uniform<i4:f32:1, {1.0:3, 2.0}>, !quant.any<i8<-3:4>:f32>,
  !quant.calibrated<f32<-0.99:1.5>>, vector<2x[4]xf16>, f8E4M3FN)

func.func @sum(%values: memref<?xf32>, %n: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  %total = affine.for %i = 0 to %n iter_args(%sum = %zero) -> f32 {
    %at = affine.apply #shift(%i)[%n]
    %value = memref.load %values[%at] : memref<?xf32>
    %next = arith.addf %sum, %value fastmath<fast> : f32
    affine.yield %next : f32
  }
  return %total : f32
}

func.func @product(%a: tensor<4x8xf32>, %b: tensor<8x2xf32>, %c: tensor<4x2xf32>, %i: index) -> tensor<2x2xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x2xf32>) outs(%c : tensor<4x2xf32>) -> tensor<4x2xf32>
  %1 = tensor.extract_slice %0[%i, 0] [2, 2] [1, 1] : tensor<4x2xf32> to tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

func.func @branches(%flag: i1, %values: memref<?xf32>, %n: index) -> f32 {
  %weights = arith.constant dense_resource<weights> : tensor<2xf32>
  %first = tensor.extract %weights[%n] : tensor<2xf32>
  cf.cond_br %flag, ^call, ^done(%first : f32)
^done(%result: f32):
  %twice = arith.addf %result, %first : f32
  return %twice : f32
^call:
  %sum = func.call @sum(%values, %n) : (memref<?xf32>, index) -> f32
  %scaled = arith.mulf %sum, %first : f32
  cf.br ^done(%scaled : f32)
}

// Uses that come before their definitions give values a use-list order.
func.func @backwards(%n: i32) -> i32 {
  cf.br ^define(%n, %n : i32, i32)
^use:
  %0 = arith.addi %low, %high : i32
  %1 = arith.subi %high, %b : i32
  %2 = arith.muli %b, %sum : i32
  %3 = arith.xori %sum, %high : i32
  return %3 : i32
^define(%a: i32, %b: i32):
  %sum = arith.addi %a, %b : i32
  %low, %high = arith.mului_extended %sum, %b : i32
  cf.br ^use
}

{-#
  dialect_resources: { builtin: { weights: "0x100000000000803F00000040" } }
#-}
