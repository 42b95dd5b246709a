//! Digests of the values that a fit uses.
//!
//! They are sums over rows, so neither the rows' order nor their partitions matter. They tell
//! tables apart that differ by accident, and are no proof against a forger.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Frame, FrameColumn, Input, InputKind, Role, Variable};
use crate::error::Result;
use crate::job::Job;
use crate::numeric::strip::{self, Strip};
use crate::numeric::{hash, kernels};
use crate::pass::{Extent, Merge, Pass, merged};
use crate::table::Label;

/// A strip of so many rows stays in the cache. Memory is slow to start on a shorter run.
const RUN_ROWS: usize = 2048;
/// Cells that a thread takes at once.
const TASK_CELLS: usize = 1 << 18;

/// JSON has it in hexadecimal, since many of its readers round large integers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Digest(u64);

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        format!("{:016x}", digest.0)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => String::from(*self).serialize(serializer),
            false => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return u64::deserialize(deserializer).map(Self);
        }
        let text = String::deserialize(deserializer)?;
        u64::from_str_radix(&text, 16).map(Self).map_err(de::Error::custom)
    }
}

impl Digest {
    /// Of these rows as those of the group with this name.
    pub fn within(self, group: &str) -> Self {
        Self(hash::finish_rows(&mut [self.0 ^ hash::of_text(group)]))
    }
}

impl Merge for Digest {
    fn merge(&mut self, later: Self) {
        self.0 = self.0.wrapping_add(later.0);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Digests {
    pub whole: Digest,
    /// Of the target with its weights, offsets and the like.
    pub outcomes: Digest,
    /// Of each input, with every value tied to its row's outcome.
    pub inputs: Vec<Digest>,
}

impl Merge for Digests {
    fn merge(&mut self, later: Self) {
        self.whole.merge(later.whole);
        self.outcomes.merge(later.outcomes);
        self.inputs.merge(later.inputs);
    }
}

#[derive(Serialize, Deserialize)]
struct Keyed {
    column: FrameColumn,
    /// Tells this column's values from the same ones in another.
    key: u64,
    /// What stands for each code. Where the labels are not known, the code itself does.
    levels: Vec<f64>,
}

impl Keyed {
    fn new(column: FrameColumn, name: &str, labels: &[Label]) -> Self {
        // A number is the same value whether it is fitted as a level or as a quantity.
        let value = |label: &Label| match Label::exact_numbers(std::slice::from_ref(label)) {
            Some(numbers) => numbers[0] + 0.0,
            None => f64::from_bits(hash::of_text(&label.to_string()) >> 2),
        };
        Self { column, key: hash::of_text(name), levels: labels.iter().map(value).collect() }
    }

    /// The column's own values where they lie together, and otherwise a copy in `values`.
    fn load<'a>(
        &self,
        frame: &'a Frame,
        places: Range<usize>,
        piece: &mut usize,
        values: &'a mut [f64],
    ) -> &'a [f64] {
        let (rows, cells) = (&frame.complete, frame.column(self.column));
        let Variable::Codes(codes) = cells else {
            if !cells.numbers().has_missing() {
                return rows.view(cells.numbers(), places, piece, values);
            }
            let spelled = |value: f64| if value.is_nan() { f64::NAN } else { value };
            rows.gather(cells.numbers(), places, values, spelled);
            return values;
        };
        for (value, place) in values.iter_mut().zip(places) {
            let code = codes[rows.index(place)];
            let unlabelled = if self.levels.is_empty() { code.into() } else { f64::NAN };
            *value = self.levels.get(code as usize).copied().unwrap_or(unlabelled);
        }
        values
    }
}

/// Of those columns that are numbers.
#[derive(Default, Serialize, Deserialize)]
pub struct Extents {
    pub inputs: Vec<Option<Extent>>,
    pub target: Option<Extent>,
}

impl Merge for Extents {
    fn merge(&mut self, later: Self) {
        self.inputs.merge(later.inputs);
        self.target.merge(later.target);
    }
}

/// The digests and the extents of the complete rows, since reading the columns from memory is most
/// of the cost of either.
#[derive(Serialize, Deserialize)]
pub struct DigestRows {
    target: Keyed,
    roles: Vec<Keyed>,
    inputs: Vec<Keyed>,
}

