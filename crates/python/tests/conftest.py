import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from irloom import llvm, mlir

INPUTS = Path(__file__).parent / "inputs"


@pytest.fixture
def inputs():
    return INPUTS


@pytest.fixture
def module():
    return llvm.open(INPUTS / "sum.ll")


@pytest.fixture
def summer(module):
    return module.function("math::sum")


@pytest.fixture
def named(summer):
    """The named values of `math::sum`."""
    return {value.name: value for value in summer.arguments + summer.blocks + summer.instructions}


@pytest.fixture
def model():
    return mlir.open(INPUTS / "model.mlir")


@pytest.fixture
def python(tmp_path):
    """Runs another interpreter in an empty folder, and gives its output. A crash or a hang there fails the test."""

    def run(*arguments, code=None):
        words = [*(["-c", textwrap.dedent(code)] if code else []), *arguments]
        done = subprocess.run(
            [sys.executable, *words], cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run
