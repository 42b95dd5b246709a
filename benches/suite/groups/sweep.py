"""Shapes, formats, methods and routes that nobody tuned for."""

from collections.abc import Callable

from ..bodies import ARROW
from ..datasets import Data, Quirk
from ..measure import Bench, Result, Row
from ..requests import fit, fit_path, fitted, predict

LINEAR = Data("linear", 200_000, 12)
LOGISTIC = Data("logistic", 200_000, 12)
# Python stops at a huge finite estimate where we give Firth's, so only the classes are alike.
SEPARATED_AGREEMENT = 0.05
# Python's Cholesky solve loses about this much when the Gram matrix's condition number is 1e15.
ILL_CONDITIONED_AGREEMENT = 1e-4
# Python gives the two equal columns huge opposite slopes, and its predictions lose most digits.
COLLINEAR_AGREEMENT = 0.05
LEAD = 2


def _logistic(quirk: Quirk) -> Data:
    return Data("logistic", 200_000, 12, quirk=quirk)


def _linear(quirk: Quirk) -> Data:
    return Data("linear", 200_000, 12, quirk=quirk)


def _method(data: Data, options: str) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        body, path = bench.bodies.table(data, "Arrow"), fit_path(data, "Arrow", options)
        return lambda: Result("ms", bench.time_request(path, body))

    return Row(f"Fit Arrow, {data}, {options}", prepare)


def _route(data: Data, route: str) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        table = bench.bodies.table(data, "Arrow")

        def measure() -> Result:
            path = f"/v1/models/{fitted(bench.ours, data, table)}/{route}"
            body = None if route.startswith("export") else table
            return Result("ms", bench.time_request(path, body))

        return measure

    return Row(f"{route}, {data}", prepare)


SHAPES = [
    fit(Data("linear", 20, 1), "JSON", LEAD),
    fit(Data("logistic", 200, 3), "CSV", LEAD),
    fit(Data("linear", 3_000, 300), "CSV", LEAD),
    fit(Data("linear", 3_000_000, 1), "JSON", LEAD),
    fit(Data("logistic", 10_000_000, 2), "Arrow", LEAD),
    fit(Data("linear", 10_000, 2_000), "Arrow", LEAD),
    fit(Data("linear", 200, 2_000), "Arrow", LEAD, options="penalty=ridge&alpha=1"),
    fit(Data("logistic", 20_000, 700), "Arrow", LEAD),
    fit(Data("linear", 200_000, 3, levels=(1_500,)), "CSV", LEAD),
    fit(Data("logistic", 200_000, 3, levels=(4,) * 6), "Parquet", LEAD),
    fit(Data("logistic", 50_000, 12), "CSV", LEAD, clients=16),
]

SPELLINGS = [
    fit(_linear("17 digits"), "JSON", LEAD),
    fit(_linear("17 digits"), "CSV", LEAD),
    fit(_linear("integers"), "integer CSV", LEAD),
    *(fit(LINEAR, f"{kind} CSV", LEAD) for kind in ("exponent", "quoted", "gzip", "zstd")),
    *(fit(LINEAR, form, LEAD) for form in ("pretty JSON", "JSON columns", "NDJSON", "Parquet")),
    fit(Data("linear", 20_000, 12), "xlsx", LEAD),
    predict(LOGISTIC, "JSON records", LEAD),
    predict(LOGISTIC, "CSV", LEAD, accept="text/csv"),
    predict(LOGISTIC, "Arrow", LEAD, accept=ARROW),
]

HARD_DATA = [
    fit(_logistic("sorted classes"), "Arrow", LEAD),
    fit(_logistic("rare class"), "Arrow", LEAD),
    fit(_logistic("separated"), "Arrow", LEAD, SEPARATED_AGREEMENT),
    fit(_linear("missing cells"), "CSV", LEAD),
    fit(_linear("an id column"), "CSV", LEAD),
    fit(_linear("ill-conditioned"), "Arrow", LEAD, ILL_CONDITIONED_AGREEMENT),
    fit(_linear("collinear"), "Arrow", LEAD, COLLINEAR_AGREEMENT),
]

METHODS = [
    _method(LINEAR, "method=perpendicular"),
    _method(LINEAR, "method=least_absolute"),
    _method(LINEAR, "penalty=ridge"),
    _method(LINEAR, "folds=10"),
    _method(_linear("missing cells"), "missing=impute"),
    _method(LOGISTIC, "link=probit"),
    _method(LOGISTIC, "method=firth"),
    _method(LOGISTIC, "penalty=elastic_net"),
    _method(LOGISTIC, "method=gradient_ascent&max_iterations=100"),
]

ROUTES = [
    _route(LINEAR, "predict?interval=prediction&include=contributions"),
    _route(LINEAR, "diagnose"),
    _route(LINEAR, "report"),
    _route(LOGISTIC, "evaluate?include=roc,calibration,thresholds"),
    _route(LOGISTIC, "plot"),
    _route(LOGISTIC, "export?format=onnx"),
]

ROWS = SHAPES + SPELLINGS + HARD_DATA + METHODS + ROUTES
