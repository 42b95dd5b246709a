"""A fitted model in this process."""

import html
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

import pyarrow as pa

from . import _native, errors, frames

# These may name any column, even inside an expression.
COLUMN_OPTIONS = {"weights", "sigma", "offset", "exposure"}


class Model:
    """It never changes, and holds no training rows."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native

    @staticmethod
    def load(export: str) -> "Model":
        """From a JSON export, of this package or of the service."""
        return Model(_native.Model.load(export))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The service's answer to a fit, without an id."""
        return dict(json.loads(self._native.summary()))

    def predict(self, data: Any, *, keep: Sequence[str] = (), **options: object) -> Any:
        """A frame of the kind that came in: the columns to `keep`, then the results.

        A Spark or Dask frame is scored lazily, where it lies. Its rows' warnings are only in the
        column `warning`.
        """
        if "skip_rows" in options:
            raise errors.OptionError("invalid_option", "Leave such rows out of the frame itself.")
        given = frames.options_json(options)
        kept = [keep] if isinstance(keep, str) else list(map(str, keep))
        kind = frames.kind_of(data)
        text = frames.TEXT_TYPES.get(kind, "Utf8")

        def needed(names: list[str], _height: int) -> Sequence[int]:
            is_whole = options.keys() & COLUMN_OPTIONS
            return range(len(names)) if is_whole else self._native.needed_columns(names)

        def to_keep(names: list[str], _height: int) -> Sequence[int]:
            return _native.kept_columns(names, kept)

        def score_with_warnings(rows: Any) -> tuple[Any, str]:
            stream, warnings = self._native.predict(frames.to_arrow(rows, needed), given, text)
            results = pa.table(stream)
            frame = frames.beside(rows, to_keep, results) if kept else frames.like(rows, results)
            return frame, warnings

        def score(rows: Any) -> Any:
            return score_with_warnings(rows)[0]

        def score_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                yield from score(pa.Table.from_batches([batch])).to_batches()

        match kind:
            case "pyspark":
                from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

                empty = to_arrow_schema(data.schema, timezone="UTC").empty_table()
                return data.mapInArrow(score_batches, from_arrow_schema(score(empty).schema))
            case "dask":
                return data.map_partitions(score, meta=score(data._meta))
            case _:
                scored, warnings = score_with_warnings(data)
                errors.pass_on(json.loads(warnings))
                return scored

    def groups(self) -> pa.Table:
        """Of a model fitted with `by`: a row for each group and term."""
        return pa.table(self._native.groups())

    def evaluate(self, data: object, **options: object) -> dict[str, Any]:
        """The metrics on a table in memory whose outcomes are known."""
        answer = json.loads(
            self._native.evaluate(frames.to_arrow(data), frames.options_json(options))
        )
        errors.pass_on(answer["warnings"])
        return dict(answer)

    def export(self, format: Literal["json", "sql", "onnx"] = "json", **options: object) -> bytes:
        """As the service exports it. Only `sql` has options."""
        if format == "sql":
            return self._native.sql(frames.options_json(options)).encode()
        if options or format not in ("json", "onnx"):
            detail = "The format is json, onnx or sql, and only sql has options."
            raise errors.OptionError("invalid_option", detail)
        return self._native.onnx() if format == "onnx" else self._native.dump().encode()

    def __reduce__(self) -> tuple[object, ...]:
        return Model.load, (self._native.dump(),)

    def __repr__(self) -> str:
        return self._native.text()

    def _repr_html_(self) -> str:
        """The report, in a frame of its own so that its styles stay out of the notebook's."""
        report = html.escape(self._native.report())
        return (
            f'<iframe sandbox srcdoc="{report}" style="width:100%;height:40em;border:0"></iframe>'
        )
