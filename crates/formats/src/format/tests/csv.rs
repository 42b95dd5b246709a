use csv_core::{QuoteStyle, Terminator, WriterBuilder};
use fastrand::Rng;

use super::{SIZES, any_float, awkward_text, decode_in_chunks};
use crate::error::Code;
use crate::table::Cell;

fn written(rows: &[Vec<String>], rng: &mut Rng) -> Vec<u8> {
    let mut writer = WriterBuilder::new()
        .delimiter(b",;\t|"[rng.usize(..4)])
        .terminator(
            [Terminator::CRLF, Terminator::Any(b'\n'), Terminator::Any(b'\r')][rng.usize(..3)],
        )
        .quote_style(if rng.bool() { QuoteStyle::Always } else { QuoteStyle::Necessary })
        .build();
    let (mut body, mut length) = (vec![0; 400 * rows.len()], 0);
    for row in rows {
        for (position, cell) in row.iter().enumerate() {
            if position > 0 {
                length += writer.delimiter(&mut body[length..]).1;
            }
            length += writer.field(cell.as_bytes(), &mut body[length..]).2;
        }
        length += writer.terminator(&mut body[length..]).1;
    }
    body.truncate(length);
    body
}

#[test]
fn a_file_holds_what_csv_core_wrote() {
    let mut rng = Rng::with_seed(1);
    for count in SIZES.repeat(4) {
        let mut rows = vec![["a", "text", "b", "gaps"].map(String::from).to_vec()];
        rows.extend((0..count).map(|_| {
            let gap = if rng.bool() { String::new() } else { rng.u8(..).to_string() };
            let (a, b) = (any_float(&mut rng), any_float(&mut rng));
            vec![format!("{a:?}"), awkward_text(&mut rng), format!("{b:e}"), gap]
        }));
        let table = decode_in_chunks(&written(&rows, &mut rng), "text/csv", "", &mut rng).unwrap();
        assert_eq!((table.rows(), table.columns().len()), (count, 4));
        for (position, column) in table.columns().iter().enumerate() {
            for (cell, row) in column.cells(0..count).zip(&rows[1..]) {
                match cell {
                    Cell::Number(value) => assert_eq!(row[position].parse(), Ok(value)),
                    other => assert_eq!(other.to_string(), row[position]),
                }
            }
        }
    }
}

#[test]
fn a_stray_quote_misleads_no_cut() {
    let body = format!("size,n\n5\" pipe,1\n{}", "\"a\nb\",2\n".repeat(100_000));
    let table = decode_in_chunks(body.as_bytes(), "text/csv", "", &mut Rng::with_seed(2)).unwrap();
    assert_eq!(table.rows(), 100_001);
    assert!(table.columns()[0].cells(1..100_001).all(|cell| cell == Cell::Text("a\nb")));
}

#[test]
fn a_fault_in_a_late_block_has_its_row() {
    for faulty in ["3", "1,2,3", "\"4,5"] {
        let good = "1.5,2.5\n\n".repeat(70_000);
        let body = format!("a,b\n{good}{faulty}\n{good}");
        let error = decode_in_chunks(body.as_bytes(), "text/csv", "", &mut Rng::with_seed(3));
        let error = error.unwrap_err();
        assert_eq!((error.code, error.row), (Code::MalformedBody, Some(70_001)), "{faulty}");
    }
}
