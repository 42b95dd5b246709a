//! Cross-validation. Each fold learns its own levels, medians and scaling, as a new fit would.

use serde::{Deserialize, Serialize};

use super::describe::Predict;
use super::estimate;
use super::folds::Folds;
use super::prepared::{Observe, Prepared};
use crate::design::{Frame, Observations, Observed, Subset};
use crate::error::{Code, Error, Result, quoted};
use crate::family::Family;
use crate::fit::Candidate;
use crate::fit::nonlinear::passes::Point;
use crate::fit::penalised::CROSS_VALIDATION;
use crate::job::Job;
use crate::metrics::{Metrics, Outcomes, Scored};
use crate::numeric::{defined, kernels};
use crate::pass::{Partitions, Pass, RowList, merged};
use crate::spec::Alpha;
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

struct FittedFold {
    held_out: Observe,
    /// The coefficients for each alpha, one after another, or of just one fit.
    fits: Candidate,
    /// Each fit's summed loss on the held-out rows, when there is a choice.
    losses: Vec<f64>,
    warnings: Vec<Warning>,
}

/// `None` unless the spec leaves alpha to cross-validation.
pub(super) fn choose_alpha(
    whole: &Prepared,
    warnings: &mut Warnings,
) -> Result<Option<CrossValidation>> {
    let Some((penalty, Alpha::CrossValidated, stopping)) = whole.data.spec.estimator.penalty()
    else {
        return Ok(None);
    };
    run(whole, &penalty.alphas(whole.problem(), stopping)?, warnings)
}

/// Chooses among the `alphas`, if there are any. `None` if the spec asks for no folds.
pub(super) fn run(
    whole: &Prepared,
    alphas: &[f64],
    warnings: &mut Warnings,
) -> Result<Option<CrossValidation>> {
    let (data, job) = (whole.data, whole.observations.job);
    let Some(Folds { dealt, codes }) = Folds::deal(data)? else { return Ok(None) };
    let (frames, folds) = (dealt.as_ref().unwrap_or(&data.frames), codes.len());
    let size = whole.encoding().width() * whole.problem().family.scores();
    let _fits = job.reserve(folds * (alphas.len() + 1) * size * size_of::<f64>())?;
    let fitted =
        each_fold(&codes, alphas.len(), job, |fold| fit_fold(whole, frames, fold, alphas))?;
    pass_on_warnings(&fitted, warnings)?;
    let losses = merged(fitted.iter().map(|fold| fold.losses.clone())).unwrap_or_default();
    note_unjudged(&losses, warnings)?;
    let best =
        (0..losses.len()).min_by(|&a, &b| losses[a].abs().total_cmp(&losses[b].abs())).unwrap_or(0);

    let at_best = |FittedFold { held_out, fits, .. }| {
        let size = fits.layout.width() * fits.loss.scores();
        let coefficients = fits.coefficients[best * size..][..size].to_vec();
        (held_out, FoldFit::Linear(Predict(Candidate { coefficients, ..fits })))
    };
    let (pooled, weight) =
        pool(whole, frames, fitted.into_iter().map(at_best).collect(), warnings)?;
    let point = |(&alpha, loss): (&f64, f64)| PathPoint { alpha, loss: defined(loss / weight) };
    let path = alphas.iter().zip(losses).map(point).collect();
    Ok(Some(CrossValidation { alpha: alphas.get(best).copied(), path, ..pooled }))
}

/// For a nonlinear model, which `fit` fits to the rows outside a fold.
pub(super) fn of_curve(
    whole: &Prepared,
    warnings: &mut Warnings,
    fit: impl Fn(&Prepared) -> Result<Point> + Sync,
) -> Result<Option<CrossValidation>> {
    let Some(Folds { dealt, codes }) = Folds::deal(whole.data)? else { return Ok(None) };
    let frames = dealt.as_ref().unwrap_or(&whole.data.frames);
    let fits = each_fold(&codes, 0, frames.job, |fold| {
        let prepared = whole.data.prepare(frames, Subset::Without(fold))?;
        let mut held_out = prepared.observe.clone();
        held_out.subset = Subset::Only(fold);
        Ok((held_out, FoldFit::Curve(fit(&prepared)?)))
    })?;
    Ok(Some(pool(whole, frames, fits, warnings)?.0))
}

