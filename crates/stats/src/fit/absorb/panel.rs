//! The rows' levels, sorted by the absorbed column that has the most.
//!
//! The rows of one of its levels are a group. Its effects are the groups' means, so only the other
//! columns' effects have to be searched for.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use crate::design::Rows;
use crate::error::Result;
use crate::job::{Job, Reservation};

/// Fewer rows than this are not worth handing to another thread.
const FEWEST_SEGMENT_ROWS: usize = 1 << 15;
/// Each segment sums over the other levels by itself, which must cost less than its rows do.
const ROWS_PER_LEVEL: usize = 8;
const MOST_SEGMENTS: usize = 32;

/// One absorbed column: each row's code, and how many levels there are. Each level has a row.
#[derive(Clone, Copy)]
pub struct Coded<'a> {
    pub codes: &'a [u32],
    pub levels: usize,
}

pub struct Panel {
    /// For each sorted row, its place before sorting.
    pub order: Vec<u32>,
    /// Each group's first row, and then the number of rows.
    pub starts: Vec<u32>,
    /// Row by row, the level in each of the other columns. Their levels are numbered together.
    pub others: Vec<u32>,
    /// Each of the other columns' part of that numbering, the largest first.
    pub spans: Vec<Range<usize>>,
    /// The places among the given columns of the groups' column, and then of the others.
    pub columns: Vec<usize>,
    /// Runs of groups that are fixed by the panel's shape, so no sum depends on the threads.
    segments: Vec<Range<usize>>,
    _memory: Reservation,
}

/// Some whole groups, and their rows.
pub struct Segment {
    pub groups: Range<usize>,
    pub rows: Range<usize>,
}

impl Panel {
    pub fn new(given: &[Coded], job: &Job) -> Result<Self> {
        let mut columns: Vec<usize> = (0..given.len()).collect();
        columns.sort_by_key(|&column| Reverse(given[column].levels));
        let Coded { codes, levels: groups } = given[columns[0]];
        let (rows, width) = (codes.len(), given.len() - 1);
        let _memory = job.reserve((rows * given.len() + 2 * groups) * size_of::<u32>())?;

        let mut starts = vec![0; groups + 1];
        codes.iter().for_each(|&code| starts[code as usize + 1] += 1);
        (0..groups).for_each(|group| starts[group + 1] += starts[group]);
        let (mut next, mut order) = (starts.clone(), vec![0; rows]);
        for (place, &code) in (0..).zip(codes) {
            order[next[code as usize] as usize] = place;
            next[code as usize] += 1;
        }

        let (mut others, mut spans, mut levels) = (vec![0; rows * width], Vec::new(), 0);
        for (place, column) in columns[1..].iter().map(|&column| given[column]).enumerate() {
            job.check()?;
            for (level, &row) in others[place..].iter_mut().step_by(width).zip(&order) {
                *level = levels as u32 + column.codes[row as usize];
            }
            spans.push(levels..levels + column.levels);
            levels += column.levels;
        }

        let least_rows = FEWEST_SEGMENT_ROWS.max(ROWS_PER_LEVEL * levels);
        let fewest = if rows < 2 * FEWEST_SEGMENT_ROWS { 1 } else { 2 };
        let count = 1 << (rows / least_rows).clamp(fewest, MOST_SEGMENTS).ilog2();
        let cut = |part: usize| starts.partition_point(|&row| (row as usize) < part * rows / count);
        let segments = (0..count).map(|part| cut(part)..cut(part + 1)).collect();
        Ok(Self { order, starts, others, spans, columns, segments, _memory })
    }

    pub fn height(&self) -> usize {
        self.order.len()
    }

    pub fn groups(&self) -> usize {
        self.starts.len() - 1
    }

    /// Of all the other columns together.
    pub fn other_levels(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }

    /// Effects are listed for the groups, and then for the other levels.
    pub fn levels(&self) -> usize {
        self.groups() + self.other_levels()
    }

    pub fn segment_count(&self) -> usize {
        self.segments.len()
    }

    #[inline(always)]
    pub fn rows_of(&self, group: usize) -> Range<usize> {
        self.starts[group] as usize..self.starts[group + 1] as usize
    }

    #[inline(always)]
    pub fn others_of(&self, row: usize) -> &[u32] {
        &self.others[row * self.spans.len()..][..self.spans.len()]
    }

    pub fn sorted(&self, values: &[f64]) -> Vec<f64> {
        self.order.iter().map(|&place| values[place as usize]).collect()
    }

    /// The inverse of `sorted`, for a panel of these `rows` of a table. Its other rows get zero.
    pub fn unsorted(&self, values: impl Iterator<Item = f64>, rows: &Rows) -> Vec<f64> {
        let mut all = vec![0.0; rows.index(rows.len() - 1) + 1];
        self.order.iter().zip(values).for_each(|(&at, value)| all[rows.index(at as usize)] = value);
        all
    }

    /// Calls `visit` with each of a segment's rows and the sum of its levels' effects.
    #[inline(always)]
    pub fn sum_effects(&self, at: &Segment, effects: &[f64], mut visit: impl FnMut(usize, f64)) {
        let of_others = &effects[self.groups()..];
        for group in at.groups.clone() {
            for row in self.rows_of(group) {
                let others = self.others_of(row).iter().map(|&level| of_others[level as usize]);
                visit(row, effects[group] + others.sum::<f64>());
            }
        }
    }

    /// A list of effects, as a list for each of the columns that were given.
    pub fn by_column<T: Clone>(&self, effects: &[T]) -> Vec<Vec<T>> {
        let (first, others) = effects.split_at(self.groups());
        let parts = [first].into_iter().chain(self.spans.iter().map(|span| &others[span.clone()]));
        let mut lists = vec![Vec::new(); self.columns.len()];
        self.columns.iter().zip(parts).for_each(|(&column, part)| lists[column] = part.to_vec());
        lists
    }

    fn segments(&self) -> impl Iterator<Item = Segment> {
        self.segments.iter().map(|groups| Segment {
            rows: self.starts[groups.start] as usize..self.starts[groups.end] as usize,
            groups: groups.clone(),
        })
    }

    /// Each segment's part of a slice that has an item for every row.
    pub fn split_rows<'a, T>(&self, mut all: &'a mut [T]) -> impl Iterator<Item = &'a mut [T]> {
        self.segments().filter_map(move |segment| all.split_off_mut(..segment.rows.len()))
    }

    /// The same for a slice that starts with an item for every group.
    pub fn split_groups<'a, T>(&self, mut all: &'a mut [T]) -> impl Iterator<Item = &'a mut [T]> {
        self.segments().filter_map(move |segment| all.split_off_mut(..segment.groups.len()))
    }

    /// Runs `task` on all workers for each segment, with its own one of `parts`.
    pub fn map<P: Send, T: Send>(
        &self,
        parts: impl Iterator<Item = P>,
        job: &Job,
        task: impl Fn(Segment, P) -> T + Sync,
    ) -> Result<Vec<T>> {
        let work: Vec<_> = self.segments().zip(parts).collect();
        let checked = |(segment, part)| job.check().map(|()| task(segment, part));
        match work.len() {
            1 => work.into_iter().map(checked).collect(),
            _ => work.into_par_iter().map(checked).collect(),
        }
    }
}
