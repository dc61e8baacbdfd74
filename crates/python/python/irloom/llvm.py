"""LLVM IR: reading any release, analysing, building, editing and writing."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from irloom._llvm import (
    Alias,
    Argument,
    Block,
    Builder,
    Constant,
    DebugInfo,
    Function,
    Global,
    Instruction,
    MetadataValue,
    Module,
    Node,
    Type,
    Value,
    Variable,
    demangle,
)
from irloom._source import Source, bundle_member, file_of, file_with

__all__ = [
    "Alias",
    "Argument",
    "Block",
    "Builder",
    "Constant",
    "DebugInfo",
    "DebugRecord",
    "Function",
    "Global",
    "InlineAsm",
    "Instruction",
    "Loop",
    "MetadataValue",
    "Module",
    "Node",
    "SourceLocation",
    "Type",
    "Use",
    "Value",
    "Variable",
    "demangle",
    "open",
    "parse",
]


def open(
    source: Source,
    *,
    name: str | None = None,
    member: str | None = None,
    strict: bool = False,
    lazy: bool = False,
    mmap: bool = False,
) -> Module:
    """Reads text or bitcode as `irloom.open` does, and refuses the other families.

    Args:
        lazy: Read each function's body when it is first looked at. Such a module cannot be changed.
        mmap: Map a large file instead of reading it. The process dies if the file is cut short while the module lives.
    """
    file = file_of(source, name, "llvm", strict, mmap)
    return bundle_member(file, member).llvm(None, lazy) if file.is_bundle else file.llvm(member or None, lazy)


def parse(contents: str | bytes | bytearray | memoryview, *, name: str | None = None, strict: bool = False) -> Module:
    """Reads text or bitcode that is in memory, without verifying it."""
    return file_with(contents, name, "llvm", strict).llvm(None, False)


class Use(NamedTuple):
    """One operand of an instruction."""

    user: Instruction
    position: int


class SourceLocation(NamedTuple):
    """A place in the source. As a string it is `file:line:column`."""

    file: str
    line: int
    column: int
    function: str
    directory: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Loop(NamedTuple):
    """A natural loop."""

    header: Block
    blocks: tuple[Block, ...]
    """The header first, and those of the loops inside it too."""
    latches: tuple[Block, ...]
    """The blocks that branch back to the header."""
    depth: int
    """1 for an outermost loop."""
    parent: Block | None
    """The header of the loop around it."""


class DebugRecord(NamedTuple):
    """A record such as `#dbg_value`."""

    kind: str
    """Its name without the `#`."""
    operands: tuple[Node | Value | str | tuple[Value, ...] | None, ...]
    """As in the text. For `dbg_value` they are the value, the variable, the expression and the source location."""


class InlineAsm(NamedTuple):
    """The value of a constant that is inline assembly."""

    type: Type
    template: str
    constraints: str
    has_side_effects: bool
    aligns_stack: bool
    is_intel: bool
    can_unwind: bool


def _instructions(module: Module) -> Iterator[Instruction]:
    return chain.from_iterable(function.instructions for function in module.functions if not function.is_erased)


# Pickles name the next three functions.
def _unpickle(contents: bytes, name: str, source_filename: bytes | None) -> Module:
    module = parse(contents, name=name)
    module.source_filename = None if source_filename is None else source_filename.decode(errors="surrogateescape")
    return module


def _part(whole: Module | Function, parts: str, position: int) -> Value:
    if isinstance(whole, Function) and parts != "arguments":
        return whole._block(position) if parts == "blocks" else whole._instruction(position)
    part: Value = getattr(whole, parts)[position]
    return part


def _named(module: Module, name: str) -> Global:
    return module[name]
