"""One call from a table, wherever it lives, to a model."""

import json
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from . import _native, engines, errors, frames
from .model import Model
from .progress import Progress

# A table of up to this many rows may come from a spreadsheet, so it is read whole: any column may
# label a row of totals. In a longer one, unused text would cost more than the fit.
MOST_SHEET_ROWS = 100_000


def fit(data: object, *, engine: object = None, progress: bool = True, **options: object) -> Model:
    """Fits with the service's options, by the same names.

    `data` is a pandas, polars or pyarrow table, a Spark or Dask DataFrame, or Parquet paths.
    `engine` is a Spark session or a Dask client that is to read those paths.
    """
    given = frames.options_json(options)
    choose = partial(_native.needed_columns, given=given)

    def choose_in_memory(names: list[str], height: int) -> Sequence[int]:
        is_whole = height <= MOST_SHEET_ROWS or options.keys() & {"skip_rows", "decimal"}
        return range(len(names)) if is_whole else choose(names)

    with Progress(progress) as report:
        if frames.kind_of(data) in ("paths", "pyspark", "dask"):
            with closing(engines.holding(data, engine, choose)) as held:
                fitted = _native.Model.fit_on(held, given, report)
        elif engine is None:
            fitted = _native.Model.fit(frames.to_arrow(data, choose_in_memory), given, report)
        else:
            raise errors.OptionError("invalid_option", "A table in memory needs no engine.")
    errors.pass_on(json.loads(fitted.warnings()))
    return Model(fitted)
