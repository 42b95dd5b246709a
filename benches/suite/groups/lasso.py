"""Our whole cross-validated lasso request against glmnet in R, on the same five folds."""

from collections.abc import Callable

import polars as pl

from .. import r
from ..datasets import Data, generate
from ..measure import Bench, Result, Row, coefficients, require_agreement
from ..requests import fit_path

FOLDS = 5
FAMILIES = {"linear": "gaussian", "logistic": "binomial"}
# Coordinate descent stops at about this accuracy.
SAME_ALPHA_AGREEMENT = 1e-3
# glmnet ends its path early and interpolates each fold's, so it may choose a neighbouring alpha.
OWN_ALPHA_AGREEMENT = 0.2


def _against_glmnet(data: Data, lead: float) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        frame = generate(data).with_columns(fold=pl.int_range(data.rows) % FOLDS + 1)
        body = bench.bodies.arrow(f"lasso-{data.family}-{data.rows}-{data.columns}", frame)
        for_r = frame.select("y", "fold", pl.exclude("y", "fold"))
        units = frame.drop("y", "fold").to_numpy().std(axis=0)

        def measure() -> Result:
            path = fit_path(data, "Arrow", "penalty=lasso&fold_column=fold")
            ours, model = bench.time_fit(path, body)
            family, alpha = FAMILIES[data.family], model["options"]["alpha"]
            theirs, figures = r.fastest(bench, "lasso.R", for_r, family, alpha)
            slopes, (chosen, accurate) = coefficients(model)[1:], figures.reshape(2, -1)
            require_agreement(slopes * units, accurate * units, SAME_ALPHA_AGREEMENT)
            require_agreement(slopes * units, chosen * units, OWN_ALPHA_AGREEMENT)
            return Result("ms", ours, theirs, "glmnet in process", lead)

        return measure

    return Row(f"Cross-validated lasso, {data}", prepare)


ROWS = [
    _against_glmnet(Data("linear", 400, 4_000, quirk="few causes"), 2),
    _against_glmnet(Data("logistic", 400, 4_000, quirk="few causes"), 2),
    _against_glmnet(Data("linear", 80_000, 130, quirk="sparse truth"), 5),
    _against_glmnet(Data("logistic", 80_000, 130, quirk="sparse truth"), 5),
]
