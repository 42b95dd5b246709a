//! From a table and options to a model: read, prepare, estimate, describe, validate.

pub mod data;
pub mod describe;
mod dispersion;
mod estimate;
mod folds;
pub mod prepared;
pub mod read;
pub mod spread;
pub mod suspects;
pub mod uncertainty;
pub mod validation;
mod warnings;

use indexmap::IndexSet;

use data::Data;
pub use validation::{CrossValidation, PathPoint};

use super::predictor::centred;
use super::{FitOptions, Model, Predictor};
use crate::design::{Subset, typical_inputs};
use crate::error::{Code, Error, Result};
use crate::job::{Job, Progress};
use crate::pass::Partitions;
use crate::spec::{Gaps, Spec};
use crate::table::{CellRules, Table};
use crate::warning::Warnings;

impl Model {
    pub fn train(
        table: &Table,
        mut options: FitOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Self> {
        let spec = Spec::parse(&mut options)?;
        if table.rows() == 0 {
            return Err(Error::new(Code::NotEnoughData, "The table has no rows."));
        }
        job.report(Progress { stage: "fit", done: 0, total: None });
        let mut warnings = Warnings::new(spec.strict);
        let (header, frame) = read::table(table, &spec, &rules, &mut warnings, job)?;
        let data = Data::new(&spec, header, Partitions::here(frame, job), &rules, &mut warnings)?;
        data.train(options, rules, warnings)
    }
}

impl Data<'_> {
    fn train(
        &self,
        options: FitOptions,
        rules: CellRules,
        mut warnings: Warnings,
    ) -> Result<Model> {
        let mut prepared = self.prepare(&self.frames, Subset::All)?;
        prepared.note_imputation(&mut warnings)?;
        prepared.warn_of_collinearity(&mut warnings)?;
        prepared.settle_theta(&mut warnings)?;

        // The folds come first only to choose alpha: the fit's own errors and warnings matter more.
        let search = validation::choose_alpha(&prepared, &mut warnings)?;
        let chosen = search.as_ref().and_then(|found| found.alpha);
        let estimate = estimate::run(&prepared, chosen, &mut warnings)?;
        let cross_validation = match search {
            Some(found) => Some(found),
            None => validation::run(&prepared, &[], &mut warnings)?,
        };
        let (basis, fit, encoding) = (&prepared.basis, &estimate.fit, prepared.encoding());
        let description = describe::run(&prepared, &estimate, &mut warnings)?;

        let is_kept =
            |place: usize| basis.kept.binary_search(&(place % basis.centres.len())).is_ok();
        let estimates = fit.plain.iter().enumerate();
        let estimates = estimates.map(|(place, value)| is_kept(place).then_some(value.high + 0.0));
        let ranges = prepared.survey_ranges(&mut warnings)?;
        let features: IndexSet<String> =
            encoding.inputs.iter().map(|input| input.name.clone()).collect();
        let computed_from = self.computed.iter().flat_map(|(_, computed)| &computed.inputs);
        let others = (self.role_columns.iter().chain([&self.target.name]))
            .chain(computed_from.map(|input| &input.name));
        let (centres, means) = (basis.centres.clone(), basis.means.clone());
        let alpha = chosen.or(options.alpha);
        let model = Model {
            options: FitOptions { alpha, ..options },
            method: estimate.method,
            alpha,
            rules,
            target: prepared.target().clone(),
            columns: features.iter().chain(others).cloned().collect(),
            features: features.into_iter().collect(),
            roles: self.spec.columns.roles.clone(),
            computed: self.computed.clone(),
            imputes: self.spec.columns.gaps == Gaps::Impute,
            ranges,
            typical: typical_inputs(
                &prepared.observations,
                &prepared.totals.heights,
                &encoding.inputs,
            )?,
            relation: prepared.relation(),
            predictor: Predictor::new(encoding.clone(), centres, means, centred(basis, fit)),
            estimates: estimates.collect(),
            confidence: self.spec.confidence,
            uncertainty: description.uncertainty,
            metrics: description.metrics,
            rows: self.rows,
            converged: fit.converged,
            iterations: fit.iterations,
            other_root: description.other_root,
            cross_validation,
            warnings: warnings.into_vec(),
        };
        if !model.is_finite() {
            return Err(Error::new(
                Code::InvalidValue,
                "The coefficients or their errors overflow. Rescale the columns whose values are \
                 extreme.",
            ));
        }
        Ok(model)
    }
}
