"""Spark's own fits, with standard errors."""

from typing import Any

from pyspark.ml.feature import VectorAssembler
from pyspark.ml.regression import GeneralizedLinearRegression, LinearRegression


def fit(frame: Any, family: str) -> tuple[list[float], list[float]]:  # noqa: ANN401 (a Spark frame)
    """The slopes, and their errors."""
    features = [name for name in frame.columns if name != "y"]
    rows = VectorAssembler(inputCols=features, outputCol="features").transform(frame)
    rows = rows.select("features", "y")
    model: Any
    if family == "linear":
        model = LinearRegression(labelCol="y", solver="normal").fit(rows)
    else:
        # It reads the rows in every iteration. LogisticRegression gives no errors.
        model = GeneralizedLinearRegression(labelCol="y", family="binomial").fit(rows.cache())
    errors = list(model.summary.coefficientStandardErrors[:-1])
    rows.unpersist()
    return list(model.coefficients), errors
