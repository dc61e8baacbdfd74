"""What the readers take."""

from __future__ import annotations

import os
from typing import Protocol, TypeAlias

from irloom._errors import Diagnostic, Error
from irloom._native import File


class Readable(Protocol):
    """An open file, or anything else that can be read to its end."""

    def read(self) -> bytes | str: ...


Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Path | bytes | bytearray | memoryview | Readable


def file_of(source: Source, name: str | None, family: str | None, strict: bool, mmap: bool = False) -> File:
    """Reads a path, or takes the contents of anything else."""
    if isinstance(source, str | os.PathLike):
        return File(source, None, family, strict, mmap)
    if isinstance(source, bytes | bytearray | memoryview):
        return file_with(source, name, family, strict)
    if not hasattr(source, "read"):
        raise TypeError(f"expected a path, bytes or an open file, not {type(source).__name__}")
    own_name = getattr(source, "name", None)
    return file_with(source.read(), name or (own_name if isinstance(own_name, str) else None), family, strict)


def file_with(
    contents: str | bytes | bytearray | memoryview, name: str | None, family: str | None, strict: bool
) -> File:
    """Takes text or bytes. Those that could change later are copied."""
    fixed = bytes(contents) if isinstance(contents, bytearray | memoryview) else contents
    if not isinstance(fixed, str | bytes):
        raise TypeError(f"expected text or bytes, not {type(contents).__name__}; `open` takes a path")
    return File(name or "<memory>", fixed, family, strict, False)


def bundle_member(bundle: File, member: str | None, target: str | None = None) -> File:
    """The member of a bundle that is called `member` and is for the processor `target`, or else its only one."""

    def is_for(identifier: str, processor: str) -> bool:
        return f"-{processor}:" in f"{identifier}:"

    # A host file has a bundle for each source file, with the same ids. The name has the bundle's number too.
    members = [(file.name[len(bundle.name) + 1 : -1], identifier, file) for identifier, file in bundle.bundled()]
    fitting = [
        file
        for name, identifier, file in members
        if (not member or member in (name, identifier) or is_for(identifier, member))
        and (target is None or is_for(identifier, target))
    ]
    if len(fitting) == 1:
        return fitting[0]
    code, message = ("several-members", "several members fit") if fitting else ("no-such-member", "no member fits")
    hint = "`open_all` reads them in turn, and `member` chooses one of " + ", ".join(name for name, _, _ in members)
    text = f"{bundle.name}: error[{code}]: {message}\n  help: {hint}"
    raise Error((Diagnostic("error", code, message, bundle.name, None, None, None, None, (hint,), text),))


def refuse_member(file: File, member: str | None) -> File:
    """Gives back a file that is no container, unless a member of it is asked for."""
    if member:
        raise ValueError(f"{file.name} has no members")
    return file
