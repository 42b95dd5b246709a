//! The coefficient table and the tests of whole terms.

use crate::inference::WaldTest;
use crate::model::{Coefficient, Summary, significant};
use crate::report::figures::{digits_within, number, number_of};
use crate::report::markup::{Escaped, put};

const UNDEFINED: &str = "–";
/// Smaller p-values all say the same.
const LEAST_P_VALUE: f64 = 0.0001;

type Column<'a> = (&'a str, fn(&Coefficient) -> String);

pub fn p_value(p: Option<f64>) -> String {
    match p {
        Some(..LEAST_P_VALUE) => format!("< {LEAST_P_VALUE}"),
        Some(p) => significant(p, 2),
        None => UNDEFINED.to_owned(),
    }
}

fn figure(value: Option<f64>) -> String {
    value.map_or_else(|| UNDEFINED.to_owned(), number)
}

fn within_interval(row: &Coefficient, value: Option<f64>) -> String {
    match (value, row.lower.zip(row.upper)) {
        (Some(value), Some((lower, upper))) => number_of(digits_within(lower, upper), value),
        _ => figure(value),
    }
}

/// A table for each class that has coefficients, without the columns that are undefined throughout.
pub fn coefficients(summary: &Summary, remark: &str) -> String {
    let [lower, upper] =
        ["Lower", "Upper"].map(|end| format!("{end} {}%", number(100.0 * summary.confidence)));
    let mut columns: Vec<Column> = vec![
        ("Estimate", |row| within_interval(row, row.estimate)),
        ("Std. error", |row| figure(row.std_error)),
        (summary.statistic_name, |row| figure(row.statistic)),
        ("p-value", |row| p_value(row.p_value)),
        (&lower, |row| within_interval(row, row.lower)),
        (&upper, |row| within_interval(row, row.upper)),
        ("Odds ratio", |row| figure(row.odds.odds_ratio.flatten())),
        ("Rate ratio", |row| figure(row.rate.rate_ratio.flatten())),
        ("VIF", |row| figure(row.vif.flatten())),
    ];
    columns.retain(|(_, cell)| summary.coefficients.iter().any(|row| cell(row) != UNDEFINED));
    let header: Vec<_> = columns.iter().map(|column| column.0).collect();
    let of_class = |run: &[Coefficient]| {
        let heading = match (&run[0].class, &summary.classes) {
            (Some(class), Some(classes)) => {
                format!("Coefficients for {class}, against {}", classes[0])
            }
            _ => "Coefficients".to_owned(),
        };
        let rows = run
            .iter()
            .map(|row| (row.term.as_str(), columns.iter().map(|column| column.1(row)).collect()));
        table(&heading, remark, &header, rows)
    };
    let note = summary.profile_note().map(|note| format!("<p>{}</p>", Escaped(&note)));
    summary.coefficients.chunk_by(|a, b| a.class == b.class).map(of_class).chain(note).collect()
}

pub fn term_tests(tests: &[WaldTest]) -> String {
    let Some(first) = tests.first() else { return String::new() };
    let header =
        ["Degrees of freedom", if first.distribution == "f" { "F" } else { "χ²" }, "p-value"];
    let rows = tests.iter().map(|test| {
        (
            test.term.as_str(),
            vec![test.df.to_string(), figure(test.statistic), p_value(test.p_value)],
        )
    });
    table("Tests of whole terms", "", &header, rows)
}

pub fn table<'a>(
    heading: &str,
    remark: &str,
    header: &[&str],
    rows: impl Iterator<Item = (&'a str, Vec<String>)>,
) -> String {
    let mut html = format!(
        r#"<h2>{}</h2>{remark}<div class="scrolls" tabindex="0"><table><thead><tr>"#,
        Escaped(heading)
    );
    for name in ["Term"].iter().chain(header) {
        put!(html, r#"<th scope="col">{name}</th>"#);
    }
    html += "</tr></thead><tbody>\n";
    for (term, cells) in rows {
        put!(html, r#"<tr><th scope="row">{}</th>"#, Escaped(term));
        cells.iter().for_each(|cell| put!(html, "<td>{}</td>", Escaped(cell)));
        html += "</tr>\n";
    }
    html + "</tbody></table></div>\n"
}
