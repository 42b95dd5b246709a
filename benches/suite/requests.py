"""Rows that time one whole request, from the first byte sent to the last received."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import orjson
import polars as pl

from .bodies import ARROW, JSON, Body
from .client import Client
from .datasets import Data
from .measure import AGREEMENT, Bench, Result, Row, require_agreement

SAMPLE_ROWS = 1000
# Up to this many cells glum can beat scikit-learn at a logistic fit, so both are tried.
GLUM_CELLS = 2_000_000


def fit_path(data: Data, form: str, options: str = "") -> str:
    target = "" if form in ("JSON", "pretty JSON") else "&target=y"
    return f"/v1/models?type={data.family}{target}{'&' if options else ''}{options}"


def fit(
    data: Data,
    form: str,
    target: float,
    tolerance: float = AGREEMENT,
    clients: int = 1,
    options: str = "",
    idle: bool = False,
) -> Row:
    """A fit on both servers, whose models must then predict the same."""

    def prepare(bench: Bench) -> Callable[[], Result]:
        body = bench.bodies.table(data, form)
        sample = bench.bodies.features(data, "Arrow", SAMPLE_ROWS)

        def time_fit(server: Client, more: str) -> tuple[float, list[float]]:
            send = partial(server.send, fit_path(data, form, options) + more, body)
            time, answer = bench.fastest(
                send if clients == 1 else partial(_at_once, send, clients), idle
            )
            model = orjson.loads(answer)["id"]
            return time, _numbers(server.json(f"/v1/models/{model}/predict", sample))

        def measure() -> Result:
            ours, expected = time_fit(bench.ours, "")
            rivals = []
            for solver in _solvers(data):
                time, predictions = time_fit(bench.python, f"&solver={solver}")
                require_agreement(expected, predictions, tolerance)
                rivals.append((time, solver))
            return Result("ms", ours, *min(rivals), target)

        return measure

    parts = (
        f"Fit {form}",
        str(data),
        options,
        f"{clients} clients" if clients > 1 else "",
        "after a pause" if idle else "",
    )
    return Row(", ".join(filter(None, parts)), prepare)


def predict(data: Data, form: str, target: float, accept: str = JSON) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        table, rows = bench.bodies.table(data, "Arrow"), bench.bodies.features(data, form)

        def time_predict(server: Client) -> tuple[float, list[float]]:
            path = f"/v1/models/{fitted(server, data, table)}/predict"
            time, answer = bench.fastest(partial(server.send, path, rows, accept))
            return time, _predictions(answer, accept)

        def measure() -> Result:
            (ours, expected), (other, predictions) = map(time_predict, (bench.ours, bench.python))
            require_agreement(expected, predictions)
            return Result("ms", ours, other, "NumPy", target)

        return measure

    answer = {JSON: "", ARROW: " to Arrow", "text/csv": " to CSV"}[accept]
    return Row(f"Predict {form}{answer}, {data}", prepare)


def fitted(server: Client, data: Data, arrow: Body) -> str:
    return str(server.json(fit_path(data, "Arrow"), arrow)["id"])


def _solvers(data: Data) -> list[str]:
    if data.levels:
        return ["glum"]
    is_small_logistic = data.family == "logistic" and data.rows * data.columns <= GLUM_CELLS
    return ["scikit-learn", "glum"] if is_small_logistic else ["scikit-learn"]


def _at_once(send: Callable[[], bytes], clients: int) -> bytes:
    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(lambda _: send(), range(clients)))[-1]


def _numbers(answer: dict[str, Any]) -> list[float]:
    return list(answer.get("probabilities") or answer["predictions"])


def _predictions(answer: bytes, media_type: str) -> list[float]:
    if media_type == JSON:
        return _numbers(orjson.loads(answer))
    frame = pl.read_ipc_stream(answer) if media_type == ARROW else pl.read_csv(answer)
    return frame["probability" if "probability" in frame else "prediction"].to_list()
