//! Any text can be read as numbers, dates or levels, and a column finds its own levels again.
#![no_main]

use regressd_table::job::Job;
use regressd_table::table::{Cell, CellRules, ColumnBuilder, ColumnType, Reading};
use regressd_table::warning::Warnings;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (date_format, cells) = text.split_once('\t').map_or((None, text), |(a, b)| (Some(a), b));
    let rules = CellRules { date_format: date_format.map(Into::into), ..CellRules::default() };
    let job = Job::default();
    let mut builder = ColumnBuilder::new("a", &job);
    cells.split('\n').try_for_each(|cell| builder.push(Cell::Text(cell))).unwrap();
    let column = builder.finish().unwrap();

    if let Ok(Reading::Numbers(kind, numbers)) = column.read(&rules) {
        assert!(numbers.len() == column.rows() && !numbers.iter().any(f64::is_infinite));
        let again = column.numbers(&kind, &rules).unwrap();
        assert!(numbers.iter().map(f64::to_bits).eq(again.iter().map(f64::to_bits)));
    }
    for kind in [ColumnType::Number, ColumnType::Boolean, ColumnType::Date(Default::default())] {
        let _ = column.numbers(&kind, &rules);
    }
    if let Ok(levels) = column.levels(&rules, &mut Warnings::new(false)) {
        assert_eq!(column.codes(&levels.labels, &rules).unwrap(), levels.codes);
    }
});
