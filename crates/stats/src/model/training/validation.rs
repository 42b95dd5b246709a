//! Cross-validation. Each fold learns its own levels, medians and scaling, as a new fit would.

use serde::{Deserialize, Serialize};

use super::data::Data;
use super::estimate;
use super::folds::Folds;
use super::prepared::Prepared;
use crate::design::{Design, Encoding, Merge, Rows, Source};
use crate::error::{Code, Error, Result, quoted};
use crate::job::Progress;
use crate::metrics::Metrics;
use crate::model::Predictor;
use crate::model::predictor::centred;
use crate::model::scoring::Judge;
use crate::numeric::{defined, kernels};
use crate::warning::{Warning, Warnings};

/// How the model does on rows that it was not fitted to.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CrossValidation {
    pub folds: usize,
    /// The rows that were scored.
    pub rows: usize,
    /// Of the pooled out-of-fold predictions.
    pub metrics: Metrics,
    /// The one with the least loss, when it was not given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alpha: Option<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<PathPoint>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PathPoint {
    pub alpha: f64,
    /// The mean out-of-fold loss: half the squared error, or the negative log-likelihood.
    pub loss: Option<f64>,
}

/// One fold's fits: one for each alpha, or just one.
struct Fitted {
    centres: Vec<f64>,
    candidates: Vec<Vec<f64>>,
    /// Each candidate's summed loss on the held-out rows, when there is a choice.
    losses: Vec<f64>,
    is_separated: bool,
}

pub(super) fn run(
    data: &Data,
    whole: &Prepared,
    warnings: &mut Warnings,
) -> Result<Option<CrossValidation>> {
    let Some(folds) = Folds::deal(whole)? else { return Ok(None) };
    let to_choose = data.options.penalty().filter(|_| data.options.chooses_alpha());
    let alphas =
        to_choose.map(|penalty| penalty.alphas(whole.problem())).transpose()?.unwrap_or_default();
    let _candidates = data.job.reserve(
        folds.count
            * (alphas.len() + 1)
            * whole.encoding.width()
            * data.family().scores()
            * size_of::<f64>(),
    )?;
    let fitted = data.job.map(folds.count, |fold| {
        data.job.report(Progress {
            stage: "cross_validation",
            done: fold as u64,
            total: Some(folds.count as u64),
        });
        fit_fold(data, &folds.split(fold), &alphas).map_err(|error| match error.code {
            Code::Cancelled | Code::Overloaded | Code::TooLarge => error,
            _ => Error {
                detail: format!("In fold {} of the cross-validation: {}", fold + 1, error.detail),
                ..error
            },
        })
    })?;
    let separated = fitted.iter().filter(|fold| fold.is_separated).count();
    if separated > 0 {
        let message = format!(
            "In {separated} of {} folds the classes are separated, so those folds' predictions \
             are Firth's.",
            folds.count
        );
        warnings.fall_back(Warning::new(Code::Separation, message, Vec::new()))?;
    }
    let mut losses = vec![0.0; alphas.len()];
    fitted.iter().for_each(|fold| losses.merge(fold.losses.clone()));
    let best =
        (0..losses.len()).min_by(|&a, &b| losses[a].abs().total_cmp(&losses[b].abs())).unwrap_or(0);

    let mut pooled = vec![vec![f64::NAN; whole.source.rows]; data.family().scores()];
    for (fold, mut fitted) in fitted.into_iter().enumerate() {
        let (fitting, held_out) = folds.split(fold);
        let (encoding, source) = data.encode(&fitting, &fitting)?;
        let rows = scorable(&encoding, &source, &held_out);
        let predictor =
            Predictor::new(encoding, fitted.centres, fitted.candidates.swap_remove(best));
        let scores = predictor.scores(
            predictor.design(&source, &rows, data.job),
            data.sample(&rows)?.offset.as_deref(),
        )?;
        for (pooled, scores) in pooled.iter_mut().zip(scores) {
            rows.iter().zip(scores).for_each(|(row, score)| pooled[row] = score);
        }
    }
    let scored = data.rows.filter(|row| !pooled[0][row].is_nan());
    warn_of_unscored(data, &scored, warnings)?;
    let sample = data.sample(&scored)?;
    let scores: Vec<Vec<f64>> =
        pooled.iter().map(|scores| scored.iter().map(|row| scores[row]).collect()).collect();
    let judge = Judge {
        family: data.family(),
        target: &data.target,
        threshold: data.options.threshold(),
        intercept: whole.basis.intercept,
    };
    let weight = sample.outcomes().total_weight();
    Ok(Some(CrossValidation {
        folds: folds.count,
        rows: scored.len(),
        metrics: judge.metrics(&scores, sample.outcomes(), sample.offset.as_deref(), data.job)?,
        alpha: alphas.get(best).copied(),
        path: alphas
            .iter()
            .zip(losses)
            .map(|(&alpha, loss)| PathPoint { alpha, loss: defined(loss / weight) })
            .collect(),
    }))
}

