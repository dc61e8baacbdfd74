"""Makes a program count how often it enters a block, in `@blocks_entered`: `python count_blocks.py IN OUT`."""

import sys

from irloom import llvm


def main(source: str, output: str) -> None:
    module = llvm.open(source)
    counter = module.add_variable("blocks_entered", "i64", 0)
    for function in module.functions:
        if not function.is_declaration:
            # It promised that the function writes no memory.
            function.remove_attributes("memory")
            for call in function.call_sites:
                call.remove_attributes("memory")
        for block in function.blocks:
            if block.terminator and block.terminator.opcode != "catchswitch":
                builder = llvm.Builder(block)
                builder.position_after_phis(block)
                builder.atomic_rmw("add", counter, 1, "monotonic")
    module.write(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
