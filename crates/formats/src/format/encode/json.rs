//! The JSON answer: one list for each kept column and each field.

use std::ops::Range;

use super::Layout;
use super::value::{Value, separated, write_json, write_key};
use crate::table::{RowResults, Values};

pub(super) struct Json<Id> {
    pub model: Id,
    pub results: RowResults,
}

impl<Id: AsRef<str>> Json<Id> {
    fn open(&self, pass: usize, out: &mut Vec<u8>) {
        let RowResults { heading, fields, kept, .. } = &self.results;
        if pass == 0 {
            out.extend_from_slice(b"{\"model\":");
            write_json(self.model.as_ref(), out);
            for (key, value) in heading {
                out.push(b',');
                write_key(key, out);
                write_json(value, out);
            }
        }
        out.push(b',');
        if pass == fields.len() {
            out.extend_from_slice(b"\"kept\":{");
        }
        let key = fields.get(pass).map_or_else(|| kept[pass - fields.len()].name(), |f| f.key);
        write_key(key, out);
        out.push(b'[');
    }

    fn close(&self, pass: usize, out: &mut Vec<u8>) {
        out.push(b']');
        if pass + 1 == self.results.fields.len() + self.results.kept.len() {
            if !self.results.kept.is_empty() {
                out.push(b'}');
            }
            out.extend_from_slice(b",\"warnings\":");
            write_json(&self.results.warnings, out);
            out.push(b'}');
        }
    }
}

impl<Id: AsRef<str>> Layout for Json<Id> {
    fn write(&self, pass: usize, rows: Range<usize>, out: &mut Vec<u8>) {
        let RowResults { fields, kept, .. } = &self.results;
        let is_last = rows.end == self.results.rows;
        match rows.start {
            0 => self.open(pass, out),
            _ => out.push(b','),
        }
        match fields.get(pass) {
            Some(field) => write_values(&field.values, rows, out),
            None => {
                let cells = Value::kept(&kept[pass - fields.len()], rows);
                separated(cells, out, |cell, out| cell.write_json(out));
            }
        }
        if is_last {
            self.close(pass, out);
        }
    }
}

fn write_values(values: &Values, rows: Range<usize>, out: &mut Vec<u8>) {
    match values {
        Values::Numbers(numbers) => {
            separated(&numbers[rows], out, |&number, out| Value::number(number).write_json(out));
        }
        Values::Labels(levels) => {
            separated(rows, out, |row, out| Value::level(levels, row).write_json(out));
        }
        Values::Lists(columns) => {
            separated(rows, out, |row, out| write_group(columns, row, *b"[]", |_, _| {}, out));
        }
        Values::Objects(columns) => {
            separated(rows, out, |row, out| write_group(columns, row, *b"{}", write_key, out));
        }
    }
}

/// One row's list or object, or null where it would hold nothing but nulls.
fn write_group(
    columns: &[(String, Vec<f64>)],
    row: usize,
    [opening, closing]: [u8; 2],
    write_name: impl Fn(&str, &mut Vec<u8>),
    out: &mut Vec<u8>,
) {
    if columns.iter().all(|(_, numbers)| numbers[row].is_nan()) {
        return Value::Null.write_json(out);
    }
    out.push(opening);
    separated(columns, out, |(name, numbers), out| {
        write_name(name, out);
        Value::number(numbers[row]).write_json(out);
    });
    out.push(closing);
}
