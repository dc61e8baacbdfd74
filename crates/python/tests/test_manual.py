"""The manual's examples, the example programs and the type stubs."""

import doctest
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd

from irloom import llvm

EXAMPLES = Path(__file__).parents[1] / "examples"
MANUAL = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_manual(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "inputs"))
    sessions = "\n".join(re.findall(r"^```pycon\n(.*?)^```", MANUAL.read_text(), re.MULTILINE | re.DOTALL))
    test = doctest.DocTestParser().get_doctest(sessions, {}, MANUAL.name, str(MANUAL), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(test)
    assert (failed, attempted > 30) == (0, True)


def test_the_readme(python, tmp_path):
    readme = MANUAL.parents[1] / "README.md"
    shutil.copytree(readme.with_name("examples"), tmp_path / "examples")
    (program,) = re.findall(r"^```python\n(.*?)^```", readme.read_text(), re.MULTILINE | re.DOTALL)
    assert python("-c", program) == "['abort', '_ZN4loom5weaveEi', 'printf']\n"


def test_the_stubs_match_the_module(python):
    assert python("-m", "mypy.stubtest", "irloom").startswith("Success")


def test_hot_loops(python, inputs):
    assert python(EXAMPLES / "hot_loops.py", inputs / "sum.ll") == "sum.c:5:9: trace at depth 1\n"


def test_a_compiled_and_instrumented_formula_runs(python, tmp_path):
    python(EXAMPLES / "formula.py", "x * x - 1 if x < 3 else x / 2", "plain.bc")
    python(EXAMPLES / "count_blocks.py", "plain.bc", "counted.bc")
    module = llvm.open(tmp_path / "counted.bc")
    last = module["main"].instructions[-1]
    last.set_operand(0, llvm.Builder(last).trunc(llvm.Builder(last).load("i64", module["blocks_entered"]), "i32"))
    module.write(tmp_path / "counted.bc")
    subprocess.run(["clang-22", "-w", "counted.bc", "-o", "counted"], cwd=tmp_path, check=True)
    done = subprocess.run([tmp_path / "counted"], capture_output=True, text=True, check=False)
    assert (done.stdout.split(), done.returncode) == (["-1", "0", "3", "1.5"], 10)


def test_survey(python, inputs, tmp_path):
    shutil.copy(inputs / "sum.ll", tmp_path)
    (tmp_path / "bad.ll").write_text("define")
    python(EXAMPLES / "survey.py", ".", "out.csv")
    table = pd.read_csv(tmp_path / "out.csv", index_col="path")
    assert (table.instructions["sum.ll"], table.error["bad.ll"]) == (15, "syntax")
