//! The variables that a design's columns are products of: the inputs, then what is computed from
//! them.

use std::ops::Range;
use std::sync::Arc;

use super::{Factor, Input, Piece, Rows, spline};
use crate::error::Result;
use crate::job::{Job, Reservation};
use crate::numeric::DoubleDouble;
use crate::table::{Levels, Numbers};

/// Rows computed at once: an expression's intermediate values then stay in the cache.
pub(super) const BATCH_ROWS: usize = 4096;
/// A logarithm or a power takes about as long as this many multiplications.
const COST_OF_A_STEP: usize = 40;
/// A step's buffers cost as much as this many rows.
const OVERHEAD_ROWS: usize = 2;

/// One value for each row of the table.
#[derive(Clone, Debug)]
pub enum Variable {
    Numbers(Numbers),
    /// Computed in double-double precision: the rounded values, and their rounding errors.
    Computed {
        high: Numbers,
        low: Box<Numbers>,
    },
    Codes(Arc<Vec<u32>>),
}

impl FromIterator<u32> for Variable {
    fn from_iter<I: IntoIterator<Item = u32>>(codes: I) -> Self {
        Self::Codes(Arc::new(codes.into_iter().collect()))
    }
}

impl Variable {
    /// The values of a variable that the encoding knows to be numeric.
    pub fn numbers(&self) -> &Numbers {
        match self {
            Self::Numbers(numbers) | Self::Computed { high: numbers, .. } => numbers,
            Self::Codes(_) => unreachable!("a validated encoding reads levels only as levels"),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) | Self::Computed { high: numbers, .. } => numbers.len(),
            Self::Codes(codes) => codes.len(),
        }
    }

    /// Empty unless the variable is categorical.
    pub fn codes(&self) -> &[u32] {
        match self {
            Self::Codes(codes) => codes,
            _ => &[],
        }
    }

    /// The same cells, with each code replaced by its entry in `recode`, if it has one.
    pub fn recoded(&self, recode: &[u32]) -> Self {
        match self {
            Self::Codes(codes) if recode.iter().zip(0..).any(|(&new, old)| new != old) => {
                codes.iter().map(|&code| *recode.get(code as usize).unwrap_or(&code)).collect()
            }
            _ => self.clone(),
        }
    }

    pub(super) fn rounding_errors(&self) -> Option<&Numbers> {
        match self {
            Self::Computed { low, .. } => Some(low),
            _ => None,
        }
    }

    /// The rows that have no value.
    #[inline]
    pub fn missing(&self) -> Vec<u32> {
        match self {
            Self::Codes(_) => self.rows_coded(Levels::MISSING),
            _ => self.numbers().missing_rows(),
        }
    }

    /// The rows whose level the encoding does not know.
    #[inline]
    pub fn unseen(&self) -> Vec<u32> {
        self.rows_coded(Levels::UNSEEN)
    }

    #[inline]
    fn rows_coded(&self, wanted: u32) -> Vec<u32> {
        // Mostly there is none, which this finds many times quicker.
        if !self.codes().contains(&wanted) {
            return Vec::new();
        }
        (0..).zip(self.codes()).filter(|cell| *cell.1 == wanted).map(|cell| cell.0).collect()
    }
}

#[derive(Debug)]
pub struct Source {
    pub variables: Vec<Variable>,
    pub rows: usize,
    /// Inputs of a new table, each with the rows in which it was filled in.
    pub imputed: Vec<(usize, Vec<u32>)>,
    pub(super) memory: Vec<Reservation>,
}

impl Source {
    pub fn new(inputs: Vec<Variable>, rows: usize) -> Self {
        Self { variables: inputs, rows, imputed: Vec::new(), memory: Vec::new() }
    }

    /// What a copy of one row takes.
    pub(super) fn row_bytes(&self) -> usize {
        let bytes = |variable: &Variable| match variable {
            Variable::Numbers(_) => size_of::<f64>(),
            Variable::Computed { .. } => size_of::<DoubleDouble>(),
            Variable::Codes(_) => size_of::<u32>(),
        };
        self.variables.iter().map(bytes).sum()
    }

