"""Times irloom beside llvmlite on the LLVM modules that are named. `cargo xtask bench` runs this."""

import argparse
import gc
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llvmlite import binding

from irloom import llvm

SHORT_RUN_SECONDS = 0.05
SHORT_RUN_FACTOR = 20


def read_with_irloom(path: Path) -> llvm.Module:
    module = llvm.open(path)
    module.verify()
    return module


def read_with_llvmlite(path: Path) -> Any:
    # In the shared context, each reading would find the types and metadata of the one before.
    context = binding.create_context()
    if path.suffix == ".ll":
        module = binding.parse_assembly(path.read_text(), context)
    else:
        module = binding.parse_bitcode(path.read_bytes(), context)
    module.verify()
    return module


def walk(module: Any) -> tuple[int, int, int]:
    """The same loop for both: how many instructions, calls and operands there are."""
    instructions = calls = operands = 0
    for function in module.functions:
        for block in function.blocks:
            for instruction in block.instructions:
                instructions += 1
                calls += instruction.opcode == "call"
                for _ in instruction.operands:
                    operands += 1
    return instructions, calls, operands


def seconds(job: Callable[[], object]) -> float:
    gc.collect()
    start = time.perf_counter()
    result = job()
    elapsed = time.perf_counter() - start
    del result
    return elapsed


def race(name: str, path: Path, runs: int, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    times = [(seconds(ours), seconds(theirs))]
    runs *= SHORT_RUN_FACTOR if times[0][1] < SHORT_RUN_SECONDS else 1
    times += [(seconds(ours), seconds(theirs)) for _ in range(runs - 1)]
    mine, other = (statistics.median(column) * 1e3 for column in zip(*times, strict=True))
    megabytes = path.stat().st_size / 1e6
    print(f"{name:16}{path.name:22}{megabytes:8.2f}{other / mine:7.1f}x{mine:12.3f} ms{other:12.3f} ms", flush=True)


def compare(path: Path, runs: int) -> None:
    race("python-check", path, runs, lambda: read_with_irloom(path), lambda: read_with_llvmlite(path))
    if path.suffix == ".ll":
        ours, theirs = read_with_irloom(path), read_with_llvmlite(path)
        race("python-text", path, runs, ours.to_text, lambda: str(theirs))
        race("python-bitcode", path, runs, ours.to_bytes, theirs.as_bitcode)
        counts: list[tuple[int, int, int]] = []
        race("python-walk", path, runs, lambda: counts.append(walk(ours)), lambda: counts.append(walk(theirs)))
        # The operands differ a little: LLVM keeps a phi's blocks and a switch's values elsewhere.
        if len({found[:2] for found in counts}) > 1:
            raise SystemExit(f"the walks of {path} disagree: {set(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    print(f"{'job':16}{'input':22}{'MB':>8}{'time':>8}{'irloom':>15}{'llvmlite':>15}")
    for path in arguments.files:
        compare(path, arguments.runs)


if __name__ == "__main__":
    main()
