"""Shapes, formats, methods and routes that nobody tuned for. Nothing may be slower than Python."""

from collections.abc import Callable
from functools import partial

from .. import environment
from ..bodies import ARROW
from ..client import HOST
from ..datasets import Data, Quirk
from ..measure import Bench, Result, Row, require_agreement
from ..requests import fit, fit_path, fitted, predict
from .formats import LINEAR as LARGE

LINEAR = Data("linear", 200_000, 12)
LOGISTIC = Data("logistic", 200_000, 12)
# Python stops at a huge finite estimate where we give Firth's, so only the classes are alike.
SEPARATED_AGREEMENT = 0.05
# Python's Cholesky solve loses about this much when the Gram matrix's condition number is 1e15.
ILL_CONDITIONED_AGREEMENT = 1e-4
# Python gives the two equal columns huge opposite slopes, and its predictions lose most digits.
COLLINEAR_AGREEMENT = 0.05
MOST_TIMES_READING = 1.3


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


def _beside_reading(form: str) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        body = bench.bodies.table(LARGE, form)

        scanner = environment.release_binary("scan")

        def measure() -> Result:
            whole = bench.time_request(fit_path(LARGE, form), body)
            port = next(bench.servers.ports)
            with bench.servers.start("scan", [str(scanner), f"{HOST}:{port}"], port, "/") as server:
                reading, count = bench.fastest(partial(server.send, "/", body))
            # A CSV header's names hold a few numbers more.
            require_agreement([int(count)], [LARGE.rows * (LARGE.columns + 1)])
            return Result(
                "ms", whole, reading, "receiving and scanning", MOST_TIMES_READING, is_cost=True
            )

        return measure

    return Row(f"Fit beside a bare scan, {form}, {LARGE}", prepare)


SHAPES = [
    fit(Data("linear", 20, 1), "JSON", 1),
    fit(Data("logistic", 200, 3), "CSV", 1),
    fit(Data("linear", 3_000, 300), "CSV", 1),
    fit(Data("linear", 3_000_000, 1), "JSON", 1),
    fit(Data("logistic", 10_000_000, 2), "Arrow", 1),
    fit(Data("linear", 10_000, 2_000), "Arrow", 1),
    fit(Data("linear", 200, 2_000), "Arrow", 1, options="penalty=ridge&alpha=1"),
    fit(Data("logistic", 20_000, 700), "Arrow", 1),
    fit(Data("linear", 200_000, 3, levels=(1_500,)), "CSV", 1),
    fit(Data("logistic", 200_000, 3, levels=(4,) * 6), "Parquet", 1),
    fit(Data("logistic", 50_000, 12), "CSV", 1, clients=16),
]

SPELLINGS = [
    fit(_linear("17 digits"), "JSON", 1),
    fit(_linear("17 digits"), "CSV", 1),
    fit(_linear("integers"), "integer CSV", 1),
    *(fit(LINEAR, f"{kind} CSV", 1) for kind in ("exponent", "quoted", "gzip", "zstd")),
    *(fit(LINEAR, form, 1) for form in ("pretty JSON", "JSON columns", "NDJSON", "Parquet")),
    fit(Data("linear", 20_000, 12), "xlsx", 1),
    predict(LOGISTIC, "JSON records", 1),
    predict(LOGISTIC, "CSV", 1, accept="text/csv"),
    predict(LOGISTIC, "Arrow", 1, accept=ARROW),
]

HARD_DATA = [
    fit(_logistic("sorted classes"), "Arrow", 1),
    fit(_logistic("rare class"), "Arrow", 1),
    fit(_logistic("separated"), "Arrow", 1, SEPARATED_AGREEMENT),
    fit(_linear("missing cells"), "CSV", 1),
    fit(_linear("an id column"), "CSV", 1),
    fit(_linear("ill-conditioned"), "Arrow", 1, ILL_CONDITIONED_AGREEMENT),
    fit(_linear("collinear"), "Arrow", 1, COLLINEAR_AGREEMENT),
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
    _beside_reading("JSON"),
    _beside_reading("CSV"),
]

ROWS = SHAPES + SPELLINGS + HARD_DATA + METHODS + ROUTES
