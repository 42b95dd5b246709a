"""Small requests a second, under wrk."""

import os
import tempfile
from collections.abc import Callable
from functools import partial

import orjson

from ..datasets import Data
from ..measure import Bench, Result, Row, coefficients, require_agreement
from ..requests import fit_path, fitted
from ..settings import Settings

TRAINING = Data("linear", 10_000, 20)
SMALL_FIT = Data("linear", 100, 5)


def _one_row(bench: Bench) -> Callable[[], Result]:
    table, row = bench.bodies.table(TRAINING, "Arrow"), bench.bodies.features(TRAINING, "JSON", 1)
    seconds = bench.settings.seconds

    def measure() -> Result:
        with bench.servers.regressd(store=_new_sqlite_file(bench)) as server:
            path = f"/v1/models/{fitted(server, TRAINING, table)}/predict"
            expected = server.json(path, row)["predictions"]
            ours = server.requests_a_second(path, row, seconds)

        model = orjson.dumps(bench.python.json(fit_path(TRAINING, "Arrow"), table)).decode()
        path, rivals = "/v1/models/preloaded/predict", []
        for workers in sorted({1, os.cpu_count() or 1}):
            with bench.servers.python(workers, model) as server:
                require_agreement(expected, server.json(path, row)["predictions"])
                server.requests_a_second(path, row, seconds)  # Lets every worker finish starting.
                rate = server.requests_a_second(path, row, seconds)
                rivals.append((rate, f"uvicorn, workers={workers}"))
        return Result("/s", ours, *max(rivals), 2.2)

    return measure


def _new_sqlite_file(bench: Bench) -> str:
    folder = bench.enter_context(tempfile.TemporaryDirectory(dir=bench.settings.work))
    return f"{folder}/regressd.db"


def _small_fits(store: Callable[[Bench], str], bench: Bench) -> Callable[[], Result]:
    body, path = bench.bodies.table(SMALL_FIT, "JSON"), fit_path(SMALL_FIT, "JSON")
    seconds = bench.settings.seconds

    def measure() -> Result:
        with bench.servers.regressd(store(bench)) as server:
            estimates = coefficients(server.json(path, body))
            ours = server.requests_a_second(path, body, seconds)
        model = bench.python.json(path, body)
        require_agreement(estimates, [model["intercept"], *model["slopes"]])
        other = bench.python.requests_a_second(path, body, seconds)
        return Result("/s", ours, other, "scikit-learn, kept in memory")

    return measure


def store_rows(settings: Settings) -> list[Row]:
    stores = {"memory": lambda _: "memory", "SQLite": _new_sqlite_file}
    if url := settings.postgres:
        stores["PostgreSQL"] = lambda _: url
    return [
        Row(f"Small fits, {name} store, {SMALL_FIT}", partial(_small_fits, store))
        for name, store in stores.items()
    ]


ROWS = [Row("One-row predictions, 20 features", _one_row)]
