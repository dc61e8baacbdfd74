"""MLIR of any dialect, as bytecode and generic text: walking, tensors, editing and writing."""

from __future__ import annotations

from collections.abc import Iterable

from irloom._mlir import Attribute, Block, Module, Operation, Region, Type, Value
from irloom._source import Source, file_of, file_with

__all__ = ["Attribute", "Block", "Module", "Operation", "Region", "Type", "Value", "open", "parse"]


def open(
    source: Source,
    *,
    name: str | None = None,
    tables: Iterable[str] = (),
    producer: str | None = None,
    mmap: bool = False,
) -> Module:
    """Reads bytecode or generic text as `irloom.open` does, and refuses the other families.

    Args:
        tables: The text of the table of each dialect of your own.
        producer: Read with the tables for this release, such as `MLIR19.1.7`, whatever the file says.
        mmap: Map a large file instead of reading it, so that only the weights that are looked at are loaded. The
            process dies if the file is cut short while the module or one of its arrays lives.
    """
    return file_of(source, name, "mlir", False, mmap).mlir(tables, producer)


def parse(
    contents: str | bytes | bytearray | memoryview,
    *,
    name: str | None = None,
    tables: Iterable[str] = (),
    producer: str | None = None,
) -> Module:
    """Reads generic text or bytecode that is in memory, without verifying it."""
    return file_with(contents, name, "mlir", False).mlir(tables, producer)
