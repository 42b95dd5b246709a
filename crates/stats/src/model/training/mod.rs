//! From a table and options to a model: read, prepare, estimate, describe, validate.

mod data;
mod describe;
mod estimate;
mod folds;
mod prepared;
mod suspects;
mod uncertainty;
mod validation;

use indexmap::IndexSet;

use data::Data;
pub use validation::{CrossValidation, PathPoint};

use super::predictor::centred;
use super::{FitOptions, Model, Predictor, RowCounts};
use crate::design::InputKind;
use crate::error::{Code, Error, Result};
use crate::job::{Job, Progress};
use crate::table::{CellRules, Table};
use crate::warning::Warnings;

impl Model {
    pub fn train(
        table: &Table,
        mut options: FitOptions,
        rules: CellRules,
        job: &Job,
    ) -> Result<Self> {
        options.check()?;
        job.report(Progress { stage: "fit", done: 0, total: None });
        let mut warnings = Warnings::new(options.strict.unwrap_or(false));
        let data = Data::read(table, &options, &rules, &mut warnings, job)?;
        let prepared = data.prepare(&data.rows, &data.offered)?;
        prepared.note_imputation(&mut warnings);
        prepared.warn_of_collinearity(&mut warnings)?;

        // The folds come first only to choose alpha: the fit's own errors and warnings matter more.
        let search = options
            .chooses_alpha()
            .then(|| validation::run(&data, &prepared, &mut warnings))
            .transpose()?;
        let alpha = search.iter().flatten().find_map(|found| found.alpha).or(options.alpha);
        let estimate = estimate::run(&prepared, alpha, &mut warnings)?;
        let cross_validation =
            search.map_or_else(|| validation::run(&data, &prepared, &mut warnings), Ok)?;
        let (basis, fit) = (&prepared.basis, &estimate.fit);
        let predictor =
            Predictor::new(prepared.encoding.clone(), basis.centres.clone(), centred(basis, fit));
        let description = describe::run(&prepared, &estimate, &predictor)?;
        prepared.warn_of_undetermined(&description.uncertainty.undetermined, &mut warnings);
        prepared.warn_of_clustered_levels(&mut warnings);

        let is_kept =
            |place: usize| basis.kept.binary_search(&(place % basis.centres.len())).is_ok();
        let estimates = fit
            .plain
            .iter()
            .enumerate()
            .map(|(place, value)| is_kept(place).then_some(value.high + 0.0))
            .collect();
        let inputs = &prepared.encoding.inputs;
        let ranges = job.map_cells(inputs.len(), inputs.len() * data.rows.len(), |input| {
            let is_numeric = matches!(inputs[input].kind, InputKind::Numeric { .. });
            Ok(is_numeric.then(|| data.rows.extent(prepared.source.variables[input].numbers())))
        })?;
        prepared.note_suspects(&ranges, &mut warnings);
        let features: IndexSet<String> = inputs.iter().map(|input| input.name.clone()).collect();
        let others =
            data.roles.columns().map(|(name, _)| name.to_owned()).chain([data.target.name.clone()]);
        let mut model = Self {
            method: estimate.method,
            relation: prepared.relation(),
            target: data.target.clone(),
            columns: features.iter().cloned().chain(others).collect(),
            features: features.into_iter().collect(),
            uncertainty: description.uncertainty,
            metrics: description.metrics,
            other_root: description.other_root,
            rows: RowCounts { received: table.rows(), used: data.rows.len() },
            converged: fit.converged,
            iterations: fit.iterations,
            warnings: warnings.into_vec(),
            options: FitOptions::default(),
            rules,
            ranges,
            predictor,
            estimates,
            cross_validation,
        };
        // The matrix has a row for each training row. That there was one is all that matters now.
        options.error_covariance.iter_mut().for_each(Vec::clear);
        model.options = FitOptions { alpha, ..options };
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
