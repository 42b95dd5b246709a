//! From a table and options to a model: read, prepare, estimate, describe, validate.

mod absorb;
mod choice;
mod curve;
pub mod data;
pub mod describe;
mod dispersion;
mod estimate;
pub mod folds;
mod foresee;
pub mod nested;
pub mod prepared;
mod profile;
pub mod read;
mod resistant;
mod series;
mod solution;
pub mod spread;
pub mod suspects;
mod uncertainty;
pub mod validation;
mod warnings;
mod within;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use data::Data;
use prepared::Prepared;
use solution::Solution;
pub use validation::{CrossValidation, PathPoint};

use super::{FitOptions, Model, RowCounts};
use crate::design::{DigestRows, Subset, typical_inputs};
use crate::error::{Code, Error, Result};
use crate::inference::newey_west::default_lags;
use crate::job::{Job, Progress};
use crate::pass::Partitions;
use crate::spec::{CovarianceType, Gaps, Spec};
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
        Self::train_as(&spec, table, options, rules, job)
    }

    /// `spec` is what the options parse to.
    pub(crate) fn train_as(
        spec: &Spec,
        table: &Table,
        options: FitOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Self> {
        let mut warnings = Warnings::new(spec.strict);
        let (header, frame) = read::table(table, spec, &rules, &mut warnings, job)?;
        let data = Data::new(spec, header, Partitions::here(frame, job), &rules, &mut warnings)?;
        data.train(options, rules, warnings)
    }
}

impl Data<'_> {
    fn digest(&self) -> DigestRows {
        let roles = self.roles.iter().map(|(role, _)| *role);
        DigestRows::new(&self.labels, &self.outline.encoding.inputs, roles)
    }

    fn train(
        &self,
        options: FitOptions,
        rules: CellRules,
        mut warnings: Warnings,
    ) -> Result<Model> {
        let mut prepared = self.prepare(&self.frames, Subset::All)?;
        if !prepared.encoding().absorbed.is_empty() {
            let (estimate, description, absorbed) = absorb::run(&mut prepared, &mut warnings)?;
            let solution = Solution::linear(&prepared, &estimate, description);
            let mut model = prepared.model(solution, options, rules, warnings)?;
            model.predictor.absorbed = Some(absorbed);
            return Ok(model);
        }
        prepared.note_imputation(&mut warnings)?;
        if let Some(spec) = &self.spec.curve {
            let (solution, cross_validation) = curve::solve(&prepared, spec, &mut warnings)?;
            return Ok(Model {
                cross_validation,
                ..prepared.model(solution, options, rules, warnings)?
            });
        }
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
        let mut description = describe::run(&prepared, &estimate, &mut warnings)?;
        let known = &mut description.uncertainty;
        known.profiles = profile::run(&prepared, &estimate, known, &mut warnings)?;
        let options = FitOptions { alpha: chosen.or(options.alpha), ..options };
        let solution = Solution::linear(&prepared, &estimate, description);
        let model = prepared.model(solution, options, rules, warnings)?;
        Ok(Model { cross_validation, ..model })
    }
}

impl Prepared<'_> {
    fn model(
        &self,
        solution: Solution,
        options: FitOptions,
        rules: CellRules,
        mut warnings: Warnings,
    ) -> Result<Model> {
        let (data, encoding, description) = (self.data, self.encoding(), solution.description);
        let (digests, extents) = data.frames.summarise(&data.digest())?;
        let ranges = self.survey_ranges(extents, &mut warnings)?;
        let features: IndexSet<String, RandomState> =
            encoding.inputs.iter().map(|input| input.name.clone()).collect();
        let computed_from = data.computed.iter().flat_map(|(_, computed)| &computed.inputs);
        let others = (data.role_columns.iter().chain([&data.target.name]))
            .chain(computed_from.map(|input| &input.name));
        let is_hac = options.covariance == Some(CovarianceType::Hac);
        let lags = options.lags.or(is_hac.then(|| default_lags(self.totals.rows())));
        let model = Model {
            alpha: options.alpha,
            options: FitOptions { lags, ..options },
            method: solution.method,
            rules,
            target: self.target().clone(),
            columns: features.iter().chain(others).cloned().collect(),
            features: features.into_iter().collect(),
            roles: data.roles.clone(),
            computed: data.computed.clone(),
            imputes: data.spec.columns.gaps == Gaps::Impute,
            ranges,
            typical: typical_inputs(&self.observations, &self.totals.heights, &encoding.inputs)?,
            relation: solution.relation,
            predictor: solution.predictor,
            estimates: solution.estimates,
            confidence: data.spec.confidence,
            uncertainty: description.uncertainty,
            metrics: description.metrics,
            rows: RowCounts { used: self.totals.rows(), ..data.rows },
            digests: Some(digests),
            converged: solution.converged,
            iterations: solution.iterations,
            other_root: description.other_root,
            cross_validation: None,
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
