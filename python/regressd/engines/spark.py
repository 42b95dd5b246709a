"""The rows become Arrow bytes once. Spark caches those, and every pass is a job over them."""

import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import pyarrow as pa

from .. import _native, frames
from .partition import PART_BYTES, Answer, Ask, Load, Stamp

Chunk = tuple[bytes, Stamp]


def of_parts(parts: list[Load], session: Any) -> AbstractContextManager[Ask]:
    context = session.sparkContext
    return _asking(context.parallelize(parts, max(len(parts), 1)).map(_loaded))


def of_frame(frame: Any) -> AbstractContextManager[Ask]:
    streams = frame.mapInArrow(_gathered, "stream binary").rdd
    return _asking(streams.map(lambda row: (bytes(row[0]), zlib.crc32(row[0]))))


@contextmanager
def _asking(chunks: Any) -> Iterator[Ask]:
    from pyspark import StorageLevel

    chunks.persist(StorageLevel.MEMORY_AND_DISK)
    try:
        placed = chunks.zipWithIndex()
        yield lambda question: list(placed.map(partial(_answer, question)).collect())
    finally:
        chunks.unpersist()


def _loaded(load: Load) -> Chunk:
    rows, stamp = load()
    return frames.to_bytes(rows), stamp


def _gathered(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Each part of a Spark partition as the one cell of a batch."""

    def packed(run: list[pa.RecordBatch]) -> pa.RecordBatch:
        return pa.record_batch({"stream": [frames.to_bytes(pa.Table.from_batches(run))]})

    run: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        run.append(batch)
        size += batch.nbytes
        if size >= PART_BYTES:
            yield packed(run)
            run, size = [], 0
    if run:
        yield packed(run)


def _answer(question: bytes, placed: tuple[Chunk, int]) -> Answer:
    (stream, stamp), place = placed
    return stamp, _native.Worker(place, frames.from_bytes(stream)).answer(question)
