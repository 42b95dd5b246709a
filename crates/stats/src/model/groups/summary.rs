//! A model of groups as the API shows it.

use serde::{Deserialize, Serialize};

use crate::model::{Brief, FitOptions, InputSummary};
use crate::numeric::{kernels, select};
use crate::table::Label;
use crate::warning::Warning;

const BINS: usize = 24;
/// Tukey's far fences: a histogram ends this many interquartile ranges beyond the quartiles, so
/// that one wild group does not squeeze the rest into one bin.
const FENCE: f64 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GroupedSummary {
    /// Its `features` include the columns of `by`, and its `method` is that of most groups.
    #[serde(flatten)]
    pub brief: Brief,
    pub by: Vec<String>,
    pub groups: GroupCounts,
    /// Of the values that the fitted groups used, with their keys.
    pub data_digest: String,
    /// Over all the groups. `levels` is left out where there are more than 1,000.
    pub inputs: Vec<InputSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<Vec<Label>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive_class: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// Of each term's estimate.
    pub coefficient_spread: Vec<Spread>,
    pub metric_spread: Vec<Spread>,
    pub options: FitOptions,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct GroupCounts {
    pub fitted: usize,
    pub failed: usize,
}

/// How one figure varies between the groups. Quartiles are those of R's `quantile`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Spread {
    /// Of a multinomial model's term.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    pub name: String,
    /// How many groups have the figure.
    pub groups: usize,
    pub min: f64,
    pub lower_quartile: f64,
    pub median: f64,
    pub upper_quartile: f64,
    pub max: f64,
    pub histogram: Histogram,
}

/// Counts of groups in bins of equal width. Far outliers lie beyond its ends.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Histogram {
    pub from: f64,
    pub to: f64,
    pub counts: Vec<usize>,
}

impl GroupedSummary {
    pub(super) fn is_sound(&self) -> bool {
        let mut spreads = self.coefficient_spread.iter().chain(&self.metric_spread);
        spreads.all(|Spread { histogram: Histogram { from, to, counts }, groups, .. }| {
            let total = counts.iter().try_fold(0, |sum: usize, &count| sum.checked_add(count));
            from <= to && counts.len() == BINS && total.is_some_and(|total| total <= *groups)
        })
    }
}

impl Spread {
    pub fn five_numbers(&self) -> [f64; 5] {
        [self.min, self.lower_quartile, self.median, self.upper_quartile, self.max]
    }

    /// Of at least one finite value.
    pub(super) fn of(class: Option<String>, name: String, mut values: Vec<f64>) -> Self {
        let groups = values.len();
        let [min, lower_quartile, median, upper_quartile, max] =
            [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&mut values, share));
        let reach = FENCE * (upper_quartile - lower_quartile);
        let (from, to) = match reach > 0.0 {
            true => (min.max(lower_quartile - reach), max.min(upper_quartile + reach)),
            false => (min, max),
        };
        let mut counts = vec![0; BINS];
        for value in values.into_iter().filter(|value| (from..=to).contains(value)) {
            counts[(((value - from) / (to - from) * BINS as f64) as usize).min(BINS - 1)] += 1;
        }
        let histogram = Histogram { from, to, counts };
        Self { class, name, groups, min, lower_quartile, median, upper_quartile, max, histogram }
    }
}

fn quantile(values: &mut [f64], share: f64) -> f64 {
    let place = share * (values.len() - 1) as f64;
    let below = select(values, place as usize);
    match place.fract() {
        0.0 => below,
        part => (1.0 - part) * below + part * kernels::extent(&values[place as usize + 1..]).0,
    }
}
