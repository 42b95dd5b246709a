//! Trains a nonlinear model. At the minimum, its errors and metrics are those of its tangent.

use faer::Mat;

use super::describe::{self, Description};
use super::estimate::{Dispersion, Estimate, Statistics, Variance};
use super::prepared::Prepared;
use super::solution::Solution;
use super::{CrossValidation, uncertainty, validation};
use crate::design::tape::Parameters;
use crate::error::{Code, Error, Result, listed, quoted};
use crate::fit::nonlinear::passes::{FindEdges, Linearise, Point, SumCurveResiduals};
use crate::fit::nonlinear::{self, Descent, Ending, Outcome, Problem, Whole, members};
use crate::inference::Covariance;
use crate::model::{Method, Predictor, Uncertainty, significant};
use crate::spec::{CurveSpec, CurveType, Errors, Estimator};
use crate::warning::{Warning, Warnings};

const SHOWN_DIGITS: usize = 4;

pub(super) fn solve(
    prepared: &Prepared,
    spec: &CurveSpec,
    warnings: &mut Warnings,
) -> Result<(Solution, Option<CrossValidation>)> {
    let curve = prepared.data.outline.curve.clone().ok_or_else(Error::internal)?;
    let (tape, layout) = (curve.tape(), prepared.basis.plain.clone());
    let problem = Problem {
        tape: &tape,
        bounds: &spec.bounds,
        stopping: spec.stopping,
        mirror: spec.mirror(),
    };
    if spec.named == Some(CurveType::Logistic4) {
        refuse_negative_doses(prepared)?;
    }
    let mut point = Point { curve, layout, at: Vec::new() };
    let Outcome { descent, restarted } =
        nonlinear::fit(&problem, &whole(prepared, &point), &spec.starts, spec.may_restart)?;
    if spec.named == Some(CurveType::Exponential) && !problem.is_clean(&descent) {
        refuse_far_origin(prepared)?;
    }
    point = arrived(&point, &descent)?;
    if restarted {
        let message = "The values in start led to no minimum, so others were searched for. Check \
                       that this curve is the one that you meant.";
        warnings.fall_back(Warning::new(Code::NotConverged, message.to_owned(), Vec::new()))?;
    }
    let (repeating, confounded) = problem.confounded(&descent);
    if confounded != 0 {
        warnings.fall_back(about(&point, confounded, Code::Collinear, |names| {
            format!(
                "These parameters cannot be told apart, or have no effect: {names}. Other values \
                 fit as well, so they have no errors. Fix or remove one, or add rows where they differ."
            )
        }))?;
    }
    note_bounds(&point, &problem, warnings);

    let mut description =
        describe(prepared, &point, &descent, problem.free() ^ repeating, warnings)?;
    let undetermined = &mut description.uncertainty.undetermined;
    undetermined.extend(members(confounded | (tape.all() ^ problem.free())));
    let cross_validation = validation::of_curve(prepared, warnings, |fold| {
        let descent = problem.minimise(&whole(fold, &point), &point.at)?;
        arrived(&point, &descent)
    })?;
    let solution = Solution {
        method: Method::LeastSquares,
        estimates: point.at.iter().copied().map(Some).collect(),
        predictor: Predictor::of_curve(prepared.encoding().clone(), point.curve, point.at),
        relation: None,
        description,
        converged: true,
        iterations: descent.iterations,
    };
    Ok((solution, cross_validation))
}

fn refuse_negative_doses(prepared: &Prepared) -> Result<()> {
    let edges = prepared.observations.summarise(&FindEdges(prepared.basis.plain.clone()))?;
    let Some(least) = edges[0].1.first().filter(|least| **least < 0.0) else { return Ok(()) };
    let name = &prepared.encoding().inputs[0].name;
    let detail = format!(
        "curve=logistic4 takes doses of zero or more, not their logarithms, and {} has {least}.",
        quoted(name)
    );
    Err(Error::new(Code::InvalidValue, detail).in_column(name))
}

/// `initial` is the value at zero. Far from there, it differs from `asymptote` by less than a
/// double can hold, or overflows.
fn refuse_far_origin(prepared: &Prepared) -> Result<()> {
    let edges = prepared.observations.summarise(&FindEdges(prepared.basis.plain.clone()))?;
    let [least, greatest] = [0, 1].map(|end| edges[end].1[0]);
    if least.max(-greatest) <= greatest - least {
        return Ok(());
    }
    let name = &prepared.encoding().inputs[0].name;
    let detail = format!(
        "curve=exponential found no clear minimum. Its parameter initial is the value at zero, \
         and {} runs from {least} to {greatest}. Subtract {least} from it, or give a formula such \
         as y ~ a + b * exp(rate * (x - {least})).",
        quoted(name)
    );
    Err(Error::new(Code::NotConverged, detail).in_column(name))
}

