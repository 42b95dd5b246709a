"""Quantile and Huber fits with their errors, against R and statsmodels in process."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
import statsmodels.api as sm

from rival.in_process import Arrays, Floats

from .. import r
from ..datasets import Data
from ..measure import Bench, Result, Row, coefficients, require_agreement
from ..requests import fit_path
from .formats import LINEAR

LEAD = 3
QUANTILE = 0.9
# The peers stop at about this accuracy by default.
AGREEMENT = 1e-3


def _in_statsmodels(method: str, arrays: Arrays) -> Floats:
    if method == "quantile":
        return np.asarray(sm.QuantReg(arrays.y, arrays.with_constant).fit(QUANTILE).params)
    return np.asarray(sm.RLM(arrays.y, arrays.with_constant).fit().params)


def _against(data: Data, method: str, package: str) -> Row:
    options = f"method={method}" + (f"&quantile={QUANTILE}" if method == "quantile" else "")

    def prepare(bench: Bench) -> Callable[[], Result]:
        body = bench.bodies.table(data, "Arrow")

        def measure() -> Result:
            ours, model = bench.time_fit(fit_path(data, "Arrow", options), body)
            frame = pl.read_ipc_stream(body.path)
            for_r = frame.select("y", pl.exclude("y"))
            rivals = {
                package: r.fastest(bench, "robust.R", for_r, method, QUANTILE),
                "statsmodels": bench.fastest(partial(_in_statsmodels, method, Arrays.of(frame))),
            }
            for _, estimates in rivals.values():
                require_agreement(coefficients(model), estimates, AGREEMENT)
            times = [(time, f"{name} in process") for name, (time, _) in rivals.items()]
            return Result("ms", ours, *min(times), LEAD)

        return measure

    return Row(f"{method.capitalize()} regression, {data}", prepare)


ROWS = [_against(LINEAR, "quantile", "quantreg's pfn"), _against(LINEAR, "huber", "MASS")]
