//! Wald's tests of linear hypotheses about the coefficients.

use serde::{Deserialize, Serialize};

use super::delta::Linearised;
use super::hypothesis::{self, Combination};
use crate::error::{Code, Error, Result, quoted};
use crate::inference::{TestResult, WaldEstimate};
use crate::job::Job;
use crate::model::Model;
use crate::numeric::{DoubleDouble, kernels};
use crate::warning::Warning;

/// Each word of a hypothesis is compared with every name.
const MOST_HYPOTHESES: usize = 1_000;
const LONGEST_HYPOTHESIS: usize = 16 << 10;

#[derive(Default, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TestOptions {
    /// Linear equations in the coefficients, which are named as in `coefficients`. A multinomial
    /// model's are `class:term`.
    #[cfg_attr(feature = "openapi", schema(required, nullable = false))]
    pub hypotheses: Option<Vec<String>>,
    /// The level of intervals. By default, the model's.
    pub confidence: Option<f64>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HypothesisTests {
    pub estimates: Vec<Contrast>,
    /// The test that all the hypotheses hold.
    pub joint: TestResult,
    pub warnings: Vec<Warning>,
}

/// A hypothesis's left side less its right.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Contrast {
    pub hypothesis: String,
    #[serde(flatten)]
    pub estimate: WaldEstimate,
}

impl Model {
    pub fn test(&self, options: TestOptions, job: &Job) -> Result<HypothesisTests> {
        let (names, texts) = (self.coefficient_names(), options.hypotheses.unwrap_or_default());
        if !(1..=MOST_HYPOTHESES).contains(&texts.len())
            || texts.iter().any(|text| text.len() > LONGEST_HYPOTHESIS)
        {
            return Err(Error::invalid_option(format!(
                "hypotheses must list from 1 to {MOST_HYPOTHESES} equations of at most \
                 {LONGEST_HYPOTHESIS} bytes each, such as {}.",
                quoted(&format!("{} = 0", names[names.len() - 1]))
            )));
        }
        let df = self.require_covariance("test a hypothesis")?.df;
        let sampling = self.sampling_distribution(options.confidence)?;
        job.charge(texts.len() * names.len() * size_of::<f64>())?;
        let read = |text: &String| {
            job.check()?;
            self.linearised(hypothesis::parse(text, &names)?, &names)
        };
        let functions = texts.iter().map(read).collect::<Result<Vec<_>>>()?;
        let (wald, count) = self.wald(&functions, job)?;
        let contrast = |(hypothesis, function): (String, &Linearised)| {
            job.check()?;
            let estimate = sampling.wald(function.value, self.error_of(&function.gradient));
            Ok(Contrast { hypothesis, estimate })
        };
        let estimates = texts.into_iter().zip(&functions).map(contrast).collect::<Result<_>>()?;
        let mut warnings = Vec::from_iter(self.separation_warning());
        if wald.is_nan() {
            let message = "Too few rows or clusters bear on these coefficients to give their \
                           errors, so there is no joint test.";
            warnings.push(Warning::new(Code::NotEnoughData, message.to_owned(), Vec::new()));
        }
        Ok(HypothesisTests { estimates, joint: TestResult::of_wald(wald, count, df), warnings })
    }

    fn coefficient_names(&self) -> Vec<String> {
        let columns = self.predictor.names();
        let name = |place: usize| {
            let column = &columns[place % columns.len()];
            let class = self.class_of(place / columns.len());
            class.map_or_else(|| column.clone(), |class| format!("{class}:{column}"))
        };
        (0..self.width()).map(name).collect()
    }

    fn linearised(&self, combination: Combination, names: &[String]) -> Result<Linearised> {
        let Combination { constant, weights: mut gradient } = combination;
        let is_held = |place| {
            self.predictor.curve().is_some() && self.uncertainty.undetermined.contains(&place)
        };
        let mut value = DoubleDouble::from(constant);
        for (place, &weight) in gradient.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let estimate = self.estimates[place].filter(|_| !is_held(place)).ok_or_else(|| {
                let detail = format!(
                    "{} is fixed, or cannot be told apart from others, so it has no estimate to test.",
                    quoted(&names[place])
                );
                Error::new(Code::Collinear, detail)
            })?;
            value += DoubleDouble::product(weight, estimate);
        }
        // The intercept is that of the centred columns, less each slope times its centre.
        let centres = &self.predictor.centres;
        for run in gradient.chunks_mut(centres.len()) {
            let of_intercept = run[0];
            kernels::add_scaled(run, -of_intercept, centres);
        }
        Ok(Linearised { value: value.high, gradient })
    }
}
