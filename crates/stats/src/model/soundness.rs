//! Checks a model that came from outside, so that using it can neither panic nor give nonsense.

use super::response::MOST_CLASSES;
use super::{Model, Response};
use crate::design::{
    Input, InputKind, Layout, MOST_COEFFICIENTS, MOST_PENALISED_COEFFICIENTS, Role,
};
use crate::error::{Code, Error, Result};
use crate::family::{Distribution, Family, Link};
use crate::numeric::Triangle;

/// An estimate and the coefficient that predicts with it are rounded separately.
const ROUNDING: f64 = 1e-12;

type Check = fn(&Model) -> bool;

impl Model {
    pub fn validate(&self) -> Result<()> {
        let invalid = |problem: &str| {
            Error::new(Code::InvalidModel, format!("The model is damaged: {problem}"))
        };
        // Each check relies on those before it.
        let checks: [(Check, &str); _] = [
            (|model| model.predictor.encoding.is_sound(), "its terms do not fit its inputs."),
            (Self::has_sound_target, "its target does not fit its type."),
            (Self::has_sound_curve, "its curve does not fit its terms or its type."),
            (Self::has_sound_inputs, "its features and ranges do not fit its inputs."),
            (Self::has_sound_sizes, "its coefficients or their covariance do not fit its terms."),
            (Self::has_sound_effects, "its absorbed effects do not fit its inputs."),
            (Self::is_finite, "it holds a number that is not finite."),
            (
                Self::predicts_as_shown,
                "the estimates that it shows are not those that it predicts with.",
            ),
        ];
        checks
            .into_iter()
            .find(|(holds, _)| !holds(self))
            .map_or(Ok(()), |(_, problem)| Err(invalid(problem)))
    }

    /// Holds a new model to the limit on names. One that is stored already is not held to it.
    pub fn check_names(&self) -> Result<()> {
        self.predictor.encoding.check_names(self.response().labels())
    }

    fn has_sound_target(&self) -> bool {
        let has_sound_response = match self.response() {
            Response::Numbers => true,
            Response::Binary { positive, link, threshold, .. } => {
                *positive < 2
                    && Distribution::Binomial.links().contains(link)
                    && (0.0..=1.0).contains(threshold)
            }
            Response::Mean { distribution, link } => {
                let is_sound = match distribution {
                    Distribution::Gaussian | Distribution::Binomial => false,
                    Distribution::Proportion | Distribution::Poisson | Distribution::Gamma => true,
                    Distribution::NegativeBinomial(own) => own.inverse_theta >= 0.0,
                    Distribution::Tweedie(own) => own.is_sound(),
                };
                is_sound && distribution.links().contains(link) && self.back_transform().is_none()
            }
            Response::Classes { labels } => {
                (2..=MOST_CLASSES).contains(&labels.len()) && self.role(Role::Offset).is_none()
            }
        };
        let transform = &self.target.transform;
        let is_log = matches!(self.family(), Family::Glm(_, Link::Log));
        let has_sound_roles = (is_log || self.role(Role::Exposure).is_none())
            && (self.response().is_proportion() || self.role(Role::Trials).is_none());
        has_sound_response
            && has_sound_roles
            && self.target.quantile.is_none_or(|quantile| 0.0 < quantile && quantile < 1.0)
            && transform.is_sound()
            && !transform.compares_levels()
            && transform.columns().all(|column| column == 0)
    }

    fn has_sound_curve(&self) -> bool {
        self.predictor.curve().is_none_or(|curve| {
            curve.is_sound(&self.predictor.encoding)
                && matches!(self.response(), Response::Numbers)
                && self.role(Role::Offset).is_none()
                && self.relation.is_none()
                && self.predictor.centres.iter().all(|centre| *centre == 0.0)
        })
    }

    fn has_sound_inputs(&self) -> bool {
        let inputs = &self.predictor.encoding.inputs;
        let names: indexmap::IndexSet<&String> = inputs.iter().map(|input| &input.name).collect();
        let has_its_range = |(input, range): (&Input, &Option<(f64, f64)>)| {
            matches!(input.kind, InputKind::Numeric { .. }) == range.is_some()
        };
        names.into_iter().eq(&self.features)
            && self.computed.iter().all(|(role, by)| self.role(*role).is_some() && by.is_sound())
            && [self.ranges.len(), self.typical.len()] == [inputs.len(); 2]
            && self.digests.iter().all(|digests| digests.inputs.len() == inputs.len())
            && inputs.iter().zip(&self.ranges).all(has_its_range)
    }

    pub(super) fn roots(&self) -> impl Iterator<Item = &Triangle> {
        self.uncertainty
            .covariance
            .iter()
            .map(|covariance| &covariance.root)
            .chain(&self.uncertainty.bread)
    }

    fn has_sound_sizes(&self) -> bool {
        let parameters = self.predictor.curve().map(|curve| curve.parameters.len());
        let width = parameters.unwrap_or_else(|| self.predictor.encoding.width());
        let size = width * self.family().scores();
        size <= if self.alpha.is_some() { MOST_PENALISED_COEFFICIENTS } else { MOST_COEFFICIENTS }
            && [self.predictor.centres.len(), self.predictor.means.len()] == [width; 2]
            && self.confidence > 0.0
            && self.confidence < 1.0
            && self.uncertainty.profiles.is_sorted_by(|a, b| a.place < b.place)
            && self.uncertainty.undetermined.iter().all(|&place| place < size)
            && [self.predictor.coefficients.len(), self.estimates.len()] == [size; 2]
            && self.roots().all(|root| root.size() == size)
            && self
                .relation
                .iter()
                .all(|relation| relation.weights.len() == width && !relation.features.is_empty())
            && self.uncertainty.covariance.iter().all(|covariance| {
                covariance.scale >= 0.0 && covariance.df.is_none_or(|df| df >= 1.0)
            })
    }

    pub(super) fn is_finite(&self) -> bool {
        let scales = self
            .uncertainty
            .covariance
            .iter()
            .map(|covariance| &covariance.scale)
            .chain(&self.uncertainty.noise);
        let mut numbers =
            self.predictor.coefficients.iter().chain(self.estimates.iter().flatten()).chain(scales);
        numbers.all(|number| number.is_finite()) && self.roots().all(Triangle::is_finite)
    }

    /// An edit of one but not the other would otherwise pass without a word.
    fn predicts_as_shown(&self) -> bool {
        let (predictor, first_slope) =
            (&self.predictor, usize::from(self.predictor.encoding.intercept));
        let centres = &predictor.centres;
        let agrees = |(estimates, coefficients): (&[Option<f64>], &[f64])| {
            let estimates: Vec<f64> =
                estimates.iter().map(|estimate| estimate.unwrap_or(0.0)).collect();
            let parts = || {
                estimates
                    .iter()
                    .zip(centres)
                    .map(|(estimate, centre)| estimate * centre)
                    .chain([estimates[0], -coefficients[0]])
            };
            estimates[first_slope..] == coefficients[first_slope..]
                && parts().sum::<f64>().abs() <= ROUNDING * parts().map(f64::abs).sum::<f64>()
        };
        (predictor.curve().is_some() || Layout::plain(&predictor.encoding).can_centre(centres))
            && self
                .estimates
                .chunks(centres.len())
                .zip(predictor.coefficients.chunks(centres.len()))
                .all(agrees)
    }
}
