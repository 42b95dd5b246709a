"""One partition in a worker's memory."""

from collections.abc import Callable

import pyarrow as pa

from .. import _native

# What tells whether a partition's rows are still the same.
Stamp = object
Answer = tuple[Stamp, bytes]
Ask = Callable[[bytes], list[Answer]]
Load = Callable[[], tuple[pa.Table, Stamp]]

# A partition is cut to about this size, which bounds what a worker must hold at once.
PART_BYTES = 128 << 20


class Partition:
    """It pickles as the way to load it, so an engine may spill or move it at no cost."""

    def __init__(self, place: int, load: Load) -> None:
        self.place, self.load = place, load
        rows, self.stamp = load()
        self.worker = _native.Worker(place, rows)
        # The rows, and as much again for the forms that the passes derive from them.
        self.size: int = 2 * rows.nbytes

    def answer(self, question: bytes) -> Answer:
        return self.stamp, self.worker.answer(question)

    def __sizeof__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[object, ...]:
        return Partition, (self.place, self.load)
