//! Some training rows, encoded and in a basis: everything that a fit to them needs.

use indexmap::IndexSet;

use super::data::Data;
use crate::design::{
    Basis, Design, Encoding, Input, InputKind, Layout, MOST_COEFFICIENTS, Purpose, Rows, Source,
};
use crate::error::{Code, Error, Result, listed, quoted};
use crate::family::Family;
use crate::fit::Problem;
use crate::job::Reservation;
use crate::metrics::Outcomes;
use crate::model::roles::Role;
use crate::model::{Missing, Relation};
use crate::numeric::kernels;
use crate::table::same_name;
use crate::warning::{Warning, Warnings};

/// Square matrices over the coefficients that are alive at once: Gram matrices, factors, roots.
const MATRICES: usize = 9;
/// Sums of the squares of such numbers, and their rounding errors, stay within a double's range.
const TARGET_SIZES: std::ops::RangeInclusive<f64> = 1e-120..=1e140;

pub(super) struct Prepared<'a> {
    pub data: &'a Data<'a>,
    pub rows: &'a Rows,
    pub encoding: Encoding,
    pub source: Source,
    layout: Layout,
    pub basis: Basis,
    pub sample: Sample,
    _matrices: Reservation,
}

/// What is known of each of some rows besides its features.
pub(super) struct Sample {
    pub response: Vec<f64>,
    pub weights: Option<Vec<f64>>,
    pub frequency: Option<Vec<f64>>,
    pub offset: Option<Vec<f64>>,
    /// A linear fit's response less its offset.
    remainder: Option<Vec<f64>>,
}

impl Sample {
    pub fn outcomes(&self) -> Outcomes<'_> {
        Outcomes { response: &self.response, weights: self.weights.as_deref() }
    }

    /// The number of rows that these stand for.
    pub fn observations(&self) -> f64 {
        self.frequency.as_deref().map_or(self.response.len() as f64, kernels::sum)
    }

    fn fitted_response(&self) -> &[f64] {
        self.remainder.as_ref().unwrap_or(&self.response)
    }
}

impl<'a> Data<'a> {
    pub fn sample(&self, rows: &Rows) -> Result<Sample> {
        let (response, offset) = (
            self.target.responses(&self.target_cells, rows)?,
            self.roles.values(Role::Offset, rows),
        );
        let subtract =
            |offset: &Vec<f64>| response.iter().zip(offset).map(|(y, offset)| y - offset).collect();
        let remainder = offset.as_ref().filter(|_| self.family() == Family::Gaussian).map(subtract);
        Ok(Sample {
            weights: self.roles.weights(rows),
            frequency: self.roles.values(Role::Frequency, rows),
            response,
            offset,
            remainder,
        })
    }

    /// The encoding that these rows teach, and the whole table under it.
    pub fn encode(&self, rows: &Rows, offered: &Rows) -> Result<(Encoding, Source)> {
        let impute = self.options.missing == Some(Missing::Impute);
        let (encoding, source) = self.frame.learn(
            (rows, offered),
            self.roles.numbers(Role::Frequency),
            impute,
            self.job,
        )?;
        let is_unfilled =
            |kind: &InputKind| impute && matches!(kind, InputKind::Numeric { fill: None, .. });
        if let Some(input) = encoding.inputs.iter().find(|input| is_unfilled(&input.kind)) {
            let detail = format!(
                "The column {} has no value to impute from in the rows that are fitted.",
                quoted(&input.name)
            );
            return Err(Error::new(Code::NotEnoughData, detail).in_column(&input.name));
        }
        for (factor, undefined) in encoding.undefined(&source) {
            if let Some(row) =
                undefined.into_iter().find(|&row| rows.contains(row)).map(|row| row as usize)
            {
                let (input, term) = (factor.inputs()[0], factor.name(&encoding.inputs));
                let (name, value) = (
                    &encoding.inputs[input].name,
                    source.variables[input].numbers().iter().nth(row).unwrap_or(f64::NAN),
                );
                let detail = format!(
                    "{term} has no finite value in row {}, where {} is {value}. Change the term \
                     or remove the row.",
                    row + 1,
                    quoted(name)
                );
                return Err(Error::new(Code::InvalidValue, detail).at_row(row).in_column(name));
            }
        }
        Ok((encoding, source))
    }

