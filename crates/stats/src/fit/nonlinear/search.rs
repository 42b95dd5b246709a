//! Looks for the least of several minima, with a fixed seed and a bounded effort.
//!
//! Each round draws many points, solves for the linear parameters at each, and descends from the
//! best few. Every other round keeps most of the best point so far, which finds a second peak or
//! wave once the first is in place.

use super::descent::{Descender, Descent, Ending};
use super::guess::Guesser;
use super::subsample::Subsample;
use super::tangent::{members, set_of};
use super::{Problem, Stopping};
use crate::design::Function;
use crate::design::tape::{Entry, Operation, Parameters};
use crate::error::Result;

const DRAWS: usize = 24;
/// A wave's minima lie about as close together as there are rows, so it needs this many for each.
const DRAWS_FOR_A_ROW: usize = 3;
const DESCENTS: usize = 2;
/// Rounds that must pass without a better minimum, for the square of the parameters drawn.
const PATIENCE: usize = 2;
const MOST_ROUNDS: usize = 200;
/// Rows times operations that a search may evaluate: a second or two.
const MOST_WORK: usize = 1 << 30;
/// Enough to tell one minimum from another.
const ROUGHLY: Stopping = Stopping { max_iterations: 40, tolerance: 1e-4 };
/// Sums of squares that differ by a smaller share are those of the same curve.
const TIE: f64 = 1e-7;
/// The minima that go on to more rows, where their order may change.
const FINALISTS: usize = 3;

/// Whether one minimum is lower than another by more than they are known.
pub fn is_lower(one: &Descent, other: &Descent) -> bool {
    let (own, others) = (one.squares().sqrt(), other.squares().sqrt());
    own.is_finite() && (others.is_infinite() || own * (1.0 + TIE) + one.rounding() < others)
}

/// The best minima, the least first. `from` has the values of the parameters that are not `drawn`.
pub fn search(
    problem: &Problem,
    sample: &Subsample,
    from: &[f64],
    drawn: Parameters,
) -> Result<Vec<Descent>> {
    let (tape, linear) = (problem.tape, problem.linear());
    let descender = Descender { stopping: ROUGHLY, ..problem.descender(sample, linear) };
    let mut guesser = Guesser::new(tape, sample, problem.bounds);
    let is_wave = |entry: &Entry| {
        matches!(entry.operation, Operation::Call(Function::Sin | Function::Cos, _))
            && entry.varies
            && entry.uses & drawn != 0
    };
    let has_waves = tape.entries.iter().any(is_wave);
    let draws = DRAWS + usize::from(has_waves) * DRAWS_FOR_A_ROW * sample.height();
    let count = drawn.count_ones() as usize;
    let cost = sample.height() * (tape.entries.len() + tape.parameters.pow(2) / 4);
    let (mut found, mut last_gain, mut work) = (Vec::<Descent>::new(), 0, 0);
    for round in 0..if count == 0 { 1 } else { MOST_ROUNDS } {
        let is_settled = found.first().is_some_and(|best| best.ending == Ending::Converged);
        let patience = PATIENCE * (count * count + 1) * if is_settled { 1 } else { 4 };
        if round - last_gain > patience || work > MOST_WORK {
            break;
        }
        let mut points = Vec::with_capacity(draws);
        let kept = found.first().filter(|_| round % 2 == 1 && count > 1);
        // The same ones for the whole round, or those that matter least would always win.
        let mut some: Vec<usize> = members(drawn).collect();
        guesser.random.shuffle(&mut some);
        some.truncate(guesser.random.usize(1..count.max(2)));
        for _ in 0..draws {
            let guess = match kept {
                Some(best) => guesser.guess(&best.at, set_of(some.iter().copied()), linear),
                None => guesser.guess(from, drawn, linear),
            };
            points.push(descender.project(&guess)?);
        }
        points.sort_by(|a, b| a.1.total_cmp(&b.1));
        work += draws * cost;
        for (start, _) in points.iter().take(DESCENTS).filter(|point| point.1.is_finite()) {
            let descent = problem.descend(descender, start)?;
            work += 4 * descent.iterations * cost;
            if found.first().is_none_or(|best| is_lower(&descent, best)) {
                last_gain = round;
            }
            keep(&mut found, descent);
        }
    }
    found.into_iter().map(|descent| without_signs(problem, descender, descent, drawn)).collect()
}

/// Of two forms of one curve, such as a wave and its alias, the one with smaller parameters stays.
fn keep(found: &mut Vec<Descent>, new: Descent) {
    if new.squares().is_infinite() {
        return;
    }
    let place = found.iter().position(|old| !is_lower(old, &new)).unwrap_or(found.len());
    match found.get_mut(place) {
        Some(old) if !is_lower(&new, old) => {
            if new.size() < old.size() {
                *old = new;
            }
        }
        _ => found.insert(place, new),
    }
    found.truncate(FINALISTS);
}

/// Makes positive each parameter whose sign changes nothing, as a peak's width's does not.
fn without_signs(
    problem: &Problem,
    descender: Descender,
    mut best: Descent,
    drawn: Parameters,
) -> Result<Descent> {
    let in_place = Descender { stopping: Stopping { max_iterations: 0, ..ROUGHLY }, ..descender };
    // A wave's frequency changes its sign only together with its phase.
    let first = members(drawn).take(1).map(|place| (place, drawn));
    for (place, set) in first.chain(members(drawn).map(|place| (place, 1 << place))) {
        if best.at[place] < 0.0 {
            let mut flipped = best.at.clone();
            members(set).for_each(|at| flipped[at] = problem.bounds.add(at, 0.0, -best.at[at]));
            let trial = problem.descend(in_place, &flipped)?;
            if !is_lower(&best, &trial) {
                best = trial;
            }
        }
    }
    Ok(best)
}
