"""Our whole Arrow request against libraries that fit in process, on arrays already in memory."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import polars as pl

from rival import in_process
from rival.in_process import Arrays, Floats

from ..datasets import Data
from ..measure import Bench, Model, Result, Row, coefficients, require_agreement
from ..requests import fit_path
from .formats import LINEAR, LOGISTIC

Check = Callable[[Model, Arrays, Floats], None]

LEAD = 2
MOST_LOGISTIC_FITS = 10
# The libraries' coordinate descent and L-BFGS stop at about this accuracy.
ITERATIVE_AGREEMENT = 1e-3
# Near its minimum the validation loss is so flat that other folds pick another alpha.
OTHER_FOLDS_AGREEMENT = 0.05


def _same_errors(model: Model, _: Arrays, errors: Floats) -> None:
    require_agreement(coefficients(model, "std_error") / errors, np.ones_like(errors))


def _same_slopes(model: Model, arrays: Arrays, slopes: Floats) -> None:
    ours = coefficients(model).reshape(len(slopes), -1)[:, 1:]
    require_agreement(ours * arrays.x.std(axis=0), slopes, ITERATIVE_AGREEMENT)


def _same_lasso(model: Model, arrays: Arrays, slopes: Floats) -> None:
    ours = coefficients(model)[1:] * arrays.x.std(axis=0)
    require_agreement(ours, slopes, OTHER_FOLDS_AGREEMENT)
    at_our_alpha = in_process.lasso_at(arrays, model["options"]["alpha"])
    require_agreement(ours, at_our_alpha, ITERATIVE_AGREEMENT)


def _against(
    name: str,
    data: Data,
    options: str,
    rivals: Mapping[str, Callable[[Arrays], Floats]],
    check: Check,
) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        body = bench.bodies.table(data, "Arrow")

        def measure() -> Result:
            ours, model = bench.time_fit(fit_path(data, "Arrow", options), body)
            arrays = Arrays.of(pl.read_ipc_stream(body.path))
            times = []
            for library, rival in rivals.items():
                time, values = bench.fastest(partial(rival, arrays))
                check(model, arrays, values)
                times.append((time, f"{library} in process"))
            return Result("ms", ours, *min(times), LEAD)

        return measure

    return Row(f"{name}, {data}", prepare)


def _in_logistic_fits(name: str, data: Data, options: str) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        body, plain = bench.bodies.table(data, "Arrow"), bench.bodies.table(LOGISTIC, "Arrow")

        def measure() -> Result:
            ours = bench.time_request(fit_path(data, "Arrow", options), body)
            other = bench.time_request(fit_path(LOGISTIC, "Arrow"), plain)
            return Result("ms", ours, other, "our logistic fit", MOST_LOGISTIC_FITS, is_cost=True)

        return measure

    return Row(f"{name}, {data}", prepare)


ROWS = [
    _against(
        "Cross-validated lasso",
        Data("linear", 100_000, 100, quirk="sparse truth"),
        "penalty=lasso",
        {"scikit-learn": in_process.linear_lasso},
        _same_lasso,
    ),
    _against(
        "Five classes",
        Data("multinomial", 200_000, 20),
        "",
        {
            f"scikit-learn {solver}": partial(in_process.multinomial, solver=solver)
            for solver in ("lbfgs", "newton-cholesky")
        },
        _same_slopes,
    ),
    _against("HC3 errors", LINEAR, "covariance=hc3", {"statsmodels": in_process.hc3}, _same_errors),
    _against(
        "Clustered errors",
        Data("linear", 1_000_000, 20, quirk="clusters"),
        "cluster=group",
        {"statsmodels": in_process.clustered, "glum": in_process.clustered_by_glum},
        _same_errors,
    ),
    _in_logistic_fits("Least absolute deviations", LINEAR, "method=least_absolute"),
    _in_logistic_fits("Firth", LOGISTIC, "method=firth"),
    _in_logistic_fits(
        "Firth as a fallback", Data("logistic", 1_000_000, 20, quirk="separated"), ""
    ),
]
