"""Data frames of any kind, to and from Arrow."""

import json
import os
from collections.abc import Mapping
from typing import Any, Literal

import pyarrow as pa

Kind = Literal["pandas", "polars", "pyspark", "dask", "paths", "pyarrow"]
_LIBRARIES: tuple[Kind, ...] = ("pandas", "polars", "pyspark", "dask")


def kind_of(data: object) -> Kind:
    """By its type's package, so that none of them has to be imported."""
    first = data[0] if isinstance(data, list | tuple) and data else data
    if isinstance(first, str | os.PathLike):
        return "paths"
    packages = {base.__module__.partition(".")[0] for base in type(data).__mro__}
    return next((library for library in _LIBRARIES if library in packages), "pyarrow")


def to_arrow(data: Any) -> pa.Table:
    """A frame in memory, a dict of columns or a list of records. An index is no column."""
    if isinstance(data, list):
        keys = dict.fromkeys(key for record in data for key in record)
        data = {key: [record.get(key) for record in data] for key in keys}
    if not isinstance(data, Mapping) and kind_of(data) != "pandas":
        return pa.table(data)
    columns = [(str(name), _array(values)) for name, values in data.items()]
    return pa.table([array for _, array in columns], names=[name for name, _ in columns])


def _array(values: Any) -> pa.ChunkedArray:
    """Cells of mixed types become text, which is then read as a CSV file's would be."""
    try:
        return pa.table([values], names=[""]).column(0)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        if kind_of(values) == "pandas":
            return _array(values.astype("string"))
        return _array([None if value is None else str(value) for value in values])


def like(data: Any, table: pa.Table) -> Any:
    """The table as the kind of frame that `data` is, with its index if it has one."""
    match kind_of(data):
        case "pandas":
            return table.to_pandas().set_axis(data.index)
        case "polars":
            import polars

            return polars.from_arrow(table)
        case _:
            return table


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
