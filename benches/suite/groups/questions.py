"""What asking a model costs, beside the fit that made it."""

from collections.abc import Callable

from ..datasets import Data
from ..measure import Bench, Result, Row
from ..requests import fit_path, fitted
from .formats import LINEAR, LOGISTIC

MOST_FITS_FOR_A_QUESTION = 2
MOST_FITS_FOR_PROFILES = 10


def _question(route: str, data: Data) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        table = bench.bodies.table(data, "Arrow")

        def measure() -> Result:
            server, fit = bench.ours, fit_path(data, "Arrow")
            model = fitted(server, data, table)
            smaller = server.json(f"{fit}&exclude=x1", table)["id"]
            paths = {
                "effects": f"/v1/models/{model}/effects",
                "compare": f"/v1/compare?models={smaller},{model}",
            }
            asked, fitting = bench.time_request(paths[route], table), bench.time_request(fit, table)
            return Result("ms", asked, fitting, "the fit", MOST_FITS_FOR_A_QUESTION, is_cost=True)

        return measure

    return Row(f"{route.capitalize()}, Arrow, {data}", prepare)


def _profiles(data: Data) -> Row:
    def prepare(bench: Bench) -> Callable[[], Result]:
        table = bench.bodies.table(data, "Arrow")

        def time(options: str) -> float:
            return bench.time_request(fit_path(data, "Arrow", options), table)

        against, most = "intervals=wald", MOST_FITS_FOR_PROFILES
        return lambda: Result("ms", time(""), time(against), against, most, is_cost=True)

    return Row(f"Default profiles, Arrow, {data}", prepare)


ROWS = [
    *(_question(route, data) for route in ("effects", "compare") for data in (LINEAR, LOGISTIC)),
    _profiles(Data("logistic", 100_000, 20, quirk="separated")),
    _profiles(Data("logistic", 1_000, 5, quirk="separated")),
    # About one event in a thousand rows leaves many of the levels without any.
    _profiles(Data("logistic", 50_000, 5, levels=(50,), quirk="rare class")),
]
