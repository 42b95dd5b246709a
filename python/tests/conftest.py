import os
import sys

import numpy as np
import pandas as pd
import pytest

import regressd

ROWS = 3000


@pytest.fixture(scope="session")
def rows():
    random = np.random.default_rng(5)
    a, b = random.normal(size=(2, ROWS))
    town = random.choice(["north", "south", "east", "hill", "dale"], ROWS)
    # One level lies in the last partition alone.
    town[-40:] = "west"
    score = 0.8 * a - 0.5 * b + 0.4 * (town == "north")
    return pd.DataFrame(
        {
            "y": score + random.normal(size=ROWS),
            "churn": np.where(random.logistic(size=ROWS) < score, "yes", "no"),
            "plan": np.array(["low", "mid", "top"])[
                np.digitize(score + random.normal(size=ROWS), [-0.5, 0.5])
            ],
            "claims": random.poisson(np.exp(0.5 * score)),
            "cost": random.gamma(2, np.exp(0.3 * score)),
            "leak": (town == "west") | (random.random(ROWS) < 0.3),
            "a": a,
            "b": b,
            "total": a + b,
            "gappy": np.where(random.random(ROWS) < 0.1, np.nan, random.normal(size=ROWS)),
            "town": town,
            "w": random.integers(0, 4, ROWS),
            "firm": np.arange(ROWS) // 25,
        }
    )


@pytest.fixture(scope="session")
def folder(rows, tmp_path_factory):
    """Uneven files, one of them empty."""
    folder = tmp_path_factory.mktemp("parquet")
    cuts = [0, 2, 2, 1100, ROWS]
    for place in range(4):
        part = rows.iloc[cuts[place] : cuts[place + 1]]
        part.to_parquet(folder / f"{place}.parquet", index=False)
    return folder


@pytest.fixture(scope="session")
def client():
    return regressd.Client(os.environ["SERVER_URL"])


@pytest.fixture(scope="session")
def dask_client():
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="session")
def spark():
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    session = (
        SparkSession.builder.master("local-cluster[2,1,1024]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.sql.session.timeZone", "America/New_York")
        .getOrCreate()
    )
    yield session
    session.stop()
