//! Whether one model can fit all that another can.
//!
//! Names settle that for most pairs. But `x` lies within `ns(x, 3)` and within `factor(x)` too, so
//! the others have their columns made for the same made-up rows, and the spans compared.

use std::collections::HashSet;

use super::made_up::{made_up, made_up_columns};
use crate::design::{Curve, Input, Rows};
use crate::error::Result;
use crate::job::Job;
use crate::model::Model;
use crate::model::questions::delta::Linearised;
use crate::numeric::{Span, kernels};
use crate::spec::Spec;

/// Enough made-up rows to meet every level and every piece of a spline many times.
const ROWS_PER_COLUMN: usize = 8;
const FEWEST_ROWS: usize = 1_000;
/// So many of a curve's further parameters are tried at both 0 and 1, and any others at 0.
const MOST_FURTHER_PARAMETERS: usize = 8;
/// Two curves are the same if they differ by less than this share of their size.
const AGREEMENT: f64 = 1e-10;

/// The functions of the larger model's coefficients that are zero just where the smaller could fit
/// as much, as far as those are not absorbed effects. `None` if the models are not nested.
pub(super) fn restrictions(
    small: &Model,
    large: &Model,
    job: &Job,
) -> Result<Option<Vec<Linearised>>> {
    if small.predictor.curve().or(large.predictor.curve()).is_some() {
        return of_curves(small, large, job);
    }
    let absorbed: HashSet<&str> = large.absorbed_names().collect();
    // Gaps that one fills with a number and the other makes a level of are different columns.
    let is_filled_otherwise = |input: &Input| {
        let other = large.inputs().iter().find(|other| other.name == input.name);
        let fillings = input.filling().zip(other.and_then(Input::filling));
        fillings.is_some_and(|(own, others)| own != others)
    };
    if !small.absorbed_names().all(|name| absorbed.contains(name))
        || small.inputs().iter().any(is_filled_otherwise)
    {
        return Ok(None);
    }
    let found = match by_name(small, large) {
        Some(rows) => Some(rows),
        None => by_span(small, large, job)?,
    };
    let Some(rows) = found else { return Ok(None) };
    let (coefficients, width) = (&large.predictor.coefficients, large.predictor.centres.len());
    job.charge(rows.len() * (large.width() / width) * large.width() * size_of::<f64>())?;
    let in_run = |start: usize, row: &Vec<(usize, f64)>| {
        let mut gradient = vec![0.0; large.width()];
        row.iter().for_each(|&(column, weight)| gradient[start + column] = weight);
        Linearised { value: kernels::dot(&gradient, coefficients), gradient }
    };
    let starts = (0..large.width()).step_by(width);
    Ok(Some(starts.flat_map(|start| rows.iter().map(move |row| in_run(start, row))).collect()))
}

/// Weights for some of the larger model's centred columns.
type Restrictions = Vec<Vec<(usize, f64)>>;

/// Each column that is not collinear, with its name.
fn fitted(model: &Model) -> impl Iterator<Item = (usize, String)> {
    let names = model.predictor.encoding.column_names().into_iter().enumerate();
    names.filter(|(column, _)| model.estimates[*column].is_some())
}

/// On the same rows, columns of the same name have the same values.
fn by_name(small: &Model, large: &Model) -> Option<Restrictions> {
    let has_constant = |model: &Model| model.predictor.encoding.intercept;
    let shared: HashSet<String> = fitted(small).map(|(_, name)| name).collect();
    let (both, further): (Vec<_>, Vec<_>) = fitted(large).partition(|at| shared.contains(&at.1));
    (both.len() == shared.len() && has_constant(small) == has_constant(large))
        .then(|| further.into_iter().map(|(column, _)| vec![(column, 1.0)]).collect())
}

