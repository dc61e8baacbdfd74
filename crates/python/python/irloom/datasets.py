"""Mapping a function over very many files, where one bad file costs only its own row. `map_files` needs Dask."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

import irloom
from irloom._source import Path

if TYPE_CHECKING:
    from distributed import Client, Future

__all__ = ["Describe", "Item", "Row", "map_files", "rows_of"]

Item: TypeAlias = Path | tuple[str, bytes]
"""A path that the workers can read, or a name with the contents."""
Row: TypeAlias = dict[str, Any]
Describe: TypeAlias = Callable[[Any], Mapping[str, Any]]
"""Gives the columns for one module."""

_BATCHES_PER_THREAD = 4


def rows_of(describe: Describe, item: Item, *, verify: bool = True) -> list[Row]:
    """A row for each module of one file: `path`, `member`, `error`, `message`, and what `describe` gives.

    A failure raises nothing. Its row has the first diagnostic's code or the exception's class as `error`.
    """
    path = _name(item)
    try:
        modules = irloom.open_all(item[1], name=path) if isinstance(item, tuple) else irloom.open_all(item)
        return [_row(describe, path, member, module, verify) for member, module in modules]
    except Exception as error:  # noqa: BLE001 - whatever it is, it belongs in the row
        return [_failure(path, "", error)]


def map_files(
    client: Client, describe: Describe, items: Iterable[Item], *, batch_size: int = 256, verify: bool = True
) -> Iterator[Row]:
    """The `rows_of` every item, computed on a Dask cluster, in the order in which they are finished.

    Only a few batches for each thread are under way at a time, so `items` may be a generator of any length. A batch
    whose worker dies, as from running out of memory, is run again at the end, and halved until the file at fault is
    alone.
    """
    from distributed import KilledWorker, as_completed

    if batch_size < 1:
        raise ValueError("a batch needs at least one item")
    remaining = iter(items)
    running: dict[Future[list[Row]], list[Item]] = {}
    suspects: list[list[Item]] = []
    finished = as_completed(loop=client.loop)

    def fill() -> None:
        room = _BATCHES_PER_THREAD * max(1, sum(client.nthreads().values()))
        while len(running) < room and (batch := list(islice(remaining, batch_size))):
            future = client.submit(_Batch(describe, batch, verify), pure=False)
            running[future] = batch
            finished.add(future)

    fill()
    for future in finished:
        batch = running.pop(future)
        try:
            yield from future.result()
        except KilledWorker:
            suspects.append(batch)
        fill()
    # Dask blames every task that a dead worker held, so these run with nothing beside them.
    while suspects:
        batch = suspects.pop()
        try:
            yield from client.submit(_Batch(describe, batch, verify), pure=False).result()
        except KilledWorker as error:
            if len(batch) == 1:
                yield _failure(_name(batch[0]), "", error)
            else:
                suspects += batch[: len(batch) // 2], batch[len(batch) // 2 :]


class _Batch:
    """A task. Dask would look for its own keys and tasks inside lists and tuples that were passed as arguments."""

    def __init__(self, describe: Describe, items: list[Item], verify: bool) -> None:
        self.describe, self.items, self.verify = describe, items, verify

    def __call__(self) -> list[Row]:
        return [row for item in self.items for row in rows_of(self.describe, item, verify=self.verify)]


def _name(item: Item) -> str:
    return item[0] if isinstance(item, tuple) else os.fspath(item)


def _row(describe: Describe, path: str, member: str, module: irloom.AnyModule | irloom.Error, verify: bool) -> Row:
    if isinstance(module, irloom.Error):
        return _failure(path, member, module)
    try:
        if verify:
            module.verify()
        return {"path": path, "member": member, "error": None, "message": None, **describe(module)}
    except Exception as error:  # noqa: BLE001 - whatever it is, it belongs in the row
        return _failure(path, member, error)


def _failure(path: str, member: str, error: Exception) -> Row:
    found = error.diagnostics if isinstance(error, irloom.Error) else ()
    first = next((diagnostic for diagnostic in found if diagnostic.severity == "error"), None)
    code, message = (first.code, first.text) if first else (type(error).__name__, str(error))
    return {"path": path, "member": member, "error": code, "message": message}
