//! One HTML page about a model, which needs no other file and runs no script.

mod glossary;
mod groups;
mod metrics;
mod preface;
mod tables;

use super::figures::{grouped, number};
use super::markup::{Escaped, put};
use super::plots::{FeatureOptions, Scene, gallery};
use crate::error::{Result, name_of};
use crate::model::{Brief, FitOptions, Summary};
use glossary::title;
pub use groups::report_of_groups;

pub const STYLE: &str = include_str!("report.css");
/// Also in the page itself, so that it holds for a saved copy.
pub const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const CLOSING: &str = "</div></main></body></html>\n";

/// `group` names the group that the scene's model is of.
pub fn report(
    id: &str,
    group: Option<&str>,
    scene: &Scene,
    options: &FeatureOptions,
) -> Result<String> {
    let (summary, plots) = (&scene.summary, gallery(scene, options)?.concat());
    let mut page =
        opening(&summary.brief, &group.map(|name| format!(" for {name}")).unwrap_or_default());
    page += &metrics::headline(summary);
    page += &preface::positive_class(summary);
    page += &preface::equation(summary);
    page += &preface::warnings(scene);
    // The web page offers these as the `feature` of another report.
    let features = serde_json::json!(scene.axes()).to_string();
    put!(page, "\n<div class=\"plots\" data-features=\"{}\">{plots}</div>\n", Escaped(&features));
    if scene.sample().is_none() {
        page += r#"<p class="hint">The other plots need rows, and a model holds none.</p>"#;
    }
    page += &tables::coefficients(summary, &preface::reference_levels(summary));
    page += &tables::term_tests(&summary.term_tests);
    page += &metrics::section("Metrics on the training rows", &summary.metrics);
    if let Some(validation) = &summary.cross_validation {
        page += &metrics::section(
            &format!("Metrics in {}-fold cross-validation", validation.folds),
            &validation.metrics,
        );
    }
    page += &definitions("The fit", facts(id, summary));
    Ok(page + CLOSING)
}

/// `scope` ends the title.
fn opening(brief: &Brief, scope: &str) -> String {
    let kind = title(&name_of(brief.kind));
    let title = format!("{kind} model of {}{}", Escaped(&brief.target), Escaped(scope));
    format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{STYLE}</style></head>
<body><main class="alone"><h1>{title}</h1><div class="report">
"#
    )
}

/// How the model was made, and what it found besides its coefficients.
fn facts(id: &str, summary: &Summary) -> Vec<Figure> {
    let (brief, root) = (&summary.brief, summary.other_root);
    let [used, received] =
        [brief.rows.used, brief.rows.received].map(|count| grouped(count as u64));
    let facts = [
        ("Id", Some(id.to_owned())),
        ("Method", Some(title(&name_of(brief.method)))),
        ("Rows used", Some(format!("{used} of {received}"))),
        ("Converged", Some(if summary.converged { "yes" } else { "no" }.to_owned())),
        ("Positive class", summary.positive_class.as_ref().map(ToString::to_string)),
        ("Threshold", summary.threshold.map(number)),
        ("Decision boundary", summary.boundary.and_then(|boundary| boundary.at).map(number)),
        ("Other root's slope", root.and_then(|root| root.slope).map(number)),
        ("Other root's intercept", root.and_then(|root| root.intercept).map(number)),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some(Figure::plain(name, value?)));
    facts.chain(option_facts(&summary.options)).collect()
}

fn option_facts(options: &FitOptions) -> Vec<Figure> {
    let options = serde_json::json!(options);
    let is_told = |name: &str| {
        ["type", "target", "method", "threshold", "positive_class", "error_covariance"]
            .contains(&name)
    };
    let options = options
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, value)| !is_told(name) && !value.is_null());
    options.map(|(name, value)| Figure::plain(title(name), metrics::spelled(value))).collect()
}

struct Figure {
    name: String,
    value: String,
    /// Empty if the name says it all.
    meaning: &'static str,
}

impl Figure {
    fn plain(name: impl Into<String>, value: String) -> Self {
        Self { name: name.into(), value, meaning: "" }
    }
}

fn definitions(heading: &str, figures: Vec<Figure>) -> String {
    format!("<h2>{heading}</h2><dl class=\"figures\">{}</dl>\n", terms(figures))
}

fn terms(figures: impl IntoIterator<Item = Figure>) -> String {
    let mut html = String::new();
    for Figure { name, value, meaning } in figures {
        put!(html, "<div><dt>{}</dt><dd>{}</dd>", Escaped(&name), Escaped(&value));
        if !meaning.is_empty() {
            put!(html, r#"<dd class="meaning">{meaning}</dd>"#);
        }
        html += "</div>";
    }
    html
}
