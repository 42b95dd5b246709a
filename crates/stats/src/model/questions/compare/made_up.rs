//! Rows on which two models' columns differ if they differ anywhere in the training range.

use fastrand::Rng;

use crate::design::{Factor, Input, InputKind, Rows, Source};
use crate::error::Result;
use crate::job::Job;
use crate::model::Model;
use crate::numeric::hash;
use crate::table::Label;

/// A skewed column has most of its values in a sliver of its range, as small as ten to minus this.
const DECADES: f64 = 9.0;

pub(super) fn made_up_columns(
    models: [&Model; 2],
    rows: usize,
    job: &Job,
) -> Result<Vec<Vec<f64>>> {
    let (predictor, source, all) =
        (&models[0].predictor, made_up(models, rows, job)?, Rows::All(rows));
    predictor.design(&source, &all, job).map_rows(predictor.centres.len(), |block, runs| {
        block.for_each_entry(|row, column, value| runs[column * block.height() + row] += value);
    })
}

/// For the first model: rows that are the same whichever model comes first.
pub(super) fn made_up(models: [&Model; 2], rows: usize, job: &Job) -> Result<Source> {
    let model = models[0];
    let variable = |(place, input): (usize, &Input)| {
        let mut random = Rng::with_seed(hash::of_text(&input.name));
        let mut inputs = models.iter().flat_map(|model| model.inputs());
        let other = inputs.find(|other| other.name == input.name && other.level_count() > 0);
        let choices = choices(input, other);
        let stops = stops(models, &input.name, model.ranges[place].unwrap_or_default());
        let value = |_| match choices.len() {
            0 => between(&stops, &mut random),
            count => choices[random.usize(..count)],
        };
        input.variable((0..rows).map(value).collect())
    };
    let source = Source::new(model.inputs().iter().enumerate().map(variable).collect(), rows);
    model.predictor.encoding.derive(source, job)
}

/// The ends of a column's range, and each number within it at which either model may jump or bend.
fn stops(models: [&Model; 2], name: &str, (least, greatest): (f64, f64)) -> Vec<f64> {
    let mut stops = vec![0.0];
    for model in models {
        let reads_it = |factor: &&Factor| {
            factor.inputs().into_iter().any(|input| model.inputs()[input].name == name)
        };
        let factors = model.predictor.encoding.factors.iter().filter(reads_it);
        stops.extend(factors.flat_map(Factor::constants));
        let curve = model.predictor.curve().into_iter();
        stops.extend(curve.flat_map(|curve| curve.expression.constants()));
    }
    // A formula's minus is an operation, and no part of its number.
    let signed = stops.into_iter().flat_map(|stop| [stop, 0.0 - stop]);
    let mut stops: Vec<f64> = signed.filter(|stop| least < *stop && *stop < greatest).collect();
    stops.extend([least, greatest]);
    stops.sort_by(f64::total_cmp);
    stops.dedup();
    stops
}

/// A stop, or a number between two neighbours: anywhere, or at any scale of nearness to one.
fn between(stops: &[f64], random: &mut Rng) -> f64 {
    let first = random.usize(..(stops.len() - 1).max(1));
    let mut ends = [stops[first], stops[(first + 1).min(stops.len() - 1)]];
    random.shuffle(&mut ends);
    let share = match random.u8(..8) {
        0 => 0.0,
        1..4 => 10_f64.powf(-DECADES * random.f64()),
        _ => random.f64(),
    };
    ends[0] + share * (ends[1] - ends[0])
}

/// The codes or the numbers to draw from, in an order that no choice of reference changes. Empty if
/// neither model has levels for the column.
fn choices(input: &Input, other: Option<&Input>) -> Vec<f64> {
    let by_name = |input: &Input| {
        let mut codes: Vec<u32> = (0..input.level_count() as u32).collect();
        codes.sort_by_cached_key(|&code| input.level_name(code));
        codes
    };
    match (&input.kind, other.map(|other| (other, &other.kind))) {
        (InputKind::Categorical { .. }, _) => by_name(input).into_iter().map(f64::from).collect(),
        (InputKind::Numeric { .. }, Some((other, InputKind::Categorical { levels, .. }))) => {
            let numbers = Label::exact_numbers(levels).unwrap_or_default();
            let number = |code: u32| numbers.get(code as usize).copied().unwrap_or(f64::NAN);
            by_name(other).into_iter().map(number).collect()
        }
        (InputKind::Numeric { .. }, _) => Vec::new(),
    }
}