fn whole<'a>(prepared: &'a Prepared, point: &'a Point) -> Whole<'a> {
    Whole { data: &prepared.observations, totals: &prepared.totals, point }
}

/// The curve where a descent ended, if that is a minimum.
fn arrived(point: &Point, descent: &Descent) -> Result<Point> {
    let cause = match descent.ending {
        Ending::Converged => return Ok(Point { at: descent.at.clone(), ..point.clone() }),
        Ending::Undefined => {
            let detail = "In some rows the formula or its derivative has no finite value, at every \
                          start that was tried. Look for a division by zero, or a logarithm, root \
                          or power of a negative number. Any bounds must allow the curve, too.";
            return Err(Error::new(Code::InvalidValue, detail));
        }
        Ending::OutOfIterations => "it was still moving at max_iterations",
        Ending::RanAway => "it fits ever better as some parameters grow without end",
        Ending::Stalled => "no step improves it, although it is at no minimum",
    };
    let value =
        |(name, &value): (&String, _)| format!("{name} = {}", significant(value, SHOWN_DIGITS));
    let values = listed(point.curve.parameters.iter().zip(&descent.at).map(value));
    let detail = format!(
        "The fit did not converge: {cause}. It ended at {values}. A parameter that runs away is \
         one that the rows do not limit: give it bounds, or use a simpler curve."
    );
    Err(Error::new(Code::NotConverged, detail))
}

/// A warning about some parameters. `message` is given their names.
fn about(point: &Point, set: Parameters, code: Code, message: impl Fn(&str) -> String) -> Warning {
    let names = listed(members(set).map(|place| quoted(&point.curve.parameters[place])));
    Warning::new(code, message(&names), Vec::new())
}

fn note_bounds(point: &Point, problem: &Problem, warnings: &mut Warnings) {
    let is_on_bound = |place: &usize| problem.bounds.0[*place].contains(&point.at[*place]);
    let set = members(problem.free()).filter(is_on_bound).fold(0, |set, place| set | 1 << place);
    if set != 0 {
        warnings.note(about(point, set, Code::AtBound, |names| {
            format!(
                "These parameters ended on a bound: {names}. The errors and intervals do not allow \
                 for it. To fix a parameter, make its two bounds equal."
            )
        }));
    }
}

/// With the errors of the `estimated` parameters, given the others.
fn describe(
    prepared: &Prepared,
    point: &Point,
    descent: &Descent,
    estimated: Parameters,
    warnings: &mut Warnings,
) -> Result<Description> {
    if estimated == 0 {
        let detail = "No parameter is both free and of any effect, so there is nothing to fit.";
        return Err(Error::new(Code::NoSolution, detail));
    }
    let (estimator, rank) = (&prepared.data.spec.estimator, members(estimated).count());
    let known = matches!(estimator, Estimator::KnownVariances);
    let residuals = prepared.observations.summarise(&SumCurveResiduals(point.clone()))?;
    let mut metrics = describe::curve(prepared, rank, residuals, known)?;
    let &Estimator::LeastSquares(errors @ Errors::Robust(_)) = estimator else {
        let columns = descent.tangent.inverse_root(estimated);
        let root = Mat::from_fn(columns.len(), columns.len(), |row, column| columns[column][row]);
        let df = Some(prepared.totals.observations - rank as f64).filter(|df| !known && *df > 0.0);
        let noise = df.map(|df| (residuals.squared / df).sqrt());
        let covariance = noise.or(known.then_some(1.0)).map(|by| Covariance::new(&root, by, df));
        let uncertainty = Uncertainty { covariance, noise, ..Uncertainty::default() };
        return Ok(Description { metrics, uncertainty, other_root: None });
    };
    // A sandwich needs each row's derivatives, which are the tangent's columns.
    let tangent = prepared.linearised(&Linearise(point.clone(), estimated))?;
    let (problem, dispersion) = (tangent.problem(), Dispersion::Estimated(residuals.squared));
    let estimate = Estimate {
        method: Method::LeastSquares,
        fit: problem.fit(vec![0.0; problem.size()], Some(tangent.basis.factor(problem.job())?), 0),
        variance: Variance::Information { dispersion, errors },
        statistics: Statistics::LeastSquares { residuals, known },
        separated: Vec::new(),
    };
    let uncertainty = uncertainty::of(&tangent, &estimate, warnings)?.uncertainty;
    metrics.set("durbin_watson", tangent.durbin_watson(&estimate.fit, residuals)?);
    Ok(Description {
        metrics,
        uncertainty: Uncertainty { vif: Vec::new(), ..uncertainty },
        other_root: None,
    })
}
