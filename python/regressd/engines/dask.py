"""Each partition is a future, which Dask keeps near its tasks and computes again if it is lost."""

import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import pyarrow as pa

from .. import frames
from . import local
from .partition import Answer, Ask, Load, Partition, Stamp


def of_parts(parts: list[Load], client: Any) -> AbstractContextManager[Ask]:
    return _asking(client, client.map(Partition, range(len(parts)), parts, pure=False))


def of_frame(frame: Any, client: Any) -> AbstractContextManager[Ask]:
    import distributed

    parts = frame.to_delayed()
    try:
        client = client or distributed.get_client()
    except ValueError:
        return local.of_parts([partial(_computed, part) for part in parts])
    return _asking(client, client.map(_held, range(len(parts)), client.compute(parts), pure=False))


@contextmanager
def _asking(client: Any, held: list[object]) -> Iterator[Ask]:
    def ask(question: bytes) -> list[Answer]:
        return list(
            client.gather(client.map(Partition.answer, held, question=question, pure=False))
        )

    try:
        yield ask
    finally:
        client.cancel(held)


def _stamped(rows: pa.Table) -> tuple[pa.Table, Stamp]:
    return rows, zlib.crc32(frames.to_bytes(rows))


def _held(place: int, part: object) -> Partition:
    return Partition(place, partial(_stamped, frames.to_arrow(part)))


def _computed(part: Any) -> tuple[pa.Table, Stamp]:
    return _stamped(frames.to_arrow(part.compute()))
