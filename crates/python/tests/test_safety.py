"""Nothing that Python code does may crash or hang the interpreter."""

import contextlib
import inspect
import os
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import irloom
from irloom import llvm, mlir

# Large enough for threads to read it, and for a reader to want to map it.
LARGE = """
import irloom
text = "".join(f"define i32 @f{n}(i32 %x) {{\\n  %y = add i32 %x, {n}\\n  ret i32 %y\\n}}\\n" for n in range(40000))
"""


def properties(handle):
    names = (name for name, _ in inspect.getmembers(type(handle), inspect.isgetsetdescriptor))
    return [name for name in names if name not in ("module", "is_erased", "index") and not name.startswith("_")]


def test_every_property_of_something_erased_raises(module, summer, named, model):
    function = model["forward"]
    block = function.regions[0].blocks[0]
    handles = [summer, named["count"], named["loop"], named["sum"], module["other"], module["second"]]
    handles += [function, function.regions[0], block, block.arguments[0], block.operations[0]]
    builder = llvm.Builder(named["sum"])
    for global_ in module["main"], module["other"], summer, module["second"]:
        global_.erase()
    function.erase()
    for _ in range(2):
        for handle in handles:
            assert "erased" in repr(handle)
            for name in properties(handle):
                with pytest.raises(irloom.HandleError, match="erased"):
                    getattr(handle, name)
        with pytest.raises(irloom.HandleError):
            builder.unreachable()
        module.verify()


def test_a_handle_from_elsewhere_raises(module, named, model):
    other, b = module.copy(), llvm.Builder(module["main"].instructions[0])
    attempts = [
        lambda: b.add(named["sum"], 1),
        lambda: b.br(named["done"]),
        lambda: b.call(other["trace"], [None]),
        lambda: b.alloca(other.type("i8")),
        lambda: named["sum"].set_metadata("note", other.metadata([])),
        lambda: named["loop"].dominates(b.block),
        lambda: model.body.add("a.b", results=[mlir.Module().type("i8")]),
        lambda: model["forward"].move_before(model.copy()["forward"]),
    ]
    for attempt in attempts:
        with pytest.raises(irloom.HandleError, match="another"):
            attempt()


@pytest.mark.parametrize("seed", range(6))
def test_random_calls_only_raise(module, model, seed):
    """A panic would come out as a `RuntimeError` or worse."""
    roll = random.Random(seed)
    literals = [
        0,
        1,
        2,
        -1,
        2**70,
        0.5,
        None,
        True,
        b"a",
        "",
        "a.b",
        "i32",
        "ptr",
        "void",
        "label",
        "void ()",
        "poison",
    ]
    if seed % 3:
        handles = [module, *module.functions, *module.variables, *module.instructions(), llvm.DebugInfo(module, "a.c")]
        handles += [llvm.Builder(inst) for inst in module.instructions()]
    else:
        handles = [model, *model.walk()]

    def argument():
        if roll.random() < 0.15:
            return [argument() for _ in range(roll.randrange(3))]
        return roll.choice(handles if roll.random() < 0.6 else literals)

    successes = 0
    for _ in range(20000):
        handle = roll.choice(handles)
        name = roll.choice([name for name in dir(handle) if name[0] != "_" and name != "write"] + ["__str__"])
        with contextlib.suppress(TypeError, ValueError, KeyError, OverflowError, AttributeError, irloom.Error):
            found = getattr(handle, name)
            if callable(found):
                kinds = [one.default is one.empty for one in inspect.signature(found).parameters.values()]
                found = found(*(argument() for _ in range(sum(kinds))))
            elif roll.random() < 0.2:
                setattr(handle, name, argument())
            successes += 1
            for one in found[:2] if isinstance(found, tuple) else [found]:
                is_handle = type(one).__module__.startswith("irloom.") and not hasattr(one, "verify")
                if is_handle and not isinstance(one, tuple) and one not in handles:
                    handles.append(one)
    assert successes > 2000


def test_sizes_without_bound_are_refused(module, model):
    with pytest.raises(MemoryError):
        _ = module.constant(None, f"[{2**58} x i32]").value
    with pytest.raises(MemoryError):
        _ = model.parse_attribute(f"dense<1> : tensor<{2**58}xi8>").value
    endless = []
    endless.append(endless)
    for make in module.constant, model.attribute:
        with pytest.raises(irloom.BuildError, match="nest"):
            make(endless)
    for wrap in lambda ty: ty.array(1), lambda ty: module.struct_type([ty, ty]):
        ty = module.type("i8")
        with pytest.raises(irloom.BuildError, match="nest"):
            while True:
                ty = wrap(ty)


def test_deep_input_on_a_small_stack(python):
    code = """
        import threading, irloom
        def work():
            module = irloom.llvm.parse("@g = external global " + "[1 x " * 1900 + "i8" + "]" * 1900)
            ty = module["g"].value_type
            print(len(str(ty)), ty.size, len(module.to_bytes()) > 0)
            model = irloom.mlir.parse('"a.b"() ({' * 1900 + '}) : () -> ()' * 1900)
            print(len(list(irloom.open(model.to_bytes()).walk())), len(str(model.operation)) > 0)
        threading.stack_size(128 << 10)
        threading.Thread(target=work).start()
    """
    assert python(code=code) == "11402 1 True\n1901 True\n"


def test_a_file_may_be_cut_short_after_it_is_read(python):
    code = """
module = irloom.llvm.parse(text)
module.write("a.bc")
open("a.ll", "w").write(text + "define i8 @bad() {\\n  ret void\\n}")
lazy, faulty = irloom.llvm.open("a.bc", lazy=True), irloom.open("a.ll")
open("a.bc", "w"), open("a.ll", "w")
print(len(lazy["f39999"].instructions))
try:
    faulty.verify()
except irloom.Error as error:
    print(error.diagnostics[0].line)
"""
    assert python(code=LARGE + code) == "2\n160002\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_can_work(python):
    code = """
import multiprocessing
def count(_):
    module = irloom.llvm.parse(text)
    module.verify()
    return len(module.functions)
count(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(count, range(2)))
"""
    assert python(code=LARGE + code) == "[40000, 40000]\n"


def test_threads_share_a_module(module):
    def work(number):
        function = module.add_function(f"f{number}", "i32 (i32)")
        b = llvm.Builder(function.add_block())
        b.ret(b.add(function.arguments[0], number))
        assert f"add i32 %0, {number}\n" in str(module)
        if number % 2:
            function.erase()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(200)))
    module.verify()
    assert len(module.functions) == 103


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_reading_and_writing_release_the_gil(module, tmp_path):
    """Each end of a pipe waits for the other, so neither could finish while it held the GIL."""
    pipe = tmp_path / "pipe.ll"
    os.mkfifo(pipe)
    writer = threading.Thread(target=module.write, args=[pipe], daemon=True)
    writer.start()
    assert str(irloom.open(pipe)) == str(module)
    writer.join()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_text_that_is_too_large_for_the_memory_raises(python):
    code = """
        import os, resource
        os.environ["RAYON_NUM_THREADS"] = "1"
        from irloom import llvm
        module = llvm.Module()
        text = module.constant(b"a" * 50_000)
        for number in range(10_000):
            module.add_variable(f"g{number}", text.type, text)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (300 << 20), -1))
        try:
            str(module)
        except MemoryError:
            print("raised")
    """
    assert python(code=code) == "raised\n"
