//! What kind of thing a model predicts. Metrics, plots, exports and answers ask this, and never
//! infer it.

use serde::{Deserialize, Serialize};

use super::ModelType;
use crate::error::{Code, Error, Result, listed, quoted};
use crate::family::{Distribution, Family, Link};
use crate::spec::ResponseSpec;
use crate::table::{CellRules, Label};
use crate::warning::{Warning, Warnings};

/// The work of a row grows with the square of this.
pub(super) const MOST_CLASSES: usize = 100;
/// Negative and positive labels that need no saying, in lower case.
const PLAIN_PAIRS: [(&str, &str); 4] = [("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes")];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    Numbers,
    Binary {
        labels: [Label; 2],
        /// The place of the label whose probability is modelled.
        positive: usize,
        link: Link,
        /// A row is positive when its probability is above this.
        threshold: f64,
    },
    /// Each label after the first has a score against it.
    Classes {
        labels: Vec<Label>,
    },
    /// A count, an amount or a proportion, whose mean is predicted.
    Mean {
        distribution: Distribution,
        link: Link,
    },
}

impl Response {
    pub fn kind(&self) -> ModelType {
        match self {
            Self::Numbers => ModelType::Linear,
            Self::Binary { .. } => ModelType::Logistic,
            Self::Classes { .. } => ModelType::Multinomial,
            Self::Mean { distribution, .. } => match distribution {
                Distribution::Gaussian => ModelType::Linear,
                Distribution::Binomial | Distribution::Proportion => ModelType::Logistic,
                Distribution::Poisson => ModelType::Poisson,
                Distribution::NegativeBinomial(_) => ModelType::NegativeBinomial,
                Distribution::Gamma => ModelType::Gamma,
                Distribution::Tweedie(_) => ModelType::Tweedie,
            },
        }
    }

    pub fn family(&self) -> Family {
        match self {
            Self::Numbers => Family::GAUSSIAN,
            Self::Mean { distribution, link } => Family::Glm(*distribution, *link),
            Self::Binary { link, .. } => Family::Glm(Distribution::Binomial, *link),
            Self::Classes { labels } => Family::Multinomial { classes: labels.len() },
        }
    }

    /// Empty if the response is no label.
    pub fn labels(&self) -> &[Label] {
        match self {
            Self::Numbers | Self::Mean { .. } => &[],
            Self::Binary { labels, .. } => labels,
            Self::Classes { labels } => labels,
        }
    }

    /// True for successes out of trials, whose means are probabilities.
    pub fn is_proportion(&self) -> bool {
        matches!(self, Self::Mean { distribution: Distribution::Proportion, .. })
    }

    pub fn positive_label(&self) -> Option<&Label> {
        let Self::Binary { labels, positive, .. } = self else { return None };
        Some(&labels[*positive])
    }

    /// The place among the labels of a family's class, and the other way round.
    pub fn label_of(&self, class: usize) -> usize {
        if matches!(self, Self::Binary { positive: 0, .. }) { 1 - class } else { class }
    }

    /// `counted` has each label of the target `name`, with its number of rows.
    pub(super) fn learn(
        spec: &ResponseSpec,
        name: &str,
        counted: &[(&Label, usize)],
        rules: &CellRules,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        let advice = match (spec, counted) {
            (ResponseSpec::Numbers, _) => return Ok(Self::Numbers),
            (&ResponseSpec::Mean { distribution, link }, _) => {
                return Ok(Self::Mean { distribution, link });
            }
            (&ResponseSpec::Binary { link, positive_class: None, takes_proportions, .. }, _)
                if are_rates(counted) =>
            {
                let is_share =
                    |(label, _): &(&Label, usize)| (0.0..=1.0).contains(&value_of(label));
                if takes_proportions && counted.iter().all(is_share) {
                    return Ok(Self::Mean { distribution: Distribution::Proportion, link });
                }
                "These are rates or amounts, not classes. Give proportions from 0 to 1 with their \
                 numbers of trials as weights (and no threshold), or counts of successes with \
                 trials. If they really are two labels, give positive_class."
                    .to_owned()
            }
            (_, [_]) => "A classifier needs rows of at least two.".to_owned(),
            (ResponseSpec::Binary { link, positive_class, threshold, .. }, [first, last]) => {
                let labels = [first.0.clone(), last.0.clone()];
                let positive = positive(&labels, name, positive_class.as_deref(), rules, warnings)?;
                return Ok(Self::Binary { labels, positive, link: *link, threshold: *threshold });
            }
            (ResponseSpec::Binary { .. }, _) => {
                "A logistic model needs exactly two: mend any misspelling, or use type=multinomial \
                 for more classes, trials for counts of successes, or type=linear for a quantity."
                    .to_owned()
            }
            (ResponseSpec::Classes, _) if counted.len() > MOST_CLASSES => {
                format!("A multinomial model takes at most {MOST_CLASSES}.")
            }
            (ResponseSpec::Classes, _) => {
                let labels = counted.iter().map(|(label, _)| (*label).clone()).collect();
                return Ok(Self::Classes { labels });
            }
        };
        let shown =
            counted.iter().map(|(label, rows)| format!("{} ({rows})", quoted(&label.to_string())));
        let detail = format!(
            "The target {} has these labels, with their numbers of rows: {}. {advice}",
            quoted(name),
            listed(shown)
        );
        Err(Error::new(Code::InvalidTarget, detail).in_column(name))
    }
}

/// NaN unless the label is a number.
pub(super) fn value_of(label: &Label) -> f64 {
    let Label::Number(number) = label else { return f64::NAN };
    number.as_f64().unwrap_or(f64::NAN)
}

/// True if some label is a number with a fraction, or a percentage.
fn are_rates(counted: &[(&Label, usize)]) -> bool {
    counted.iter().any(|(label, _)| match label {
        Label::Number(_) => value_of(label).fract() != 0.0,
        Label::Text(text) => text
            .strip_suffix('%')
            .is_some_and(|rest| rest.trim().replace(',', ".").parse::<f64>().is_ok()),
        Label::Boolean(_) => false,
    })
}

/// Decides which of two labels is the positive one.
fn positive(
    labels: &[Label; 2],
    name: &str,
    given: Option<&str>,
    rules: &CellRules,
    warnings: &mut Warnings,
) -> Result<usize> {
    let [first, last] = labels.each_ref().map(ToString::to_string);
    let is_pair = |negative: &str, positive: &str| {
        PLAIN_PAIRS.contains(&(&negative.to_lowercase(), &positive.to_lowercase()))
    };
    Ok(if let Some(given) = given {
        Label::find(labels, given, rules).ok_or_else(|| {
            let detail = format!(
                "positive_class is {}, but the labels are {} and {}.",
                quoted(given),
                quoted(&first),
                quoted(&last)
            );
            Error::invalid_option(detail).in_column(name)
        })?
    } else if is_pair(&last, &first) {
        0
    } else {
        if !is_pair(&first, &last) {
            let message = format!(
                "The probabilities are those of {}, not {}. Give positive_class to choose.",
                quoted(&last),
                quoted(&first)
            );
            warnings.fall_back(Warning::new(
                Code::PositiveClassAssumed,
                message,
                vec![name.to_owned()],
            ))?;
        }
        1
    })
}
