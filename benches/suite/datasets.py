"""Seeded tables with correlated columns on different scales."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Family = Literal[
    "linear", "logistic", "multinomial", "poisson", "negative_binomial", "gamma", "tweedie"
]
Quirk = Literal[
    "",
    "17 digits",
    "integers",
    "sorted classes",
    "rare class",
    "missing cells",
    "ill-conditioned",
    "collinear",
    "separated",
    "sparse truth",
    "few causes",
    "clusters",
    "an id column",
]

CAUSES = 15
CLASSES = 5
CLUSTERS = 1000
MISSING_SHARE = 0.02


@dataclass(frozen=True)
class Data:
    """Numbers x1, x2, …, text columns c1, c2, … with these counts of levels, and the target y."""

    family: Family
    rows: int
    columns: int
    levels: tuple[int, ...] = ()
    quirk: Quirk = ""

    def __str__(self) -> str:
        levels = f"{'/'.join(map(str, self.levels))} levels" if self.levels else ""
        parts = (self.family, f"{self.rows:,} × {self.columns:,}", levels, self.quirk)
        return ", ".join(filter(None, parts))


@lru_cache(maxsize=1)
def generate(data: Data) -> pl.DataFrame:
    random = np.random.default_rng(0)
    standard = _correlated(data, random)
    slopes = random.normal(size=(data.columns, CLASSES)) / np.sqrt(data.columns)
    if data.quirk == "sparse truth":
        slopes[random.random(data.columns) > 0.2] = 0
    if data.quirk == "few causes":
        slopes[:CAUSES] *= np.sqrt(data.columns)
        slopes[CAUSES:] = 0
    scores = standard @ slopes

    frame = pl.DataFrame(_in_units(standard, data, random), schema=_names(data), orient="row")
    for number, count in enumerate(data.levels, start=1):
        codes = random.integers(count, size=data.rows)
        scores[:, 0] += random.normal(scale=0.3, size=count)[codes]
        labels = pl.Series(f"c{number}", [f"level{code}" for code in range(count)])
        frame = frame.with_columns(labels.gather(codes))
    if data.quirk == "clusters":
        frame = frame.with_columns(group=random.integers(CLUSTERS, size=data.rows))
    if data.quirk == "an id column":
        ids = [f"user-{number:x}" for number in random.integers(2**62, size=data.rows)]
        frame = frame.with_columns(id=pl.Series(ids))
    frame = frame.with_columns(y=_outcome(scores, data, random)).fill_nan(None)
    return frame.sort("y") if data.quirk == "sorted classes" else frame


def _names(data: Data) -> list[str]:
    return [f"x{number}" for number in range(1, data.columns + 1)]


def _correlated(data: Data, random: np.random.Generator) -> Floats:
    own_share = 1e-4 if data.quirk == "ill-conditioned" else 0.8
    shared = random.normal(size=(data.rows, 1)) * np.sqrt(1 - own_share**2)
    return np.asarray(shared + own_share * random.normal(size=(data.rows, data.columns)))


def _in_units(standard: Floats, data: Data, random: np.random.Generator) -> Floats:
    scales = 10 ** random.uniform(-1, 2, size=data.columns)
    values: Floats = (standard + random.normal(size=data.columns)) * scales
    if data.quirk == "integers":
        return np.round(values * 100)
    if data.quirk != "17 digits":
        values = np.round(values, 6)
    if data.quirk == "collinear":
        values[:, -1] = 2 * values[:, 0]
    if data.quirk == "missing cells":
        values[random.random(values.shape) < MISSING_SHARE] = np.nan
    return values


def _outcome(scores: Floats, data: Data, random: np.random.Generator) -> pl.Series:
    score = scores[:, 0]
    if data.family == "linear":
        return pl.Series(np.round(3 + score + random.normal(size=data.rows), 6))
    if data.family == "multinomial":
        return pl.Series((scores + random.gumbel(size=scores.shape)).argmax(axis=1))
    if data.family != "logistic":
        return pl.Series(_count_or_amount(np.exp(0.5 * score), data.family, random))
    noise = 0 if data.quirk == "separated" else random.logistic(size=data.rows)
    cut = 7 if data.quirk == "rare class" else 0
    return pl.Series(score + noise > cut).cast(pl.Int64)


def _count_or_amount(mean: Floats, family: Family, random: np.random.Generator) -> Floats:
    if family == "gamma":
        return random.gamma(2, mean / 2)
    if family == "tweedie":
        # A Poisson number of exponential amounts, which has a power of 1.5.
        return random.gamma(random.poisson(np.sqrt(mean)), np.sqrt(mean))
    spread = random.gamma(2, 1 / 2, len(mean)) if family == "negative_binomial" else 1
    return random.poisson(mean * spread).astype(float)
