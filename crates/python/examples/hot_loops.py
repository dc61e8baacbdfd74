"""Lists the calls that lie in loops, deepest first: `python hot_loops.py FILE`."""

import sys

from irloom import llvm


def main(path: str) -> None:
    calls = [
        (block.loop_depth, inst)
        for function in llvm.open(path).functions
        for block in function.blocks
        if block.loop_depth
        for inst in block.instructions
        if inst.callee is not None
    ]
    for depth, call in sorted(calls, key=lambda found: -found[0]):
        callee = call.callee.demangled_name if isinstance(call.callee, llvm.Global) else "a pointer"
        print(f"{call.location or call.function.demangled_name}: {callee} at depth {depth}")


if __name__ == "__main__":
    main(*sys.argv[1:])
