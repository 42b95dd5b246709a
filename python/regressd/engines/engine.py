"""What the Rust code asks of an engine."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from .. import errors
from .partition import Shuffle, Stamp, changed


def wave(cores: int) -> int:
    """The driver merges the answers of so many partitions before it asks more of them."""
    return max(4 * cores, 64)


class Engine(ABC):
    """Holds a table's partitions until it is closed."""

    def __init__(self) -> None:
        self.stamps: dict[int, Stamp] = {}

    def ask(self, question: bytes) -> Iterator[bytes]:
        """Each partition's answer, in their order."""
        for place, (stamp, answer) in enumerate(self.answers(question)):
            self.check(place, stamp)
            yield answer
        if not self.stamps:
            raise errors.DataError("not_enough_data", "The table has no rows.")

    def regroup(self, question: bytes, first_rows: list[int], count: int) -> None:
        self.shuffle(Shuffle(question, first_rows, count))
        self.stamps.clear()

    def check(self, place: int, stamp: Stamp) -> None:
        if self.stamps.setdefault(place, stamp) != stamp:
            raise changed()

    @abstractmethod
    def answers(self, question: bytes) -> Iterator[tuple[Stamp, bytes]]: ...

    @abstractmethod
    def shuffle(self, shuffle: Shuffle) -> None:
        """Splits every partition, and joins the pieces in their order into the new partitions."""

    @abstractmethod
    def close(self) -> None: ...
