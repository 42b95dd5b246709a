//! The factors of a model, and the terms that multiply them.

use serde::{Deserialize, Serialize};

use super::points::Points;
use super::{Expression, Frame, Input, Recurrence, Spline, Subset, knots, polynomial};
use crate::error::Result;
use crate::pass::Partitions;

/// Something that a term can multiply by. Its columns are places in the encoding's inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Factor {
    Numeric(Expression),
    /// The powers from 1 to `degree`.
    Powers {
        of: Expression,
        degree: usize,
    },
    Orthogonal {
        of: Expression,
        degree: usize,
        recurrence: Recurrence,
    },
    Spline {
        of: Expression,
        spline: Spline,
    },
    /// `scale()`: less the training mean, over the standard deviation.
    Scaled {
        of: Expression,
        mean: f64,
        deviation: f64,
    },
    /// `wrapped` if the formula wrote `factor()` or `C()` around it.
    Categorical {
        input: usize,
        wrapped: bool,
    },
}

impl Factor {
    pub fn name(&self, inputs: &[Input]) -> String {
        let column = |index: usize| inputs[index].name.as_str();
        match self {
            Self::Numeric(expression) => expression.name(column),
            Self::Powers { of, degree } => {
                format!("poly({}, {degree}, raw = TRUE)", of.name(column))
            }
            Self::Orthogonal { of, degree, .. } => format!("poly({}, {degree})", of.name(column)),
            Self::Spline { of, spline } => spline.shape.name(&of.name(column)),
            Self::Scaled { of, .. } => format!("scale({})", of.name(column)),
            Self::Categorical { input, wrapped: true } => format!("factor({})", column(*input)),
            Self::Categorical { input, wrapped: false } => column(*input).to_owned(),
        }
    }

    /// The expression to compute, and how many variables come of it. A bare column needs none.
    pub fn derived(&self) -> Option<(&Expression, usize)> {
        match self {
            Self::Numeric(expression) if expression.as_column().is_none() => Some((expression, 1)),
            Self::Powers { of, degree } | Self::Orthogonal { of, degree, .. } => {
                Some((of, *degree))
            }
            Self::Spline { of, spline } => Some((of, spline.shape.columns())),
            Self::Scaled { of, .. } => Some((of, 1)),
            Self::Numeric(_) | Self::Categorical { .. } => None,
        }
    }

    /// The numbers that its formula writes, and any knots.
    pub fn constants(&self) -> Vec<f64> {
        let knots = if let Self::Spline { spline, .. } = self { &spline.knots[..] } else { &[] };
        let written = self.derived().into_iter().flat_map(|(of, _)| of.constants());
        written.chain(knots.iter().copied()).collect()
    }

    /// The input, when the factor is one numeric column as it was sent.
    pub fn as_bare(&self) -> Option<usize> {
        if let Self::Numeric(expression) = self { expression.as_column() } else { None }
    }

    pub fn inputs(&self) -> Vec<usize> {
        match self {
            Self::Numeric(of)
            | Self::Powers { of, .. }
            | Self::Orthogonal { of, .. }
            | Self::Spline { of, .. }
            | Self::Scaled { of, .. } => of.columns().collect(),
            Self::Categorical { input, .. } => vec![*input],
        }
    }

    /// With whatever it takes from the training rows, of which there are at most `height`.
    pub(super) fn learned(
        &self,
        inputs: &[Input],
        frames: &Partitions<Frame>,
        (subset, height): (Subset, usize),
    ) -> Result<Self> {
        let points = |of: &Expression| Points { inputs: inputs.to_vec(), of: of.clone(), subset };
        let recurrence = |of, degree, problem: &str| {
            let points = points(of);
            polynomial::learn(&points, degree, frames)?.ok_or_else(|| points.too_few(self, problem))
        };
        Ok(match self {
            &Self::Orthogonal { ref of, degree, .. } => {
                let problem =
                    format!("needs more than {degree} distinct values. Lower the degree.");
                let recurrence = recurrence(of, degree, &problem)?;
                Self::Orthogonal { of: of.clone(), degree, recurrence }
            }
            Self::Scaled { of, .. } => {
                // The first norm is √n, and the second is the deviation with n for n − 1.
                let Recurrence { shifts, norms } = recurrence(of, 1, "needs values that differ.")?;
                let deviation = norms[1] / (1.0 - norms[0].powi(-2)).sqrt();
                Self::Scaled { of: of.clone(), mean: shifts[0], deviation }
            }
            Self::Spline { of, spline } => {
                let knots = knots::learn(self, spline, &points(of), frames, height)?;
                Self::Spline { of: of.clone(), spline: Spline { knots, ..spline.clone() } }
            }
            Self::Numeric(_) | Self::Powers { .. } | Self::Categorical { .. } => self.clone(),
        })
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Part {
    pub factor: usize,
    /// A categorical factor has a column for its reference level too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub every_level: bool,
}

/// A product of factors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term(pub Vec<Part>);

impl Term {
    /// Applies R's marginality rule to lists of factors.
    ///
    /// A categorical factor leaves out its reference level only if an earlier term holds all the
    /// other factors of its term. Without an intercept, the first categorical factor keeps it.
    pub(super) fn coded(terms: &[Vec<usize>], factors: &[Factor], intercept: bool) -> Vec<Self> {
        let mut needs_baseline = !intercept;
        let mut code = |place: usize, factor: usize| {
            let covers = |earlier: &Vec<usize>| {
                terms[place].iter().all(|other| *other == factor || earlier.contains(other))
            };
            let every_level = matches!(factors[factor], Factor::Categorical { .. })
                && (std::mem::take(&mut needs_baseline)
                    || (terms[place].len() > 1 && !terms[..place].iter().any(covers)));
            Part { factor, every_level }
        };
        (0..terms.len())
            .map(|place| Self(terms[place].iter().map(|&factor| code(place, factor)).collect()))
            .collect()
    }
}
