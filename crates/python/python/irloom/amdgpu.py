"""AMDGPU code: assembling, linking, and decoding to instructions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Literal, NamedTuple

from irloom._amdgpu import CodeObject, decode, targets
from irloom._source import Path, Source, bundle_member, file_of, file_with, refuse_member

__all__ = [
    "CodeObject",
    "Instruction",
    "Kernel",
    "Operand",
    "Registers",
    "Relocation",
    "Section",
    "Symbol",
    "assemble",
    "decode",
    "open",
    "targets",
]


class _Options(NamedTuple):
    target: str | None = None
    features: str = ""
    triple: str | None = None
    include: tuple[Path, ...] = ()
    symbols: tuple[tuple[str, int], ...] = ()
    strict: bool = False


def _options(
    target: str | None,
    features: str,
    triple: str | None,
    include: Iterable[Path],
    symbols: Mapping[str, int] | None,
    strict: bool,
) -> _Options:
    folders = (include,) if isinstance(include, str | PathLike) else tuple(include)
    return _Options(target, features, triple, folders, tuple((symbols or {}).items()), strict)


def assemble(
    text: str | bytes,
    target: str | None = None,
    *,
    name: str | None = None,
    features: str = "",
    triple: str | None = None,
    include: Iterable[Path] = (),
    symbols: Mapping[str, int] | None = None,
    strict: bool = False,
) -> CodeObject:
    """Assembles source in memory. `link()` makes the result loadable.

    Args:
        target: The processor or target id, such as `gfx1100` or `gfx90a:xnack+`, unless the source names it.
        name: What diagnostics call the source.
        features: Features to turn on or off, such as `+wavefrontsize64,-xnack`.
        triple: By default the source's own, or `amdgcn-amd-amdhsa`.
        include: Folders to search for included files, after the working one.
        symbols: Values that are set before the first line.
        strict: Accept only what LLVM 22 accepts.

    Raises:
        Error: With every fault in the source.
    """
    return file_with(text, name, "amdgpu", strict).amdgpu(_options(target, features, triple, include, symbols, strict))


def open(
    source: Source,
    target: str | None = None,
    *,
    name: str | None = None,
    member: str | None = None,
    features: str = "",
    triple: str | None = None,
    include: Iterable[Path] = (),
    symbols: Mapping[str, int] | None = None,
    strict: bool = False,
) -> CodeObject:
    """Reads a code object, or assembles a file with the options of `assemble`.

    In an offload bundle or a HIP host file, `target` or `member` chooses one code object.
    """
    file = file_of(source, name, "amdgpu", strict)
    chosen = bundle_member(file, member, target) if file.is_bundle else refuse_member(file, member)
    return chosen.amdgpu(_options(target, features, triple, include, symbols, strict))


class Registers(NamedTuple):
    """Consecutive numbered registers, such as `v[2:3]`."""

    file: Literal["s", "v", "a", "ttmp"]
    first: int
    size: int
    """How many there are."""
    half: Literal["l", "h"] | None


class Operand(NamedTuple):
    """An operand or a modifier.

    | `kind` | `value` | `name` |
    |---|---|---|
    | `registers` | `Registers` | |
    | `special` | | `vcc_lo`, `exec`, `m0`… |
    | `inline`, `literal` | The bits of the constant | |
    | `branch` | The bytes from the instruction's end | |
    | `immediate` | The number in the instruction's own bits | |
    | `modifier` | The bits of its field | `offset`, `clamp`, `cpol`… |
    | `second` | | The mnemonic of a dual instruction's second half |
    """

    kind: str
    text: str
    value: Registers | int | None
    name: str | None
    is_negated: bool
    is_absolute: bool
    is_sign_extended: bool


class Instruction(NamedTuple):
    """An instruction, or bytes that are none, whose mnemonic is then `.long` or `.byte`."""

    offset: int
    """In its section, or in the bytes that were decoded."""
    size: int
    mnemonic: str
    """Without a suffix such as `_e32`."""
    operands: tuple[Operand, ...]
    text: str
    branches: bool
    goal: int | None
    """The offset that it branches to, if that is known."""
    falls_through: bool

    def __str__(self) -> str:
        return self.text


class Kernel(NamedTuple):
    """A kernel, and the resources that it needs."""

    name: str
    code_bytes: int
    wave_size: int
    vgprs: int
    agprs: int | None
    sgprs: int | None
    lds_bytes: int
    scratch_bytes: int
    argument_bytes: int
    workgroup_size: int | None
    occupancy: int
    """The most waves of it that fit on one SIMD unit."""
    limited_by: str


class Relocation(NamedTuple):
    """A place that the linker or the loader fills in."""

    offset: int
    type: int
    symbol: str | None
    addend: int


class Section(NamedTuple):
    """A section. `type` and `flags` are ELF's numbers."""

    name: str
    type: int
    flags: int
    address: int
    size: int
    data: bytes
    relocations: tuple[Relocation, ...]

    def __repr__(self) -> str:
        return f"<Section {self.name}: {self.size} bytes>"


class Symbol(NamedTuple):
    """A symbol. `type` and `binding` are ELF's numbers."""

    name: str
    section: str | None
    value: int
    size: int
    type: int
    binding: int
    is_defined: bool


# Pickles name this function.
def _unpickle(contents: bytes, name: str, wave_size: int | None) -> CodeObject:
    return open(contents, name=name, features=f"+wavefrontsize{wave_size}" if wave_size else "")
