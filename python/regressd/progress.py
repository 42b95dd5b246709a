"""A line of progress for a fit that takes long."""

import sys
import time
from typing import Self

QUIET_SECONDS = 2.0


class Progress:
    def __init__(self, shown: bool) -> None:
        self.shown, self.start, self.line = shown, time.monotonic(), ""

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        seconds = time.monotonic() - self.start
        steps = f"{done} of {total}" if total else f"step {done}"
        line = f"{stage.replace('_', '-')}: {steps}, {seconds:.0f} s"
        if self.shown and seconds > QUIET_SECONDS and line != self.line:
            self._write(line)

    def _write(self, line: str) -> None:
        print("\r" + line.ljust(len(self.line)), end="\r", file=sys.stderr, flush=True)
        self.line = line

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.line:
            self._write("")
