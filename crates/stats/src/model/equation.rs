//! A model's equation as a line of text.

use super::{Coefficient, Model, Response};
use crate::design::{INTERCEPT, Role};
use crate::error::name_of;

const DIGITS: usize = 5;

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
            let left = match (self.response(), &run[0].class) {
                (Response::Binary { link, .. }, _) => format!("{}(p)", name_of(link)),
                (Response::Mean { link, .. }, _) if self.response().is_proportion() => {
                    format!("{}(p)", name_of(link))
                }
                (Response::Mean { link, .. }, _) => {
                    format!("{}(mean {})", name_of(link), self.target.scale_name())
                }
                (Response::Classes { labels }, Some(class)) => {
                    format!("log(p[{class}] / p[{}])", labels[0])
                }
                (Response::Numbers | Response::Classes { .. }, _) => self.target.scale_name(),
            };
            let offset =
                self.role(Role::Offset).map(|name| format!(" + {name}")).unwrap_or_default();
            let exposure =
                self.role(Role::Exposure).map(|name| format!(" + log({name})")).unwrap_or_default();
            let effects: String = self.absorbed_terms().map(|term| format!(" + {term}")).collect();
            format!("{left} = {}{effects}{offset}{exposure}", self.sum_of_terms(run))
        };
        coefficients.chunks(self.predictor.centres.len()).map(line).collect::<Vec<_>>().join("; ")
    }

    fn sum_of_terms(&self, run: &[Coefficient]) -> String {
        if let Some(curve) = self.predictor.curve() {
            let spell = |&value: &f64| match significant(value, DIGITS) {
                text if value < 0.0 => format!("({text})"),
                text => text,
            };
            let values = self.predictor.coefficients.iter().map(spell).collect();
            return curve.spelled(values, &self.predictor.encoding);
        }
        let mut sum = String::new();
        for Coefficient { term, estimate, .. } in run {
            // What a penalty has set to zero is not part of the equation.
            let Some(estimate) =
                estimate.filter(|estimate| *estimate != 0.0 || self.alpha.is_none())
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
