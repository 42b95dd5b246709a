//! Results as a plain table, for the formats that have one column for each value of a row.

use std::ops::Range;

use arrow_buffer::ScalarBuffer;

use super::value::Value;
use crate::error::{Code, name_of};
use crate::table::{Column, Levels, RowResults, Values};

/// Always present, so that the columns do not depend on the data and no line is ever empty.
const WARNING_COLUMN: &str = "warning";

pub(super) enum Series {
    Kept(Column),
    Numbers(ScalarBuffer<f64>),
    Labels(Levels),
    /// Few rows have any, so they are spelled out only for the rows at hand.
    Warnings(Vec<(Code, Vec<u32>)>),
}

impl Series {
    pub(super) fn values(&self, rows: Range<usize>) -> Box<dyn Iterator<Item = Value<'_>> + '_> {
        match self {
            Self::Kept(column) => Box::new(Value::kept(column, rows)),
            Self::Numbers(numbers) => Box::new(numbers[rows].iter().copied().map(Value::number)),
            Self::Labels(levels) => Box::new(rows.map(|row| Value::level(levels, row))),
            Self::Warnings(flagged) => {
                let (texts, codes) = warning_texts(flagged, rows);
                let text =
                    move |code: u32| Some(Value::Text(texts.get(code as usize)?.clone().into()));
                Box::new(codes.into_iter().map(move |code| text(code).unwrap_or(Value::Null)))
            }
        }
    }
}

pub(super) struct Flat {
    pub rows: usize,
    pub columns: Vec<(String, Series)>,
}

impl Flat {
    /// Writes a line for each row, whose values `write` is given with their column's position.
    pub(super) fn write_lines(
        &self,
        rows: Range<usize>,
        line_end: &[u8],
        out: &mut Vec<u8>,
        write: impl Fn(usize, Value, &mut Vec<u8>),
    ) {
        let mut columns: Vec<_> =
            self.columns.iter().map(|(_, series)| series.values(rows.clone())).collect();
        for _ in rows {
            for (position, values) in columns.iter_mut().enumerate() {
                write(position, values.next().unwrap_or(Value::Null), out);
            }
            out.extend_from_slice(line_end);
        }
    }
}

impl From<RowResults> for Flat {
    fn from(results: RowResults) -> Self {
        let mut columns = Vec::new();
        for field in results.fields {
            let name = field.column;
            match field.values {
                Values::Numbers(numbers) => {
                    columns.push((name.into(), Series::Numbers(numbers.into())))
                }
                Values::Labels(levels) => columns.push((name.into(), Series::Labels(levels))),
                Values::Lists(parts) | Values::Objects(parts) => {
                    let named = |(part, numbers): (_, Vec<f64>)| {
                        let name = if name.is_empty() { part } else { format!("{name}[{part}]") };
                        (name, Series::Numbers(numbers.into()))
                    };
                    columns.extend(parts.into_iter().map(named));
                }
            }
        }
        columns.push((WARNING_COLUMN.into(), Series::Warnings(results.flagged)));

        if !results.kept.is_empty() {
            let mut taken: foldhash::HashSet<String> =
                columns.iter().map(|(name, _)| name).cloned().collect();
            let kept = results.kept.into_iter().map(|column| {
                let mut name = column.name().to_owned();
                while !taken.insert(name.clone()) {
                    name.insert_str(0, "input_");
                }
                (name, Series::Kept(column))
            });
            columns = kept.chain(columns).collect();
        }
        Self { rows: results.rows, columns }
    }
}

/// Lists of warnings' codes with spaces between them, and the place of each of these rows' own.
pub(super) fn warning_texts(
    flagged: &[(Code, Vec<u32>)],
    rows: Range<usize>,
) -> (Vec<String>, Vec<u32>) {
    let mut texts: Vec<String> = Vec::new();
    let mut codes = vec![Levels::MISSING; rows.len()];
    for (code, all) in flagged {
        debug_assert!(all.is_sorted());
        let [start, end] =
            [rows.start, rows.end].map(|bound| all.partition_point(|&row| (row as usize) < bound));
        let name = name_of(code);
        let mut with_name = foldhash::HashMap::default();
        for place in all[start..end].iter().map(|&row| row as usize - rows.start) {
            let before = codes[place];
            codes[place] = *with_name.entry(before).or_insert_with(|| {
                texts.push(match texts.get(before as usize) {
                    Some(text) if text.split(' ').any(|earlier| earlier == name) => text.clone(),
                    Some(text) => format!("{text} {name}"),
                    None => name.clone(),
                });
                texts.len() as u32 - 1
            });
        }
    }
    (texts, codes)
}
