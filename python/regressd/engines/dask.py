"""Each partition is a future, which Dask keeps near its tasks and computes again if it is lost."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from .. import frames
from .engine import Engine, wave
from .local import Local
from .partition import Load, Partition, Shuffle, Stamp, changed, stamped


def of_parts(parts: list[Load], client: Any) -> Engine:
    return Dask(client, client.map(Partition, range(len(parts)), parts, pure=False))


def of_frame(frame: Any, client: Any) -> Engine:
    import distributed

    parts = frame.to_delayed()
    try:
        client = client or distributed.get_client()
    except ValueError:
        return Local([partial(_computed, part) for part in parts])
    return Dask(client, client.map(_held, range(len(parts)), client.compute(parts), pure=False))


class Dask(Engine):
    def __init__(self, client: Any, held: list[Any]) -> None:
        super().__init__()
        self.client, self.held = client, held
        self.wave = wave(sum(client.nthreads().values()))

    def answers(self, question: bytes) -> Iterator[tuple[Stamp, bytes]]:
        for start in range(0, len(self.held), self.wave):
            held = self.held[start : start + self.wave]
            asked = self.client.map(Partition.answer, held, question=question, pure=False)
            yield from self.client.gather(asked)

    def shuffle(self, shuffle: Shuffle) -> None:
        client, stamps = self.client, list(self.stamps.values())
        splits = client.map(_split, self.held, stamps, shuffle=shuffle, pure=False)
        pieces = [client.map(_piece, splits, place=place) for place in range(shuffle.count)]
        self.held = client.map(_joined, range(shuffle.count), pieces, pure=False)

    def close(self) -> None:
        self.client.cancel(self.held)


def _held(place: int, part: object) -> Partition:
    return Partition(place, partial(stamped, frames.to_arrow(part)))


def _computed(part: Any) -> tuple[pa.Table, Stamp]:
    return stamped(frames.to_arrow(part.compute()))


def _split(partition: Partition, stamp: Stamp, shuffle: Shuffle) -> dict[int, bytes]:
    if partition.stamp != stamp:
        raise changed()
    return {place: frames.to_bytes(piece) for place, piece in partition.split(shuffle).items()}


def _piece(split: dict[int, bytes], place: int) -> bytes | None:
    return split.get(place)


def _joined(place: int, pieces: list[bytes | None]) -> Partition:
    return _held(place, frames.joined([frames.from_bytes(piece) for piece in pieces if piece]))
