"""Partitions as Arrow files in a Spark executor's local folder.

A pass maps such a file into memory, where rows in Spark's own cache would be copied out of the JVM
for every pass. The operating system decides how much of them stays in memory.
"""

import os
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from threading import Thread
from typing import Any

import pyarrow as pa

from .partition import Partition, Shelf, Stamp, stamp_of

_SHELF = Shelf()


def _folder() -> Path:
    """Spark deletes it when the application ends."""
    return Path(os.environ["SPARK_LOCAL_DIRS"].split(",")[0])


@dataclass(frozen=True)
class Saved:
    """Other rows get another name, so rows that changed when they were made again are not found."""

    fit: str
    # The Spark partition that made it.
    origin: int
    # The files are the table in this order.
    order: tuple[int, int]
    stamp: Stamp
    folder: str

    @property
    def name(self) -> str:
        return f"regressd-{self.fit}-{self.order[0]}-{self.order[1]}-{self.stamp}"

    def open(self, place: int) -> Partition | None:
        """`None` on a machine that does not have it."""
        for gone in [path for path in _SHELF.kept if not os.path.exists(str(path))]:
            del _SHELF.kept[gone]
        # Where it was saved, and where this executor would have made it again.
        paths = Path(self.folder, self.name), _folder() / self.name
        path = next(filter(os.path.exists, paths), None)
        return _SHELF.get(path, place, partial(_mapped, path, self.stamp)) if path else None


def sweep(fits: list[str], folders: set[str], _task: int) -> None:
    """Deletes the files of these fits: this executor's, and a lost one's on the same machine."""
    # A deleted file is freed when it is last closed, which is slow, and no fit needs to wait for.
    still_open = ExitStack()
    for folder, fit in product({_folder(), *map(Path, folders)}, fits):
        for path in folder.glob(f"regressd-{fit}-*"):
            with suppress(OSError):
                still_open.enter_context(path.open("rb"))
            path.unlink(missing_ok=True)
    _SHELF.kept.clear()
    Thread(target=still_open.close).start()


def save(
    batches: Iterable[pa.RecordBatch],
    schema: pa.Schema,
    fit: str,
    order: tuple[int, int],
    stamp: Stamp = "",
) -> Saved:
    """Without a `stamp`, it gets that of its bytes."""
    from pyspark import TaskContext

    task: Any = TaskContext.get()
    descriptor, path = tempfile.mkstemp(dir=_folder())
    os.close(descriptor)
    with pa.OSFile(path, "wb") as file, pa.ipc.new_stream(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
    stamp = stamp or stamp_of(pa.memory_map(path).read_buffer())
    saved = Saved(fit, task.partitionId(), order, stamp, str(_folder()))
    os.replace(path, _folder() / saved.name)
    return saved


def _mapped(path: Path, stamp: Stamp) -> tuple[pa.Table, Stamp]:
    return pa.ipc.open_stream(pa.memory_map(str(path))).read_all(), stamp
