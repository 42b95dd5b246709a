//! What a binary classifier would do at other thresholds, and whether its probabilities come true.

use serde::Serialize;

use super::Outcomes;
use super::ranking::Ranking;

/// A curve is thinned so that neighbouring points differ by this share of either class or more.
const RESOLUTION: f64 = 0.002;
const CALIBRATION_BINS: usize = 10;

/// The cost of each kind of mistake.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub false_positive: f64,
    pub false_negative: f64,
}

/// The result of calling a row positive when its probability is above `threshold`.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Cut {
    pub threshold: f64,
    pub true_positive: f64,
    pub false_positive: f64,
    pub true_negative: f64,
    pub false_negative: f64,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    /// The total cost of the mistakes, when costs are given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RocPoint {
    pub threshold: f64,
    pub false_positive_rate: Option<f64>,
    pub true_positive_rate: Option<f64>,
}

/// The rows whose probability lies from `lower` up to `upper`.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CalibrationBin {
    pub lower: f64,
    pub upper: f64,
    /// Their total weight.
    pub count: f64,
    /// Their mean probability, and the share of them that is positive.
    pub predicted: f64,
    pub observed: f64,
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

impl Cut {
    pub fn roc_point(&self) -> RocPoint {
        let false_positive_rate =
            ratio(self.false_positive, self.false_positive + self.true_negative);
        RocPoint { threshold: self.threshold, false_positive_rate, true_positive_rate: self.recall }
    }
}

/// The cuts from threshold 1 down to 0, thinned, and the cheapest of them all.
///
/// Each threshold lies halfway between the two probabilities that it tells apart.
pub fn cuts(
    probabilities: &[f64],
    outcomes: Outcomes,
    costs: Option<Costs>,
) -> (Vec<Cut>, Option<Cut>) {
    let (positives, negatives) =
        (outcomes.sum(outcomes.response, |y| y), outcomes.sum(outcomes.response, |y| 1.0 - y));
    let (mut cuts, mut cheapest) = (Vec::<Cut>::new(), None::<Cut>);
    let mut record = |threshold: f64, true_positive: f64, false_positive: f64| {
        let (false_negative, true_negative) =
            ((positives - true_positive).max(0.0), (negatives - false_positive).max(0.0));
        let cost = costs.map(|costs| {
            costs.false_positive * false_positive + costs.false_negative * false_negative
        });
        let (precision, recall) = (
            ratio(true_positive, true_positive + false_positive),
            ratio(true_positive, true_positive + false_negative),
        );
        let cut = Cut {
            threshold,
            true_positive,
            false_positive,
            true_negative,
            false_negative,
            precision,
            recall,
            cost,
        };
        if cost.is_some() && cheapest.is_none_or(|cheapest| cost < cheapest.cost) {
            cheapest = Some(cut);
        }
        let is_apart = |last: &Cut| {
            true_positive - last.true_positive > RESOLUTION * positives
                || false_positive - last.false_positive > RESOLUTION * negatives
        };
        if threshold == 0.0 || cuts.last().is_none_or(is_apart) {
            cuts.push(cut);
        }
    };
    let (mut above, mut true_positive, mut false_positive) = (None::<f64>, 0.0, 0.0);
    Ranking::new(probabilities, outcomes).descend(|tie| {
        let between = |above: f64| above.midpoint(tie.score).min(above.next_down());
        record(above.map_or(1.0, between), true_positive, false_positive);
        (above, true_positive, false_positive) =
            (Some(tie.score), true_positive + tie.positive, false_positive + tie.negative);
    });
    // No threshold makes a probability of exactly zero positive.
    if above > Some(0.0) {
        record(0.0, true_positive, false_positive);
    }
    (cuts, cheapest)
}

/// Bins of equal width. Those without a row are left out.
pub fn calibration(probabilities: &[f64], outcomes: Outcomes) -> Vec<CalibrationBin> {
    let mut sums = [(0.0, 0.0, 0.0); CALIBRATION_BINS];
    for (row, (p, y)) in probabilities.iter().zip(outcomes.response).enumerate() {
        let (sums, weight) = (
            &mut sums[((p * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)],
            outcomes.weight(row),
        );
        *sums = (sums.0 + weight, sums.1 + weight * p, sums.2 + weight * y);
    }
    let edge = |bin: usize| bin as f64 / CALIBRATION_BINS as f64;
    let bin = |(bin, (count, p, y))| CalibrationBin {
        lower: edge(bin),
        upper: edge(bin + 1),
        count,
        predicted: p / count,
        observed: y / count,
    };
    sums.into_iter().enumerate().filter(|(_, sums)| sums.0 > 0.0).map(bin).collect()
}
