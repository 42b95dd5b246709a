"""Parquet files as partitions of a few row groups each."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.dataset as ds

from .. import errors
from .partition import PART_BYTES, Load, Stamp

CELL_BYTES = 8


@dataclass(frozen=True)
class Part:
    fragment: ds.ParquetFileFragment
    schema: pa.Schema
    columns: list[str]

    def __call__(self) -> tuple[pa.Table, Stamp]:
        # Arrow's own pool keeps what is freed, and Dask then pauses a worker that has room.
        pool = pa.system_memory_pool()
        rows = self.fragment.to_table(
            self.schema, columns=self.columns, batch_size=1 << 20, memory_pool=pool
        )
        file = self.fragment.filesystem.get_file_info(self.fragment.path)
        return rows, f"{file.size}-{file.mtime_ns}"


def parts(paths: Any, choose: Callable[[list[str]], list[int]]) -> list[Load]:
    """Of files, or of folders whose `name=value` subfolders give columns too."""
    listed = paths if isinstance(paths, list | tuple) else [paths]
    sets = [ds.dataset(_located(path), format="parquet", partitioning="hive") for path in listed]
    fragments = [fragment for each in sets for fragment in each.get_fragments()]
    if len({tuple(sorted(fragment.physical_schema.names)) for fragment in fragments}) > 1:
        raise errors.DataError("invalid_table", "The Parquet files differ in their columns.")
    schemas = [each.schema for each in sets] + [each.physical_schema for each in fragments]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    columns = [schema.names[place] for place in choose(schema.names)]
    runs = ((each, ids) for each in fragments for ids in _runs(each))
    return [Part(each.subset(row_group_ids=ids), schema, columns) for each, ids in runs]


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
