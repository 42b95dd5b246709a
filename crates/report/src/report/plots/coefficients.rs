//! Each coefficient with its interval.

use super::scene::Scene;
use crate::design::INTERCEPT;
use crate::model::Coefficient;
use crate::report::figures::{grouped, number, term_name};
use crate::report::svg::{Axis, Chart, PALETTE, Stroke};

const MOST_SHOWN: usize = 30;

pub fn draw(scene: &Scene) -> Chart {
    let summary = &scene.summary;
    let (shown, remark) = choose(&summary.coefficients);
    let name = |row: &&Coefficient| term_name(row.class.as_ref(), &row.term);
    let values = shown.iter().flat_map(|row| [row.estimate, row.lower, row.upper]).flatten();
    let x = Axis::spanning("Estimate, per unit of the term", values.chain([0.0]));
    let y = Axis::of_names("", shown.iter().rev().map(name).collect());
    let placed = || shown.iter().rev().enumerate().map(|(place, row)| (place as f64, *row));
    // Terms differ in their units, so a small estimate is unreadable on the common axis.
    let asides = placed().map(|(y, row)| (y, row.estimate.map_or("collinear".to_owned(), number)));
    let mut chart = scene.chart("Coefficients", x, y).with_asides(asides.collect());
    chart.upright_reference(0.0);
    for (y, row) in placed() {
        let interval = row.lower.zip(row.upper);
        let spans_zero = interval.is_some_and(|(lower, upper)| lower <= 0.0 && 0.0 <= upper);
        let colour = if spans_zero { PALETTE[7] } else { PALETTE[0] };
        if let Some((lower, upper)) = interval {
            chart.line([(lower, y), (upper, y)], colour, Stroke::Solid);
        }
        chart.marker((row.estimate.unwrap_or(f64::NAN), y), colour);
    }
    chart.note(match shown.iter().any(|row| row.lower.is_some()) {
        true => format!(
            "Bars: {}% confidence intervals, grey where they hold zero.",
            number(100.0 * summary.confidence)
        ),
        false => "This fit has no standard errors.".to_owned(),
    });
    chart.note(remark);
    chart
}

/// The rows to show, in the model's order, and a remark on any that had no room.
fn choose(coefficients: &[Coefficient]) -> (Vec<&Coefficient>, String) {
    // The intercept is on another scale, and would squeeze all the rest.
    let is_slope = |row: &Coefficient| row.term != INTERCEPT;
    let has_slopes = coefficients.iter().any(is_slope);
    let mut rows: Vec<_> =
        coefficients.iter().filter(|row| is_slope(row) || !has_slopes).enumerate().collect();
    let mut remark = String::new();
    if rows.len() > MOST_SHOWN {
        let order = if rows.iter().any(|row| row.1.statistic.is_some()) {
            "most significant"
        } else {
            "largest"
        };
        remark = format!("Shows the {MOST_SHOWN} {order} of {}.", grouped(rows.len() as u64));
        let strength = |row: &Coefficient| row.statistic.or(row.estimate).map_or(0.0, f64::abs);
        rows.sort_by(|a, b| strength(b.1).total_cmp(&strength(a.1)));
        rows.truncate(MOST_SHOWN);
        rows.sort_by_key(|row| row.0);
    }
    (rows.into_iter().map(|row| row.1).collect(), remark)
}
