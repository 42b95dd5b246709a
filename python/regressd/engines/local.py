"""No engine: this process reads the partitions in turn, and keeps as many as it has room for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from .partition import Answer, Ask, Load, Partition

DEFAULT_CACHE_BYTES = 4 << 30


@contextmanager
def of_parts(parts: list[Load]) -> Iterator[Ask]:
    # Every pass reads them in order, so letting old ones go for new ones would keep none in time.
    room = int(os.environ.get("REGRESSD_CACHE_BYTES", DEFAULT_CACHE_BYTES))
    kept: dict[int, Partition] = {}

    def answer(place: int, question: bytes) -> Answer:
        nonlocal room
        partition = kept.get(place) or Partition(place, parts[place])
        if place not in kept and partition.size <= room:
            kept[place], room = partition, room - partition.size
        return partition.answer(question)

    yield lambda question: [answer(place, question) for place in range(len(parts))]
