import random

import numpy as np
import pytest

import irloom
from irloom import llvm

BINARY = ["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and_", "or_", "xor"]
FLOATING = ["fadd", "fsub", "fmul", "fdiv", "frem"]
CASTS = {
    "trunc": ("i32", "i8"),
    "zext": ("i8", "i32"),
    "sext": ("i8", "i32"),
    "fptoui": ("float", "i8"),
    "fptosi": ("float", "i8"),
    "uitofp": ("i8", "float"),
    "sitofp": ("i8", "float"),
    "fptrunc": ("double", "float"),
    "fpext": ("float", "double"),
    "ptrtoint": ("ptr", "i64"),
    "ptrtoaddr": ("ptr", "i64"),
    "inttoptr": ("i64", "ptr"),
    "bitcast": ("i32", "float"),
    "addrspacecast": ("ptr", "ptr addrspace(1)"),
}


def start(signature):
    """A builder in a new function, and the function's arguments."""
    function = llvm.Module().add_function("f", signature)
    return llvm.Builder(function.add_block("entry")), *function.arguments


def assert_sound(module):
    """The module is valid, and comes back the same from text and from bitcode."""
    assert str(llvm.parse(module.to_bytes())) == str(module)
    assert str(llvm.parse(str(module))).endswith(str(module))


@pytest.mark.parametrize("method", BINARY + FLOATING)
def test_a_number_takes_the_type_of_the_other_operand(method):
    ty, two = ("half", "0xH4000") if method in FLOATING else ("i8", "2")
    b, x = start(f"void ({ty})")
    assert str(getattr(b, method)(2, x, "y")) == f"%y = {method.rstrip('_')} {ty} {two}, %0"


@pytest.mark.parametrize("method", CASTS)
def test_casts(method):
    source, target = CASTS[method]
    b, x = start(f"void ({source})")
    assert str(getattr(b, method)(x, target)) == f"%1 = {method} {source} %0 to {target}"


def test_memory_vectors_aggregates_and_calls():
    b, p, v = start("i32 (ptr, <2 x float>, ...)")
    module = b.function.module
    slot = b.alloca("i16", "slot", align=8)
    made = {
        b.store(7, slot, volatile=True): "store volatile i16 7, ptr %slot, align 2",
        b.load(
            "i32", p, ordering="acquire", scope="agent"
        ): 'load atomic i32, ptr %0 syncscope("agent") acquire, align 4',
        b.gep(
            "{i8, [4 x i8]}", p, [0, 1, 2], flags="inbounds"
        ): "inbounds { i8, [4 x i8] }, ptr %0, i64 0, i32 1, i64 2",
        b.fence("release"): "fence release",
        b.cmpxchg(
            slot, 1, 2, "acq_rel", "monotonic", weak=True
        ): "weak ptr %slot, i16 1, i16 2 acq_rel monotonic, align 2",
        b.atomic_rmw("umax", slot, 3): "atomicrmw umax ptr %slot, i16 3 seq_cst, align 2",
        b.va_arg(p, "i8"): "va_arg ptr %0, i8",
        b.fneg(v, flags=["nnan", "ninf"]): "fneg nnan ninf <2 x float> %1",
        b.select(b.fcmp("olt", v, 0), v, "poison"): "<2 x float> %1, <2 x float> poison",
        b.insert_element(v, b.extract_element(v, 0), 1): ", i64 1",
        b.shuffle_vector(v, "poison", [1, "poison", 0]): "<3 x i32> <i32 1, i32 poison, i32 0>",
        b.extract_value(b.insert_value("{ i8, ptr } undef", 5, 0), [1]): ", 1",
        b.call(
            module.intrinsic("llvm.smax", ["i64"]), [1, 2], tail="tail"
        ): "tail call i64 @llvm.smax.i64(i64 1, i64 2)",
        b.call(p, [None, 2.0], type="void (ptr, ...)"): "call void (ptr, ...) %0(ptr null, double 2.000000e+00)",
        b.call(b.inline_asm("void ()", "nop", "", has_side_effects=True), []): 'call void asm sideeffect "nop", ""()',
        b.ret(b.freeze(1, "one")): "ret i32 %one",
    }
    for inst, ending in made.items():
        assert str(inst).endswith(ending)
    assert_sound(module)


