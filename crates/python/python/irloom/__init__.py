"""Reads, verifies and writes LLVM IR, MLIR and AMDGPU code, with no LLVM installed.

`open` takes any of them. `llvm`, `mlir` and `amdgpu` have each family's classes, and `datasets` maps a function over
many files.
"""

import os

from irloom import _native
from irloom._native import Graph, __version__

# The command starts here too, so what it does not need is imported when first used. That goes for `typing` as well.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from irloom import amdgpu, llvm, mlir
    from irloom._errors import BuildError, Diagnostic, Error, HandleError
    from irloom._files import AnyModule, open, open_all
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in ("amdgpu", "llvm", "mlir", "datasets"):
            return import_module(f"irloom.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'irloom' has no attribute '{name}'")
        home = "irloom._files" if name in ("AnyModule", "open", "open_all") else "irloom._errors"
        return globals().setdefault(name, getattr(import_module(home), name))

    def __dir__() -> list[str]:
        return [*__all__]


__all__ = [
    "AnyModule",
    "BuildError",
    "Diagnostic",
    "Error",
    "Graph",
    "HandleError",
    "__version__",
    "amdgpu",
    "llvm",
    "mlir",
    "open",
    "open_all",
]

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.after_fork)
