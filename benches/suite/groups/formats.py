"""The main whole-request rows: `x`/`y` JSON, then tables."""

from ..datasets import Data
from ..requests import fit, predict

LINEAR = Data("linear", 1_000_000, 20)
LOGISTIC = Data("logistic", 1_000_000, 20)

JSON_ROWS = [
    fit(LINEAR, "JSON", 4),
    predict(LINEAR, "JSON", 3),
    fit(LOGISTIC, "JSON", 5),
    fit(Data("linear", 10_000, 20), "JSON", 3),
    fit(Data("logistic", 10_000, 20), "JSON", 3),
]

TABLE_ROWS = [
    fit(LINEAR, "CSV", 2.5),
    fit(LOGISTIC, "CSV", 4),
    predict(LINEAR, "CSV", 2.5),
    fit(LINEAR, "Arrow", 4),
    fit(LOGISTIC, "Arrow", 5),
    fit(Data("linear", 100_000, 200), "Arrow", 3),
    fit(Data("logistic", 100_000, 200), "Arrow", 3),
    fit(Data("linear", 300_000, 20), "JSON records", 3),
    fit(Data("logistic", 500_000, 5, levels=(10, 50, 500)), "CSV", 4),
]