fn each_fold<T: Send>(
    codes: &[u32],
    alphas: usize,
    job: &Job,
    fit: impl Fn(u32) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    // Each fold takes a step for each alpha, and one to finish.
    let _steps = job.count(CROSS_VALIDATION, codes.len() * (alphas + 1));
    job.map(codes.len(), |fold| {
        let fitted = fit(codes[fold]);
        job.advance(CROSS_VALIDATION);
        fitted.map_err(|error| {
            if error.ends_job() {
                return error;
            }
            let detail = format!("In fold {} of the cross-validation: {}", fold + 1, error.detail);
            Error { detail, ..error }
        })
    })
}

/// Judges the out-of-fold predictions. Also gives the weight of their rows.
fn pool(
    whole: &Prepared,
    frames: &Partitions<Frame>,
    fits: Vec<(Observe, FoldFit)>,
    warnings: &mut Warnings,
) -> Result<(CrossValidation, f64)> {
    let (folds, scored) = (fits.len(), frames.derive(&PredictOutOfFold(fits))?);
    let (unscored, weight) = scored.summarise(&CountUnscored)?;
    let rows = whole.data.rows.used - unscored.count;
    warn_of_unscored(unscored, rows, warnings)?;
    let metrics = whole.target().metrics(&scored, whole.basis.intercept)?;
    Ok((CrossValidation { folds, rows, metrics, alpha: None, path: Vec::new() }, weight))
}

fn fit_fold<'a>(
    whole: &Prepared<'a>,
    frames: &Partitions<'a, Frame>,
    fold: u32,
    alphas: &[f64],
) -> Result<FittedFold> {
    let (data, mut warnings) = (whole.data, Warnings::new(false));
    let mut prepared = data.prepare(frames, Subset::Without(fold))?;
    if let Some(class) = prepared.totals.class_rows.iter().position(|&rows| rows == 0.0) {
        let response = &data.target.response;
        let label = quoted(&response.labels()[response.label_of(class)].to_string());
        let detail = format!(
            "every row of the class {label} is held out. Each class needs rows in two folds. With \
             a penalty, giving alpha needs no folds."
        );
        return Err(Error::new(Code::NotEnoughData, detail).in_column(&data.target.name));
    }
    if prepared.collinear().len() > whole.collinear().len()
        && data.spec.estimator.penalty().is_none()
    {
        prepared.warn_of_collinearity(&mut warnings)?;
    }
    if data.spec.estimator.penalty().is_some() {
        prepared.observe.target = whole.target().clone();
    } else {
        prepared.settle_theta(&mut warnings)?;
    }
    let mut held_out = prepared.observe.clone();
    held_out.subset = Subset::Only(fold);
    let (fits, losses) = match data.spec.estimator.penalty().filter(|_| !alphas.is_empty()) {
        Some((penalty, _, stopping)) => {
            let pass = SumLosses(penalty.path(prepared.problem(), alphas, stopping)?);
            let losses = frames.derive(&held_out)?.summarise(&pass)?;
            (pass.0, losses)
        }
        None => {
            (prepared.predicting(&estimate::run(&prepared, None, &mut warnings)?.fit), Vec::new())
        }
    };
    Ok(FittedFold { held_out, fits, losses, warnings: warnings.into_vec() })
}

/// One warning for each code that any fold raised, in the words of the first such fold.
fn pass_on_warnings(fitted: &[FittedFold], warnings: &mut Warnings) -> Result<()> {
    let mut by_code = indexmap::IndexMap::<Code, (&Warning, usize)>::new();
    for warning in fitted.iter().flat_map(|fold| &fold.warnings) {
        by_code.entry(warning.code).or_insert((warning, 0)).1 += 1;
    }
    by_code.into_values().try_for_each(|(first, count)| {
        let message = format!("In {count} of {} folds: {}", fitted.len(), first.message);
        warnings.fall_back(Warning { message, ..first.clone() })
    })
}

/// A fit can give a new row no mean at all under the inverse link, or one that overflows.
fn note_unjudged(losses: &[f64], warnings: &mut Warnings) -> Result<()> {
    const CAUSE: &str = "some held-out row has no prediction or an infinite loss. Look for extreme \
                         rows, and prefer link=log to link=inverse.";
    let (count, all) = (losses.iter().filter(|loss| !loss.is_finite()).count(), losses.len());
    if count == 0 {
        return Ok(());
    }
    if count == all {
        let detail = format!("Cross-validation cannot choose alpha: at every value, {CAUSE}");
        return Err(Error::new(Code::NoSolution, detail));
    }
    let message =
        format!("Cross-validation passed over {count} of {all} values of alpha, at which {CAUSE}");
    warnings.note(Warning::new(Code::Extrapolation, message, Vec::new()));
    Ok(())
}

