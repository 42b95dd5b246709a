//! A training table's frames, with the rows that are complete enough to use and their response.

use serde::{Deserialize, Serialize};

use super::foresee;
use super::read::Header;
use crate::design::{Computed, CountLevels, Frame, FrameColumn, Outline, Role, Subset, reference};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::job::Job;
use crate::model::response::value_of;
use crate::model::{Response, RowCounts, Target};
use crate::pass::{Merge, Partitions, Pass, RowList};
use crate::spec::{Gaps, Spec};
use crate::table::{CellRules, Label, Levels};
use crate::warning::{Warning, Warnings};

pub(super) struct Data<'a> {
    pub spec: &'a Spec,
    pub frames: Partitions<'a, Frame>,
    pub outline: Outline,
    pub target: Target,
    /// What the frames' codes for the target stand for.
    pub labels: Vec<Label>,
    /// For each of those codes, its place among the response's labels.
    pub label_codes: Vec<u32>,
    /// Or its number, where the labels turned out to be proportions.
    pub proportions: Vec<f64>,
    pub roles: Vec<(Role, String)>,
    pub role_columns: Vec<String>,
    pub computed: Vec<(Role, Computed)>,
    pub rows: RowCounts,
}

impl<'a> Data<'a> {
    pub fn new(
        spec: &'a Spec,
        header: Header,
        frames: Partitions<'a, Frame>,
        rules: &CellRules,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        foresee::of_frames(&header, &frames)?;
        let rows = count_rows(spec, &header, &frames, warnings)?;
        let Header { outline, target: name, labels, roles, role_columns, computed, .. } = header;
        let counts =
            frames.summarise(&CountLevels { column: FrameColumn::Target, subset: Subset::All })?;
        let mut label_codes = vec![Levels::MISSING; labels.len()];
        counts.seen().zip(0..).for_each(|(old, new)| label_codes[old] = new);
        if header.is_referenced && label_codes[0] == Levels::MISSING {
            return Err(reference::without_rows(&name, &labels[0]));
        }
        let counted: Vec<_> =
            counts.seen().map(|code| (&labels[code], counts.rows[code])).collect();
        let response = Response::learn(&spec.response, &name, &counted, rules, warnings)?;
        let proportions =
            labels.iter().filter(|_| response.is_proportion()).map(value_of).collect();
        let target = Target {
            name,
            column_type: header.target_type,
            transform: header.transform,
            response,
            quantile: spec.estimator.quantile(),
        };
        Ok(Self {
            spec,
            frames,
            outline,
            target,
            labels,
            label_codes,
            proportions,
            roles,
            role_columns,
            computed,
            rows,
        })
    }
}

/// Counts the missing cells of these columns.
#[derive(Serialize, Deserialize)]
pub struct CountGaps(Vec<FrameColumn>);

#[derive(Serialize, Deserialize)]
pub struct GapCounts {
    received: usize,
    offered: usize,
    incomplete: RowList,
    /// Empty if no row is incomplete.
    by_column: Vec<usize>,
}

impl Merge for GapCounts {
    fn merge(&mut self, later: Self) {
        self.received += later.received;
        self.offered += later.offered;
        self.incomplete.merge(later.incomplete);
        self.by_column.merge(later.by_column);
    }
}

impl Pass for CountGaps {
    type Input = Frame;
    type Output = GapCounts;

    fn run(&self, frame: &Frame, _: &Job) -> Result<GapCounts> {
        let incomplete = frame.offered.outside(&frame.complete);
        let count = |&column: &FrameColumn| {
            let missing = frame.column(column).missing().into_iter();
            missing.filter(|&row| frame.offered.contains(row)).count()
        };
        Ok(GapCounts {
            received: frame.height,
            offered: frame.offered.len(),
            by_column: self.0.iter().filter(|_| !incomplete.is_empty()).map(count).collect(),
            incomplete: RowList::new(&incomplete, frame.height),
        })
    }
}

/// Warns of the incomplete rows, or refuses to lose so many.
fn count_rows(
    spec: &Spec,
    header: &Header,
    frames: &Partitions<Frame>,
    warnings: &mut Warnings,
) -> Result<RowCounts> {
    let policy = spec.columns.gaps;
    let inputs =
        header.outline.encoding.inputs.iter().enumerate().filter(|_| policy != Gaps::Impute);
    let roles = header.roles.iter().map(|(role, _)| FrameColumn::Role(*role));
    let (columns, names): (_, Vec<&String>) = inputs
        .map(|(place, input)| (FrameColumn::Feature(place), &input.name))
        .chain(roles.zip(&header.role_columns))
        .chain([(FrameColumn::Target, &header.target)])
        .unzip();
    let GapCounts { received, offered, incomplete, by_column } =
        frames.summarise(&CountGaps(columns))?;
    if offered == 0 {
        let detail = "Every row has a weight, a frequency, an exposure or trials of zero.";
        return Err(Error::new(Code::NotEnoughData, detail));
    }
    let rows = RowCounts { received, used: offered - incomplete.count };
    if incomplete.count == 0 {
        return Ok(rows);
    }
    let mut gaps: indexmap::IndexMap<_, _> =
        names.into_iter().zip(by_column).filter(|(_, count)| *count > 0).collect();
    gaps.sort_by(|_, a, _, b| b.cmp(a));
    let counts = listed(gaps.iter().map(|(name, count)| format!("{} {count}", quoted(name))));
    let facts = format!("{} of {offered} rows are incomplete", incomplete.count);
    let columns: Vec<String> = gaps.into_keys().cloned().collect();
    if rows.used == 0 || (policy == Gaps::DropFew && 2 * incomplete.count > offered) {
        let advice = match policy {
            Gaps::DropFew => {
                "Use missing=impute to fill the gaps, exclude those columns, or use missing=drop \
                 to fit the complete rows."
            }
            Gaps::Drop => "Use missing=impute to fill the gaps, or exclude those columns.",
            Gaps::Impute => "Only features can be imputed.",
        };
        let detail = format!("{facts}. Missing cells: {counts}. {advice}");
        return Err(Error::new(Code::NotEnoughData, detail).in_column(&columns[0]));
    }
    let message = format!("{facts} and were left out. Missing cells: {counts}.");
    let warning = incomplete.named_in(Warning::new(Code::RowsDropped, message, columns));
    // Dropping that was asked for is no fallback.
    if policy == Gaps::Drop {
        warnings.note(warning)
    } else {
        warnings.fall_back(warning)?
    }
    Ok(rows)
}
