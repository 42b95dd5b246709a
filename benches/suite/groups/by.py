"""A line for each of many groups, against polars-ds on a frame that is already in memory."""

from collections.abc import Callable
from functools import partial

import numpy as np
import orjson
import polars as pl
import polars_ds as pds

from ..bodies import ARROW
from ..measure import Bench, Result, Row, require_agreement

GROUPS, ROWS_EACH = 20_000, 50
LEAD = 3
FIT = "/v1/models?type=linear&target=y&features=x&by=sku"
# Our names for the columns of its report.
SHARED_COLUMNS = {"estimate": "beta", "std_error": "std_err", "statistic": "t"}


def _sales() -> pl.DataFrame:
    """The groups' rows are mixed, as they are in a log of sales."""
    random = np.random.default_rng(0)
    sku = random.permutation(np.repeat(np.arange(GROUPS), ROWS_EACH))
    intercepts, slopes = random.normal(10, 2, GROUPS), random.normal(-1.5, 0.5, GROUPS)
    x = random.normal(3, 1, sku.size)
    y = intercepts[sku] + slopes[sku] * x + random.normal(size=sku.size)
    return pl.DataFrame({"sku": sku, "x": x, "y": y})


def _reports(sales: pl.DataFrame) -> pl.DataFrame:
    report = pds.lin_reg_report("x", target="y", add_bias=True).alias("report")
    return sales.group_by("sku").agg(report).explode("report").unnest("report")


def _check(table: bytes, reports: pl.DataFrame) -> None:
    ours = pl.read_ipc_stream(table).filter(term="x")
    theirs = reports.filter(features="x").sort("sku")
    for name, other in SHARED_COLUMNS.items():
        require_agreement(ours[name], theirs[other])


def _row(name: str, fetches: bool, target: float | None) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        sales = _sales()
        body = bench.bodies.arrow("sales by sku", sales)

        def fit() -> str:
            return str(orjson.loads(bench.ours.send(FIT, body))["id"])

        def fetch(model: str) -> bytes:
            return bench.ours.send(f"/v1/models/{model}/groups", accept=ARROW)

        def measure() -> Result:
            ours, _ = bench.fastest(lambda: fetch(fit())) if fetches else bench.fastest(fit)
            other, reports = bench.fastest(partial(_reports, sales))
            _check(fetch(fit()), reports)
            return Result("ms", ours, other, "polars-ds in process", target)

        return measure

    return Row(f"{name}, {GROUPS:,} groups of {ROWS_EACH} rows", prepare)


ROWS = [
    _row("Fit and store with all statistics", fetches=False, target=LEAD),
    _row("Fit, store and fetch every statistic", fetches=True, target=None),
]
