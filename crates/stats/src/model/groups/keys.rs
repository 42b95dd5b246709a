//! Which group a row is in, and which rows a group has.

use rayon::slice::ParallelSliceMut;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result, listed, quoted};
use crate::job::Job;
use crate::pass::RowList;
use crate::spec::refuse_first;
use crate::table::{CellRules, Label, LevelIndex, Levels, Table};
use crate::warning::{Warning, Warnings};

const MOST_GROUPS: usize = 1_000_000;
/// More columns than this are a mistake, and each costs a sort of the rows.
const MOST_COLUMNS: usize = 16;
/// A level's label, its text and its entries in the index.
const BYTES_PER_LEVEL: usize = 96;

/// A group's value in each column of `by`.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = GroupKey))]
#[cfg_attr(feature = "openapi", schema(value_type = std::collections::BTreeMap<String, Label>))]
pub struct Key(#[serde(serialize_with = "as_map")] pub Vec<(String, Label)>);

fn as_map<S: serde::Serializer>(pairs: &[(String, Label)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(name, label)| (name, label)))
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Keys {
    columns: Vec<(String, LevelIndex)>,
    /// For one group after another, a code for each column. The groups ascend.
    codes: Vec<u32>,
}

/// The rows of each group that has any. Groups and rows ascend.
pub(super) struct Partition {
    rows: Vec<u32>,
    /// Each group, with the end of its rows.
    ends: Vec<(u32, usize)>,
}

impl Keys {
    /// The combinations that these columns have, and each row's, or `Levels::MISSING`.
    pub fn learn(
        table: &Table,
        rules: &CellRules,
        warnings: &mut Warnings,
        job: &Job,
    ) -> Result<(Self, Vec<u32>)> {
        let by = table.keys();
        refuse_first([
            (by.is_empty(), "by needs at least one column."),
            (by.len() > MOST_COLUMNS, &format!("by takes at most {MOST_COLUMNS} columns.")),
            ((1..by.len()).any(|at| by[..at].contains(&by[at])), "by lists a column twice."),
        ])?;
        job.charge(table.rows() * (2 * size_of::<u32>() + size_of::<u64>()))?;
        let (mut keys, mut groups) = (Self { columns: Vec::new(), codes: Vec::new() }, Vec::new());
        for column in by.iter().map(|&position| &table.columns()[position]) {
            let Levels { labels, codes } = column.levels(rules, warnings)?;
            job.charge(labels.len() * BYTES_PER_LEVEL)?;
            if keys.columns.is_empty() {
                (keys.codes, groups) = ((0..labels.len() as u32).collect(), codes);
            } else {
                keys.divide(&mut groups, &codes, job)?;
            }
            keys.columns.push((column.name().to_owned(), labels.into()));
            keys.check_count().map_err(|error| error.in_column(column.name()))?;
        }
        Ok((keys, groups))
    }

    /// With these groups, whose codes ascend, in place of its own.
    pub fn with_groups<'a>(self, groups: impl Iterator<Item = &'a Vec<u32>>) -> Result<Self> {
        let keys = Self { codes: groups.flatten().copied().collect(), ..self };
        keys.check_count().map(|()| keys)
    }

    fn check_count(&self) -> Result<()> {
        if self.count() <= MOST_GROUPS {
            return Ok(());
        }
        let detail = format!(
            "by gives more than the limit of {MOST_GROUPS} groups. Send them in several requests."
        );
        Err(Error::new(Code::TooLarge, detail))
    }

    pub fn warn_of_rows_without_a_group(
        &self,
        ungrouped: RowList,
        rows: usize,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let names = listed(self.columns().map(|(name, _)| quoted(name)));
        if self.count() == 0 {
            let detail = format!("There is no group to fit: no row has a value for {names}.");
            return Err(Error::new(Code::NotEnoughData, detail));
        }
        if ungrouped.count == 0 {
            return Ok(());
        }
        let message = format!(
            "{} of {rows} rows have no group and were left out: they lack a value for {names}.",
            ungrouped.count
        );
        let columns = self.columns().map(|(name, _)| name.to_owned()).collect();
        warnings.fall_back(ungrouped.named_in(Warning::new(Code::RowsDropped, message, columns)))
    }

    /// Divides the groups further, by one more column's codes.
    fn divide(&mut self, groups: &mut [u32], codes: &[u32], job: &Job) -> Result<()> {
        let pair = |group: u32, code: u32| {
            (group.max(code) != Levels::MISSING).then_some(u64::from(group) << 32 | u64::from(code))
        };
        let pairs = groups.iter().zip(codes).filter_map(|(&group, &code)| pair(group, code));
        let mut pairs: Vec<u64> = pairs.collect();
        pairs.par_sort_unstable();
        pairs.dedup();
        job.charge(pairs.len() * (self.columns.len() + 1) * size_of::<u32>())?;
        for (group, &code) in groups.iter_mut().zip(codes) {
            let place = pair(*group, code).and_then(|pair| pairs.binary_search(&pair).ok());
            *group = place.map_or(Levels::MISSING, |place| place as u32);
        }
        let extended =
            |&pair: &u64| self.codes((pair >> 32) as usize).iter().copied().chain([pair as u32]);
        self.codes = pairs.iter().flat_map(extended).collect();
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.codes.len() / self.columns.len()
    }

    pub fn columns(&self) -> impl Iterator<Item = (&str, &[Label])> {
        self.columns.iter().map(|(name, levels)| (name.as_str(), levels.labels()))
    }

    pub fn codes(&self, group: usize) -> &[u32] {
        &self.codes[group * self.columns.len()..][..self.columns.len()]
    }

    pub fn labels(&self, group: usize) -> impl Iterator<Item = &Label> {
        self.columns().zip(self.codes(group)).map(|((_, labels), &code)| &labels[code as usize])
    }

    pub fn key(&self, group: usize) -> Key {
        let names = self.columns().map(|(name, _)| name.to_owned());
        Key(names.zip(self.labels(group).cloned()).collect())
    }

    /// As a message shows it: `sku "A1"`.
    pub fn name(&self, group: usize) -> String {
        let pair = |((name, _), label): ((&str, _), &Label)| {
            format!("{:.80} {}", name.escape_debug().to_string(), quoted(&label.to_string()))
        };
        self.columns().zip(self.labels(group)).map(pair).collect::<Vec<_>>().join(" and ")
    }

    /// The group with these codes, or else `Levels::MISSING` or `Levels::UNSEEN`.
    fn group(&self, codes: impl Iterator<Item = u32> + Clone) -> u32 {
        let greatest = codes.clone().max().unwrap_or(Levels::MISSING);
        if greatest >= Levels::UNSEEN {
            return greatest;
        }
        let (mut low, mut high) = (0, self.count());
        while low < high {
            let middle = low.midpoint(high);
            match self.codes(middle).iter().copied().cmp(codes.clone()) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return middle as u32,
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        Levels::UNSEEN
    }

    /// Each row's group, or `Levels::MISSING`, or `Levels::UNSEEN`.
    pub fn of_rows(&self, table: &Table, rules: &CellRules, job: &Job) -> Result<Vec<u32>> {
        job.charge(table.rows() * (self.columns.len() + 1) * size_of::<u32>())?;
        let read = |(name, levels): &(String, LevelIndex)| {
            let column = table.require(name).map_err(|error| {
                error.advised("The model has a fit for each group, so each row must say its own.")
            })?;
            levels.codes(column, rules)
        };
        if let [only] = &self.columns[..] {
            return read(only);
        }
        let codes = self.columns.iter().map(read).collect::<Result<Vec<_>>>()?;
        Ok((0..table.rows()).map(|row| self.group(codes.iter().map(|codes| codes[row]))).collect())
    }

    /// The group that the option `group` names.
    pub fn find(&self, values: &[String], rules: &CellRules) -> Result<usize> {
        // A query's list is split at commas, which a lone value may well hold.
        let joined = [values.join(",")];
        let values = if self.columns.len() == 1 { &joined } else { values };
        let names = || listed(self.columns().map(|(name, _)| quoted(name)));
        if values.len() != self.columns.len() {
            return Err(Error::invalid_option(format!(
                "group needs a value for each of {}.",
                names()
            )));
        }
        let codes = self.columns.iter().zip(values).map(|((_, levels), value)| {
            levels.find(value, rules).map_or(Levels::UNSEEN, |code| code as u32)
        });
        match self.group(codes) {
            Levels::UNSEEN => Err(Error::new(
                Code::UnseenLevel,
                format!(
                    "The model has no group with {} for {}. Its groups route lists them.",
                    listed(values.iter().map(|value| quoted(value))),
                    names()
                ),
            )),
            group => Ok(group as usize),
        }
    }

    pub fn is_sound(&self) -> bool {
        let width = self.columns.len();
        let is_known = |codes: &[u32]| {
            self.columns().zip(codes).all(|((_, labels), &code)| (code as usize) < labels.len())
        };
        (1..=MOST_COLUMNS).contains(&width)
            && self.codes.len().is_multiple_of(width)
            && self.codes.chunks(width).all(is_known)
            && self.codes.chunks(width).is_sorted_by(|a, b| a < b)
            // With one column, a level's code is its group.
            && (width > 1 || self.count() == self.columns[0].1.labels().len())
    }
}

impl Partition {
    /// `groups` has each row's. Those that are missing or unseen are left out.
    pub fn new(groups: &[u32], job: &Job) -> Result<Self> {
        job.charge(groups.len() * (2 * size_of::<u32>() + size_of::<(u32, usize)>()))?;
        let known = || (0..).zip(groups.iter().copied()).filter(|row| row.1 < Levels::UNSEEN);
        let count = known().map(|(_, group)| group + 1).max().unwrap_or(0) as usize;
        if count > groups.len() {
            // A few rows must not pay for a count of each of a million groups.
            let mut rows: Vec<u32> = known().map(|(row, _)| row).collect();
            rows.sort_by_key(|&row| groups[row as usize]);
            let mut end = 0;
            let ends =
                rows.chunk_by(|&a, &b| groups[a as usize] == groups[b as usize]).map(|run| {
                    end += run.len();
                    (groups[run[0] as usize], end)
                });
            return Ok(Self { ends: ends.collect(), rows });
        }
        let mut next = vec![0_u32; count];
        known().for_each(|(_, group)| next[group as usize] += 1);
        let (mut ends, mut end) = (Vec::new(), 0);
        for (group, size) in (0..).zip(&mut next).filter(|(_, size)| **size > 0) {
            let start = end;
            end += std::mem::replace(size, start);
            ends.push((group, end as usize));
        }
        let mut rows = vec![0; end as usize];
        for (row, group) in known() {
            rows[next[group as usize] as usize] = row;
            next[group as usize] += 1;
        }
        Ok(Self { ends, rows })
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// The group at this place, and its rows.
    pub fn part(&self, place: usize) -> (usize, &[u32]) {
        let start = place.checked_sub(1).map_or(0, |before| self.ends[before].1);
        let (group, end) = self.ends[place];
        (group as usize, &self.rows[start..end])
    }
}

/// The rows that have this code.
pub(super) fn rows_coded(groups: &[u32], code: u32) -> Vec<u32> {
    (0..).zip(groups).filter(|row| *row.1 == code).map(|row| row.0).collect()
}
