//! Fit in any format and spelling, predict in any other, and get the same number or a refusal.

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, RecordBatch, TimestampSecondArray};
use arrow_ipc::writer::StreamWriter;
use chrono::{DateTime, FixedOffset};
use serde_json::{Value, json};

use super::{fit, predict};
use crate::harness::{Api, assert_close, url};

const DAY: f64 = 86_400.0;
/// Where the people live who write local times.
const OFFSET_SECONDS: i32 = -5 * 3600;

/// Writes values as the column `x`. The column `y` has them a thousandfold, as whole numbers.
type Writer = Box<dyn Fn(&[f64]) -> Vec<u8>>;

fn target(value: f64) -> f64 {
    (value * 1000.0).round()
}

fn csv(delimiter: char, spell: impl Fn(f64) -> String + 'static) -> Writer {
    Box::new(move |values| {
        let rows = values.iter().map(|&x| format!("\"{}\"{delimiter}{}\n", spell(x), target(x)));
        format!("x{delimiter}y\n{}", rows.collect::<String>()).into()
    })
}

fn records<T: Into<Value>>(spell: impl Fn(f64) -> T + 'static) -> Writer {
    Box::new(move |values| {
        let rows = values.iter().map(|&x| json!({"x": spell(x).into(), "y": target(x)}));
        rows.collect::<Value>().to_string().into()
    })
}

fn arrow(column: impl Fn(&[f64]) -> ArrayRef + 'static) -> Writer {
    Box::new(move |values| {
        let y = Arc::new(Float64Array::from_iter_values(values.iter().map(|&x| target(x))));
        let batch = RecordBatch::try_from_iter([("x", column(values)), ("y", y as _)]).unwrap();
        let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        writer.write(&batch).unwrap();
        writer.into_inner().unwrap()
    })
}

