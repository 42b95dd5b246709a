"""Our whole Arrow request, with no start, against SciPy in process with exact derivatives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from scipy.optimize import curve_fit

from ..datasets import Floats
from ..measure import AGREEMENT, Bench, Result, Row, coefficients, require_agreement

HEIGHT = 1_000_000
LEAD = 3
# SciPy stops at about this accuracy.


def _exponential(x: Floats, initial: float, asymptote: float, rate: float) -> Floats:
    return asymptote + (initial - asymptote) * np.exp(-rate * x)


def _exponential_jacobian(x: Floats, initial: float, asymptote: float, rate: float) -> Floats:
    left = np.exp(-rate * x)
    return np.stack([left, 1 - left, (asymptote - initial) * x * left]).T


def _logistic(x: Floats, bottom: float, top: float, ec50: float, hill: float) -> Floats:
    return bottom + (top - bottom) / (1 + (ec50 / x) ** hill)


def _logistic_jacobian(x: Floats, bottom: float, top: float, ec50: float, hill: float) -> Floats:
    log_ratio = np.log(ec50 / x)
    share = 1 / (1 + np.exp(hill * log_ratio))
    slope = (bottom - top) * share * (1 - share)
    return np.stack([1 - share, share, slope * (hill / ec50), slope * log_ratio]).T


@dataclass(frozen=True)
class Curve:
    name: str
    function: Callable[..., Floats]
    jacobian: Callable[..., Floats]
    truth: tuple[float, ...]
    # SciPy's alone: a fair guess from a plot.
    start: tuple[float, ...]

    def prepare(self, bench: Bench) -> Callable[[], Result]:
        random = np.random.default_rng(1)
        x = random.uniform(0.05, 10, HEIGHT)
        y = self.function(x, *self.truth) + random.normal(0, 3, HEIGHT)
        body = bench.bodies.arrow(f"{self.name}.arrow", pl.DataFrame({"x": x, "y": y}))
        path = f"/v1/models?type=nonlinear&curve={self.name}&target=y"

        def measure() -> Result:
            ours, model = bench.time_fit(path, body)
            rival = partial(curve_fit, self.function, x, y, self.start, jac=self.jacobian)
            theirs, (estimates, covariance) = bench.fastest(rival)
            require_agreement(coefficients(model), estimates, AGREEMENT)
            errors = np.sqrt(np.diag(covariance))
            require_agreement(coefficients(model, "std_error"), errors, 100 * AGREEMENT)
            return Result("ms", ours, theirs, "SciPy in process, exact derivatives", LEAD)

        return measure


CURVES = [
    Curve("exponential", _exponential, _exponential_jacobian, (90, 20, 0.4), (100, 10, 0.3)),
    Curve("logistic4", _logistic, _logistic_jacobian, (10, 100, 2, 1.5), (5, 90, 3, 1)),
]
ROWS = [Row(f"Curve, {curve.name}, {HEIGHT:,} rows", curve.prepare) for curve in CURVES]
