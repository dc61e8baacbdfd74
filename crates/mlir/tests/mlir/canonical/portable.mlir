"builtin.module"() ({
  "sdy.mesh"() <{mesh = #sdy.mesh<["a"=2, "b"=4], device_ids=[1, 0]>, sym_name = "mesh"}> : () -> () loc(#loc)
  "vhlo.func_v1"() <{arg_attrs = #vhlo.array_v1<[]>, function_type = #vhlo.type_v1<!vhlo.func_v1<(()) -> !vhlo.tensor_v1<2x!vhlo.f32_v1>>>, res_attrs = #vhlo.array_v1<[#vhlo.dict_v1<{#vhlo.string_v1<"s"> = #sdy.sharding<@mesh, [{"b":(1)2, ?}p1, {}], replicated={"a"}>}>]>, sym_name = #vhlo.string_v1<"main">, sym_visibility = #vhlo.string_v1<"public">}> ({
    %0 = "vhlo.constant_v1"() <{value = #vhlo.tensor_v1<dense<[1.000000e+00, 2.500000e+00]> : tensor<2xf32>>}> {a = #vhlo.float_v1<0.949999988 : !vhlo.f32_v1>, b = #vhlo.integer_v1<-3 : i8>, c = #vhlo<precision_v1 HIGH>, d = !vhlo.tensor_v1<?x!vhlo.quant_v1<!vhlo.i8_v1:!vhlo.f32_v1, 3.400000e+01:16, -128:127, 1>, #vhlo.type_extensions_v1<bounds = [?]>>} : () -> !vhlo.tensor_v1<2x!vhlo.f32_v1> loc(#loc)
    "vhlo.return_v1"(%0) : (!vhlo.tensor_v1<2x!vhlo.f32_v1>) -> () loc(#loc)
  }) : () -> () loc(#loc)
}) : () -> () loc(#loc)
#loc = loc(unknown)
