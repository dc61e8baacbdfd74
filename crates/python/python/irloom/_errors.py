"""Exceptions, and the diagnostics that they carry."""

from __future__ import annotations

from typing import Literal, NamedTuple

_MOST_SHOWN = 20


class Diagnostic(NamedTuple):
    """One finding about an input. As a string it is `file:line:column: error[code]: message`."""

    severity: Literal["error", "warning", "note"]
    code: str
    """A stable name for the kind of finding, such as `undefined-value`."""
    message: str
    file: str
    line: int | None
    column: int | None
    offset: int | None
    """For damage in a binary, the offset in bytes."""
    context: str | None
    """For a binary or for what was built, the place in words: a section, or a function and an instruction."""
    help: tuple[str, ...]
    text: str
    """All of it, as a message."""

    def __str__(self) -> str:
        return self.text


class Error(Exception):
    """An input or a module is refused. `diagnostics` has everything that was found in it."""

    def __init__(self, diagnostics: tuple[Diagnostic, ...]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        lines = [diagnostic.text for diagnostic in self.diagnostics[:_MOST_SHOWN]]
        if len(self.diagnostics) > _MOST_SHOWN:
            lines.append(f"and {len(self.diagnostics) - _MOST_SHOWN} more, which are in `diagnostics`")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"Error({str(self)!r})"


class BuildError(ValueError):
    """A mistake in building or editing. The call that raises it has changed nothing."""


class HandleError(ValueError):
    """A handle stands for something that has been erased, or that is in another module or function."""


for _class in (Diagnostic, Error, BuildError, HandleError):
    _class.__module__ = "irloom"