fn by_span(small: &Model, large: &Model, job: &Job) -> Result<Option<Restrictions>> {
    let columns = small.predictor.centres.len() + large.predictor.centres.len();
    let rows = FEWEST_ROWS.max(ROWS_PER_COLUMN * columns);
    let _columns = job.reserve(4 * rows * columns * size_of::<f64>())?;
    let (own, others) =
        (made_up_columns([small, large], rows, job)?, made_up_columns([large, small], rows, job)?);
    let is_defined = |row: &usize| own.iter().chain(&others).all(|column| column[*row].is_finite());
    let defined: Vec<usize> = (0..rows).filter(is_defined).collect();
    let usable = |column: &Vec<f64>| defined.iter().map(|&row| column[row]).collect::<Vec<_>>();

    // The absorbed effects hold a constant, and whatever rests on their columns alone.
    let constant = large.absorbs().then(|| vec![1.0; defined.len()]);
    let absorbed: Vec<&str> = large.absorbed_names().collect();
    let is_absorbed = |column: usize| {
        let behind = small.predictor.encoding.inputs_behind(&[column]);
        matches!(&behind[..], [name] if absorbed.contains(&name.as_str()))
    };
    let (mut joint, mut alone) = (Span::default(), Span::default());
    for span in [&mut joint, &mut alone] {
        constant.iter().for_each(|ones| drop(span.add(ones.clone())));
    }
    for (column, _) in fitted(small).filter(|(column, _)| !is_absorbed(*column)) {
        job.check()?;
        joint.add(usable(&own[column]));
    }
    let (shared, mut restrictions) = (joint.rank(), Restrictions::new());
    // Collinear columns come last, so that they add no dimension to those that were fitted.
    let mut order: Vec<usize> = (0..others.len()).collect();
    order.sort_by_key(|&column| large.estimates[column].is_none());
    for column in order {
        job.check()?;
        alone.add(usable(&others[column]));
        let coordinates = joint.add(usable(&others[column]));
        if large.estimates[column].is_some() {
            restrictions.resize(joint.rank() - shared, Vec::new());
            let further = restrictions.iter_mut().zip(&coordinates[shared..]);
            further.for_each(|(row, &weight)| row.push((column, weight)));
        }
    }
    Ok((joint.rank() == alone.rank() && defined.len() > alone.rank()).then_some(restrictions))
}

/// Looks for values of the larger curve's own parameters at which it is the smaller.
fn of_curves(small: &Model, large: &Model, job: &Job) -> Result<Option<Vec<Linearised>>> {
    let Some((own, other)) = small.predictor.curve().zip(large.predictor.curve()) else {
        return Ok(None);
    };
    let values = |pair: [&Model; 2], curve: &Curve, at: &[f64]| {
        let (source, all) = (made_up(pair, FEWEST_ROWS, job)?, Rows::All(FEWEST_ROWS));
        curve.values(pair[0].predictor.design(&source, &all, job), at)
    };
    let is_free = |model: &Model, place: usize| !model.uncertainty.undetermined.contains(&place);
    let (wanted, estimates) = (
        values([small, large], own, &small.predictor.coefficients)?,
        &large.predictor.coefficients,
    );
    let (mut at, mut restricted, mut further) = (estimates.clone(), Vec::new(), Vec::new());
    for (place, name) in other.parameters.iter().enumerate().filter(|at| is_free(large, at.0)) {
        let shared = own.parameters.iter().position(|known| known == name);
        match shared {
            Some(shared) => at[place] = small.predictor.coefficients[shared],
            None => further.push(place),
        }
        restricted.extend(shared.is_none_or(|shared| !is_free(small, shared)).then_some(place));
    }
    let bounds = Spec::parse(&mut large.options.clone())?.curve.map(|curve| curve.bounds);
    for choice in 0..1 << further.len().min(MOST_FURTHER_PARAMETERS) {
        for (bit, &place) in further.iter().enumerate() {
            at[place] = (choice >> bit & 1_u64) as f64;
        }
        if !bounds.iter().all(|bounds| bounds.allow(&at)) {
            continue;
        }
        let found = values([large, small], other, &at)?;
        let slack = AGREEMENT * kernels::largest(&wanted);
        let agree = |(a, b): (&f64, &f64)| !a.is_finite() || (a - b).abs() <= slack;
        if wanted.iter().zip(&found).all(agree) && slack.is_finite() {
            let restriction = |&place: &usize| {
                let mut gradient = vec![0.0; at.len()];
                gradient[place] = 1.0;
                Linearised { value: estimates[place] - at[place], gradient }
            };
            return Ok(Some(restricted.iter().map(restriction).collect()));
        }
    }
    Ok(None)
}
