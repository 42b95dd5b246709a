//! The loss of a row and its derivatives in the row's scores. A family sees slices, never the
//! matrix.
//!
//! Where there are several scores, a slice holds one run of rows for each, one run after another.

mod link;
mod multinomial;

pub use link::Link;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Half the squared error.
    Gaussian,
    /// √(error² + width²), which leads the way to the least absolute deviations.
    SmoothAbsolute { width: f64 },
    /// The response is 0 or 1.
    Binary(Link),
    /// The response is a class from 0, and each class after the first has a score against it.
    Multinomial { classes: usize },
}

/// What some rows add to the loss and its derivatives.
#[derive(Debug, Default)]
pub struct RowTerms {
    pub loss: Vec<f64>,
    /// Minus the derivative of the loss: one run for each score.
    pub slope: Vec<f64>,
    /// The expected second derivative: one run for each of `Family::pairs`.
    pub curvature: Vec<f64>,
}

impl Family {
    pub fn scores(self) -> usize {
        match self {
            Self::Multinomial { classes } => classes - 1,
            _ => 1,
        }
    }

    /// The lower triangle of a matrix over the scores.
    pub fn pairs(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.scores()).flat_map(|first| (0..=first).map(move |second| (first, second)))
    }

    pub fn derive(self, scores: &[f64], response: &[f64]) -> RowTerms {
        let rows = response.len();
        let (mut loss, mut slope) = (vec![0.0; rows], vec![0.0; scores.len()]);
        let mut curvature = vec![0.0; self.pairs().count() * rows];
        let outputs = [&mut loss[..], &mut slope, &mut curvature];
        match self {
            Self::Gaussian => each_row(scores, response, outputs, |score, y| {
                [0.5 * (y - score).powi(2), y - score, 1.0]
            }),
            Self::SmoothAbsolute { width } => each_row(scores, response, outputs, |score, y| {
                let loss = ((y - score).powi(2) + width * width).sqrt();
                [loss, (y - score) / loss, (width / loss).powi(2) / loss]
            }),
            Self::Binary(link) => link.derive(scores, response, outputs),
            Self::Multinomial { .. } => multinomial::derive(self, scores, response, outputs),
        }
        RowTerms { loss, slope, curvature }
    }

    /// For a binary family P(1); for a multinomial one a run for each class, the first included.
    pub fn probabilities(self, scores: &[f64]) -> Vec<f64> {
        match self {
            Self::Binary(link) => link.probabilities(scores),
            _ => multinomial::softmax(scores, scores.len() / self.scores()).probabilities,
        }
    }

    /// The derivative of ½ log det I in each score, given xᵀ I⁻¹ x for each of `pairs`.
    pub fn jeffreys_slope(self, scores: &[f64], forms: &[f64]) -> Vec<f64> {
        match self {
            Self::Binary(link) => {
                let slopes = link.curvature_slopes(scores).into_iter().zip(forms);
                slopes.map(|(slope, form)| 0.5 * slope * form).collect()
            }
            _ => multinomial::jeffreys_slope(self, scores, forms),
        }
    }

    /// The total weight of each class. Empty unless the response is a class.
    pub fn class_weights(self, response: &[f64], weights: Option<&[f64]>) -> Vec<f64> {
        if !matches!(self, Self::Binary(_) | Self::Multinomial { .. }) {
            return Vec::new();
        }
        let mut totals = vec![0.0; self.scores() + 1];
        if let (Self::Binary(_), None) = (self, weights) {
            let positives = crate::numeric::kernels::sum(response);
            return vec![response.len() as f64 - positives, positives];
        }
        for (row, &class) in response.iter().enumerate() {
            totals[class as usize] += weights.map_or(1.0, |weights| weights[row]);
        }
        totals
    }

    /// The scores that give each class its share of the weight.
    pub fn scores_for(self, class_weights: &[f64]) -> Vec<f64> {
        match (self, class_weights) {
            (Self::Binary(link), [negative, positive]) => {
                vec![link.score(positive / (negative + positive))]
            }
            (_, [first, rest @ ..]) => rest.iter().map(|weight| (weight / first).ln()).collect(),
            _ => vec![0.0],
        }
    }
}

fn each_row(
    scores: &[f64],
    response: &[f64],
    [loss, slope, curvature]: [&mut [f64]; 3],
    terms: impl Fn(f64, f64) -> [f64; 3],
) {
    let outputs = loss.iter_mut().zip(slope).zip(curvature);
    for ((&score, &y), ((loss, slope), curvature)) in scores.iter().zip(response).zip(outputs) {
        [*loss, *slope, *curvature] = terms(score, y);
    }
}
