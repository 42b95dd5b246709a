//! Arrow, Parquet and xlsx files as pandas and polars write them. See tests/generate/formats.py.

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::{
    ArrayRef, Float64Array, RecordBatch, StringViewArray, TimestampMicrosecondArray,
};
use arrow_ipc::writer::StreamWriter;
use serde_json::{Value, json};

use crate::harness::{Api, assert_close, url};

pub const FIT: &str = "/v1/models?type=linear&target=price";
const HOUSES: [&str; 11] = [
    "pandas.parquet",
    "pandas.feather",
    "pandas.xlsx",
    "polars.parquet",
    "polars.arrows",
    "polars.arrow",
    "pyarrow.arrows",
    "pyarrow-gzip.parquet",
    "pyarrow-brotli.parquet",
    "pyarrow-delta-1.parquet",
    "pyarrow-delta-2.parquet",
];

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/formats/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// What must not depend on the format.
pub fn essence(model: &Value) -> Value {
    json!([model["features"], model["coefficients"], model["metrics"], model["rows"]])
}

#[test]
fn one_table_gives_one_model_and_one_answer_in_every_format() {
    let api = Api::new();
    let model = api.upload(FIT, fixture("houses.csv")).expect(201);
    let features = ["area", "rooms", "tax", "garden", "built", "sold", "district", "agent"];
    assert_eq!(model["features"], json!(features));
    assert_eq!(model["rows"]["used"], 277);
    let predict = url(&model, "/predict");
    let answer = api.upload(&predict, fixture("houses.csv")).expect(200);

    let header = String::from_utf8(fixture("houses.csv")).unwrap();
    let keep = url(&model, &format!("/predict?keep={}", &header.lines().next().unwrap()[1..]));
    let echo =
        |accept| api.call("POST", &keep).header("accept", accept).send(fixture("pandas.parquet"));
    let columns = echo("application/json").expect(200)["kept"].to_string();
    let texts = [("JSON", columns.into()), ("NDJSON", echo("application/x-ndjson").body.to_vec())];

    let path = format!("{FIT}&features={}", features.join(","));
    for (name, body) in texts {
        assert_eq!(essence(&api.upload(&path, body).expect(201)), essence(&model), "{name}");
    }
    for name in HOUSES {
        let own = api.upload(FIT, fixture(name)).expect(201);
        assert_eq!(essence(&own), essence(&model), "{name}");
        let mut reply = api.upload(&predict, fixture(name));
        // Only polars' times have a zone.
        if name.starts_with("polars") {
            reply.problem(422, "ambiguous_data", &["sold", "zone"]);
            reply = api.upload(&url(&own, "/predict"), fixture(name));
        }
        assert_eq!(reply.expect(200)["predictions"], answer["predictions"], "{name}");
    }
}

#[test]
fn a_column_of_an_unusable_type_fails_only_when_it_is_used() {
    let api = Api::new();
    for name in ["odd-types.arrows", "odd-types.parquet"] {
        let fit = |features: &str| {
            api.upload(
                &format!("/v1/models?type=linear&target=y&features={features}"),
                fixture(name),
            )
        };
        let model = fit("x").expect(201);
        assert_close(&model["coefficients"], json!([{"estimate": -0.5}, {"estimate": 2.2}]), 1e-12);
        for column in ["tags", "point", "blob", "wait", "infinite"] {
            assert_eq!(fit(column).expect(422)["column"], column, "{name}");
        }
        let by_id = fit("id&categorical=id").expect(201);
        assert_eq!(by_id["coefficients"][1]["term"], "id[9007199254740993]");

        let answer = api.upload(&url(&model, "/predict?keep=id,exact"), fixture(name)).expect(200);
        assert_eq!(answer["kept"]["id"][1], 9_007_199_254_740_993_u64);
        assert_eq!(answer["kept"]["exact"][0], "0.1234567890123456789".parse::<f64>().unwrap());
    }
}

#[test]
fn a_file_that_is_cut_short_is_a_400() {
    let api = Api::new();
    for name in HOUSES {
        let file = fixture(name);
        // Arrow's messages end at multiples of eight bytes, so the last cut leaves whole batches.
        for length in (16..file.len()).step_by(997).chain([file.len() - 1, file.len() - 8]) {
            api.upload(FIT, &file[..length]).problem(400, "malformed_body", &["cut short"]);
        }
    }
}

