//! The report of a model of groups: how their coefficients and metrics spread.

use super::glossary::title;
use super::{Figure, definitions, metrics, opening, option_facts, tables, terms};
use crate::error::Result;
use crate::model::{Evaluation, GroupedSummary, Spread};
use crate::report::figures::{SPREAD_HEADER, grouped, number, spread_name};
use crate::report::markup::{Escaped, put};
use crate::report::plots::{FeatureOptions, SizeOptions, spread};

/// `evaluation` is that of any rows that were sent.
pub fn report_of_groups(
    id: &str,
    summary: &GroupedSummary,
    evaluation: Option<&Evaluation>,
    options: &FeatureOptions,
    size: &SizeOptions,
) -> Result<String> {
    let mut page = opening(&summary.brief, &format!(" by {}", summary.by.join(" and ")));
    let counts = [
        ("Groups fitted", summary.groups.fitted),
        ("Groups failed", summary.groups.failed),
        ("Rows fitted", summary.brief.rows.used),
    ];
    let counts = counts.map(|(name, count)| Figure::plain(name, grouped(count as u64)));
    put!(page, r#"<dl class="headline">{}</dl>"#, terms(counts));
    for warning in summary.warnings.iter().chain(evaluation.iter().flat_map(|all| &all.warnings)) {
        put!(page, r#"<p class="warning">{}</p>"#, Escaped(&warning.message));
    }
    put!(
        page,
        "\n<div class=\"plots\">{}</div>\n",
        spread::gallery(summary, options, size)?.concat()
    );
    page += r#"<p class="hint">Name a group with the option group to see its own report.</p>"#;
    page += &table("Coefficients across the groups", &summary.coefficient_spread, spread_name);
    page += &table("Metrics across the groups", &summary.metric_spread, |one| title(&one.name));
    if let Some(evaluation) = evaluation {
        page += &metrics::section("Metrics on all the rows sent", &evaluation.metrics);
    }
    let positive = summary.positive_class.iter();
    let facts = [Figure::plain("Id", id.to_owned())].into_iter();
    let facts =
        facts.chain(positive.map(|class| Figure::plain("Positive class", class.to_string())));
    page += &definitions("The fit", facts.chain(option_facts(&summary.options)).collect());
    Ok(page + super::CLOSING)
}

fn table(heading: &str, spreads: &[Spread], name: fn(&Spread) -> String) -> String {
    let names: Vec<String> = spreads.iter().map(name).collect();
    let cells = |spread: &Spread| {
        [grouped(spread.groups as u64)]
            .into_iter()
            .chain(spread.five_numbers().map(number))
            .collect()
    };
    let rows = names.iter().map(String::as_str).zip(spreads.iter().map(cells));
    tables::table(heading, "", &SPREAD_HEADER[1..], rows)
}
