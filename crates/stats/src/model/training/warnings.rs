//! What a fit has to say about its terms.

use super::prepared::Prepared;
use crate::design::{CountLevels, FrameColumn, Subset};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::warning::{Warning, Warnings};

impl Prepared<'_> {
    /// A warning about these columns of the design. `message` is given their names.
    pub fn warning(
        &self,
        code: Code,
        columns: &[usize],
        message: impl Fn(&str) -> String,
    ) -> Warning {
        let all = self.encoding().column_names();
        let names = listed(columns.iter().map(|&column| quoted(&all[column])));
        Warning::new(code, message(&names), self.encoding().inputs_behind(columns))
    }

    pub fn note_imputation(&self, warnings: &mut Warnings) -> Result<()> {
        let mut filled = Vec::new();
        for (place, input) in self.encoding().inputs.iter().enumerate() {
            let Some(filling) = input.filling() else { continue };
            let pass = CountLevels { column: FrameColumn::Feature(place), subset: Subset::All };
            let count = self.data.frames.summarise(&pass)?.missing;
            let phrase = || format!("{} {count} (as {filling})", quoted(&input.name));
            filled.extend((count > 0).then(|| (input.name.as_str(), phrase())));
        }
        warnings.note_columns(Code::Imputed, filled.into_iter(), |counts| {
            format!("Missing cells were filled in: {counts}.")
        });
        Ok(())
    }

    pub fn warn_of_collinearity(&self, warnings: &mut Warnings) -> Result<()> {
        let (width, rows, dropped) =
            (self.basis.plain.width(), self.totals.rows(), self.collinear());
        if dropped.is_empty() {
            return Ok(());
        }
        if !self.basis.swamped.is_empty() {
            let Warning { code, message, columns, .. } =
                self.warning(Code::Collinear, &self.basis.swamped, |names| {
                    format!(
                        "{names} cannot be told from earlier terms, because a few rows have \
                         values that dwarf all the others. If those stand for missing cells, give \
                         them as na_values. Otherwise remove the rows, or take logarithms."
                    )
                });
            return Err(Error { column: columns.into_iter().next(), ..Error::new(code, message) });
        }
        let cause = if self.basis.width() == rows {
            format!(" {rows} rows cannot determine {width} coefficients without a penalty.")
        } else {
            String::new()
        };
        let others = if self.totals.absorbed > 0.0 { " and the absorbed effects" } else { "" };
        warnings.fall_back(self.warning(Code::Collinear, &dropped, |names| {
            format!(
                "These terms are constant or combinations of earlier ones{others}, and were left out: \
                 {names}.{cause}"
            )
        }))
    }
}
