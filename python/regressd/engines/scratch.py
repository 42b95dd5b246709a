"""Partitions as Arrow files in a Spark executor's local folder.

A pass maps such a file into memory, where rows in Spark's own cache would be copied out of the JVM
for every pass. The operating system decides how much of them stays in memory.
"""

import os
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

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
    # The Spark partition that made it, and its place among that one's files.
    origin: tuple[int, int]
    stamp: Stamp
    folder: str

    @property
    def name(self) -> str:
        return f"regressd-{self.fit}-{self.origin[0]}-{self.origin[1]}-{self.stamp}"

    def open(self, place: int) -> Partition | None:
        """`None` on a machine that does not have it."""
        for gone in [path for path in _SHELF.kept if not os.path.exists(str(path))]:
            del _SHELF.kept[gone]
        paths = (Path(self.folder, self.name), _folder() / self.name)
        path = next(filter(os.path.exists, paths), None)
        return _SHELF.get(path, place, partial(_mapped, path, self.stamp)) if path else None

    def delete(self) -> None:
        for path in (Path(self.folder, self.name), _folder() / self.name):
            path.unlink(missing_ok=True)
        _SHELF.kept.clear()


def save(rows: pa.Table, fit: str, origin: tuple[int, int], stamp: Stamp | None = None) -> Saved:
    """Without a `stamp`, it gets that of its bytes."""
    folder = _folder()
    descriptor, path = tempfile.mkstemp(dir=folder)
    os.close(descriptor)
    with pa.OSFile(path, "wb") as file, pa.ipc.new_stream(file, rows.schema) as writer:
        writer.write_table(rows)
    saved = Saved(fit, origin, stamp or stamp_of(pa.memory_map(path).read_buffer()), str(folder))
    os.replace(path, folder / saved.name)
    return saved


def _mapped(path: Path, stamp: Stamp) -> tuple[pa.Table, Stamp]:
    return pa.ipc.open_stream(pa.memory_map(str(path))).read_all(), stamp
