//! From one start to the nearest minimum: Levenberg and Marquardt's steps in a trust region.
//!
//! Near the minimum the sum of squares stops changing before the parameters do, at half their
//! digits. From there on a step is judged by whether it shrinks the gradient.

use super::tangent::{Tangent, members, set_of};
use super::{Bounds, Stopping};
use crate::design::tape::{Parameters, Tape};
use crate::error::Result;
use crate::numeric::kernels;

/// The error of a fitted value, as a share of the sizes of its parts.
const ROUNDING: f64 = 8.0 * f64::EPSILON;
/// A descent that can go no further has arrived if it is within this many standard errors.
const CLOSE_ENOUGH: f64 = 1e-5;
/// The first step changes no parameter by more than this share, which keeps its sign.
const FIRST_RADIUS: f64 = 0.5;
/// Steps that fail in a row before it gives up. Each quarters the region.
const MOST_FAILURES: usize = 25;
const MOST_FAILURES_IN_ROUNDING: usize = 3;
/// Halvings of the damping's logarithm, in the search for a step as long as the region's radius.
const MOST_HALVINGS: usize = 12;

/// The sum of squares over some rows, as a function of the parameters.
pub trait Objective: Sync {
    fn tangent(&self, at: &[f64], wanted: Parameters) -> Result<Tangent>;

    /// The number of rows that they stand for.
    fn observations(&self) -> f64;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Converged,
    /// No step helps, although the gradient is not zero.
    Stalled,
    OutOfIterations,
    /// The squares fall for ever, by less and less, as some parameters grow.
    RanAway,
    /// The start gives a value or a derivative that is not finite.
    Undefined,
}

#[derive(Clone)]
pub struct Descent {
    pub at: Vec<f64>,
    pub tangent: Tangent,
    pub iterations: usize,
    pub ending: Ending,
}

#[derive(Clone, Copy)]
pub struct Descender<'a> {
    pub tape: &'a Tape,
    pub objective: &'a dyn Objective,
    pub bounds: &'a Bounds,
    pub stopping: Stopping,
    /// Linear parameters that are solved for at every point: Golub and Pereyra's variable
    /// projection.
    pub projected: Parameters,
}

impl Descent {
    pub fn squares(&self) -> f64 {
        self.tangent.squares()
    }

    /// The sum of each parameter's part in the fitted values.
    pub fn size(&self) -> f64 {
        self.at.iter().enumerate().map(|(at, value)| value.abs() * self.tangent.length(at)).sum()
    }

    /// The length of the residuals' rounding errors.
    pub fn rounding(&self) -> f64 {
        ROUNDING * (self.size() + self.squares().sqrt())
    }
}

