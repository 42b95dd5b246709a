"""Our whole cross-validated lasso request against glmnet in R, on the same five folds."""

import subprocess
from collections.abc import Callable
from functools import partial

import numpy as np
import orjson
import polars as pl

from ..bodies import ARROW, Body
from ..client import BenchmarkError
from ..datasets import Data, generate
from ..measure import Bench, Result, Row, require_agreement
from ..requests import fit_path
from ..settings import BENCHES

FOLDS = 5
FAMILIES = {"linear": "gaussian", "logistic": "binomial"}
# Coordinate descent stops at about this accuracy.
SAME_ALPHA_AGREEMENT = 1e-3
# glmnet ends its path early and interpolates each fold's, so it may choose a neighbouring alpha.
OWN_ALPHA_AGREEMENT = 0.2


def _against_glmnet(data: Data, lead: float) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        frame = generate(data).with_columns(fold=pl.int_range(data.rows) % FOLDS + 1)
        stem = bench.settings.work / f"lasso-{data.family}-{data.rows}-{data.columns}"
        body = Body(stem.with_suffix(".arrows"), {"Content-Type": ARROW})
        doubles = stem.with_suffix(".doubles")
        frame.write_ipc_stream(body.path)
        x = frame.drop("y", "fold").to_numpy()
        np.vstack([frame["y"].to_numpy(), frame["fold"].to_numpy(), x.T]).tofile(doubles)
        units = x.std(axis=0)

        def measure() -> Result:
            path = fit_path(data, "Arrow", "penalty=lasso&fold_column=fold")
            ours, answer = bench.fastest(partial(bench.ours.send, path, body))
            model = orjson.loads(answer)
            slopes = np.array([row["estimate"] for row in model["coefficients"][1:]])
            family, alpha = FAMILIES[data.family], model["options"]["alpha"]
            arguments = (doubles, data.rows, family, bench.settings.seconds, alpha)
            command = ["Rscript", *map(str, (BENCHES / "rival" / "lasso.R", *arguments))]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            if run.returncode:
                raise BenchmarkError(run.stderr)
            printed = np.array(run.stdout.split(), dtype=float)
            chosen, accurate = printed[1:].reshape(2, -1)
            require_agreement(slopes * units, accurate * units, SAME_ALPHA_AGREEMENT)
            require_agreement(slopes * units, chosen * units, OWN_ALPHA_AGREEMENT)
            return Result("ms", ours, float(printed[0]), "glmnet in process", lead)

        return measure

    return Row(f"Cross-validated lasso, {data}", prepare)


ROWS = [
    _against_glmnet(Data("linear", 400, 4_000, quirk="few causes"), 2),
    _against_glmnet(Data("logistic", 400, 4_000, quirk="few causes"), 2),
    _against_glmnet(Data("linear", 80_000, 130, quirk="sparse truth"), 5),
    _against_glmnet(Data("logistic", 80_000, 130, quirk="sparse truth"), 5),
]
