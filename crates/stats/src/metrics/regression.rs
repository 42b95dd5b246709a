//! How close numeric predictions are.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Metrics, Outcomes, Scored};
use crate::design::Observations;
use crate::error::Result;
use crate::job::Job;
use crate::numeric::{DoubleDouble, kernels};
use crate::pass::{Merge, Pass};

/// Weighted sums of the squared and the absolute residuals.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ResidualSums {
    pub squared: f64,
    absolute: f64,
    /// Of those below zero alone.
    negative: f64,
    steps: Option<Steps>,
}

/// The squared differences of successive residuals, and the two residuals at the ends.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Steps {
    squared: f64,
    first: f64,
    last: f64,
}

impl Merge for Steps {
    fn merge(&mut self, later: Self) {
        self.squared += (later.first - self.last).powi(2) + later.squared;
        self.last = later.last;
    }
}

impl ResidualSums {
    pub fn of(residuals: &[f64], outcomes: Outcomes) -> Self {
        let squared = outcomes.sum(residuals, |residual| residual * residual);
        Self {
            squared,
            absolute: outcomes.sum(residuals, f64::abs),
            negative: outcomes.sum(residuals, |residual| (-residual).max(0.0)),
            steps: None,
        }
    }

    /// With what Durbin and Watson's statistic needs. A row's repeats lie side by side.
    pub fn in_sequence(residuals: &[f64], outcomes: Outcomes, frequency: Option<&[f64]>) -> Self {
        let mut scaled = Cow::Borrowed(residuals);
        if let Some(weights) = outcomes.weights {
            kernels::update(scaled.to_mut(), weights, |residual, weight| residual * weight.sqrt());
        }
        if let Some(frequency) = frequency {
            kernels::update(scaled.to_mut(), frequency, |residual, count| residual / count.sqrt());
        }
        let steps = scaled.first().zip(scaled.last()).map(|(&first, &last)| {
            let (later, earlier) = (&scaled[1..], &scaled[..scaled.len() - 1]);
            Steps { squared: kernels::sum_of(later, earlier, |a, b| (a - b).powi(2)), first, last }
        });
        Self { steps, ..Self::of(residuals, outcomes) }
    }

    /// NaN unless the sums are of a sequence.
    pub fn durbin_watson(&self) -> f64 {
        self.steps.map_or(f64::NAN, |steps| steps.squared / self.squared)
    }

    /// Those that need no knowledge of the fit, but for the `quantile` that it predicts.
    pub fn metrics(&self, response: &Spread, quantile: Option<f64>) -> Metrics {
        let mut metrics = Metrics::default();
        metrics.set("r_squared", 1.0 - self.squared / response.variation);
        self.set_mean_errors(&mut metrics, response.weight);
        if let Some(quantile) = quantile {
            let loss =
                quantile * (self.absolute - self.negative) + (1.0 - quantile) * self.negative;
            metrics.set("quantile_loss", loss / response.weight);
        }
        metrics
    }

    pub fn set_mean_errors(&self, metrics: &mut Metrics, weight: f64) {
        metrics.set("rmse", (self.squared / weight).sqrt());
        metrics.set("mae", self.absolute / weight);
    }
}

impl Merge for ResidualSums {
    fn merge(&mut self, later: Self) {
        self.squared += later.squared;
        self.absolute += later.absolute;
        self.negative += later.negative;
        self.steps.merge(later.steps);
    }
}

/// A response's weighted mean, and its squares about that mean.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Spread {
    weight: f64,
    mean: DoubleDouble,
    pub variation: f64,
}

impl Spread {
    fn of(outcomes: Outcomes) -> Self {
        let (response, weight) = (outcomes.response, outcomes.total_weight());
        // Measured from the first row, a constant response has a variation of exactly zero.
        let Some(&first) = response.first() else { return Self::default() };
        let shift = outcomes.sum(response, |y| y - first) / weight;
        let variation = outcomes.sum(response, |y| ((y - first) - shift).powi(2));
        Self { weight, mean: DoubleDouble::sum(first, shift), variation }
    }

    pub fn squares_about(&self, centre: f64) -> f64 {
        self.variation + self.weight * (self.mean - centre.into()).high.powi(2)
    }
}

/// Chan, Golub and LeVeque's update.
impl Merge for Spread {
    fn merge(&mut self, later: Self) {
        if self.weight == 0.0 {
            *self = later;
            return;
        }
        let (step, share) = (later.mean - self.mean, later.weight / (self.weight + later.weight));
        self.variation += later.variation + self.weight * share * step.high * step.high;
        self.mean += step * share;
        self.weight += later.weight;
    }
}

#[derive(Serialize, Deserialize)]
pub struct SumSpread {
    pub less_offset: bool,
}

impl Pass for SumSpread {
    type Input = Observations;
    type Output = Spread;

    fn run(&self, data: &Observations, job: &Job) -> Result<Spread> {
        Outcomes::from(&*data.observed).reduce(job, |rows, batch| {
            let remainder = self.less_offset.then(|| data.observed.remainder(rows));
            Spread::of(Outcomes {
                response: remainder.as_deref().unwrap_or(batch.response),
                ..batch
            })
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct SumErrors;

impl Pass for SumErrors {
    type Input = Scored;
    type Output = (ResidualSums, Spread);

    fn run(&self, scored: &Scored, _: &Job) -> Result<Self::Output> {
        let outcomes = Outcomes::from(&*scored.observed);
        let mut residuals = outcomes.response.to_vec();
        kernels::add_scaled(&mut residuals, -1.0, &scored.scores[0]);
        Ok((ResidualSums::of(&residuals, outcomes), Spread::of(outcomes)))
    }
}
