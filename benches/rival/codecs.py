"""Each format through the fastest library for it."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
import orjson
import polars as pl
import simdjson

from .models import Matrix, Outputs, Table

ARROW = b"application/vnd.apache.arrow.stream"
# Below this many bytes orjson's lists beat simdjson's proxies.
SMALL_JSON = 1000

parser = simdjson.Parser()


def _json(body: bytes) -> Table:
    if body[:1] == b"[":
        return pl.read_json(body)
    request: Any = orjson.loads(body) if len(body) < SMALL_JSON else parser.parse(body)
    if "x" not in request:
        return pl.DataFrame({name: _numbers(request[name]) for name in request})
    x = _numbers(request["x"])
    if x.ndim == 1:
        x = x.reshape(-1, len(request["x"][0]))
    return Matrix(x, _numbers(request["y"]) if "y" in request else None)


def _numbers(values: list[Any] | simdjson.Array) -> np.ndarray:
    if isinstance(values, list):
        return np.array(values)
    return np.frombuffer(values.as_buffer(of_type="d"))


READERS: dict[bytes, Callable[[bytes], Table]] = {
    b"application/json": _json,
    b"application/x-ndjson": pl.read_ndjson,
    b"text/csv": pl.read_csv,  # Inflates gzip and zstd by itself.
    ARROW: pl.read_ipc_stream,
    b"application/vnd.apache.parquet": pl.read_parquet,
    b"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": pl.read_excel,
}


def read(body: bytes, headers: dict[bytes, bytes]) -> Table:
    return READERS[headers[b"content-type"]](body)


def write(outputs: Outputs, accept: bytes | None) -> bytes:
    if accept not in (b"text/csv", ARROW):
        return orjson.dumps(outputs, option=orjson.OPT_SERIALIZE_NUMPY)
    names = {"predictions": "prediction", "probabilities": "probability"}
    frame, out = pl.DataFrame(outputs).rename(names, strict=False), io.BytesIO()
    if accept == ARROW:
        frame.write_ipc_stream(out)
    else:
        frame.write_csv(out)
    return out.getvalue()
