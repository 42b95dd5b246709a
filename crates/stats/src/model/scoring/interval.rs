//! How far an interval reaches on the scale of the score.

use super::batch::{Batch, Need, needed};
use crate::design::Design;
use crate::error::{Error, Result};
use crate::inference::Covariance;
use crate::model::check::{check_confidence, refuse_first};
use crate::model::roles::Role;
use crate::model::{Interval, ModelType};

/// The options that shape an interval.
pub(super) struct Request<'a> {
    pub interval: Option<Interval>,
    pub confidence: Option<f64>,
    pub weights: Option<&'a str>,
    pub sigma: Option<&'a str>,
}

pub(super) struct Reach<'a> {
    covariance: &'a Covariance,
    critical_value: f64,
    /// The standard deviation of each row's own error, for a prediction interval.
    noise: Option<Vec<f64>>,
}

impl<'a> Batch<'a> {
    /// `None` if no interval is asked for.
    pub fn reach(&mut self, request: Request) -> Result<Option<Reach<'a>>> {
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
                is_prediction && model.kind() != ModelType::Linear,
                "A new label is one class or another, so only interval=confidence applies to a \
                 classifier.",
            ),
            (
                request.interval.is_some() && model.kind() == ModelType::Multinomial,
                "interval does not apply to a multinomial model.",
            ),
        ])?;
        if request.interval.is_none() {
            return Ok(None);
        }
        let Some(covariance) = &model.uncertainty.covariance else {
            return Err(Error::invalid_option(
                "This model has no standard errors, so it gives no interval. Fit it by \
                 least_squares or newton, without a penalty, on more rows than coefficients.",
            ));
        };
        let critical_value =
            covariance.critical_value(request.confidence.unwrap_or(model.options.confidence()));
        let noise = is_prediction
            .then(|| self.noise(request.weights, request.sigma, "a prediction interval"))
            .transpose()?;
        Ok(Some(Reach { covariance, critical_value, noise }))
    }

    /// The standard deviation of each row's error. Classifiers have one for a weight of one.
    pub fn noise(
        &mut self,
        weights: Option<&str>,
        sigma: Option<&str>,
        purpose: &'static str,
    ) -> Result<Vec<f64>> {
        self.role(Role::Weights, weights, Need::Required(purpose))?;
        match (&self.model.options.error_covariance, sigma) {
            (Some(_), None) => return Err(needed("sigma", "(sigma)", purpose)),
            (Some(_), Some(_)) => self.role(Role::Sigma, sigma, Need::Optional)?,
            (None, _) => self.role(Role::Sigma, sigma, Need::Required(purpose))?,
        }
        let unit = self.model.uncertainty.noise.unwrap_or(1.0);
        let precisions =
            self.roles.precisions(&self.rows).unwrap_or_else(|| vec![1.0; self.rows.len()]);
        Ok(precisions.iter().map(|precision| unit / precision.sqrt()).collect())
    }
}

impl<'a> Reach<'a> {
    /// Of a confidence interval.
    pub fn of_mean(covariance: &'a Covariance, confidence: f64) -> Self {
        Self { covariance, critical_value: covariance.critical_value(confidence), noise: None }
    }

    /// Half the width of each row's interval.
    pub fn at(&self, design: Design) -> Result<Vec<f64>> {
        let mut errors = self.covariance.score_errors(design)?;
        if let Some(noise) = &self.noise {
            errors
                .iter_mut()
                .zip(noise)
                .for_each(|(error, noise)| *error = (*error * *error + noise * noise).sqrt());
        }
        errors.iter_mut().for_each(|error| *error *= self.critical_value);
        Ok(errors)
    }
}
