//! One JSON record a line.

use std::ops::Range;

use super::Layout;
use super::flat::Flat;
use super::value::write_key;

pub(super) struct Ndjson {
    table: Flat,
    /// What stands before each column's value: `{"first":`, `,"second":`.
    keys: Vec<Vec<u8>>,
}

impl From<Flat> for Ndjson {
    fn from(table: Flat) -> Self {
        let keys = table.columns.iter().enumerate().map(|(position, (name, _))| {
            let mut key = vec![if position == 0 { b'{' } else { b',' }];
            write_key(name, &mut key);
            key
        });
        Self { keys: keys.collect(), table }
    }
}

impl Layout for Ndjson {
    fn write(&self, _pass: usize, rows: Range<usize>, out: &mut Vec<u8>) {
        self.table.write_lines(rows, b"}\n", out, |position, value, out| {
            out.extend_from_slice(&self.keys[position]);
            value.write_json(out);
        });
    }
}
