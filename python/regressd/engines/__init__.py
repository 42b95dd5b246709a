"""Carries each question of a fit to a table's partitions, and their answers back.

An engine does the scheduling, the caching and the retries. The statistics are all in Rust.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from .. import errors, frames
from . import dask, local, parquet, spark
from .partition import Ask


@contextmanager
def holding(data: object, engine: object) -> Iterator[Callable[[bytes], list[bytes]]]:
    """A function from a question to every partition's answer, while the engine holds the rows."""
    first: list[object] = []
    # Folds ask from several threads, and each would displace the form that the other needs.
    turn = threading.Lock()

    with _engine(data, engine) as ask:

        def checked(question: bytes) -> list[bytes]:
            with turn:
                answers = ask(question)
                stamps: list[object] = [stamp for stamp, _ in answers]
                first[:] = first or stamps
            if not answers:
                raise errors.DataError("not_enough_data", "The table has no rows.")
            if stamps != first:
                raise errors.DataError(
                    "invalid_table",
                    "The rows changed while they were being fitted. Save them first, and fit that.",
                )
            return [answer for _, answer in answers]

        yield checked


def _engine(data: object, engine: object) -> AbstractContextManager[Ask]:
    match frames.kind_of(data), engine:
        case "pyspark", None:
            return spark.of_frame(data)
        case "dask", _:
            return dask.of_frame(data, engine)
        case "paths", None:
            return local.of_parts(parquet.parts(data))
        case "paths", _ if hasattr(engine, "sparkContext"):
            return spark.of_parts(parquet.parts(data), engine)
        case "paths", _ if hasattr(engine, "gather"):
            return dask.of_parts(parquet.parts(data), engine)
    detail = "engine is a Spark session or a Dask client, for Parquet paths."
    raise errors.OptionError("invalid_option", detail)