    pub fn prepare(&'a self, rows: &'a Rows, offered: &Rows) -> Result<Prepared<'a>> {
        let (encoding, source) = self.encode(rows, offered)?;
        let size = encoding.width() * self.family().scores();
        if size > MOST_COEFFICIENTS {
            let detail = format!(
                "With its classes the model would have {size} coefficients, more than the limit \
                 of {MOST_COEFFICIENTS}. Use fewer terms."
            );
            return Err(Error::new(Code::TooManyTerms, detail));
        }
        let (layout, sample) = (Layout::plain(&encoding), self.sample(rows)?);
        let largest = kernels::largest(sample.fitted_response());
        if largest != 0.0 && !TARGET_SIZES.contains(&largest) {
            let detail = format!(
                "The target's largest value is {largest:e}, whose square a double cannot hold. \
                 Rescale it."
            );
            return Err(Error::new(Code::InvalidValue, detail).in_column(&self.target.name));
        }
        let design = Design::new(&source, rows, &layout, self.job);
        let purpose = self
            .options
            .penalty()
            .map_or(Purpose::Solve, |penalty| penalty.purpose(design, encoding.intercept));
        let side = if purpose == Purpose::Rotate {
            (rows.len() + 1) * self.family().scores()
        } else {
            size
        };
        let _matrices = self.job.reserve(MATRICES * side * side * size_of::<f64>())?;
        let basis = Basis::learn(
            design,
            encoding.intercept,
            sample.weights.as_deref(),
            sample.fitted_response(),
            purpose,
        )?;
        Ok(Prepared { data: self, rows, encoding, source, layout, basis, sample, _matrices })
    }
}

impl Prepared<'_> {
    pub fn problem(&self) -> Problem<'_> {
        Problem {
            plain: Design::new(&self.source, self.rows, &self.layout, self.data.job),
            basis: &self.basis,
            family: self.data.family(),
            response: self.sample.fitted_response(),
            weights: self.sample.weights.as_deref(),
            offset: self.sample.offset.as_deref().filter(|_| self.sample.remainder.is_none()),
        }
    }

    /// A warning about these columns of the design. `message` is given their names.
    pub fn warning(
        &self,
        code: Code,
        columns: &[usize],
        message: impl Fn(&str) -> String,
    ) -> Warning {
        let all = self.encoding.columns();
        let names = listed(columns.iter().map(|&column| quoted(&all[column].name)));
        Warning::new(code, message(&names), self.encoding.inputs_behind(columns))
    }

    fn collinear(&self) -> Vec<usize> {
        (0..self.layout.width())
            .filter(|column| self.basis.kept.binary_search(column).is_err())
            .collect()
    }

    pub fn relation(&self) -> Option<Relation> {
        let found = self.basis.relation.as_ref()?;
        let (weights, features) =
            (self.basis.to_centred(&found.weights), self.encoding.inputs_behind(&self.collinear()));
        weights.iter().all(|weight| weight.is_finite()).then_some(Relation {
            weights,
            tolerance: found.tolerance,
            features,
        })
    }

    pub fn warn_of_undetermined(&self, coefficients: &[usize], warnings: &mut Warnings) {
        let columns: IndexSet<usize> =
            coefficients.iter().map(|place| place % self.layout.width()).collect();
        if !columns.is_empty() {
            warnings.note(self.warning(Code::NotEnoughData, &Vec::from_iter(columns), |names| {
                format!(
                    "These terms rest on one row or one cluster each, which they fit exactly, so \
                     they have no robust errors: {names}."
                )
            }));
        }
    }

    pub fn note_imputation(&self, warnings: &mut Warnings) {
        let inputs = self.encoding.inputs.iter().zip(self.data.frame.inputs());
        let filled = inputs.filter_map(|(input, (name, cells))| {
            let filling = input.filling()?;
            let count = cells.missing().into_iter().filter(|&row| self.rows.contains(row)).count();
            (count > 0).then(|| (name, format!("{} {count} (as {filling})", quoted(name))))
        });
        warnings.note_columns(Code::Imputed, filled, |counts| {
            format!("Missing cells were filled in: {counts}.")
        });
    }

    /// A level that is one whole cluster has residuals that sum to zero, so the sandwich sees none
    /// of its error.
    pub fn warn_of_clustered_levels(&self, warnings: &mut Warnings) {
        let Some(cluster) = &self.data.options.cluster else { return };
        let is_cluster =
            |input: &&Input| input.level_count() > 0 && same_name(&input.name, cluster);
        if let Some(Input { name, .. }) = self.encoding.inputs.iter().find(is_cluster) {
            let message = format!(
                "Each level of {} is one cluster, so the errors and tests of those levels and of \
                 the intercept are far too small. Read only those of the other terms.",
                quoted(name)
            );
            warnings.note(Warning::new(Code::NotEnoughData, message, vec![name.clone()]));
        }
    }

    pub fn warn_of_collinearity(&self, warnings: &mut Warnings) -> Result<()> {
        let (width, rows, dropped) = (self.layout.width(), self.rows.len(), self.collinear());
        if dropped.is_empty() {
            return Ok(());
        }
        let cause = if self.basis.width() == rows {
            format!(" {rows} rows cannot determine {width} coefficients without a penalty.")
        } else {
            String::new()
        };
        warnings.fall_back(self.warning(Code::Collinear, &dropped, |names| {
            format!(
                "These terms are constant or combinations of earlier ones, and were left out: \
                 {names}.{cause}"
            )
        }))
    }
}
