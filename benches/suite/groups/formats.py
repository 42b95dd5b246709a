"""The main whole-request rows: `x`/`y` JSON, then tables."""

from ..datasets import Data
from ..requests import fit, predict

LINEAR = Data("linear", 1_000_000, 20)
LOGISTIC = Data("logistic", 1_000_000, 20)

JSON_ROWS = [
    fit(LINEAR, "JSON", 8),
    predict(LINEAR, "JSON", 3),
    fit(LOGISTIC, "JSON", 8),
    fit(Data("linear", 10_000, 15), "JSON", 3, idle=True),
    fit(Data("logistic", 10_000, 15), "JSON", 3, idle=True),
]

TABLE_ROWS = [
    fit(LINEAR, "CSV", 6.5),
    fit(LOGISTIC, "CSV", 6.5),
    predict(LINEAR, "CSV", 2.5),
    fit(LINEAR, "Arrow", 8),
    fit(LOGISTIC, "Arrow", 10),
    fit(Data("linear", 100_000, 200), "Arrow", 5),
    fit(Data("logistic", 100_000, 200), "Arrow", 5),
    fit(Data("linear", 300_000, 20), "JSON records", 3),
    fit(Data("logistic", 500_000, 5, levels=(10, 50, 500)), "CSV", 4),
]
