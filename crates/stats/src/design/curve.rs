//! The right side of a nonlinear formula: arithmetic on parameters and a design's columns.

use serde::{Deserialize, Serialize};

use super::tape::{MOST_PARAMETERS, Parameters, Runs, Tape};
use super::{
    Block, Design, Encoding, Expression, Factor, Input, InputKind, Part, Source, Step, Term,
    Variable,
};
use crate::error::Result;
use crate::numeric::kernels;
use crate::table::{ColumnType, Numbers};

/// An operation and its derivative take about as long as this many multiplications.
const COST_OF_A_STEP: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Curve {
    pub parameters: Vec<String>,
    /// Its columns are the parameters, and then the encoding's terms, each of which is one input
    /// or one test of a level.
    pub expression: Expression,
}

impl Curve {
    pub(crate) fn tape(&self) -> Tape {
        Tape::new(&self.expression, self.parameters.len())
    }

    /// With these values for the parameters: an expression in the encoding's inputs.
    pub(crate) fn at(&self, parameters: &[f64], encoding: &Encoding) -> Expression {
        let steps = |step: &Step| match *step {
            Step::Column(place) if place < parameters.len() => {
                vec![Step::Number(parameters[place])]
            }
            Step::Column(place) => match &encoding.factors[place - parameters.len()] {
                Factor::Numeric(column) => column.0.clone(),
                _ => unreachable!("a sound curve's columns are numeric"),
            },
            _ => vec![step.clone()],
        };
        Expression(self.expression.0.iter().flat_map(steps).collect())
    }

    /// As R prints it, with these words for the parameters.
    pub(crate) fn spelled(&self, parameters: Vec<String>, encoding: &Encoding) -> String {
        let column = |factor: &Factor| match factor.as_bare() {
            Some(_) => factor.name(&encoding.inputs),
            None => format!("({})", factor.name(&encoding.inputs)),
        };
        let names = [parameters, encoding.factors.iter().map(column).collect()].concat();
        self.expression.name(|place| &names[place])
    }

    /// The curve's own encoding, with its parameters' derivatives in place of its inputs.
    pub(crate) fn tangent_encoding(&self, own: &Encoding) -> Encoding {
        let kind = InputKind::Numeric { column_type: ColumnType::Number, fill: None };
        let input = |name: &String| Input { name: name.clone(), kind: kind.clone() };
        let places = || 0..self.parameters.len();
        Encoding {
            inputs: self.parameters.iter().map(input).collect(),
            factors: places().map(Expression::column).map(Factor::Numeric).collect(),
            terms: places().map(|factor| Term(vec![Part { factor, every_level: false }])).collect(),
            ..own.clone()
        }
    }

    pub(crate) fn is_sound(&self, encoding: &Encoding) -> bool {
        let is_own_column = |(place, term): (usize, &Term)| {
            matches!(term.0[..], [part] if part.factor == place)
                && matches!(encoding.factors[place], Factor::Numeric(_))
        };
        let count = self.parameters.len() + encoding.terms.len();
        (1..=MOST_PARAMETERS).contains(&self.parameters.len())
            && !encoding.intercept
            && encoding.absorbed.is_empty()
            && encoding.terms.len() == encoding.factors.len()
            && encoding.terms.iter().enumerate().all(is_own_column)
            && self.expression.is_sound()
            && !self.expression.0.iter().any(|step| matches!(step, Step::Level(..)))
            && self.expression.columns().all(|column| column < count)
    }

    /// `visit` of each block, after the tape has been run forward on it.
    pub(crate) fn blocks<T: Send>(
        &self,
        design: Design,
        at: &[f64],
        visit: impl Fn(&Tape, &mut Runs, &Block) -> T + Sync,
    ) -> Result<Vec<T>> {
        let tape = self.tape();
        design.job.spend(design.height() * tape.entries.len() * COST_OF_A_STEP)?;
        let run = |(runs, results): &mut (Runs, Vec<T>), block: &mut Block| {
            tape.forward(at, block.dense(), block.height(), runs);
            results.push(visit(&tape, runs, block));
        };
        let segments = design.fold(0, Default::default, run)?;
        Ok(segments.into_iter().flat_map(|(_, results)| results).collect())
    }

    /// The value in each row of the encoding's plain design.
    pub(crate) fn values(&self, design: Design, at: &[f64]) -> Result<Vec<f64>> {
        Ok(self.blocks(design, at, |_, runs, _| runs.result().to_vec())?.concat())
    }

    /// A variable for the derivative in each parameter, which is zero for those not `wanted`, and
    /// then one for the value.
    pub(crate) fn jacobian(
        &self,
        design: Design,
        at: &[f64],
        wanted: Parameters,
    ) -> Result<Source> {
        let memory = design.job.reserve(design.height() * (at.len() + 1) * size_of::<f64>())?;
        let blocks = self.blocks(design, at, |tape, runs, _| {
            let values = runs.result().to_vec();
            let mut gradient = vec![0.0; at.len() * values.len()];
            tape.reverse(wanted, runs, &mut gradient);
            let runs = gradient.chunks(values.len()).map(<[f64]>::to_vec).chain([values]);
            runs.map(|run| (kernels::sum(&run).is_nan(), run)).collect::<Vec<_>>()
        })?;
        let mut columns = vec![Numbers::default(); at.len() + 1];
        for runs in blocks {
            for (column, (has_missing, run)) in columns.iter_mut().zip(runs) {
                column.push(run.into(), has_missing);
            }
        }
        let variables = columns.into_iter().map(Variable::Numbers).collect();
        Ok(Source { memory: vec![memory], ..Source::new(variables, design.height()) })
    }
}
