//! CSV in which users' text stays text when a spreadsheet opens it.

use std::ops::Range;

use super::Layout;
use super::flat::Flat;
use super::value::{Value, separated};

/// What makes a spreadsheet read a cell as a formula, with the full-width forms of East Asian
/// locales.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// A spreadsheet set to another locale starts a new cell or line at these, quoted or not.
const CELL_BREAKS: [char; 4] = [';', '\t', '\r', '\n'];

pub(super) struct Csv(pub Flat);

impl Layout for Csv {
    fn write(&self, _pass: usize, rows: Range<usize>, out: &mut Vec<u8>) {
        if rows.start == 0 {
            separated(&self.0.columns, out, |(name, _), out| write_text(name, out));
            out.push(b'\n');
        }
        self.0.write_lines(rows, b"\n", out, |position, value, out| {
            if position > 0 {
                out.push(b',');
            }
            match value {
                Value::Null => {}
                Value::Text(text) => write_text(&text, out),
                plain => plain.write_json(out),
            }
        });
    }
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    let is_special = |character| matches!(character, ',' | '"') || CELL_BREAKS.contains(&character);
    if !text.contains(is_special) {
        return write_defused(text, out);
    }
    out.push(b'"');
    for part in text.replace('"', "\"\"").split_inclusive(CELL_BREAKS) {
        write_defused(part, out);
    }
    out.push(b'"');
}

/// Puts an apostrophe before a formula. A signed number is not one.
fn write_defused(text: &str, out: &mut Vec<u8>) {
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '"');
    let is_number = || start.trim_end().parse().is_ok_and(f64::is_finite);
    if start.starts_with(FORMULA_STARTS) && !is_number() {
        out.push(b'\'');
    }
    out.extend_from_slice(text.as_bytes());
}
