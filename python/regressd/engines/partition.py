"""One partition in a worker's memory."""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from .. import _native, errors, frames

# What tells whether a partition's rows are still the same.
Stamp = str
Load = Callable[[], tuple[pa.Table, Stamp]]

# A partition is cut to about this size, which bounds what a worker must hold at once.
PART_BYTES = 128 << 20
DEFAULT_CACHE_BYTES = 2 << 30
PLACE_COLUMN = "place in the whole table"


def changed() -> errors.Error:
    detail = "The rows changed while they were being fitted. Save them first, and fit that."
    return errors.DataError("invalid_table", detail)


def stamp_of(stream: bytes | pa.Buffer) -> Stamp:
    return str(_native.checksum(memoryview(stream).cast("B")))


def stamped(rows: pa.Table) -> tuple[pa.Table, Stamp]:
    return rows, stamp_of(frames.to_bytes(rows))


@dataclass(frozen=True)
class Shuffle:
    """What `Engine.regroup` is to do."""

    question: bytes
    first_rows: list[int]
    count: int


class Partition:
    """It pickles as the way to load it, so an engine may spill or move it at no cost."""

    def __init__(self, place: int, load: Load) -> None:
        self.place, self.load = place, load
        self.rows, self.stamp = load()
        self.worker = _native.Worker(place, self.rows)
        # The rows, and half as much again for the forms that the passes derive from them.
        self.size: int = self.rows.nbytes * 3 // 2

    def answer(self, question: bytes) -> tuple[Stamp, bytes]:
        return self.stamp, self.worker.answer(question)

    def split(self, shuffle: Shuffle) -> dict[int, pa.Table]:
        """The rows that go to each new partition."""
        first, height = shuffle.first_rows[self.place], len(self.rows)
        codes = pa.py_buffer(self.worker.route(shuffle.question))
        routes = pa.Array.from_buffers(pa.uint32(), height, [None, codes])
        # The sort is stable, so rows keep their order.
        order = pc.sort_indices(routes)
        places = pc.add(order, pa.scalar(first, order.type))
        rows = self.rows.take(order).append_column(PLACE_COLUMN, places)
        runs = pc.run_end_encode(routes.take(order))
        ends = runs.run_ends.to_pylist()
        spans = zip(runs.values.to_pylist(), [0, *ends], ends, strict=False)
        return {to: rows[start:end] for to, start, end in spans if to < shuffle.count}

    def __sizeof__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[object, ...]:
        return Partition, (self.place, self.load)


class Shelf:
    """The partitions that one process keeps between passes, as far as it has room.

    Every pass reads them in order, so letting old ones go for new ones would keep none in time.
    """

    def __init__(self) -> None:
        self.kept: dict[Hashable, Partition] = {}

    def get(self, key: Hashable, place: int, load: Load) -> Partition:
        if key in self.kept:
            return self.kept[key]
        partition = Partition(place, load)
        room = int(os.environ.get("REGRESSD_CACHE_BYTES", DEFAULT_CACHE_BYTES))
        if partition.size + sum(kept.size for kept in self.kept.values()) <= room:
            self.kept[key] = partition
        return partition