def test_branches_and_exceptions():
    b, x = start("void (i8)")
    function, module = b.function, b.function.module
    function.personality = module.add_function("personality", "i32 (...)")
    jump, asm, call, pad, done = (function.add_block(name) for name in ("jump", "asm", "call", "pad", "done"))
    b.switch(x, jump, [(1, asm)]).add_case(2, call)
    b.position_at_end(jump)
    address = b.block_address(done)
    b.indirect_br(address, [done])
    b.position_at_end(asm)
    b.call_br(b.inline_asm("void ()", "", "!i"), [], call, [done])
    b.position_at_end(call)
    b.invoke(function, [0], done, pad)
    b.position_at_end(pad)
    b.resume(b.landing_pad("{ ptr, i32 }", [None], cleanup=True))
    b.position_at_end(done)
    b.unreachable()
    done.move_before(jump)
    assert (address.block, pad.instructions[0].marks) == (done, ("cleanup",))
    assert_sound(module)


def test_block_addresses_follow_many_edits():
    b = start("void ()")[0]
    blocks = [b.function.add_block() for _ in range(100)]
    addresses = [b.block_address(block) for block in blocks]
    for _ in blocks:
        b.function.add_block().move_after(b.block)
        assert [address.block for address in addresses] == blocks


def test_funclets():
    b = start("void ()")[0]
    function = b.function
    function.personality = function.module.add_function("__CxxFrameHandler3", "i32 (...)")
    clean, dispatch, catch, done = (function.add_block() for _ in range(4))
    b.invoke(function, [], done, clean)
    b.position_at_end(clean)
    pad = b.cleanup_pad(None, [])
    b.call(function, []).add_bundle("funclet", [pad])
    b.cleanup_ret(pad, dispatch)
    b.position_at_end(dispatch)
    switch = b.catch_switch(None, [catch])
    b.position_at_end(catch)
    b.catch_ret(b.catch_pad(switch, [None, 64, None]), done)
    b.position_at_end(done)
    b.ret()
    assert_sound(function.module)


def test_globals_types_and_metadata():
    module = llvm.Module(triple="x86_64-unknown-linux-gnu")
    node = module.add_struct("node")
    node.define(["i16", "ptr"])
    head = module.add_variable("head", node, [1, None], linkage="internal")
    head.initializer, head.align, head.section, head.thread_local = [2, head], 16, "lists", "localexec"
    assert (
        str(head)
        == '@head = internal thread_local(localexec) global %node { i16 2, ptr @head }, section "lists", align 16'
    )
    assert module.add_variable("squares", "[3 x i8]", np.arange(3) ** 2).initializer.value == b"\0\1\4"
    function = module.add_function("f", module.function_type("void", ["ptr"]))
    function.add_attributes('cold "a"="b"')
    function.arguments[0].add_attributes("byval(%node)")
    function.remove_attributes("cold")
    function.calling_convention, head.comdat = "cc77", ("head", "largest")
    assert (function.attributes, function.arguments[0].attributes) == ({"a": "b"}, {"byval": node})
    loop = module.metadata([None, ["unroll", 4]], distinct=True)
    loop.set_operand(0, loop)
    module.set_named_metadata("loops", [loop])
    module.set_flag("Dwarf Version", 5, "max")
    assert module.named_metadata["loops"][0].operands[0] == loop
    assert module.add_alias("first", head).value_type == node
    assert_sound(module)


def test_debug_info_is_built():
    b, x = start("i32 (i32)")
    module = b.function.module
    debug = llvm.DebugInfo(module, "f.c")
    integer = debug.basic_type("int", 32, "DW_ATE_signed")
    cell = debug.struct_type("cell", 1, 64)
    debug.set_members(cell, [("next", 1, debug.pointer_type(cell), 64, 0)])
    debug.global_variable(module.add_variable("g", "ptr", "ptr null"), "g", 2, debug.typedef("cell_t", 1, cell))
    scope = debug.function(b.function, "f", 3, debug.function_type(integer, [integer]))
    b.locate(debug.lexical_block(scope, 3), 4, 2)
    b.debug_value(x, debug.parameter(scope, 0, "x", 3, integer))
    constant = module.node("DIDerivedType", tag="DW_TAG_const_type", baseType=integer)
    b.debug_record("dbg_value", [x, debug.variable(scope, "y", 4, constant), module.expression("DW_OP_deref")])
    last = b.ret(x)
    scope["flags"] = "DIFlagPrototyped"
    assert (str(last.location), len(last.debug_records)) == ("f.c:4:2", 2)
    assert "globals: " in str(debug.unit)
    assert_sound(module)


