"""The rows become Arrow files once, and Spark caches where those are.

So it sends each pass to the machine that has them, and makes them again if that machine is lost.
"""

import gc
import pickle
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import chain
from operator import attrgetter
from typing import Any

import pyarrow as pa

from .. import frames
from .engine import Engine, wave
from .partition import PART_BYTES, Load, Partition, Shuffle, Stamp, changed
from .scratch import Saved, save, sweep

# The place of each partition that is wanted, by its file's name.
Places = dict[str, int]

# Under any lower limit, Spark measures its Arrow batch after every row, which doubles the time of
# converting them. Its limit on the rows of a batch still holds.
BATCH_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch"
NO_LIMIT = 2**31 - 1


def of_parts(parts: list[Load], session: Any) -> Engine:
    context, numbered = session.sparkContext, list(enumerate(parts))
    # They are dealt in turn, so that every wave keeps every core busy.
    cores = context.defaultParallelism
    hands = context.parallelize([numbered[core::cores] for core in range(cores)], cores)
    fit = _new_fit()
    return Spark(fit, hands.flatMap(partial(_save_parts, fit)))


def of_frame(frame: Any) -> Engine:
    fit = _new_fit()
    with batches_by_rows(frame.sparkSession.conf):
        notes = frame.mapInArrow(partial(_save_batches, fit), "saved binary").rdd
    return Spark(fit, notes.map(_read_note))


@contextmanager
def batches_by_rows(settings: Any) -> Iterator[None]:
    """An RDD keeps the settings that it was made under. A limit that the user chose stands."""
    with ExitStack() as restore:
        if settings.get(BATCH_BYTES, None) is None:
            settings.set(BATCH_BYTES, NO_LIMIT)
            restore.callback(settings.unset, BATCH_BYTES)
        yield


class Spark(Engine):
    def __init__(self, fit: str, source: Any) -> None:
        super().__init__()
        self.context = source.context
        self.caches: dict[str, Any] = {}
        self.folders: set[str] = set()
        try:
            self._hold(fit, source)
        except BaseException:
            self.close()
            raise

    def _hold(self, fit: str, source: Any) -> None:
        """Computing the RDD `source` saves the files of `fit`, and gives a `Saved` for each."""
        cached = self.caches[fit] = source.map(lambda saved: saved).cache()
        # One task for each core, since a task costs more than a pass over a file.
        cores = self.context.defaultParallelism
        self.near = cached.coalesce(cores) if cached.getNumPartitions() > cores else cached
        self.source = source
        self.saved: list[Saved] = sorted(cached.collect(), key=attrgetter("order"))
        self.folders |= {saved.folder for saved in self.saved}

    def answers(self, question: bytes) -> Iterator[tuple[Stamp, bytes]]:
        size = wave(self.context.defaultParallelism)
        for start in range(0, len(self.saved), size):
            files = enumerate(self.saved[start : start + size], start)
            yield from self._answers_of({saved.name: place for place, saved in files}, question)

    def _answers_of(self, places: Places, question: bytes) -> list[tuple[Stamp, bytes]]:
        found = dict(self.near.mapPartitions(partial(_answer, places, question)).collect())
        # Spark may run a task away from its files, which are then made again where it runs.
        if absent := {name: place for name, place in places.items() if place not in found}:
            origins = sorted({self.saved[place].origin for place in absent.values()})
            found.update(
                self.context.runJob(self.source, partial(_answer, absent, question), origins)
            )
        if len(found) < len(places):
            raise changed()
        return [found[place] for place in places.values()]

    def shuffle(self, shuffle: Shuffle) -> None:
        places = {saved.name: place for place, saved in enumerate(self.saved)}
        pieces = self.source.flatMap(partial(_split, places, shuffle))
        moved = pieces.partitionBy(shuffle.count, lambda place: place)
        fit = _new_fit()
        self._hold(fit, moved.mapPartitionsWithIndex(partial(_save_pieces, fit)))
        if len(self.saved) != shuffle.count:
            raise changed()

    def close(self) -> None:
        # Any executor may have made a file again. With a task for each core, all of them sweep.
        cores = self.context.defaultParallelism
        tasks = self.context.parallelize(range(cores), cores)
        tasks.foreach(partial(sweep, list(self.caches), self.folders))
        for cached in self.caches.values():
            cached.unpersist()


def _new_fit() -> str:
    return uuid.uuid4().hex


@cache
def _freeze(_modules: int) -> None:
    gc.freeze()


def _spare_modules() -> None:
    """Spark collects a worker's garbage after every task. Walking through the objects of its
    modules takes longer than a pass does, so they are set aside whenever there are new ones."""
    _freeze(len(sys.modules))


def _read_note(row: tuple[bytes]) -> object:
    _spare_modules()
    return pickle.loads(row[0])


def _save_parts(fit: str, parts: Iterable[tuple[int, Load]]) -> Iterator[Saved]:
    for place, load in parts:
        rows, stamp = load()
        yield save(rows.to_batches(), rows.schema, fit, (place, 0), stamp)


def _save_batches(fit: str, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    from pyspark import TaskContext

    _spare_modules()
    task: Any = TaskContext.get()
    for number, first in enumerate(batches):
        saved = save(_one_part(first, batches), first.schema, fit, (task.partitionId(), number))
        yield pa.record_batch({"saved": [pickle.dumps(saved)]})


def _one_part(first: pa.RecordBatch, rest: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    size = 0
    for batch in chain([first], rest):
        yield batch
        size += batch.nbytes
        if size >= PART_BYTES:
            return


def _open(places: Places, saved: Saved) -> Partition | None:
    return saved.open(places[saved.name]) if saved.name in places else None


def _answer(
    places: Places, question: bytes, files: Iterable[Saved]
) -> Iterator[tuple[int, tuple[Stamp, bytes]]]:
    _spare_modules()
    for saved in files:
        if partition := _open(places, saved):
            yield partition.place, partition.answer(question)


def _split(
    places: Places, shuffle: Shuffle, saved: Saved
) -> Iterator[tuple[int, tuple[int, bytes]]]:
    partition = _open(places, saved)
    if partition is None:
        raise changed()
    for place, piece in partition.split(shuffle).items():
        yield place, (partition.place, frames.to_bytes(piece))


def _save_pieces(
    fit: str, origin: int, pieces: Iterable[tuple[int, tuple[int, bytes]]]
) -> Iterator[Saved]:
    if tables := [frames.from_bytes(stream) for _, (_, stream) in sorted(pieces)]:
        rows = frames.joined(tables)
        yield save(rows.to_batches(), rows.schema, fit, (origin, 0))
