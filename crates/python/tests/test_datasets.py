import os

import dask
import pytest
from distributed import Client

from irloom.datasets import map_files, rows_of


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        Client(n_workers=2, threads_per_worker=1, processes=True, dashboard_address=None) as client,
    ):
        yield client


def test_a_bad_file_costs_only_its_own_row(client, module, tmp_path):
    def describe(module):
        return {"functions": len(module.functions), "process": os.getpid(), "main": module["main"].linkage}

    bad = {
        "cut.bc": (module.to_bytes()[:300], "damaged-bitcode"),
        "syntax.ll": (b"define", "syntax"),
        "invalid.ll": (b"define i8 @main() {\n  ret void\n}", "return-type"),
        "empty.ll": (b"", "KeyError"),
    }
    module.write(tmp_path / "good.bc")
    items = [(name, data) for name, (data, _) in bad.items()] + [tmp_path / "none.bc"] + [tmp_path / "good.bc"] * 300
    rows = list(map_files(client, describe, iter(items), batch_size=7))
    failed = {os.path.basename(row["path"]): row["error"] for row in rows if row["error"]}
    assert failed == {"none.bc": "FileNotFoundError"} | {name: code for name, (_, code) in bad.items()}
    assert [row["functions"] for row in rows if not row["error"]] == [3] * 300
    assert os.getpid() not in {row.get("process") for row in rows}


def test_a_file_that_kills_its_worker_costs_only_its_own_row(client):
    def describe(module):
        return os._exit(1) if "poison" in module else {}

    items = [(f"{number}.ll", b"@poison = global i8 0" if number == 3 else b"") for number in range(8)]
    rows = list(map_files(client, describe, items, batch_size=2))
    assert sorted((row["path"], row["error"]) for row in rows) == [
        (name, "KilledWorker" if data else None) for name, data in items
    ]


def test_rows_need_no_cluster(inputs):
    (row,) = rows_of(lambda found: {"target": found.target}, inputs / "kernel.s")
    assert (row["target"], row["error"]) == ("gfx1100", None)