fn fit_fold(data: &Data, (fitting, held_out): &(Rows, Rows), alphas: &[f64]) -> Result<Fitted> {
    let prepared = data.prepare(fitting, fitting)?;
    let (options, problem, basis) = (data.options, prepared.problem(), &prepared.basis);
    let absent =
        problem.family.class_weights(problem.response, None).iter().position(|&rows| rows == 0.0);
    if let Some((class, classes)) = absent.zip(data.target.classes.as_ref()) {
        let label = quoted(&classes.labels[classes.label_of(class)].to_string());
        let detail = format!(
            "every row of the class {label} is held out. Each class needs rows in two folds. With \
             a penalty, giving alpha needs no folds."
        );
        return Err(Error::new(Code::NotEnoughData, detail).in_column(&data.target.name));
    }
    let centres = basis.centres.clone();
    let Some(penalty) = options.penalty().filter(|_| !alphas.is_empty()) else {
        let estimate = estimate::run(&prepared, options.alpha, &mut Warnings::new(false))?;
        return Ok(Fitted {
            centres,
            candidates: vec![centred(basis, &estimate.fit)],
            losses: Vec::new(),
            is_separated: estimate.method != options.method(),
        });
    };
    let fits = penalty.path(problem, alphas, options.stopping(options.method()))?;
    let candidates: Vec<Vec<f64>> = fits.iter().map(|fit| centred(basis, fit)).collect();

    let rows = scorable(&prepared.encoding, &prepared.source, held_out);
    let (sample, layout) = (data.sample(&rows)?, problem.plain.layout.clone().centred(&centres));
    let design = Design::new(&prepared.source, &rows, &layout, data.job);
    let all = candidates.concat();
    let losses = design.reduce(
        alphas.len(),
        || vec![0.0; alphas.len()],
        |losses, block| {
            let mut scores = vec![0.0; all.len() / centres.len() * block.height()];
            block.add_times(&all, &mut scores);
            let outcomes = sample.outcomes().batch(block.rows.clone());
            for (loss, scores) in
                losses.iter_mut().zip(scores.chunks_mut(problem.family.scores() * block.height()))
            {
                sample.offset.iter().for_each(|offset| kernels::add(scores, block.of(offset)));
                *loss += outcomes
                    .sum(&problem.family.derive(scores, outcomes.response).loss, |loss| loss);
            }
        },
    )?;
    Ok(Fitted { centres, candidates, losses, is_separated: false })
}

/// The held-out rows that a fold's encoding can score.
fn scorable(encoding: &Encoding, source: &Source, held_out: &Rows) -> Rows {
    let inputs = source.variables[..encoding.inputs.len()]
        .iter()
        .flat_map(|cells| [cells.unseen(), cells.missing()]);
    inputs
        .chain(encoding.cells.iter().map(|cells| cells.unseen(encoding, source)))
        .chain(encoding.undefined(source).map(|(_, rows)| rows))
        .fold(held_out.clone(), |rows, unusable| rows.without(&unusable))
}

fn warn_of_unscored(data: &Data, scored: &Rows, warnings: &mut Warnings) -> Result<()> {
    let unscored: Vec<u32> =
        data.rows.iter().map(|row| row as u32).filter(|&row| !scored.contains(row)).collect();
    if scored.is_empty() {
        return Err(Error::new(
            Code::NotEnoughData,
            "Cross-validation can score no row: each has a level that its own fold alone has. \
             Leave out the column that the folds follow.",
        ));
    }
    if unscored.is_empty() {
        return Ok(());
    }
    let message = format!(
        "Cross-validation left out {} rows that have a level which their own fold alone has.",
        unscored.len()
    );
    warnings.fall_back(Warning::new(Code::UnseenLevel, message, Vec::new()).about_rows(&unscored))
}
