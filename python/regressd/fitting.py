"""One call from a table, wherever it lives, to a model."""

from contextlib import closing
from functools import partial

from . import _native, engines, errors, frames
from .model import Model
from .progress import Progress


def fit(data: object, *, engine: object = None, progress: bool = True, **options: object) -> Model:
    """Fits with the service's options, by the same names.

    `data` is a pandas, polars or pyarrow table, a Spark or Dask DataFrame, or Parquet paths.
    `engine` is a Spark session or a Dask client that is to read those paths.
    """
    given = frames.options_json(options)
    with Progress(progress) as report:
        if frames.kind_of(data) in ("paths", "pyspark", "dask"):
            choose = partial(_native.needed_columns, given=given)
            with closing(engines.holding(data, engine, choose)) as held:
                model = Model(_native.Model.fit_on(held, given, report))
        elif engine is None:
            model = Model(_native.Model.fit(frames.to_arrow(data), given, report))
        else:
            raise errors.OptionError("invalid_option", "A table in memory needs no engine.")
    errors.pass_on(model.summary["warnings"])
    return model