#[test]
fn joined_files_are_never_read_as_one_of_them() {
    let api = Api::new();
    api.upload(FIT, fixture("polars.arrows").repeat(2)).problem(400, "malformed_body", &["follow"]);
    for names in [
        ["pandas.parquet", "pandas.parquet"],
        ["pandas.parquet", "checksums.parquet"],
        ["checksums.parquet", "pandas.parquet"],
        ["odd-types.parquet", "odd-types.parquet"],
        ["polars.arrow", "polars.arrow"],
        ["polars.arrow", "pandas.feather"],
        ["pandas.feather", "polars.arrow"],
        ["sheets.xlsx", "pandas.xlsx"],
        ["pandas.xlsx", "pandas.xlsx"],
    ] {
        api.upload(FIT, names.map(fixture).concat()).problem(400, "malformed_body", &["joined"]);
    }
}

#[test]
fn parquet_is_read_as_other_writers_leave_it() {
    let api = Api::new();
    let instants = api.upload("/v1/inspect", fixture("int96.parquet")).expect(200);
    let days = json!([{"type": "date", "min": -719_162, "max": 2_932_896, "distinct": 4}]);
    assert_close(&instants["columns"], days, 0.0);
    for name in ["checksums.parquet", "no-row-count.parquet", "dremio.parquet"] {
        let model = api.upload("/v1/models?type=linear&target=y", fixture(name)).expect(201);
        assert_close(&model["coefficients"], json!([{"estimate": -0.5}, {"estimate": 2.2}]), 1e-12);
    }
}

#[test]
fn a_parquet_page_must_match_its_checksum() {
    for name in ["checksums.parquet", "dremio.parquet"] {
        let mut file = fixture(name);
        let nine = file.windows(8).position(|bytes| bytes == 9.0_f64.to_le_bytes()).unwrap();
        file[nine + 6] ^= 1;
        Api::new().upload("/v1/inspect", file).problem(400, "malformed_body", &["checksum"]);
    }
}

#[test]
fn a_signature_outranks_any_media_type() {
    let api = Api::new();
    let send =
        |label: &str, body: &[u8]| api.call("POST", FIT).header("content-type", label).send(body);
    let compressed = zstd::encode_all(&fixture("houses.csv")[..], 1).unwrap();
    for label in ["binary/octet-stream", "application/vnd.ms-excel.sheet.macroEnabled.12", "a/b"] {
        for body in [fixture("pandas.xlsx"), fixture("pandas.parquet"), fixture("polars.arrow")] {
            send(label, &body).expect(201);
        }
    }
    send("a/b", &compressed).expect(201);
    send("binary/octet-stream", &fixture("houses.csv")).expect(201);
    send("a/b", &fixture("houses.csv")).problem(415, "unsupported_media_type", &["a/b"]);
}

#[test]
fn a_damaged_file_is_never_a_server_error() {
    let api = Api::new();
    let mut random = fastrand::Rng::with_seed(1);
    for name in HOUSES.into_iter().chain(["odd-types.arrows", "odd-types.parquet"]) {
        let intact = fixture(name);
        for _ in 0..100 {
            let mut file = intact.clone();
            for _ in 0..random.usize(1..4) {
                file[random.usize(8..intact.len())] = random.u8(..);
            }
            let reply = api.upload(FIT, file);
            assert!(
                matches!(reply.status, 201 | 400 | 413 | 415 | 422),
                "{name}: {}",
                reply.text()
            );
        }
    }
}

