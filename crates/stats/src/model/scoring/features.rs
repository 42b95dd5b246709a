//! Reads a batch's features, and sets apart the rows that they leave without a result.

use super::batch::Batch;
use super::flags::Finding;
use crate::design::{MOST_COEFFICIENTS, Source, Variable};
use crate::error::{Code, Result, listed, quoted};

impl Batch<'_> {
    /// `target` is a further column whose gaps leave a row without a result.
    pub fn features(&mut self, target: Option<&Variable>) -> Result<Source> {
        let encoding = &self.model.predictor.encoding;
        let read = encoding.read(self.table, &self.rules, self.job);
        let mut source =
            read.map_err(|error| self.table.lacks(&self.model.features).unwrap_or(error))?;
        let imputed =
            source.imputed.drain(..).filter(|(_, rows)| !rows.is_empty()).map(|(input, rows)| {
                let input = &encoding.inputs[input];
                let note = format!(" (as {})", input.filling().unwrap_or_default());
                Finding { column: input.name.clone(), rows, note }
            });
        self.flags.remark(Code::Imputed, "Missing cells were filled in", imputed.collect());
        let inputs = encoding.inputs.iter().map(|input| input.name.as_str()).zip(&source.variables);
        self.reject_missing(inputs.chain(target.map(|cells| (self.model.target(), cells))))?;
        self.reject_unseen(&source)?;
        self.reject_undefined(&source)?;
        Ok(source)
    }

    fn reject_unseen(&mut self, source: &Source) -> Result<()> {
        let encoding = &self.model.predictor.encoding;
        let mut unseen = Vec::new();
        for (input, cells) in encoding.inputs.iter().zip(&source.variables) {
            let rows = cells.unseen();
            if let Some(&first) = rows.first() {
                let sent = quoted(&self.table.require(&input.name)?.cell_text(first as usize));
                let known =
                    (0..input.level_count() as u32).map(|code| quoted(&input.level_name(code)));
                let note = match input.level_count() {
                    count @ MOST_COEFFICIENTS.. => {
                        format!(" ({sent}, where training had {count} others)")
                    }
                    _ => format!(" ({sent}, where training had {})", listed(known)),
                };
                unseen.push(Finding { column: input.name.clone(), rows, note });
            }
        }
        for cells in &encoding.cells {
            let [first, others @ ..] = &cells.inputs[..] else { continue };
            let others = listed(others.iter().map(|&input| quoted(&encoding.inputs[input].name)));
            let note = format!(" (in combination with {others})");
            unseen.push(Finding {
                column: encoding.inputs[*first].name.clone(),
                rows: cells.unseen(encoding, source),
                note,
            });
        }
        unseen.extend(self.unconnected(source));
        self.flags.reject(
            Code::UnseenLevel,
            "No result for a level that training did not see",
            unseen,
        )
    }

    fn reject_undefined(&mut self, source: &Source) -> Result<()> {
        let encoding = &self.model.predictor.encoding;
        let undefined = encoding.undefined(source).map(|(factor, mut rows)| {
            rows.retain(|row| self.flags.is_usable(*row));
            Finding {
                column: encoding.inputs[factor.inputs()[0]].name.clone(),
                rows,
                note: format!(" (for {})", factor.name(&encoding.inputs)),
            }
        });
        let undefined = undefined.collect();
        self.flags.reject(
            Code::InvalidValue,
            "No result where a term has no finite value",
            undefined,
        )
    }

    /// The rows whose absorbed levels lie in sets that training did not connect.
    fn unconnected(&self, source: &Source) -> Option<Finding> {
        let (encoding, absorbed) = (&self.model.predictor.encoding, &self.model.predictor.absorbed);
        let absorbed = absorbed.as_ref().filter(|absorbed| !absorbed.shifts.is_empty())?;
        let is_unconnected = |&row: &u32| absorbed.is_unconnected(encoding, source, row as usize);
        let mut names = self.model.absorbed_names();
        Some(Finding {
            column: names.next()?.to_owned(),
            rows: (0..source.rows as u32).filter(is_unconnected).collect(),
            note: format!(
                " (with a level of {} that no chain of training rows connects it to)",
                listed(names.map(quoted))
            ),
        })
    }

    /// Gaps in the columns with a role count too.
    pub fn reject_missing<'b>(
        &mut self,
        columns: impl Iterator<Item = (&'b str, &'b Variable)>,
    ) -> Result<()> {
        let finding = |(name, cells): (&str, &Variable)| {
            let rows = cells.missing();
            (!rows.is_empty()).then(|| Finding::new(name, rows))
        };
        // A computed role that has no value has been reported as that.
        let of_roles = self.roles.columns().filter_map(finding).map(|mut found| {
            found.rows.retain(|row| self.flags.is_usable(*row));
            found
        });
        let findings = columns.filter_map(finding).chain(of_roles).collect();
        let what = if self.model.imputes {
            "No result for a missing value that training taught no imputation for"
        } else {
            "No result for a missing value"
        };
        self.flags.reject(Code::MissingValue, what, findings)
    }
}
