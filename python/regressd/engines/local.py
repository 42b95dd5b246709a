"""No engine: this process reads the partitions in turn, and keeps as many as it has room for."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pyarrow as pa

from .. import frames
from .engine import Engine
from .partition import Load, Partition, Shelf, Shuffle, Stamp


class Local(Engine):
    def __init__(self, parts: list[Load]) -> None:
        super().__init__()
        self.parts, self.shelf, self.scratch = parts, Shelf(), ExitStack()

    def _partitions(self) -> Iterator[Partition]:
        return (self.shelf.get(place, place, load) for place, load in enumerate(self.parts))

    def answers(self, question: bytes) -> Iterator[tuple[Stamp, bytes]]:
        # Unlike a loop's variable, this lets each partition go before the next is loaded.
        return map(partial(Partition.answer, question=question), self._partitions())

    def shuffle(self, shuffle: Shuffle) -> None:
        folder = Path(self.scratch.enter_context(tempfile.TemporaryDirectory(prefix="regressd")))
        files = [folder / str(place) for place in range(shuffle.count)]
        for partition in self._partitions():
            self.check(partition.place, partition.stamp)
            for place, piece in partition.split(shuffle).items():
                with files[place].open("ab") as file:
                    file.write(frames.to_bytes(piece))
        self.parts, self.shelf = [partial(_pieces_in, file) for file in files], Shelf()

    def close(self) -> None:
        self.scratch.close()


def _pieces_in(path: Path) -> tuple[pa.Table, Stamp]:
    file, pieces = pa.memory_map(str(path)), []
    while file.tell() < file.size():
        pieces.append(pa.ipc.open_stream(file).read_all())
    return frames.joined(pieces), path.name
