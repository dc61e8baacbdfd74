import gc

import numpy as np
import pandas as pd
import pytest

import irloom
from irloom import mlir


def test_walking(model):
    function, (product,) = model["forward"], model.walk("demo.matmul")
    entry, multiply, skip = function.regions[0].blocks
    assert (product.parent, product.block, function.parent) == (function, multiply, model.operation)
    assert [value.owner for value in product.operands] == [entry, entry.operations[0]]
    assert entry.operations[1].successors == (skip, multiply)
    assert product.operands[1].uses == ((product, 1), (skip.operations[0], 0))
    assert (product.operands[0].type.shape, str(product.operands[0].type.element)) == ((2, None), "f32")
    assert [str(ty) for ty in function["function_type"].value.fields["inputs"]] == ["tensor<2x?xf32>", "i1"]
    assert [size.value for size in product["tile"].value] == [4, 8]
    assert (product.location.value["file"], product.location.value["line"]) == ("model.py", 7)
    assert str(product) in str(model)
    assert (repr(function), len(function.graph().blocks)) == ("<Operation func.func @forward>", 3)
    assert (function._repr_svg_()[:4], product._repr_svg_()) == ("<svg", None)


def test_tables(model):
    table = pd.DataFrame(model.operation_table())
    assert list(table.name) == [op.name for op in model.walk()]
    assert list(table.parent) == [-1, 0, 1, 1, 1, 1, 1]
    assert set(table.symbol[1:]) == {"forward"}
    assert [column[0] for column in model.operation_counts().values()] == ["func.return", 2]


def test_tensors_share_the_bytes_that_were_read(model):
    data = model.to_bytes()
    arrays = {name: attribute.numpy() for _, name, attribute in mlir.parse(data).tensors()}
    assert all(np.shares_memory(array, np.frombuffer(data, np.uint8)) for array in arrays.values())
    del data
    gc.collect()
    assert {name: array.tolist() for name, array in arrays.items()} == {"value": [[1, 2], [3, 4]], "bias": [5, -6]}
    with pytest.raises(ValueError, match="WRITEABLE"):
        arrays["value"].flags.writeable = True


@pytest.mark.parametrize(
    ("text", "expected", "dtype"),
    [
        ("dense<7> : tensor<2x2xui8>", [[7, 7], [7, 7]], "uint8"),
        ("dense<[true, false, true]> : tensor<3xi1>", [True, False, True], "bool"),
        ("dense<true> : tensor<9xi1>", [True] * 9, "bool"),
        ("dense<[1.5, -2.0]> : tensor<2xbf16>", [1.5, -2], "float32"),
        ("dense<[0.5, 448.0]> : tensor<2xf8E4M3FN>", [0.5, 448], "float32"),
        ("dense<[-8, 7]> : vector<2xi4>", [-8, 7], "int8"),
        ("dense<[-70000, 1]> : tensor<2xi24>", [-70000, 1], "int32"),
        ("dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>", [1 + 2j, 3 + 4j], "complex64"),
        ("dense<3> : tensor<index>", 3, "int64"),
        ("dense<> : tensor<0x3xf16>", [], "float16"),
        ("array<i64: 1, -2>", [1, -2], "int64"),
        ("array<i1: true, false>", [True, False], "bool"),
    ],
)
def test_every_kind_of_element(text, expected, dtype):
    attribute = mlir.Module().parse_attribute(text)
    array = np.asarray(attribute)
    assert (array.tolist(), array.dtype) == (expected, dtype)
    assert list(attribute.value) == array.ravel().tolist()


@pytest.mark.parametrize("dtype", ["?", "i1", ">i4", "u8", "f2", "f8", "c16"])
def test_arrays_become_tensors(dtype):
    array = np.arange(12).astype(dtype).reshape(3, 4).T
    assert np.array_equal(mlir.Module().attribute(array).numpy(), array)


def test_raw_bits_go_both_ways():
    attribute = mlir.Module().attribute(np.array([0x3FC0, 0xC000], np.uint16), "tensor<2xbf16>")
    assert (attribute.value, attribute.numpy(raw=True).tolist()) == ((1.5, -2), [0x3FC0, 0xC000])


def test_python_values_become_attributes():
    module = mlir.Module()
    made = module.attribute(
        {"a": [1, 2.5, True, "s"], "b": None, "c": module.type("f32"), "d": module.attribute(1, "f16")}
    )
    assert str(made) == '{a = [1, 2.500000e+00, true, "s"], b, c = f32, d = 1.000000e+00 : f16}'
    assert module.parse_attribute("@a::@b").value == "a::b"
    with pytest.raises(irloom.Error):
        module.attribute(300, "i8")


def test_a_module_is_built():
    module = mlir.Module()
    signature = {"sym_name": "double", "function_type": module.type("(i32) -> i32")}
    body = module.body.add("func.func", attributes=signature, regions=1).regions[0].add_block(["i32"])
    end = body.add("func.return", body.arguments)
    end.operands = body.add("arith.addi", body.arguments * 2, ["i32"], before=end).results
    again = mlir.parse(module.to_bytes())
    assert [op.name for op in again["double"].walk()] == ["func.func", "arith.addi", "func.return"]
    assert '<{function_type = (i32) -> i32, sym_name = "double"}>' in str(again)


def test_what_could_not_be_read_back_is_refused(model):
    with pytest.raises(irloom.BuildError, match="empty"):
        model["forward"][""] = 1
    with pytest.raises(irloom.BuildError, match="no arguments"):
        model.operation.block.add_argument("i8")
    assert model.operation.block.region is None


def test_editing(model):
    (weights,), (product,) = model.walk("arith.constant"), model.walk("demo.matmul")
    weights["value"] = weights["value"].numpy() * 2
    del product["tile"]
    assert (weights["value"].value, list(product.attributes)) == ((2, 4, 6, 8), ["bias"])
    with pytest.raises(irloom.BuildError, match="func.return"):
        product.erase()
    product.results[0].replace_uses_with(weights.results[0])
    product.erase()
    model.verify()
    assert len(weights.results[0].uses) == 2
    with pytest.raises(irloom.BuildError, match="itself"):
        model["forward"].move_after(weights)


def test_symbols_are_found_through_every_edit():
    module = mlir.Module()
    assert "f" not in module
    outer = module.body.add("demo.scope", regions=1)
    inner = outer.regions[0].add_block().add("demo.func", attributes={"sym_name": "f"})
    assert module["f"] == inner
    outer["sym_name"] = "f"
    assert module["f"] == outer
    outer["sym_name"] = "g"
    assert (module["f"], module["g"]) == (inner, outer)
    outer.erase()
    assert "f" not in module and "g" not in module
