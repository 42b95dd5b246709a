"""Requests beside the least that this machine must do for them."""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa
from scipy.linalg import lapack

from ..bodies import Body
from ..client import HOST
from ..datasets import Data
from ..measure import Bench, Result, Row, require_agreement
from ..requests import fit_path
from ..settings import BENCHES
from .formats import LINEAR as LARGE
from .sweep import LINEAR as MEDIUM

NEAR = 1.3

# Gives the milliseconds that some work on a body takes.
Floor = Callable[[Bench, Body], float]


def _receiving(bench: Bench, body: Body) -> float:
    port = next(bench.servers.ports)
    command = [sys.executable, str(BENCHES / "rival" / "sink.py"), HOST, str(port)]
    with bench.servers.start("sink", command, port, "/") as server:
        milliseconds, count = bench.fastest(partial(server.send, "/", body))
    require_agreement([int(count)], [body.path.stat().st_size], 0)
    return milliseconds


def _arithmetic(bench: Bench, body: Body) -> float:
    """A Gram matrix, its factor and the inverse. OpenBLAS is near its peak only on wide tables."""
    x = pl.read_ipc_stream(body.path).to_numpy()
    return bench.fastest(lambda: lapack.dtrtri(np.linalg.cholesky(x.T @ x), lower=1))[0]


def _inflating(bench: Bench, body: Body) -> float:
    packed = pa.py_buffer(body.path.read_bytes())
    size = len(pa.input_stream(packed, "zstd").read())
    return bench.fastest(partial(pa.decompress, packed, size, "zstd"))[0]


def _decoding(bench: Bench, body: Body) -> float:
    return bench.fastest(partial(pl.read_parquet, body.path.read_bytes()))[0]


def _beside(data: Data, form: str, work: str, *floors: Floor) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        body = bench.bodies.table(data, form)

        def measure() -> Result:
            whole = bench.time_request(fit_path(data, form), body)
            least = sum(floor(bench, body) for floor in floors)
            return Result("ms", whole, least, work, NEAR, is_cost=True)

        return measure

    return Row(f"Fit {form}, {data}, beside {work}", prepare)


ROWS = [
    *(_beside(LARGE, form, "receiving", _receiving) for form in ("JSON", "CSV", "Arrow")),
    *(
        _beside(data, "Arrow", "receiving and arithmetic", _receiving, _arithmetic)
        for data in (Data("linear", 100_000, 200), Data("linear", 10_000, 2_000))
    ),
    _beside(MEDIUM, "zstd CSV", "inflating", _inflating),
    _beside(MEDIUM, "Parquet", "receiving and decoding", _receiving, _decoding),
]
