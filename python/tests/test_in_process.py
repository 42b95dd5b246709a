import _thread
import pickle
import re
import threading
from datetime import UTC, date, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import product
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from comparing import FITS, assert_same

import regressd
from regressd import frames

pytestmark = pytest.mark.filterwarnings("ignore::regressd.ModelWarning")
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", FITS)
def test_the_summary_is_the_servers(rows, client, name):
    assert_same(regressd.fit(rows, **FITS[name]).summary, client.fit(rows, **FITS[name]))


@pytest.mark.parametrize("convert", [lambda rows: rows, pl.from_pandas, pa.Table.from_pandas])
def test_a_frame_comes_back_as_the_kind_that_came_in(rows, client, convert):
    frame = convert(rows)
    model = regressd.fit(frame, **FITS["clustered"])
    scored = model.predict(frame, keep="firm", interval="confidence")
    served = client.predict(client.publish(model)["id"], frame, keep="firm", interval="confidence")
    assert type(scored) is type(served) is type(frame)
    for column in ("firm", "prediction", "probability", "lower"):
        assert list(map(str, scored[column])) == list(map(str, served[column]))


def test_a_model_prints_exports_and_pickles(rows):
    model = regressd.fit(rows, type="linear", formula="y ~ a")
    assert "Std. Error" in str(model)
    assert model._repr_html_().startswith("<iframe sandbox")
    assert pickle.loads(pickle.dumps(model)).summary == model.summary
    assert b"`a`" in model.export("sql", dialect="spark")
    assert model.evaluate(rows)["metrics"]["rmse"] == pytest.approx(
        model.summary["metrics"]["rmse"]
    )
    assert model.predict(rows.iloc[5:8]).index.tolist() == [5, 6, 7]


def test_a_model_for_each_group(rows, client):
    options = {"type": "linear", "formula": "y ~ a", "by": "town"}
    model, served = regressd.fit(rows, **options), client.fit(rows, **options)
    slopes = [group["coefficients"][1]["estimate"] for group in client.groups(served["id"])]
    assert model.groups()["estimate"].to_pylist()[1::2] == pytest.approx(slopes, rel=1e-10)


def test_errors_and_warnings_carry_the_services_codes(rows, client):
    for fit in (regressd.fit, client.fit):
        with pytest.raises(regressd.OptionError, match="unknown_option"):
            fit(rows, type="linear", target="y", lamda=1)
        with pytest.raises(regressd.DataError) as refusal:
            fit(rows, type="linear", formula="y ~ log(a)")
        assert (refusal.value.code, refusal.value.column) == ("invalid_value", "a")
        with pytest.warns(regressd.ModelWarning, match="rows_dropped"):
            fit(rows, type="linear", formula="y ~ gappy")
    with pytest.raises(regressd.ServiceError, match="not_found"):
        client.get("no-such-model")


def test_ctrl_c_stops_a_fit_that_would_never_end(rows):
    endless = {"method": "gradient_ascent", "learning_rate": 1e-12, "max_iterations": 4_000_000_000}
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        regressd.fit(rows, type="logistic", formula="churn ~ a", **endless)


def test_the_client_keeps_track_of_models(rows, client):
    first, second = (
        client.fit(rows, type="linear", formula=f"y ~ {x}", tags={"by": "client"}) for x in "ab"
    )
    assert [entry["id"] for entry in client.models(tag="by:client", limit=1)] == [
        second["id"],
        first["id"],
    ]
    client.set_alias("client-live", first["id"])
    with pytest.raises(regressd.ServiceError, match="alias_moved"):
        client.set_alias("client-live", second["id"], if_at=second["id"])
    assert client.download("client-live").summary["coefficients"] == first["coefficients"]
    assert client.plot("client-live", rows).startswith("<svg")
    client.delete_alias("client-live")
    for model in (first, second):
        client.delete(model["id"])
    assert list(client.models(tag="by:client")) == []


