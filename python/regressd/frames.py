"""Data frames of any kind, to and from Arrow."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from . import errors

Kind = Literal["pandas", "polars", "pyspark", "dask", "paths", "pyarrow"]
# Gives the places of the columns that are wanted, from their names and the number of rows.
Choose = Callable[[list[str], int], Sequence[int]]
_LIBRARIES: tuple[Kind, ...] = ("pandas", "polars", "pyspark", "dask")
# How each holds its strings, if it would otherwise convert them.
TEXT_TYPES: dict[Kind, str] = {"pandas": "LargeUtf8", "polars": "Utf8View"}
# A shorter column is copied in less time than pandas takes to hand it over.
FEWEST_SHARED_ROWS = 2_000
LARGEST_EXACT = 2**53


def _every(names: list[str], _height: int) -> Sequence[int]:
    return range(len(names))


def kind_of(data: object) -> Kind:
    """By its type's package, so that none of them has to be imported."""
    first = data[0] if isinstance(data, list | tuple) and data else data
    if isinstance(first, str | os.PathLike):
        return "paths"
    packages = {base.__module__.partition(".")[0] for base in type(data).__mro__}
    return next((library for library in _LIBRARIES if library in packages), "pyarrow")


def to_arrow(data: Any, choose: Choose = _every) -> pa.Table:
    """A frame in memory, a dict of columns or a list of records. An index is no column."""
    if (kind := kind_of(data)) in ("pandas", "polars"):
        names = _unique(map(str, data.columns))
        places = choose(names, len(data))
        columns = (_pandas_columns if kind == "pandas" else _polars_columns)(data, places)
        return pa.table(columns, [names[place] for place in places])
    if isinstance(data, list):
        keys = dict.fromkeys(key for record in data for key in dict(record))
        data = {key: [record.get(key) for record in data] for key in keys}
    if isinstance(data, Mapping):
        data = pa.table(list(map(_array, data.values())), list(map(str, data)))
    table = pa.table(data)
    return table.select(choose(_unique(table.column_names), len(table)))


def _unique(given: Iterable[str]) -> list[str]:
    counts = Counter(given)
    for name, count in counts.items():
        if count > 1:
            detail = f"{count} columns are named {name!r}. Give each its own name."
            raise errors.DataError("invalid_table", detail, column=name)
    return list(counts)


def _polars_columns(frame: Any, places: Sequence[int]) -> list[pa.ChunkedArray]:
    """Asked for the whole frame at once, polars would first copy each column's chunks into one."""
    return [pa.chunked_array(frame.to_series(place)) for place in places]


def _pandas_columns(frame: Any, places: Sequence[int]) -> list[pa.Array]:
    """Doubles are shared as they are. pyarrow would search them for NaN, which is a gap anyway."""
    types = list(frame.dtypes)
    if len(frame) < FEWEST_SHARED_ROWS and all(types[place] == "float64" for place in places):
        return list(map(pa.array, frame.take(places, axis=1).to_numpy().T))
    every = [values for _, values in frame.items()]
    return [
        pa.array(every[place].to_numpy()) if types[place] == "float64" else _series(every[place])
        for place in places
    ]


def _series(values: Any) -> pa.Array:
    """Arrow has no periods or intervals, so they become their first instants and their names."""
    import pandas as pd

    if isinstance(values.dtype, pd.PeriodDtype):
        return _array(values.dt.to_timestamp())
    categories = getattr(values.dtype, "categories", None)
    if isinstance(categories, pd.PeriodIndex | pd.IntervalIndex):
        return _array(values.cat.rename_categories(str))
    return _array(values)


def _array(values: Any) -> pa.Array:
    """Cells of mixed types become text, in which numbers and dates are still read as such."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    with suppress(pa.ArrowInvalid, pa.ArrowTypeError):
        array = pa.array(values, from_pandas=True)
        # After a first date, pyarrow drops the times of the others.
        if array.type != pa.date32() or not any(isinstance(cell, datetime) for cell in values):
            return array
    return pa.array([_text(value) for value in values])


def _text(value: object) -> str | None:
    is_gap = not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")
    return None if is_gap else str(value)


def like(data: Any, table: pa.Table) -> Any:
    """The table as the kind of frame that `data` is, with its index if it has one."""
    match kind_of(data):
        case "pandas":
            exactly = any(map(_would_be_rounded, table.columns))
            return table.to_pandas(integer_object_nulls=exactly).set_axis(data.index)
        case "polars":
            import polars

            return polars.from_arrow(table, rechunk=False)
        case _:
            return table


def _would_be_rounded(column: pa.ChunkedArray) -> bool:
    """pandas makes doubles of integers that have gaps."""
    if not (column.null_count and pa.types.is_integer(column.type)):
        return False
    return any(abs(end or 0) > LARGEST_EXACT for end in pc.min_max(column).as_py().values())


def beside(data: Any, choose: Choose, results: pa.Table) -> Any:
    """Some columns of `data`, just as they are, and then the results, as that kind of frame."""
    if kind_of(data) == "pandas":
        import pandas as pd

        kept = data.iloc[:, choose(list(map(str, data.columns)), len(data))]
        kept = kept.set_axis(_apart(map(str, kept.columns), results.column_names), axis=1)
        return pd.concat([kept, like(data, results)], axis=1)
    kept = to_arrow(data, choose)
    names = _apart(kept.column_names, results.column_names) + results.column_names
    return like(data, pa.table(kept.columns + results.columns, names))


def _apart(given: Iterable[str], others: list[str]) -> list[str]:
    """A name that is taken gains `input_`."""
    names, taken = [], set(others)
    for name in given:
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        names.append(name)
    return names


def joined(tables: list[pa.Table]) -> pa.Table:
    """A column that one of them lacks any value for takes the others' type."""
    return pa.concat_tables(tables, promote_options="permissive")


def to_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def from_bytes(stream: bytes) -> pa.Table:
    return pa.ipc.open_stream(stream).read_all()


def options_json(options: Mapping[str, object]) -> str:
    """NumPy's arrays and numbers count as lists and numbers."""
    return json.dumps(options, default=lambda value: value.tolist())
