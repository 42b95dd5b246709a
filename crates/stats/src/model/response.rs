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
}

impl Response {
    pub fn kind(&self) -> ModelType {
        match self {
            Self::Numbers => ModelType::Linear,
            Self::Binary { .. } => ModelType::Logistic,
            Self::Classes { .. } => ModelType::Multinomial,
        }
    }

    pub fn family(&self) -> Family {
        match self {
            Self::Numbers => Family::GAUSSIAN,
            Self::Binary { link, .. } => Family::Glm(Distribution::Binomial, *link),
            Self::Classes { labels } => Family::Multinomial { classes: labels.len() },
        }
    }

    /// Empty if the response is no label.
    pub fn labels(&self) -> &[Label] {
        match self {
            Self::Numbers => &[],
            Self::Binary { labels, .. } => labels,
            Self::Classes { labels } => labels,
        }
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
            (_, [_]) => "A classifier needs rows of at least two.".to_owned(),
            (ResponseSpec::Binary { link, positive_class, threshold }, [first, last]) => {
                let labels = [first.0.clone(), last.0.clone()];
                let positive = positive(&labels, name, positive_class.as_deref(), rules, warnings)?;
                return Ok(Self::Binary { labels, positive, link: *link, threshold: *threshold });
            }
            (ResponseSpec::Binary { .. }, _) => {
                "A logistic model needs exactly two: mend any misspelling, or use type=multinomial \
                 for more classes or type=linear for a quantity."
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