def test_the_client_tries_again_when_told_to():
    keys = []

    class Busy(BaseHTTPRequestHandler):
        def do_POST(self):
            keys.append(self.headers["Idempotency-Key"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(503 if len(keys) < 3 else 201)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(b'{"warnings": []}')

    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        regressd.Client(f"http://127.0.0.1:{server.server_port}").fit({"x": [1]})
        server.shutdown()
    assert len(keys) == 3 and len(set(keys)) == 1


def test_the_docs_example_runs(client, monkeypatch):
    monkeypatch.chdir(ROOT)
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    exec(code.replace("http://localhost:8080", client.url), names)
    assert names["served"].probability.tolist() == names["scored"].probability.tolist()


def test_records_keep_every_key_and_an_unused_column_may_be_mixed():
    records = [
        {"y": 2 * a + 3 * b, "a": a, "b": b, "note": a or "-"}
        for a, b in product(range(3), range(3))
    ]
    model = regressd.fit([{"y": 0, "a": 0}, *records], type="linear", formula="y ~ . - note")
    estimates = [row["estimate"] for row in model.summary["coefficients"]]
    assert estimates == pytest.approx([0, 2, 3], abs=1e-12)


def test_pandas_gaps_stay_gaps_and_its_integers_stay_exact():
    rows = {"x": [1, 2, 3, 4, 5], "g": ["a", 1, pd.NA, "a", 1], "y": [2, 4, 5, 9, 1]}
    model = regressd.fit(rows, type="linear", formula="y ~ x + g")
    assert model.summary["rows"]["used"] == 4
    new = pd.DataFrame({"id": pd.array([2**53 + 1, None], "Int64"), "x": 1, "g": "a"})
    assert model.predict(new, keep="id")["id"].equals(new["id"])


def test_a_total_is_refused_with_advice_that_works():
    rows = {"r": [*"abcdef", "Total"], "x": [*range(1, 7), 3.5], "y": [3, 5, 7, 8, 12, 13, 48]}
    options = {"type": "linear", "formula": "y ~ x"}
    with pytest.raises(regressd.DataError, match="skip_rows=-1"):
        regressd.fit(rows, **options)
    assert regressd.fit(rows, skip_rows=[-1], **options).summary["rows"]["used"] == 6


@pytest.mark.parametrize("keep", ["*", ["A", "prediction"]])
def test_kept_columns_are_named_as_the_server_names_them(rows, client, keep):
    model, new = regressd.fit(rows, type="linear", formula="y ~ a"), {"a": [1], "prediction": [2]}
    served = client.predict(client.publish(model)["id"], new, keep=keep)
    assert model.predict(new, keep=keep).column_names == served.column_names


def test_a_long_frame_with_gaps_is_scored_row_for_row():
    model = regressd.fit({"x": [0, 1, 2], "y": [1, 3, 5]}, type="linear", target="y")
    new = pd.DataFrame({"x": [0.5, float("nan"), 3.0] * 100_000})
    scored = model.predict(new, keep="x")
    assert scored.x.equals(new.x)
    assert scored.prediction.equals(1 + 2 * new.x)
    assert scored.warning.notna().tolist() == [False, True, True] * 100_000


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("labels", [["no", "yes, at some length"], [3, 7], [False, True]])
@pytest.mark.parametrize("plain_rows", [0, 300_000])
def test_labels_and_warnings_reach_their_rows_in_any_frame(frame, labels, plain_rows):
    low, high = labels
    known = {"x": [0, 1, 2, 3, 4, 5], "y": [low, low, high, low, high, high]}
    model = regressd.fit(known, type="logistic", target="y")
    scored = model.predict(frame({"x": [1.0] * plain_rows + [4.0, float("nan"), -9.0]}))
    predictions, warnings = (pa.table(scored)[name] for name in ("prediction", "warning"))
    assert predictions.to_pylist() == [low] * plain_rows + [high, None, low]
    assert warnings.to_pylist() == [None] * (plain_rows + 1) + ["missing_value", "extrapolation"]


@pytest.mark.parametrize("keep", [[], ["x"], ["prediction"]])
def test_an_input_column_named_like_a_result_keeps_its_type_to_itself(keep):
    model = regressd.fit({"x": [0, 1, 2], "y": [1, 3, 5]}, type="linear", target="y")
    new = pd.DataFrame({"x": [0.25, 0.75], "prediction": pd.array([7, None], dtype="Int64")})
    scored = model.predict(new, keep=keep)
    assert scored.prediction.tolist() == [1.5, 2.5]
    if "prediction" in keep:
        assert scored.input_prediction.equals(new.prediction)


def test_two_columns_of_one_name_are_refused(client):
    frame = pd.DataFrame([[1.0, 4.0, 5.0], [2.0, 1.0, 9.0], [3.0, 2.0, 16.0]], columns=[*"xxy"])
    for fit in (regressd.fit, client.fit):
        with pytest.raises(regressd.DataError, match="named 'x'"):
            fit(frame, type="linear", target="y", weights=[1, 1, 1])


def slopes(data, formula):
    summary = regressd.fit(data, type="linear", formula=formula).summary
    return [row["estimate"] for row in summary["coefficients"][1:]]


def test_a_category_is_levels_whatever_its_values_are(tmp_path):
    values, y = pd.Series([1, 2, 7] * 2), [0, 10, 20, 1, 11, 21]
    pd.DataFrame({"g": values.astype("category"), "y": y}).to_parquet(tmp_path / "g.parquet")
    for frame in (
        tmp_path / "g.parquet",
        pd.DataFrame({"g": values.astype("category"), "y": y}),
        pd.DataFrame({"g": pd.cut(values, [0, 1, 5, 9]), "y": y}),
        pl.DataFrame({"g": pl.Series(map(str, values), dtype=pl.Enum(["1", "2", "7"])), "y": y}),
    ):
        assert slopes(frame, "y ~ g") == pytest.approx([10, 20])


def test_periods_and_mixed_dates_are_counted_in_days():
    months = pd.period_range("2024-01", periods=3, freq="M")
    assert slopes(pd.DataFrame({"t": months, "y": [0, 31, 60]}), "y ~ t") == pytest.approx([1])
    mixed = {"t": [date(2024, 1, 1), datetime(2024, 1, 1, 12), date(2024, 1, 3)], "y": [0, 1, 4]}
    for data in (mixed, pd.DataFrame(mixed)):
        assert slopes(data, "y ~ t") == pytest.approx([2])


def test_kept_pandas_columns_are_the_frames_own():
    model = regressd.fit({"x": [0, 1, 2], "y": [1, 3, 5]}, type="linear", target="y")
    odd = {"bin": pd.cut([1, 7], 2), "month": pd.period_range("2024-01", periods=2, freq="M")}
    new = pd.DataFrame({"x": [0.5, 1.5], **odd, "any": [1, "a"]}, index=[4, 4])
    assert model.predict(new, keep="*").iloc[:, :4].equals(new)
    with pytest.raises(regressd.DataError, match="xx"):
        model.predict(new.rename(columns={"x": "xx"}))


def test_a_long_label_stays_exact_beside_a_gap():
    low, high = 2**53 + 1, 2**53 + 3
    known = {"x": [0, 1, 2, 3, 4, 5], "y": [low, low, high, low, high, high]}
    model = regressd.fit(known, type="logistic", target="y")
    assert model.predict(pd.DataFrame({"x": [5, None]})).prediction.tolist() == [high, None]


def test_the_chunks_of_a_polars_frame_are_shared_and_not_copied():
    parts = [pl.DataFrame({"x": [0.0, 1.0 + n], "y": [1.0, 3.0 + 2 * n]}) for n in range(3)]
    frame = pl.concat(parts, rechunk=False)
    addresses = [chunk.buffers()[1].address for chunk in frames.to_arrow(frame)["x"].chunks]
    assert addresses == [part["x"].to_numpy().ctypes.data for part in parts]
    assert slopes(frame, "y ~ x") == pytest.approx([2])


def test_columns_that_are_keyed_by_row_are_paired_by_their_keys():
    line = pd.DataFrame({"x": [1.0, 2, 4], "y": [10.0, 8, 4]})
    for data in (line.to_dict(), {"x": line.x[::-1], "y": line.y}):
        assert slopes(data, "y ~ x") == pytest.approx([-2])
    model = regressd.fit(line, type="linear", target="y")
    assert model.predict({"x": 3})["prediction"].to_pylist() == pytest.approx([6])


def test_what_is_no_table_is_a_typed_error():
    model = regressd.fit({"x": [0, 1, 2], "y": [1, 3, 5]}, type="linear", target="y")
    lazy, uneven = pl.LazyFrame({"x": [1]}), {"x": [1, 2], "z": [1]}
    for data in (lazy, uneven, pd.Series([1.0]), pl.Series([1.0]), "a.parquet", [1, 2]):
        with pytest.raises(regressd.DataError, match="invalid_table"):
            model.predict(data)


def test_a_column_that_arrow_cannot_hold_fails_nothing_unless_it_is_used():
    line = {"x": [0, 1, 2], "y": [1, 3, 5]}
    for frame in (
        pd.DataFrame({**line, "long": [2**70] * 3, "complex": [1j] * 3}),
        pl.DataFrame({**line, "long": pl.Series([2**70] * 3, dtype=pl.Int128)}),
    ):
        assert slopes(frame, "y ~ x") == pytest.approx([2])


def test_dates_beside_numbers_or_other_zones_are_refused():
    days = [datetime(2024, 1, day) for day in (1, 2, 3)]
    for last in (45295, datetime(2024, 1, 4, 9, tzinfo=UTC)):
        with pytest.raises(regressd.DataError):
            slopes(pd.DataFrame({"t": [*days, last], "y": [0, 1, 2, 4]}), "y ~ t")


def test_a_category_of_dates_or_amounts_is_numbers_where_it_must_be():
    days = pd.Categorical(pd.to_datetime(["2024-01-01", "2024-01-03", "2024-01-05"]))
    frame = pd.DataFrame({"t": days, "y": pd.Categorical(["5 kg", "6 kg", "7 kg"])})
    assert slopes(frame, "y ~ I(t)") == pytest.approx([0.5])
