//! The errors of functions of the coefficients, from their gradients (the delta method).

use crate::error::{Code, Error, Result};
use crate::inference::{Covariance, SamplingDistribution, VANISHING};
use crate::job::Job;
use crate::model::Model;
use crate::numeric::{Span, Triangle, kernels};
use crate::spec::check_confidence;
use crate::warning::Warning;

/// Restrictions that follow from others must agree with them to within this share.
const AGREEMENT: f64 = 1e-6;

/// A function of the coefficients, at the estimates.
pub(super) struct Linearised {
    pub value: f64,
    /// In the coefficients that the model predicts with, which are those of centred columns.
    pub gradient: Vec<f64>,
}

/// Rᵀg, whose length is the error of a function with the gradient g.
fn image(root: &Triangle, gradient: &[f64]) -> Vec<f64> {
    let mut image = vec![0.0; root.size()];
    for (row, &weight) in gradient.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
        kernels::add_scaled(&mut image[row..], weight, &root.row(row));
    }
    image
}

/// The sum of the squares of the values once they are made independent, and how many those are.
/// NaN if a value that the others determine is not what they make it.
fn whitened(root: &Triangle, functions: &[Linearised], job: &Job) -> Result<(f64, usize)> {
    let _span = job.reserve(functions.len().min(root.size()) * root.size() * size_of::<f64>())?;
    let (mut span, mut whitened, mut agree) = (Span::default(), Vec::new(), true);
    for Linearised { value, gradient } in functions {
        job.check()?;
        let coordinates = span.add(image(root, gradient));
        let (earlier, own) = coordinates.split_at(whitened.len());
        let rest = value - kernels::dot(earlier, &whitened);
        let size = kernels::norm(earlier) * kernels::norm(&whitened) + value.abs();
        match own {
            [own] => whitened.push(rest / own),
            _ => agree &= rest.abs() <= AGREEMENT * size,
        }
    }
    Ok((if agree { kernels::dot(&whitened, &whitened) } else { f64::NAN }, span.rank()))
}

impl Model {
    /// For what needs standard errors. `purpose` completes "so it cannot…".
    pub(super) fn require_covariance(&self, purpose: &str) -> Result<&Covariance> {
        self.uncertainty.covariance.as_ref().ok_or_else(|| {
            Error::invalid_option(format!(
                "This model has no standard errors, so it cannot {purpose}. Fit it by a method \
                 that has them, without a penalty, on more rows than coefficients."
            ))
        })
    }

    pub(super) fn sampling_distribution(
        &self,
        confidence: Option<f64>,
    ) -> Result<SamplingDistribution> {
        check_confidence(confidence)?;
        let df = self.uncertainty.covariance.as_ref().and_then(|covariance| covariance.df);
        Ok(SamplingDistribution::new(confidence.unwrap_or(self.confidence), df))
    }

    /// The standard error of a function with this gradient. NaN without a covariance or a gradient,
    /// or where a robust covariance misses some of the error by construction.
    pub(super) fn error_of(&self, gradient: &[f64]) -> f64 {
        let known = &self.uncertainty;
        let Some(covariance) = known.covariance.as_ref().filter(|_| !gradient.is_empty()) else {
            return f64::NAN;
        };
        let error = covariance.scale * kernels::norm(&image(&covariance.root, gradient));
        let is_void = known.bread.as_ref().is_some_and(|bread| {
            let usual = known.noise.unwrap_or(1.0) * kernels::norm(&image(bread, gradient));
            !known.undetermined.is_empty() && error < VANISHING * usual
        });
        let is_within =
            known.within_clusters && known.undetermined.iter().any(|&at| gradient[at] != 0.0);
        if is_void || is_within { f64::NAN } else { error }
    }

    /// Wald's statistic for all these functions being zero, and how many of them are independent.
    /// It is NaN where a robust covariance has too few dimensions.
    pub(super) fn wald(&self, functions: &[Linearised], job: &Job) -> Result<(f64, usize)> {
        let Covariance { root, scale, df } = self.require_covariance("test a hypothesis")?;
        let bread = self.uncertainty.bread.as_ref();
        let (squares, count) = whitened(bread.unwrap_or(root), functions, job)?;
        if squares.is_nan() {
            return Err(Error::invalid_option(
                "The hypotheses contradict one another, so they cannot all hold. Leave one out.",
            ));
        }
        if bread.is_none() {
            return Ok((squares / (scale * scale), count));
        }
        let (squares, rank) = whitened(root, functions, job)?;
        let is_void = rank < count
            || df.is_some_and(|df| count as f64 > df)
            || functions.iter().any(|function| self.error_of(&function.gradient).is_nan());
        Ok((if is_void { f64::NAN } else { squares / (scale * scale) }, count))
    }

    /// That Wald's method is unreliable for this fit, if it is.
    pub(super) fn separation_warning(&self) -> Option<Warning> {
        let separation = self.warnings.iter().find(|warning| warning.code == Code::Separation)?;
        let message = "The training rows were separated, so these intervals and p-values, which are \
                       Wald's, are rough. The profile intervals of the coefficients are sounder.";
        Some(Warning::new(Code::Separation, message.to_owned(), separation.columns.clone()))
    }
}
