//! Rows that lie where training had none.

use super::batch::Batch;
use super::flags::Finding;
use crate::design::Source;
use crate::error::{Code, Result, listed, quoted};
use crate::model::Relation;

impl Batch<'_> {
    pub fn remark_on_extrapolation(&mut self, source: &Source) -> Result<()> {
        let inputs = self.model.ranges.len();
        let cells = inputs * source.rows;
        let ranges =
            self.job.map_cells(inputs, cells, |input| Ok(self.left_range(source, input)))?;
        let mut findings: Vec<Finding> = ranges.into_iter().flatten().collect();
        if let Some(relation) = &self.model.relation {
            let mut broken = self.broken_relation(source, relation)?;
            // A constant feature that leaves its range breaks a relation too, which is no news.
            for told in findings.iter().filter(|told| relation.features.contains(&told.column)) {
                broken.rows.retain(|row| told.rows.binary_search(row).is_err());
            }
            findings.push(broken);
        }
        self.flags.remark(Code::Extrapolation, "Outside the training range", findings);
        Ok(())
    }

    fn left_range(&self, source: &Source, input: usize) -> Option<Finding> {
        let (least, greatest) = self.model.ranges[input]?;
        let rows = source.variables[input].numbers().rows_outside(least, greatest);
        let input = &self.model.inputs()[input];
        (!rows.is_empty()).then(|| Finding {
            column: input.name.clone(),
            rows,
            note: format!(" (from {} to {})", input.spell(least), input.spell(greatest)),
        })
    }

    /// The rows in which collinear terms part ways with those that they followed in training.
    fn broken_relation(&self, source: &Source, relation: &Relation) -> Result<Finding> {
        let sums = self
            .design(source)
            .map_rows(1, |block, sums| block.add_times(&relation.weights, sums))?;
        let is_broken = |row: &u32| {
            sums[0][*row as usize].abs() > relation.tolerance && self.flags.is_usable(*row)
        };
        let collinear = listed(relation.features.iter().map(|name| quoted(name)));
        Ok(Finding {
            column: relation.features[0].clone(),
            rows: (0..source.rows as u32).filter(is_broken).collect(),
            note: format!(
                " (training had {collinear} fixed by the other features, so the result rests on \
                 the order of the terms)"
            ),
        })
    }
}
