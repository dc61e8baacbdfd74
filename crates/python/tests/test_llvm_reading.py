import math
from collections import Counter
from xml.etree import ElementTree

import pandas as pd
import pytest

from irloom import llvm


def test_a_module_lists_its_parts(module):
    assert [function.name for function in module.functions] == ["trace", "_ZN4math3sumEPii", "main"]
    assert [variable.name for variable in module.variables] == ["greeting", "table", "second"]
    assert module.aliases[0].target == module.function("math::sum(int*, int)")
    assert (module.source_filename, module.flags["Debug Info Version"].value) == ("sum.c", 3)
    assert ("main" in module, module.get("none")) == (True, None)
    with pytest.raises(KeyError):
        module["none"]
    with pytest.raises(KeyError):
        module.function("table")


def test_operands_are_the_values_that_define_them(module, named):
    assert named["sum"].operands == (named["total"], named["item"])
    assert named["i"].incoming == ((module.constant(0), named["entry"]), (named["next"], named["loop"]))
    assert named["more"].operands[1] == named["count"]
    assert len({named["sum"], named["sum"].next.previous}) == 1
    assert (named["i"].previous, named["loop"].terminator.next) == (None, None)
    switch = module["main"].instructions[1]
    assert [(case.value, block.reference) for case, block in switch.cases] == [(3, "%3")]


def test_what_qualifies_an_instruction(named):
    item = named["item"]
    assert (item.flags, item.ordering, item.sync_scope, item.align) == ({"volatile"}, "acquire", "agent", 4)
    assert (named["sum"].flags, named["sum"].align, named["more"].predicate) == ({"nuw", "nsw"}, None, "slt")
    assert (named["address"].flags, str(named["address"].element_type)) == ({"inbounds"}, "i32")


def test_the_parts_of_a_call(module, named):
    call = named["sum"].next
    assert (call.callee, call.arguments) == (module["trace"], (module["greeting"], named["sum"]))
    assert (call.tail, call.calling_convention, call.function_type.is_variadic) == ("tail", "ccc", True)
    assert call.argument_attributes == ({"nonnull": True}, {})
    assert call.bundles == (("note", (module.constant(7),)),)


def test_attributes_and_linkage(module, summer):
    assert summer.attributes == {"nounwind": True, "memory": "argmem: read", "target-cpu": "x86-64"}
    assert summer.arguments[0].attributes == {"align": 4, "captures": "none"}
    assert (summer.linkage, summer.comdat, summer.result_attributes) == (
        "linkonce_odr",
        (summer.name, "any"),
        {"noundef": True},
    )
    (argument,) = module["trace"].arguments
    assert (argument.name, str(argument), argument.attributes) == ("", "ptr %0", {"noundef": True})


def test_constants_are_python_values(module):
    assert module["greeting"].initializer.value == b"hi\0"
    assert [pair.value for pair in module["table"].initializer.value] == [(-1, 2), (0, 0)]
    address = module["second"].initializer
    assert (address.opcode, address.flags, address.operands[0]) == ("getelementptr", {"inbounds"}, module["table"])
    for text, value in [("i1 true", True), ("half 1.5", 1.5), (f"i128 {-(2**100)}", -(2**100)), ("ptr null", None)]:
        assert module.constant(text).value == value
    assert (module.constant("i8 -1").bits, module.constant(math.inf, "float").bits) == (255, 0x7F800000)
    assert module.constant(3, "<2 x i16>").value == module.constant([3, 3], "[2 x i16]").value == (3, 3)


def test_types_and_their_layout(module):
    (pair,) = module.structs
    assert (pair.name, pair.size, pair.align, pair.offsets) == ("pair", 16, 8, (0, 8))
    assert pair.array(2) == module["table"].value_type == module.type("[2 x %pair]")
    assert (module.type("void").size, module.type("ptr addrspace(3)").address_space) == (None, 3)
    assert [module.type(text).kind for text in ("bfloat", "i7", "{}", "token")] == ["float", "int", "struct", "token"]