/// A workbook that stores `stored(x)` and shows it in this number format.
fn workbook(format: &'static str, stored: impl Fn(f64) -> f64 + 'static) -> Writer {
    const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    Box::new(move |values| {
        let name = |name| format!(r#"<c t="inlineStr"><is><t>{name}</t></is></c>"#);
        let row = |&x: &f64| {
            format!(r#"<row><c s="1"><v>{}</v></c><c><v>{}</v></c></row>"#, stored(x), target(x))
        };
        let rows = format!("<row>{}{}</row>", name("x"), name("y"))
            + &values.iter().map(row).collect::<String>();
        let related = |kind, to| {
            let relation = format!(r#"Id="rId1" Type="{RELATION}/{kind}" Target="{to}""#);
            format!("<Relationships><Relationship {relation}/></Relationships>")
        };
        let sheets = r#"<sheets><sheet name="a" sheetId="1" r:id="rId1"/></sheets>"#;
        let formats =
            format!(r#"<numFmts><numFmt numFmtId="164" formatCode="{format}"/></numFmts>"#);
        let styles = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs>"#;
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (path, xml) in [
            ("[Content_Types].xml", "<Types/>".to_owned()),
            ("_rels/.rels", related("officeDocument", "xl/workbook.xml")),
            ("xl/_rels/workbook.xml.rels", related("worksheet", "worksheets/sheet1.xml")),
            ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{RELATION}">{sheets}</workbook>"#)),
            ("xl/styles.xml", format!("<styleSheet>{formats}{styles}</styleSheet>")),
            (
                "xl/worksheets/sheet1.xml",
                format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
            ),
        ] {
            archive.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(xml.as_bytes()).unwrap();
        }
        archive.finish().unwrap().into_inner()
    })
}

/// With these marks between the thousands and before the decimals.
fn grouped(thousands: &'static str, decimal: &'static str) -> impl Fn(f64) -> String {
    move |value| {
        let plain = value.to_string().replace('.', decimal);
        let whole = (value as u64).to_string().len();
        if whole > 3 { [&plain[..whole - 3], &plain[whole - 3..]].join(thousands) } else { plain }
    }
}

/// Days as a time at this offset from UTC.
fn dated(format: &'static str, offset: i32) -> impl Fn(f64) -> String {
    move |days| {
        let moment = DateTime::from_timestamp((days * DAY).round() as i64, 0).unwrap();
        moment.with_timezone(&FixedOffset::east_opt(offset).unwrap()).format(format).to_string()
    }
}

/// Fits y = 1000 x with each of `writers`, and predicts with each of them and of `later`.
/// Every model must be fitted and read its own spelling. Gives the share of answers.
fn answered_share(writers: &[Writer], later: &[Writer], training: &[f64], new: &[f64]) -> f64 {
    let api = Api::new();
    let (mut answered, mut asked) = (0, 0);
    for (fitted, writer) in writers.iter().enumerate() {
        let model = fit(&api, "", writer(training)).expect(201);
        for (sent, writer) in writers.iter().chain(later).enumerate() {
            for values in new.chunks(1).chain([new]) {
                let reply = predict(&api, &model, "", writer(values));
                asked += 1;
                if reply.status == 422 && sent != fitted {
                    assert_eq!(reply.expect(422)["column"], "x", "{}", reply.text());
                    continue;
                }
                answered += 1;
                let answer = reply.expect(200);
                for (row, &value) in values.iter().enumerate() {
                    let got = answer["predictions"][row].as_f64().unwrap();
                    let is_same = (got - target(value)).abs() < 0.01;
                    assert!(is_same, "spelling {fitted} then {sent}: {got} for {value}");
                }
            }
        }
    }
    f64::from(answered) / f64::from(asked)
}

fn draws(seed: u64, count: usize, draw: impl Fn(&mut fastrand::Rng) -> f64) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| draw(&mut random)).collect()
}

#[test]
fn amounts_keep_their_decimal_mark() {
    let amount = |random: &mut fastrand::Rng| f64::from(random.u32(1..40_000)) / 2.0;
    let writers = [
        csv(',', grouped("", ".")),
        csv(',', grouped(",", ".")),
        csv('\t', grouped("'", ".")),
        csv(';', grouped(".", ",")),
        csv(';', grouped("\u{A0}", ",")),
        records(|x| x),
        records(grouped(",", ".")),
        arrow(|values| Arc::new(Float64Array::from(values.to_vec()))),
        workbook("#,##0.00", |x| x),
    ];
    let training = [draws(1, 12, amount), vec![1200.5]].concat();
    let new = [draws(2, 2, amount), vec![3400.0, 950.0]].concat();
    let share = answered_share(&writers, &[], &training, &new);
    // Three spellings write 3400 with a lone mark, which only a model of their kind can settle.
    assert!(share > 0.75, "{share}");

    let api = Api::new();
    let model =
        fit(&api, "decimal=,&offset=z", "x;z;y\n0;0;0\n950;0;950\n1.200;0;1200\n").expect(201);
    let answer = predict(&api, &model, "", "x;z\n3.400;0\n").expect(200);
    assert_close(&answer, json!({"predictions": [3400]}), 1e-12);
    for doubtful in ["x,z\n3.400,0\n", "x,z\n3,1.000\n", r#"{"x": "3.400", "z": 0}"#] {
        predict(&api, &model, "", doubtful).problem(422, "ambiguous_data", &["decimal"]);
        predict(&api, &model, "decimal=.", doubtful).expect(200);
    }
}

#[test]
fn percentages_keep_their_scale() {
    let percentage = |random: &mut fastrand::Rng| f64::from(random.u32(20..900)) / 10.0;
    let writers = [
        csv(',', |x| format!("{x}%")),
        csv(';', |x| format!("{x} %").replace('.', ",")),
        records(|x| format!("{x}%")),
        workbook("0.0%", |x| x / 100.0),
        workbook("[Red]0%;-0%", |x| x / 100.0),
    ];
    let bare = [records(|x| x), records(|x| x / 100.0), workbook("0.0&quot;%&quot;", |x| x)];
    let (training, new) = (draws(3, 12, percentage), draws(4, 3, percentage));
    assert_eq!(answered_share(&writers, &bare, &training, &new), 7.0 / 8.0);
    assert_eq!(answered_share(&bare[..1], &writers, &training, &new), 1.0 / 6.0);
}

#[test]
fn dates_keep_their_century() {
    // Days from 1946 to 1995, on the 13th of a month or later, which shows the order.
    let birthday = |random: &mut fastrand::Rng| loop {
        let days = f64::from(random.i32(-8700..9400));
        if dated("%d", 0)(days).as_str() > "12" {
            break days;
        }
    };
    let writers = [
        csv(',', dated("%F", 0)),
        csv(',', dated("%-m/%-d/%y", 0)),
        csv(';', dated("%d.%m.%y", 0)),
        records(dated("%d-%b-%y", 0)),
        records(dated("%B %-d, %Y", 0)),
        workbook("yyyy-mm-dd", |days| days + 25_569.0),
    ];
    let share = answered_share(&writers, &[], &draws(5, 20, birthday), &draws(6, 4, birthday));
    assert!(share > 0.9, "{share}");

    let api = Api::new();
    let model = fit(&api, "", "x,y\n1950-01-14,1\n1970-01-14,2\n1996-01-14,4\n").expect(201);
    predict(&api, &model, "", "x\n1/14/24\n").problem(422, "ambiguous_data", &["century"]);
}

#[test]
fn times_keep_their_zone() {
    // Odd eighths of a day are never midnight, in UTC or locally.
    let moment = |random: &mut fastrand::Rng| 19_800.125 + f64::from(random.u32(0..400)) / 4.0;
    let stamps = |values: &[f64], offset: i32| {
        let seconds = values.iter().map(|days| (days * DAY) as i64 + i64::from(offset));
        TimestampSecondArray::from_iter_values(seconds)
    };
    let writers = [
        csv(',', dated("%FT%T%:z", OFFSET_SECONDS)),
        records(dated("%FT%T%.3fZ", 0)),
        arrow(move |values| Arc::new(stamps(values, 0).with_timezone("-05:00"))),
        csv(',', dated("%F %T", OFFSET_SECONDS)),
        arrow(move |values| Arc::new(stamps(values, OFFSET_SECONDS))),
        workbook("yyyy-mm-dd hh:mm", |days| days + 25_569.0 + f64::from(OFFSET_SECONDS) / DAY),
    ];
    assert_eq!(answered_share(&writers, &[], &draws(7, 8, moment), &draws(8, 2, moment)), 0.5);
    let model = fit(&Api::new(), "", writers[2](&draws(7, 8, moment))).expect(201);
    assert_eq!(model["inputs"][0]["zoned"], true);
    let api = Api::new();
    let model = fit(&api, "", writers[2](&[0.25, 0.5, 1.0])).expect(201);
    let scored = api.call("POST", &url(&model, "/predict?keep=x")).header("accept", "text/csv");
    let scored = scored.send(writers[2](&[0.25, 1.0]));
    let times: Vec<_> = scored.text().lines().filter_map(|line| line.split(',').next()).collect();
    assert_eq!(times, ["x", "1970-01-01T06:00:00Z", "1970-01-02T00:00:00Z"]);
    let mixed = "x,y\n2024-06-03T01:00Z,1\n2024-06-03T02:00Z,2\n2024-06-03 03:00,4\n";
    assert_eq!(fit(&Api::new(), "", mixed).problem(422, "ambiguous_data", &["zone"])["row"], 3);
}

#[test]
fn durations_are_days_in_every_format() {
    let duration = |random: &mut fastrand::Rng| f64::from(random.u32(1..16)) / 8.0;
    let writers = [
        csv(',', |days| format!("{}:00:00", days * 24.0)),
        records(|days| format!("{} days {:02}:00:00", days.trunc(), days.fract() * 24.0)),
        workbook("[h]:mm:ss", |days| days),
    ];
    let (training, new) = (draws(9, 8, duration), draws(10, 3, duration));
    assert_eq!(answered_share(&writers, &[records(|days| days)], &training, &new), 1.0);
}

/// The release fitted these as y = 1000 x, and gave these predictions.
#[test]
fn a_model_of_the_first_release_reads_cells_as_it_did() {
    let api = Api::new();
    let models: Value =
        serde_json::from_str(include_str!("../../fixtures/store/spellings.json")).unwrap();
    for (name, writer, value, expected) in [
        ("percent", workbook("0%", |x| x / 100.0), 20.0, 200.0),
        ("percent", records(|x| x), 0.2, 200.0),
        ("comma", workbook("0%", |x| x / 100.0), 20.0, 200.0),
        ("comma", workbook("[h]:mm:ss", |days| days), 1.5, 1500.0),
        ("comma", csv(',', grouped(".", ",")), 3400.0, 3400.0),
        ("zoned", csv(',', dated("%F %T", 0)), 0.25, 250.0),
        // 14 January 1960 is read as 2060.
        ("zoned", csv(',', dated("%m/%d/%y", 0)), -3640.0, 32_885_000.0),
    ] {
        let model = api.post("/v1/models/import", models[name].clone()).expect(201);
        let answer = predict(&api, &model, "", writer(&[value])).expect(200);
        assert_close(&answer, json!({"predictions": [expected]}), 1e-9);
    }
}
