"""Correct digits on NIST's Statistical Reference Datasets for linear least squares."""

import math
import re
import subprocess
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from ..datasets import Floats
from ..measure import Bench

CERTIFIED_DIGITS = 15
DATA_STARTS_AT_LINE = 61
R_FIT = """
arguments <- commandArgs(TRUE)
cat(sprintf("%.17g", coef(lm(as.formula(arguments[1]), read.csv(arguments[2])))))
"""


@dataclass(frozen=True)
class Problem:
    cells: list[list[str]]
    certified: Floats
    has_intercept: bool

    @staticmethod
    def read(path: Path) -> "Problem":
        text = path.read_text()
        parameters = re.findall(r"^\s*B(\d+)\s+(\S+)\s+\S+\s*$", text, re.MULTILINE)
        lines = text.splitlines()[DATA_STARTS_AT_LINE - 1 :]
        certified = np.array([float(value) for _, value in parameters])
        cells = [line.split() for line in lines if line.strip()]
        return Problem(cells, certified, has_intercept=parameters[0][0] == "0")

    @property
    def features(self) -> list[str]:
        return [f"x{number}" for number in range(1, len(self.cells[0]))]

    @property
    def degree(self) -> int:
        return (len(self.certified) - self.has_intercept) // len(self.features)

    def formula(self) -> str:
        terms = [f"poly(x1, {self.degree}, raw=TRUE)"] if self.degree > 1 else self.features
        return f"y ~ {' + '.join(terms)}{'' if self.has_intercept else ' - 1'}"

    def csv(self) -> bytes:
        return "".join(
            f"{','.join(row)}\n" for row in [["y", *self.features], *self.cells]
        ).encode()

    def arrays(self) -> tuple[Floats, Floats]:
        table = np.array(self.cells, dtype=float)
        powers = [table[:, 1:] ** power for power in range(1, self.degree + 1)]
        return np.hstack(powers), table[:, 0]

    def digits(self, estimates: list[float]) -> float:
        """Those of the worst coefficient. One that was dropped has none."""
        worst = np.max(np.abs(np.array(estimates, dtype=float) / self.certified - 1))
        return -math.log10(max(worst, 10**-CERTIFIED_DIGITS)) if worst < 1 else 0


def _estimates(bench: Bench, problem: Problem) -> Iterator[list[float]]:
    body = bench.bodies.literal("nist.csv", problem.csv(), "text/csv")
    model = bench.ours.json(f"/v1/models?type=linear&formula={quote(problem.formula())}", body)
    yield [row["estimate"] for row in model["coefficients"]]

    command = ["Rscript", "-", problem.formula(), str(body.path)]
    printed = subprocess.check_output(command, input=R_FIT, text=True)
    yield [float(word.replace("NA", "nan")) for word in printed.split()]

    x, y = problem.arrays()
    yield list(sm.OLS(y, sm.add_constant(x) if problem.has_intercept else x).fit().params)

    fit = LinearRegression(fit_intercept=problem.has_intercept).fit(x, y)
    yield [fit.intercept_] * problem.has_intercept + list(fit.coef_)


def table(bench: Bench, folder: Path) -> Iterator[list[str]]:
    warnings.filterwarnings("ignore", "The design matrix is rank-deficient")
    yield ["Correct digits", "regressd", "R lm", "statsmodels", "scikit-learn"]
    for path in sorted(folder.glob("*.dat")):
        if re.search(bench.settings.only, path.stem, re.IGNORECASE):
            problem = Problem.read(path)
            yield [path.stem, *(f"{problem.digits(e):.1f}" for e in _estimates(bench, problem))]
