//! What must be known to read the plots and tables. What is long is folded, to keep them in sight.

use super::glossary::title;
use crate::error::name_of;
use crate::model::Summary;
use crate::report::figures::{grouped, number};
use crate::report::markup::Escaped;
use crate::report::plots::Scene;
use crate::table::Label;
use crate::warning::Warning;

/// About three lines on a desk, and a third of a phone's screen.
const LONGEST_UNFOLDED: usize = 300;

pub fn equation(summary: &Summary) -> String {
    let code = format!(r#"<code class="equation">{}</code>"#, Escaped(&summary.equation));
    if summary.equation.len() <= LONGEST_UNFOLDED {
        return code;
    }
    let count = grouped(summary.coefficients.len() as u64);
    format!("<details><summary>The equation, with {count} coefficients</summary>{code}</details>")
}

pub fn warnings(scene: &Scene) -> String {
    let summary = &scene.summary;
    // The training rows, sent again, have the gaps that the model has warned of already.
    let other_rows = scene.sample().filter(|sample| {
        (sample.received(), sample.len()) != (summary.brief.rows.received, summary.brief.rows.used)
    });
    let of_rows = other_rows.into_iter().flat_map(|sample| &sample.warnings);
    let all: Vec<_> = (summary.warnings.iter().map(|warning| ("", warning)))
        .chain(of_rows.map(|warning| ("Left out of the plots. ", warning)))
        .collect();
    let is_long = all.iter().map(|(_, w)| w.message.len()).sum::<usize>() > LONGEST_UNFOLDED;
    let line = |(lead, warning): &(&str, &Warning)| {
        format!(r#"<p class="warning">{lead}{}</p>"#, Escaped(&warning.message))
    };
    let lines: String = all.iter().map(line).collect();
    if !is_long {
        return lines;
    }
    let mut kinds: Vec<_> = all.iter().map(|(_, warning)| title(&name_of(warning.code))).collect();
    kinds.dedup();
    let kinds = kinds.join(", ").to_lowercase();
    format!(r#"<details class="warnings"><summary>Warnings: {kinds}</summary>{lines}</details>"#)
}

/// Which class a logistic model is about.
pub fn positive_class(summary: &Summary) -> String {
    let (Some(class), Some(threshold)) = (&summary.positive_class, summary.threshold) else {
        return String::new();
    };
    format!(
        r#"<p class="hint">The positive class is <strong>{} = {}</strong>. A row is called positive when its probability is above the threshold, {}.</p>"#,
        Escaped(&summary.brief.target),
        Escaped(&class.to_string()),
        number(threshold)
    )
}

/// The levels that the others' coefficients are measured from.
pub fn reference_levels(summary: &Summary) -> String {
    let reference = |name: &str, level: &Label| {
        let has_term = |rest: &str| {
            let spellings = [format!("{name}[{rest}"), format!("({name})[{rest}")];
            let mut terms = summary.coefficients.iter().map(|row| &row.term);
            terms.any(|term| spellings.iter().any(|part| has_part(term, part)))
        };
        // Without an intercept, every level may have a coefficient of its own.
        (has_term("") && !has_term(&format!("{level}]"))).then(|| format!("{name} = {level}"))
    };
    let references: Vec<_> = (summary.inputs.iter())
        .filter_map(|input| reference(&input.name, input.levels.as_ref()?.first()?))
        .collect();
    if references.is_empty() {
        return String::new();
    }
    format!(
        r#"<p class="hint">Each level is compared with its column's reference level: {}.</p>"#,
        Escaped(&references.join("; "))
    )
}

/// Whether a term holds this text, other than as the end of a longer name.
fn has_part(term: &str, part: &str) -> bool {
    let starts_a_name = |start| start == 0 || part.starts_with('(') || term[..start].ends_with(':');
    term.match_indices(part).any(|(start, _)| starts_a_name(start))
}
