"""Correct digits on NIST's Statistical Reference Datasets for linear least squares."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from .. import r, strd
from ..datasets import Floats
from ..measure import Bench, coefficients

CERTIFIED_DIGITS = 15


@dataclass(frozen=True)
class Problem:
    cells: list[list[str]]
    certified: Floats
    has_intercept: bool

    @staticmethod
    def read(path: Path) -> "Problem":
        text = path.read_text()
        parameters = re.findall(r"^\s*B(\d+)\s+(\S+)\s+\S+\s*$", text, re.MULTILINE)
        certified = np.array([float(value) for _, value in parameters])
        return Problem(strd.cells(text), certified, has_intercept=parameters[0][0] == "0")

    @property
    def features(self) -> list[str]:
        return [f"x{number}" for number in range(1, len(self.cells[0]))]

    @property
    def degree(self) -> int:
        return (len(self.certified) - self.has_intercept) // len(self.features)

    def formula(self) -> str:
        terms = [f"poly(x1, {self.degree}, raw=TRUE)"] if self.degree > 1 else self.features
        return f"y ~ {' + '.join(terms)}{'' if self.has_intercept else ' - 1'}"

    def arrays(self) -> tuple[Floats, Floats]:
        table = np.array(self.cells, dtype=float)
        powers = [table[:, 1:] ** power for power in range(1, self.degree + 1)]
        return np.hstack(powers), table[:, 0]


def _estimates(bench: Bench, problem: Problem) -> Iterator[list[float]]:
    body = strd.csv(bench, ["y", *problem.features], problem.cells)
    model = bench.ours.json(f"/v1/models?type=linear&formula={quote(problem.formula())}", body)
    yield list(coefficients(model))

    printed = r.run("lm.R", problem.formula(), body.path)
    yield [float(word.replace("NA", "nan")) for word in printed.split()]

    x, y = problem.arrays()
    yield list(sm.OLS(y, sm.add_constant(x) if problem.has_intercept else x).fit().params)

    fit = LinearRegression(fit_intercept=problem.has_intercept).fit(x, y)
    yield [fit.intercept_] * problem.has_intercept + list(fit.coef_)


def table(bench: Bench, folder: Path) -> Iterator[list[str]]:
    warnings.filterwarnings("ignore", "The design matrix is rank-deficient")
    yield ["Correct digits", "regressd", "R lm", "statsmodels", "scikit-learn"]
    for path in strd.chosen_files(bench, folder):
        problem = Problem.read(path)
        digits = partial(strd.correct_digits, certified=problem.certified, most=CERTIFIED_DIGITS)
        yield [path.stem, *map(digits, _estimates(bench, problem))]
