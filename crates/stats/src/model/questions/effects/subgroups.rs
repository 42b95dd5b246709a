//! The rows of each combination of some columns' values.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use crate::design::{Rows, Variable};
use crate::error::{Error, Result, quoted};
use crate::model::scoring::Batch;
use crate::table::{Label, Levels};

pub(super) type Key = IndexMap<String, Label>;

/// The columns of `by`: each one's name, labels and cells.
pub(super) struct Subgroups(Vec<(String, Vec<Label>, Variable)>);

impl Subgroups {
    /// A row without a value belongs to no subgroup, and is set apart.
    pub fn read(batch: &mut Batch, names: &[String]) -> Result<Self> {
        let mut columns: Vec<(String, _, _)> = Vec::new();
        for name in names {
            let column = batch.table.require(name)?;
            if columns.iter().any(|(known, ..)| known == column.name()) {
                return Err(Error::invalid_option(format!("by names {} twice.", quoted(name))));
            }
            batch.job.charge(2 * batch.table.rows() * size_of::<u32>())?;
            let Levels { labels, codes } =
                column.levels(&batch.rules, &mut batch.flags.warnings)?;
            columns.push((column.name().to_owned(), labels, Variable::Codes(codes.into())));
        }
        batch.reject_missing(columns.iter().map(|(name, _, cells)| (name.as_str(), cells)))?;
        Ok(Self(columns))
    }

    /// In the order of the levels. Without columns, all the rows are one subgroup.
    pub fn split(&self, rows: Rows, most: usize) -> Result<Vec<(Key, Rows)>> {
        let mut groups = vec![(Key::new(), rows)];
        for (name, labels, cells) in &self.0 {
            let (codes, mut finer) = (cells.codes(), Vec::new());
            for (key, rows) in groups {
                let mut parts = BTreeMap::<u32, Vec<u32>>::new();
                rows.iter().for_each(|row| parts.entry(codes[row]).or_default().push(row as u32));
                if finer.len() + parts.len() > most {
                    return Err(Error::invalid_option(format!(
                        "by makes more than {most} subgroups, which is the limit for so many \
                         effects. Use columns with fewer values, or name fewer features."
                    )));
                }
                finer.extend(parts.into_iter().map(|(code, rows)| {
                    let mut key = key.clone();
                    key.insert(name.clone(), labels[code as usize].clone());
                    (key, Rows::Only(rows))
                }));
            }
            groups = finer;
        }
        Ok(groups)
    }
}
