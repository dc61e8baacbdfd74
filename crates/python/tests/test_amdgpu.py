import pandas as pd
import pytest

import irloom
from irloom import amdgpu


@pytest.fixture
def kernel(inputs):
    return amdgpu.assemble((inputs / "kernel.s").read_text())


def test_source_becomes_a_loadable_object_in_memory(kernel):
    image = bytes(kernel.link())
    assert (image[:4], image[16]) == (b"\x7fELF", 3)
    loaded = irloom.open(image)
    assert (kernel.is_linked, loaded.is_linked, loaded.target) == (False, True, "gfx1100")
    assert [(one.name, one.wave_size, one.argument_bytes) for one in loaded.kernels] == [("countdown", 32, 16)]
    assert loaded.metadata[0]["amdhsa.kernels"][0][".max_flat_workgroup_size"] == 64
    assert {symbol.name: symbol.section for symbol in loaded.symbols}["countdown.kd"] == ".rodata"


def test_instructions_have_their_operands(kernel):
    load, move, add, _, branch, end = kernel.instructions("countdown")
    assert load.operands[0].value == amdgpu.Registers("s", 4, 2, None)
    assert (move.operands[1].kind, move.operands[1].value) == ("literal", 1000)
    assert [operand.kind for operand in add.operands] == ["registers", "registers", "inline", "modifier"]
    assert (add.operands[1].is_negated, add.operands[1].is_absolute, add.operands[3].name) == (True, True, "clamp")
    assert (branch.goal, end.falls_through) == (add.offset, False)
    code = next(section.data for section in kernel.sections if section.name == ".text")
    assert amdgpu.decode(code, "gfx1100")[:6] == kernel.instructions("countdown")
    assert pd.DataFrame(kernel.instruction_table()).mnemonic[2] == "v_add_f32"
    assert len(kernel.graph("countdown").blocks) == 3
    with pytest.raises(KeyError):
        kernel.instructions("none")


def test_options(tmp_path):
    (tmp_path / "end.s").write_text("s_endpgm")
    source = 'v_cmp_eq_u32 vcc, N, v0\n.include "end.s"'
    made = amdgpu.assemble(source, "gfx1100", features="+wavefrontsize64", symbols={"N": 5}, include=[tmp_path])
    assert "v_cmp_eq_u32_e32 vcc, 5, v0" in str(made)
    assert (made.wave_size, "gfx1100" in amdgpu.targets()) == (64, True)


def test_errors_are_at_their_lines():
    with pytest.raises(irloom.Error) as raised:
        amdgpu.assemble("s_nop 0\nv_addf32 v0, v0, v0\ns_mov_b32 s0", "gfx942")
    assert [one.line for one in raised.value.diagnostics] == [2, 3]
    with pytest.raises(irloom.Error, match="gfx9999"):
        amdgpu.decode(b"", "gfx9999")


def test_several_objects_are_linked_into_one(kernel):
    helper = amdgpu.assemble(".globl helper\n.type helper,@function\nhelper: s_endpgm", "gfx1100")
    assert kernel.link(helper).functions == ("countdown", "helper")
    with pytest.raises(irloom.Error, match="helper"):
        helper.link(helper)
