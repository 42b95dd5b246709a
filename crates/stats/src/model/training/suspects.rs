//! Numbers that were fitted as they were sent, but look like something other than measurements.

use serde::{Deserialize, Serialize};

use super::prepared::Prepared;
use crate::design::{Extents, Frame, FrameColumn, Input, InputKind, Terms};
use crate::error::{Code, Result, quoted};
use crate::job::Job;
use crate::pass::{Extent, Merge, Pass};
use crate::table::{ColumnType, whole_number};
use crate::warning::Warnings;

/// Nearer to zero, a negative code cannot be told from the low end of a count.
const GREATEST_NEGATIVE_CODE: f64 = -9.0;
const HIGH_CODES: [f64; 6] = [99.0, 999.0, 9_999.0, 99_999.0, 999_999.0, 9_999_999.0];
/// Enough of the other values to say how far apart they usually lie.
const SPACED_VALUES: usize = 100;
/// Fewer whole numbers may count up by design, as doses do.
const FEWEST_NUMBERED_ROWS: usize = 20;

impl Prepared<'_> {
    /// The least and the greatest value of each numeric input. Notes the columns that look wrong.
    pub fn survey_ranges(
        &self,
        Extents { inputs: extents, target }: Extents,
        warnings: &mut Warnings,
    ) -> Result<Vec<Option<(f64, f64)>>> {
        let (data, inputs) = (self.data, &self.encoding().inputs);
        let target = target.map(|extent| (data.target.name.as_str(), FrameColumn::Target, extent));
        let ranged = |place: usize| {
            Some((inputs[place].name.as_str(), FrameColumn::Feature(place), extents[place]?))
        };
        let features: Vec<_> = quantities(inputs).filter_map(ranged).collect();

        let mut codes = Vec::new();
        for &(name, column, Extent { least, greatest }) in target.iter().chain(&features) {
            let is_low = least <= GREATEST_NEGATIVE_CODE && whole_number(least).is_some();
            let extremes =
                [is_low.then_some(least), HIGH_CODES.contains(&greatest).then_some(greatest)];
            for code in extremes.into_iter().flatten() {
                if let Some(count) = data.frames.summarise(&TallyCode { column, code })?.isolated()
                {
                    codes.push((name, format!("{} has {code} in {count} rows", quoted(name))));
                    break;
                }
            }
        }
        warnings.note_columns(Code::SuspectColumn, codes.into_iter(), |found| {
            format!(
                "{found}, far from the other values. It was fitted as a number. If it stands for \
                 a missing cell, give it as na_values."
            )
        });

        let is_default = matches!(data.spec.columns.terms, Terms::AllBut { .. });
        if is_default && inputs.len() > 1 && data.rows.received >= FEWEST_NUMBERED_ROWS {
            let counters = data.frames.summarise(&FindCounters::among(inputs))?;
            let counters = counters.into_iter().zip(quantities(inputs));
            let ids = counters.filter(|(counter, _)| matches!(counter.first, Some(0.0 | 1.0)));
            let ids = ids.map(|(_, at)| (inputs[at].name.as_str(), quoted(&inputs[at].name)));
            warnings.note_columns(Code::SuspectColumn, ids, |found| {
                format!(
                    "These look like row numbers, and were fitted as quantities: {found}. \
                     Leave them out with exclude, or name the features."
                )
            });
        }
        Ok(extents.into_iter().map(|extent| extent.map(|at| (at.least, at.greatest))).collect())
    }
}

/// The places of the inputs that are numbers, and not dates.
fn quantities(inputs: &[Input]) -> impl Iterator<Item = usize> {
    (0..inputs.len()).filter(|&place| match &inputs[place].kind {
        InputKind::Numeric { column_type, .. } => !matches!(column_type, ColumnType::Date(_)),
        InputKind::Categorical { .. } => false,
    })
}

/// Looks at whether an extreme such as −200 or 999 is repeated and stands alone.
#[derive(Serialize, Deserialize)]
pub struct TallyCode {
    column: FrameColumn,
    code: f64,
}

/// The other values are held as shares of the code, so that both ends are judged alike.
#[derive(Serialize, Deserialize)]
pub struct CodeTally {
    count: usize,
    others: Extent,
    distinct: Vec<f64>,
}

impl CodeTally {
    fn add_distinct(&mut self, share: f64) {
        if self.distinct.len() < SPACED_VALUES && !self.distinct.contains(&share) {
            self.distinct.push(share);
        }
    }

    fn has_neighbour(&self) -> bool {
        self.others.greatest > 0.5
    }

    /// How often the code occurs, if it stands alone.
    fn isolated(&self) -> Option<usize> {
        let Extent { least: farthest, greatest: nearest } = self.others;
        let spacing = (nearest - farthest) / (self.distinct.len() as f64 - 1.0);
        let is_apart = !self.has_neighbour() && 1.0 - nearest > 3.0 * spacing;
        (self.count > 1 && self.distinct.len() > 2 && is_apart).then_some(self.count)
    }
}

impl Merge for CodeTally {
    fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.others.merge(later.others);
        later.distinct.into_iter().for_each(|share| self.add_distinct(share));
    }
}

impl Pass for TallyCode {
    type Input = Frame;
    type Output = CodeTally;

    fn run(&self, frame: &Frame, _: &Job) -> Result<CodeTally> {
        let mut tally = CodeTally { count: 0, others: Extent::EMPTY, distinct: Vec::new() };
        for share in frame.column(self.column).numbers().iter().map(|value| value / self.code) {
            if share == 1.0 {
                tally.count += 1;
            } else if !share.is_nan() {
                tally.others.merge(Extent::at(share));
                tally.add_distinct(share);
            }
            if tally.has_neighbour() {
                break;
            }
        }
        Ok(tally)
    }
}

/// Looks at whether each of these columns rises by one from row to row.
#[derive(Serialize, Deserialize)]
pub struct FindCounters(Vec<FrameColumn>);

impl FindCounters {
    pub(super) fn among(inputs: &[Input]) -> Self {
        Self(quantities(inputs).map(FrameColumn::Feature).collect())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Counter {
    /// The value that it counts from, if it does.
    first: Option<f64>,
    rows: usize,
}

impl Merge for Counter {
    fn merge(&mut self, later: Self) {
        if self.rows == 0 {
            self.first = later.first;
        } else if later.rows > 0 {
            self.first = self.first.filter(|first| later.first == Some(first + self.rows as f64));
        }
        self.rows += later.rows;
    }
}

impl Pass for FindCounters {
    type Input = Frame;
    type Output = Vec<Counter>;

    fn run(&self, frame: &Frame, _: &Job) -> Result<Vec<Counter>> {
        let counter = |&column: &FrameColumn| {
            let numbers = frame.column(column).numbers().iter().zip(0..);
            let mut starts = numbers.map(|(value, row)| value - f64::from(row));
            let first = starts.next().filter(|first| starts.all(|start| start == *first));
            Counter { first, rows: frame.height }
        };
        Ok(self.0.iter().map(counter).collect())
    }
}
