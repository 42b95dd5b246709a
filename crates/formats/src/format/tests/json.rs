use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{SIZES, any_float, awkward_text, decode_in_chunks};
use crate::error::Code;
use crate::table::{Cell, Table};

const JSON: &str = "application/json";

fn any_value(rng: &mut Rng, awkward: bool) -> Value {
    match rng.u8(..if awkward { 12 } else { 5 }) {
        0 => Value::Null,
        1..5 => any_float(rng).into(),
        5 => rng.bool().into(),
        6 => rng.i64(..).into(),
        7 => json!([[1, 2], {"k": [{"a": 1}, {"b": awkward_text(rng)}]}]),
        _ => awkward_text(rng).into(),
    }
}

fn is_same(cell: Cell, value: &Value) -> bool {
    match cell {
        Cell::Missing => value.is_null(),
        Cell::Number(number) => value.as_f64() == Some(number),
        Cell::Integer(integer) => value.as_i64().map(i128::from) == Some(integer),
        Cell::Boolean(boolean) => value == boolean,
        Cell::Text(text) => value == text,
        Cell::Unusable(text) => serde_json::from_str(text).is_ok_and(|read: Value| read == *value),
        Cell::Date(_) | Cell::Shown(..) => false,
    }
}

fn assert_holds(table: &Table, names: &[String], rows: &[Vec<Value>], form: &str) {
    assert_eq!(table.rows(), rows.len(), "{form}");
    for (position, name) in names.iter().enumerate() {
        let Some(found) = table.position(name).unwrap() else {
            assert!(rows.iter().all(|row| row[position].is_null()), "{form} lacks {name}");
            continue;
        };
        for (cell, row) in table.columns()[found].cells(0..rows.len()).zip(rows) {
            assert!(is_same(cell, &row[position]), "{form}: {cell:?} is not {}", row[position]);
        }
    }
}

/// In any order, and sometimes without the members that are null.
fn loose_object(mut members: Vec<(String, Value)>, rng: &mut Rng) -> Value {
    if rng.u8(..8) == 0 {
        rng.shuffle(&mut members);
        members.retain(|member| !member.1.is_null());
    }
    Value::Object(members.into_iter().collect())
}

fn forms(names: &[String], rows: &[Vec<Value>], rng: &mut Rng) -> Vec<(&'static str, Value)> {
    let members = |row: &Vec<Value>| names.iter().cloned().zip(row.iter().cloned()).collect();
    let records: Vec<Value> = rows.iter().map(|row| loose_object(members(row), rng)).collect();
    let cells = |position: usize| rows.iter().map(move |row| row[position].clone());
    let (mut columns, mut keyed) = (Map::new(), Map::new());
    for (position, name) in names.iter().enumerate() {
        columns.insert(name.clone(), cells(position).collect());
        let mut members: Vec<_> = (0..).map(|row| format!("{row}")).zip(cells(position)).collect();
        if position > 0 && rng.u8(..4) == 0 {
            rng.shuffle(&mut members);
        }
        keyed.insert(name.clone(), Value::Object(members.into_iter().collect()));
    }
    vec![
        ("x", json!({"x": rows})),
        (
            "split",
            json!({"data": rows, "index": (0..rows.len()).collect::<Vec<_>>(), "columns": names}),
        ),
        ("wrapped records", json!({"data": records})),
        ("records", records.into()),
        ("wrapped columns", json!({"data": columns})),
        ("columns", columns.into()),
        ("keyed columns", keyed.into()),
    ]
}

#[test]
fn every_form_holds_what_serde_json_wrote() {
    let mut rng = Rng::with_seed(1);
    for (count, awkward) in SIZES.into_iter().flat_map(|count| [(count, false), (count, true)]) {
        let names: Vec<String> = (1..=rng.usize(1..6)).map(|at| format!("x{at}")).collect();
        let mut row = |_| names.iter().map(|_| any_value(&mut rng, awkward)).collect();
        let rows: Vec<Vec<Value>> = (0..count).map(&mut row).collect();
        for (form, document) in forms(&names, &rows, &mut rng) {
            let write = if rng.bool() { serde_json::to_vec } else { serde_json::to_vec_pretty };
            let table = decode_in_chunks(&write(&document).unwrap(), JSON, "", &mut rng).unwrap();
            assert_holds(&table, &names, &rows, form);
            if let Value::Array(records) = document {
                let lines: String = records.iter().map(|record| format!("{record}\n")).collect();
                let table =
                    decode_in_chunks(lines.as_bytes(), "application/x-ndjson", "", &mut rng);
                assert_holds(&table.unwrap(), &names, &rows, "lines");
            }
        }
    }
}

#[test]
fn a_damaged_body_is_malformed_exactly_when_serde_json_says_so() {
    let mut rng = Rng::with_seed(2);
    let names = ["x1".to_owned(), "x2".to_owned()];
    for _ in 0..150 {
        let mut row = |_| vec![any_value(&mut rng, true), any_value(&mut rng, false)];
        let rows: Vec<Vec<Value>> = (0..3).map(&mut row).collect();
        for (_, document) in forms(&names, &rows, &mut rng) {
            let mut body = document.to_string().into_bytes();
            let at = rng.usize(..body.len());
            match rng.u8(..3) {
                0 => body.truncate(at),
                1 => drop(body.remove(at)),
                _ => body[at] = b"[]{},:\"\\ 0-.e"[rng.usize(..13)],
            }
            // Bad UTF-8 and overflowing numbers fail only the requests that use their column.
            let Ok(text) = str::from_utf8(&body) else { continue };
            let expected = serde_json::from_str::<Value>(text).map_err(|error| error.to_string());
            match (decode_in_chunks(&body, JSON, "", &mut rng), expected) {
                (Ok(_), Err(error)) => assert!(error.contains("out of range"), "{text}: {error}"),
                (Err(error), Ok(_)) => assert_ne!(error.code, Code::MalformedBody, "{text}"),
                _ => {}
            }
        }
    }
}

#[test]
fn a_fault_in_a_late_block_has_its_row() {
    let mut rng = Rng::with_seed(3);
    for faulty in [1, 5957, 5958, 5959, 40_000, 59_999] {
        let row = |at| if at < faulty { "[1.25,2.5]" } else { "[1.25]" };
        let body = format!("{{\"x\":[{}]}}", (0..60_000).map(row).collect::<Vec<_>>().join(","));
        let error = decode_in_chunks(body.as_bytes(), JSON, "", &mut rng).unwrap_err();
        assert_eq!((error.code, error.row), (Code::InvalidTable, Some(faulty + 1)));
    }
}

#[test]
fn rows_and_keys_may_be_longer_than_a_block() {
    let long = "é".repeat(200_000);
    let rows: Vec<Vec<Value>> = (0..5).map(|at| vec![at.into(), long.as_str().into()]).collect();
    let mut rng = Rng::with_seed(4);
    let names = ["a".to_owned(), long.clone()];
    for (form, document) in forms(&names, &rows, &mut rng).into_iter().skip(1) {
        let table = decode_in_chunks(document.to_string().as_bytes(), JSON, "", &mut rng);
        assert_holds(&table.unwrap(), &names, &rows, form);
    }
}
