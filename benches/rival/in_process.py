"""Library fits with no server and no parsing. Slopes are those of standardised columns."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from numpy.typing import NDArray
from sklearn.linear_model import LassoCV, LogisticRegression

Floats = NDArray[np.float64]

FOLDS = 5
ALPHAS = 100
SMALLEST_ALPHA_RATIO = 1e-3


@dataclass(frozen=True)
class Arrays:
    """Every form of the data that a library wants, made before the clock starts."""

    x: Floats
    standardised: Floats
    with_constant: Floats
    y: Floats
    groups: NDArray[np.int64] | None

    @staticmethod
    def of(frame: pl.DataFrame) -> "Arrays":
        x = frame.drop("y", "group", strict=False).to_numpy()
        standardised = (x - x.mean(axis=0)) / x.std(axis=0)
        groups = frame["group"].to_numpy(writable=True) if "group" in frame else None
        y = frame["y"].to_numpy(writable=True)
        return Arrays(x, standardised, sm.add_constant(x), y, groups)


def linear_lasso(arrays: Arrays) -> Floats:
    search = LassoCV(cv=FOLDS, alphas=ALPHAS, eps=SMALLEST_ALPHA_RATIO, precompute=True, n_jobs=-1)
    return np.asarray(search.fit(arrays.standardised, arrays.y).coef_)


def lasso_at(arrays: Arrays, alpha: float) -> Floats:
    """An accurate reference, which is not timed."""
    estimator = GeneralizedLinearRegressor(
        family="normal", l1_ratio=1, alpha=alpha, gradient_tol=1e-8
    )
    return np.asarray(estimator.fit(arrays.standardised, arrays.y).coef_)


def multinomial(arrays: Arrays, solver: str) -> Floats:
    estimator = LogisticRegression(C=np.inf, solver=solver, tol=1e-6, max_iter=1000)
    slopes = estimator.fit(arrays.standardised, arrays.y).coef_
    return np.asarray(slopes[1:] - slopes[0])


def hc3(arrays: Arrays) -> Floats:
    return np.asarray(sm.OLS(arrays.y, arrays.with_constant, hasconst=True).fit(cov_type="HC3").bse)


def clustered(arrays: Arrays) -> Floats:
    model = sm.OLS(arrays.y, arrays.with_constant, hasconst=True)
    return np.asarray(model.fit(cov_type="cluster", cov_kwds={"groups": arrays.groups}).bse)


def clustered_by_glum(arrays: Arrays) -> Floats:
    estimator = GeneralizedLinearRegressor(family="normal", alpha=0).fit(arrays.x, arrays.y)
    return np.asarray(estimator.std_errors(arrays.x, arrays.y, clusters=arrays.groups))
