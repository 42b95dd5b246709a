"""Data frames of any kind, to and from Arrow."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import pyarrow as pa

from . import errors

Kind = Literal["pandas", "polars", "pyspark", "dask", "paths", "pyarrow"]
_LIBRARIES: tuple[Kind, ...] = ("pandas", "polars", "pyspark", "dask")
# How each holds its strings, if it would otherwise convert them.
TEXT_TYPES: dict[Kind, str] = {"pandas": "LargeUtf8", "polars": "Utf8View"}
# A shorter column is copied in less time than pandas takes to hand it over.
FEWEST_SHARED_ROWS = 2_000


def kind_of(data: object) -> Kind:
    """By its type's package, so that none of them has to be imported."""
    first = data[0] if isinstance(data, list | tuple) and data else data
    if isinstance(first, str | os.PathLike):
        return "paths"
    packages = {base.__module__.partition(".")[0] for base in type(data).__mro__}
    return next((library for library in _LIBRARIES if library in packages), "pyarrow")


def to_arrow(data: Any) -> pa.Table:
    """A frame in memory, a dict of columns or a list of records. An index is no column."""
    table = _table(data)
    for name, count in Counter(table.column_names).items():
        if count > 1:
            detail = f"{count} columns are named {name!r}. Give each its own name."
            raise errors.DataError("invalid_table", detail, column=name)
    return table


def _table(data: Any) -> pa.Table:
    if isinstance(data, list):
        keys = dict.fromkeys(key for record in data for key in dict(record))
        data = {key: [record.get(key) for record in data] for key in keys}
    try:
        if kind_of(data) == "pandas":
            return _from_pandas(data)
        return pa.table(data)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        if not hasattr(data, "items"):
            raise
        return pa.table({str(name): _array(values) for name, values in data.items()})


def _from_pandas(frame: Any) -> pa.Table:
    """Doubles are shared as they are. pyarrow would search them for NaN, which is a gap anyway."""
    doubles = [place for place, dtype in enumerate(frame.dtypes) if dtype == "float64"]
    columns = dict(zip(doubles, map(pa.array, _doubles(frame, doubles)), strict=True))
    metadata = None
    if others := [place for place in range(frame.shape[1]) if place not in columns]:
        converted = pa.Table.from_pandas(frame.take(others, axis=1), preserve_index=False)
        metadata = converted.schema.metadata
        columns.update(zip(others, converted.columns, strict=True))
    ordered = [columns[place] for place in sorted(columns)]
    return pa.table(ordered, list(map(str, frame.columns)), metadata=metadata)


def _doubles(frame: Any, places: list[int]) -> Iterable[Any]:
    if len(frame) < FEWEST_SHARED_ROWS:
        return list(frame.take(places, axis=1).to_numpy().T)
    every = [values for _, values in frame.items()]
    return [every[place].to_numpy() for place in places]


def _array(values: Any) -> pa.Array:
    """Cells of mixed types become text, in which numbers are still read as numbers."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array([_text(value) for value in values])


def _text(value: object) -> str | None:
    is_gap = not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")
    return None if is_gap else str(value)


def like(data: Any, table: pa.Table) -> Any:
    """The table as the kind of frame that `data` is, with its index if it has one."""
    match kind_of(data):
        case "pandas":
            return table.to_pandas().set_axis(data.index)
        case "polars":
            import polars

            return polars.from_arrow(table, rechunk=False)
        case _:
            return table


def beside(kept: pa.Table, results: pa.Table) -> pa.Table:
    """The kept columns and then the results. A name that a result has gains `input_`."""
    names: dict[str, str] = {}
    taken = set(results.column_names)
    for given in kept.column_names:
        name = given
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        names[given] = name
    both = pa.table(kept.columns + results.columns, [*names.values(), *results.column_names])
    # pandas finds its own types by name, so those of the other input columns must not come along.
    types = [
        column | {"name": name, "field_name": name}
        for column in (kept.schema.pandas_metadata or {}).get("columns", [])
        if (name := names.get(column["field_name"], ""))
    ]
    pandas = json.dumps({"index_columns": [], "columns": types})
    return both.replace_schema_metadata({"pandas": pandas} if types else None)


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
