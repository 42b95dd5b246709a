"""Fits by scikit-learn or glum, and predictions by NumPy, which skips their input checks."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import sklearn
from glum import GeneralizedLinearRegressor
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge

TOLERANCE = 1e-8

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


class Matrix(NamedTuple):
    x: np.ndarray
    y: np.ndarray | None


Table = Matrix | pl.DataFrame
Outputs = dict[str, np.ndarray]


@dataclass
class Model:
    family: str
    intercept: float
    slopes: np.ndarray
    # Only glum knows how it coded the levels.
    with_levels: GeneralizedLinearRegressor | None = None

    @staticmethod
    def of(described: dict[str, Any]) -> "Model":
        return Model(described["type"], described["intercept"], np.array(described["slopes"]))

    def describe(self) -> dict[str, Any]:
        return {"type": self.family, "intercept": self.intercept, "slopes": self.slopes.tolist()}

    def predict(self, table: Table) -> Outputs:
        x = table.x if isinstance(table, Matrix) else _features(table)
        if self.with_levels is None:
            scores = x @ self.slopes + self.intercept
        else:
            scores = self.with_levels.linear_predictor(x)
        if self.family == "linear":
            return {"predictions": scores}
        return {"predictions": (scores > 0).view(np.int8), "probabilities": expit(scores)}


def _features(frame: pl.DataFrame) -> Any:  # noqa: ANN401 (an array, or a pandas frame for glum)
    frame = frame.drop("id", strict=False)
    if pl.String in frame.dtypes:
        categories = frame.cast({pl.String: pl.Categorical}).to_pandas()
        for name in categories.select_dtypes("category"):
            categories[name] = categories[name].cat.remove_unused_categories()
        return categories
    return frame.to_numpy()


def _ridge(table: Matrix, alpha: float) -> Model:
    """On standardised columns, with alpha for the mean loss."""
    scales = table.x.std(axis=0)
    estimator = Ridge(alpha * len(table.x), solver="cholesky", copy_X=False)
    estimator.fit(table.x / scales, table.y)
    return Model("linear", float(estimator.intercept_), estimator.coef_ / scales)


def fit(
    table: Table, family: str, solver: str, alpha: float, tolerance: float = TOLERANCE
) -> Model:
    if isinstance(table, pl.DataFrame):
        complete = table.drop_nulls()
        table = Matrix(_features(complete.drop("y")), complete["y"].to_numpy())
    if alpha:
        return _ridge(table, alpha)
    if solver == "glum":
        estimator = GeneralizedLinearRegressor(
            family="normal" if family == "linear" else "binomial",
            alpha=0,
            drop_first=True,
            gradient_tol=tolerance,
        )
    elif family == "linear":
        estimator = Ridge(alpha=0, solver="cholesky", copy_X=False)
    else:
        estimator = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=tolerance)
    estimator.fit(table.x, table.y)
    with_levels = None if isinstance(table.x, np.ndarray) else estimator
    return Model(
        family, float(np.ravel(estimator.intercept_)[0]), estimator.coef_.ravel(), with_levels
    )
