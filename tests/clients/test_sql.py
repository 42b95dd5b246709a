import os
import shutil
import sqlite3
import subprocess
import tempfile
from urllib.parse import quote

import duckdb as duck
import pandas as pd
import psycopg
import pytest
import requests

from service import MODELS, URL, Model, assert_same, new_rows

TYPES = {"f": "DOUBLE PRECISION", "i": "INTEGER", "b": "BOOLEAN", "M": "TIMESTAMP", "O": "TEXT"}


def load(database, placeholder):
    frame = new_rows().reset_index(names="position")
    names = ['"' + name.replace('"', '""') + '"' for name in frame]
    types = [TYPES[dtype.kind] for dtype in frame.dtypes]
    columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
    database.execute(f"CREATE TABLE rows ({columns})")
    frame["day"] = frame["day"].dt.strftime("%Y-%m-%d %H:%M:%S")
    cells = frame.astype(object).where(pd.notna(frame), None).to_numpy().tolist()
    values = ", ".join([placeholder] * len(names))
    database.cursor().executemany(f"INSERT INTO rows VALUES ({values})", cells)
    return database


@pytest.fixture(scope="session")
def sqlite():
    return load(sqlite3.connect(":memory:"), "?")


@pytest.fixture(scope="session")
def duckdb():
    return load(duck.connect(), "?")


@pytest.fixture(scope="session")
def postgresql():
    """A server of its own on a Unix socket. It refuses to run as root."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run([*command, "-D", f"{folder}/data"], user=user, cwd=folder, check=True)

        run(
            "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=test",
            "--encoding=UTF8",
            "--no-locale",
        )
        run("pg_ctl", "start", "-l", "log", "-o", f"-c listen_addresses= -k {folder}")
        try:
            with psycopg.connect(
                host=folder, user="test", dbname="postgres", autocommit=True
            ) as db:
                yield load(db, "%s")
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.mark.parametrize("dialect", ["sqlite", "postgresql", "duckdb"])
def test_the_database_agrees_with_predict(model, dialect, request):
    database = request.getfixturevalue(dialect)

    def select(*options):
        sql = [model.export(f"format=sql&dialect={dialect}&{each}").text for each in options]
        return database.execute(f"SELECT {', '.join(sql)} FROM rows ORDER BY position").fetchall()

    assert_same(select("output=predictions"), model.expected["predictions"])
    classes = model.expected.get("classes", [])
    each_class = [f"&class={quote(label)}" for label in classes] if len(classes) > 2 else [""]
    for name in model.outputs()[1:]:
        assert_same(select(*(f"output={name}{each}" for each in each_class)), model.expected[name])
    assert_same(select(""), model.expected["probabilities" if len(classes) == 2 else "predictions"])


def test_text_in_sqlite_is_a_number_only_if_it_spells_one():
    sql = Model.fit(MODELS["root target"]).export("format=sql").text
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE rows (a TEXT)")
    database.execute("INSERT INTO rows VALUES (''), ('NA'), ('1e999'), ('-0.5')")
    *gaps, (spelled,) = database.execute(f"SELECT {sql} FROM rows").fetchall()
    assert gaps == [(None,)] * 3
    assert spelled == database.execute(f"SELECT {sql} FROM (SELECT -0.5 AS a)").fetchone()[0] > 0


def test_nan_in_postgresql_gets_no_label(postgresql):
    sql = Model.fit(MODELS["probit"]).export("format=sql&output=predictions").text
    rows = "(SELECT CAST('NaN' AS FLOAT8) AS a, 1 AS b) AS row"
    assert postgresql.execute(f"SELECT {sql} FROM {rows}").fetchall() == [(None,)]


@pytest.mark.parametrize("dialect", ["sqlite", "postgresql", "duckdb"])
def test_a_date_finds_its_level_as_a_date_or_as_a_timestamp(dialect, request):
    table = "day,y\n2024-01-01,1\n2024-01-01,2\n2024-02-01T12:00:00,5\n2024-02-01T12:00:00,6\n"
    fitted = requests.post(f"{URL}/v1/models?type=linear&formula=y~factor(day)", table).json()
    sql = requests.get(f"{URL}/v1/models/{fitted['id']}/export?format=sql&dialect={dialect}").text
    for kind, day, want in [
        ("DATE", "2024-01-01", 1.5),
        ("TIMESTAMP", "2024-01-01 00:00:00", 1.5),
        ("TIMESTAMP", "2024-02-01 12:00:00", 5.5),
        ("TIMESTAMP", "2024-02-01 00:00:00", None),
    ]:
        cell = f"'{day}'" if dialect == "sqlite" else f"CAST('{day}' AS {kind})"
        query = f"SELECT {sql} FROM (SELECT {cell} AS day) AS one"
        assert request.getfixturevalue(dialect).execute(query).fetchone()[0] == pytest.approx(want)
