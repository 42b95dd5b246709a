#!/usr/bin/env python3
"""Runs regressd and the fastest Python stack side by side. See docs/benchmarks.md."""

import os
import subprocess
import sys

from suite import environment, settings


def main() -> int:
    chosen = settings.parse()
    # These pin OpenBLAS to a slower kernel on some machines, which would be unfair to Python.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    if not chosen.current_python:
        python = environment.python_with("requirements.txt", chosen.work)
        if "engines" in chosen.groups:
            package = f"{settings.PROJECT / 'python'}[spark,dask]"
            subprocess.run([python, "-m", "pip", "install", "--quiet", package], check=True)
        return subprocess.call([python, __file__, "--current-python", *sys.argv[1:]])

    from suite import runner  # Needs the packages that the environment brings.

    return runner.run(chosen)


if __name__ == "__main__":
    sys.exit(main())
