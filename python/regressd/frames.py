"""Data frames of any kind, to and from Arrow."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from . import columns, errors

Kind = Literal["pandas", "polars", "pyspark", "dask", "paths", "pyarrow"]
# Gives the places of the columns that are wanted, from their names and the number of rows.
Choose = Callable[[list[str], int], Sequence[int]]
_LIBRARIES: tuple[Kind, ...] = ("pandas", "polars", "pyspark", "dask")
# How each holds its strings, if it would otherwise convert them.
TEXT_TYPES: dict[Kind, str] = {"pandas": "LargeUtf8", "polars": "Utf8View"}
NO_FRAMES = ("Series", "LazyFrame")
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
    if isinstance(data, list) and all(isinstance(record, Mapping) for record in data):
        data = _columns_of(data)
    if isinstance(data, Mapping):
        data = _frame_of(data)
    if (kind := kind_of(data)) in ("pandas", "polars") and type(data).__name__ not in NO_FRAMES:
        names = _unique(map(str, data.columns))
        places = choose(names, len(data))
        arrays = (columns.of_pandas if kind == "pandas" else columns.of_polars)(data, places)
        return pa.table(arrays, [names[place] for place in places])
    try:
        table = pa.table(data)
    except (TypeError, ValueError) as error:
        detail = f"A {type(data).__name__} is no table in memory. Give a DataFrame, or a dict."
        raise errors.DataError("invalid_table", detail) from error
    return table.select(choose(_unique(table.column_names), len(table)))


def _columns_of(records: list[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    keys = dict.fromkeys(key for record in records for key in record)
    return {key: [record.get(key) for record in records] for key in keys}


def _frame_of(given: Mapping[Any, Any]) -> Any:
    """Of one record, or of columns. Those that are keyed by row are paired by their keys."""
    values = list(given.values())
    if any(kind_of(column) == "pandas" and hasattr(column, "iloc") for column in values):
        import pandas as pd

        return pd.DataFrame(given)
    if all(isinstance(column, Mapping) for column in values):
        rows = dict.fromkeys(row for column in values for row in column)
        values = [[column.get(row) for row in rows] for column in values]
    elif all(map(_is_cell, values)):
        values = [[cell] for cell in values]
    odd = any(_is_cell(column) or isinstance(column, Mapping) for column in values)
    if odd or len(set(map(len, values))) > 1:
        raise errors.DataError("invalid_table", "Give each column one value for each row.")
    return pa.table(list(map(columns.of_values, values)), list(map(str, given)))


def _is_cell(value: object) -> bool:
    return isinstance(value, str | bytes) or not isinstance(value, Sized)


def _unique(given: Iterable[str]) -> list[str]:
    counts = Counter(given)
    for name, count in counts.items():
        if count > 1:
            detail = f"{count} columns are named {name!r}. Give each its own name."
            raise errors.DataError("invalid_table", detail, column=name)
    return list(counts)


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
