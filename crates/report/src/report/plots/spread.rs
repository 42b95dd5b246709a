//! How a coefficient varies between the groups of a model.

use super::{FeatureOptions, PlotKind, SizeOptions};
use crate::design::INTERCEPT;
use crate::error::{Error, Result, listed, quoted};
use crate::model::{GroupedSummary, Histogram, Spread};
use crate::report::figures::{grouped, number, spread_name};
use crate::report::svg::{Axis, Chart, PALETTE};

/// A report's table has the other terms.
const MOST_DRAWN: usize = 12;

/// The histogram of the term that `feature` names, or else of the first slope.
pub fn plot(
    summary: &GroupedSummary,
    kind: Option<PlotKind>,
    options: &FeatureOptions,
    size: &SizeOptions,
) -> Result<String> {
    if kind.is_some_and(|kind| kind != PlotKind::Coefficients) {
        return Err(about_one_group());
    }
    let first = chosen(summary, options)?.into_iter().next().ok_or_else(about_one_group)?;
    Ok(draw(first, size.checked()?))
}

pub(in crate::report) fn gallery(
    summary: &GroupedSummary,
    options: &FeatureOptions,
    size: &SizeOptions,
) -> Result<Vec<String>> {
    let width = size.checked()?;
    Ok(chosen(summary, options)?.into_iter().take(MOST_DRAWN).map(|one| draw(one, width)).collect())
}

fn about_one_group() -> Error {
    Error::invalid_option(
        "This model has a fit for each group, and only kind=coefficients shows them all. Name one \
         with group= for the other plots, or for by.",
    )
}

/// The slopes first.
fn chosen<'a>(summary: &'a GroupedSummary, options: &FeatureOptions) -> Result<Vec<&'a Spread>> {
    if options.by.is_some() {
        return Err(about_one_group());
    }
    let mut spreads: Vec<_> = summary.coefficient_spread.iter().collect();
    spreads.sort_by_key(|spread| spread.name == INTERCEPT);
    let Some(term) = &options.feature else { return Ok(spreads) };
    spreads.retain(|spread| spread.name == *term || spread_name(spread) == *term);
    if spreads.is_empty() {
        let terms =
            listed(summary.coefficient_spread.iter().map(|spread| quoted(&spread_name(spread))));
        let detail = format!("Without group, feature names a term to show. They are {terms}.");
        return Err(Error::invalid_option(detail));
    }
    Ok(spreads)
}

fn draw(spread: &Spread, width: u32) -> String {
    let Histogram { from, to, counts } = &spread.histogram;
    let x = Axis::spanning("Estimate", [*from, *to]);
    let y = Axis::spanning("Groups", counts.iter().map(|&count| count as f64).chain([0.0]));
    // Equal estimates would make a bar of no width.
    let step = if to > from { to - from } else { x.high - x.low } / counts.len() as f64;
    let mut chart = Chart::new(width.into(), spread_name(spread), x, y.resting_on_zero());
    for (bin, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        let left = from + step * bin as f64;
        chart.block((left, 0.0), (left + step, count as f64), PALETTE[0], 0.8);
    }
    chart.upright_reference(spread.median);
    let groups = grouped(spread.groups as u64);
    chart.note(format!("Dashed: the median of {groups} groups, {}.", number(spread.median)));
    let beyond = spread.groups - counts.iter().sum::<usize>();
    if beyond > 0 {
        let [min, max] = [spread.min, spread.max].map(number);
        let beyond = grouped(beyond as u64);
        chart.note(format!("Off the axis: {beyond}. All lie between {min} and {max}."));
    }
    chart.finish()
}
