//! A model as the API shows it.

use serde::{Deserialize, Serialize};

use super::absorbed::AbsorbedColumn;
use super::inputs::InputSummary;
use super::{
    CrossValidation, FitOptions, Intervals, Method, Model, ModelType, OtherRoot, Response,
    RowCounts, ViewOptions, ViewPart,
};
use crate::design::Role;
use crate::error::{Result, listed, quoted};
use crate::family::Link;
use crate::inference::{SamplingDistribution, WaldTest};
use crate::job::Job;
use crate::metrics::Metrics;
use crate::numeric::defined;
use crate::table::{CellRules, Label};
use crate::warning::Warning;

/// A model's entry in a list.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Brief {
    #[serde(rename = "type")]
    pub kind: ModelType,
    pub method: Method,
    pub target: String,
    pub features: Vec<String>,
    pub rows: RowCounts,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Summary {
    #[serde(flatten)]
    pub brief: Brief,
    /// Of the values that the fit used. Null for a model that version 0.1.0 fitted.
    pub data_digest: Option<String>,
    pub inputs: Vec<InputSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<Vec<Label>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive_class: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// The penalty's strength, as given or as cross-validation chose it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<f64>,
    /// Rounded, for reading. Compute with the coefficients.
    pub equation: String,
    pub coefficients: Vec<Coefficient>,
    pub term_tests: Vec<WaldTest>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(required = false))]
    pub absorbed: Vec<AbsorbedColumn>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boundary: Option<Boundary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_root: Option<OtherRoot>,
    pub metrics: Metrics,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_validation: Option<CrossValidation>,
    /// On request, in the order of `coefficients`. Null for a method without standard errors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covariance_matrix: Option<Option<Vec<Vec<Option<f64>>>>>,
    pub converged: bool,
    pub iterations: usize,
    pub options: FitOptions,
    /// The reading options that it applies to new rows too.
    pub reading: CellRules,
    pub warnings: Vec<Warning>,
    /// The level of the intervals.
    #[serde(skip)]
    pub confidence: f64,
    /// The distribution that single coefficients are tested on: `t` or `z`.
    #[serde(skip)]
    pub statistic_name: &'static str,
}

/// One row of the coefficient table. What is undefined is null.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Coefficient {
    /// Of a multinomial model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<Label>,
    pub term: String,
    pub estimate: Option<f64>,
    pub std_error: Option<f64>,
    /// t or z.
    pub statistic: Option<f64>,
    pub p_value: Option<f64>,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    /// Where `p_value`, `lower` and `upper` come from. Null without a standard error.
    pub interval: Option<Intervals>,
    /// Of a linear model: the variance inflation factor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vif: Option<Option<f64>>,
    #[serde(flatten)]
    pub odds: OddsRatio,
    #[serde(flatten)]
    pub rate: RateRatio,
}

/// Under the log link: what one unit of the term multiplies the mean by.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RateRatio {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate_ratio: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate_ratio_lower: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate_ratio_upper: Option<Option<f64>>,
}

/// Of a classifier. Null unless the link is the logit.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct OddsRatio {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub odds_ratio: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub odds_ratio_lower: Option<Option<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub odds_ratio_upper: Option<Option<f64>>,
}

/// Where a logistic model changes its answer.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Boundary {
    /// The linear predictor at the threshold.
    pub score: Option<f64>,
    /// The value at which a lone numeric feature reaches it.
    pub at: Option<f64>,
}

impl Model {
    pub fn brief(&self) -> Brief {
        Brief {
            kind: self.predictor.curve().map_or(self.response().kind(), |_| ModelType::Nonlinear),
            method: self.method,
            target: self.target.name.clone(),
            features: self.features.clone(),
            rows: self.rows,
        }
    }

    pub fn summary(&self, view: &ViewOptions, job: &Job) -> Result<Summary> {
        // The names are held in the summary, and again as text.
        job.charge(2 * self.predictor.encoding.name_bytes(self.response().labels()))?;
        let (response, coefficients) = (self.response(), self.coefficients());
        let df = self.uncertainty.covariance.as_ref().and_then(|covariance| covariance.df);
        let wants_matrix =
            view.include.as_ref().is_some_and(|parts| parts.contains(&ViewPart::CovarianceMatrix));
        Ok(Summary {
            brief: self.brief(),
            data_digest: self.digests.as_ref().map(|digests| digests.whole.into()),
            inputs: self.input_summaries(),
            classes: Some(response.labels().to_vec()).filter(|labels| !labels.is_empty()),
            positive_class: response.positive_label().cloned(),
            threshold: self.threshold(None)?,
            alpha: self.alpha,
            equation: self.equation(&coefficients),
            coefficients,
            term_tests: self.uncertainty.term_tests.clone(),
            absorbed: self.absorbed_columns(),
            boundary: self.boundary(),
            other_root: self.other_root,
            metrics: self.metrics.clone(),
            cross_validation: self.cross_validation.clone(),
            covariance_matrix: wants_matrix.then(|| self.covariance_matrix(job)).transpose()?,
            converged: self.converged,
            iterations: self.iterations,
            options: self.options.clone(),
            reading: self.rules.clone(),
            warnings: self.warnings.clone(),
            confidence: self.confidence,
            statistic_name: df.map_or("z", |_| "t"),
        })
    }