def test_debug_info(summer, named):
    places = [(str(place), place.function) for place in named["sum"].locations]
    assert places == [("sum.c:1:30", "plus"), ("sum.c:5:9", "sum")]
    assert (named["sum"].location.directory, named["i"].location) == ("/src", None)
    ((kind, (value, variable, expression, _)),) = named["sum"].next.debug_records
    assert (kind, value, variable["name"]) == ("dbg_value", named["sum"], "total")
    assert (str(expression), expression.elements) == ("!DIExpression(DW_OP_plus_uconst, 1)", (0x23, 1))
    assert (variable["type"]["encoding"], variable["type"].fields["size"]) == ("DW_ATE_signed", 32)
    assert variable["scope"] == summer.metadata["dbg"]
    assert variable["scope"]["spFlags"] == "DISPFlagDefinition"
    assert [bound.value for bound in named["item"].metadata["range"].operands] == [0, 100]


def test_analyses(module, summer, named):
    entry, loop, done = summer.reverse_postorder()
    assert (loop.predecessors, loop.successors) == ((entry, loop), (loop, done))
    assert (done.immediate_dominator, entry.immediate_post_dominator) == (loop, loop)
    assert (entry.dominates(done), done.dominates(loop), done.post_dominates(entry)) == (True, False, True)
    assert summer.loops() == (llvm.Loop(loop, (loop,), (loop,), 1, None),)
    assert [(use.user.opcode, use.position) for use in named["sum"].uses] == [("phi", 2), ("call", 2), ("ret", 0)]
    assert (summer.callees, [call.function for call in summer.call_sites]) == ((module["trace"],), [module["main"]])
    assert module["table"].referrers == (module["second"], module["main"])


def test_text_and_repr(module, summer, named):
    assert str(named["more"]) == "%more = icmp slt i32 %next, %count"
    assert str(summer) in str(module)
    assert str(named["loop"]) in str(summer)
    assert repr(module["main"]) == "<Function @main: i32 ()>"
    assert repr(module["main"].instructions[0]).startswith("<Instruction %1 = call i32 ")
    assert [repr(value) for value in named["next"].operands[1:] + (named["done"],)] == [
        "<Constant i32 1>",
        "<Block %done>",
    ]


def test_names_that_are_not_utf8_round_trip():
    module = llvm.parse(r'@"a\FF" = global i8 0')
    (name,) = (variable.name for variable in module.variables)
    module[name].name = name + "b"
    assert r'@"a\FFb"' in str(module)


def test_extraction_and_stripping_give_new_modules(module):
    before, part = str(module), module.extract("main")
    part.verify()
    assert [function.is_declaration for function in part.functions] == [True, False]
    assert "trace" in module.extract(module["main"], recursive=True)
    assert "!DI" not in str(module.without_debug_info())
    assert str(module) == before


def test_tables_agree_with_a_walk(module):
    instructions, all_of_them = pd.DataFrame(module.instruction_table()), list(module.instructions())
    assert list(instructions.opcode) == [inst.opcode for inst in all_of_them]
    assert list(instructions.type) == [str(inst.type) for inst in all_of_them]
    assert list(instructions.line) == [inst.location.line if inst.location else 0 for inst in all_of_them]
    counts = module.opcode_counts()
    assert dict(zip(counts["opcode"], counts["count"], strict=True)) == Counter(instructions.opcode)
    assert counts["count"] == sorted(counts["count"], reverse=True)
    calls = pd.DataFrame(module.call_table())
    assert calls[["callee", "kind", "line"]].values.tolist() == [
        ["trace", "direct", 5],
        ["_ZN4math3sumEPii", "direct", 0],
    ]
    assert pd.DataFrame(module.function_table()).instructions.tolist() == [0, 11, 4]


def test_a_notebook_shows_a_functions_graph(module, summer, tmp_path):
    assert "%more = icmp slt" in "".join(ElementTree.fromstring(summer._repr_svg_()).itertext())
    assert [edge[:2] for edge in summer.graph().edges] == [(0, 1), (1, 1), (1, 2)]
    assert module["trace"]._repr_svg_() is None
    summer.graph(code=False).write(tmp_path / "sum.dot")
    assert "icmp" not in (tmp_path / "sum.dot").read_text()


def test_a_long_array_gives_all_its_numbers():
    numbers = tuple(range(-50_000, 50_000))
    assert llvm.Module().constant(numbers, f"[{len(numbers)} x i32]").value == numbers