def test_handles_hold_through_edits_and_printing(module, summer, named):
    doubled = llvm.Builder(named["sum"]).shl(named["item"], 1, "doubled")
    named["item"].replace_uses_with(doubled)
    assert str(named["sum"]).startswith("%sum = add nuw nsw i32 %total, %doubled")
    rest = named["loop"].split(named["next"], "rest")
    assert (named["more"].block, named["i"].incoming[1][1]) == (rest, rest)
    assert summer.loops()[0].latches == (rest,)
    between = rest.split_edge(named["loop"])
    assert named["loop"].immediate_post_dominator == between.immediate_dominator == rest
    doubled.replace_uses_with(named["item"])
    doubled.erase()
    assert (doubled.is_erased, named["sum"].previous) == (True, named["item"])
    assert_sound(module)


def test_globals_are_replaced_and_erased(module, summer):
    main, trace, log = module["main"], module["trace"], module.add_function("log", "void (ptr, ...)")
    (call,) = trace.call_sites
    with pytest.raises(irloom.BuildError, match="still refers"):
        trace.erase()
    trace.replace_uses_with(log)
    trace.erase()
    again = module.add_function("trace", "void ()")
    assert (call.callee, log.call_sites, module.functions) == (log, (call,), (summer, main, log, again))
    assert_sound(module)
    late = module.add_variable("late", "ptr", main)
    assert (main.name, again.name, main.referrers, trace.is_erased) == ("main", "trace", (late,), True)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda b, x: b.add(x, 256),
        lambda b, x: b.add(x, 1.5),
        lambda b, x: b.add(x, "i32 1"),
        lambda b, x: b.add(x, x, flags="exact"),
        lambda b, x: b.add(x, x, "a\0"),
        lambda b, x: b.icmp("olt", x, x),
        lambda b, x: b.load("i8", x),
        lambda b, x: b.store(1, None),
        lambda b, x: b.alloca("i8", align=3),
        lambda b, x: b.call(b.function, []),
        lambda b, x: b.call(None, []),
        lambda b, x: b.ret(),
        lambda b, x: [b.function.module.add_struct("s") for _ in range(2)],
        lambda b, x: b.function.module.add_variable("f", "i8"),
        lambda b, x: b.function.module.type("void").array(1),
        lambda b, x: b.function.module.node("DIFile", filename="a"),
        lambda b, x: (ty := b.function.module.add_struct("s")).define([ty.array(1)]),
    ],
)
def test_a_mistake_raises_and_changes_nothing(mistake):
    b, x = start("i8 (i8)")
    before = str(b.function.module)
    with pytest.raises(irloom.BuildError):
        mistake(b, x)
    assert str(b.function.module) == before


def test_the_verifier_places_what_only_the_whole_shows():
    b, x = start("i8 (i8)")
    first = b.add(x, 1)
    b.ret(second := b.add(first, 1))
    second.move_before(first)
    with pytest.raises(irloom.Error, match="@f"):
        b.function.module.verify()


def test_random_edits_agree_with_a_list():
    roll = random.Random(1)
    b, x = start("i8 (i8)")
    expected = [b.ret(x)]
    for step in range(600):
        at = roll.randrange(len(expected))
        if roll.random() < 0.6:
            b.position_before(expected[at])
            expected.insert(at, b.add(x, 1, f"v{step}"))
        elif at < len(expected) - 1:
            expected.pop(at).erase()
        if roll.random() < 0.1:
            assert [str(inst) for inst in expected] == [line.strip() for line in str(b.block).splitlines()[1:]]
        assert b.block.instructions == tuple(expected)


@pytest.mark.parametrize("padding", [0, 1000])
def test_the_uses_of_a_global_follow_each_edit(padding):
    fences = "fence acquire\n" * padding
    module = llvm.parse(
        f"@a = global i8 0\n@b = global i8 0\ndefine void @f() {{\nstore i8 1, ptr @a\n{fences}ret void }}"
    )
    (use,) = module["a"].uses
    use.user.set_operand(1, module["b"])
    assert (module["a"].uses, module["b"].uses) == ((), (use,))
    assert (module["a"].referrers, module["b"].referrers) == ((), (module["f"],))
    module["a"].erase()