    /// The class that a multinomial model's score is for.
    pub(super) fn class_of(&self, score: usize) -> Option<&Label> {
        let Response::Classes { labels } = self.response() else { return None };
        Some(&labels[score + 1])
    }

    pub(super) fn coefficients(&self) -> Vec<Coefficient> {
        let (columns, covariance) = (self.predictor.names(), self.uncertainty.covariance.as_ref());
        let mut errors = covariance.map_or_else(Vec::new, |covariance| {
            covariance.standard_errors(&self.predictor.centres)
        });
        for &place in &self.uncertainty.undetermined {
            errors.get_mut(place).into_iter().for_each(|error| *error = f64::NAN);
        }
        let sampling =
            SamplingDistribution::new(self.confidence, covariance.and_then(|known| known.df));
        let (is_linear, has_odds) = match self.response() {
            Response::Numbers => (self.predictor.curve().is_none(), false),
            Response::Binary { link, .. } | Response::Mean { link, .. } => {
                (false, *link == Link::Logit)
            }
            Response::Classes { .. } => (false, true),
        };
        let is_of_chances = self.family().classes() > 0 || self.response().is_proportion();
        let is_log = matches!(self.response(), Response::Mean { link: Link::Log, .. });
        let rate = |value: f64| is_log.then(|| defined(value.exp()));
        let odds = |value: f64| is_of_chances.then(|| defined(value.exp()).filter(|_| has_odds));
        let row = |(place, &estimate): (usize, &Option<f64>)| {
            let value = estimate.unwrap_or(f64::NAN);
            let error = estimate.and(errors.get(place).copied()).unwrap_or(f64::NAN);
            let mut wald = sampling.wald(value, error);
            let profiles = &self.uncertainty.profiles;
            let profile = profiles.binary_search_by_key(&place, |profile| profile.place).ok();
            if let Some(profile) = profile.map(|at| &profiles[at]) {
                (wald.p_value, wald.lower, wald.upper) =
                    (profile.p_value, profile.lower, profile.upper);
            }
            let [lower, upper] = [wald.lower, wald.upper].map(|limit| limit.unwrap_or(f64::NAN));
            Coefficient {
                class: self.class_of(place / columns.len()).cloned(),
                term: columns[place % columns.len()].clone(),
                estimate,
                std_error: wald.std_error,
                statistic: wald.statistic,
                p_value: wald.p_value,
                lower: wald.lower,
                upper: wald.upper,
                interval: wald
                    .std_error
                    .map(|_| profile.map_or(Intervals::Wald, |_| Intervals::Profile)),
                vif: is_linear.then(|| self.uncertainty.vif.get(place).copied().flatten()),
                odds: OddsRatio {
                    odds_ratio: odds(value),
                    odds_ratio_lower: odds(lower),
                    odds_ratio_upper: odds(upper),
                },
                rate: RateRatio {
                    rate_ratio: rate(value),
                    rate_ratio_lower: rate(lower),
                    rate_ratio_upper: rate(upper),
                },
            }
        };
        self.estimates.iter().enumerate().map(row).collect()
    }

    fn covariance_matrix(&self, job: &Job) -> Result<Option<Vec<Vec<Option<f64>>>>> {
        let Some(covariance) = &self.uncertainty.covariance else { return Ok(None) };
        let matrix = covariance.matrix(&self.predictor.centres, job)?;
        let mut known = self.estimates.clone();
        self.uncertainty.undetermined.iter().for_each(|&place| known[place] = None);
        let entry = |row: usize, column: usize| {
            known[row].and(known[column]).and(defined(matrix[(row, column)]))
        };
        let row = |row| (0..self.width()).map(|column| entry(row, column)).collect();
        Ok(Some((0..self.width()).map(row).collect()))
    }

    fn boundary(&self) -> Option<Boundary> {
        let Response::Binary { link, threshold, .. } = *self.response() else { return None };
        let (score, predictor) = (link.score(threshold), &self.predictor);
        let is_lone = matches!(&predictor.encoding.factors[..], [lone] if lone.as_bare().is_some());
        let at = match (&predictor.coefficients[..], &predictor.centres[..]) {
            _ if !is_lone || self.absorbs() || self.role(Role::Offset).is_some() => f64::NAN,
            ([at_centre, slope], [_, centre]) => centre + (score - at_centre) / slope,
            (slopes, _) => score / slopes[0],
        };
        Some(Boundary { score: defined(score), at: defined(at) })
    }
}

impl Summary {
    /// A sentence on the intervals that are not Wald's, if there are any.
    pub fn profile_note(&self) -> Option<String> {
        let profiled =
            || self.coefficients.iter().filter(|row| row.interval == Some(Intervals::Profile));
        let terms: indexmap::IndexSet<_> = profiled().map(|row| quoted(&row.term)).collect();
        let which = match profiled().count() {
            0 => return None,
            count if count == self.coefficients.len() => String::new(),
            _ => format!(" of {}", listed(terms)),
        };
        Some(format!("The intervals and p-values{which} come from the profile likelihood."))
    }
}
