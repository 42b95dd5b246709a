"""What the linear and the nonlinear Statistical Reference Datasets of NIST share."""

import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from .bodies import Body
from .datasets import Floats
from .measure import Bench

DATA_STARTS_AT_LINE = 61


def chosen_files(bench: Bench, folder: Path) -> Iterator[Path]:
    for path in sorted(folder.glob("*.dat")):
        if re.search(bench.settings.only, path.stem, re.IGNORECASE):
            yield path


def cells(text: str) -> list[list[str]]:
    """The data as they are written, so that no digit is lost on the way."""
    return [line.split() for line in text.splitlines()[DATA_STARTS_AT_LINE - 1 :] if line.strip()]


def csv(bench: Bench, names: list[str], rows: list[list[str]]) -> Body:
    text = "".join(f"{','.join(row)}\n" for row in [names, *rows])
    return bench.bodies.literal("nist.csv", text.encode(), "text/csv")


def correct_digits(estimates: ArrayLike, certified: Floats, most: int) -> str:
    """Those of the worst estimate, out of `most`. One that is missing has none."""
    worst = np.max(np.abs(np.asarray(estimates, dtype=float) / certified - 1))
    return f"{-math.log10(max(worst, 10**-most)) if worst < 1 else 0:.1f}"
