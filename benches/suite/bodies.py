"""Request bodies, written once and kept on disk."""

import gzip
import hashlib
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson
import polars as pl
import zstandard

from . import datasets
from .datasets import Data

ARROW = "application/vnd.apache.arrow.stream"
JSON = "application/json"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Body:
    path: Path
    headers: dict[str, str]


@dataclass(frozen=True)
class Form:
    media_type: str
    write: Callable[[pl.DataFrame, Path], object]
    encoding: str = "identity"


def _write_xy(frame: pl.DataFrame, path: Path, style: int = 0) -> None:
    request = {"x": np.ascontiguousarray(frame.drop("y", strict=False).to_numpy())}
    if "y" in frame:
        request["y"] = frame["y"].to_numpy()
    path.write_bytes(orjson.dumps(request, option=orjson.OPT_SERIALIZE_NUMPY | style))


def _write_columns(frame: pl.DataFrame, path: Path) -> None:
    path.write_bytes(orjson.dumps(frame.to_dict(as_series=False)))


def _compressed_csv(compress: Callable[[bytes], bytes], encoding: str) -> Form:
    def write(frame: pl.DataFrame, path: Path) -> None:
        path.write_bytes(compress(frame.write_csv().encode()))

    return Form("text/csv", write, encoding)


def _write_integers(frame: pl.DataFrame, path: Path) -> None:
    frame.cast({pl.selectors.starts_with("x"): pl.Int64}).write_csv(path)


FORMS = {
    "JSON": Form(JSON, _write_xy),
    "pretty JSON": Form(JSON, lambda frame, path: _write_xy(frame, path, orjson.OPT_INDENT_2)),
    "JSON records": Form(JSON, pl.DataFrame.write_json),
    "JSON columns": Form(JSON, _write_columns),
    "NDJSON": Form("application/x-ndjson", pl.DataFrame.write_ndjson),
    "CSV": Form("text/csv", pl.DataFrame.write_csv),
    "integer CSV": Form("text/csv", _write_integers),
    "quoted CSV": Form("text/csv", lambda frame, to: frame.write_csv(to, quote_style="always")),
    "exponent CSV": Form("text/csv", lambda frame, to: frame.write_csv(to, float_scientific=True)),
    "gzip CSV": _compressed_csv(lambda text: gzip.compress(text, compresslevel=1), "gzip"),
    "zstd CSV": _compressed_csv(zstandard.compress, "zstd"),
    "Arrow": Form(ARROW, pl.DataFrame.write_ipc_stream),
    "Parquet": Form("application/vnd.apache.parquet", pl.DataFrame.write_parquet),
    "xlsx": Form(XLSX, lambda frame, path: frame.write_excel(path)),
}


class Bodies:
    def __init__(self, work: Path) -> None:
        # Inputs made by an older generator must not be measured.
        code = Path(datasets.__file__).read_bytes() + Path(__file__).read_bytes()
        self.folder = work / f"inputs-{hashlib.sha256(code).hexdigest()[:8]}"
        self.folder.mkdir(exist_ok=True)

    def table(self, data: Data, form: str) -> Body:
        """All the columns, to fit on."""
        return self._cached(data, form, "table", lambda frame: frame)

    def features(self, data: Data, form: str, rows: int | None = None) -> Body:
        """The first complete rows without their target, to predict on."""
        count = rows or data.rows
        return self._cached(
            data, form, f"first {count}", lambda frame: frame.drop("y").drop_nulls().head(count)
        )

    def literal(self, name: str, content: bytes, media_type: str = JSON) -> Body:
        (self.folder / name).write_bytes(content)
        return Body(self.folder / name, {"Content-Type": media_type})

    def arrow(self, name: str, frame: pl.DataFrame) -> Body:
        """A table that a group makes for itself."""
        frame.write_ipc_stream(self.folder / name)
        return Body(self.folder / name, {"Content-Type": ARROW})

    def kept(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file or a folder, written only the first time."""
        path = self.folder / re.sub(r"\W+", "-", name)
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                unfinished = Path(scratch, "unfinished.tmp")
                write(unfinished)
                unfinished.rename(path)
        return path

    def _cached(
        self, data: Data, form: str, part: str, select: Callable[[pl.DataFrame], pl.DataFrame]
    ) -> Body:
        chosen = FORMS[form]
        path = self.kept(
            f"{data} {part} {form}", lambda to: chosen.write(select(datasets.generate(data)), to)
        )
        headers = {"Content-Type": chosen.media_type}
        if chosen.encoding != "identity":
            headers["Content-Encoding"] = chosen.encoding
        return Body(path, headers)
