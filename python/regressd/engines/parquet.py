"""Parquet files as partitions of a few row groups each."""

import os
from base64 import b64decode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.dataset as ds

from .. import errors
from .partition import PART_BYTES, Load, Stamp

CELL_BYTES = 8
NO_KEY = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Part:
    fragment: ds.ParquetFileFragment
    schema: pa.Schema
    # The columns that the names of its folders give.
    keys: dict[str, str | None]
    factors: set[str]

    def __call__(self) -> tuple[pa.Table, Stamp]:
        # Arrow's own pool keeps what is freed, and Dask then pauses a worker that has room.
        pool = pa.system_memory_pool()
        rows = self.fragment.to_table(self.schema, batch_size=1 << 20, memory_pool=pool)
        for place, name in enumerate(self.schema.names):
            if name in self.keys:
                cells = pa.repeat(pa.scalar(self.keys[name], pa.string()), len(rows))
                rows = rows.set_column(place, name, cells)
            elif name in self.factors:
                rows = rows.set_column(place, name, rows[place].dictionary_encode())
        file = self.fragment.filesystem.get_file_info(self.fragment.path)
        return rows, f"{file.size}-{file.mtime_ns}"


def parts(paths: Any, choose: Callable[[list[str]], list[int]]) -> list[Load]:
    """Of files, or of folders whose `name=value` subfolders give columns too."""
    roots = map(_located, paths if isinstance(paths, list | tuple) else [paths])
    files = [
        (fragment, _keys(fragment, root))
        for root in roots
        for fragment in ds.dataset(root, format="parquet").get_fragments()
    ]
    if not files:
        raise errors.DataError("not_enough_data", "There is no Parquet file at those paths.")
    types = [
        {field.name: field.type for field in fragment.physical_schema}
        | dict.fromkeys(keys, pa.string())
        for fragment, keys in files
    ]
    # pandas stores its unnamed index in some files of a table, and not in others.
    names = [name for name in dict.fromkeys(chain(*types)) if not name.startswith("__index_level_")]
    fields = [_field(names[place], types) for place in choose(names)]
    schema = pa.schema(fields, files[0][0].physical_schema.metadata)
    runs = ((each, ids, keys) for each, keys in files for ids in _runs(each))
    factors = {name for fragment, _ in files for name in _factors(fragment)}
    return [Part(each.subset(row_group_ids=ids), schema, keys, factors) for each, ids, keys in runs]


def _factors(fragment: ds.ParquetFileFragment) -> list[str]:
    """The columns that were written as dictionaries. pyarrow restores only those of text."""
    written = (fragment.metadata.metadata or {}).get(b"ARROW:schema")
    fields = pa.ipc.read_schema(pa.py_buffer(b64decode(written))) if written else []
    return [field.name for field in fields if pa.types.is_dictionary(field.type)]


def _keys(fragment: ds.ParquetFileFragment, root: str) -> dict[str, str | None]:
    """They stay text, which keeps `02134` whole. A file's own column outranks its folder."""
    folders = fragment.path.removeprefix(root.rpartition("://")[2]).split("/")[:-1]
    pairs = (map(unquote, folder.split("=", 1)) for folder in folders if "=" in folder)
    own = fragment.physical_schema.names
    return {name: None if value == NO_KEY else value for name, value in pairs if name not in own}


def _field(name: str, files: list[dict[str, pa.DataType]]) -> pa.Field:
    """A type for all the files. Any cell can be text, in which numbers are still numbers."""
    if not all(name in types for types in files):
        detail = f"Only some of the Parquet files have the column {name!r}."
        raise errors.DataError("invalid_table", detail, column=name)
    schemas = [pa.schema({name: kind}) for kind in dict.fromkeys(types[name] for types in files)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").field(0)
    except pa.ArrowTypeError:
        return pa.field(name, pa.string())


def _located(path: str | os.PathLike[str]) -> str:
    """A worker may have another working folder."""
    return os.fspath(path) if "://" in os.fspath(path) else os.path.abspath(path)


def _runs(fragment: ds.ParquetFileFragment) -> Iterator[list[int]]:
    run: list[int] = []
    size = 0
    for group in fragment.row_groups:
        cells = group.num_rows * len(fragment.physical_schema)
        decoded = max(group.total_byte_size, cells * CELL_BYTES)
        if run and size + decoded > PART_BYTES:
            yield run
            run, size = [], 0
        run.append(group.id)
        size += decoded
    if run:
        yield run
