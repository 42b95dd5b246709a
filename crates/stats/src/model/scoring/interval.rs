//! The margin of error of a prediction, on the scale of the score.

use super::batch::{Batch, Need, needed};
use crate::design::{Design, Role, Roles};
use crate::error::{Error, Result};
use crate::inference::{Covariance, VANISHING, lengths};
use crate::model::{Interval, Model, Response, Uncertainty};
use crate::numeric::kernels;
use crate::spec::{check_confidence, refuse_first};

/// The options that shape an interval.
pub(super) struct Request<'a> {
    pub interval: Option<Interval>,
    pub confidence: Option<f64>,
    pub weights: Option<&'a str>,
    pub sigma: Option<&'a str>,
}

pub(super) struct Margin<'a> {
    covariance: &'a Covariance,
    uncertainty: &'a Uncertainty,
    critical_value: f64,
    /// For a prediction interval, the standard deviation of the error of a row of weight one.
    noise: Option<f64>,
}

impl<'a> Batch<'a> {
    /// `None` if no interval is asked for.
    pub(super) fn margin(&mut self, request: Request) -> Result<Option<Margin<'a>>> {
        let model = self.model;
        let is_prediction = request.interval == Some(Interval::Prediction);
        check_confidence(request.confidence)?;
        refuse_first([
            (
                request.confidence.is_some() && request.interval.is_none(),
                "confidence applies only with interval.",
            ),
            (
                (request.weights.is_some() || request.sigma.is_some()) && !is_prediction,
                "weights and sigma apply only to interval=prediction.",
            ),
            (
                is_prediction && model.target.quantile.is_some(),
                "One quantile says nothing of a new row's spread, so only interval=confidence \
                 applies. For a range of new rows, fit a low quantile and a high one.",
            ),
            (
                is_prediction && matches!(model.response(), Response::Mean { .. }),
                "Only interval=confidence, for the mean, applies to counts, amounts and proportions.",
            ),
            (
                is_prediction && !matches!(model.response(), Response::Numbers),
                "A new label is one class or another, so only interval=confidence applies to a \
                 classifier.",
            ),
            (
                request.interval.is_some() && matches!(model.response(), Response::Classes { .. }),
                "interval does not apply to a multinomial model.",
            ),
            (
                request.interval.is_some() && model.absorbs(),
                "An interval needs the errors of the effects, which a fit with absorb does not \
                 find. Fit the columns as categorical features to get intervals.",
            ),
        ])?;
        if request.interval.is_none() {
            return Ok(None);
        }
        let Some(margin) = Margin::of_mean(model, request.confidence) else {
            return Err(Error::invalid_option(
                "This model has no standard errors, so it gives no interval. Fit it by \
                 least_squares or newton, without a penalty, on more rows than coefficients.",
            ));
        };
        if !is_prediction {
            return Ok(Some(margin));
        }
        self.weigh(request.weights, request.sigma, "a prediction interval")?;
        Ok(Some(Margin { noise: Some(model.uncertainty.noise.unwrap_or(1.0)), ..margin }))
    }

    /// Reads the rows' weights or standard deviations.
    pub fn weigh(
        &mut self,
        weights: Option<&str>,
        sigma: Option<&str>,
        purpose: &'static str,
    ) -> Result<()> {
        self.role(Role::Weights, weights, Need::Required(purpose))?;
        match (self.model.uncertainty.correlated, sigma) {
            (true, None) => return Err(needed("sigma", "(sigma)", purpose)),
            (true, Some(_)) => self.role(Role::Sigma, sigma, Need::Optional)?,
            (false, _) => self.role(Role::Sigma, sigma, Need::Required(purpose))?,
        }
        Ok(())
    }
}

impl<'a> Margin<'a> {
    /// Of a confidence interval, by default at the model's level. `None` without a covariance.
    pub fn of_mean(model: &'a Model, confidence: Option<f64>) -> Option<Self> {
        let covariance = model.uncertainty.covariance.as_ref().filter(|_| !model.absorbs())?;
        let critical_value = covariance.critical_value(confidence.unwrap_or(model.confidence));
        let uncertainty = &model.uncertainty;
        Some(Self { covariance, uncertainty, critical_value, noise: None })
    }

    /// Half the width of each row's interval. NaN where the covariance misses the error.
    pub fn at(&self, design: Design, roles: &Roles) -> Result<Vec<f64>> {
        let mut errors = self.covariance.score_errors(design)?;
        let Uncertainty { bread, undetermined, noise, within_clusters, .. } = self.uncertainty;
        if *within_clusters {
            errors.fill(f64::NAN);
        } else if let Some(bread) = bread.as_ref().filter(|_| !undetermined.is_empty()) {
            let least = VANISHING * noise.unwrap_or(1.0);
            let or_void =
                |error: f64, usual: f64| if error < least * usual { f64::NAN } else { error };
            kernels::update(&mut errors, &lengths(bread, design)?, or_void);
        }
        if let Some(noise) = self.noise {
            let precisions =
                roles.precisions(design.rows).unwrap_or_else(|| vec![1.0; errors.len()]);
            kernels::update(&mut errors, &precisions, |error, precision| {
                let own = noise / precision.sqrt();
                (error * error + own * own).sqrt()
            });
        }
        errors.iter_mut().for_each(|error| *error *= self.critical_value);
        Ok(errors)
    }
}
