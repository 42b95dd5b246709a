"""Records answers that R cannot give: in 60-digit arithmetic, or by a general solver.

Run from the repository's root, with numpy, scipy and mpmath installed.
"""

import json
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np
from scipy.optimize import linprog

mp.mp.dps = 60
random = np.random.default_rng(11)
Case = dict[str, Any]


def least_squares(request: Case, columns: list[list[Any]], y: list[float]) -> Case:
    x = mp.matrix([[1] * len(y), *columns]).T
    inverse = (x.T * x) ** -1
    estimates = inverse * x.T * mp.matrix(y)
    df = x.rows - x.cols
    variance = mp.norm(mp.matrix(y) - x * estimates) ** 2 / df
    rows = []
    for j in range(x.cols):
        error = mp.sqrt(variance * inverse[j, j])
        rows.append({"estimate": float(estimates[j]), "std_error": float(error)})
    return {"request": {"type": "linear", **request}, "coefficients": rows}


def ill_conditioned() -> dict[str, Case]:
    t = random.uniform(-9, -3, 60).tolist()
    y = (np.sin(t) + random.normal(0, 0.01, 60)).tolist()
    exact_powers = [[mp.mpf(v) ** k for v in t] for k in range(1, 11)]
    rounded = [[v**k for v in t] for k in range(1, 11)]
    a, b = random.normal(size=(2, 60))
    near = [
        a.tolist(),
        (a + 1e-9 * b).tolist(),
        (1e12 + 50 * b**2).tolist(),
        (1e-30 * a**3).tolist(),
    ]
    stamps = (1.76e9 + 60 * np.arange(60)).tolist()
    shift = [f"s{row % 6}" for row in range(60)]
    dummies = [[int(level == f"s{k}") for level in shift] for k in range(1, 6)]
    slopes = [[d * s for d, s in zip(dummy, stamps, strict=True)] for dummy in dummies]
    return {
        "ten powers by formula": least_squares(
            {"data": {"t": t, "y": y}, "formula": "y ~ poly(t, 10, raw=TRUE)"}, exact_powers, y
        ),
        "ten rounded powers": least_squares(
            {"x": np.transpose(rounded).tolist(), "y": y}, rounded, y
        ),
        "near copies and wild scales": least_squares(
            {"x": np.transpose(near).tolist(), "y": y}, near, y
        ),
        "timestamps by level": least_squares(
            {"data": {"t": stamps, "shift": shift, "y": y}, "formula": "y ~ t * shift"},
            [stamps, *dummies, *slopes],
            y,
        ),
    }


def york() -> Case:
    """Minimises chi-squared over the line and every true x, and inverts the Gauss-Newton matrix."""
    true = np.linspace(1, 9, 12)
    sx, sy = random.uniform(0.1, 0.8, (2, 12)).round(2)
    x, y = (
        (true + sx * random.normal(size=12)).round(2),
        (6 - 0.5 * true + sy * random.normal(size=12)).round(2),
    )
    unknowns = np.r_[6, -0.5, x]
    for _ in range(200):
        a, b, at = unknowns[0], unknowns[1], unknowns[2:]
        misses = np.r_[(y - a - b * at) / sy, (x - at) / sx]
        jacobian = np.block(
            [[np.c_[1 / sy, at / sy], np.diag(b / sy)], [np.zeros((12, 2)), np.diag(1 / sx)]]
        )
        unknowns = unknowns + np.linalg.lstsq(jacobian, misses)[0]
    errors = np.sqrt(np.diag(np.linalg.inv(jacobian.T @ jacobian)))
    request = {"x": x.tolist(), "y": y.tolist(), "sigma": sy.tolist(), "sigma_x": sx.tolist()}
    return {
        "request": {"type": "linear", "method": "perpendicular", **request},
        "coefficients": [{"estimate": unknowns[j], "std_error": errors[j]} for j in range(2)],
    }


def separation() -> list[Case]:
    """Small tables on a grid, so that many are quasi-separated, each judged by a linear program."""
    cases: list[Case] = []
    while len(cases) < 120:
        rows, width = random.integers(6, 16), random.integers(1, 5)
        x = random.integers(-2, 3, (rows, width))
        y = (x @ random.normal(size=width) + random.logistic(size=rows) > 0).astype(int)
        signed = np.c_[np.ones(rows), x] * (2 * y - 1)[:, None]
        if 0 < y.sum() < rows and np.linalg.matrix_rank(signed) > width:
            best = linprog(-signed.sum(axis=0), -signed, np.zeros(rows), bounds=(-1, 1))
            cases.append({"x": x.tolist(), "y": y.tolist(), "separated": bool(best.fun < -1e-7)})
    return cases


def tails() -> list[list[float]]:
    """Statistic, both degrees of freedom, and the upper tail of F."""
    points = [
        (0.01, 1, 3),
        (4, 1, 10**6),
        (1400, 1, 10**7),
        (1.1, 500, 40000),
        (0.9, 2000, 10**6),
        (900, 7, 30),
    ]
    return [
        [
            f,
            a,
            b,
            float(
                1
                - mp.betainc(a / 2, b / 2, 0, mp.mpf(f) * a / (b + mp.mpf(f) * a), regularized=True)
            ),
        ]
        for f, a, b in points
    ]


answers = {"fits": {**ill_conditioned(), "York's line": york()}, "separation": separation()}
with mp.workdps(400):
    answers["tails"] = tails()
Path("tests/fixtures/reference/exact.json").write_text(
    json.dumps(answers, separators=(",", ":")) + "\n"
)
