"""Carries each question of a fit to a table's partitions, and their answers back.

An engine does the scheduling, the caching and the retries. The statistics are all in Rust.
"""

from collections.abc import Callable
from typing import Any

from .. import errors, frames
from . import dask, parquet, spark
from .engine import Engine
from .local import Local


def holding(data: Any, engine: object, choose: Callable[[list[str]], list[int]]) -> Engine:
    """`choose` gives the positions of the columns to load, from the names of all."""
    kind = frames.kind_of(data)
    if kind == "pyspark" and engine is None:
        return spark.of_frame(data.select([data[place] for place in choose(data.columns)]))
    if kind == "dask":
        return dask.of_frame(data.iloc[:, choose(list(map(str, data.columns)))], engine)
    if kind == "paths" and engine is None:
        return Local(parquet.parts(data, choose))
    if kind == "paths" and hasattr(engine, "sparkContext"):
        return spark.of_parts(parquet.parts(data, choose), engine)
    if kind == "paths" and hasattr(engine, "gather"):
        return dask.of_parts(parquet.parts(data, choose), engine)
    detail = "engine is a Spark session or a Dask client, for Parquet paths."
    raise errors.OptionError("invalid_option", detail)
