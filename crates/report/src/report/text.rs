//! A summary for a terminal, laid out as R's is.

use serde_json::Value;

use super::figures::{SPREAD_HEADER, spread_name};
use crate::error::name_of;
use crate::metrics::Metrics;
use crate::model::{
    Brief, Coefficient, Evaluation, GroupEvaluation, GroupedSummary, RowCounts, Spread, Summary,
    significant,
};
use crate::table::Label;
use crate::warning::Warning;

const DIGITS: usize = 5;
/// R's marks, for p-values below each bound.
const STARS: [(f64, &str); 4] = [(0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, ".")];

/// How the coefficients and the metrics of a model's groups spread.
pub fn groups(id: &str, summary: &GroupedSummary) -> String {
    let GroupedSummary { brief, by, groups, .. } = summary;
    let mut heading = introduction(id, brief, summary.positive_class.as_ref());
    let by = plain(&by.join(" and "));
    heading.push(format!("Groups by {by}: {} fitted, {} failed", groups.fitted, groups.failed));
    let mut sections = vec![heading];
    sections.extend(warnings(&summary.warnings));
    let row = |spread: &Spread| {
        let start = [spread_name(spread), spread.groups.to_string()];
        start.into_iter().chain(spread.five_numbers().map(Some).map(number)).collect()
    };
    for (title, spreads) in [
        ("Coefficients across the groups:", &summary.coefficient_spread),
        ("Metrics across the groups:", &summary.metric_spread),
    ] {
        sections.push(table(title, &SPREAD_HEADER, spreads.iter().map(row)));
    }
    sections.push(vec!["Add group= with a group's values to see its own summary.".to_owned()]);
    page(&sections)
}

pub fn summary(id: &str, summary: &Summary) -> String {
    let mut sections = vec![heading(id, summary)];
    sections.extend(warnings(&summary.warnings));
    sections.push(vec![plain(&summary.equation)]);
    for run in summary.coefficients.chunk_by(|a, b| a.class == b.class) {
        sections.push(coefficients(run, summary));
    }
    sections.extend(summary.profile_note().map(|note| vec![plain(&note)]));
    if !summary.term_tests.is_empty() {
        let rows = summary.term_tests.iter().map(|test| {
            let name = if test.distribution == "f" { "F" } else { "Chi-squared" };
            vec![
                test.term.clone(),
                test.df.to_string(),
                name.to_owned(),
                number(test.statistic),
                p_value(test.p_value),
                stars(test.p_value),
            ]
        });
        sections.push(table("Terms:", &["", "Df", "Test", "Statistic", "p", ""], rows));
    }
    let classes = summary.classes.as_deref().unwrap_or_default();
    sections.extend(metrics("Metrics:", &summary.metrics, classes));
    if let Some(validation) = &summary.cross_validation {
        let title = format!("Cross-validation, {} folds:", validation.folds);
        sections.extend(metrics(&title, &validation.metrics, classes));
    }
    if let Some(at) = summary.boundary.and_then(|boundary| boundary.at) {
        sections.push(vec![format!(
            "Decision boundary: {} = {}",
            plain(&summary.brief.features[0]),
            number(Some(at))
        )]);
    }
    if let Some(root) = summary.other_root {
        let [slope, intercept, r_squared] =
            [root.slope, root.intercept, root.r_squared].map(number);
        sections.push(vec![format!(
            "Other root: slope {slope}, intercept {intercept}, r_squared {r_squared}"
        )]);
    }
    page(&sections)
}

/// The figures of `evaluate`, without its curves. `classes` name the rows of a confusion matrix.
pub fn evaluation(evaluation: &Evaluation, classes: &[Label]) -> String {
    let RowCounts { used, received } = evaluation.rows;
    let mut sections = vec![vec![format!("Evaluated on {used} of {received} rows")]];
    sections.extend(warnings(&evaluation.warnings));
    sections.extend(metrics("Metrics:", &evaluation.metrics, classes));
    sections.extend(evaluation.groups.as_deref().map(each_group));
    sections.extend(evaluation.best_threshold.map(|best| {
        vec![format!(
            "Best threshold {}, at a cost of {}",
            number(Some(best)),
            number(evaluation.best_cost)
        )]
    }));
    page(&sections)
}

fn each_group(groups: &[GroupEvaluation]) -> Vec<String> {
    let all = groups.iter().take(1).flat_map(|group| group.metrics.iter());
    let figures = all.filter(|(_, value)| value.is_number() || value.is_null());
    let header: Vec<&str> = ["", "rows"].into_iter().chain(figures.map(|one| one.0)).collect();
    let rows = groups.iter().map(|GroupEvaluation { key, metrics, rows }| {
        let key: Vec<_> = key.0.iter().map(|(_, label)| label.to_string()).collect();
        let figures =
            header[2..].iter().map(|name| number(metrics.get(name).and_then(Value::as_f64)));
        [key.join(", "), rows.used.to_string()].into_iter().chain(figures).collect()
    });
    table("By group:", &header, rows)
}

