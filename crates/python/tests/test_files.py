import copy
import io
import pickle
import struct
import subprocess
import sysconfig
from pathlib import Path

import pytest

import irloom
from irloom import amdgpu, llvm, mlir

FAMILIES = [("sum.ll", "bc", llvm.Module), ("model.mlir", "mlirbc", mlir.Module), ("kernel.s", "o", amdgpu.CodeObject)]


def archive(members):
    header = "{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n".format
    parts = (
        header(f"{name}/", 0, 0, 0, 644, len(data)).encode() + data + b"\n" * (len(data) % 2) for name, data in members
    )
    return b"!<arch>\n" + b"".join(parts)


def bundle(members):
    magic = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(members))
    offset, table = len(magic) + sum(24 + len(name) for name, _ in members), b""
    for name, data in members:
        table += struct.pack("<QQQ", offset, len(data), len(name)) + name.encode()
        offset += len(data)
    return magic + table + b"".join(data for _, data in members)


@pytest.mark.parametrize(("name", "extension", "kind"), FAMILIES)
def test_every_family_is_read_from_every_source(inputs, tmp_path, name, extension, kind):
    first, binary = irloom.open(inputs / name), tmp_path / f"out.{extension}"
    first.write(binary)
    first.write(tmp_path / name)
    data = binary.read_bytes()
    assert data == first.to_bytes()
    for source in binary, str(binary), data, bytearray(data), memoryview(data), io.BytesIO(data), tmp_path / name:
        again = irloom.open(source)
        again.verify()
        assert isinstance(again, kind)
        assert str(again) == str(first)


@pytest.mark.parametrize("name", [family[0] for family in FAMILIES])
def test_pickles_and_copies_are_equal(inputs, name):
    first = irloom.open(inputs / name)
    for again in pickle.loads(pickle.dumps(first)), copy.copy(first), copy.deepcopy(first):
        assert again.to_text() == first.to_text()


def test_values_are_pickled_with_their_module(module, summer, named):
    module.add_variable("late", "i8", 1)
    llvm.Builder(named["next"]).freeze(named["i"])
    values = [module["late"], module["other"], summer, named["count"], named["done"], named["more"]]
    again = pickle.loads(pickle.dumps(values))
    assert [str(value) for value in again] == [str(value) for value in values]
    assert again[-1].function == again[2] != summer


def test_a_global_without_a_name_is_pickled_by_its_place():
    module = llvm.parse("@0 = global i8 1\n@1 = global i8 2")
    assert pickle.loads(pickle.dumps(module.variables[1])).initializer.value == 2


def test_an_invalid_module_survives_pickling():
    invalid = llvm.parse("define i8 @f() {\n  %a = add i8 %a, 1\n  ret i8 %a\n}")
    assert str(pickle.loads(pickle.dumps(invalid))) == str(invalid)


def test_an_error_has_every_fault_at_its_place():
    with pytest.raises(irloom.Error) as raised:
        llvm.parse("define void @f() {\n  call void @g()\n  br label %nowhere\n}", name="f.ll")
    for error in raised.value, pickle.loads(pickle.dumps(raised.value)):
        found = [(one.code, one.file, one.line, one.column) for one in error.diagnostics]
        assert found == [("undefined-global", "f.ll", 2, 13), ("undefined-block", "f.ll", 3, 12)]
        assert str(error).startswith("f.ll:2:13: error[undefined-global]: ")


def test_damage_has_its_offset(module):
    with pytest.raises(irloom.Error) as raised:
        irloom.open(module.to_bytes()[:400])
    assert raised.value.diagnostics[0].code == "damaged-bitcode"
    assert raised.value.diagnostics[0].line is None


def test_a_failed_write_leaves_the_old_file(tmp_path):
    output = tmp_path / "out.bc"
    output.write_bytes(b"old")
    with pytest.raises(irloom.Error, match=r"<memory>:2:3: error\[return-type\]"):
        llvm.parse("define i8 @f() {\n  ret void\n}").write(output)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_file_errors_are_pythons_own(module, tmp_path):
    with pytest.raises(FileNotFoundError) as raised:
        irloom.open(tmp_path / "none.ll")
    assert raised.value.filename == str(tmp_path / "none.ll")
    with pytest.raises(FileNotFoundError):
        module.write(tmp_path / "none" / "out.ll")
    with pytest.raises(TypeError, match="expected a path"):
        irloom.open(3)


