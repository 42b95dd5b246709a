"""Correct digits on NIST's Statistical Reference Datasets for nonlinear least squares."""

import math
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
from scipy.optimize import curve_fit

from .. import r, strd
from ..bodies import Body
from ..client import BenchmarkError
from ..datasets import Floats
from ..measure import Bench, coefficients

CERTIFIED_DIGITS = 11
FUNCTIONS = {"exp": np.exp, "log": np.log, "sin": np.sin, "cos": np.cos, "atan": np.arctan}


@dataclass(frozen=True)
class Problem:
    formula: str
    starts: list[list[float]]
    certified: Floats
    squares: float
    names: list[str]
    cells: list[list[str]]

    @staticmethod
    def read(path: Path) -> "Problem":
        text = path.read_text()
        model = re.findall(r"^\s*((?:y|log\[y\])\s*=.*?)\+\s*e\s*$", text, re.DOTALL | re.MULTILINE)
        formula = " ".join(model[0].split()).translate(str.maketrans("[]=", "()~"))
        rows = re.findall(r"^\s*b\d+\s*=\s*(\S+)\s+(\S+)\s+(\S+)", text, re.MULTILINE)
        first, second, certified = np.array(rows, dtype=float).T
        return Problem(
            formula.replace("arctan", "atan"),
            [first.tolist(), second.tolist()],
            certified,
            float(re.findall(r"Residual Sum of Squares:\s*(\S+)", text)[0]),
            text.splitlines()[strd.DATA_STARTS_AT_LINE - 2].split()[1:],
            strd.cells(text),
        )

    def digits(self, estimates: list[float]) -> str:
        return strd.correct_digits(estimates, self.certified, CERTIFIED_DIGITS)

    def ours(self, bench: Bench, body: Body, start: list[str]) -> dict[str, Any] | None:
        listed = ",".join(f"b{number}:{value}" for number, value in enumerate(start, 1))
        query = f"type=nonlinear&formula={quote(self.formula)}&start={quote(listed)}"
        try:
            return bench.ours.json(f"/v1/models?{query}", body)
        except BenchmarkError:
            return None

    def scipy(self, start: list[float]) -> list[float]:
        columns = dict(zip(self.names, np.array(self.cells, dtype=float).T, strict=True))
        known = FUNCTIONS | columns | {"pi": np.pi}
        left, right = (side.strip() for side in self.formula.split("~"))

        def curve(_: object, *values: float) -> object:
            return eval(right, known | {f"b{at}": value for at, value in enumerate(values, 1)})

        try:
            return list(curve_fit(curve, columns["y"], eval(left, dict(known)), start)[0])
        except RuntimeError:
            return [math.nan]


def _cells(bench: Bench, problem: Problem) -> Iterator[str]:
    body = strd.csv(bench, problem.names, problem.cells)
    starts = [list(map(repr, start)) for start in problem.starts]
    models = [problem.ours(bench, body, start) for start in starts]
    ours = [list(coefficients(fit)) if fit else [math.nan] for fit in models]
    printed = r.run("nls.R", problem.formula, body.path, *map(",".join, starts))
    in_r = [list(map(float, line.split())) for line in printed.splitlines()]
    for fits in (ours, in_r, [problem.scipy(start) for start in problem.starts]):
        yield ", ".join(map(problem.digits, fits))

    searched = problem.ours(bench, body, [""] * len(problem.certified))
    squares = searched["metrics"]["rmse"] ** 2 * len(problem.cells) if searched else math.inf
    # Lanczos1's sum, of 1e-25, is below what its data hold as doubles.
    yield "yes" if math.isclose(squares, problem.squares, rel_tol=1e-8, abs_tol=1e-26) else "no"


def table(bench: Bench, folder: Path) -> Iterator[list[str]]:
    warnings.simplefilter("ignore")
    yield ["Digits from each start", "regressd", "R nls", "SciPy", "Certified sum with no start"]
    for path in strd.chosen_files(bench, folder):
        yield [path.stem, *_cells(bench, Problem.read(path))]
