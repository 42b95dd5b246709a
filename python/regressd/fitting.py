"""One call from a table, wherever it lives, to a model."""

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
            with engines.holding(data, engine) as ask:
                model = Model(_native.Model.fit_on(ask, given, report))
        elif engine is None:
            model = Model(_native.Model.fit(frames.to_arrow(data), given, report))
        else:
            raise errors.OptionError("invalid_option", "A table in memory needs no engine.")
    errors.pass_on(model.summary["warnings"])
    return model