def test_old_syntax_is_upgraded_unless_strict():
    old = "define i8 @f(i8* %p) {\n  %v = load i8* %p\n  ret i8 %v\n}"
    assert "load i8, ptr %p" in str(llvm.parse(old))
    assert llvm.parse(old).remarks[0].severity == "note"
    with pytest.raises(irloom.Error):
        llvm.parse(old, strict=True)


def test_the_family_can_be_given_and_is_checked(model):
    assert isinstance(irloom.open(model.to_text().encode(), format="mlir"), mlir.Module)
    with pytest.raises(irloom.Error, match="wrong-family"):
        llvm.open(model.to_bytes())


def test_a_damaged_member_does_not_stop_the_others(module):
    good = module.to_bytes()
    library = archive([("a.o", good), ("b.o", good[:200]), ("c.o", llvm.Module("c.c").to_bytes())])
    found = {name: type(member) for name, member in irloom.open_all(library)}
    assert found == {"a.o": llvm.Module, "b.o": irloom.Error, "c.o": llvm.Module}
    assert irloom.open(library, member="c.o").source_filename == "c.c"
    with pytest.raises(irloom.Error, match="several-modules"):
        irloom.open(library)


def test_a_bundle_gives_the_member_that_is_asked_for():
    members = [
        (f"hipv4-amdgcn-amd-amdhsa--{gpu}", bytes(amdgpu.assemble("s_endpgm", gpu))) for gpu in ("gfx942", "gfx1100")
    ]
    assert [found.target for _, found in irloom.open_all(bundle(members))] == ["gfx942", "gfx1100"]
    assert amdgpu.open(bundle(members), "gfx1100").target == "gfx1100"
    assert irloom.open(bundle(members), member=members[0][0]).target == "gfx942"
    with pytest.raises(irloom.Error, match="several-members"):
        irloom.open(bundle(members))
    assert irloom.open(bundle(members), member="gfx1100").target == "gfx1100"
    assert amdgpu.open(bundle(members), member=f"0/{members[0][0]}").target == "gfx942"
    with pytest.raises(irloom.Error, match=f"no-such-member(?s:.*)0/{members[1][0]}"):
        irloom.open(bundle(members), member="gfx110")
    with pytest.raises(ValueError, match="no members"):
        amdgpu.open(members[0][1], member="gfx1100")


def test_a_lazy_module_answers_as_a_whole_one_does(module):
    lazy = llvm.open(module.to_bytes(), lazy=True)
    assert [inst.opcode for inst in lazy.function("main").instructions] == ["call", "switch", "ret", "ret"]
    assert [call.function.name for call in lazy["trace"].call_sites] == ["_ZN4math3sumEPii"]
    assert (str(lazy), lazy.call_table()) == (str(module), module.call_table())
    assert str(lazy.extract(lazy["main"])) == str(module.extract("main"))
    with pytest.raises(irloom.BuildError, match="lazily"):
        lazy["main"].name = "start"
    lazy.copy()["main"].name = "start"


def test_a_lazy_module_does_not_read_the_bodies_that_nobody_asks_for():
    body = "".join(f"  %v{n + 1} = add i32 %v{n}, %v{n}\n" for n in range(2000))
    data = bytearray(
        llvm.parse(f"define void @a() {{ ret void }}\ndefine void @b(i32 %v0) {{\n{body}ret void }}").to_bytes()
    )
    data[2000:2100] = b"\xff" * 100
    lazy = llvm.open(data, lazy=True)
    assert len(lazy.function("a").instructions) == 1
    with pytest.raises(irloom.Error, match="damaged-bitcode"):
        _ = lazy.function("b").blocks


def test_every_function_of_a_lazy_module_is_printed():
    module = llvm.parse("".join(f"define i8 @f{n}() {{ ret i8 {n} }}\n" for n in range(50)))
    lazy = llvm.open(module.to_bytes(), lazy=True)
    assert list(map(str, lazy.functions)) == list(map(str, module.functions))


def test_the_command_is_installed(inputs, python):
    command = Path(sysconfig.get_path("scripts")) / "irloom"
    assert subprocess.run([command, "check", inputs], check=False).returncode == 0
    assert subprocess.run([command, "check", "--wrong"], check=False).returncode == 2
    assert "define i32 @main()" in python("-m", "irloom", "dis", inputs / "sum.ll")