impl DigestRows {
    /// `labels` are those of the target, and `inputs` have the levels that the frames' codes name.
    pub fn new(labels: &[Label], inputs: &[Input], roles: impl Iterator<Item = Role>) -> Self {
        let input = |(place, input): (usize, &Input)| {
            let labels = match &input.kind {
                InputKind::Categorical { levels, .. } => &levels[..],
                InputKind::Numeric { .. } => &[],
            };
            Keyed::new(FrameColumn::Feature(place), &["input ", &input.name].concat(), labels)
        };
        Self {
            target: Keyed::new(FrameColumn::Target, "target", labels),
            roles: roles.map(|of| Keyed::new(FrameColumn::Role(of), of.option(), &[])).collect(),
            inputs: inputs.iter().enumerate().map(input).collect(),
        }
    }

    fn of_rows(&self, frame: &Frame, places: Range<usize>) -> (Digests, Extents) {
        let is_numeric = |of: &&Keyed| !matches!(frame.column(of.column), Variable::Codes(_));
        let is_outcome =
            |of: &&Keyed| is_numeric(of) && !matches!(of.column, FrameColumn::Role(Role::Time));
        let (count, height) = (self.inputs.len(), RUN_ROWS.min(places.len()));
        let mut digests = Digests { inputs: vec![Digest(0); count], ..Digests::default() };
        let (mut extents, mut piece) = (Extents { inputs: vec![None; count], target: None }, 0);
        let (mut room, mut outcomes, mut rows) =
            (vec![0.0; strip::WIDTH * height], vec![], vec![0; height]);
        for run in runs(frame, places) {
            let (room, rows) = (&mut room[..strip::WIDTH * run.len()], &mut rows[..run.len()]);
            let add = |part: &Keyed, rows: &mut [u64], room: &mut [f64], salts: &[u64]| {
                let values = part.load(frame, run.clone(), &mut 0, &mut room[..run.len()]);
                hash::add_cells(rows, &[(values, part.key)], salts);
                is_numeric(&part).then(|| kernels::extent(values).into())
            };
            rows.fill(0);
            outcomes.clear();
            outcomes.resize(run.len(), 0);
            for part in self.roles.iter().filter(is_outcome) {
                add(part, rows, room, &outcomes);
            }
            extents.target.merge(add(&self.target, rows, room, &outcomes));
            digests.outcomes.merge(Digest(hash::finish_rows(rows)));
            outcomes.copy_from_slice(rows);
            for (first, inputs) in (0..).step_by(strip::WIDTH).zip(self.inputs.chunks(strip::WIDTH))
            {
                let columns: Strip<_> = (inputs.iter())
                    .zip(room.chunks_mut(run.len()))
                    .map(|(input, room)| {
                        (input.load(frame, run.clone(), &mut piece, room), input.key)
                    })
                    .collect();
                let sums = hash::add_cells(rows, &columns, &outcomes);
                for (at, input) in inputs.iter().enumerate() {
                    digests.inputs[first + at].merge(Digest(sums[at]));
                    let extent = is_numeric(&input).then(|| kernels::extent(columns[at].0).into());
                    extents.inputs[first + at].merge(extent);
                }
            }
            // Clusters, folds and times leave the likelihood as it is, so they are no part of the outcome.
            for part in self.roles.iter().filter(|role| !is_outcome(role)) {
                add(part, rows, room, &outcomes);
            }
            digests.whole.merge(Digest(hash::finish_rows(rows)));
        }
        (digests, extents)
    }
}

/// These places in runs that end where the table's pieces do, so that few values are copied.
fn runs(frame: &Frame, mut places: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let numeric = frame.features.iter().find(|cells| !matches!(cells, Variable::Codes(_)));
    let mut piece = 0;
    std::iter::from_fn(move || {
        let start = places.next()?;
        let rest = |cells: &Variable| {
            cells.numbers().starting_at(frame.complete.index(start), &mut piece).len()
        };
        places.start = places.end.min(start + numeric.map_or(RUN_ROWS, rest).min(RUN_ROWS));
        Some(start..places.start)
    })
}

impl Pass for DigestRows {
    type Input = Frame;
    type Output = (Digests, Extents);

    fn run(&self, frame: &Frame, job: &Job) -> Result<Self::Output> {
        let rows = frame.complete.len();
        let each = TASK_CELLS.div_ceil(self.inputs.len() + 1).next_multiple_of(RUN_ROWS);
        let tasks = job.map(rows.div_ceil(each), |task| {
            Ok(self.of_rows(frame, task * each..rows.min((task + 1) * each)))
        })?;
        Ok(merged(tasks).unwrap_or_default())
    }
}
