use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_ipc::reader::StreamReader;
use serde_json::{Value, json};

use super::{Format, Pieces, RowAnswer};
use crate::error::Code;
use crate::job::Job;
use crate::table::{Column, Field, Label, Levels, Piece, RowResults, Values};

fn labels(labels: Vec<Label>, codes: Vec<u32>) -> Field {
    Field {
        key: "predictions",
        column: "prediction",
        values: Values::Labels(Levels { labels, codes }),
    }
}

/// Every seventh row is unscored.
fn results(rows: usize) -> RowResults {
    let unscored = |row: &usize| row % 7 == 1;
    let numbers = |scale: f64| -> Vec<f64> {
        (0..rows).map(|row| if unscored(&row) { f64::NAN } else { row as f64 * scale }).collect()
    };
    let parts = || vec![("a".to_owned(), numbers(0.1)), ("b\"".to_owned(), numbers(-2.0))];
    let codes = (0..rows).map(|row| if unscored(&row) { Levels::MISSING } else { row as u32 % 2 });
    let flagged: Vec<u32> = (0..rows).filter(unscored).map(|row| row as u32).collect();
    RowResults {
        rows,
        heading: vec![("threshold", json!(0.5))],
        fields: vec![
            labels(vec![Label::Number(3.into()), Label::Number(i64::MAX.into())], codes.collect()),
            Field { key: "lower", column: "lower", values: Values::Numbers(numbers(0.3)) },
            Field { key: "scores", column: "score", values: Values::Lists(parts()) },
            Field {
                key: "contributions",
                column: "contribution",
                values: Values::Objects(parts()),
            },
        ],
        flagged: vec![(Code::MissingValue, flagged.clone()), (Code::UnseenLevel, flagged)],
        ..RowResults::default()
    }
}

fn encode(model: &str, results: RowResults, format: Format) -> Pieces {
    super::encode(model, results, format, &Job::default()).unwrap()
}

fn bytes(results: RowResults, format: Format) -> Vec<u8> {
    encode("m", results, format).collect::<Vec<_>>().concat()
}

#[test]
fn a_small_json_answer_is_one_piece_that_follows_the_schema() {
    let Pieces::Whole(body) = encode("m", results(2), Format::Json) else { panic!("streamed") };
    let expected = json!({
        "model": "m", "threshold": 0.5, "predictions": [3, null], "lower": [0.0, null],
        "scores": [[0.0, -0.0], null], "contributions": [{"a": 0.0, "b\"": -0.0}, null],
        "warnings": [],
    });
    assert_eq!(serde_json::from_slice::<Value>(&body).unwrap(), expected);
    serde_json::from_slice::<RowAnswer>(&body).unwrap();
}

#[test]
fn every_format_has_one_result_a_row_across_blocks() {
    for rows in [0, 1, 5462, 5463, 40_000] {
        let expected: Vec<_> =
            (0..rows).map(|row| (row % 7 != 1).then_some(row as f64 * 0.3)).collect();

        let answer: RowAnswer =
            serde_json::from_slice(&bytes(results(rows), Format::Json)).unwrap();
        assert_eq!(answer.lower.unwrap(), expected);

        let text = String::from_utf8(bytes(results(rows), Format::Csv)).unwrap();
        let lower = text.lines().skip(1).map(|line| line.split(',').nth(1).unwrap().parse().ok());
        assert_eq!(lower.collect::<Vec<_>>(), expected);

        let text = String::from_utf8(bytes(results(rows), Format::Ndjson)).unwrap();
        let records = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        assert_eq!(records.map(|record| record["lower"].as_f64()).collect::<Vec<_>>(), expected);

        let body = bytes(results(rows), Format::Arrow);
        let mut lower = Vec::new();
        for batch in StreamReader::try_new(body.as_slice(), None).unwrap().map(Result::unwrap) {
            lower.extend(batch["lower"].as_primitive::<Float64Type>());
            let labels = batch["prediction"].as_primitive::<Int64Type>();
            assert!(labels.iter().flatten().all(|label| label == 3 || label == i64::MAX));
        }
        assert_eq!(lower, expected);
    }
}

#[test]
fn csv_names_its_columns_and_each_rows_warnings() {
    assert_eq!(
        String::from_utf8(bytes(results(2), Format::Csv)).unwrap(),
        "prediction,lower,score[a],\"score[b\"\"]\",contribution[a],\"contribution[b\"\"]\",warning\n\
         3,0.0,0.0,-0.0,0.0,-0.0,\n\
         ,,,,,,missing_value unseen_level\n"
    );
}

#[test]
fn text_in_csv_cannot_become_a_formula() {
    for (label, cell) in [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("-2+3", "'-2+3"),
        ("-inf", "'-inf"),
        ("\t=1", "\"\t'=1\""),
        ("a;=1", "\"a;'=1\""),
        ("\"=1", "\"'\"\"=1\""),
        ("-2.5", "-2.5"),
        ("a-b, c", "\"a-b, c\""),
    ] {
        let fields = vec![labels(vec![Label::Text(label.into())], vec![0])];
        let body = bytes(RowResults { rows: 1, fields, ..RowResults::default() }, Format::Csv);
        assert_eq!(String::from_utf8(body).unwrap(), format!("prediction,warning\n{cell},\n"));
    }
}

#[test]
fn a_long_label_does_not_make_one_huge_piece() {
    let fields = vec![labels(vec![Label::Text("a".repeat(9 << 20))], vec![0; 3])];
    let pieces = encode("m", RowResults { rows: 3, fields, ..RowResults::default() }, Format::Json);
    assert_eq!(pieces.map(|piece| piece.len() >> 20).collect::<Vec<_>>(), [18, 9]);
}

#[test]
fn many_kept_columns_share_a_few_pieces() {
    let (rows, width) = (100, 1000);
    let cells = |place: usize| (0..rows).map(move |row| place * rows + row);
    let column = |place: usize| {
        let mut column = Column::new(format!("c{place}"));
        let cells: Vec<_> = cells(place).map(|cell| cell as f64).collect();
        column.append(Piece::new(cells.into(), None));
        column
    };
    let kept = (0..width).map(column).collect();
    let pieces: Vec<_> = encode("m", RowResults { kept, ..results(rows) }, Format::Json).collect();
    assert_eq!(pieces.len(), 4);
    let answer: Value = serde_json::from_slice(&pieces.concat()).unwrap();
    for place in 0..width {
        assert_eq!(answer["kept"][format!("c{place}")], json!(cells(place).collect::<Vec<_>>()));
    }
}
