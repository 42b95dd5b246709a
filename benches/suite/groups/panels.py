"""Absorbed effects against R's fixest, and one large category against glum, both in process."""

from collections.abc import Callable
from functools import partial
from subprocess import TimeoutExpired

import numpy as np
import polars as pl
from glum import GeneralizedLinearRegressor

from .. import r
from ..datasets import Data
from ..measure import Bench, Result, Row, coefficients, require_agreement
from ..requests import fit_path

YEARS = 10
WORKERS_PER_FIRM = 10
THREADS = 2
FIXEST_LEAD = 2
GLUM_LEAD = 4
# fixest stops its alternating projections early, and counts unconnected sets as connected.
SLOPE_AGREEMENT = 1e-4
ERROR_AGREEMENT = 1e-2
CATEGORY = Data("linear", 200_000, 3, levels=(1_500,))


def panel(kind: str, rows: int, moves: float) -> pl.DataFrame:
    """Each year, this share of the workers moves to a random firm. The rows are in no order."""
    random = np.random.default_rng(0)
    workers = rows // YEARS
    firms = workers // WORKERS_PER_FIRM
    offers = random.integers(firms, size=(workers, YEARS))
    moved = np.where(random.random((workers, YEARS)) < moves, np.arange(YEARS), 0)
    firm = np.take_along_axis(offers, np.maximum.accumulate(moved, axis=1), axis=1).ravel()
    worker, year = np.divmod(np.arange(rows), YEARS)
    effect = random.normal(size=workers)[worker] + random.normal(size=firms)[firm] + year / YEARS
    x1, x2 = random.normal(size=rows) + effect / 2, random.normal(size=rows)
    score = effect / 2 + 0.3 * x1 - 0.2 * x2
    y = score + random.normal(size=rows) if kind == "linear" else random.poisson(np.exp(score))
    columns = {"y": y, "x1": x1, "x2": x2, "worker": worker, "firm": firm, "year": year}
    return pl.DataFrame(columns)[random.permutation(rows)]


def _absorbed(kind: str, rows: int, movers: str, moves: float) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        frame = panel(kind, rows, moves)
        body = bench.bodies.arrow(f"panel-{kind}-{moves}", frame)
        path = f"/v1/models?type={kind}&target=y&absorb=worker,firm,year&cluster=worker"

        def measure() -> Result:
            ours, model = bench.time_fit(path, body)
            try:
                time, figures = r.fastest(bench, "fixest.R", frame, kind, THREADS)
            except TimeoutExpired:
                return Result("ms", ours, 1000 * r.MOST_SECONDS, "fixest, stopped unfinished")
            slopes, errors = figures.reshape(2, -1)
            require_agreement(coefficients(model), slopes, SLOPE_AGREEMENT)
            require_agreement(coefficients(model, "std_error"), errors, ERROR_AGREEMENT)
            return Result("ms", ours, time, "fixest in process", FIXEST_LEAD)

        return measure

    return Row(f"Worker, firm and year effects, clustered, {kind}, {rows:,} rows{movers}", prepare)


def _category(bench: Bench) -> Callable[[], Result]:
    body = bench.bodies.table(CATEGORY, "Arrow")

    def measure() -> Result:
        ours, model = bench.time_fit(fit_path(CATEGORY, "Arrow"), body)
        frame = pl.read_ipc_stream(body.path)
        x, y = frame.drop("y").to_pandas().astype({"c1": "category"}), frame["y"].to_numpy()
        estimator = GeneralizedLinearRegressor(family="normal", alpha=0, drop_first=True)
        time, fitted = bench.fastest(partial(estimator.fit, x, y))
        require_agreement(coefficients(model)[1:], fitted.coef_)
        return Result("ms", ours, time, "glum in process, without errors", GLUM_LEAD)

    return measure


ROWS = [
    *(
        _absorbed(kind, 2_000_000, movers, moves)
        for movers, moves in (("", 0.1), (", few movers", 0.01))
        for kind in ("linear", "poisson")
    ),
    Row(f"With standard errors, {CATEGORY}", _category),
]
