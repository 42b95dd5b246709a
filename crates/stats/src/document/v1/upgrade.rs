//! From version 1 to the working types. Whatever they have gained since gets, here, the value with
//! which the model scores as it did.

use serde::de::DeserializeOwned;

use super::*;
use crate::design::{self, Role};
use crate::document::not_an_export;
use crate::error::Result;
use crate::model::{self, Response};
use crate::table::{self, CellRules, DateStyle, NumberStyle};
use crate::{family, inference};

fn shown<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value)
        .map_err(|error| not_an_export(&format!("{:.300}", error.to_string())))
}

impl Model {
    pub fn upgrade(self) -> Result<model::Model> {
        let options: Options = shown(self.options.clone())?;
        let target = model::Target {
            quantile: None,
            name: self.target.name,
            column_type: column_type(self.target.column_type),
            transform: expression(self.target.response),
            response: response(&options, self.target.classes)
                .ok_or_else(|| not_an_export("its target does not fit its type"))?,
        };
        let roles = [
            (Role::Weights, options.weights),
            (Role::Frequency, options.frequency),
            (Role::Sigma, options.sigma),
            (Role::SigmaX, options.sigma_x),
            (Role::Offset, options.offset),
            (Role::Cluster, options.cluster),
            (Role::Fold, options.fold_column),
        ];
        let Rules { na_values, date_format, case_sensitive } = self.rules;
        let relation = |Relation { weights, tolerance, features }| model::Relation {
            weights,
            tolerance,
            features,
        };
        let predictor = predictor(self.predictor);
        Ok(model::Model {
            options: shown(self.options)?,
            method: shown(self.method)?,
            alpha: options.alpha,
            rules: CellRules { na_values, date_format, case_sensitive },
            target,
            features: self.features,
            roles: roles.into_iter().filter_map(|(role, name)| Some((role, name?))).collect(),
            computed: Vec::new(),
            columns: self.columns,
            imputes: options.missing.as_deref() == Some("impute"),
            ranges: self.ranges,
            relation: self.relation.map(relation),
            typical: typical(&predictor),
            predictor,
            digests: None,
            estimates: self.estimates,
            confidence: options.confidence.unwrap_or(0.95),
            uncertainty: uncertainty(self.uncertainty, options.error_covariance.is_some())?,
            metrics: shown(self.metrics)?,
            rows: shown(self.rows)?,
            converged: self.converged,
            iterations: self.iterations,
            other_root: shown(self.other_root)?,
            cross_validation: shown(self.cross_validation)?,
            warnings: shown(self.warnings)?,
        })
    }
}

fn response(options: &Options, classes: Option<Classes>) -> Option<Response> {
    Some(match (&options.kind, classes) {
        (Kind::Linear, None) => Response::Numbers,
        (Kind::Logistic, Some(Classes { labels, positive })) => Response::Binary {
            labels: labels.try_into().ok()?,
            positive: positive?,
            link: match options.link.as_ref().unwrap_or(&Link::Logit) {
                Link::Logit => family::Link::Logit,
                Link::Probit => family::Link::Probit,
                Link::Cauchit => family::Link::Cauchit,
                Link::Cloglog => family::Link::Cloglog,
            },
            threshold: options.threshold.unwrap_or(0.5),
        },
        (Kind::Multinomial, Some(Classes { labels, positive: None })) => {
            Response::Classes { labels }
        }
        _ => return None,
    })
}

fn uncertainty(stored: Uncertainty, correlated: bool) -> Result<model::Uncertainty> {
    let covariance = |Covariance { root, scale, df }| inference::Covariance { root, scale, df };
    Ok(model::Uncertainty {
        covariance: stored.covariance.map(covariance),
        profiles: Vec::new(),
        bread: stored.bread,
        noise: stored.noise,
        correlated,
        undetermined: stored.undetermined,
        within_clusters: false,
        vif: stored.inflation,
        term_tests: shown(stored.term_tests)?,
    })
}

