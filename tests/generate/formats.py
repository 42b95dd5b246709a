"""Writes tests/fixtures/formats: one table as pandas, polars and pyarrow really write it.

Needs the packages of benches/requirements.txt, and openpyxl.
"""

import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

FOLDER = Path(__file__).parent.parent / "fixtures" / "formats"
ROWS = 280


def houses():
    random = np.random.default_rng(1)
    start = datetime.datetime(2020, 1, 1)
    agents = ["an agent with a long name", "Zoë", "007"]
    frame = pd.DataFrame(
        {
            "area": random.normal(90, 20, ROWS).round(1),
            "rooms": random.integers(1, 7, ROWS).astype("int8"),
            "tax": [Decimal(int(cents)) / 100 for cents in random.integers(1, 99_999, ROWS)],
            "garden": random.random(ROWS) < 0.4,
            "built": [
                start.date() - datetime.timedelta(int(n)) for n in random.integers(0, 30_000, ROWS)
            ],
            "sold": start + pd.to_timedelta(6 * random.integers(0, 4000, ROWS), unit="h"),
            "district": pd.Categorical(
                random.choice(["north", "south", "east"], ROWS), ["west", "south", "north", "east"]
            ),
            "agent": random.choice(agents, ROWS),
        }
    )
    frame["price"] = (2 * frame.area + 9 * frame.garden + random.normal(0, 5, ROWS)).round(2)
    frame.loc[3, "area"] = frame.loc[5, "district"] = frame.loc[8, "sold"] = None
    # A filtered frame has an index that pandas writes as a column.
    return frame.set_axis(np.sort(random.choice(1000, ROWS, replace=False)))


def write_stream(table, name, rows=None, **options):
    with pa.ipc.new_stream(
        FOLDER / name, table.schema, options=pa.ipc.IpcWriteOptions(**options)
    ) as writer:
        writer.write_table(table, max_chunksize=rows)


def write_houses(frame):
    frame.to_csv(FOLDER / "houses.csv")
    frame.to_parquet(FOLDER / "pandas.parquet")
    frame.to_feather(FOLDER / "pandas.feather")
    frame.astype({"tax": float}).to_excel(FOLDER / "pandas.xlsx")

    table = pa.Table.from_pandas(frame)
    write_stream(table, "pyarrow.arrows", rows=100, compression="zstd")
    for codec, version in (("gzip", "1.0"), ("brotli", "2.0")):
        path = FOLDER / f"pyarrow-{codec}.parquet"
        pq.write_table(table, path, 150, compression=codec, data_page_version=version)

    for version, encoding in (("1.0", "DELTA_LENGTH_BYTE_ARRAY"), ("2.0", "DELTA_BYTE_ARRAY")):
        pq.write_table(
            table,
            FOLDER / f"pyarrow-delta-{version[0]}.parquet",
            use_dictionary=False,
            column_encoding={"agent": encoding, "district": encoding},
            data_page_version=version,
        )

    polars = pl.from_pandas(frame).with_columns(pl.col("sold").dt.replace_time_zone("UTC"))
    polars.write_parquet(FOLDER / "polars.parquet")
    polars.write_ipc_stream(FOLDER / "polars.arrows")
    polars.lazy().sink_ipc(FOLDER / "polars.arrow", compression="lz4")


def write_odd_types():
    table = pa.table(
        {
            "x": pa.array([1, 2, 3, 4], pa.float32()),
            "y": pa.array([2, 4, 5, 9], pa.uint64()),
            "id": [2**53, 2**53 + 1, 2**53, 2**53 + 1],
            "exact": pa.array([Decimal("0.1234567890123456789")] * 4, pa.decimal128(38, 19)),
            "tags": [["a"], [], None, ["b", "c"]],
            "point": [{"u": 1, "v": "w"}] * 4,
            "blob": [b"\xff"] * 4,
            "wait": [datetime.timedelta(1)] * 4,
            "nothing": [None] * 4,
            "infinite": [1, float("inf"), 2, 3],
        }
    )
    write_stream(table, "odd-types.arrows")
    pq.write_table(table, FOLDER / "odd-types.parquet")


def write_repeated_prefix():
    """3 MB of text in a few kilobytes."""
    table = pa.table({"text": [f"{'a' * 10_000}{row}" for row in range(300)]})
    encoding = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    pq.write_table(table, FOLDER / "repeated-prefix.parquet", write_statistics=False, **encoding)


def write_workbook():
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active.append(["Prepared for the board"])
    for title, scale in (("Spring", 1), ("Autumn", 2)):
        sheet = book.create_sheet(title)
        for row in (["Sales by week"], [], ["x", "y", f"{title} only", "ratio"]):
            sheet.append([None, *row])
        for x, y in ((1, 2), (2, 4), (3, 5), (4, 9)):
            sheet.append([None, x, y * scale, y * 3, "#DIV/0!" if x == 2 else x / y])
    book.save(FOLDER / "sheets.xlsx")


write_houses(houses())
write_odd_types()
write_repeated_prefix()
write_workbook()
