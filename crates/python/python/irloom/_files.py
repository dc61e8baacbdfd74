"""Opening a file of any family."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, TypeAlias

from irloom import amdgpu, llvm, mlir
from irloom._errors import Error
from irloom._native import File
from irloom._source import Source, bundle_member, file_of, refuse_member

AnyModule: TypeAlias = llvm.Module | mlir.Module | amdgpu.CodeObject


def open(
    source: Source,
    *,
    name: str | None = None,
    format: Literal["llvm", "mlir", "amdgpu"] | None = None,
    member: str | None = None,
    strict: bool = False,
) -> AnyModule:
    """Reads LLVM IR, MLIR or AMDGPU code, without verifying it. Each family's own `open` has more options.

    Args:
        source: A path, bytes, or an open file. A `str` is a path: each family's `parse` or `assemble` takes text.
        name: What diagnostics call a source that is not a path.
        format: The family of text. By default the extension tells, and else it is LLVM IR. Binaries show their own.
        member: Which module of an archive, an object file or an offload bundle to read, by its name in `open_all`.
            In a bundle it may also be a processor, or a name that `irloom info` shows.
        strict: Accept only what LLVM 22 accepts, rather than the syntax of every release.

    Raises:
        Error: The input is refused.
        OSError: The file cannot be read.
    """
    file = file_of(source, name, format, strict)
    return _read(bundle_member(file, member), None, strict) if file.is_bundle else _read(file, member, strict)


def open_all(
    source: Source,
    *,
    name: str | None = None,
    format: Literal["llvm", "mlir", "amdgpu"] | None = None,
    strict: bool = False,
) -> Iterator[tuple[str, AnyModule | Error]]:
    """Reads each module of a container in turn, and gives its name with the module, or with its error.

    Any other file is its own only member, with the empty name. Damage to the container itself raises `Error`.
    """
    file = file_of(source, name, format, strict)
    if file.family == "llvm":
        return file.llvm_modules()
    members = file.bundled() if file.is_bundle else [("", file)]
    return ((identifier, _attempt(member, strict)) for identifier, member in members)


def _read(file: File, member: str | None, strict: bool) -> AnyModule:
    if file.family == "llvm":
        return file.llvm(member or None, False)
    refuse_member(file, member)
    return file.mlir((), None) if file.family == "mlir" else file.amdgpu(amdgpu._Options(strict=strict))


def _attempt(file: File, strict: bool) -> AnyModule | Error:
    try:
        return _read(file, None, strict)
    except Error as error:
        return error