#[test]
fn a_parquet_schema_too_deep_for_the_stack_is_refused() {
    // Field 2, a list of 100,000 structs; each is named "a" and has one child.
    let list = [0x29, 0xFC, 0xA0, 0x8D, 0x06];
    let footer = [&list[..], &[0x48, 1, b'a', 0x15, 2, 0].repeat(100_000), &[0]].concat();
    let file = [b"PAR1\x15", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    Api::new().upload(FIT, file).problem(400, "malformed_body", &["nested too deeply"]);
}

#[test]
fn decoded_sizes_count_against_the_limits() {
    let api = Api::with(&["--max-body", "19000"]);
    for name in ["polars.parquet", "polars.arrow", "pyarrow.arrows", "sheets.xlsx"] {
        assert!(fixture(name).len() < 19_000);
        api.upload(FIT, fixture(name)).problem(413, "too_large", &["decoded", "--max-body"]);
    }
    // The prefixes alone are 299 × 10,000 bytes.
    let inspect = |limit| {
        Api::with(&["--max-body", limit]).upload("/v1/inspect", fixture("repeated-prefix.parquet"))
    };
    inspect("2990000").problem(413, "too_large", &["decoded"]);
    assert_eq!(inspect("3020000").expect(200)["columns"][0]["distinct"], 300);

    let api = Api::with(&["--max-columns", "5"]);
    for name in HOUSES {
        api.upload(FIT, fixture(name)).problem(413, "too_large", &["--max-columns"]);
    }
}

#[test]
fn a_workbooks_sheet_is_the_one_with_the_columns_or_the_one_asked_for() {
    let api = Api::new();
    let fit = |query: &str| {
        api.upload(&format!("/v1/models?type=linear&features=x&{query}"), fixture("sheets.xlsx"))
    };
    for (query, slope) in
        [("target=y&sheet=autumn", 4.4), ("target=y&sheet=2", 2.2), ("target=Autumn+only", 6.6)]
    {
        assert_close(&fit(query).expect(201)["coefficients"][1]["estimate"], json!(slope), 1e-12);
    }
    let by_formula = "/v1/models?type=linear&formula=%60Autumn+only%60~x";
    api.upload(by_formula, fixture("sheets.xlsx")).expect(201);
    fit("target=y").problem(422, "ambiguous_data", &["Spring", "Autumn", "sheet="]);
    fit("target=y&sheet=Winter").problem(422, "invalid_option", &["Winter", "Cover"]);
    fit("target=ratio&sheet=2").problem(422, "invalid_value", &["#DIV/0!"]);
}

#[test]
fn kept_columns_come_back_as_sent_and_never_as_formulas() {
    let api = Api::new();
    let model = api.fit(json!({"type": "linear", "x": [0, 1, 2], "y": [1, 1, 1]}));
    let rows = json!([
        {"x": 1, "=id": "=1+1", "prediction": 9_007_199_254_740_993_u64},
        {"x": null, "=id": "007", "prediction": -2},
    ]);
    let path = url(&model, "/predict?keep=%3Did,prediction");
    let answer = |accept| api.call("POST", &path).header("accept", accept).json(rows.clone());
    assert_eq!(
        answer("text/csv").text(),
        "'=id,input_prediction,prediction,warning\n'=1+1,9007199254740993,1.0,\n007,-2,,missing_value\n"
    );
    let arrow = answer("application/vnd.apache.arrow.stream").body;
    let back = api.upload("/v1/inspect", arrow).expect(200);
    let types = json!([{"type": "text"}, {"type": "number"}, {"missing": 1}, {"missing": 1}]);
    assert_close(&back, json!({"rows": 2, "columns": types}), 0.0);
}

/// pandas' workbook with `edit` applied to its sheet.
fn edited_workbook(edit: impl Fn(String) -> String) -> Vec<u8> {
    let mut old = zip::ZipArchive::new(Cursor::new(fixture("pandas.xlsx"))).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let part = old.by_index(index).unwrap();
        let name = part.name().unwrap().into_owned();
        let xml = std::io::read_to_string(part).unwrap();
        new.start_file(&name, zip::write::SimpleFileOptions::default()).unwrap();
        new.write_all(if name.ends_with("sheet1.xml") { edit(xml) } else { xml }.as_bytes())
            .unwrap();
    }
    new.finish().unwrap().into_inner()
}