    /// The rows at these places.
    pub fn copy_of(&self, rows: &Rows, places: Range<usize>) -> Self {
        let numbers = |all: &Numbers| {
            let mut values = vec![0.0; places.len()];
            rows.gather(all, places.clone(), &mut values, |value| value);
            Numbers::from(values)
        };
        let copy = |variable: &Variable| match variable {
            Variable::Numbers(all) => Variable::Numbers(numbers(all)),
            Variable::Computed { high, low } => {
                Variable::Computed { high: numbers(high), low: numbers(low).into() }
            }
            Variable::Codes(codes) => places.clone().map(|at| codes[rows.index(at)]).collect(),
        };
        Self::new(self.variables.iter().map(copy).collect(), places.len())
    }

    /// Computes a factor's variables, which have these places, again from changed inputs.
    pub fn rederive(
        &mut self,
        factor: &Factor,
        places: &Range<usize>,
        inputs: &[Input],
        job: &Job,
    ) -> Result<()> {
        let end = self.variables.len();
        self.derive(factor, inputs, job)?;
        let mut fresh = self.variables.split_off(end);
        self.variables[places.clone()].swap_with_slice(&mut fresh);
        self.memory.pop();
        Ok(())
    }

    /// Appends the variables that a factor computes from the inputs.
    pub fn derive(&mut self, factor: &Factor, inputs: &[Input], job: &Job) -> Result<()> {
        let Some((expression, count)) = factor.derived() else { return Ok(()) };
        job.spend((self.rows + OVERHEAD_ROWS) * (expression.0.len() + count) * COST_OF_A_STEP)?;
        self.memory.push(job.reserve(self.rows * count * size_of::<DoubleDouble>())?);
        let pieces =
            if let Factor::Spline { spline, .. } = factor { spline.pieces() } else { Vec::new() };
        let batches = job.map(self.rows.div_ceil(BATCH_ROWS), |batch| {
            let rows = batch * BATCH_ROWS..self.rows.min((batch + 1) * BATCH_ROWS);
            let values = expression.evaluate(inputs, |input| &self.variables[input], rows);
            Ok(expanded(factor, &pieces, &values, count))
        })?;
        let mut variables = vec![[Numbers::default(), Numbers::default()]; count];
        for batch in batches {
            for (parts, pieces) in variables.iter_mut().zip(batch) {
                let undefined = pieces[0].iter().any(|value| value.is_nan());
                for (part, piece) in parts.iter_mut().zip(pieces) {
                    part.push(piece.into(), undefined);
                }
            }
        }
        self.variables.extend(
            variables
                .into_iter()
                .map(|[high, low]| Variable::Computed { high, low: Box::new(low) }),
        );
        Ok(())
    }
}

/// The high and low parts of each of a factor's variables, given its expression's values.
fn expanded(
    factor: &Factor,
    pieces: &[Piece],
    values: &[DoubleDouble],
    count: usize,
) -> Vec<[Vec<f64>; 2]> {
    let mut variables = vec![[vec![0.0; values.len()], vec![0.0; values.len()]]; count];
    for (row, &value) in values.iter().enumerate() {
        let mut write = |([high, low], value): (&mut [Vec<f64>; 2], DoubleDouble)| {
            high[row] = if value.high.is_finite() { value.high } else { f64::NAN };
            low[row] = value.low;
        };
        match factor {
            Factor::Orthogonal { recurrence, .. } => {
                variables
                    .iter_mut()
                    .zip(recurrence.at(value.high).map(DoubleDouble::from))
                    .for_each(&mut write);
            }
            Factor::Spline { .. } => {
                let columns = spline::values(pieces, value.high).map(DoubleDouble::from);
                variables.iter_mut().zip(columns).for_each(&mut write);
            }
            &Factor::Scaled { mean, deviation, .. } => {
                write((&mut variables[0], (value - mean.into()) / deviation.into()));
            }
            _ => {
                let powers = std::iter::successors(Some(value), |power| Some(*power * value));
                variables.iter_mut().zip(powers).for_each(&mut write);
            }
        }
    }
    variables
}