fn page(sections: &[Vec<String>]) -> String {
    sections.iter().map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

fn warnings(warnings: &[Warning]) -> impl Iterator<Item = Vec<String>> {
    warnings.iter().map(|warning| {
        vec![format!("Warning ({}): {}", name_of(warning.code), plain(&warning.message))]
    })
}

fn introduction(id: &str, brief: &Brief, positive_class: Option<&Label>) -> Vec<String> {
    let mut lines = vec![
        format!("Model {id}: {}, by {}", name_of(brief.kind), name_of(brief.method)),
        format!(
            "Target {}, on {} of {} rows",
            plain(&brief.target),
            brief.rows.used,
            brief.rows.received
        ),
    ];
    lines.extend(
        positive_class
            .map(|class| format!("p is the probability of {}", plain(&class.to_string()))),
    );
    lines
}

fn heading(id: &str, summary: &Summary) -> Vec<String> {
    let options = &summary.options;
    let mut lines = introduction(id, &summary.brief, summary.positive_class.as_ref());
    lines.extend(
        options.penalty.map(|penalty| {
            format!("Penalty {}, alpha {}", name_of(penalty), number(summary.alpha))
        }),
    );
    lines.extend(
        options.covariance.map(|covariance| format!("Standard errors: {}", name_of(covariance))),
    );
    lines.extend(
        options
            .cluster
            .as_ref()
            .map(|cluster| format!("Standard errors are clustered by {}", plain(cluster))),
    );
    lines
}

fn coefficients(run: &[Coefficient], summary: &Summary) -> Vec<String> {
    let title = run[0].class.as_ref().map_or("Coefficients:".to_owned(), |class| {
        format!("Coefficients for {}:", plain(&class.to_string()))
    });
    let letter = summary.statistic_name;
    let [lower, upper] = [-50.0, 50.0]
        .map(|side| format!("{} %", significant(50.0 + side * summary.confidence, DIGITS)));
    let (statistic, tail) = (format!("{letter} value"), format!("Pr(>|{letter}|)"));
    let mut header = vec!["", "Estimate", "Std. Error", &statistic, &tail, &lower, &upper];
    let has_errors = run.iter().any(|row| row.std_error.is_some());
    let has_odds = run.iter().any(|row| row.odds.odds_ratio.flatten().is_some());
    header.truncate(if has_errors { header.len() } else { 2 });
    let shown = header.len();
    let has_rates = run.iter().any(|row| row.rate.rate_ratio.is_some());
    let ratio = has_odds.then_some("Odds ratio").or(has_rates.then_some("Rate ratio"));
    header.extend(ratio.into_iter().chain([""]));
    let rows = run.iter().map(|row| {
        let cells = [
            row.term.clone(),
            number(row.estimate),
            number(row.std_error),
            number(row.statistic),
            p_value(row.p_value),
            number(row.lower),
            number(row.upper),
        ];
        let ratio = ratio.map(|_| number(row.odds.odds_ratio.or(row.rate.rate_ratio).flatten()));
        cells.into_iter().take(shown).chain(ratio).chain([stars(row.p_value)]).collect()
    });
    let mut lines = table(&title, &header, rows);
    lines
        .extend(has_errors.then(|| {
            "Signif. codes: *** p < 0.001, ** p < 0.01, * p < 0.05, . p < 0.1".to_owned()
        }));
    lines
}

fn metrics(title: &str, metrics: &Metrics, classes: &[Label]) -> Vec<Vec<String>> {
    let (mut rows, mut matrix) = (Vec::new(), None);
    for (name, value) in metrics.iter() {
        match value {
            Value::Null => {}
            Value::Object(parts) => {
                rows.extend(parts.iter().map(|(name, value)| vec![name.clone(), cell(value)]))
            }
            Value::Array(lines) => matrix = Some(confusion(lines, classes)),
            _ if name.ends_with("p_value") => {
                rows.push(vec![name.to_owned(), p_value(value.as_f64())])
            }
            _ => rows.push(vec![name.to_owned(), cell(value)]),
        }
    }
    [table(title, &[], rows.into_iter())].into_iter().chain(matrix).collect()
}

fn confusion(lines: &[Value], classes: &[Label]) -> Vec<String> {
    let names: Vec<_> = classes.iter().map(Label::to_string).collect();
    let header: Vec<_> = [""].into_iter().chain(names.iter().map(String::as_str)).collect();
    let rows = names.iter().zip(lines).map(|(name, line)| {
        let counts = (0..names.len()).map(|class| cell(&line[class]));
        [name.clone()].into_iter().chain(counts).collect()
    });
    table("Observed (down) against predicted (across):", &header, rows)
}

fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(value) if value.is_f64() => number(value.as_f64()),
        other => other.to_string(),
    }
}

/// The first column is aligned left, and the others right.
fn table(title: &str, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    /// One very long name must not widen every line.
    const WIDEST: usize = 60;
    let header = (!header.is_empty()).then(|| header.iter().map(|&name| name.to_owned()).collect());
    let rows: Vec<Vec<String>> = header
        .into_iter()
        .chain(rows)
        .map(|row: Vec<String>| row.iter().map(|cell| plain(cell)).collect())
        .collect();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let others: String = row
            .iter()
            .zip(&widths)
            .skip(1)
            .map(|(cell, &width)| format!("  {cell:>width$}"))
            .collect();
        format!("{:<width$}{others}", row[0], width = widths[0]).trim_end().to_owned()
    };
    [title.to_owned()].into_iter().chain(rows.iter().map(line)).collect()
}

/// Users' text with control characters escaped, so that it cannot steer a terminal.
fn plain(text: &str) -> String {
    text.chars()
        .map(|letter| {
            if letter.is_control() {
                letter.escape_default().to_string()
            } else {
                letter.to_string()
            }
        })
        .collect()
}

fn number(value: Option<f64>) -> String {
    value.map_or_else(|| "NA".to_owned(), |value| significant(value, DIGITS))
}

fn p_value(value: Option<f64>) -> String {
    value.map_or_else(
        || "NA".to_owned(),
        |p| if p < f64::EPSILON { "<2e-16".to_owned() } else { significant(p, 3) },
    )
}

fn stars(p_value: Option<f64>) -> String {
    let mark = STARS.iter().find(|(bound, _)| p_value.is_some_and(|p| p < *bound));
    format!("{:<3}", mark.map_or("", |(_, stars)| stars))
}
