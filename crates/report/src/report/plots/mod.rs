//! Plots of a model and some rows, and the choice between them.

mod bins;
mod boundary;
mod choice;
mod classes;
mod coefficients;
mod curve;
mod errors;
mod feature;
mod fit;
mod ranking;
mod scene;
pub mod spread;

use serde::{Deserialize, Serialize};

pub use scene::Scene;

use crate::error::{Code, Error, Result, name_of};
use scene::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum PlotKind {
    Fit,
    Boundary,
    Predicted,
    Residuals,
    Qq,
    Coefficients,
    Roc,
    Calibration,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct PlotOptions {
    /// By default, the one that suits the model.
    #[cfg_attr(feature = "openapi", param(inline))]
    pub kind: Option<PlotKind>,
}

/// The features that the `fit` and `boundary` plots show.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct FeatureOptions {
    /// The feature along the horizontal axis. By default, the one that moves predictions most.
    pub feature: Option<String>,
    /// A second feature: for `fit` a category with a curve for each level, for `boundary` the
    /// vertical axis.
    pub by: Option<String>,
}

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams))]
#[cfg_attr(feature = "openapi", into_params(parameter_in = Query))]
pub struct SizeOptions {
    /// A plot's width in pixels. Default 520. Its text keeps its size.
    #[cfg_attr(feature = "openapi", param(minimum = 320, maximum = 1200))]
    pub width: Option<u32>,
}

impl FeatureOptions {
    fn is_given(&self) -> bool {
        self.feature.is_some() || self.by.is_some()
    }
}

impl PlotKind {
    /// In the order of a report.
    const ALL: [Self; 8] = [
        Self::Boundary,
        Self::Fit,
        Self::Roc,
        Self::Predicted,
        Self::Calibration,
        Self::Residuals,
        Self::Qq,
        Self::Coefficients,
    ];

    /// What the kind needs that this model lacks.
    fn lack(self, scene: &Scene) -> Option<&'static str> {
        use Outcome::{Binary, Classes, Number};
        match (self, &scene.outcome) {
            (Self::Boundary | Self::Roc | Self::Calibration, Number) => Some("a model of classes"),
            (Self::Qq, Binary { .. } | Classes) => Some("a model of numbers"),
            (Self::Residuals, Classes) => Some("a linear or logistic model"),
            (Self::Fit | Self::Boundary | Self::Roc | Self::Calibration, Classes)
                if !scene.has_colours() =>
            {
                Some("a colour for each class, and there are only eight")
            }
            (Self::Boundary, _) if scene.numeric_features() < 2 => Some("two numeric features"),
            (Self::Fit, Number | Classes) if !scene.features.iter().any(|f| f.fits_an_axis()) => {
                Some("a feature that is numeric or has few levels, and is not collinear")
            }
            _ => None,
        }
    }

    fn draw(self, scene: &Scene, options: &FeatureOptions) -> Result<String> {
        let draw_rows = match (self, &scene.outcome) {
            (Self::Coefficients, _) => return Ok(coefficients::draw(scene).finish()),
            (Self::Fit, _) => fit::draw,
            (Self::Boundary, _) => boundary::draw,
            (Self::Predicted, Outcome::Number) => errors::predicted,
            (Self::Predicted, Outcome::Binary { .. }) => classes::probabilities,
            (Self::Predicted, Outcome::Classes) => classes::confusion,
            (Self::Residuals, Outcome::Number) => errors::residuals,
            (Self::Residuals, _) => classes::binned_residuals,
            (Self::Qq, _) => errors::quantiles,
            (Self::Roc, _) => ranking::roc,
            (Self::Calibration, _) => ranking::calibration,
        };
        let rows = scene.rows.as_ref().ok_or_else(|| {
            let detail = format!(
                "The {} plot needs rows, with their target, as the request's body: a model holds \
                 none. Only kind=coefficients is drawn without.",
                name_of(self)
            );
            Error::new(Code::NotEnoughData, detail)
        })?;
        scene.job.check()?;
        let mut chart = draw_rows(scene, rows, options)?;
        chart.lead_note(rows.account());
        Ok(chart.finish())
    }
}

/// The plot that tells most about the model.
fn best_kind(scene: &Scene, options: &FeatureOptions) -> PlotKind {
    let suits = |kind: PlotKind| kind.lack(scene).is_none();
    let is_binary = matches!(scene.outcome, Outcome::Binary { .. });
    if options.is_given() {
        PlotKind::Fit
    } else if scene.rows.is_none() {
        PlotKind::Coefficients
    } else if suits(PlotKind::Boundary) && scene.features.len() == 2 {
        PlotKind::Boundary
    } else if suits(PlotKind::Fit) && (is_binary || scene.is_shown_whole_by_curves()) {
        PlotKind::Fit
    } else {
        PlotKind::Predicted
    }
}

/// One plot as an SVG document.
pub fn plot(scene: &Scene, kind: Option<PlotKind>, options: &FeatureOptions) -> Result<String> {
    let kind = kind.unwrap_or_else(|| best_kind(scene, options));
    if let Some(lack) = kind.lack(scene) {
        let suitable = PlotKind::ALL.into_iter().filter(|kind| kind.lack(scene).is_none());
        return Err(Error::invalid_option(format!(
            "The {} plot needs {lack}. For this model, kind can be {}.",
            name_of(kind),
            suitable.map(name_of).collect::<Vec<_>>().join(", ")
        )));
    }
    if options.is_given() && !matches!(kind, PlotKind::Fit | PlotKind::Boundary) {
        let detail = "The options feature and by apply only to kind=fit and kind=boundary.";
        return Err(Error::invalid_option(detail));
    }
    kind.draw(scene, options)
}

/// Every plot that suits the model and the rows. The options go to the `fit` plot.
pub fn gallery(scene: &Scene, options: &FeatureOptions) -> Result<Vec<String>> {
    let automatic = FeatureOptions::default();
    let is_wanted = |kind: &PlotKind| match (kind, &scene.rows) {
        (PlotKind::Fit, _) if options.is_given() => true,
        (PlotKind::Coefficients, _) => true,
        (_, None) => false,
        _ if kind.lack(scene).is_some() => false,
        // With more features it is one slice of many, which the rows do not lie in.
        (PlotKind::Boundary, _) => scene.features.len() == 2,
        (PlotKind::Roc, Some(rows)) => rows.has_two_classes(),
        _ => true,
    };
    let draw =
        |kind| plot(scene, Some(kind), if kind == PlotKind::Fit { options } else { &automatic });
    PlotKind::ALL.into_iter().filter(is_wanted).map(draw).collect()
}