fn warn_of_unscored(unscored: RowList, scored: usize, warnings: &mut Warnings) -> Result<()> {
    if scored == 0 {
        return Err(Error::new(
            Code::NotEnoughData,
            "Cross-validation can score no row: each has a level that its own fold alone has. \
             Leave out the column that the folds follow.",
        ));
    }
    if unscored.count == 0 {
        return Ok(());
    }
    let message = format!(
        "Cross-validation left out {} rows that have a level which their own fold alone has, \
         or where its fit has no value.",
        unscored.count
    );
    warnings.fall_back(unscored.named_in(Warning::new(Code::UnseenLevel, message, Vec::new())))
}

/// The summed loss of each of several fits.
#[derive(Serialize, Deserialize)]
pub struct SumLosses(Candidate);

impl Pass for SumLosses {
    type Input = Observations;
    type Output = Vec<f64>;

    fn run(&self, data: &Observations, job: &Job) -> Result<Vec<f64>> {
        let Candidate { layout, loss, coefficients } = &self.0;
        let fits = coefficients.len() / (layout.width() * loss.scores());
        data.design(layout, job).reduce(
            fits,
            || vec![0.0; fits],
            |sums, block| {
                let mut scores = vec![0.0; fits * loss.scores() * block.height()];
                block.add_times(coefficients, &mut scores);
                let outcomes = Outcomes::from(&*data.observed).batch(block.rows.clone());
                for (sum, scores) in
                    sums.iter_mut().zip(scores.chunks_mut(loss.scores() * block.height()))
                {
                    data.observed
                        .offset
                        .iter()
                        .for_each(|offset| kernels::add(scores, block.of(offset)));
                    *sum += outcomes.sum(&loss.derive(scores, outcomes.response).loss, |loss| loss);
                }
            },
        )
    }
}

/// Scores each fold's rows with the fit that did not see them.
#[derive(Serialize, Deserialize)]
pub struct PredictOutOfFold(Vec<(Observe, FoldFit)>);

#[derive(Serialize, Deserialize)]
enum FoldFit {
    Linear(Predict),
    Curve(Point),
}

impl Pass for PredictOutOfFold {
    type Input = Frame;
    type Output = Scored;

    fn run(&self, frame: &Frame, job: &Job) -> Result<Scored> {
        // The response, then each score.
        let family = self.0[0].0.target.response.family();
        let mut pooled = vec![vec![f64::NAN; frame.height]; 1 + family.scores()];
        for (observe, predict) in &self.0 {
            let held_out = observe.run(frame, job)?;
            let Scored { scores, .. } = match predict {
                FoldFit::Linear(predict) => predict.run(&held_out, job)?,
                FoldFit::Curve(point) => point.predict(&held_out, job)?,
            };
            let columns = [&held_out.observed.response].into_iter().chain(&scores);
            for (pooled, values) in pooled.iter_mut().zip(columns) {
                held_out.rows.iter().zip(values).for_each(|(row, value)| pooled[row] = *value);
            }
        }
        let has_mean = |score: f64| match family {
            Family::Glm(_, link) => !link.inverse(score).is_nan(),
            Family::Multinomial { .. } => !score.is_nan(),
        };
        let rows = frame.complete.filter(|row| has_mean(pooled[1][row]));
        let mut scores: Vec<Vec<f64>> =
            pooled.into_iter().map(|column| rows.iter().map(|row| column[row]).collect()).collect();
        let observed = Observed::new(scores.remove(0), &frame.roles, &rows).into();
        let unscored = RowList::new(&frame.complete.outside(&rows), frame.height);
        Ok(Scored { observed, scores, unscored })
    }
}

/// The rows that got no prediction, and the weight of the others.
#[derive(Serialize, Deserialize)]
pub struct CountUnscored;

impl Pass for CountUnscored {
    type Input = Scored;
    type Output = (RowList, f64);

    fn run(&self, scored: &Scored, _: &Job) -> Result<(RowList, f64)> {
        Ok((scored.unscored.clone(), Outcomes::from(&*scored.observed).total_weight()))
    }
}
