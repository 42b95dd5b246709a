"""Peak memory, and how time and memory grow with the rows. Each fit gets a fresh server."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from ..bodies import Body
from ..datasets import Data
from ..measure import Bench, Result, Row
from ..requests import fit_path
from ..servers import peak_megabytes
from .formats import LINEAR, LOGISTIC

BYTES_PER_CELL = 1.5 * 8
BASE_MEGABYTES = 64
MOST_GROWTH = {"ms": 12, "MB": 10}


def _peak(bench: Bench, path: str, body: Body) -> float:
    with bench.servers.regressd() as server:
        server.send(path, body)
        return peak_megabytes(server.pid)


def _memory(data: Data, form: str) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        peak = partial(_peak, bench, fit_path(data, form), bench.bodies.table(data, form))
        allowed = BYTES_PER_CELL * data.rows * (data.columns + 1) / 1e6 + BASE_MEGABYTES
        return lambda: Result("MB", peak(), allowed, "12 bytes a cell + 64 MB", 1, is_cost=True)

    return Row(f"Peak memory, {form}, {data}", prepare)


def _growth(unit: Literal["ms", "MB"], data: Data, form: str, options: str) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        tenth = replace(data, rows=data.rows // 10)
        large, small = (bench.bodies.table(each, form) for each in (data, tenth))
        cost = partial(
            Bench.time_request if unit == "ms" else _peak, bench, fit_path(data, form, options)
        )
        against, most = "a tenth of the rows", MOST_GROWTH[unit]
        return lambda: Result(unit, cost(large), cost(small), against, most, is_cost=True)

    kind = "Time" if unit == "ms" else "Memory"
    return Row(", ".join(filter(None, (kind, form, str(data), options))), prepare)


MEMORY_ROWS = [_memory(LINEAR, "JSON"), _memory(LOGISTIC, "JSON"), _memory(LINEAR, "CSV")]

SCALING_ROWS = [
    _growth(unit, *case)
    for case in (
        (LINEAR, "JSON", ""),
        (LOGISTIC, "CSV", ""),
        (LOGISTIC, "Arrow", ""),
        (LINEAR, "Arrow", "method=least_absolute"),
        (Data("logistic", 10_000_000, 2), "Arrow", ""),
        (Data("logistic", 500_000, 5, levels=(10, 50, 500)), "CSV", ""),
    )
    for unit in ("ms", "MB")
]
