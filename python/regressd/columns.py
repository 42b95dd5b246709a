"""The columns of pandas, polars and plain Python, as Arrow arrays."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

import pyarrow as pa

# A shorter column is copied in less time than pandas takes to hand it over.
FEWEST_SHARED_ROWS = 2_000
NOT_CONVERTED = (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, OverflowError)


def of_polars(frame: Any, places: Sequence[int]) -> list[pa.ChunkedArray]:
    """Asked for the whole frame at once, polars would first copy each column's chunks into one."""
    return [_of_polars_series(frame.to_series(place)) for place in places]


def _of_polars_series(values: Any) -> pa.ChunkedArray:
    with suppress(*NOT_CONVERTED):
        return pa.chunked_array(values)
    return pa.chunked_array([_as_text(values)])


def of_pandas(frame: Any, places: Sequence[int]) -> list[pa.Array]:
    """Doubles are shared as they are. pyarrow would search them for NaN, which is a gap anyway."""
    types = list(frame.dtypes)
    if len(frame) < FEWEST_SHARED_ROWS and all(types[place] == "float64" for place in places):
        return list(map(pa.array, frame.take(places, axis=1).to_numpy().T))
    every = [values for _, values in frame.items()]
    return [
        pa.array(every[at].to_numpy()) if types[at] == "float64" else _of_pandas_series(every[at])
        for at in places
    ]


def _of_pandas_series(values: Any) -> pa.Array:
    """Arrow has no periods or intervals, so they become their first instants and their names."""
    import pandas as pd

    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    match getattr(values.dtype, "categories", None):
        case pd.PeriodIndex() as periods:
            values = values.cat.rename_categories(periods.to_timestamp())
        case pd.IntervalIndex():
            values = values.cat.rename_categories(str)
    return of_values(values)


def of_values(values: Any) -> pa.Array:
    """Cells of mixed types become text, in which numbers and dates are still read as such."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    with suppress(*NOT_CONVERTED):
        array = pa.array(values, from_pandas=True)
        if not (pa.types.is_temporal(array.type) and _are_mixed(values, array)):
            return array
    return _as_text(values)


def _are_mixed(times: Any, converted: pa.Array) -> bool:
    """pyarrow would force numbers, dates, and times with and without a zone to the first's type."""
    if str(getattr(times, "dtype", "object")) != "object":
        return False
    filled = compress(times, converted.is_valid().to_pylist())
    return len({(type(cell), getattr(cell, "tzinfo", None) is None) for cell in filled}) > 1


def _as_text(values: Any) -> pa.Array:
    return pa.array([None if _is_gap(value) else str(value) for value in values], pa.string())


def _is_gap(value: object) -> bool:
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")
