"""Reads, verifies and writes LLVM IR, MLIR and AMDGPU code, with no LLVM installed.

`open` takes any of them. `llvm`, `mlir` and `amdgpu` have each family's classes, and `datasets` maps a function over
many files.
"""

import os

from irloom import _native, amdgpu, llvm, mlir  # `_native` comes first: it makes the modules that the others import
from irloom._errors import BuildError, Diagnostic, Error, HandleError
from irloom._files import AnyModule, open, open_all
from irloom._native import Graph, __version__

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
