"""Quantile and Huber fits with their errors, against R and statsmodels in process."""

import subprocess
from collections.abc import Callable
from functools import partial
from tempfile import NamedTemporaryFile

import numpy as np
import orjson
import polars as pl
import statsmodels.api as sm

from rival.in_process import Arrays, Floats

from ..client import BenchmarkError
from ..datasets import Data
from ..measure import Bench, Result, Row, require_agreement
from ..requests import fit_path
from ..settings import BENCHES
from .formats import LINEAR

LEAD = 3
QUANTILE = 0.9
# The peers stop at about this accuracy by default.
AGREEMENT = 1e-3


def _in_r(bench: Bench, method: str, arrays: Arrays) -> tuple[float, Floats]:
    with NamedTemporaryFile(dir=bench.settings.work) as file:
        np.vstack([arrays.y, arrays.x.T]).tofile(file.name)
        script = BENCHES / "rival" / "robust.R"
        arguments = (script, method, file.name, len(arrays.y), QUANTILE, bench.settings.seconds)
        command = ["Rscript", *map(str, arguments)]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        raise BenchmarkError(run.stderr)
    time, *coefficients = map(float, run.stdout.split())
    return time, np.array(coefficients)


def _in_statsmodels(method: str, arrays: Arrays) -> Floats:
    if method == "quantile":
        return np.asarray(sm.QuantReg(arrays.y, arrays.with_constant).fit(QUANTILE).params)
    return np.asarray(sm.RLM(arrays.y, arrays.with_constant).fit().params)


def row(data: Data, method: str, package: str) -> Row:
    options = f"method={method}" + (f"&quantile={QUANTILE}" if method == "quantile" else "")

    def prepare(bench: Bench) -> Callable[[], Result]:
        body = bench.bodies.table(data, "Arrow")

        def measure() -> Result:
            send = partial(bench.ours.send, fit_path(data, "Arrow", options), body)
            ours, answer = bench.fastest(send)
            estimates = [term["estimate"] for term in orjson.loads(answer)["coefficients"]]
            arrays = Arrays.of(pl.read_ipc_stream(body.path))
            rivals = {
                package: _in_r(bench, method, arrays),
                "statsmodels": bench.fastest(partial(_in_statsmodels, method, arrays)),
            }
            for _, coefficients in rivals.values():
                require_agreement(estimates, coefficients, AGREEMENT)
            times = [(time, f"{name} in process") for name, (time, _) in rivals.items()]
            return Result("ms", ours, *min(times), LEAD)

        return measure

    return Row(f"{method.capitalize()} regression, {data}", prepare)


ROWS = [row(LINEAR, "quantile", "quantreg's pfn"), row(LINEAR, "huber", "MASS")]
