//! The options of a nonlinear fit: its curve, and each parameter's start and bounds.

use indexmap::IndexMap;

use super::parse::Parser;
use super::{CurveType, Method, refuse_first};
use crate::design::Terms;
use crate::design::tape::MOST_PARAMETERS;
use crate::error::{Error, Result, listed, quoted};
use crate::fit::Stopping;
use crate::fit::nonlinear::{Bounds, Mirror};

/// Ten digits need a step this short, since steps may shrink by only a third each.
const STOPPING: Stopping = Stopping { max_iterations: 500, tolerance: 1e-11 };
const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

#[derive(Debug)]
pub(crate) struct CurveSpec {
    pub named: Option<CurveType>,
    pub starts: Vec<Option<f64>>,
    pub bounds: Bounds,
    pub stopping: Stopping,
    /// False where the request limits the effort itself.
    pub may_restart: bool,
}

impl CurveType {
    fn definition(self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::Logistic4 => (
                &["bottom", "top", "ec50", "hill"],
                "bottom + (top - bottom) / (1 + (ec50 / x)^hill)",
            ),
            Self::MichaelisMenten => (&["vmax", "km"], "vmax * x / (km + x)"),
            Self::Exponential => (
                &["initial", "asymptote", "rate"],
                "asymptote + (initial - asymptote) * exp(-rate * x)",
            ),
        }
    }
}

impl CurveSpec {
    /// A logistic curve is the same with its ends swapped and its slope negated.
    pub fn mirror(&self) -> Mirror {
        if self.named != Some(CurveType::Logistic4) {
            return |_| false;
        }
        |parameters| match parameters {
            [bottom, top, _, hill] if *bottom > *top => {
                (*bottom, *top, *hill) = (*top, *bottom, -*hill);
                true
            }
            _ => false,
        }
    }
}

impl Parser {
    /// Takes the options of `type=nonlinear`, and makes a curve of the `terms`.
    pub fn curve(&mut self, terms: Terms) -> Result<(Terms, CurveSpec)> {
        self.refuse_linear_options()?;
        let (named, starts) = (self.left.curve.take(), entries("start", self.left.start.take())?);
        let parameters: Vec<String> = match named {
            Some(curve) => curve.definition().0.iter().map(|&name| name.to_owned()).collect(),
            None => starts.keys().cloned().collect(),
        };
        let is_formula = matches!(terms, Terms::Formula(_));
        refuse_first([
            (
                is_formula == named.is_some(),
                "type=nonlinear takes either a formula with start, or curve with target and one \
                 feature.",
            ),
            (
                parameters.is_empty(),
                "List the formula's parameters in start, as a:1,b. One without a value is searched for.",
            ),
            (
                parameters.len() > MOST_PARAMETERS,
                &format!("start can list at most {MOST_PARAMETERS} parameters."),
            ),
        ])?;
        let mut spec = CurveSpec {
            named,
            starts: vec![None; parameters.len()],
            bounds: Bounds(vec![UNBOUNDED; parameters.len()]),
            may_restart: self.left.max_iterations.is_none(),
            stopping: self.stopping([STOPPING])[0],
        };
        for (name, limits) in entries("bounds", self.left.bounds.take())? {
            spec.bounds.0[place("bounds", &name, &parameters)?] = bounds(&name, &limits)?;
        }
        if named == Some(CurveType::Logistic4) {
            spec.bounds.0[2] = spec.bounds.0[2].map(|ec50| ec50.max(0.0));
        }
        for (name, values) in starts {
            let place = place("start", &name, &parameters)?;
            let [least, greatest] = spec.bounds.0[place];
            spec.starts[place] = values.first().copied().flatten();
            let is_outside = spec.starts[place].is_some_and(|at| at < least || at > greatest);
            let name = quoted(&name);
            refuse_first([
                (values.len() > 1, format!("start gives {name} more than one value.").as_str()),
                (is_outside, &format!("The start of {name} lies outside its bounds.")),
            ])?;
        }
        Ok(match (named, terms) {
            (None, Terms::Formula(formula)) => (Terms::Nonlinear { formula, parameters }, spec),
            (named, of) => {
                let shape = named.ok_or_else(Error::internal)?.definition().1;
                (Terms::Shaped { shape, parameters, of: of.into() }, spec)
            }
        })
    }

    fn refuse_linear_options(&self) -> Result<()> {
        let left = &self.left;
        refuse_first([
            (
                left.method.is_some_and(|method| method != Method::LeastSquares),
                "The method of a nonlinear model is least_squares.",
            ),
            (
                left.penalty.is_some(),
                "A curve's parameters share no scale to penalise. Limit them with bounds instead.",
            ),
            (
                left.offset.is_some() || left.intercept.is_some(),
                "A nonlinear formula says all that is fitted, so offset and intercept do not apply.",
            ),
            (
                left.categorical.is_some() || left.reference.is_some(),
                "categorical and reference do not apply to a curve. In its formula, compare a \
                 column with a level, as in (dose == 2) or (state == \"treated\").",
            ),
            (
                left.error_covariance.is_some(),
                "error_covariance applies only to linear models. Give a curve sigma or cluster.",
            ),
        ])
    }
}

/// Each `name:value:value` item. JSON's `{"k": [0, null]}` arrives as `k:0,null`.
fn entries(option: &str, items: Option<Vec<String>>) -> Result<IndexMap<String, Vec<Option<f64>>>> {
    let mut entries = IndexMap::new();
    for item in items.unwrap_or_default() {
        let mut parts = item.split([':', ',']).map(str::trim);
        let name = parts.next().unwrap_or_default().to_owned();
        let value = |text: &str| match text.parse::<f64>() {
            _ if text.is_empty() || text == "null" => Ok(None),
            Ok(value) if !value.is_nan() => Ok(value.is_finite().then_some(value)),
            _ => Err(Error::invalid_option(format!(
                "In {option}, {} is not a number.",
                quoted(text)
            ))),
        };
        let twice = format!("{option} has {} twice.", quoted(&name));
        let values = parts.map(value).collect::<Result<_>>()?;
        refuse_first([(entries.insert(name, values).is_some(), twice.as_str())])?;
    }
    Ok(entries)
}

fn place(option: &str, name: &str, parameters: &[String]) -> Result<usize> {
    parameters.iter().position(|known| known == name).ok_or_else(|| {
        let known = listed(parameters.iter().map(|name| quoted(name)));
        let name = quoted(name);
        Error::invalid_option(format!("{option} names {name}, and the parameters are {known}."))
    })
}

fn bounds(name: &str, limits: &[Option<f64>]) -> Result<[f64; 2]> {
    let pair = <[_; 2]>::try_from(limits).ok();
    let filled = pair.map(|pair| [0, 1].map(|end| pair[end].unwrap_or(UNBOUNDED[end])));
    filled.filter(|[least, greatest]| least <= greatest).ok_or_else(|| {
        Error::invalid_option(format!(
            "bounds needs the least and then the greatest value of {}: k:0:10 or k:0: in a query, \
             and {{\"k\": [0, null]}} in JSON.",
            quoted(name)
        ))
    })
}
