"""Writes tests/fixtures/formats: one table as pandas, polars and pyarrow really write it.

Needs the packages of benches/requirements.txt, openpyxl and XlsxWriter.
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
import xlsxwriter

FOLDER = Path(__file__).parent.parent / "fixtures" / "formats"
ROWS = 280
# The line y = -0.5 + 2.2 x, by least squares.
LINE = [(1, 2), (2, 4), (3, 5), (4, 9)]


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


def write_declared_types():
    """Columns whose type says more than their cells do."""
    frame = pd.DataFrame(
        {
            "whole": pd.Categorical([1, 2, 7] * 2),
            "spelled": pd.Categorical(["1", "2", "7"] * 2),
            "month": pd.period_range("2024-01", periods=6, freq="M"),
            "y": [0, 10, 20, 1, 11, 21],
        }
    )
    ids = pa.array([Decimal(10**18 + row % 3) for row in range(6)], pa.decimal128(38, 9))
    table = pa.Table.from_pandas(frame).append_column("account", ids)
    write_stream(table, "declared.arrows")
    pq.write_table(table, FOLDER / "declared.parquet")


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
        for x, y in LINE:
            sheet.append([None, x, y * scale, y * 3, "#DIV/0!" if x == 2 else x / y])
    book.save(FOLDER / "sheets.xlsx")


def write_layouts():
    """A sheet for each way in which people lay out the same line."""
    book = openpyxl.Workbook()
    book.remove(book.active)

    def add(title, rows, merged=(), hidden=()):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        for row in hidden:
            sheet.row_dimensions[row].hidden = True

    grouped = [[group, x, x, y] for group, (x, y) in zip("aabb", LINE, strict=True)]
    rows = [["Trial 3"], ["group", "x", "again", "y"], *grouped]
    add("Merged", rows, ["A1:D1", "A3:A4", "A5:A6", "B4:C4"])
    # Every cell is two columns wide and two rows tall.
    roomy = [row for x, y in [("x", "y"), *LINE] for row in ([x, None, y], [])]
    add("Roomy", roomy, [f"{a}{n}:{b}{n + 1}" for a, b in ("AB", "CD") for n in range(1, 10, 2)])
    rows = [["x", "Weight"], [None, "y", "z"], *([x, y, x * x] for x, y in LINE)]
    add("Two levels", rows, ["A1:A2", "B1:C1"])
    add("Hidden", [["Notes"], [], ["x", "y"], *LINE, (5, 0)], hidden=[1, 5, 8])
    add("Null", [["x", "y"], *LINE, ("#NULL!", 3)])
    add("Formulas", [["x", "y", "twice"], *([x, y, f"=2*A{x + 1}"] for x, y in LINE)])
    settings = [["level", 7], *([f"Setting {n}", n if n % 2 else "on"] for n in range(150))]
    add("Settings", [*settings, [], ["x", "level", "y"], *([x, y, y] for x, y in LINE)])
    book.save(FOLDER / "layouts.xlsx")


def write_formulas():
    """XlsxWriter saves 0 for a formula whose result it is not given."""
    with xlsxwriter.Workbook(FOLDER / "formulas.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y", "pending", "given", "array", "spilled"])
        for x, y in LINE:
            sheet.write_row(x, 0, [x, y, f"=2*A{x + 1}"])
            sheet.write_formula(x, 3, f"=A{x + 1}-1", None, x - 1)
        sheet.write_array_formula("E2:F5", "{=2*A2:B5}")


def write_parquet_quirks():
    days = [(1, 1, 1), (1600, 2, 29), (2024, 3, 25), (9999, 12, 31)]
    table = pa.table({"at": [datetime.datetime(*day) for day in days]})
    pq.write_table(table, FOLDER / "int96.parquet", flavor="spark", store_schema=False)

    table = pa.table(dict(zip("xy", np.array(LINE, float).T, strict=True)))
    plain = {"compression": None, "write_statistics": False, "write_page_checksum": True}
    pq.write_table(table, FOLDER / "checksums.parquet", data_page_version="2.0", **plain)

    # The file's count of rows, in Thrift, comes just before the list of its one row group.
    file = (FOLDER / "checksums.parquet").read_bytes()
    (FOLDER / "no-row-count.parquet").write_bytes(
        replaced(file, b"\x16\x08\x19\x1c", b"\x16\x00\x19\x1c")
    )

    # After the place of the first data page, 4, comes a dictionary's, 0. The next field's number
    # is given as a step from the last.
    pq.write_table(table, path := FOLDER / "dremio.parquet", use_dictionary=False, **plain)
    file = replaced(path.read_bytes(), b"\x26\x08\x49", b"\x26\x08\x26\x00\x29")
    # Dremio also lists its pages in field 15, here one empty struct between fields 13 and 16.
    file = file.replace(b"\x15\x02\x00\x3c", b"\x15\x02\x00\x29\x1c\x00\x1c")
    assert len(file) == path.stat().st_size + 8
    footer_length = int.from_bytes(file[-8:-4], "little") + 8
    path.write_bytes(file[:-8] + footer_length.to_bytes(4, "little") + b"PAR1")
    assert pq.read_metadata(path).row_group(0).column(0).dictionary_page_offset == 0


def replaced(file, old, new):
    assert file.count(old) == 1
    return file.replace(old, new)


write_houses(houses())
write_odd_types()
write_declared_types()
write_repeated_prefix()
write_workbook()
write_layouts()
write_formulas()
write_parquet_quirks()
