"""Our whole Arrow request for counts and amounts, against libraries that fit in process."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import polars as pl
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor, TweedieDistribution

from .. import r
from ..datasets import Data, Family, Floats
from ..measure import Bench, Result, Row, coefficients, require_agreement
from ..requests import fit_path

# A library's name, its time in milliseconds, and any θ followed by the slopes of the numbers.
Timing = tuple[str, float, Floats]
Rivals = Callable[[Bench, Data, pl.DataFrame], Iterator[Timing]]

LEAD = 4
# The libraries run with their default tolerances, and stop at about this accuracy.
AGREEMENT = 2e-3
POWERS = {"poisson": 1, "tweedie": 1.5, "gamma": 2}


def _glum(bench: Bench, data: Data, frame: pl.DataFrame) -> Iterator[Timing]:
    """It is not asked for the standard errors and the metrics that our answer has."""
    x = frame.drop("y").to_pandas().astype(dict.fromkeys(_categories(data), "category"))
    family = TweedieDistribution(POWERS[data.family])
    model = GeneralizedLinearRegressor(family=family, link="log", alpha=0, drop_first=True)
    time, _ = bench.fastest(partial(model.fit, x, frame["y"].to_numpy(writable=True)))
    yield "glum", time, model.coef_[: data.columns]


def _negative_binomial(bench: Bench, data: Data, frame: pl.DataFrame) -> Iterator[Timing]:
    categories = _categories(data)
    coded = frame.select("y", pl.exclude("y", *categories), pl.col(categories).rank("dense"))
    yield "fixest", *r.fastest(bench, "negative_binomial.R", coded, data.columns)

    dummies = frame.drop("y").to_dummies(categories, drop_first=True).cast(pl.Float64)
    model = sm.NegativeBinomial(frame["y"].to_numpy(), sm.add_constant(dummies.to_numpy()))
    time, fit = bench.fastest(partial(model.fit, method="newton", disp=False))
    yield "statsmodels", time, np.array([1 / fit.params[-1], *fit.params[1 : 1 + data.columns]])


def _categories(data: Data) -> list[str]:
    return [f"c{number}" for number in range(1, len(data.levels) + 1)]


def _against(family: Family, rivals: Rivals) -> Row:
    data = Data(family, 1_000_000, 5, levels=(4, 12, 30))

    def prepare(bench: Bench) -> Callable[[], Result]:
        body = bench.bodies.table(data, "Arrow")

        def measure() -> Result:
            ours, model = bench.time_fit(fit_path(data, "Arrow"), body)
            slopes = list(coefficients(model)[1 : 1 + data.columns])
            theta = [model["metrics"]["theta"]] if "theta" in model["metrics"] else []
            times = []
            for library, time, values in rivals(bench, data, pl.read_ipc_stream(body.path)):
                require_agreement(slopes, values[len(theta) :], AGREEMENT)
                require_agreement(theta + slopes, values, AGREEMENT)
                times.append((time, f"{library} in process"))
            return Result("ms", ours, *min(times), LEAD)

        return measure

    return Row(f"Fit Arrow, {data}", prepare)


ROWS = [
    _against("poisson", _glum),
    _against("gamma", _glum),
    _against("tweedie", _glum),
    _against("negative_binomial", _negative_binomial),
]
