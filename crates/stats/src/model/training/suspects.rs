//! Numbers that were fitted as they were sent, but look like something other than measurements.

use super::prepared::Prepared;
use crate::design::{InputKind, Variable};
use crate::error::{Code, quoted};
use crate::table::{ColumnType, Numbers, whole_number};
use crate::warning::Warnings;

/// Nearer to zero, a negative code cannot be told from the low end of a count.
const GREATEST_NEGATIVE_CODE: f64 = -9.0;
const HIGH_CODES: [f64; 6] = [99.0, 999.0, 9_999.0, 99_999.0, 999_999.0, 9_999_999.0];
/// Enough of the other values to say how far apart they usually lie.
const SPACED_VALUES: usize = 100;
/// Fewer whole numbers may count up by design, as doses do.
const FEWEST_ID_ROWS: usize = 20;

impl Prepared<'_> {
    /// `ranges` has the least and greatest value of each numeric input.
    pub fn note_suspects(&self, ranges: &[Option<(f64, f64)>], warnings: &mut Warnings) {
        let (data, options) = (self.data, self.data.options);
        let inputs = self.encoding.inputs.iter().zip(data.frame.inputs()).zip(ranges);
        let features: Vec<_> = inputs
            .filter_map(|((input, (name, cells)), range)| match input.kind {
                InputKind::Numeric { column_type: ColumnType::Date(_), .. } => None,
                _ => range.map(|range| (name, cells.numbers(), range)),
            })
            .collect();
        let target = match &data.target_cells {
            Variable::Numbers(numbers) => {
                Some((data.target.name.as_str(), numbers, data.rows.extent(numbers)))
            }
            _ => None,
        };

        let codes = target.iter().chain(&features).filter_map(|&(name, numbers, range)| {
            let (code, count) = missing_code(numbers, range)?;
            Some((name, format!("{} has {code} in {count} rows", quoted(name))))
        });
        warnings.note_columns(Code::SuspectColumn, codes, |found| {
            format!(
                "{found}, far from the other values. It was fitted as a number. If it stands for \
                 a missing cell, give it as na_values."
            )
        });

        let is_default = options.features.is_none() && options.formula.is_none();
        if is_default && self.encoding.inputs.len() > 1 && self.source.rows >= FEWEST_ID_ROWS {
            let ids = features.iter().filter(|(_, numbers, _)| counts_rows(numbers));
            let ids = ids.map(|&(name, ..)| (name, quoted(name)));
            warnings.note_columns(Code::SuspectColumn, ids, |found| {
                format!(
                    "These look like row numbers, and were fitted as quantities: {found}. \
                     Leave them out with exclude, or name the features."
                )
            });
        }
    }
}

/// An extreme such as −200 or 999 that is repeated and stands alone, with how often it occurs.
fn missing_code(numbers: &Numbers, (least, greatest): (f64, f64)) -> Option<(f64, usize)> {
    let low = (least <= GREATEST_NEGATIVE_CODE && whole_number(least).is_some()).then_some(least);
    let high = HIGH_CODES.contains(&greatest).then_some(greatest);
    [low, high].into_iter().flatten().find_map(|code| {
        // As shares of the code, so that both ends are judged alike.
        let (mut count, mut farthest, mut nearest) = (0, f64::INFINITY, f64::NEG_INFINITY);
        let mut distinct = Vec::new();
        for share in numbers.iter().map(|value| value / code) {
            if share == 1.0 {
                count += 1;
            } else if share > 0.5 {
                return None;
            } else if !share.is_nan() {
                (farthest, nearest) = (farthest.min(share), nearest.max(share));
                if distinct.len() < SPACED_VALUES && !distinct.contains(&share) {
                    distinct.push(share);
                }
            }
        }
        let spacing = (nearest - farthest) / (distinct.len() as f64 - 1.0);
        (count > 1 && distinct.len() > 2 && 1.0 - nearest > 3.0 * spacing).then_some((code, count))
    })
}

fn counts_rows(numbers: &Numbers) -> bool {
    let mut counted = numbers.iter().zip(0..).map(|(value, row)| value - f64::from(row));
    counted
        .next()
        .is_some_and(|start| (start == 0.0 || start == 1.0) && counted.all(|s| s == start))
}