impl Descender<'_> {
    /// The best step within the bounds. Each parameter that meets one stays there.
    fn step(&self, tangent: &Tangent, at: &[f64], among: Parameters, dampings: &[f64]) -> Vec<f64> {
        let room = |place: usize, towards: f64| self.bounds.ahead(place, towards) - at[place];
        let mut free =
            set_of(members(among).filter(|&at| room(at, tangent.negative_gradient(at)) != 0.0));
        let mut step = vec![0.0; at.len()];
        loop {
            let mut target = tangent.residuals().to_vec();
            kernels::add_scaled(&mut target, -1.0, &tangent.image(&step));
            let further = tangent.solve(free, &target, dampings).0;
            let share = |at: usize| ((room(at, further[at]) - step[at]) / further[at], at);
            let first = (members(free).filter(|&at| further[at] != 0.0).map(share))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .filter(|(share, _)| *share < 1.0);
            kernels::add_scaled(&mut step, first.map_or(1.0, |first| first.0), &further);
            let Some((_, stopped)) = first else { return step };
            step[stopped] = room(stopped, further[stopped]);
            free ^= 1 << stopped;
        }
    }

    fn moved(&self, at: &[f64], step: &[f64]) -> Vec<f64> {
        (0..at.len()).map(|place| self.bounds.add(place, at[place], step[place])).collect()
    }

    /// The point with its projected parameters at their best, and the squares there.
    pub fn project(&self, at: &[f64]) -> Result<(Vec<f64>, f64)> {
        // From zero, so that no digits cancel whatever they were before.
        let mut at = at.to_vec();
        members(self.projected).for_each(|place| at[place] = self.bounds.add(place, 0.0, 0.0));
        let tangent = self.objective.tangent(&at, self.projected)?;
        if tangent.squares().is_infinite() {
            return Ok((at, f64::INFINITY));
        }
        let step = self.step(&tangent, &at, self.projected, &[]);
        let squares = (tangent.squares() - tangent.predicted_reduction(&step)).max(0.0);
        Ok((self.moved(&at, &step), squares))
    }

    fn visit(&self, at: Vec<f64>) -> Result<Descent> {
        let at = if self.projected == 0 { at } else { self.project(&at)?.0 };
        let tangent = self.objective.tangent(&at, self.tape.all())?;
        Ok(Descent { at, tangent, iterations: 0, ending: Ending::Undefined })
    }

    /// Gauss and Newton's step, and how far it moves the fitted values.
    fn full_step(&self, from: &Descent) -> (Vec<f64>, f64) {
        let step = self.step(&from.tangent, &from.at, self.tape.all(), &[]);
        let distance = kernels::norm(&from.tangent.image(&step));
        (step, distance)
    }

    /// A step whose scaled length is near `radius`. The full one moves the fit by `distance`.
    fn damped_step(&self, from: &Descent, scales: &[f64], radius: f64, distance: f64) -> Vec<f64> {
        let with = |damping: f64| {
            let dampings: Vec<f64> = scales.iter().map(|scale| damping * scale).collect();
            self.step(&from.tangent, &from.at, self.tape.all(), &dampings)
        };
        // No step with this damping can be longer than the radius.
        let mut enough = distance / (2.0 * radius);
        let mut too_little = enough * f64::EPSILON.sqrt();
        for _ in 0..MOST_HALVINGS {
            let damping = enough.sqrt() * too_little.sqrt();
            let step = with(damping);
            match scaled_length(&step, scales) / radius {
                share if share > 1.2 => too_little = damping,
                share if share < 0.6 => enough = damping,
                _ => return step,
            }
        }
        with(enough)
    }

    pub fn descend(&self, start: &[f64]) -> Result<Descent> {
        let mut best = self.visit(start.to_vec())?;
        if best.squares().is_infinite() {
            return Ok(best);
        }
        let (mut full, mut distance) = self.full_step(&best);
        // Steps are measured against the largest size that each parameter has had.
        let (mut scales, mut radius) = (vec![f64::INFINITY; start.len()], FIRST_RADIUS);
        members(self.projected).for_each(|place| scales[place] = 0.0);
        let (mut iterations, mut failures) = (0, 0);
        let ending = loop {
            let (squares, rounding) = (best.squares(), best.rounding());
            let error = (squares / self.objective.observations()).sqrt();
            let tolerance = self.stopping.tolerance;
            let is_tiny = |(step, value): (&f64, &f64)| step.abs() <= tolerance * value.abs();
            if distance <= tolerance * error || full.iter().zip(&best.at).all(is_tiny) {
                break Ending::Converged;
            }
            let is_close = distance <= CLOSE_ENOUGH * error + rounding;
            let limit = if is_close { MOST_FAILURES_IN_ROUNDING } else { MOST_FAILURES };
            if failures >= limit {
                break if is_close { Ending::Converged } else { Ending::Stalled };
            }
            if iterations == self.stopping.max_iterations {
                break if is_close { Ending::Converged } else { Ending::OutOfIterations };
            }
            for (place, scale) in scales.iter_mut().enumerate() {
                let usual = match best.at[place] {
                    0.0 => best.tangent.length(place) / squares.sqrt(),
                    value => value.abs().recip(),
                };
                *scale = scale.min(usual);
            }
            let step = match scaled_length(&full, &scales) <= radius {
                true => full.clone(),
                false => self.damped_step(&best, &scales, radius, distance),
            };
            let (length, predicted) =
                (scaled_length(&step, &scales), best.tangent.predicted_reduction(&step));
            let trial = self.visit(self.moved(&best.at, &step))?;
            let (fall, noise) = (squares - trial.squares(), rounding * (squares.sqrt() + rounding));
            let next = (fall > -noise).then(|| self.full_step(&trial));
            let gain = match &next {
                None => 0.0,
                Some(_) if predicted > noise || fall > noise => fall / predicted,
                Some((_, nearer)) => f64::from(*nearer < distance),
            };
            radius = match gain {
                0.75.. => radius.max(2.0 * length),
                0.25.. => radius,
                _ => length / 4.0,
            };
            failures += 1;
            if let Some(next) = next.filter(|_| gain > 1e-4) {
                (best, (full, distance), iterations, failures) = (trial, next, iterations + 1, 0);
            }
        };
        Ok(Descent { iterations, ending, ..best })
    }
}

fn scaled_length(step: &[f64], scales: &[f64]) -> f64 {
    kernels::sum_of(step, scales, |change, scale| (change * scale).powi(2)).sqrt()
}
