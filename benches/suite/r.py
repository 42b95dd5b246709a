"""Runs the rivals that are written in R, with the `Rscript` on the path or named by RSCRIPT."""

import os
import subprocess
from tempfile import NamedTemporaryFile

import numpy as np
import polars as pl

from .client import BenchmarkError
from .datasets import Floats
from .measure import Bench
from .settings import BENCHES

# A script that takes longer is stopped, with `subprocess.TimeoutExpired`.
MOST_SECONDS = 120


def run(script: str, *arguments: object) -> str:
    """What a script in rival/ prints."""
    command = [os.environ.get("RSCRIPT", "Rscript"), script, *map(str, arguments)]
    ended = subprocess.run(
        command,
        cwd=BENCHES / "rival",
        capture_output=True,
        text=True,
        check=False,
        timeout=MOST_SECONDS,
    )
    if ended.returncode:
        raise BenchmarkError(ended.stderr)
    return ended.stdout


def fastest(
    bench: Bench, script: str, table: pl.DataFrame, *arguments: object
) -> tuple[float, Floats]:
    """The shortest run in milliseconds, and the script's figures. See rival/timing.R."""
    with NamedTemporaryFile(dir=bench.settings.work) as file:
        for column in table:
            file.write(column.cast(pl.Float64).to_numpy().tobytes())
        file.flush()
        # Writing the file out must not overlap with the measurement.
        os.fsync(file.fileno())
        printed = run(script, file.name, table.height, bench.settings.seconds, *arguments)
    time, *figures = map(float, printed.split())
    return time, np.array(figures)
