//! A model's equation as a line of text.

use super::{Coefficient, Model};
use crate::design::INTERCEPT;
use crate::error::name_of;
use crate::family::Family;

/// `value` rounded to so many significant digits, with an exponent only where it is shorter.
pub fn significant(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

impl Model {
    pub(super) fn equation(&self, coefficients: &[Coefficient]) -> String {
        let line = |run: &[Coefficient]| {
            let left = match (self.family(), &run[0].class, &self.target.classes) {
                (Family::Binary(link), ..) => format!("{}(p)", name_of(link)),
                (_, Some(class), Some(classes)) => {
                    format!("log(p[{class}] / p[{}])", classes.labels[0])
                }
                _ => self.target.scale_name(),
            };
            let offset = self
                .options
                .offset
                .as_ref()
                .map(|offset| format!(" + {offset}"))
                .unwrap_or_default();
            format!("{left} = {}{offset}", self.sum_of_terms(run))
        };
        coefficients.chunks(self.predictor.centres.len()).map(line).collect::<Vec<_>>().join("; ")
    }

    fn sum_of_terms(&self, run: &[Coefficient]) -> String {
        const DIGITS: usize = 5;
        let mut sum = String::new();
        for Coefficient { term, estimate, .. } in run {
            // What a penalty has set to zero is not part of the equation.
            let Some(estimate) =
                estimate.filter(|estimate| *estimate != 0.0 || self.options.penalty.is_none())
            else {
                continue;
            };
            sum += match (sum.is_empty(), estimate < 0.0) {
                (true, true) => "-",
                (true, false) => "",
                (false, true) => " - ",
                (false, false) => " + ",
            };
            sum += &significant(estimate.abs(), DIGITS);
            if term != INTERCEPT {
                sum += " * ";
                sum += term;
            }
        }
        if sum.is_empty() { "0".to_owned() } else { sum }
    }
}