fn predictor(Predictor { encoding, centres, coefficients }: Predictor) -> model::Predictor {
    let part = |Part { factor, every_level }| design::Part { factor, every_level };
    let term = |parts: Vec<Part>| design::Term(parts.into_iter().map(part).collect());
    let cells = |Cells { inputs, empty }| design::Cells { inputs, empty };
    let encoding = design::Encoding {
        inputs: encoding.inputs.into_iter().map(input).collect(),
        factors: encoding.factors.into_iter().map(factor).collect(),
        terms: encoding.terms.into_iter().map(term).collect(),
        intercept: encoding.intercept,
        cells: encoding.cells.into_iter().map(cells).collect(),
        absorbed: Vec::new(),
    };
    // It has no means, so its centres stand in for them.
    let mut means = centres.clone();
    means.iter_mut().take(usize::from(encoding.intercept)).for_each(|mean| *mean = 1.0);
    model::Predictor::new(encoding, centres, means, coefficients)
}

fn input(Input { name, kind }: Input) -> design::Input {
    let kind = match kind {
        InputKind::Numeric { column_type: stored, fill } => {
            design::InputKind::Numeric { column_type: column_type(stored), fill }
        }
        InputKind::Categorical { levels, missing_level } => {
            design::InputKind::Categorical { levels, missing_level }
        }
    };
    design::Input { name, kind }
}

fn column_type(stored: ColumnType) -> table::ColumnType {
    let order = |order| match order {
        DateOrder::DayFirst => table::DateOrder::DayFirst,
        DateOrder::MonthFirst => table::DateOrder::MonthFirst,
    };
    match stored {
        ColumnType::Number => table::ColumnType::Number,
        ColumnType::Boolean => table::ColumnType::Boolean,
        ColumnType::Date(known) => table::ColumnType::Date(DateStyle::of_order(known.map(order))),
        ColumnType::Quantity(unit) => table::ColumnType::Quantity(NumberStyle::of_unit(unit)),
    }
}

fn factor(stored: Factor) -> design::Factor {
    match stored {
        Factor::Numeric(of) => design::Factor::Numeric(expression(of)),
        Factor::Powers { of, degree } => design::Factor::Powers { of: expression(of), degree },
        Factor::Orthogonal { of, degree, recurrence: Recurrence { shifts, norms } } => {
            let recurrence = design::Recurrence { shifts, norms };
            design::Factor::Orthogonal { of: expression(of), degree, recurrence }
        }
        Factor::Categorical { input, wrapped } => design::Factor::Categorical { input, wrapped },
    }
}

fn expression(steps: Vec<Step>) -> design::Expression {
    let step = |step| match step {
        Step::Column(index) => design::Step::Column(index),
        Step::Number(value) => design::Step::Number(value),
        Step::Call(function) => design::Step::Call(match function {
            Function::Negate => design::Function::Negate,
            Function::Identity => design::Function::Identity,
            Function::Log => design::Function::Log,
            Function::Exp => design::Function::Exp,
            Function::Sqrt => design::Function::Sqrt,
            Function::Abs => design::Function::Abs,
            Function::Sin => design::Function::Sin,
            Function::Cos => design::Function::Cos,
        }),
        Step::Binary(operator) => design::Step::Binary(match operator {
            Operator::Add => design::Operator::Add,
            Operator::Subtract => design::Operator::Subtract,
            Operator::Multiply => design::Operator::Multiply,
            Operator::Divide => design::Operator::Divide,
            Operator::Power => design::Operator::Power,
        }),
    };
    design::Expression(steps.into_iter().map(step).collect())
}

/// Version 1 knows a typical value only where it is the centre of a column. The document has
/// not been checked yet.
fn typical(predictor: &model::Predictor) -> Vec<Option<f64>> {
    let encoding = &predictor.encoding;
    let mut typical = vec![None; encoding.inputs.len()];
    if !(encoding.is_sound() && encoding.intercept) {
        return typical;
    }
    for (term, columns) in encoding.term_columns() {
        if let [part] = &term.0[..]
            && let Some(input) = encoding.factors[part.factor].as_bare()
        {
            typical[input] = predictor.centres.get(columns.start).copied();
        }
    }
    typical
}
