"""Measures every LLVM module under a folder on a local Dask cluster: `python survey.py FOLDER OUT.csv`."""

import sys
from itertools import islice
from pathlib import Path

import pandas as pd
from distributed import Client

from irloom import llvm
from irloom.datasets import map_files

COLUMNS = ["path", "member", "error", "message", "triple", "functions", "instructions", "calls"]
ROWS_AT_ONCE = 100_000


def describe(module: llvm.Module) -> dict[str, object]:
    functions = module.function_table()
    return {
        "triple": module.triple,
        "functions": functions["is_declaration"].count(False),
        "instructions": sum(functions["instructions"]),
        "calls": sum(functions["calls"]),
    }


def main(folder: str, output: str) -> None:
    paths = (path for path in Path(folder).rglob("*") if path.suffix in (".ll", ".bc"))
    with Client(threads_per_worker=1, dashboard_address=None) as client, open(output, "w", newline="") as out:
        rows = map_files(client, describe, paths)
        # Neither the paths nor the rows are ever all in memory.
        while chunk := list(islice(rows, ROWS_AT_ONCE)):
            pd.DataFrame(chunk, columns=COLUMNS).convert_dtypes().to_csv(out, header=out.tell() == 0, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