#[test]
fn a_sheet_that_is_large_enough_to_share_out_keeps_every_row() {
    let api = Api::new();
    let expected = essence(&api.upload(FIT, fixture("houses.csv")).expect(201));
    let padding = " ".repeat(2000);
    let decoy = format!(r#"<!--{padding}<row r="9"><c r="B9"><v>1</v></c></row>-->"#);
    let edits: [&dyn Fn(String) -> String; 4] = [
        &|xml| xml.replace("</row>", &format!("</row>{padding}")),
        &|xml| xml.replace("</row>", &format!("</row>{decoy}")),
        &|xml| xml.replace("<row r=", &format!("{padding}<row spans=")),
        &|xml| xml.replace("<sheetData>", &format!("<sheetData>{}", padding.repeat(500))),
    ];
    for edit in edits {
        assert_eq!(essence(&api.upload(FIT, edited_workbook(edit)).expect(201)), expected);
    }
}

#[test]
fn a_sheets_markup_is_read_however_its_xml_is_written() {
    let api = Api::new();
    let marked = |xml: String| {
        let merged = r#"</sheetData><mergeCells><mergeCell ref="B4:B5"/></mergeCells>"#;
        let shown = xml.replace("<row r=", r#"<row hidden="false" r="#);
        shown.replace(r#""false" r="201""#, r#"'true' r="201""#).replace("</sheetData>", merged)
    };
    let edits: [fn(String) -> String; 3] = [
        |xml| xml,
        |xml| xml.replace("</row>", &format!("</row>\n{}", " ".repeat(2000))),
        |xml| {
            let prefixed = xml.replace('<', "<x:").replace("<x:/", "</x:").replace("<x:?", "<?");
            prefixed.replace("xmlns=", "xmlns:x=")
        },
    ];
    for edit in edits {
        let sheet = api.upload("/v1/inspect", edited_workbook(|xml| edit(marked(xml)))).expect(200);
        assert_eq!(sheet["warnings"][0]["rows"], json!([200]));
        // The one missing area is now merged with that above it.
        assert_close(&sheet["columns"][1], json!({"name": "area", "missing": 0}), 0.0);
    }
}

#[test]
fn an_instant_is_the_same_number_as_text_and_as_a_timestamp() {
    let mut random = fastrand::Rng::with_seed(2);
    let api = Api::new();
    for ticks in (0..40).map(|_| random.i64(-1 << 50..1 << 51)) {
        let array = Arc::new(TimestampMicrosecondArray::from(vec![ticks]));
        let text = format!("at\n{:?}\n", array.value_as_datetime(0).unwrap());
        let batch = RecordBatch::try_from_iter([("at", array as _)]).unwrap();
        let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        writer.write(&batch).unwrap();
        let [typed, written] = [writer.into_inner().unwrap(), text.into()].map(|body| {
            api.upload("/v1/inspect", body).expect(200)["columns"][0]["min"].as_f64().unwrap()
        });
        assert_eq!(typed, written);
    }
}

#[test]
fn text_views_that_are_not_utf8_are_refused_only_if_their_column_is_used() {
    let numbers = |values: [f64; 4]| Arc::new(Float64Array::from(values.to_vec())) as ArrayRef;
    let towns = Arc::new(StringViewArray::from(vec!["Ulm", "Zug", "Ulm", "Zug"])) as ArrayRef;
    let (x, y) = (numbers([1.0, 2.0, 3.0, 4.0]), numbers([2.0, 4.0, 7.0, 8.0]));
    let batch = RecordBatch::try_from_iter([("x", x), ("town", towns), ("price", y)]).unwrap();
    let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(&batch).unwrap();
    let mut body = writer.into_inner().unwrap();
    let place = body.windows(3).position(|bytes| bytes == b"Zug").unwrap();
    body[place + 1] = 0xFC;

    let api = Api::new();
    api.upload(&format!("{FIT}&features=x"), body.clone()).expect(201);
    api.upload(FIT, body).problem(422, "invalid_value", &["town", "UTF-8"]);
}

/// Arrow's doubles are looked through once, in runs, and only a run that holds such a cell again.
#[test]
fn odd_cells_are_found_wherever_they_lie_in_a_long_column() {
    const ROWS: usize = 140_003;
    let api = Api::new();
    let model =
        api.fit(json!({"type": "linear", "formula": "y ~ x", "x": [0, 1, 2], "y": [1, 3, 5]}));
    let predict = |cells: &[(usize, f64)]| {
        let mut x = vec![1.5; ROWS];
        cells.iter().for_each(|&(row, cell)| x[row - 1] = cell);
        let batch =
            RecordBatch::try_from_iter([("x", Arc::new(Float64Array::from(x)) as _)]).unwrap();
        let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        writer.write(&batch).unwrap();
        api.upload(&url(&model, "/predict"), writer.into_inner().unwrap())
    };
    for (row, next) in [(1, 17), (65_520, 65_536), (65_537, 81_921), (ROWS - 1, ROWS)] {
        for (outside, gap, cell) in [(row, next, 2.5), (next, row, -0.5)] {
            let answer = predict(&[(outside, cell), (gap, f64::NAN)]).expect(200);
            let want = json!([
                {"code": "missing_value", "rows": [gap]}, {"code": "extrapolation", "rows": [outside]},
            ]);
            assert_close(&answer["warnings"], want, 0.0);
            assert_close(&answer["predictions"][outside - 1], json!(1.0 + 2.0 * cell), 1e-14);
            assert!(answer["predictions"][gap - 1].is_null());
        }
        let refusal = predict(&[(row, f64::NEG_INFINITY), (next, f64::NAN)]);
        assert_eq!(refusal.problem(422, "invalid_value", &["not finite"])["row"], row);
    }
}
